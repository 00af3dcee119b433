"""glTF's material extensions on opaque surfaces, against the formulas of their specifications."""

import math
import os
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import SQUARE, SQUARE_INDICES, SQUARE_UVS, Gltf
from image_files import png
from stage import HEAD_ON, ball, floor, job, lamp, linear, middle, sun, wall
from wire import Daemon

WHITE = [1, 1, 1]
COATED = {"clearcoat": 1, "clearcoat_roughness": 0.3, "sheen_color": [0.2, 0.4, 0.8]}
UP, ALONG_U, UP_THE_IMAGE = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])


def unit(vector):
    return vector / np.linalg.norm(vector)


def schlick(head_on, cosine):
    return head_on + (1 - head_on) * (1 - cosine) ** 5


def ggx(eye, light, along, alpha_along, alpha):
    across, half = np.cross(UP, along), unit(eye + light)
    stretched = np.array([along / alpha_along, across / alpha, UP]) @ half
    density = 1 / (math.pi * alpha_along * alpha * (stretched @ stretched) ** 2)
    squeeze = np.array([along * alpha_along, across * alpha, UP])
    masking = light[1] * np.linalg.norm(squeeze @ eye) + eye[1] * np.linalg.norm(squeeze @ light)
    return density * 0.5 / masking


def charlie(eye, light, alpha):
    """For any number of lights, in rows."""
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
    smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])
    a, b, c, d, e = rough + (smooth - rough) * (1 - alpha) ** 2

    def shadowing(cosine):
        near, mid = (a / (1 + b * x**c) + d * x + e for x in (np.minimum(cosine, 1 - cosine), 0.5))
        return np.exp(np.where(cosine < 0.5, near, 2 * mid - near))

    sine2 = 1 - (eye + light)[..., 1] ** 2 / ((eye + light) ** 2).sum(-1)
    density = (2 + 1 / alpha) * sine2 ** (0.5 / alpha) / (2 * math.pi)
    cosine = light[..., 1]
    return density / ((1 + shadowing(eye[1]) + shadowing(cosine)) * 4 * eye[1] * cosine)


def sheen_albedo(eye, alpha):
    y, turn = np.meshgrid((np.arange(64) + 0.5) / 64, (np.arange(64) + 0.5) * math.pi / 32)
    lights = np.stack([np.sqrt(1 - y * y) * np.cos(turn), y, np.sqrt(1 - y * y) * np.sin(turn)], -1)
    return 2 * math.pi * np.mean(charlie(eye, lights, alpha) * y)


def specified(m, eye, light):
    """The BRDF of a floor."""
    color, v_dot_h, alpha = np.array(m["color"]), eye @ unit(eye + light), m["roughness"] ** 2
    turn = m["anisotropy_rotation"]
    along = math.cos(turn) * ALONG_U + math.sin(turn) * UP_THE_IMAGE
    facets = ggx(eye, light, along, alpha + (1 - alpha) * m["anisotropy"] ** 2, alpha)
    head_on = np.minimum(((m["ior"] - 1) / (m["ior"] + 1)) ** 2 * np.array(m["specular_color"]), 1)
    fresnel = m["specular"] * schlick(head_on, v_dot_h)
    body = color * (1 - m["diffuse_transmission"]) / math.pi
    dielectric = fresnel * facets + (1 - fresnel.max()) * body
    brdf = dielectric + (schlick(color, v_dot_h) * facets - dielectric) * m["metallic"]
    sheen, sheen_alpha = np.array(m["sheen_color"]), m["sheen_roughness"] ** 2
    brdf *= 1 - sheen.max() * sheen_albedo(eye, sheen_alpha)
    brdf += sheen * charlie(eye, light, sheen_alpha)
    coat_alpha = m["clearcoat_roughness"] ** 2
    coat = ggx(eye, light, ALONG_U, coat_alpha, coat_alpha)
    return brdf + (coat - brdf) * m["clearcoat"] * schlick(0.04, eye[1])


share, rough = st.floats(0.05, 0.95), st.floats(0.3, 1)
colors = st.lists(share, min_size=3, max_size=3)
above = st.tuples(st.floats(-1, 1), st.floats(0.5, 1), st.floats(0.1, 1)).map(np.array).map(unit)
SHARES = "metallic", "specular", "clearcoat", "anisotropy", "diffuse_transmission"
materials = st.fixed_dictionaries(
    {
        **dict.fromkeys(SHARES, share),
        **dict.fromkeys(["roughness", "clearcoat_roughness", "sheen_roughness"], rough),
        **dict.fromkeys(["color", "specular_color", "sheen_color"], colors),
        "ior": st.floats(1, 3),
        "anisotropy_rotation": st.floats(-7, 7),
    }
)


