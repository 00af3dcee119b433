"""The formats jpeg, webp and exr, read back by Pillow and OpenCV, and held against png and npy."""

import io
import json

import numpy as np
import pytest
from PIL import Image, JpegImagePlugin

import deferd
from command import deferctl, write
from exr_files import read_exr
from service import fetch
from stage import linear
from wire import Daemon, JobError

FLOATS = ["radiance", "normal", "position", "uv", "depth", "roughness"]


def shot(outputs, background="transparent", size=(67, 45), **settings):
    ball = {"shape": "sphere", "id": 60000, "material": {"color": "#c86432", "roughness": 0.3}}
    return {
        "width": size[0],
        "height": size[1],
        "scene": {"objects": [ball], "background": background},
        "settings": settings,
        "outputs": outputs,
    }


def output(channel, form, **fields):
    return {"channel": channel, "format": form, "name": f"{channel}-{form}", **fields}


def files_of(result):
    return {name: item.data for name, item in result.frames[0].items()}


def opened(data):
    return Image.open(io.BytesIO(data))


def mean_error(data, expected):
    return np.abs(np.asarray(opened(data), float) - expected).mean()


def test_a_jpeg_is_the_transparent_picture_over_white(render):
    files = files_of(render(shot(["color", output("color", "jpeg", quality=100)])))
    picture = opened(files["color"])
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    jpeg = opened(files["color-jpeg"])
    assert (jpeg.format, jpeg.mode) == ("JPEG", "RGB")
    assert np.abs(np.asarray(jpeg, int) - np.asarray(on_white)[..., :3]).max() <= 4


def test_a_lossy_webp_keeps_alpha_exactly(render):
    files = files_of(render(shot(["color", output("color", "webp")])))
    png, webp = (np.asarray(opened(files[name]), int) for name in ["color", "color-webp"])
    assert np.array_equal(webp[..., 3], png[..., 3])
    assert 0 < np.abs(webp - png)[png[..., 3] == 255].mean() < 3


@pytest.mark.parametrize("compression", ["fast", "small"])
@pytest.mark.parametrize("size", [(1, 1), (67, 45)])
def test_every_kind_of_channel_is_the_picture_that_png_shows(render, size, compression):
    channels = ["color", "normal", "depth", "id", "target1"]
    outputs = [output(c, f, quality=100) for c in channels for f in ["jpeg", "webp"]]
    files = files_of(render(shot([*channels, *outputs], "#204060", size, compression=compression)))
    for channel in channels:
        png = opened(files[channel])
        assert mean_error(files[f"{channel}-webp"], png.convert(png.mode.replace("L", "RGB"))) == 0
        assert mean_error(files[f"{channel}-jpeg"], png.convert(png.mode.rstrip("A"))) < 1


@pytest.mark.parametrize("form", ["jpeg", "webp"])
def test_quality_buys_fidelity_with_bytes_and_is_90_by_default(render, form):
    steps = [{**output("color", form, quality=q), "name": str(q)} for q in [1, 50, 90, 100]]
    files = files_of(render(shot(["color", output("color", form), *steps], "#204060")))
    assert files[f"color-{form}"] == files["90"]
    lossy, expected = [files[step["name"]] for step in steps], opened(files["color"])
    assert (np.diff([len(data) for data in lossy]) > 0).all()
    assert (np.diff([mean_error(data, expected) for data in lossy]) < 0).all()
    if form == "jpeg":
        assert [JpegImagePlugin.get_sampling(opened(data)) for data in lossy] == [2, 2, 0, 0]


@pytest.mark.parametrize("quality", [0, 101, 0.9, "high"])
def test_a_quality_out_of_range_is_refused(refusal, quality):
    assert refusal(shot([output("color", "jpeg", quality=quality)])).path == "outputs[0].quality"


def test_a_side_that_webp_cannot_hold_is_refused():
    with Daemon("--limit", "image_side=16384") as daemon, daemon.connect() as client:
        with pytest.raises(JobError, match="webp holds at most 16383 pixels a side"):
            client.render(shot(["color:webp"], size=(16384, 1)))


def test_quality_on_a_lossless_format_gets_a_warning(render):
    (warning,) = render(shot([output("color", "png", quality=80)])).warnings
    assert "outputs[0].quality" in warning and "jpeg or webp" in warning


@pytest.mark.parametrize("size", [(1, 1), (67, 45)])
def test_exr_holds_the_values_exactly(daemon, size):
    channels = [*FLOATS, "id", "target1"]
    with deferd.connect(f"127.0.0.1:{daemon.port}") as server:
        frame = server.render(shot([*channels, *(output(c, "exr") for c in channels)], size=size))
    for channel in channels:
        exr, values = frame[f"{channel}-exr"], frame[channel].array
        if channel == "uv":
            values = np.dstack([values, np.zeros(size[::-1])])
        assert np.array_equal(read_exr(exr.data), values), channel
        assert np.array_equal(exr.array, values), channel


def test_color_in_exr_is_linear_and_multiplied_by_alpha(render):
    files = files_of(render(shot(["color", output("color", "exr")])))
    png = np.asarray(opened(files["color"]))
    alpha = png[..., 3:] / 255
    assert ((alpha > 0) & (alpha < 1)).any()
    expected = np.dstack([linear(png[..., :3]) * alpha, alpha])
    assert np.abs(read_exr(files["color-exr"]) - expected).max() < 1e-6


@pytest.mark.parametrize("form, media", [("jpeg", "jpeg"), ("webp", "webp"), ("exr", "x-exr")])
def test_accept_weighs_a_tar_against_the_image_s_own_type(daemon, form, media):
    def type_for(accept):
        job = json.dumps(shot([f"color:{form}"])).encode()
        return fetch(daemon, "POST", "/v1/render", job, {"Accept": accept}).headers["Content-Type"]

    assert type_for(f"application/x-tar;q=0.5, image/{media}") == f"image/{media}"
    assert type_for("application/x-tar;q=0.5, image/png") == "application/x-tar"


def test_a_suffix_chooses_the_format_in_deferctl(daemon, render, tmp_path):
    job = {key: value for key, value in shot([]).items() if key != "outputs"}
    write(tmp_path / "job.json", job)
    server = f"--server=127.0.0.1:{daemon.port}"
    names = {"a.jpg": "color:jpeg", "b.JPEG": "color:jpeg", "c.webp": "color:webp"}
    for name, asked in {**names, "d.exr": "radiance:exr"}.items():
        deferctl("render", "job.json", server, "-o", name, cwd=tmp_path)
        assert [(tmp_path / name).read_bytes()] == [*files_of(render(shot([asked]))).values()]


def test_python_saves_under_the_format_s_suffixes_alone(daemon, tmp_path):
    with deferd.connect(f"127.0.0.1:{daemon.port}") as server:
        frame = server.render(shot(["color", output("color", "jpeg")]))
    for name in ["a.jpg", "b.JPEG"]:
        frame["color-jpeg"].save(tmp_path / name)
        assert Image.open(tmp_path / name).format == "JPEG"
    assert frame["color-jpeg"].array.shape == (45, 67, 3)
    with pytest.raises(deferd.Error, match='ask for "color:jpeg"'):
        frame["color"].save(tmp_path / "c.jpg")
    assert not (tmp_path / "c.jpg").exists()
