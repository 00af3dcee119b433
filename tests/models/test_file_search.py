"""Every way to send a model finds the same file for a name that does not exist as written."""

import io
import itertools
import json
import os
import subprocess
import warnings

import numpy as np
import pytest
from hypothesis import example, given, strategies
from PIL import Image

import deferd
from command import centre_of, deferctl, plain_png, write
from flat_scenes import head_on
from python_support import GREEN, RED, middle, relay_to, write_model
from wire import PATIENCE, Daemon

SQUARE_OBJ = """mtllib {}
usemtl paint
v -1 -1 0
v 1 -1 0
v 1 1 0
v -1 1 0
vt 0 0
f 1/1 2/1 3/1 4/1
"""
MODEL = "crate/meshes/crate.obj"


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    return tmp_path_factory.mktemp("kit")


@pytest.fixture(scope="module")
def daemon(assets):
    with Daemon("--assets", assets, "--workers", 1) as running:
        yield running


@pytest.fixture
def root(assets):
    """The daemon's --assets, empty."""
    empty(assets)
    return assets


def empty(folder):
    subprocess.run(["find", folder, "-mindepth", "1", "-delete"], check=True)


def furnish(root, reference, images, library="crate.mtl", library_at="crate/meshes/crate.mtl"):
    write(root / MODEL, SQUARE_OBJ.format(library).encode())
    write(root / library_at, f"newmtl paint\nKd 1 1 1\nmap_Kd {reference}\n".encode())
    for name, color in images.items():
        write(root / name, plain_png(color))


def job_for(model):
    return head_on({"model": str(model)}, ["albedo:png"])


# Each route gives the colour in the middle, and all that was said.


def by_assets(daemon, root, model):
    with daemon.connect() as connection:
        result = connection.render(job_for(model))
    return middle(result["albedo"]), " ".join(result.warnings)


def by_deferctl(daemon, root, model):
    path, server = root / model, f"--server=127.0.0.1:{daemon.port}"
    job, picture = json.dumps(job_for(path.name)).encode(), root.parent / f"{root.name}.png"
    ran = deferctl("render", "-", server, "--root", root, "-o", picture, input=job, cwd=path.parent)
    return centre_of(picture), ran.err


def by_python(daemon, root, model):
    path = root / model
    with deferd.connect(f"127.0.0.1:{daemon.port}", root=root) as server:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", deferd.JobWarning)
            frame = server.render(job_for(path.name), base=path.parent)
    return middle(frame["albedo"].array), " ".join(frame.warnings)


def by_form(daemon, root, model):
    command = ["curl", "-sS", "--fail-with-body", "--noproxy", "*", "-D", "/dev/stderr"]
    command += ["--form-string", f"job={json.dumps(job_for(model))}"]
    for path in filter(os.path.isfile, root.rglob("*")):
        command += ["-F", f'{path.relative_to(root)}=@"{path}";filename=part']
    url = f"http://127.0.0.1:{daemon.ready['http_port']}/v1/render"
    ran = subprocess.run([*command, url], capture_output=True, check=True, timeout=PATIENCE)
    header = json.loads(ran.stderr.decode().partition("Deferd-Result:")[2].splitlines()[0])
    return middle(np.asarray(Image.open(io.BytesIO(ran.stdout)))), " ".join(header["warnings"])


LOCAL_ROUTES = [by_assets, by_deferctl, by_python]
ROUTES = [*LOCAL_ROUTES, by_form]
OWN, BESIDE = "crate/materials/textures/paint.png", "crate/meshes/paint.png"
OTHERS = "barrel/materials/textures/paint.png"

