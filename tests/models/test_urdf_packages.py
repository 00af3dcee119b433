"""Every way to send a robot finds the meshes of its packages, and no others."""

import io
import json
import subprocess

import numpy as np
import pytest
from PIL import Image

import deferd
from command import centre_of, deferctl, plain_png, write
from flat_scenes import head_on
from python_support import GREEN, RED, middle
from urdf_files import showing
from wire import PATIENCE, Daemon, JobError

TRIANGLE = b"mtllib skin.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
URDF = "arm/urdf/arm.urdf"


class Refused(Exception):
    pass


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    return tmp_path_factory.mktemp("src")


@pytest.fixture(scope="module")
def daemon(assets):
    with Daemon("--assets", assets, "--workers", 1) as running:
        yield running


@pytest.fixture
def root(assets):
    subprocess.run(["find", assets, "-mindepth", "1", "-delete"], check=True)
    return assets


def furnish(root, reference, meshes, manifests=(), urdf=URDF):
    """`meshes` gives the colour of the triangle in each folder, whose texture is beside that."""
    write(root / urdf, showing(reference))
    for folder, color in meshes.items():
        write(root / folder / "base.obj", TRIANGLE)
        write(root / folder / "skin.mtl", b"newmtl a\nmap_Kd ../textures/skin.png\n")
        write((root / folder).parent / "textures/skin.png", plain_png(color))
    for folder, name in dict(manifests).items():
        text = f"<package><!-- <name>no</name> -->\r\n<name> {name} </name></package>"
        write(root / folder / "package.xml", text.encode())


def job_for(model):
    return head_on({"model": str(model), "up_axis": "y"}, ["albedo:png"])


def by_assets(daemon, root, model=URDF):
    with daemon.connect() as connection:
        try:
            return middle(connection.render(job_for(model))["albedo"])
        except JobError as error:
            raise Refused(error.message) from None


def by_deferctl(daemon, root, model=URDF, give_root=True):
    path, picture = root / model, root.parent / f"{root.name}.png"
    flags = [f"--server=127.0.0.1:{daemon.port}", *(["--root", root] if give_root else [])]
    job = json.dumps(job_for(path.name)).encode()
    try:
        deferctl("render", "-", *flags, "-o", picture, input=job, cwd=path.parent)
    except AssertionError as error:
        raise Refused(error) from None
    return centre_of(picture)


def by_python(daemon, root, model=URDF, give_root=True):
    with deferd.connect(f"127.0.0.1:{daemon.port}", root=root if give_root else None) as server:
        try:
            first, second = (server.render(job_for(root / model))["albedo"] for _ in range(2))
        except deferd.Error as error:
            raise Refused(error) from None
    assert first.data == second.data
    return middle(first.array)


def by_form(daemon, root, model=URDF, name_of=lambda path: path):
    command = ["curl", "-sS", "--fail-with-body", "--noproxy", "*"]
    command += ["--form-string", f"job={json.dumps(job_for(model))}"]
    for path in root.rglob("*.*"):
        command += ["-F", f'{name_of(path.relative_to(root))}=@"{path}"']
    url = f"http://127.0.0.1:{daemon.ready['http_port']}/v1/render"
    ran = subprocess.run([*command, url], capture_output=True, timeout=PATIENCE)
    if ran.returncode:
        raise Refused(ran.stdout.decode())
    return middle(np.asarray(Image.open(io.BytesIO(ran.stdout))))


ROUTES = [by_assets, by_deferctl, by_python, by_form]
OWN, OTHER = "arm/meshes", "tools/hand/meshes"

# The reference, the folder that it means, others, and what package.xml files say.
CASES = {
    "own": ("package://arm/meshes/base.obj", OWN, [OTHER], {}),
    "another": ("package://hand/meshes/base.obj", OTHER, [OWN], {}),
    "own by manifest": ("package://ur/meshes/base.obj", OWN, ["old/ur/meshes"], {"arm": "ur"}),
    "another by manifest": ("package://grip/meshes/base.obj", OTHER, [OWN], {"tools/hand": "grip"}),
    "renamed folder": ("package://ur/meshes/base.obj", OWN, [OTHER], {}),
    "beside it": ("package://meshes/base.obj", "arm/urdf/meshes", [OTHER], {}),
    "no package": ("package:///base.obj", "arm/urdf", [OTHER], {}),
    "relative": ("../meshes/base.obj", OWN, [OTHER], {}),
    "from the package": ("meshes/base.obj", OWN, [OTHER], {}),
    "installed": ("file:///opt/ros/share/tools/hand/meshes/base.obj", OTHER, [OWN], {}),
    "letter case": ("package://hand/Meshes/BASE.OBJ", OTHER, [OWN], {}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("route", ROUTES)
def test_a_mesh_and_its_texture_come_from_the_package_that_is_named(daemon, root, route, case):
    reference, meant, others, manifests = CASES[case]
    furnish(root, reference, {meant: GREEN, **dict.fromkeys(others, RED)}, manifests)
    assert route(daemon, root) == GREEN


@pytest.mark.parametrize("route", ROUTES)
def test_a_missing_mesh_is_not_taken_from_another_package_or_folder(daemon, root, route):
    namesakes = dict.fromkeys([OWN, "leg/meshes", "hand/collision"], RED)
    furnish(root, "package://hand/meshes/base.obj", namesakes, {"arm": "arm"})
    advice = 'hand/meshes/base.obj: no such .*package .?"hand.?" as --root'
    with pytest.raises(Refused, match=advice):
        route(daemon, root)


@pytest.mark.parametrize("route", [by_deferctl, by_python])
@pytest.mark.parametrize(
    "reference, urdf, manifests",
    [
        ("package://arm/meshes/base.obj", URDF, {}),
        ("../meshes/base.obj", URDF, {}),
        ("package://ur/meshes/base.obj", "arm/robots/big/arm.urdf", {"arm": "ur"}),
    ],
)
def test_its_own_package_needs_no_root(daemon, root, route, reference, urdf, manifests):
    furnish(root, reference, {OWN: GREEN}, manifests, urdf)
    assert route(daemon, root, urdf, give_root=False) == GREEN


@pytest.mark.parametrize("route", [by_deferctl, by_python])
@pytest.mark.parametrize(
    "reference",
    [
        "../../private/base.obj",
        "package://arm/../private/base.obj",
        "package://{0.name}/private/base.obj",
        "file://{0}/private/base.obj",
        "../notes.txt",
    ],
)
def test_nothing_else_is_sent_without_a_root(daemon, root, route, reference):
    furnish(root, reference.format(root), {"private": RED})
    write(root / "arm/notes.txt", TRIANGLE)
    with pytest.raises(Refused, match="no such file"):
        route(daemon, root, give_root=False)


def test_a_form_may_hold_its_files_without_their_folders(daemon, root):
    furnish(root, "package://arm/meshes/base.obj", {OWN: GREEN})
    assert by_form(daemon, root, "arm.urdf", lambda path: path.name) == GREEN


@pytest.mark.parametrize("route", ROUTES)
def test_a_changed_mesh_or_texture_shows_in_the_next_job(daemon, root, route):
    furnish(root, "package://arm/meshes/base.obj", {OWN: RED})
    assert route(daemon, root) == RED
    write(root / OWN / "skin.mtl", b"newmtl a\nKd 0 1 0\n")
    assert route(daemon, root) == (0, 255, 0)
