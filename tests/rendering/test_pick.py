"""pick: the surfaces at a pixel, and each light's share of it."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from gltf_builder import SQUARE_UVS, Gltf, quadrants
from image_files import png
from wire import JobError

EXAMPLES = Path(__file__).parents[2] / "examples"
WALL = {"shape": "plane", "rotation": [90, 0, 0], "scale": 8, "material": {"roughness": 1}}
HEAD_ON = {"type": "directional", "direction": [0, 0, -1], "intensity": 2}
MIDDLE = 32, 32  # which sees (0.0625, -0.0625)


def flat(objects, lights=(HEAD_ON,), scene=None, **fields):
    """64 pixels for 8 metres, looking down -Z."""
    return {
        "width": 64,
        "height": 64,
        "scene": {"objects": objects, "lights": list(lights), **(scene or {})},
        "camera": {"position": [0, 0, 10], "look_at": [0, 0, 0], "ortho_height": 8},
        "settings": {"samples": 1},
        **fields,
    }


def card(z, **material):
    return {**WALL, "scale": 2, "position": [0, 0, z], "material": material}


@pytest.fixture
def pick(client):
    def ask(job, x, y, files=None, **members):
        job = client.with_files(job, files)
        reply = client.ask({"op": "pick", "id": 1, "job": job, "x": x, "y": y, **members})
        if reply["type"] == "error":
            raise JobError(reply)
        return reply["pick"]

    return ask


def by_source(answer):
    return {light["source"]: light for light in answer["lights"]}


def assert_adds_up(answer, expected):
    assert answer["radiance"] == pytest.approx(expected, rel=0.002, abs=1e-5)
    shares = np.sum([[0, 0, 0]] + [light["radiance"] for light in answer["lights"]], axis=0)
    assert shares == pytest.approx(expected, rel=0.01, abs=1e-5)


def test_objects_that_share_an_id_are_told_apart(pick):
    left = {"shape": "box", "position": [-2, 0, 0], "id": 5, "material": "gold"}
    right = {"shape": "box", "position": [2, 0, 0], "id": 5, "name": "right"}
    job = flat([left, right], scene={"materials": {"gold": {"color": [1, 0.5, 0], "metallic": 1}}})
    first, second = pick(job, 16, 32), pick(job, 48, 32)
    assert (first["object"], first["name"], first["id"]) == (0, None, 5)
    assert (second["object"], second["name"], second["id"]) == (1, "right", 5)
    assert (first["material"]["name"], second["material"]["name"]) == ("gold", None)
    assert (first["material"]["color"], first["material"]["metallic"]) == ([1, 0.5, 0], 1)
    assert first["position"] == pytest.approx([-1.9375, -0.0625, 0.5], abs=1e-4)
    assert (first["normal"], first["depth"]) == (pytest.approx([0, 0, 1]), pytest.approx(9.5))


def test_a_model_gives_its_node_mesh_material_and_texels(pick):
    gltf = Gltf()
    shift = {"KHR_texture_transform": {"offset": [0.5, 0]}}
    texture = gltf.texture(quadrants(), extensions=shift)
    material = gltf.material((0.5, 0.25, 1), texture=texture, name="Paint")
    mesh = gltf.mesh(TEXCOORD_0=SQUARE_UVS, material=material)
    gltf["meshes"][mesh]["name"] = "Panel"
    gltf.root(name="Door", children=[gltf.add("nodes", mesh=mesh)])
    gltf.root(name="Lid", mesh=mesh, translation=[2, 0, 0])
    job = flat([{"model": "m.glb", "parts": {"Lid": {"material": {"roughness": 0.25}}}}])
    door, lid = (pick(job, x, 25, {"m.glb": gltf.glb()}) for x in (33, 49))
    assert (door["node"], door["mesh"], door["triangle"]) == ("Door", "Panel", 1)
    assert (door["material"]["name"], door["material"]["set_by"]) == ("Paint", None)
    assert door["uv"] == pytest.approx([0.1875, 0.1875], abs=1e-4)
    color_map = door["material"]["maps"]["color_map"]
    assert color_map["uv"] == pytest.approx([0.6875, 0.1875], abs=1e-4)
    assert (color_map["size"], color_map["texel"]) == ([16, 16], pytest.approx([0, 1, 0, 1]))
    assert door["material"]["factors"]["color"] == [0.5, 0.25, 1, 1]
    assert door["material"]["color"] == pytest.approx([0, 0.25, 0])
    assert (lid["node"], lid["material"]["roughness"]) == ("Lid", 0.25)
    assert lid["material"]["set_by"] == "scene.objects[0].parts.Lid.material"


def test_every_lobe_has_its_own_value(pick):
    lobes = {
        "ior": 1.7, "specular": 0.9, "specular_color": [0.1, 0.2, 0.3], "transmission": 0.35,
        "thickness": 0.4, "diffuse_transmission": 0.45, "clearcoat": 0.65,
        "diffuse_transmission_color": [0.5, 0.55, 0.6], "clearcoat_roughness": 0.7,
        "sheen_color": [0.75, 0.8, 0.85], "sheen_roughness": 0.15, "iridescence": 0.25,
        "anisotropy": 0.05, "emission": [2, 3, 4], "metallic": 0.12, "roughness": 0.22,
    }  # fmt: skip
    material = pick(flat([{"shape": "box", "material": lobes}], []), *MIDDLE)["material"]
    for name, value in {**lobes, "iridescence_thickness": 400}.items():
        assert material[name] == pytest.approx(value), name


@settings(max_examples=6)
@given(st.randoms(use_true_random=False), st.booleans())
def test_a_triangle_has_its_number_in_the_file(pick, random, twins):
    """Loading sorts a mesh's triangles, and splits off those that have a twin behind them."""
    corners = [[x / 4, y / 4, 0] for y in range(17) for x in range(17)]
    cells = [17 * y + x for y in range(16) for x in range(16)]
    faces = [[c, c + 1, c + 18] for c in cells] + [[c, c + 18, c + 17] for c in cells]
    faces += [face[::-1] for face in faces[::3] if twins]
    random.shuffle(faces)
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(corners, sum(faces, []), material=gltf.material(doubleSided=True)))
    x, y = random.randrange(16), random.randrange(16)
    answer = pick(flat([{"model": "m.glb"}], []), 33 + 2 * x, 31 - 2 * y, {"m.glb": gltf.glb()})
    cell = 17 * y + x
    assert faces[answer["triangle"]] == [cell, cell + 1, cell + 18]


