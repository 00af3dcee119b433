"""A pick from deferctl, from Python and over HTTP. tests/rendering/test_pick.py has its meaning."""

import json

import pytest

import deferd
from command import deferctl, write
from service import fetch

CAMERA = {"position": [0, 0, 5], "look_at": [0, 0, 0]}
CRATE = {"shape": "box", "name": "crate\x1b[31m", "material": {"roughness": 0.25}}
SUNS = [{"type": "directional", "direction": [0, 0, way]} for way in (-1, 1)]
JOB = {
    "width": 32,
    "height": 32,
    "scene": {"objects": [CRATE], "lights": SUNS},
    "cameras": {"away": {**CAMERA, "look_at": [0, 0, 9]}, "front on": CAMERA},
    "frames": [{"lights": []}, {}],
}


@pytest.fixture
def pick(daemon, tmp_path):
    path, server = write(tmp_path / "job.json", JOB), f"127.0.0.1:{daemon.port}"
    chosen = ["--frame", 1, "--view", "front on", "--server", server]
    return lambda *words, **options: deferctl("pick", path, *words, *chosen, **options)


def test_every_door_gives_the_same_answer(pick, daemon):
    answer = json.loads(pick("16,15", "--json").out)
    assert (answer["x"], answer["y"], answer["object"], len(answer["lights"])) == (16, 15, 0, 2)
    with deferd.connect(f"127.0.0.1:{daemon.port}") as server:
        assert server.pick(JOB, 16, 15, frame=1, view="front on") == answer
    target = "/v1/pick?x=16&y=15&frame=1&view=front%20on"
    assert fetch(daemon, "POST", target, json.dumps(JOB).encode()).json["pick"] == answer


def test_deferctl_explains_it_in_words(pick):
    text = pick("16,15").out
    rows = [line.split() for line in text.splitlines()]
    assert ["object", "0"] in rows and ["roughness", "0.25"] in rows
    assert rows[-2][0] == "lights[0]" and rows[-2][-1] == "(100%)"
    assert rows[-1] == "lights[1] nothing: behind the surface".split()
    assert "crate" in text and "\x1b" not in text


@pytest.mark.parametrize("pixel", ["16", "16,", "16,15,2", "a,b", "1.5,2", "9999999999,1"])
def test_a_malformed_pixel_is_named(pick, pixel):
    assert f'such as 160,120, not "{pixel}"' in pick(pixel, status=2).err


def test_http_needs_the_pixel(daemon):
    reply = fetch(daemon, "POST", "/v1/pick?x=3", json.dumps(JOB).encode())
    assert reply.status == 400 and 'needs "x" and "y"' in reply.json["message"]
