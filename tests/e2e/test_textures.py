"""Every type of image file gives the pixels that PIL reads from it, or a clear refusal."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from flat_scenes import head_on, image_file, largest_difference, texture_job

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
def refusal_of(refusal):
    def refuse(content):
        error = refusal(texture_job("wood.png"), {"wood.png": content})
        assert "wood.png" in error.message
        return error

    return refuse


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


@pytest.mark.parametrize("kind", [*KINDS, "hdr"])
def test_a_truncated_file_is_refused(refusal_of, kind):
    content = radiance_file(np.full((8, 16, 4), 128)) if kind == "hdr" else file_of(kind)
    for size in [len(content) // 2, len(content) - 40]:
        error = refusal_of(content[:size])
        assert error.code == "bad_asset" and "cut short" in error.message


@pytest.mark.parametrize(
    "content, code, cause",
    [
        (b"", "bad_asset", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "bad_asset", "Git LFS pointer"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>404</title>", "bad_asset", "HTML page"),
        (b"just some words, and no picture", "bad_asset", "not a readable"),
        (b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80), "unsupported", "KTX2"),
        (image_file(PICTURE, "GIF"), "unsupported", "GIF"),
    ],
    ids=["empty", "lfs", "html", "text", "ktx2", "gif"],
)
def test_a_file_that_is_something_else_is_named(refusal_of, content, code, cause):
    error = refusal_of(content)
    assert error.code == code and cause in error.message


def test_a_side_past_the_limit_is_refused_from_the_header(refusal_of):
    content = file_of("png")
    header = b"IHDR" + struct.pack(">II", 16385, 16384) + content[24:29]
    error = refusal_of(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    assert error.code == "limit" and "16385x16384" in error.message
