"""What `status` and the manual say of channels and formats is what the daemon does."""

import io
import json
import re
import subprocess

import numpy as np
import pytest

from service import fetch
from wire import BUILD, ROOT

BOX = {"width": 16, "height": 12, "scene": {"objects": [{"shape": "box"}], "background": "#000000"}}
MANUAL = ROOT / "docs/channels.md"


@pytest.fixture
def status(client):
    return client.ask({"op": "status", "id": 1})


def post(daemon, output):
    job = json.dumps({**BOX, "outputs": [output]}).encode()
    return fetch(daemon, "POST", "/v1/render", job, {"Content-Type": "application/json"})


@pytest.mark.parametrize("path", [MANUAL, ROOT / "packaging/completions/deferctl"])
def test_generated_lists_are_current(path):
    fresh = subprocess.check_output([BUILD / "describe-outputs"], input=path.read_bytes())
    assert fresh == path.read_bytes(), "run `make update-job-docs`"


def test_a_channel_comes_in_its_listed_formats_and_no_others(daemon, status):
    for channel, row in status["channels"].items():
        for name, format in status["formats"].items():
            reply = post(daemon, f"{channel}:{name}")
            assert reply.status == (200 if name in row["formats"] else 400), (channel, name)
            if reply.status == 200:
                assert reply.headers["Content-Type"] == format["media_type"]
                assert json.loads(reply.headers["Deferd-Result"])["suffix"] == format["suffix"]


def test_arrays_have_the_manual_s_types(daemon, status):
    rows = re.findall(r"^\| `(\w+)` \| (uint\d+|float32)(?: ×(\d))?", MANUAL.read_text(), re.M)
    assert {name for name, *_ in rows} == status["channels"].keys() - {"annotations"}
    for name, dtype, components in rows:
        array = np.load(io.BytesIO(post(daemon, f"{name}:npy").body))
        assert array.dtype == dtype, name
        assert array.shape[2:] == ((int(components),) if components else ()), name


def test_the_listed_space_is_the_default_and_other_channels_have_none(daemon, status):
    for channel, row in status["channels"].items():
        given = post(daemon, {"channel": channel, "space": row.get("space", "view")})
        if "space" in row:
            assert given.body == post(daemon, channel).body
        else:
            assert given.status == 400, channel


def test_a_refused_format_names_the_right_ones(daemon):
    message = b"png16 is for depth, distance, id and label; for normal, use png, npy, jpeg"
    assert message in post(daemon, "normal:png16").body
