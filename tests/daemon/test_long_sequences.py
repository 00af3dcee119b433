"""Sequences that show more than the cache holds, and that start at a later frame."""

import numpy as np
import pytest

from image_files import png
from service import metrics, render_request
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
