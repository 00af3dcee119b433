"""glTF materials, textures and their extensions."""

import io

import numpy as np
import pytest
from PIL import Image

from gltf_builder import (
    BLUE,
    GREEN,
    RED,
    SQUARE_UVS,
    WHITE,
    Gltf,
    assert_color,
    assert_covers,
    assert_quadrants,
    at,
    data_uri,
    look,
    quadrants,
    square,
    warned,
)
from image_files import png

FLIPPED_UVS = [[1 - u, v] for u, v in SQUARE_UVS]


def textured(pixels=quadrants(), info=None, material=None, **attributes):
    gltf = Gltf()
    texture = gltf.texture(pixels, **(info or {}))
    index = gltf.material(texture=texture, **(material or {}))
    gltf.root(mesh=gltf.mesh(material=index, **{"TEXCOORD_0": SQUARE_UVS, **attributes}))
    return gltf


def test_images_come_from_views_data_uris_and_files(render):
    gltf = textured()
    assert_quadrants(look(render, gltf))
    gltf["images"][0] = {"uri": data_uri(png(quadrants()))}
    assert_quadrants(look(render, gltf))
    gltf["images"][0] = {"uri": "maps/a%20b.png"}
    assert_quadrants(look(render, gltf, files={"maps/a b.png": png(quadrants())}))


def test_a_missing_texture_is_left_out_with_a_warning(render):
    gltf = textured()
    gltf["images"][0] = {"uri": "lost.png"}
    result = look(render, gltf, files={"lost.png": None})
    assert_quadrants(result, [WHITE] * 4)
    assert warned(result, "lost.png")


def test_webp_wins_over_its_fallback(render):
    gltf, file = textured(np.zeros((2, 2, 3))), io.BytesIO()
    Image.fromarray(quadrants().astype(np.uint8)).save(file, "WEBP", lossless=True)
    source = gltf.add("images", uri=data_uri(file.getvalue()))
    gltf["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": source}}
    assert_quadrants(look(render, gltf))


@pytest.mark.parametrize("uv_set", [1, 2, 7])
def test_a_texture_uses_its_own_uv_set(render, uv_set):
    gltf = textured(info={"texCoord": uv_set}, **{f"TEXCOORD_{uv_set}": FLIPPED_UVS})
    assert_quadrants(look(render, gltf), [GREEN, RED, WHITE, BLUE])


def test_a_third_uv_set_gets_a_warning(render):
    gltf = textured(TEXCOORD_1=SQUARE_UVS, TEXCOORD_2=SQUARE_UVS)
    gltf["materials"][0].update(
        occlusionTexture={"index": 0, "texCoord": 1}, emissiveTexture={"index": 0, "texCoord": 2}
    )
    result = look(render, gltf)
    assert_quadrants(result)
    assert warned(result, "TEXCOORD_2")


@pytest.mark.parametrize(
    "transform, colors",
    [
        ({"offset": [0.5, 0]}, [GREEN, RED, WHITE, BLUE]),
        ({"scale": [0.5, 1]}, [RED, RED, BLUE, BLUE]),
        ({"rotation": np.pi / 2}, [BLUE, RED, WHITE, GREEN]),  # (u, v) reads (v, -u)
        ({"texCoord": 1}, [GREEN, RED, WHITE, BLUE]),
    ],
)
def test_texture_transforms(render, transform, colors):
    info = {"extensions": {"KHR_texture_transform": transform}}
    assert_quadrants(look(render, textured(info=info, TEXCOORD_1=FLIPPED_UVS)), colors)


@pytest.mark.parametrize(
    "wrap, colors", [(10497, [RED, GREEN]), (33071, [GREEN, GREEN]), (33648, [GREEN, RED])]
)
def test_wrap_modes(render, wrap, colors):
    gltf = textured(TEXCOORD_0=np.add(SQUARE_UVS, [1, 0]))
    gltf["samplers"][0]["wrapS"] = wrap
    assert_quadrants(look(render, gltf), colors)


@pytest.mark.parametrize("dtype, full", [("f4", 1), ("u1", 255), ("u2", 65535)])
@pytest.mark.parametrize("components", [3, 4])
def test_vertex_colours_are_linear_and_multiply(render, dtype, full, components):
    gltf = Gltf()
    stored = [np.multiply([0.2, 0.4, 1, 1][:components], full)] * 4
    colors = gltf.accessor(stored, dtype, normalized=full > 1)
    gltf.root(mesh=gltf.mesh(COLOR_0=colors, material=gltf.material([1, 0.5, 0.5])))
    assert_color(look(render, gltf), 0.5, 0.5, [0.2, 0.2, 0.5])


@pytest.mark.parametrize(
    "material, right_edge",
    [
        ({"alphaMode": "OPAQUE"}, 1),
        ({"alphaMode": "MASK"}, 0.5),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 1),
        ({"alphaMode": "BLEND"}, 0.5),
    ],
)
def test_data_channels_follow_alpha(render, material, right_edge):
    result = look(render, textured([[[255, 0, 0, 200], [255, 0, 0, 100]]], material=material))
    assert_covers(result, (0, 0, right_edge, 1))
    assert np.array_equal(result["depth"] > 0, result["id"] > 0)
    assert np.array_equal(result["normal"].any(axis=2), result["id"] > 0)