@pytest.mark.parametrize("alpha", [1, 0.5], ids=["deferred", "blended"])
@given(material=materials, eye=above, light=above, facing=st.booleans())
def test_all_lobes_together_reflect_a_light_as_specified(
    render, alpha, material, eye, light, facing
):
    light = light * [1, 1, -1] if facing else light
    drawn = {**material, "color": [*material["color"], alpha], "alpha_mode": "blend"}
    camera = {"position": list(5 * eye), "look_at": [0, 0, 0], "ortho_height": 1}
    settings, lights = {"gbuffer": "precise96"}, [sun(-light, 1)]
    scene = job([floor(material=drawn)], ["radiance"], camera, (4, 4), settings, lights=lights)
    expected = alpha * specified(material, eye, light) * light[1]
    np.testing.assert_allclose(middle(render(scene)["radiance"]), expected, rtol=0.04, atol=0.002)


@pytest.mark.once
def test_no_lobe_makes_or_loses_light(render):
    lobes = [
        {"clearcoat": 1},
        {"sheen_color": WHITE, "sheen_roughness": 0.5},
        {"ior": 2.4, "specular": 0.5},
        {"anisotropy": 1, "metallic": 1},
        {"diffuse_transmission": 0.6},
        {"transmission": 1, "roughness": 0.4},
    ]
    balls = [ball([i - 2.5, 0, 0], material=lobe) for i, lobe in enumerate(lobes)]
    camera = {**HEAD_ON, "ortho_height": 1}
    scene = job(balls, ["radiance"], camera, (144, 24), ambient=WHITE, background="#ffffff")
    np.testing.assert_allclose(render(scene)["radiance"], 1, atol=0.03)


@pytest.mark.once
def test_a_film_of_a_quarter_wave_cancels_the_reflection_and_half_a_wave_leaves_it(render):
    def reflected(waves):
        ior = math.sqrt(1.5)
        film = {"iridescence_ior": ior, "iridescence_thickness_maximum": waves * 550 / ior}
        black = {"color": [0, 0, 0], "roughness": 0, "iridescence": 1, **film}
        scene = job([wall(1, material=black)], ["radiance"], HEAD_ON, (4, 4), ambient=WHITE)
        return middle(render(scene)["radiance"])

    assert reflected(0.25)[1] < 0.002
    assert reflected(0.5)[1] == pytest.approx(0.04, abs=0.004)
    red, green, blue = reflected(0.75)
    assert green < 0.3 * min(red, blue)


@pytest.mark.once
def test_a_leaf_glows_with_a_light_behind_it_but_not_in_a_shadow(render):
    leaf = {"diffuse_transmission": 0.5, "diffuse_transmission_color": [0.2, 1, 0], "specular": 0}
    objects = [wall(1, 2, material=leaf), {"shape": "box", "position": [0.6, 0, -3]}]
    lights = [sun([0, 0, 1], shadows=True)]
    row = render(job(objects, ["radiance"], HEAD_ON, (24, 24), lights=lights))["radiance"][12]
    np.testing.assert_allclose(row[6], [0.1, 0.5, 0], atol=0.01)
    np.testing.assert_allclose(row[18], 0, atol=0.01)


@pytest.mark.once
def test_emission_passes_the_clear_coat(render):
    glowing = wall(1, material={"emission": WHITE, "clearcoat": 1})
    radiance = render(job([glowing], ["radiance"], HEAD_ON, (4, 4), lights=[]))["radiance"]
    np.testing.assert_allclose(radiance, 0.96, atol=0.002)


@pytest.mark.once
def test_only_lobes_in_view_have_targets_and_they_leave_other_surfaces_alone(client):
    def scene(x, method="tiled"):
        plain = ball([-0.6, 0, 0], material={"color": "#c04020"})
        objects = [plain, ball([x, 0, 0], material=COATED)]
        settings = {"lighting": method, "samples": 4}
        lit = {"lights": [lamp([0, 1, 2], 5, range=9)], "ambient": [0.2, 0.2, 0.2]}
        return job(objects, ["radiance"], HEAD_ON, (32, 32), settings, **lit)

    apart, beside, by_volumes = map(client.render, [scene(50), scene(0.6), scene(0.6, "volumes")])
    stats = apart.done["stats"]
    assert stats["lobes"] == {} and stats["bits_per_pixel"] == 64
    assert beside.done["stats"]["lobes"].keys() == {"clearcoat", "sheen"}
    assert beside.done["stats"]["gbuffer_bytes"] - stats["gbuffer_bytes"] == 32 * 32 * 4 * 12
    np.testing.assert_allclose(beside["radiance"][:, :16], apart["radiance"][:, :16], atol=1e-4)
    assert np.mean(np.abs(beside["radiance"] - by_volumes["radiance"]) > 0.02) < 0.01