def test_it_names_what_the_id_channel_shows_at_every_pixel(pick, render):
    bars = np.full((8, 8, 4), 255)
    bars[:, ::2, 3] = 0
    objects = [
        {"shape": "torus", "scale": 5, "rotation": [50, 20, 0]},
        {**card(2, color_map="bars.png", alpha_mode="mask"), "scale": 3},
        card(1), card(1, color=[1, 0, 0]),
        {**card(3), "rotation": [-90, 0, 0], "material": {"double_sided": False}},
    ]  # fmt: skip
    camera = {"position": [1, 1, 7], "look_at": [0, 0, 0]}
    job = flat(objects, [], camera=camera, width=14, height=12, outputs=["id"])
    files = {"bars.png": png(bars)}
    ids = render({**job, "outputs": ["id:npy"]}, files)["id"]
    picked = [[pick(job, x, y, files).get("id", 0) for x in range(14)] for y in range(12)]
    assert len(np.unique(ids)) >= 4 and np.array_equal(picked, ids)


def test_layers_come_in_order_up_to_the_first_opaque_one(pick):
    veil = {"shape": "sphere", "position": [0, 0, 4]}
    veil["material"] = {"color": [1, 0, 0, 0.38], "alpha_mode": "blend", "double_sided": True}
    job = flat([card(-1), WALL, card(2, transmission=1), veil])
    answer = pick(job, *MIDDLE)
    layers = [(layer["object"], layer["alpha"]) for layer in answer["layers"]]
    assert layers == [(3, 0.38), (3, 0.38), (2, 1), (1, 1)]
    assert answer["object"] == 2
    alone = pick(flat([veil]), *MIDDLE)
    assert (alone["object"], alone["material"]["alpha"]) == (0, 0.38)


