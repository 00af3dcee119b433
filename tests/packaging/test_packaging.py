"""The release archive, make install, the .deb and the image, each away from the checkout.

Each build compiles the project again, so it is not optimised, and the image is where the .deb is
installed and tested."""

import contextlib
import json
import os
import re
import shutil
import subprocess

import pytest

from command import centre_of, deferctl, environment, write, write_cube
from packaging_support import TRIANGLE, mmdebstrap, output_of
from wire import BUILD, PATIENCE, ROOT

pytestmark = pytest.mark.once
UNOPTIMISED = "CFLAGS=-O0 CXXFLAGS=-O0"


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]+", text.replace("\\-", "-")))


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the tracked files, as they are now."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in output_of("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


@pytest.mark.parametrize("program", ["deferd", "deferctl"])
def test_the_manual_page_and_completion_know_every_option(program):
    flags = flags_in(output_of(BUILD / program, "--help"))
    assert flags_in((ROOT / f"packaging/{program}.1").read_text()) == flags
    script = f"""source {ROOT}/packaging/completions/{program}
        for command in '' render pick view diff test; do
            COMP_WORDS=({program} "$command" --) COMP_CWORD=2
            _{program} {BUILD / program} -- "$command"; echo "${{COMPREPLY[@]}}"
        done"""
    assert flags_in(output_of("bash", "-c", script)) == flags


def test_the_package_has_the_programs_version():
    version = output_of(BUILD / "deferctl", "--version").split()[1]
    assert (ROOT / "debian/changelog").read_text().startswith(f"deferd ({version}) ")


def test_distcheck_passes_and_what_it_installs_needs_no_source(checkout, tmp_path):
    source = shutil.copytree(checkout, tmp_path / "source", symlinks=True)
    output_of("sh", "-c", "git init && git add . && autoreconf -i && ./configure", cwd=source)
    # distcheck installs, and then runs this hook before it uninstalls and deletes everything.
    keep = write(tmp_path / "keep", f'#!/bin/sh\ncp -a ../../_inst "{tmp_path}/prefix"\n'.encode())
    with open(source / "Makefile.am", "a") as makefile:
        makefile.write(f"installcheck-local:\n\tsh {keep}\n")
    flags = f"DISTCHECK_CONFIGURE_FLAGS={UNOPTIMISED}"
    output_of("make", f"-j{os.cpu_count()}", "distcheck", flags, cwd=source, env=environment())
    assert "/docker/Dockerfile\n" in output_of("tar", "-tf", *source.glob("deferd-*.tar.gz"))
    shutil.rmtree(source)

    write_cube(tmp_path / "cube.gltf")
    deferctl("render", "cube.gltf", program=tmp_path / "prefix/bin/deferctl", cwd=tmp_path)
    assert centre_of(tmp_path / "cube.png") == (200, 100, 50)
    for name in "man/man1/deferd.1", "bash-completion/completions/deferctl", "doc/deferd/deploy.md":
        assert (tmp_path / "prefix/share" / name).is_file()


class Container:
    """Built with buildah, which needs no engine, on a base made as debian:trixie-slim is."""

    def __init__(self, folder, source):
        self.buildah = ["buildah", "--root", folder / "storage", "--runroot", folder / "run"]
        self.buildah += ["--storage-driver", "vfs"]
        empty = self.do("from", "scratch").strip()
        mmdebstrap("--variant=apt", "trixie", self.do("mount", empty).strip())
        self.do("commit", "--rm", empty, "base")
        arguments = ["--build-arg=BASE=localhost/base", "--build-arg=CFLAGS=-O0", "--format=docker"]
        self.do(
            "bud",
            "--isolation=chroot",
            *arguments,
            "-f",
            "docker/Dockerfile",
            "-t",
            "deferd",
            source,
        )
        self.name = self.do("from", "localhost/deferd").strip()
        self.config = json.loads(self.do("inspect", self.name))["Docker"]["config"]

    def do(self, *arguments):
        return output_of(*self.buildah, *arguments, env=environment())

    def command(self, *words, options=()):
        return [*self.buildah, "run", "--isolation=chroot", *options, self.name, *words]

    def run(self, *words, options=(), **popen):
        return output_of(*self.command(*words, options=options), **popen)


@pytest.fixture(scope="module")
def container(checkout, tmp_path_factory):
    if os.geteuid() != 0:
        pytest.skip("building the image without an engine takes root")
    folder = tmp_path_factory.mktemp("image")
    yield Container(folder, checkout)
    shutil.rmtree(folder)


def test_the_image_is_small_and_not_root(container):
    assert container.run("id", "-u").strip() == "10001"
    megabytes = int(container.run("du", "-sxB1000000", "/", options=["--user=0"]).split()[0])
    print(f"The image holds {megabytes} MB")
    assert megabytes < 400


def test_the_image_serves_a_client_outside_with_nowhere_to_write(container, tmp_path):
    options = [f"--volume={tmp_path}:/tmp:ro", "--env=DEFERD_BIND=127.0.0.1"]
    options += ["--env=DEFERD_TOKEN=secret", "--env=DEFERD_PORT=0", "--env=DEFERD_HTTP_PORT=0"]
    command = container.command(
        *container.config["Cmd"], options=[*options, "--env=DEFERD_PRIVATE=1"]
    )
    health = container.config["Healthcheck"]["Test"][1:]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemon:
        with contextlib.closing(daemon.stdin):
            ready = json.loads(daemon.stdout.readline())
            port = [f"--env=DEFERD_HTTP_PORT={ready['http_port']}"]
            container.run(*health, options=port)
            env = {"DEFERD_SERVER": f"127.0.0.1:{ready['port']}", "DEFERD_TOKEN": "secret"}
            deferctl("render", write_cube(tmp_path / "cube.gltf"), cwd=tmp_path, env=env)
        assert daemon.wait(PATIENCE) == 0
    assert centre_of(tmp_path / "cube.png") == (200, 100, 50)
    assert subprocess.run(container.command(*health, options=port)).returncode != 0


def test_the_deb_brings_all_that_it_needs(container, tmp_path):
    installed = container.run("dpkg", "--listfiles", "deferd")
    for name in "system/deferd.service", "default/deferd", "deferctl.1.gz", "completions/deferd":
        assert f"/{name}\n" in installed
    unit = (ROOT / "debian/deferd.service").read_text()
    container.run("getent", "group", *re.search("SupplementaryGroups=(.*)", unit)[1].split())
    tmp_path.chmod(0o777)
    write_cube(tmp_path / "cube.gltf")
    write(tmp_path / "triangle.obj", TRIANGLE)
    options = [f"--volume={tmp_path}:/project", "--workingdir=/project"]
    for model in "cube.gltf", "triangle.obj":
        container.run("deferctl", "render", model, options=options)
    assert centre_of(tmp_path / "cube.png") == (200, 100, 50)
    assert (tmp_path / "triangle.png").is_file()
