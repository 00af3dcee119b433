"""KTX2 textures. Each digest is the start of the SHA-256 of the RGBA32 texels that Basis
Universal's transcoder, as shipped with three.js r188, gives for that file."""

import hashlib
import io
import struct

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image

from flat_scenes import head_on, largest_difference, texture_job
from gltf_builder import SQUARE_UVS, square
from image_files import dds, image_file
from ktx2_files import (
    ETC1S, RGBA8, STORED, UASTC, ZLIB, ZSTANDARD, etc1s_file, ktx2, level_sizes, uastc_file,
)
from wire import JobError

TEXELS = np.random.default_rng(3).integers(0, 256, (5, 7, 4), np.uint8)


@pytest.fixture
def shown(render):
    def show(content, width=7, height=5):
        result = render(texture_job("a.ktx2", width, height), {"a.ktx2": content})
        assert not result.warnings
        return result["albedo"]

    return show


@pytest.fixture
def warning_for(render):
    def warn(content):
        result = render(texture_job("a.ktx2"), {"a.ktx2": content})
        (warning,) = result.warnings
        assert warning.startswith("a.ktx2: ") and (result["albedo"] == 255).all()
        return warning

    return warn


def digest(texels):
    return hashlib.sha256(np.ascontiguousarray(texels)).hexdigest()[:16]


def patched(content, offset, value):
    return content[:offset] + struct.pack("<I", value) + content[offset + 4:]


MADE = {
    "uastc": (uastc_file, {}, "c93a4f945fcb0830"),
    "uastc-zstandard": (uastc_file, {"scheme": ZSTANDARD}, "c93a4f945fcb0830"),
    "uastc-zlib": (uastc_file, {"scheme": ZLIB}, "c93a4f945fcb0830"),
    "etc1s": (etc1s_file, {}, "da18a65330144d36"),
    "etc1s-opaque-grey": (etc1s_file, {"channels": (0,), "grey": 1, "raw": 1}, "257ecd48c8d88ee5"),
}


@pytest.mark.parametrize("kind", MADE)
def test_every_mode_and_pattern_gives_the_transcoder_s_texels(shown, kind):
    make, fields, expected = MADE[kind]
    color = shown(make(149, 142, **fields), 149, 142)
    alpha = shown(make(149, 142, swizzle="aaa1", **fields), 149, 142)[..., 0]
    assert digest(np.dstack([color, alpha])) == expected


@pytest.mark.parametrize(
    "name, side, expected",
    [
        ("hardware_basecolor", 512, "eba13c23427c99bd"),
        ("steel_occlusion-rough-metal", 256, "9266121b12e90de6"),
    ],
)
def test_the_files_of_toktx_give_the_transcoder_s_texels(shown, data, name, side, expected):
    content = (data / f"models/StainedGlassLamp/StainedGlassLamp_{name}.ktx2").read_bytes()
    opaque = np.full((side, side), 255, np.uint8)
    assert digest(np.dstack([shown(content, side, side), opaque])) == expected


@pytest.mark.parametrize(
    "make, expected", [(uastc_file, "a897908040d88cc0"), (etc1s_file, "9f4a1e365bc4b046")]
)
def test_a_small_picture_shows_the_transcoder_s_second_level(shown, make, expected):
    color = shown(make(32, 32, 6), 16, 16)
    alpha = shown(make(32, 32, 6, swizzle="aaa1"), 16, 16)[..., 0]
    assert digest(np.dstack([color, alpha])) == expected


def test_mipmaps_are_the_file_s_and_then_made_from_its_last(shown):
    colors = [(200, 0, 0, 255), (0, 200, 0, 255), (0, 0, 200, 255)]
    levels = [bytes(color) * w * h for color, (w, h) in zip(colors, level_sizes(32, 32, 3))]
    for side, color in zip([32, 16, 8, 2], colors + colors[-1:]):
        assert largest_difference(shown(ktx2(32, 32, levels, RGBA8), side, side), color[:3]) <= 1


GREY = TEXELS[..., [0, 0, 0]]
PLAIN = {
    9: (TEXELS[..., 0], GREY),
    22: (TEXELS[..., :2], GREY),
    29: (TEXELS[..., :3], TEXELS[..., :3]),
    30: (TEXELS[..., 2::-1], TEXELS[..., :3]),
    43: (TEXELS, TEXELS[..., :3]),
    44: (TEXELS[..., [2, 1, 0, 3]], TEXELS[..., :3]),
    70: (TEXELS[..., 0].astype("<u2") * 257, GREY),
    91: (TEXELS.astype("<u2") * 257, TEXELS[..., :3]),
}


@pytest.mark.parametrize("scheme", [STORED, ZSTANDARD])
def test_plain_texels_are_read(shown, scheme):
    for number, (stored, expected) in PLAIN.items():
        content = ktx2(7, 5, [stored.tobytes()], number, scheme=scheme, srgb=number in (22, 29, 43))
        assert np.array_equal(shown(content), expected), number


LIGHT = {
    97: np.float16([5, 2, 0.5, 1]),
    106: np.float32([5, 2, 0.5]),
    122: np.uint32(17 << 6 | 16 | 16 << 17 | 14 << 27),
    123: np.uint32(320 | 128 << 9 | 32 << 18 | 18 << 27),
}


@pytest.mark.parametrize("number", LIGHT)
def test_floats_light_a_scene(render, number):
    job = head_on({"shape": "box", "scale": 0.1}, ["radiance:npy"])
    job["scene"]["environment"] = {"map": "sky.ktx2", "visible": True}
    sky = ktx2(8, 4, [LIGHT[number].tobytes() * 32], number)
    assert render(job, {"sky.ktx2": sky})["radiance"][0, 0] == pytest.approx([5, 2, 0.5], rel=0.02)