TEXEL = np.array([204, 153, 102, 51])
RED, GREEN, BLUE, ALPHA = TEXEL / 255
TINT = linear(TEXEL[:3])
DIRECTION = np.arctan2(2 * GREEN - 1, 2 * RED - 1) + 0.5
# For each extension: its factors, its maps, and the channels that follow where they show TEXEL.
EXTENSIONS = {
    "ior": ({"ior": 1.8}, [], {"ior": 1.8}),
    "dispersion": ({"dispersion": 0.4}, [], {"dispersion": 0.4}),
    "specular": (
        {"specularFactor": 0.5, "specularColorFactor": [3, 1, 1]},
        ["specular", "specularColor"],
        {"specular": 0.5 * ALPHA, "specular_color": TINT * [3, 1, 1]},
    ),
    "transmission": ({"transmissionFactor": 0.5}, ["transmission"], {"transmission": 0.5 * RED}),
    "volume": (
        {"thicknessFactor": 0.5, "attenuationColor": [1, 0.5, 1], "attenuationDistance": 0.6},
        ["thickness"],
        {"thickness": GREEN, "attenuation_color": [1, 0.5, 1], "attenuation_distance": 0.6},
    ),
    "diffuse_transmission": (
        {"diffuseTransmissionFactor": 1, "diffuseTransmissionColorFactor": [0.5, 1, 1]},
        ["diffuseTransmission", "diffuseTransmissionColor"],
        {"diffuse_transmission": ALPHA, "diffuse_transmission_color": TINT * [0.5, 0.5, 1]},
    ),
    "clearcoat": (
        {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 1},
        ["clearcoat", "clearcoatRoughness", "clearcoatNormal"],
        {
            "clearcoat": 0.5 * RED,
            "clearcoat_roughness": GREEN,
            "clearcoat_normal": unit(TEXEL[:3] / 127.5 - 1),
        },
    ),
    "sheen": (
        {"sheenColorFactor": [1, 0.5, 1], "sheenRoughnessFactor": 1},
        ["sheenColor", "sheenRoughness"],
        {"sheen_color": TINT * [1, 0.5, 1], "sheen_roughness": ALPHA},
    ),
    "iridescence": (
        {"iridescenceFactor": 1, "iridescenceIor": 1.7, "iridescenceThicknessMinimum": 200},
        ["iridescence", "iridescenceThickness"],
        {"iridescence": RED, "iridescence_ior": 1.7, "iridescence_thickness": 200 + 200 * GREEN},
    ),
    "anisotropy": (
        {"anisotropyStrength": 1, "anisotropyRotation": 0.5},
        ["anisotropy"],
        {"anisotropy": BLUE, "anisotropy_direction": [np.cos(DIRECTION), np.sin(DIRECTION), 0]},
    ),
}
CHANNELS = {name: value for *_, channels in EXTENSIONS.values() for name, value in channels.items()}


def with_every_map(outputs):
    """Each map finds TEXEL only by the second UV set and its transform. The node is scaled by 2."""
    gltf = Gltf()
    transform = {"KHR_texture_transform": {"offset": [0.5, 0], "texCoord": 1}}
    info = gltf.texture([[[0, 0, 0, 0], TEXEL], [[255] * 4] * 2], extensions=transform)
    extensions = {
        f"KHR_materials_{name}": {**factors, **{f"{key}Texture": info for key in maps}}
        for name, (factors, maps, _) in EXTENSIONS.items()
    }
    gltf.json["extensionsRequired"] = gltf.json["extensionsUsed"] = list(extensions)
    material = gltf.material(extensions=extensions)
    uvs = {"TEXCOORD_0": [[0.75, 0.75]] * 4, "TEXCOORD_1": np.multiply(SQUARE_UVS, 0.4)}
    gltf.root(mesh=gltf.mesh(material=material, **uvs), translation=[-1, -1, 0], scale=[2, 2, 2])
    scene = job([{"model": "all.glb"}], outputs, HEAD_ON, (16, 16), lights=[sun()], ambient=WHITE)
    return scene, {"all.glb": gltf.glb()}


def test_every_factor_and_map_of_a_model_reaches_its_channel(render):
    result = render(*with_every_map([*CHANNELS, "radiance"]))
    assert not result.warnings and np.all(middle(result["radiance"]) > 0)
    for name, expected in CHANNELS.items():
        np.testing.assert_allclose(middle(result[name]), expected, 0.005, 0.004, err_msg=name)
        assert not result[name][0, 0].any(), name


