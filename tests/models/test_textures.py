"""Every type of image file gives the pixels that PIL reads from it, or a clear warning."""

import base64
import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image

from flat_scenes import head_on, largest_difference, texture_job
from image_files import dds, image_file
from python_support import write_model
from wire import JobError

WIDTH, HEIGHT = 37, 22
PICTURE = Image.fromarray(np.random.default_rng(1).integers(0, 256, (6, 9, 3), np.uint8)).resize(
    (WIDTH, HEIGHT), Image.BILINEAR
)

KINDS = {
    "png": ("RGB", "PNG", {}),
    "png-alpha": ("RGBA", "PNG", {}),
    "png-palette": ("P", "PNG", {}),
    "png-grey": ("L", "PNG", {}),
    "jpeg": ("RGB", "JPEG", {}),
    "jpeg-progressive": ("RGB", "JPEG", {"progressive": True}),
    "jpeg-grey": ("L", "JPEG", {}),
    "jpeg-cmyk": ("CMYK", "JPEG", {}),
    "webp": ("RGB", "WEBP", {}),
    "webp-lossless": ("RGBA", "WEBP", {"lossless": True}),
    "tga": ("RGB", "TGA", {}),
    "tga-packed": ("RGBA", "TGA", {"compression": "tga_rle", "orientation": 1}),
    "tga-palette": ("P", "TGA", {}),
    "tga-grey": ("L", "TGA", {}),
    "bmp": ("RGB", "BMP", {}),
    "bmp-palette": ("P", "BMP", {}),
    "gif": ("P", "GIF", {}),
    "dds": ("RGBA", "DDS", {}),
    "tiff": ("RGB", "TIFF", {}),
    "ppm": ("RGB", "PPM", {}),
    "pgm": ("L", "PPM", {}),
}


def file_of(kind):
    mode, container, options = KINDS[kind]
    return image_file(PICTURE.convert(mode), container, **options)


def radiance_file(rgbe):
    """Run-length coded, as writers do, though with literal runs alone."""
    height, width, _ = rgbe.shape
    content = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode()
    for row in np.uint8(rgbe):
        content += struct.pack(">BBH", 2, 2, width)
        content += b"".join(bytes([width]) + plane.tobytes() for plane in row.T)
    return content


@pytest.fixture
def albedo_of(render):
    def show(content, width=WIDTH, height=HEIGHT):
        return render(texture_job("image", width, height), {"image": content})["albedo"]

    return show


@pytest.fixture
def warning_for(render):
    def warn(content):
        result = render(texture_job("wood.png"), {"wood.png": content})
        (warning,) = result.warnings
        assert warning.startswith("wood.png: ") and (result["albedo"] == absent).all()
        return warning

    absent = render(texture_job("wood.png"), {"wood.png": None})["albedo"]
    return warn


@pytest.mark.parametrize("kind", KINDS)
def test_the_type_is_told_from_the_content(albedo_of, kind):
    content = file_of(kind)
    expected = Image.open(io.BytesIO(content)).convert("RGB")
    assert largest_difference(albedo_of(content), expected) <= 1


def test_every_valid_png(albedo_of, data):
    files = sorted((data / "textures/pngsuite").glob("*.png"))
    assert len(files) > 150
    for file in files:
        image = Image.open(file)
        if image.mode.startswith("I"):
            expected = np.asarray(image)[..., None] / 257
        else:
            expected = np.asarray(image.convert("RGBA"))[..., :3]
        assert largest_difference(albedo_of(file.read_bytes(), *image.size), expected) <= 1, file


def test_colour_under_alpha_0_shows_on_an_opaque_material(albedo_of):
    content = image_file(np.full((16, 16, 4), (200, 100, 50, 0)))
    for side in [16, 2]:
        assert largest_difference(albedo_of(content, side, side), (200, 100, 50)) <= 1


def test_mipmaps_average_light_and_not_bytes(albedo_of):
    checker = np.indices((64, 64)).sum(axis=0) % 2 * 255
    assert largest_difference(albedo_of(image_file(checker), 4, 4), 188) <= 1


def test_a_radiance_file_lights_with_values_above_1(render):
    job = head_on({"shape": "box", "scale": 0.1}, ["radiance:npy"])
    job["scene"]["environment"] = {"map": "sky.hdr", "visible": True}
    sky = radiance_file(np.full((8, 16, 4), (160, 64, 16, 131)))  # mantissas times 2^(131 - 136)
    assert render(job, {"sky.hdr": sky})["radiance"][0, 0] == pytest.approx([5, 2, 0.5], rel=0.02)