@pytest.mark.parametrize("double_sided", [False, True])
def test_a_back_face_shows_only_if_double_sided(render, double_sided):
    gltf = Gltf()
    material = gltf.material(doubleSided=double_sided)
    gltf.root(mesh=gltf.mesh(indices=[2, 1, 0, 3, 2, 0], material=material))
    assert look(render, gltf)["id"].sum() == 64 * double_sided


def test_emissive_strength_scales_emission(render):
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    gltf = textured(material={"emissiveFactor": [1, 0.5, 0], "extensions": strength})
    assert_color(look(render, gltf, outputs=["emission"]), 0.5, 0.5, [4, 2, 0], "emission")


def test_unlit_needs_no_light(render):
    gltf = textured(material={"extensions": {"KHR_materials_unlit": {}}})
    result = look(render, gltf, outputs=["radiance"], scene={"lights": []})
    assert_quadrants(result, channel="radiance")


def test_specular_glossiness_replaces_its_fallback(render):
    gloss = {"diffuseFactor": [0, 0.5, 0, 1], "specularFactor": [0.04] * 3, "glossinessFactor": 0.7}
    gltf = textured(material={"extensions": {"KHR_materials_pbrSpecularGlossiness": gloss}})
    result = look(render, gltf, outputs=["albedo", "roughness", "metallic"])
    assert_quadrants(result, [(0, 0.5, 0)] * 4)
    assert_color(result, 0.5, 0.5, 0.3, "roughness")
    assert_color(result, 0.5, 0.5, 0, "metallic")


@pytest.mark.parametrize(
    "choice, color", [({}, RED), ({"variant": "sea"}, BLUE), ({"variant": "plain"}, RED)]
)
def test_variants_swap_materials(render, choice, color):
    gltf = Gltf()
    names = [{"name": "plain"}, {"name": "sea"}]
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": names}}
    mappings = [{"material": gltf.material(BLUE), "variants": [1]}]
    extensions = {"KHR_materials_variants": {"mappings": mappings}}
    gltf.root(mesh=gltf.mesh(material=gltf.material(RED), extensions=extensions))
    assert_color(look(render, gltf, **choice), 0.5, 0.5, color)


def test_glass_is_seen_through_and_counts_in_the_data(render):
    gltf = Gltf()
    glass = gltf.material(extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
    gltf["materials"][glass]["pbrMetallicRoughness"]["roughnessFactor"] = 0
    gltf.root(mesh=gltf.mesh(material=glass))
    scene = {"lights": [], "background": "#00ff00"}
    result = look(render, gltf, outputs=["color", "id"], scene=scene)
    assert_covers(result, (0, 0, 1, 1))
    assert at(result["color"], 0.5, 0.5)[1] > 200
    assert not warned(result, "KHR_materials_transmission")


def test_an_unknown_extension_is_named_even_if_the_file_does_not_list_it(render):
    gltf = square()
    gltf.json["extensionsUsed"] = ["ACME_listed"]
    gltf["nodes"][0]["extensions"] = {"ACME_unlisted": {}}
    result = look(render, gltf)
    assert_covers(result, (0, 0, 1, 1))
    assert warned(result, "ACME_listed") and warned(result, "ACME_unlisted")


@pytest.mark.parametrize("mode", [0, 2])
@pytest.mark.parametrize("mapped", [False, True])
def test_points_and_lines_without_normals_keep_their_emission(render, mode, mapped):
    gltf = Gltf()
    emission = {"emissiveFactor": [1, 0, 0]}
    if mapped:
        emission = {"emissiveFactor": [1, 1, 1], "emissiveTexture": gltf.texture([[[255, 0, 0]]])}
    material = gltf.material((0, 0, 0), **emission)
    gltf.root(mesh=gltf.mesh(indices=None, mode=mode, material=material, TEXCOORD_0=SQUARE_UVS))
    result = look(render, gltf, outputs=["id", "radiance"])
    shown = result["radiance"][result["id"] > 0][:, :3]
    assert len(shown) and np.allclose(shown, [1, 0, 0], atol=0.01)


@pytest.mark.parametrize("image", [{}, {"uri": "data:image/png;base64,$$"}, {"uri": "data:,x"}])
def test_a_damaged_image_costs_only_its_texture(render, image):
    gltf = Gltf()
    texture = {"index": gltf.add("textures", source=gltf.add("images", **image))}
    fields = {"texture": texture, "emissiveTexture": texture, "emissiveFactor": [1, 1, 1]}
    gltf.root(mesh=gltf.mesh(material=gltf.material(RED, **fields), TEXCOORD_0=SQUARE_UVS))
    result = look(render, gltf, outputs=["albedo", "emission"])
    assert_color(result, 0.5, 0.5, RED)
    assert not result["emission"].any() and warned(result, "images[0]")
