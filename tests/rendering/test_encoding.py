"""Every channel in each of its formats: the pictures follow from the values."""

import numpy as np
import pytest

from flat_scenes import head_on, largest_difference
from image_files import image_file

WIDTH, HEIGHT = 67, 45
TYPES = {
    ("uint8", (4,)): ["color", "target0", "target1", "target2"],
    ("float32", (3,)): ["radiance", "albedo", "emission", "normal", "position"],
    ("float32", (2,)): ["uv"],
    ("float32", ()): [
        *["metallic", "roughness", "occlusion", "ssao", "depth", "distance"],
        *["raw_depth", "normal_error", "position_error"],
    ],
    ("uint16", ()): ["id", "label", "light_count"],
}
CHANNELS = [channel for channels in TYPES.values() for channel in channels]


def job_with(outputs, **settings):
    ball = {"color": "#c86432", "metallic": 1, "roughness": 0.3, "emission": [0.1, 0.2, 0]}
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "scene": {
            "objects": [
                {"shape": "sphere", "id": 300, "label": 7, "material": ball},
                {"shape": "box", "position": [1, 0, -1], "id": 60000, "label": 513},
            ],
            "lights": [{"type": "point", "position": [0, 2, 2], "intensity": 20}],
        },
        "settings": {"gbuffer": "xyz96", "ssao": True, **settings},
        "outputs": outputs,
    }


def outputs_in(form, channels):
    return [{"channel": name, "format": form, "name": f"{name}-{form}"} for name in channels]


EVERYTHING = [
    *outputs_in("npy", CHANNELS),
    *outputs_in("png", CHANNELS),
    *outputs_in("png16", ["depth", "distance", "id", "label"]),
]


@pytest.fixture(scope="module")
def frame(daemon):
    with daemon.connect() as connection:
        return connection.render(job_with(EVERYTHING))


@pytest.fixture(scope="module")
def covered(frame):
    mask = frame["id-npy"] > 0
    assert 0.1 < mask.mean() < 0.9
    return mask


def srgb(linear):
    linear = np.clip(linear, 0, 1)
    return 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def test_npy_has_each_channels_type_and_shape(frame):
    for (dtype, components), channels in TYPES.items():
        for channel in channels:
            values = frame[f"{channel}-npy"]
            assert (values.dtype, values.shape) == (dtype, (HEIGHT, WIDTH, *components)), channel


@pytest.mark.parametrize("channel", ["color", "target0", "target1", "target2"])
def test_bytes_are_the_same_in_png(frame, channel):
    assert frame[f"{channel}-npy"].any()
    assert np.array_equal(frame[f"{channel}-png"], frame[f"{channel}-npy"])


@pytest.mark.parametrize(
    "channel, picture",
    [
        *[(channel, srgb) for channel in ["radiance", "albedo", "emission"]],
        *[(name, lambda v: 255 * v) for name in ["metallic", "roughness", "occlusion", "ssao"]],
        ("normal", lambda n: 255 * (n / 2 + 0.5)),
        ("uv", lambda uv: 255 * np.pad(uv, [(0, 0), (0, 1)])),
    ],
)
def test_a_picture_with_a_fixed_scale(frame, covered, channel, picture):
    values, shown = frame[f"{channel}-npy"][covered], frame[f"{channel}-png"]
    assert values.any() and largest_difference(shown[covered], picture(values)) < 0.7
    assert channel == "radiance" or not shown[~covered].any()


@pytest.mark.parametrize(
    "channel, sign",
    [("depth", -1), ("distance", -1), ("raw_depth", 1), ("position", 1), ("normal_error", 1)],
)
def test_a_ranged_picture_runs_from_grey_to_white(frame, covered, channel, sign):
    values, shown = sign * np.float64(frame[f"{channel}-npy"]), frame[f"{channel}-png"]
    counted = covered if channel == "position" else values != 0
    above = values[counted] - values[counted].min(axis=0)
    assert largest_difference(shown[counted], 40 + 215 * above / above.max()) < 0.6
    assert not shown[~covered].any()