@pytest.mark.parametrize("number, code, size", [(133, "DXT1", 8), (138, "DXT5", 16), (145, 98, 16)])
def test_bc_blocks_are_those_of_dds(shown, number, code, size):
    blocks = np.random.default_rng(2).bytes(4 * size)
    expected = np.asarray(Image.open(io.BytesIO(dds(7, 5, blocks, code))))[..., :3]
    assert largest_difference(shown(ktx2(7, 5, [blocks], number)), expected) <= 1


def test_orientation_swizzle_and_premultiplied_alpha_are_undone(shown):
    def with_(texels=TEXELS, **fields):
        return shown(ktx2(7, 5, [texels.tobytes()], RGBA8, **fields))

    assert np.array_equal(with_(orientation="ru"), TEXELS[::-1, :, :3])
    assert np.array_equal(with_(orientation="ld"), TEXELS[:, ::-1, :3])
    assert np.array_equal(with_(swizzle="ba1r"), TEXELS[..., [2, 3, 3]] | [0, 0, 255])
    halved = np.full((5, 7, 4), (100, 50, 0, 128), np.uint8)
    assert largest_difference(with_(halved, premultiplied=True), (200, 100, 0)) <= 1


@pytest.mark.parametrize("make, channels", [(etc1s_file, (3, 4)), (uastc_file, (5,))])
def test_green_that_travels_as_alpha_is_put_back(shown, make, channels):
    two = shown(make(24, 24, channels=channels), 24, 24)
    assert np.array_equal(two[..., :2], shown(make(24, 24, swizzle="ra01"), 24, 24)[..., :2])
    normal = two / 127.5 - 1
    inside = np.linalg.norm(normal[..., :2], axis=-1) < 1
    assert inside.any() and np.allclose(np.linalg.norm(normal[inside], axis=-1), 1, atol=0.01)


@pytest.mark.parametrize("fallback", [False, True])
def test_a_model_may_require_basisu_or_offer_a_better_image_beside_it(render, fallback):
    solid = (0x17 | int.from_bytes(bytes([10, 200, 90, 255]), "little") << 5).to_bytes(16, "little")
    gltf = square(TEXCOORD_0=SQUARE_UVS, material=0)
    image = gltf.view(ktx2(4, 4, [solid], model=UASTC, scheme=ZSTANDARD, srgb=True))
    basis = {"source": gltf.add("images", bufferView=image, mimeType="image/ktx2")}
    plain = gltf.view(image_file(np.full((4, 4, 3), (11, 201, 91))))
    fields = {"source": gltf.add("images", bufferView=plain)} if fallback else {}
    texture = gltf.add("textures", extensions={"KHR_texture_basisu": basis}, **fields)
    gltf.material(texture={"index": texture})
    gltf.json["extensionsUsed"] = ["KHR_texture_basisu"]
    gltf.json["extensionsRequired"] = [] if fallback else ["KHR_texture_basisu"]
    result = render(head_on({"model": "a.glb"}, ["albedo"]), {"a.glb": gltf.glb()})
    assert not result.warnings
    assert (result["albedo"][4, 12] == np.add((10, 200, 90), fallback)).all()


WHOLE = {
    "uastc": uastc_file(24, 20, 3),
    "zstandard": uastc_file(24, 20, 3, scheme=ZSTANDARD),
    "etc1s": etc1s_file(24, 20, 3),
    "plain": ktx2(7, 5, [TEXELS.tobytes()], RGBA8),
}
FAULTS = {
    "cube map": ktx2(1, 1, [bytes(24)], RGBA8, faces=6),
    "Vulkan format 157": ktx2(4, 4, [bytes(16)], 157),
    "colour model 167": ktx2(4, 4, [bytes(16)], model=167),
    "scheme 4": patched(WHOLE["uastc"], 44, 4),
    "header is damaged": patched(WHOLE["uastc"], 40, 6),
    "does not suit": ktx2(4, 4, [bytes(8)], model=ETC1S),
    "cannot be decompressed": patched(WHOLE["zstandard"], 20, 40),
    "UASTC blocks are damaged": ktx2(4, 4, [b"\x45" + bytes(15)], model=UASTC),
    "ETC1S blocks are damaged": patched(WHOLE["etc1s"], 24, 400),
    "KTXswizzle": ktx2(1, 1, [bytes(4)], RGBA8, swizzle="rgbx"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_file_costs_the_texture_and_is_explained(warning_for, cause):
    assert cause in warning_for(FAULTS[cause])


@pytest.mark.parametrize("kind", WHOLE)
def test_a_truncated_file_costs_the_texture(warning_for, kind):
    for size in [20, 90, len(WHOLE[kind]) // 2, -1]:
        assert "cut short" in warning_for(WHOLE[kind][:size])


@pytest.mark.parametrize("width", [16385, 2**32 - 1])
def test_a_side_past_the_limit_is_refused_from_the_header(refusal, width):
    error = refusal(texture_job("a.ktx2"), {"a.ktx2": patched(WHOLE["etc1s"], 20, width)})
    assert error.code == "limit" and error.message.startswith("a.ktx2: the image has")


@given(strategies.sampled_from([*WHOLE]), strategies.integers(0, 2**32))
def test_damage_never_costs_the_job_unless_it_passes_a_limit(render, kind, seed):
    content, random = np.frombuffer(WHOLE[kind], np.uint8).copy(), np.random.default_rng(seed)
    content[random.integers(0, len(content), 3)] = random.integers(0, 256, 3)
    try:
        render(texture_job("a.ktx2"), {"a.ktx2": content.tobytes()})
    except JobError as error:
        assert error.code == "limit"
