"""The channel annotations, depth in other units, and objects that stay out of the data."""

import itertools
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deferd.datasets import decode_mask
from gltf_builder import Gltf
from image_files import png
from label_scenes import LENS, annotations, box_of, seen
from stage import ball, floor, sun, wall
from wire import Daemon, JobError

LENSES = {
    "barrel": {"distortion": [-0.1, 0.02, 0.01, 0]},
    "fisheye": {"fx": 27, "fy": 27, "model": "fisheye", "distortion": [0.01, 0, 0, 0]},
}
HOLES = {"holes.png": png(255 * np.random.default_rng(1).integers(0, 2, (16, 16, 4)))}


def test_a_half_hidden_card(render):
    objects = [wall(2, 1, name="kart \"ä\"", label=7), wall(1, 1, x=0.5), ball([0, 0, 5])]
    card, cover, behind = annotations(render(seen(objects, ["annotations"]))).values()
    assert (card["id"], card["name"], card["label"]) == (1, 'kart "ä"', 7)
    assert (card["pixels"], card["full_pixels"], card["visible"]) == (5000, 10000, 0.5)
    assert (card["box"], card["full_box"]) == ([110, 70, 50, 100], [110, 70, 100, 100])
    assert np.allclose(card["matrix"], [[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, -2], [0, 0, 0, 1]])
    assert card["bounds"] == [[-0.5, 0, -0.5], [0.5, 0, 0.5]]
    assert card["diameter"] == pytest.approx(2**0.5, rel=1e-4)
    assert (cover["name"], cover["box"], cover["visible"]) == (None, [160, 20, 160, 200], 1)
    assert [behind[key] for key in ("pixels", "box", "full_box", "visible")] == [0, None, None, 0]


def test_json_is_the_format_of_annotations_alone(render, refusal):
    for output in "annotations", {"channel": "annotations"}:
        reply = render({"width": 8, "height": 8, "scene": {"objects": []}, "outputs": [output]})
        assert reply.frames[0]["annotations"].data == b"[]\n"
    assert "use json" in refusal(seen([], ["annotations:png"])).message
    assert "json is for annotations" in refusal(seen([], ["id:json"])).message
    clashing = {"channel": "annotations", "name": "Result"}
    assert "result.json" in refusal(seen([], [clashing])).message
    assert "stacked" in refusal(seen([], [{"channel": "annotations", "stack": True}])).message


def things(seed, count):
    dice = np.random.default_rng(seed)
    materials = [
        {},
        {"color_map": "holes.png", "alpha_mode": "mask", "double_sided": True},
        {"color_map": "holes.png", "alpha_mode": "blend"},
        {"color": [1, 1, 1, 0.2], "alpha_mode": "blend"},
    ]
    return [
        {
            "name": str(number),
            "id": int(dice.integers(1, count + 1)) * 300,
            "label": 1,
            "shape": str(dice.choice(["box", "sphere", "torus", "plane"])),
            "segments": int(dice.choice([8, 200])),
            "position": dice.uniform([-2, -1.5, -5], [2, 1.5, -1]).tolist(),
            "rotation": dice.uniform(0, 360, 3).tolist(),
            "scale": dice.uniform(0.3, 2, 3).tolist(),
            "material": materials[dice.choice(4, p=[0.55, 0.2, 0.2, 0.05])],
        }
        for number in range(count)
    ]


def check_against_each_id_alone(render, objects, **lens):
    camera = {**LENS, "intrinsics": {"fx": 50, "fy": 50, **lens}, "near": 0.05}
    result = render(seen(objects, ["annotations", "id"], None, camera, (83, 61)), HOLES)
    entries = annotations(result)
    assert list(entries) == sorted({thing["id"] for thing in objects})
    frames = [
        {"objects": {thing["name"]: {"visible": thing["id"] == number} for thing in objects}}
        for number in entries
    ]
    alone = render(seen(objects, ["id"], frames, camera, (83, 61)), HOLES)
    for (number, entry), frame in zip(entries.items(), alone.frames):
        for prefix, mask in ("", result["id"] == number), ("full_", frame["id"].array == number):
            assert np.array_equal(decode_mask(entry[prefix + "mask"]), mask), (number, prefix)
            assert (entry[prefix + "pixels"], entry[prefix + "box"]) == (mask.sum(), box_of(mask))
    return entries


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(1, 14))
def test_masks_are_those_of_the_id_channel_with_and_without_the_others(render, seed, count):
    check_against_each_id_alone(render, things(seed, count))


@pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)
def test_masks_go_through_the_lens(render, lens):
    entries = check_against_each_id_alone(render, things(5, 12), **lens)
    assert any(0 < entry["visible"] < 1 for entry in entries.values())


def test_a_hundred_objects_behind_each_other(render):
    cards = [wall(2 + n / 50, 1 + n / 40, name=str(n), id=n + 1) for n in range(100)]
    check_against_each_id_alone(render, cards)


@pytest.mark.once
@pytest.mark.parametrize(
    "variables",
    [
        {"DEFERD_BAND_ROWS": "16"},
        {
            "DEFERD_TUNE_FOR_GPU": "1",
            "MESA_EXTENSION_OVERRIDE": "-GL_EXT_clip_control -GL_ARB_clip_control",
        },
    ],
    ids=["bands", "another device"],
)
def test_other_ways_to_draw_give_the_same_labels(render, variables):
    objects = [{**thing, "material": {}} for thing in things(3, 8)]
    frames = [{}, {"camera": {**LENS, "look_at": [0.1, 0, -1]}}]
    job = seen(objects, ["annotations", "flow"], frames)
    with Daemon("--workers", 1, env={**os.environ, **variables}) as daemon:
        with daemon.connect() as client:
            check_against_each_id_alone(client.render, objects)
            check_against_each_id_alone(client.render, objects, **LENSES["fisheye"])
            other, usual = client.render(job), render(job)
    assert np.mean(np.abs(other["flow"] - usual["flow"]) > 0.01) < 1e-3
    for ours, theirs in zip(annotations(other).values(), annotations(usual).values()):
        assert ours["uncropped_pixels"] == pytest.approx(theirs["uncropped_pixels"], abs=5)


@pytest.mark.parametrize("x, y", list(itertools.product([-1.6, 0, 1.7], [-1.2, 0, 1.3])))
def test_a_labelled_silhouette_is_followed_beyond_the_edges(render, x, y):
    (entry,) = annotations(render(seen([wall(2, 1, x, y, label=1)], ["annotations"]))).values()
    assert entry["uncropped_box"] == [round(110 + 100 * x), round(70 - 100 * y), 100, 100]
    assert entry["uncropped_pixels"] == 10000 and entry["visible"] == 1
    assert (entry["full_pixels"] < 10000) == bool(x or y)


def test_parts_have_entries_and_a_part_beside_the_image_counts(render):
    gltf = Gltf()
    mesh = gltf.mesh()
    finger = gltf.add("nodes", name="finger", mesh=mesh, translation=[0, -1, 0])
    gltf.root(name="hand", mesh=mesh, children=[finger])
    gltf.root(name="far", mesh=mesh, translation=[4, 0, -2])
    gltf.root(name="body", mesh=mesh, translation=[-1, 0, 0])
    parts = {"hand": {"id": 5, "label": 2}, "finger": {"id": 6}}
    thing = {"name": "arm", "model": "m.glb", "label": 1, "position": [0, 0, -2], "parts": parts}
    entries = annotations(render(seen([thing], ["annotations"]), {"m.glb": gltf.glb()}))
    assert [(e["id"], e["name"], e["label"], e["object"]) for e in entries.values()] == [
        (1, "arm", 1, 0), (5, "hand", 2, 0), (6, "finger", 2, 0)
    ]
    assert (entries[1]["full_pixels"], entries[1]["uncropped_pixels"]) == (10000, 12500)
    assert entries[6]["bounds"] == [[0, -1, 0], [1, 0, 0]]