def test_a_pixel_without_a_surface(pick):
    answer = pick(flat([card(0)], scene={"background": [0.1, 0.2, 0.3]}), 2, 2)
    assert (answer["object"], answer["material"], answer["layers"]) == (None, None, [])
    assert by_source(answer)["background"]["radiance"] == pytest.approx([0.1, 0.2, 0.3])
    assert by_source(answer)["lights[0]"]["reason"] == "there is no surface"


def test_each_light_has_its_share(pick):
    """Head on, a white and wholly rough dielectric reflects (0.96 + 0.04 / 4) / pi."""
    lamp = {"type": "point", "position": [0.0625, -0.0625, 2], "color": [0, 1, 0], "intensity": 8}
    gltf = Gltf()
    light = {"type": "directional", "color": [0, 0, 1], "intensity": 5}
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    gltf.root(mesh=gltf.mesh(), translation=[3, 3, 1])
    gltf.root(extensions={"KHR_lights_punctual": {"light": 0}})
    wall = {**WALL, "material": {"color": [1, 1, 1], "roughness": 1, "emission": [0.5, 0, 0]}}
    job = flat([wall, {"model": "m.glb"}], [{**HEAD_ON, "color": [1, 0, 0]}, lamp])
    job["scene"]["ambient"] = [0.25] * 3
    shares = by_source(pick(job, *MIDDLE, {"m.glb": gltf.glb()}))
    unit = 0.97 / np.pi
    expected = {
        "lights[0]": [2 * unit, 0, 0],
        "lights[1]": [0, 8 / 2**2 * unit, 0],
        "objects[1].lights[0]": [0, 0, 5 * unit],
        "ambient": [0.25] * 3,
        "emission": [0.5, 0, 0],
    }
    assert list(shares) == list(expected)
    for source, radiance in expected.items():
        assert shares[source]["radiance"] == pytest.approx(radiance, rel=0.01), source
        assert "reason" not in shares[source]


def test_a_light_that_gives_nothing_says_why(pick):
    spot = {"type": "spot", "position": [0, 0, 2], "direction": [1, 0, -1], "outer_angle": 20}
    reasons = [
        ({**HEAD_ON, "direction": [0, 0, 1]}, "behind the surface"),
        ({"type": "point", "position": [0, 0, 2], "range": 1.9}, "out of range"),
        (spot, "outside the cone"),
        ({**HEAD_ON, "intensity": 0}, "its intensity is 0"),
        ({**HEAD_ON, "direction": [-1, 0, -1], "shadows": True}, 'shadowed by objects[2] "roof"'),
        ({**HEAD_ON, "direction": [1, 0, -1], "shadows": True}, None),
    ]
    hole = {"color_map": "clear.png", "alpha_mode": "mask"}
    objects = [WALL, {**card(1.5, **hole), "position": [1.5, 0, 1.5]}]
    objects.append({**card(3), "name": "roof", "position": [3, 0, 3]})
    job = flat(objects, [light for light, _ in reasons])
    lights = pick(job, *MIDDLE, {"clear.png": png(np.zeros((2, 2, 4)))})["lights"]
    assert [light.get("reason") for light in lights] == [reason for _, reason in reasons]
    assert lights[4]["blocker"] == {"object": 2, "name": "roof", "node": None}
    assert pick(flat([card(0, unlit=True)]), *MIDDLE)["lights"][0]["reason"].endswith("unlit")


