"""What a notebook shows, through the methods that IPython calls."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image, ImageSequence

import deferd
from deferd import notebook

pytestmark = pytest.mark.once

RED = {"color": "#ff0000", "unlit": True}


def job(*outputs, **fields):
    near = {"name": "<b>", "shape": "box", "position": [-1, 0, 1], "material": RED}
    far = {"shape": "box", "position": [1, 0, -1], "material": RED}
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho_height": 2}
    return {
        "width": 16,
        "height": 8,
        "scene": {"objects": [near, far]},
        "settings": {"samples": 1},
        "outputs": outputs,
        **({} if "cameras" in fields else {"camera": camera}),
        **fields,
    }


def fading(count):
    """The near box's red is the frame's number."""
    return [{"objects": {"<b>": {"material": {"color": f"#{i:02x}0000"}}}} for i in range(count)]


def played(data):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    return np.array([np.asarray(frame.convert("RGBA")) for frame in frames])


def pictures_in(page):
    return [played(base64.b64decode(data)) for data in re.findall('base64,([^"]*)', page)]


@pytest.mark.parametrize("output", ["depth", "depth:png16", "depth:exr"])
def test_depth_is_bright_where_it_is_near(server, output):
    frame = server.render(job(output))
    assert frame._repr_html_() is None
    assert played(frame._repr_png_())[0, 4, [0, 4, 12], 0].tolist() == [0, 255, 40]


@pytest.mark.parametrize("channel", ["color", "id", "flow", "uv", "normal", "albedo"])
def test_values_get_the_colours_of_the_servers_picture(server, channel):
    outputs = [{"channel": channel, "format": kind, "name": kind} for kind in ("png", "exr")]
    moved = {"objects": {"<b>": {"position": [-0.7, 0.4, 1]}}}
    scene = job(*outputs, "depth", frames=[{}, moved])
    scene["scene"]["objects"][1]["material"] = {"color": "#4080c0"}
    frame, _ = server.stream(scene)
    shown, picture = (played(frame[kind]._repr_png_())[0] for kind in ("exr", "png"))
    counted = frame["depth"].array > 0 if channel == "flow" else ...
    assert np.abs(shown.astype(int) - picture)[counted].max() <= 1


@pytest.mark.parametrize("channel", ["color", "depth"])
def test_outputs_of_different_sizes_play_together(server, channel):
    small, large = (server.render(job(channel, width=width))[channel] for width in (16, 20))
    shown = played(deferd.show([small, large])._repr_png_())
    assert (shown[0, :, :16] == played(small._repr_png_())[0]).all()
    assert (shown[1] == played(large._repr_png_())[0]).all()


def test_a_frame_shows_every_output_of_every_camera(server):
    cameras = {"<a>": job()["camera"], "b": {"width": 5, "height": 5}}
    frame = server.render(job("color:jpeg", "normal", "id", "annotations", cameras=cameras))
    page = frame._repr_html_()
    assert page.count("<figcaption>") == 8 and "&lt;a&gt;.normal" in page
    assert "<td>&lt;b&gt;</td>" in page and "<b>" not in page and "<a>" not in page
    _, normal, ids, *others = pictures_in(page)
    assert normal[0, 4, 4] == pytest.approx([128, 128, 255, 255], abs=1)
    assert len(np.unique(ids.reshape(-1, 4), axis=0)) == 3
    assert [picture.shape for picture in others] == [(1, 5, 5, 4)] * 3


def test_a_stream_plays_and_keeps_its_frames(server):
    stream = server.stream(job("color", frames=fading(3)))
    shown = played(stream._repr_mimebundle_()["image/png"])
    frames = list(stream)
    assert (shown == [frame["color"].array for frame in frames]).all()
    assert shown[:, 4, 4, 0].tolist() == [0, 1, 2]
    assert (played(deferd.show(frames)._repr_png_()) == shown).all()
    assert "No frame is left" in stream._repr_mimebundle_()["text/html"]


def test_long_sequences_are_cut_or_sampled_and_say_so(server, monkeypatch):
    monkeypatch.setattr(notebook, "MOST_FRAMES", 4)
    monkeypatch.setattr(deferd.frames, "MOST_FRAMES", 4)
    stream = server.stream(job("color", frames=fading(8)))
    page = stream._repr_mimebundle_()["text/html"]
    assert "Frames 0 to 3 of 8" in page and len(pictures_in(page)[0]) == 4
    assert [frame.index for frame in stream] == list(range(8))
    stack = {"channel": "color", "format": "npy", "stack": True}
    page = server.render(job(stack, frames=fading(8)))["color"]._repr_html_()
    assert "4 of 8 frames" in page and pictures_in(page)[0][:, 4, 4, 0].tolist() == [0, 2, 4, 6]


def test_a_loop_is_small_and_its_edges_take_no_colour_from_the_void(server):
    wide = job("color", frames=[{}, {}], width=1500, height=30)
    shown = played(deferd.show(server.stream(wide))._repr_png_())
    assert shown.shape == (2, 7, 375, 4)
    assert 0 < np.unique(shown[..., 3])[1] < 255
    assert (shown[shown[..., 3] > 0][:, :3] == (255, 0, 0)).all()


def test_a_failure_is_shown_and_still_raised(server):
    stream = server.stream({"widht": 1})
    assert "widht" in stream._repr_mimebundle_()["text/html"]
    with pytest.raises(deferd.Error, match="widht"):
        next(stream)
