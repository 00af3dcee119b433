"""The viewer says why a pixel, or a whole picture, looks as it does."""

import math

import pytest
from selenium.webdriver.common.keys import Keys

from browser import BOX, POST, tiny
from gltf_builder import SQUARE_UVS, Gltf, quadrants

pytestmark = pytest.mark.once


def poster_model():
    """The unit square, red at its top left, with a lamp 2 m in front of (0.25, 0.75)."""
    gltf = Gltf()
    paper = gltf.material((0.5, 1, 1), texture=gltf.texture(quadrants()), name="paper")
    sheet = gltf.add("meshes", name="sheet",
                     primitives=[gltf.primitive(TEXCOORD_0=SQUARE_UVS, material=paper)])
    gltf.root(mesh=sheet, name="front")
    gltf.root(translation=[0.25, 0.75, 2], extensions={"KHR_lights_punctual": {"light": 0}})
    lights = [{"type": "point", "intensity": 4}]
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    return {"poster.glb": gltf.glb()}


def test_a_pixel_s_surface_material_lights_and_layers(page, show):
    poster = {"name": "poster", "model": "poster.glb", "id": 5,
              "parts": {"front": {"material": {"roughness": 0.75}}}}
    awning = {"name": "awning", "shape": "box", "id": 5, "position": [0.25, 3, 2.25]}
    veil = {"name": "veil", "shape": "sphere", "position": [-0.5, 0.75, 0.5], "scale": 0.4,
            "material": {"color": [0, 0, 1, 0.38], "alpha_mode": "blend"}}
    glass = {"name": "pane", "shape": "box", "position": [-0.5, 0.75, 0], "scale": 0.3,
             "material": {"transmission": 1}}
    bulb = {"type": "point", "position": [0.25, 0.75, 2]}
    lights = [
        {**bulb, "intensity": 12},
        {**bulb, "position": [0.25, 0.75, -2]},
        {**bulb, "range": 1},
        {**bulb, "type": "spot", "direction": [0, 1, 0]},
        {"type": "directional", "direction": [0, -1, -1], "shadows": True},
    ]
    # A pixel is 1/16 m, and the middle of pixel 32, 18 is at (0.25, 0.75).
    x, y = 0.25 - 1 / 32, 0.75 + 1 / 32
    camera = {"position": [x, y, 5], "look_at": [x, y, 0], "ortho_height": 36 / 16}
    show(tiny(awning, poster, veil, glass, scene={"lights": lights}, camera=camera), poster_model())
    page.keys("p")
    assert page.picked() == (32, 18) and page.text("picked-name") == "poster"
    assert page.rows("surface") == {
        "object": "objects[1]", "node": "front", "mesh": "sheet", "triangle": "1",
    }
    material = page.rows("material")
    assert (material["name"], material["roughness"]) == ("paper", "0.75")
    assert material["set by"] == "scene.objects[1].parts.front.material"
    assert material["color"] == "0.5  0  0" + "factor 0.5  1  1"
    assert material["color_map"] == "1  0  0  1" + "16×16, at uv 0.25  0.25"

    shares = page.rows("shares")
    part, red, _, _ = map(float, shares.pop("lights[0]").replace("%", " ").split())
    assert part == pytest.approx(75, abs=0.2)
    assert red == pytest.approx(12 / 2**2 * 0.5 / math.pi, rel=0.06)  # and a faint highlight
    assert float(shares.pop("objects[1].lights[0]").split("%")[0]) == pytest.approx(25, abs=0.2)
    assert shares == {
        "lights[1]": "behind the surface", "lights[2]": "out of range",
        "lights[3]": "outside the cone", "lights[4]": 'shadowed by objects[0] "awning"',
    }

    page.keys(Keys.LEFT, shift=True)
    assert page.texts("#layers span") == ["veil", "pane"]
    assert [text.split(",")[0] for text in page.texts("#layers small")] == ["alpha 0.38", "glass"]
    page.driver.find_element("css selector", "#layers button").click()
    page.redraw()
    assert page.text("picked-name") == "veil" and page.rows("material")["alpha"] == "0.38"
    page.keys(Keys.UP, shift=True)
    assert page.text("picked-name") == "No surface"
    assert page.rows("shares")["background"].startswith("100.0%")


def lamp_model(intensity):
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(material=gltf.material()))
    gltf.root(translation=[0.5, 0.5, 1], extensions={"KHR_lights_punctual": {"light": 0}})
    lights = [{"type": "point", "intensity": intensity}]
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    return {"lamp.glb": gltf.glb()}


FLOOR = {"name": "floor", "shape": "plane", "scale": 6, "position": [0, -0.5, 0]}
ROOF = {"name": "roof", "shape": "box", "position": [0, 9, 0], "scale": [40, 0.2, 40]}
EYE = {"position": [0, 3, 3], "look_at": [0, 0, 0]}
SUN = {"type": "directional", "direction": [0, -1, -0.5], "intensity": 3}
BULB = {"type": "point", "position": [0, 2, 2], "intensity": 20}
BLACK = "box, like 1 more, is black: "


def staged(box={}, *more, camera={}, scene={}, settings={}):
    return tiny({**BOX, **box}, FLOOR, *more, camera={**EYE, **camera}, scene=scene,
                settings={"samples": 1, **settings})


def lit_by(light, **scene):
    return {"lights": [light], **scene}


def test_the_checks_name_the_cause_of_a_black_or_missing_model(page, show):
    shaded = lit_by({**SUN, "shadows": True})
    cases = [
        (staged(scene={"lights": []}), BLACK + "there is no light"),
        (staged(scene=lit_by({**SUN, "intensity": 0})), BLACK + "lights[0] is off"),
        (staged(scene={"environment": {"intensity": 0}}), "the environment's intensity is 0"),
        (staged(settings={"exposure": 0}), BLACK + "the exposure is 0"),
        (staged(scene=lit_by({**SUN, "direction": [0, 1, 1]})), "shines on the far side"),
        (staged(scene=lit_by({**BULB, "type": "spot", "direction": [0, 1, 0]})), "points away"),
        (staged(scene=lit_by({**BULB, "range": 1})), BLACK + "lights[0] is out of range"),
        (staged(scene=lit_by({**BULB, "intensity": 0.01})), BLACK + "lights[0] is too dim"),
        (staged({}, ROOF, scene=shaded), "shadow of lights[0]“roof” stands between"),
        (staged({}, ROOF, scene={**shaded, "ambient": "#808080"}), "without direct light: it is"),
        (staged({"material": {"color": "#000000", "specular": 0}}), "its base colour is black"),
        (staged({"position": [9, 0, 0]}), "box is missing: it is outside the view"),
        (staged({"position": [0, 9, 9]}), "box is missing: it is behind the camera"),
        (staged({"position": [0, -1.5, -1]}), "box is missing: “floor” hides it"),
        (staged({"scale": 0.001}), "box is missing: it is too small to see"),
        (staged({"visible": False}), 'box is missing: "visible" is false'),
        (staged(camera={"far": 1}), "is missing: the far plane clips it"),
    ]
    for job, cause in cases:
        show(job)
        assert cause in page.texts("#findings li")[0]

    for intensity, findings in (0, ["objects[0].lights[0] is off"]), (5, []):
        show(tiny({"model": "lamp.glb"}, scene={"lights": []}), lamp_model(intensity))
        assert [text.split(": ")[-1] for text in page.texts(".finding h3")] == findings
    show(staged({"in_data": False}, {**POST, "visible": False}, scene=shaded))
    page.click("tab-checks")
    assert page.shows("all-clear")
    assert page.texts(".remark h3") == ['post is missing: "visible" is false']