@given(st.integers(0, 1000), st.sampled_from(["cloud", "shell", "ring", "repeats"]))
def test_the_diameter_is_the_greatest_distance_between_vertices(render, seed, kind):
    dice = np.random.default_rng(seed)
    points = dice.normal(size=(300, 3)) * [1, 1, kind != "ring"]
    if kind in ("shell", "ring"):
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    points = (np.round(points) if kind == "repeats" else points) + dice.uniform(-9, 9, 3)
    stretches = [np.eye(3), 3 * np.eye(3)[::-1], np.diag([1, 0, 2]), dice.normal(size=(3, 3))]
    matrices = [np.block([[each, np.zeros((3, 1))], [np.eye(4)[3]]]) for each in stretches]
    thing = {"name": "it", "mesh": {"positions": points.tolist()}, "label": 1}
    frames = [{"objects": {"it": {"matrix": matrix.tolist()}}} for matrix in matrices]
    result = render(seen([thing], ["annotations"], frames, size=(4, 4)))
    for frame, stretch in enumerate(stretches):
        placed, entry = points @ stretch.T, annotations(result, frame)[1]
        expected = np.linalg.norm(placed[:, None] - placed, axis=-1).max()
        assert entry["diameter"] == pytest.approx(expected, rel=1e-4)
        assert np.allclose(entry["bounds"], [points.min(0), points.max(0)], atol=1e-5)


@pytest.mark.once
def test_masks_past_the_limit_are_refused_and_the_daemon_goes_on():
    noise = {"color_map": "holes.png", "alpha_mode": "mask", "uv_scale": [4, 4]}
    job = seen([wall(2 + n, 2 + n, material=noise) for n in range(30)], ["annotations"])
    with Daemon("--workers", 1, "--limit", "frame_bytes=400000") as daemon:
        with daemon.connect() as client:
            with pytest.raises(JobError, match="masks.*frame_bytes"):
                client.render(job, HOLES)
            after = client.render(seen([wall(2, 1)], ["annotations"]))
    assert annotations(after)[1]["pixels"] == 10000


def test_depth_in_centimetres(render):
    outputs = [{"channel": c, "format": "png16", "unit": 0.01} for c in ("depth", "distance")]
    result = render(seen([wall(80)], outputs))
    assert (result["depth"] == 8000).all() and result["distance"][120, 160] == 8000
    assert result.frames[0]["depth"].header["unit"] == 0.01 and not result.warnings
    assert "655.35 m" in render(seen([wall(700)], outputs)).warnings[0]


def test_a_unit_is_for_png16_and_above_zero(render, refusal):
    assert "unit" in render(seen([wall(1)], [{"channel": "depth", "unit": 0.01}])).warnings[0]
    assert refusal(seen([], [{"channel": "depth", "unit": 0}])).path == "outputs[0].unit"


@pytest.mark.parametrize("samples", [1, 4])
def test_a_catcher_can_stay_out_of_the_data(render, samples):
    def frame(*more):
        objects = [ball([0, 0.1, 0], label=1, segments=256), *more]
        outputs = ["color", "id", "depth", "normal", "object_position", "annotations"]
        camera = {"position": [0, 0.6, 3], "look_at": [0, 0, 0], "near": 0.1, "far": 20}
        light = {"lights": [sun([1, -2, 0], shadows=True)], "settings": {"samples": samples}}
        return render(seen(objects, outputs, None, camera, (64, 48), **light))

    alone, counted = frame(), frame(floor(9, shadow_catcher=True))
    outside = frame(floor(9, shadow_catcher=True, in_data=False))
    assert np.array_equal(outside["color"], counted["color"])
    assert (counted["id"] == 1).sum() < (alone["id"] == 1).sum()
    for name in "id", "depth", "normal", "object_position", "annotations":
        assert outside.frames[0][name].data == alone.frames[0][name].data, name
