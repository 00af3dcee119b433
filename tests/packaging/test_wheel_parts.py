"""The quick parts of building a wheel. `./dev try-wheel` checks the real one."""

import importlib
import os
import re
import shutil
import subprocess
import sys

import pytest

from command import centre_of, environment, write, write_cube
from packaging_support import output_of
from wire import BUILD, ROOT

pytestmark = pytest.mark.once
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging/wheel")
    return importlib.import_module


def test_an_installed_wheel_uses_its_own_programs(tool, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in "deferd", "deferctl":
        output_of("strip", BUILD / program, "-o", tmp_path / "bin" / program)
    wheel = tool("wheels").write_main(tmp_path, f"linux_{os.uname().machine}", tmp_path, False)
    output_of(sys.executable, "-m", "wheel", "unpack", wheel, cwd=tmp_path)  # checks the hashes
    site = tmp_path / "site"
    output_of(*PIP, "install", "--no-index", "--no-deps", "--no-compile", "--target", site, wheel)
    assert "Requires-Dist: numpy\n" in next(site.glob("*/METADATA")).read_text()

    options = {"cwd": tmp_path, "env": environment(PYTHONPATH=str(site), PATH="/nowhere")}
    write_cube(tmp_path / "cube.gltf")
    output_of(site / "bin/deferctl", "render", "cube.gltf", **options)
    assert centre_of(tmp_path / "cube.png") == (200, 100, 50)
    script = "import deferd; print(deferd.connect().status()['version'])"
    assert output_of(sys.executable, "-c", script, **options).strip() == wheel.name.split("-")[1]


def test_installing_from_source_without_a_tool_names_the_command(tmp_path):
    for program in "gcc", "g++", "autoreconf", "automake", "pkg-config":
        (tmp_path / program).symlink_to(shutil.which(program))
    command = [*PIP, "wheel", "--no-index", "--no-build-isolation", "-w", tmp_path, ROOT]
    variables = environment(PATH=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
    run = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert run.returncode and "building it takes make." in run.stderr
    assert re.search(r"sudo apt-get install .*\bmake\b.*\blibuv1-dev\b", run.stderr)


def test_configure_names_a_library_that_is_too_old(tmp_path):
    write(tmp_path / "libuv.pc", b"Name: libuv\nDescription: old\nVersion: 1.40.0\n")
    write(tmp_path / "meshoptimizer.h", b"#define MESHOPTIMIZER_VERSION 150\n")
    variables = environment(PKG_CONFIG_PATH=str(tmp_path), CPPFLAGS=f"-I{tmp_path}")
    command = [ROOT / "configure", "--quiet", "--disable-dependency-tracking"]
    run = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert run.returncode and "too old: libuv 1.40.0 (deferd needs 1.43)" in run.stderr
    assert "meshoptimizer (deferd needs 0.16)" in run.stderr


def test_a_program_that_needs_a_newer_glibc_than_the_tag_is_refused(tool, tmp_path):
    def library(call):
        code = f"int {call}(); int f() {{ return {call}(); }}"
        source = write(tmp_path / "call.c", code.encode())
        output_of("gcc", "-shared", "-fPIC", source, "-o", tmp_path / "call.so")
        return tmp_path / "call.so"

    tool("bundle").check_platform(library("thrd_yield"))  # new in glibc 2.28
    with pytest.raises(SystemExit, match="GLIBC_2.30"):
        tool("bundle").check_platform(library("gettid"))


def test_only_licences_that_leave_no_choice_but_the_gpl_are_refused(tool):
    refused = "GPL-2.0-or-later", "MIT AND GPL-3.0-only", "AGPL-3.0-only OR GPL-2.0-only"
    allowed = "LGPL-2.1-only", "GPL-2.0-only OR MIT", "GPL-3.0-only WITH GCC-exception-3.1"
    assert tuple(filter(tool("notices").is_gpl_only, refused + allowed)) == refused
