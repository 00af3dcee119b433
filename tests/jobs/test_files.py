"""Where a job's files come from: uploads, --assets, and nowhere else."""

import base64
import hashlib
import json
import os

import numpy as np
import pytest

from flat_scenes import SQUARE, head_on, texture_job
from image_files import image_file
from wire import Daemon

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def swatch(color):
    return image_file(np.full((4, 4, 3), color), "BMP")  # the same size for every colour


def textured_model(uri):
    corners = np.float32(SQUARE)[[0, 1, 2, 0, 2, 3]]
    content = corners.tobytes() + corners[:, :2].tobytes()
    floats = {"bufferView": 0, "componentType": 5126, "count": 6}
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}
        ],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": uri}],
        "accessors": [
            {**floats, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
            {**floats, "type": "VEC2", "byteOffset": corners.nbytes},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(content)}],
        "buffers": [
            {
                "byteLength": len(content),
                "uri": "data:application/octet-stream;base64," + base64.b64encode(content).decode(),
            }
        ],
    }
    return json.dumps(model).encode()


def model_job(name):
    return head_on({"model": name}, ["albedo"])


def shown(result):
    return tuple(result["albedo"][2, 2])


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    """What may be read is green, and what may not is red."""
    top = tmp_path_factory.mktemp("files")
    folder = top / "assets"
    (folder / "model" / "Maps").mkdir(parents=True)
    for name in ["green.bmp", "model/Maps/Caf\u00e9 Wood.bmp", "model/twin.bmp", "model/TWIN.bmp"]:
        (folder / name).write_bytes(swatch(GREEN))
    for name in ["../outside.bmp", ".hidden.bmp"]:
        (folder / name).write_bytes(swatch(RED))
    (folder / "inward.bmp").symlink_to(folder / "green.bmp")
    (folder / "outward.bmp").symlink_to("../outside.bmp")
    (folder / "above").symlink_to("..")
    os.mkfifo(folder / "fifo.bmp")
    return folder


@pytest.fixture(scope="module")
def daemon(assets):
    with Daemon("--assets", assets, "--workers", 1) as running:
        yield running


@pytest.fixture
def render_reference(render, assets):
    def render_model(uri):
        name = f"model/{hashlib.sha256(uri.encode()).hexdigest()}.gltf"
        (assets / name).write_bytes(textured_model(uri))
        return render(model_job(name))

    return render_model


@pytest.mark.parametrize("name", ["green.bmp", "model/../green.bmp", "inward.bmp", "{}/green.bmp"])
def test_a_name_inside_assets_is_read(render, assets, name):
    assert shown(render(texture_job(name.format(assets)))) == GREEN


FORBIDDEN = ["../outside.bmp", "outward.bmp", "above/outside.bmp", ".hidden.bmp", "fifo.bmp"]


@pytest.mark.parametrize("name", [*FORBIDDEN, "{}/../outside.bmp", "GREEN.bmp", "nothing.bmp"])
def test_any_other_name_is_asked_for_and_then_refused(refusal, assets, name):
    name = name.format(assets)
    asked = refusal(model_job(name))
    assert (asked.code, asked.reply["files"]) == ("missing_files", [name])
    refused = refusal(model_job(name), {name: None})
    assert refused.code == "bad_asset" and name in refused.message
    assert "no such file" in refused.message or "outside" in refused.message


def test_an_upload_wins_over_assets_and_null_falls_through(render):
    assert shown(render(texture_job("green.bmp"), {"green.bmp": swatch(BLUE)})) == BLUE
    assert shown(render(texture_job("green.bmp"), {"green.bmp": None})) == GREEN


def test_a_hash_without_its_upload_is_asked_for(refusal):
    asked = refusal({**texture_job("green.bmp"), "files": {"green.bmp": "0" * 64}})
    assert (asked.code, asked.reply["files"]) == ("missing_files", ["green.bmp"])


def test_an_uploaded_model_finds_its_files_among_the_uploads_alone(render, refusal):
    job, files = model_job("a/m.gltf"), {"a/m.gltf": textured_model("..\\gr%65en.bmp")}
    assert refusal(job, files).reply["files"] == ["green.bmp"]
    assert shown(render(job, {**files, "green.bmp": swatch(BLUE)})) == BLUE
    without = render(job, {**files, "green.bmp": None})
    assert shown(without) == WHITE and "green.bmp" in " ".join(without.warnings)


@pytest.mark.parametrize(
    "uri",
    [
        "Maps/Caf%C3%A9%20Wood.bmp",
        "Maps\\Caf\u00e9 Wood.bmp",
        "maps/CAFE\u0301 wood.BMP",
        "C:\\Users\\me\\Maps\\Caf\u00e9 Wood.bmp",
        "file:///home/me/twin.bmp",
        "../green.bmp",
        "{}/green.bmp",
    ],
)
def test_a_reference_is_found_as_exporters_write_it(render_reference, assets, uri):
    result = render_reference(uri.format(assets))
    assert (shown(result), result.warnings) == (GREEN, [])


@pytest.mark.parametrize(
    "uri, cause",
    [
        ("../../outside.bmp", "outside the --assets"),
        ("../outward.bmp", "outside the --assets"),
        ("../.hidden.bmp", "hidden"),
        ("../ABOVE/outside.bmp", "no such file"),
        ("{}/../outside.bmp", "no such file"),
        ("Twin.bmp", "equally well: assets/model/TWIN.bmp, assets/model/twin.bmp"),
        ("https://nowhere.invalid/wood.bmp", "https://nowhere.invalid/wood.bmp: is a URL"),
    ],
)
def test_a_reference_that_may_not_be_read_is_left_out(render_reference, assets, uri, cause):
    result = render_reference(uri.format(assets))
    assert shown(result) == WHITE and cause in " ".join(result.warnings)


def test_a_changed_file_is_loaded_again_even_with_its_size_and_date_kept(render, assets):
    texture = assets / "changing.bmp"
    (assets / "changing.gltf").write_bytes(textured_model("changing.bmp"))
    for color in [RED, GREEN, BLUE]:
        texture.write_bytes(swatch(color))
        os.utime(texture, (0, 0))
        for _ in range(3):
            assert shown(render(texture_job("changing.bmp"))) == color
            assert shown(render(model_job("changing.gltf"))) == color