@pytest.mark.once
def test_a_job_has_the_same_factors_and_maps_by_their_own_names(render):
    def name_of(key):
        name = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key)
        return name.removesuffix("_factor").removesuffix("_strength")

    material = {}
    for factors, maps, _ in EXTENSIONS.values():
        material |= {name_of(key): value for key, value in factors.items()}
        material |= {f"{name_of(key)}_map": "map.png" for key in maps}
    mesh = {"positions": SQUARE, "indices": SQUARE_INDICES, "uvs": SQUARE_UVS}
    square = {"mesh": mesh, "position": [-1, -1, 0], "scale": 2, "material": material}
    scene = job([square], list(CHANNELS), HEAD_ON, (16, 16))
    result = render(scene, {"map.png": png([[TEXEL]])})
    for name, expected in CHANNELS.items():
        np.testing.assert_allclose(middle(result[name]), expected, 0.005, 0.004, err_msg=name)


def test_a_jobs_map_without_its_factor_counts_as_it_is_and_the_rest_have_defaults(render):
    material = {"clearcoat_map": "map.png", "sheen_color_map": "map.png"}
    expected = {"clearcoat": RED, "sheen_color": TINT, "ior": 1.5, "specular": 1, "transmission": 0}
    scene = job([wall(1, material=material)], list(expected), HEAD_ON, (4, 4))
    result = render(scene, {"map.png": png([[TEXEL]])})
    for name, value in expected.items():
        np.testing.assert_allclose(middle(result[name]), value, atol=0.004, err_msg=name)


@pytest.mark.once
def test_a_device_with_few_samplers_and_targets_leaves_out_the_last_maps(render):
    scene, files = with_every_map(["radiance", "clearcoat", "sheen_color", "anisotropy"])
    maps = ["color", "metallic_roughness", "occlusion", "emission"]
    scene["scene"]["objects"][0]["material"] = {f"{name}_map": "white.png" for name in maps}
    files["white.png"] = png([[[255] * 3]])
    env = {**os.environ, "DEFERD_FOUR_TARGETS": "1"}
    with Daemon("--workers", 1, env=env) as daemon, daemon.connect() as client:
        result = client.render(scene, files)
    assert any("16 samplers, so diffuse_transmission_map" in text for text in result.warnings)
    for name in "clearcoat", "sheen_color", "anisotropy":
        np.testing.assert_allclose(middle(result[name]), CHANNELS[name], atol=0.004)


@pytest.mark.parametrize(
    "material, said",
    [
        ({"thickness": 1}, 'thickness has no effect without "transmission"'),
        ({"transmission": 1, "dispersion": 1}, 'dispersion has no effect without "thickness"'),
        ({"sheen_roughness": 1}, 'sheen_roughness has no effect without "sheen_color"'),
        ({"clearcoat_roughness": 1}, 'clearcoat_roughness has no effect without "clearcoat"'),
    ],
)
def test_a_field_of_a_lobe_that_is_off_gets_a_warning(render, material, said):
    result = render(job([wall(1, material=material)], ["id"], size=(4, 4)))
    assert result.warnings == [f"scene.objects[0].material.{said}"]


def test_an_index_below_that_of_air_is_refused(refusal):
    error = refusal(job([wall(1, material={"ior": 0.5})], ["id"]))
    assert error.path == "scene.objects[0].material.ior" and "at least 1" in error.message


@pytest.mark.parametrize("grey", [1, 0.5])
@pytest.mark.once
def test_a_plain_box_with_no_options_shows_three_faces_against_white(render, grey):
    box = {"shape": "box", "material": {"color": [grey] * 3}}
    normals = {"channel": "normal", "space": "world", "format": "npy"}
    scene = {"width": 64, "height": 64, "scene": {"objects": [box]}, "outputs": ["color", normals]}
    result = render(scene)
    side, top, front = (
        np.median(result["color"][result["normal"][..., axis] > 0.9][:, 1]) for axis in range(3)
    )
    assert 230 > top > front + 10 and front > side + 25 and side > 90


def test_from_afar_a_cloth_is_as_rough_as_its_bright_fibres(render):
    bright = np.indices((64, 64)).sum(0)[..., None] % 2
    fibres = png(np.where(bright, [255, 255, 255, 204], [0, 0, 0, 51]).astype(np.uint8))
    maps = {"sheen_color_map": "fibres.png", "sheen_roughness_map": "fibres.png"}
    scene = job([wall(1, material=maps)], ["sheen_color", "sheen_roughness"], size=(1, 1))
    frame = render(scene, {"fibres.png": fibres})
    assert frame["sheen_color"] == pytest.approx(0.5, abs=0.02)
    assert frame["sheen_roughness"] == pytest.approx(0.8, abs=0.01)