def test_polished_glass_beside_its_highlight_is_not_called_shadowed(pick):
    glass = card(0, transmission=1, roughness=0, emission=[1, 1, 1])
    job = flat([glass], [{**HEAD_ON, "direction": [1, 0, -1], "intensity": 0.1, "shadows": True}])
    assert "mirrors it elsewhere" in pick(job, *MIDDLE)["lights"][0]["reason"]


def test_very_many_lights_still_add_up(pick, render):
    near = [{"type": "point", "position": [i / 300, 0, 2], "range": 5} for i in range(300)]
    far = [{"type": "point", "position": [3, 3, i / 300], "range": 1} for i in range(300)]
    job = flat([WALL], far + near, outputs=["radiance:npy"])
    answer = pick(job, *MIDDLE)
    assert_adds_up(answer, render(job)["radiance"][MIDDLE])
    assert answer["lights"][-1]["source"] == "other lights"


@pytest.mark.once
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.json")), ids=lambda path: path.stem)
def test_the_shares_add_up_on_the_examples(pick, render, path):
    job = {**json.loads(path.read_text()), "width": 96, "height": 64, "outputs": ["radiance:npy"]}
    files = {f"maps/{file.name}": file.read_bytes() for file in EXAMPLES.glob("maps/*")}
    job.pop("frames", None)
    radiance = render(job, files)["radiance"]
    for x, y in (48, 34), (30, 50), (5, 3):
        assert_adds_up(pick(job, x, y, files), radiance[y, x])


def test_the_shares_add_up_on_a_ground_under_a_blocked_sky(pick, render):
    sun = {"type": "directional", "direction": [1, -2, 0], "shadows": True, "angle": 5}
    scene = {"objects": [{"shape": "torus"}], "lights": [sun], "ground": True}
    scene.update(environment={"map": "studio", "shadows": True}, background=[1, 1, 1])
    job = {"width": 48, "height": 48, "scene": scene, "outputs": ["radiance:npy"]}
    radiance = render(job)["radiance"]
    for y in range(14, 40, 5):
        assert_adds_up(pick(job, 26, y), radiance[y, 26])


def test_a_frame_and_a_view_are_chosen(pick):
    job = flat([{**card(0), "name": "card"}], frames=[{}, {"objects": {"card": {"scale": 8}}}])
    camera = job.pop("camera")
    job["cameras"] = {"wide": camera, "close": {**camera, "ortho_height": 1, "width": 8}}
    assert [pick(job, 2, 2, frame=frame)["object"] for frame in (0, 1)] == [None, 0]
    assert pick(job, 2, 2, view="close")["object"] == 0


def test_a_distorted_pixel_is_that_of_the_channels(pick, render):
    lens = {"fx": 40, "fy": 40, "distortion": [-0.2, 0.05, 0.01, 0]}
    camera = {"position": [0, 0, 3], "look_at": [0, 0, 0], "intrinsics": lens}
    job = flat([WALL], camera=camera, outputs=["position:npy", "radiance:npy"])
    result, answer = render(job), pick(job, 6, 12)
    assert answer["position"] == pytest.approx(result["position"][12, 6], abs=0.03)
    assert_adds_up(answer, result["radiance"][12, 6])


@pytest.mark.parametrize(
    "members, message",
    [
        ({"x": 64}, "there is no pixel 64,0: the image is 64 x 64"),
        ({"y": -1}, '"y" must be a whole number'),
        ({"x": 1.5}, '"x" must be a whole number'),
        ({"frame": 1}, "there is no frame 1"),
        ({"view": "top"}, 'no camera "top"'),
    ],
)
def test_a_pixel_that_is_not_there_is_refused(pick, members, message):
    with pytest.raises(JobError, match=message) as caught:
        pick(flat([WALL]), **{"x": 0, "y": 0, **members})
    assert caught.value.code == "bad_request"
