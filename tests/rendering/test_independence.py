"""A channel depends neither on the others that were asked for nor on what nothing sees."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gltf_builder import Gltf
from image_files import png
from stage import MATTE, MIRROR, ball, floor, job, lamp, sun, wall

STILL_LIFE = [
    floor(6, material=MATTE),
    ball([-0.6, 0.5, 0], material={"metallic": 1, "emission": [0.1, 0, 0]}),
    {"shape": "box", "position": [0.7, 0.3, 0], "scale": 0.6, "material": {"color_map": "m.png"}},
]
PANE = wall(-1, 1, y=0.5, material={"color": "#3366ff80", "alpha_mode": "blend"})
LIGHTS = [sun([1, -2, -1], 2, shadows=True), lamp([1, 2, 1], 3, shadows=True)]
LIGHTS += [lamp([0, 1, 1], 1, range=2)]
CAMERA = {"position": [1, 3, 3], "look_at": [0, 0, 0]}
MAP = {"m.png": png(np.random.default_rng(1).integers(0, 255, (16, 16, 4), np.uint8))}
CHANNELS = ["color", "radiance", "albedo", "emission", "ssao", "normal", "depth", "id", "uv"]
CHANNELS += ["light_count", "target1", "normal_error"]


def still_life(objects, outputs, samples, lights=LIGHTS):
    options = {"samples": samples, "ssao": True, "tone_map": "neutral"}
    return job(objects, outputs, CAMERA, (96, 72), options, lights=lights, environment="studio")


@settings(max_examples=10)
@given(st.lists(st.sampled_from(CHANNELS), min_size=1, max_size=2, unique=True), st.booleans())
@pytest.mark.parametrize("samples", [1, 4])
def test_no_channel_depends_on_which_others_are_asked_for(render, samples, asked, blended):
    objects = STILL_LIFE + [PANE] * blended
    everything = render(still_life(objects, CHANNELS, samples, LIGHTS[2:]), MAP)
    few = render(still_life(objects, asked, samples, LIGHTS[2:]), MAP)
    for name in asked:
        assert np.array_equal(few[name], everything[name]), name


UNSEEN = {
    "blended": [{"shape": "box", "position": [2, 3, 9], "material": PANE["material"]}],
    "mirror": [ball([2, 3, 9], material=MIRROR)],
    "stray": [{"shape": "box", "position": [1e12, 0, 0]}],
    "stray on the left": [{"shape": "box", "position": [-1e12, 0, 0]}],
    "mapped": [ball([40, 9, 60], 50, material={"color_map": "m.png"})] * 9,
}


@pytest.mark.parametrize("lights", [LIGHTS, LIGHTS[2:]], ids=["shadows", "multisampled"])
@pytest.mark.parametrize("unseen", UNSEEN)
def test_an_object_that_nothing_sees_changes_nothing(render, unseen, lights):
    alone, together = (
        render(still_life(STILL_LIFE + more, ["color", "depth"], 4, lights), MAP)
        for more in ([], UNSEEN[unseen])
    )
    assert np.count_nonzero(alone["depth"]) > 3000
    assert np.array_equal(alone["color"], together["color"])
    assert np.array_equal(alone["depth"], together["depth"])


def test_a_stray_node_of_a_model_in_view_leaves_its_shadows(render):
    def picture(*strays):
        gltf = Gltf()
        square, flat = gltf.mesh(material=gltf.material()), [-(0.5**0.5), 0, 0, 0.5**0.5]
        for place, scale in (([0, 0, 0], 3), ([0, 1, 0], 0.4), *((at, 1) for at in strays)):
            gltf.root(mesh=square, rotation=flat, translation=place, scale=[scale] * 3)
        lights = [sun([0, -1, 0], shadows=True)]
        model = [{"model": "m.glb"}]
        scene = job(model, ["radiance"], CAMERA, (96, 72), lights=lights, background="#ffffff")
        return render(scene, {"m.glb": gltf.glb()})["radiance"]

    alone = picture()
    assert (alone == 0).sum() > 30 and ((alone > 0.5) & (alone != 1)).sum() > 300
    assert np.array_equal(alone, picture([0, -1e12, 0]))


def test_an_orthographic_view_too_deep_for_its_depth_is_warned_of(render):
    camera = {**CAMERA, "position": [0, 0, 5], "ortho_height": 2}
    scene = job([ball([0, 0, 0]), ball([0, 0, -1e12])], ["depth"], camera, (8, 8))
    assert "give a nearer far" in render(scene).warnings[0]
    assert not render({**scene, "camera": {**camera, "far": 9}}).warnings
