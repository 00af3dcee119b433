"""`only_frame`, a spin's `pivot`, a picture's `component`, and the question `outline`."""

import json
import subprocess

import numpy as np
import pytest

from gltf_builder import Gltf
from wire import BUILD, JobError

BOX = {"name": "box", "shape": "box", "material": {"color": "#c8643280"}}
MOVES = [{"objects": {"box": {"position": [x, 0, 0]}}} for x in range(3)]
LAMP = {"type": "spot", "intensity": 2, "spot": {"outerConeAngle": np.pi / 6}}


def job_with(*objects, **fields):
    scene = {"objects": objects or [BOX]}
    return {"width": 32, "height": 24, "settings": {"samples": 1}, "scene": scene, **fields}


def slider():
    gltf = Gltf()
    node = gltf.root(mesh=gltf.mesh(), extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [LAMP]}}
    gltf.animate(node, "translation", [0, 1], [[0, 0, 0], [3, 0, 0]], name="slide")
    return {"m.glb": gltf.glb()}


@pytest.mark.parametrize("frames", [MOVES, {"turntable": 3}, {"spin": 3}, {"animate": {"fps": 3}}])
def test_a_frame_alone_is_as_it_is_among_the_others(render, frames):
    job = job_with(BOX, {"model": "m.glb"}, frames=frames, outputs=["depth:npy", "flow:npy"])
    whole = render(job, slider()).frames
    for index, expected in enumerate(whole):
        result = render({**job, "only_frame": index}, slider())
        (frame,) = result.frames
        assert [one.data for one in frame.values()] == [one.data for one in expected.values()]
        assert frame["depth"].header["frames"] == result.done["frames"] == 1
        assert result.done["stats"]["draws"] == 2
    with pytest.raises(JobError, match="no frame 3") as refusal:
        render({**job, "only_frame": 3}, slider())
    assert refusal.value.reply["path"] == "only_frame"


def test_to_everything_else_it_is_a_job_of_one_frame(client, daemon, tmp_path):
    job = job_with(frames=MOVES, only_frame=2)
    result = client.render({**job, "outputs": [{"channel": "depth", "stack": True}]})
    assert result["depth"].shape == (1, 24, 32)
    assert result.done["objects"][0]["bounds"][0][0] == 1.5
    assert client.ask({"op": "outline", "job": job})["outline"]["objects"] == result.done["objects"]
    (tmp_path / "job.json").write_text(json.dumps(job))
    command = [BUILD / "deferctl", "render", "job.json", "--server", f"127.0.0.1:{daemon.port}"]
    subprocess.run([*command, "-o", "one.png"], cwd=tmp_path, check=True)
    assert (tmp_path / "one.png").read_bytes() == client.render(job).frames[0]["color"].data


def test_a_spin_turns_about_its_pivot(render):
    job = job_with(frames={"spin": 2, "pivot": [1, 5, 2]}, only_frame=1, outputs=["id"])
    bounds = render(job).done["objects"][0]["bounds"]
    assert np.mean(bounds, axis=0) == pytest.approx([2, 0, 4], abs=1e-5)
    assert "pivot" in render(job_with(frames={"turntable": 1, "pivot": [0, 0, 0]})).warnings[0]


def test_the_outline_has_a_frame_s_lights_and_the_models_clips(client):
    job = job_with(BOX, {"model": "m.glb", "position": [0, 1, 0]}, frames={"animate": {"fps": 3}})
    job["scene"]["lights"] = [{"type": "directional", "direction": [0, -2, 0]}]
    request = {"op": "outline", "frame": 2, "job": client.with_files(job, slider())}
    outline = client.ask(request)["outline"]
    sun, lamp = outline["lights"]
    assert (sun["index"], sun["direction"], "object" in sun) == (0, [0, -1, 0], False)
    assert (lamp["object"], lamp["index"], lamp["type"], lamp["intensity"]) == (1, 0, "spot", 2)
    assert [*lamp["position"], lamp["outer_angle"]] == pytest.approx([2, 1, 0, 30], abs=1e-4)
    assert outline["frames"] == 3
    clips = [{"name": "slide", "seconds": 1}]
    assert outline["models"] == {"m.glb": {"animations": clips, "joints": []}}


@pytest.mark.parametrize("channel, count", [("color", 4), ("normal", 3), ("uv", 2)])
def test_a_component_is_shown_in_grey(render, channel, count):
    alone = [{"channel": channel, "component": i, "name": str(i)} for i in range(count)]
    result = render(job_with(outputs=[channel, *alone]))
    for i in range(count):
        assert (result[str(i)][..., :3] == result[channel][..., i:i + 1]).all()
        assert (result[str(i)][..., 3:] == 255).all()
    if count < 4:
        with pytest.raises(JobError, match="last component"):
            render(job_with(outputs=[{"channel": channel, "component": count}]))


def test_a_range_stretches_bytes_and_leaves_alpha(render):
    ranged = {"channel": "color", "range": [10, 95], "name": "r"}
    result = render(job_with(outputs=["color", ranged]))
    expected = np.clip((result["color"].astype(int) - 10) * 3, 0, 255)
    assert (result["r"][..., :3] == expected[..., :3]).all()
    assert (result["r"][..., 3] == result["color"][..., 3]).all()
