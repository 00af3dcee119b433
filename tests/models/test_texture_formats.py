"""DDS, TIFF, PSD and PNM give the pixels that PIL reads from them, or that their specs define."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from flat_scenes import largest_difference, texture_job
from image_files import dds, image_file, psd

WIDTH, HEIGHT = 14, 10  # not whole blocks
RANDOM = np.random.default_rng(2)
NOISE = RANDOM.bytes(4 * WIDTH * HEIGHT)
RGBA = np.frombuffer(NOISE, np.uint8).reshape(HEIGHT, WIDTH, 4)


@pytest.fixture
def shown(render):
    """The colours of an image, and where its alpha is at least a half."""

    def show(content, width=WIDTH, height=HEIGHT):
        job = texture_job("image", width, height)
        opaque = render(job, {"image": content})
        assert opaque.warnings == []
        job["scene"]["objects"][0]["material"]["alpha_mode"] = "mask"
        cut = render({**job, "outputs": ["id:npy"]}, {"image": content})
        return opaque["albedo"], cut["id"] > 0

    return show


def assert_same(shown, expected):
    colors, solid = shown
    assert largest_difference(colors, expected[..., :3]) <= 1
    alpha = expected[..., 3] if expected.shape[2] == 4 else np.full(solid.shape, 255)
    assert solid[alpha > 130].all() and not solid[alpha < 125].any()


def pil_reads(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA"))


def tiff(mode, **options):
    return image_file(Image.fromarray(RGBA).convert(mode), "TIFF", **options)


FILES = {
    "dxt1": dds(WIDTH, HEIGHT, NOISE, "DXT1"),
    "dxt3": dds(WIDTH, HEIGHT, NOISE, "DXT3"),
    "dxt5": dds(WIDTH, HEIGHT, NOISE, "DXT5"),
    "bc4": dds(WIDTH, HEIGHT, NOISE, "ATI1"),
    "dx10-rgba": dds(WIDTH, HEIGHT, NOISE, 28),
    "dds-rgba": image_file(RGBA, "DDS"),
    "dds-rgb": image_file(RGBA[..., :3], "DDS"),
    "tiff-alpha": tiff("RGBA"),
    "tiff-lzw": tiff("RGB", compression="tiff_lzw"),
    "tiff-deflate": tiff("RGBA", compression="tiff_adobe_deflate"),
    "tiff-jpeg": tiff("RGB", compression="jpeg"),
    "tiff-grey-alpha": tiff("LA"),
    "tiff-cmyk": tiff("CMYK"),
    "tiff-bits": tiff("1", compression="group4"),
    "psd": psd(RGBA[..., :3]),
    "pbm": image_file(Image.fromarray(RGBA).convert("1"), "PPM"),
    "pbm-text": b"P1 14 10\n" + bytes(48 + (value & 1) for value in NOISE[:140]),
    "ppm-text": b"P3\n# comment\n14 10 63\n" + b" ".join(b"%d" % (v // 4) for v in NOISE[:420]),
}


@pytest.mark.parametrize("kind", FILES)
def test_colours_and_alpha_are_those_that_pil_reads(shown, kind):
    assert_same(shown(FILES[kind]), pil_reads(FILES[kind]))


@pytest.mark.parametrize("dxgi, kind", [(72, "dxt1"), (74, "dxt3"), (78, "dxt5"), (80, "bc4")])
def test_a_dx10_header_names_the_same_blocks(shown, dxgi, kind):
    assert_same(shown(dds(WIDTH, HEIGHT, NOISE, dxgi)), pil_reads(FILES[kind]))


@pytest.mark.parametrize("mode", range(8))
def test_every_mode_of_bc7_is_what_pil_reads(shown, mode):
    blocks = np.random.default_rng(mode).integers(0, 256, (1024, 16), np.uint8)
    blocks[:, 0] = (blocks[:, 0] | 1) << mode  # the lowest set bit gives the mode
    content = dds(128, 128, blocks.tobytes(), 98)
    assert_same(shown(content, 128, 128), pil_reads(content))


def test_one_red_dxt1_block_is_red(shown):
    red = dds(4, 4, struct.pack("<HHI", 0xF800, 0, 0), "DXT1")
    assert_same(shown(red, 4, 4), np.full((4, 4, 3), (255, 0, 0)))


@pytest.mark.parametrize("format_name", ["ATI2", 83])
def test_bc5_is_a_normal_map_whose_z_is_worked_out(shown, format_name):
    content = dds(WIDTH, HEIGHT, NOISE, format_name)
    colors = shown(content)[0]
    assert largest_difference(colors[..., :2], pil_reads(content)[..., :2]) <= 1
    normals = colors / 127.5 - 1
    possible = np.hypot(normals[..., 0], normals[..., 1]) < 1
    assert largest_difference(np.linalg.norm(normals[possible], axis=1), 1) < 0.01


def test_signed_bc5_runs_from_minus_one_to_one(shown):
    block = struct.pack("<bb6xbb6x", 76, 0, -76, 0)  # every texel is the first end: 0.6 and -0.6
    normal = np.array([0.6, -0.6, np.sqrt(0.28)])
    assert_same(shown(dds(4, 4, block, "BC5S"), 4, 4), np.full((4, 4, 3), 127.5 + 127.5 * normal))


@pytest.mark.parametrize("masks", [(0xF800, 0x7E0, 0x1F, 0), (0xF00, 0xF0, 0xF, 0xF000)])
def test_masks_pick_the_channels_of_a_dds_pixel(shown, masks):
    pixels = np.frombuffer(NOISE, "<u2", WIDTH * HEIGHT).reshape(HEIGHT, WIDTH)
    expected = np.dstack([(pixels & mask) / mask * 255 for mask in masks if mask])
    assert_same(shown(dds(WIDTH, HEIGHT, NOISE, masks, bits=16)), expected)


def test_16_bit_and_float_greys_are_scaled_to_white(shown):
    levels = np.frombuffer(NOISE, np.uint16, WIDTH * HEIGHT).reshape(HEIGHT, WIDTH)
    expected = np.dstack([levels / 257] * 3)
    assert_same(shown(b"P5 14 10 65535\n" + levels.astype(">u2").tobytes()), expected)
    assert_same(shown(image_file(Image.fromarray(levels), "TIFF")), expected)
    linear = np.full((HEIGHT, WIDTH), 0.5, np.float32)
    assert_same(shown(image_file(Image.fromarray(linear), "TIFF")), np.full(expected.shape, 188))


def test_a_height_map_keeps_its_16_bits_as_in_png(render):
    levels = np.uint16(RANDOM.integers(0x8000, 0x8100, (16, 16)))  # all alike in 8 bits
    job = {**texture_job("unused", 32, 32), "outputs": ["uv:npy"]}
    job["scene"]["objects"][0]["material"] = {"height_map": "image", "height_scale": 0.5}
    job["camera"] = {"position": [2, 0, 3], "look_at": [0, 0, 0]}

    def uvs(content):
        return render(job, {"image": content})["uv"]

    expected = uvs(image_file(Image.fromarray(levels)))
    assert not np.array_equal(uvs(image_file(np.full((16, 16), 128))), expected)
    assert np.array_equal(uvs(image_file(Image.fromarray(levels), "TIFF")), expected)
    assert np.array_equal(uvs(b"P5 16 16 65535\n" + levels.astype(">u2").tobytes()), expected)