def test_a_very_bright_sky_keeps_its_light(render):
    job = head_on({"shape": "box", "material": {"roughness": 1}}, ["radiance:npy"])
    job["scene"]["environment"] = {"map": "sky.hdr", "visible": True, "intensity": 2**-20}
    sky = radiance_file(np.full((8, 16, 4), (128, 128, 128, 149)))  # 2^20
    assert render(job, {"sky.hdr": sky})["radiance"] == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize("kind", [*KINDS, "hdr"])
def test_a_truncated_file_costs_the_texture(warning_for, kind):
    content = radiance_file(np.full((8, 16, 4), 128)) if kind == "hdr" else file_of(kind)
    for size in [len(content) // 2, len(content) - 40]:
        assert "cut short" in warning_for(content[:size])


KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80)
OTHER_CONTENT = {
    "empty": b"",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
    "HTML page": b"\xef\xbb\xbf\n<!DOCTYPE html><title>404</title>",
    "not a readable": b"just some words, and no picture",
    "KTX2": KTX2,
    "a KTX image": b"\xabKTX 11\xbb\r\n\x1a\n" + bytes(80),
    "DXGI format 95": dds(4, 4, bytes(16), 95),
}


@pytest.mark.parametrize("cause", OTHER_CONTENT)
def test_a_file_that_is_something_else_is_named(warning_for, cause):
    assert cause in warning_for(OTHER_CONTENT[cause])


@given(strategies.sampled_from([*KINDS]), strategies.integers(0, 2**32))
def test_damage_never_costs_the_job_unless_it_passes_a_limit(render, kind, seed):
    content, random = np.frombuffer(file_of(kind), np.uint8).copy(), np.random.default_rng(seed)
    content[random.integers(0, 200, 3)] = random.integers(0, 256, 3)
    try:
        render(texture_job("wood.png"), {"wood.png": content.tobytes()})
    except JobError as error:
        assert error.code == "limit" and "wood.png" in error.message


@pytest.mark.parametrize("fault", ["header", "pixels"])
@pytest.mark.parametrize("slot", ["emission_map", "height_map", "normal_map"])
def test_an_unreadable_map_is_as_a_missing_one_in_any_frame_and_job(render, slot, fault):
    broken = KTX2 + slot.encode() if fault == "header" else file_of("png")[: -40 - len(slot)]
    material = {"color_map": "good.png", slot: "bad.png"}
    job = head_on({"name": "a", "shape": "box", "rotation": [20, 30, 0]}, ["color", "emission"])
    job["scene"]["lights"] = [{"type": "directional"}]
    job["frames"] = [{"objects": {"a": {"material": material}}}, {}] * 2

    def outcome(content):
        result = render(job, {"good.png": file_of("png"), "bad.png": content})
        (warning,) = result.warnings
        assert warning.startswith("bad.png: ")
        return [output.data for frame in result.frames for output in frame.values()]

    assert outcome(broken) == outcome(broken) == outcome(None)


def test_an_unreadable_image_inside_a_model_costs_only_itself(render, tmp_path):
    model = write_model(tmp_path / "a.gltf", "data:;base64," + base64.b64encode(KTX2).decode())
    files = {"a.gltf": model.read_bytes(), "a.bin": model.with_suffix(".bin").read_bytes()}
    result = render(head_on({"model": "a.gltf"}, ["albedo"]), files)
    assert (result["albedo"][8, 8] == 255).all()
    assert result.warnings[0].startswith("a.gltf: ") and "KTX2" in result.warnings[0]


def test_an_unreadable_environment_is_refused(refusal):
    job = head_on({"shape": "box"}, ["color"])
    job["scene"]["environment"] = "sky.ktx2"
    error = refusal(job, {"sky.ktx2": KTX2})
    assert error.code == "bad_asset" and "sky.ktx2" in error.message


def test_a_side_past_the_limit_is_refused_from_the_header(refusal):
    content = file_of("png")
    header = b"IHDR" + struct.pack(">II", 16385, 16384) + content[24:29]
    huge = content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    error = refusal(texture_job("wood.png"), {"wood.png": huge})
    assert error.code == "limit" and "wood.png: the image has 16385x16384" in error.message