def test_range_fixes_the_black_and_white_points(render, frame, covered):
    depth = frame["depth-npy"]
    near, far = np.percentile(depth[covered], [20, 80]).tolist()
    shown = render(job_with([{"channel": "depth", "range": [far, near]}]))["depth"]
    expected = 255 * np.clip((far - depth) / (far - near), 0, 1) * covered
    assert largest_difference(shown, expected) < 0.6


@pytest.mark.parametrize("channel", ["id", "label", "light_count"])
def test_each_number_has_one_colour_and_0_is_black(frame, channel):
    numbers, colors = frame[f"{channel}-npy"], frame[f"{channel}-png"]
    pairs = np.unique(np.dstack([numbers, colors]).reshape(-1, 4), axis=0)
    assert len(pairs) == len(np.unique(numbers)) == len(np.unique(pairs[:, 1:], axis=0)) > 1
    assert not pairs[0].any()


def test_png16_holds_millimetres_and_whole_numbers(frame):
    for channel in ["depth", "distance"]:
        assert largest_difference(frame[f"{channel}-png16"], 1000 * frame[f"{channel}-npy"]) < 0.501
    for channel, numbers in [("id", [0, 300, 60000]), ("label", [0, 7, 513])]:
        assert np.array_equal(frame[f"{channel}-png16"], frame[f"{channel}-npy"])
        assert np.unique(frame[f"{channel}-png16"]).tolist() == numbers


def test_small_changes_no_pixel(render, frame):
    small = render(job_with(EVERYTHING, compression="small"))
    for output in EVERYTHING:
        assert np.array_equal(small[output["name"]], frame[output["name"]]), output


def test_an_opaque_picture_in_many_strips_is_whole_and_compact(render):
    job = job_with(outputs_in("png", ["color"]) + outputs_in("npy", ["color"]), ssao=False)
    job.update(width=1023, height=601)
    job["scene"]["background"] = "#203040"
    sizes = {}
    for compression in ["fast", "small"]:
        job["settings"]["compression"] = compression
        result = render(job)
        assert result["color-npy"].shape == (601, 1023, 3)
        assert np.array_equal(result["color-png"], result["color-npy"])
        sizes[compression] = len(result.frames[0]["color-png"].data)
    zlib_level_1 = len(image_file(result["color-npy"], compress_level=1))
    assert sizes["small"] < sizes["fast"] < 1.3 * zlib_level_1


def test_a_channel_that_the_settings_leave_out_is_neutral_with_a_warning(render, covered):
    result = render(job_with(["ssao:npy", "target2:npy"], gbuffer="octahedral64", ssao=False))
    assert np.array_equal(result["ssao"], covered) and not result["target2"].any()
    assert all(channel in " ".join(result.warnings) for channel in ["ssao", "target2"])


def test_uv_includes_uv_scale_and_its_picture_repeats(render):
    plane = {"shape": "plane", "rotation": [90, 0, 0], "scale": 2, "material": {"uv_scale": [2, 4]}}
    result = render(head_on(plane, outputs_in("npy", ["uv"]) + outputs_in("png", ["uv"])))
    expected = np.dstack(np.meshgrid(*[(np.arange(16) + 0.5) / 16] * 2)) * [2, 4]
    assert largest_difference(result["uv-npy"], expected) < 1e-3
    assert largest_difference(result["uv-png"][..., :2], expected % 1 * 255) < 0.6


def test_radiance_includes_the_background(render):
    job = job_with(outputs_in("npy", ["radiance"]) + outputs_in("png", ["radiance"]))
    job["scene"]["background"] = "#204080"
    result = render(job)
    assert largest_difference(srgb(result["radiance-npy"][0, 0]), (32, 64, 128)) < 0.2
    assert result["radiance-png"][0, 0].tolist() == [32, 64, 128]