# The reference, the file that it means, and others.
CASES = {
    "bare": ("paint.png", OWN, [OTHERS, "barrel/meshes/paint.png"]),
    "Windows": ("D:\\art\\textures\\paint.png", OWN, [BESIDE, OTHERS]),
    "share": ("\\\\nas\\art\\Textures\\PAINT.PNG", OWN, [BESIDE]),
    "file": ("file:///home/me/textures/paint.png", OWN, [BESIDE]),
    "package": ("package://barrel/materials/textures/paint.png", OTHERS, [OWN, BESIDE]),
    "own package": ("model://crate/meshes/paint.png", BESIDE, ["barrel/meshes/paint.png"]),
    "renamed package": ("model://box/meshes/paint.png", BESIDE, ["barrel/meshes/paint.png"]),
    "web": ("https://fuel.invalid/crate/files/materials/textures/paint.png", OWN, [OTHERS]),
    "quotes": ("' paint.png '", OWN, [OTHERS]),
    "nearer below": ("paint.png", "crate/meshes/a/b/paint.png", ["crate/paint.png"]),
    "in place": ("../maps/Paint.png", "crate/maps/paint.png", ["crate/meshes/maps/Paint.png"]),
    "suffix": ("paint.tga", BESIDE, ["crate/meshes/paint.jpg", "barrel/paint.tga"]),
    "same suffix": ("paint.tga", "crate/a/b/paint.tga", ["crate/a/paint.png"]),
    "underscore": ("red_paint.png", "crate/red paint.png", ["crate/redpaint.png"]),
    "accents": ("CAF%C3%89.png", "crate/cafe\u0301.png", ["crate/cafe.png"]),
    "Chinese": ("C:\\\u6728\u7eb9.png", "crate/\u6728\u7eb9.png", ["crate/\u77f3\u5934.png"]),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("route", ROUTES)
def test_the_best_match_is_found_anywhere_under_the_root(daemon, root, route, case):
    reference, meant, others = CASES[case]
    furnish(root, reference, {meant: GREEN, **dict.fromkeys(others, RED)})
    assert route(daemon, root, MODEL) == (GREEN, "")


@pytest.mark.parametrize("route", ROUTES)
def test_files_that_fit_equally_well_are_named_and_left_out(daemon, root, route):
    furnish(root, "paint.png", {"crate/new/paint.png": GREEN, "crate/old/paint.png": RED})
    color, said = route(daemon, root, MODEL)
    assert color not in (GREEN, RED)
    assert "crate/new/paint.png" in said and "crate/old/paint.png" in said


@pytest.mark.parametrize("route", ROUTES)
def test_a_material_library_is_found_like_a_texture(daemon, root, route):
    furnish(root, "paint.png", {OWN: GREEN}, "C:\\art\\Crate.mtl", "crate/materials/crate.mtl")
    assert route(daemon, root, MODEL) == (GREEN, "")


@pytest.mark.parametrize("route", LOCAL_ROUTES)
def test_a_name_in_latin_1_on_the_disk_is_found(daemon, root, route):
    furnish(root, "caf\u00e9.png", {os.fsdecode(b"crate/meshes/caf\xe9.png"): GREEN})
    assert route(daemon, root, MODEL) == (GREEN, "")


@pytest.mark.parametrize("route", LOCAL_ROUTES)
def test_the_search_keeps_out_of_hidden_and_linked_places(daemon, root, route, tmp_path):
    outside = write(tmp_path / "paint.png", plain_png(RED))
    furnish(root, "paint.png", {"crate/.cache/paint.png": RED, "barrel/paint.png": GREEN})
    (root / "crate/paint.png").symlink_to(outside)
    (root / "crate/meshes/maps").symlink_to(tmp_path)
    assert route(daemon, root, MODEL) == (GREEN, "")


def test_a_buffer_is_found_below_its_model_and_never_taken_from_a_neighbour(root, render, refusal):
    for name in "ab":
        write_model(root / name / "scene.gltf", "paint.png")
    write(root / "paint.png", plain_png(GREEN))
    (root / "a/data").mkdir()
    (root / "a/scene.bin").rename(root / "a/data/scene.bin")
    assert middle(render(job_for("a/scene.gltf"))["albedo"]) == GREEN
    (root / "a/data/scene.bin").unlink()
    assert "a/scene.bin: no such file" in refusal(job_for("a/scene.gltf")).message


FOLDERS = strategies.lists(strategies.sampled_from(["crate", "meshes", "maps", "Maps"]), max_size=3)
NAMES = strategies.sampled_from(["a b.png", "A b.png", "a_b.png", "a b.tga", "a%20b.png", "c.png"])
PATHS = strategies.builds(lambda folders, name: "/".join([*folders, name]), FOLDERS, NAMES)
STARTS = strategies.sampled_from(["", "../", "../../../", "C:/", "/", "package://"])


@given(STARTS, PATHS, strategies.lists(PATHS, min_size=1, max_size=6, unique=True))
@example("../", "meshes/a b.png", ["crate/meshes/maps/a b.png", "meshes/a b.png"])
def test_all_routes_agree(daemon, root, start, path, names):
    empty(root)
    furnish(root, start + path, {name: (0, 0, 30 * i + 30) for i, name in enumerate(names)})
    assert len({route(daemon, root, MODEL)[0] for route in LOCAL_ROUTES}) == 1


def test_an_offer_is_answered_with_the_one_file_that_is_meant(client, refusal, root):
    furnish(root, "D:\\textures\\paint.png", {})
    uploads = {f"m/crate.{kind}": root / f"crate/meshes/crate.{kind}" for kind in ("obj", "mtl")}
    files = {name: client.put(path.read_bytes()) for name, path in uploads.items()}
    job = {**job_for("m/crate.obj"), "files": files}
    (name,) = refusal(job).reply["files"]
    files[name] = {"names": ["m/paint.png", "x/textures/paint.png", "m/textures/other.png"]}
    assert refusal(job).reply["files"] == ["x/textures/paint.png"]
    files["x/textures/paint.png"] = client.put(plain_png(GREEN))
    assert middle(client.render(job)["albedo"]) == GREEN


def test_a_server_learns_only_of_namesakes_and_gets_only_the_one_meant(daemon, root):
    unrelated = {"crate/salaries.png": RED, "crate/paint.txt": RED}
    furnish(root, "paint.png", {OWN: (7, 201, 9), OTHERS: (201, 7, 9), **unrelated})
    with relay_to(daemon.port) as relay, deferd.connect(relay.address, root=root) as server:
        server.render(job_for("crate.obj"), base=root / "crate/meshes")
        files = relay.sent("render")[-1]["job"]["files"]
        said = json.dumps(relay.requests)
        assert "salaries" not in said and "paint.txt" not in said and str(root.parent) not in said
        assert sum(isinstance(value, str) for value in files.values()) == 3

        missing = {"type": "error", "code": "missing_files", "message": "", "files": ["paint.txt"]}
        relay.answer = lambda request: missing
        with pytest.raises(deferd.Error):
            server.render(job_for("crate.obj"), base=root / "crate/meshes")
        assert relay.sent("render")[-1]["job"]["files"]["paint.txt"] is None


@pytest.mark.parametrize("route", LOCAL_ROUTES)
def test_a_models_own_file_is_found_among_hundreds_of_namesakes(daemon, root, route):
    others = (f"{a}{b}/paint.png" for a, b in itertools.product("abyz", range(100)))
    furnish(root, "paint.png", {OWN: GREEN})
    for name in others:
        write(root / name, b"")
    assert route(daemon, root, MODEL) == (GREEN, "")


def test_each_model_of_a_root_too_large_to_list_finds_its_own_file(tmp_path):
    for number in range(20_000):
        (tmp_path / f"crowd/{number}").mkdir(parents=True)
    colors = {"crowd/0": GREEN, "far": RED}  # a search from the first never gets to the second
    for folder, color in colors.items():
        write_model(tmp_path / folder / "x/m.gltf", "C:/paint.png")
        write(tmp_path / folder / "y/paint.png", plain_png(color))
    with Daemon("--assets", tmp_path, "--workers", 1) as daemon:
        with deferd.connect(f"127.0.0.1:{daemon.port}", root=tmp_path) as server:
            for folder, color in colors.items():
                model = f"{folder}/x/m.gltf"
                assert by_assets(daemon, tmp_path, model) == (color, "")
                assert middle(server.render(job_for(tmp_path / model))["albedo"].array) == color
