"""Sequences that show more than the cache holds, and that start at a later frame."""

import json

import numpy as np
import pytest

from image_files import png
from service import fetch, metrics, render_request, small_job, wait_until
from stage import ball, job, wall
from wire import Daemon, JobError


def tile(width):
    return f"v 0 0 -2\nv {width} 0 -2\nv {width} 1 -2\nv 0 1 -2\nf 1 2 3 4\n".encode()


def showing(models, **fields):
    frames = [{"objects": {"it": {"model": name}}} for name in models]
    camera = {"position": [0.5, 0.5, 0], "look_at": [0.5, 0.5, -1], "ortho_height": 1}
    objects = [{"name": "it", "model": models[0]}]
    return job(objects, ["id"], camera, (200, 200), top={"frames": frames, **fields})


def replies(connection, whole, **request):
    connection.send({**render_request(whole), **request})
    found = []
    while (reply := connection.receive())[0]["type"] == "frame":
        found.append(reply)
    return found, reply[0]


def test_a_list_holds_no_more_than_the_cache_and_draws_the_same():
    images = {f"{shade}.png": png(np.full((256, 256, 3), shade)) for shade in range(40)}  # 14 MB
    frames = [{"objects": {"it": {"material": {"color_map": name}}}} for name in images]
    whole = job([wall(2, name="it"), ball((0, 0, -1), 0.1)], ["albedo:png"], size=(16, 16))
    with Daemon("--cache-size", 2) as daemon, daemon.connect() as connection:
        whole = connection.with_files({**whole, "frames": frames}, images)
        shades = [frame["albedo"].array[0, 0, 0] for frame in connection.render(whole).frames]
        assert shades == list(range(40)) and metrics(daemon)["cache_misses_total"] < 50
        whole["frames"] += [{}] * 20000  # so that it is still open
        connection.send(render_request({**whole, "width": 256, "height": 256}))
        for _ in range(41):
            assert connection.receive()[0]["type"] == "frame"
        assert metrics(daemon)["cache_bytes"] <= 2 << 20


def test_the_servers_own_models_are_read_as_their_frames_come(tmp_path):
    names = [f"{index}.obj" for index in range(1, 151)]
    for index, name in enumerate(names, 1):
        (tmp_path / name).write_bytes(tile(index / 200))
    with Daemon("--assets", tmp_path) as daemon, daemon.connect() as connection:
        frames = connection.render(showing(names)).frames
        assert [frame["id"].array[100].sum() for frame in frames] == list(range(1, 151))
        images, last = replies(connection, showing([*names, "absent.obj"]))
        assert not images and last["files"] == ["absent.obj"]
        (tmp_path / "broken.glb").write_bytes(b"glTF")
        images, last = replies(connection, showing([*names, "broken.glb"]))
        assert len(images) == 150 and last["code"] == "bad_asset"
        with pytest.raises(JobError, match="broken.glb"):
            connection.render(showing([names[0], "broken.glb"]))


def test_others_are_served_while_a_list_is_read_and_it_can_be_cancelled():
    files = {f"{width}.obj": tile(width) for width in range(1, 5)}
    whole = showing(list(files) * 20000)  # minutes of reading, since nothing is kept
    with Daemon("--cache-size", 0) as daemon, daemon.connect() as slow, daemon.connect() as other:
        slow.send(render_request(slow.with_files(whole, files)))
        wait_until(lambda: metrics(daemon)["cache_misses_total"] > 20)
        assert other.render(small_job()).frames
        slow.send({"op": "cancel", "id": 1})
        assert slow.receive()[0]["code"] == "cancelled"
        assert other.render(small_job()).frames


def test_a_resumed_sequence_gives_the_same_frames_and_draws_no_earlier_one(daemon, client):
    moves = [{"objects": {"it": {"position": [x, 0, 0], "id": 5 + x}}} for x in range(5)]
    objects = [ball((0, 0, 0), name="it"), {"shape": "box"}]
    whole = small_job(scene={"objects": objects}, frames=moves, post=["motion_blur"])
    whole["cameras"] = {"a": {}, "b": {"fov": 20}}
    images, done = replies(client, whole)
    before = metrics(daemon)["frames_total"]
    rest, rest_done = replies(client, whole, first_frame=3)
    assert metrics(daemon)["frames_total"] == before + 2
    assert rest[0][0].pop("first_objects") == images[0][0]["objects"]
    assert rest == images[6:]
    assert (rest_done["frames"], rest_done["objects"]) == (5, done["objects"])
    members = fetch(daemon, "POST", "/v1/render?first_frame=4", whole).members
    assert list(members) == ["a.color.000004.png", "b.color.000004.png", "result.json"]
    assert members["b.color.000004.png"] == images[-1][1]
    assert json.loads(members["result.json"])["done"]["frames"] == 5


def test_a_resumed_list_needs_no_file_of_the_frames_that_it_skips(client):
    files = {"first.obj": tile(0.1), "late.obj": tile(0.2)}
    whole = client.with_files(showing(["first.obj", "gone.obj", "late.obj", "late.obj"]), files)
    assert replies(client, whole)[1]["files"] == ["gone.obj"]
    assert [header["frame"] for header, _ in replies(client, whole, first_frame=3)[0]] == [3]


def test_a_frames_last_header_has_its_new_warnings(client):
    away = {"camera": {"position": [0, 9, 0], "look_at": [0, 20, 1]}}
    images, done = replies(client, small_job(frames=[{}, away, away, {}], outputs=["id", "depth"]))
    told = [header.get("warnings") for header, _ in images]
    assert done["warnings"] and told == [None] * 3 + [done["warnings"]] + [None] * 4


@pytest.mark.parametrize(
    "fields, first, words",
    [
        ({}, 3, "no frame 3: the job's last is 2"),
        ({}, -1, "whole number"),
        ({"outputs": [{"channel": "id", "stack": True}]}, 1, "a stack holds every frame"),
    ],
)
def test_a_start_that_cannot_be_is_refused(daemon, client, fields, first, words):
    whole = small_job(frames=[{}] * 3, **fields)
    over_http = fetch(daemon, "POST", f"/v1/render?first_frame={first}", whole).json
    for reply in replies(client, whole, first_frame=first)[1], over_http:
        assert reply["code"] == "bad_request" and words in reply["message"]
