"""Which files the Python client uploads, and when."""

import json
import os

import numpy as np
import pytest

import deferd
from python_support import GREEN, RED, WHITE, middle, small_job, write_model, write_texture
from wire import Daemon

pytestmark = pytest.mark.filterwarnings("ignore::deferd.JobWarning")


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    return tmp_path_factory.mktemp("assets")


@pytest.fixture(scope="module")
def daemon(assets):
    with Daemon("--assets", assets) as running:
        yield running


@pytest.fixture
def server(relay):
    with deferd.connect(relay.address) as connected:
        yield connected


def color_of(server, model, **keywords):
    return middle(server.render(small_job({"model": model}), **keywords)["color"].array)


def test_a_model_is_uploaded_once_and_a_changed_texture_again(server, relay, tmp_path):
    model = write_model(tmp_path / "mödel 1" / "a.gltf", "once.png")
    write_texture(model.parent / "once.png", (1, 2, 3))
    assert color_of(server, model) == (1, 2, 3)
    relay.requests.clear()
    assert color_of(server, model) == (1, 2, 3)
    assert [request["op"] for request in relay.requests] == ["render"]
    write_texture(model.parent / "once.png", (3, 2, 1))
    assert color_of(server, model) == (3, 2, 1)
    assert len(relay.sent("put")) == 1


@pytest.mark.parametrize(
    "reference, files, expected",
    [
        ("maps/wood%20grain.png", {"maps/wood grain.png": RED}, RED),
        ("MAPS\\Wood.PNG", {"maps/wood.png": RED}, RED),
        ("e\u0301.png", {"\u00e9.png": RED, "\u00c9.png": GREEN}, RED),
        ("a b.png", {"a%20b.png": RED}, RED),
        ("C:\\Users\\me\\maps\\wood.png", {"maps/wood.png": RED, "wood.png": GREEN}, RED),
        ("../../elsewhere/wood.png", {"wood.png": RED}, RED),
        ("wood.png", {"Wood.png": RED, "WOOD.png": GREEN}, WHITE),
        (".wood.png", {".wood.png": RED}, WHITE),
        ("absent.png", {}, WHITE),
    ],
)
def test_a_reference_is_repaired_as_under_assets(
    server, assets, tmp_path, reference, files, expected
):
    model = write_model(assets / tmp_path.name / "model.gltf", reference)
    (model.parent / "below").mkdir()
    for name, color in files.items():
        write_texture(model.parent / name, color)
    assert color_of(server, f"{tmp_path.name}/model.gltf", base=tmp_path) == expected  # --assets
    assert color_of(server, model) == expected
    assert color_of(server, "model.gltf", base=model.parent) == expected
    assert color_of(server, "../model.gltf", base=model.parent / "below") == expected


def test_only_root_opens_the_way_out_of_a_models_folder(server, relay, tmp_path):
    write_texture(tmp_path / "maps" / "wood.png", RED)
    climbing = write_model(tmp_path / "climbing" / "a.gltf", "../maps/wood.png")
    linking = write_model(tmp_path / "linking" / "a.gltf", "link.png")
    (linking.parent / "link.png").symlink_to(tmp_path / "maps" / "wood.png")
    with deferd.connect(relay.address, root=tmp_path) as rooted:
        for model in (climbing, linking):
            assert color_of(server, model) == WHITE
            assert color_of(rooted, model) == RED


def test_one_models_missing_texture_is_not_taken_from_another(server, tmp_path):
    lacking = write_model(tmp_path / "lacking" / "a.gltf", "wood.png")
    having = write_model(tmp_path / "a.gltf", "wood.png")
    write_texture(tmp_path / "wood.png", RED)
    job = small_job({"model": lacking}, {"model": having, "position": [0, 0, -0.01]})
    assert middle(server.render(job)["color"].array) == WHITE


def test_a_server_cannot_ask_for_unrelated_files(server, relay, tmp_path):
    write_model(tmp_path / "model" / "a.gltf", "wood.png")
    for name in ("notes.txt", "model/.hidden"):
        (tmp_path / name).write_text("private")
    (tmp_path / "model" / "link").symlink_to(tmp_path / "notes.txt")
    (tmp_path / "model" / "shown").symlink_to(".hidden")
    os.mkfifo(tmp_path / "model" / "pipe")
    wanted = ["notes.txt", str(tmp_path / "notes.txt"), "model/../notes.txt", "model/.hidden"]
    wanted += ["model/link", "model/shown", "model/pipe", "model", "", "\0"]
    missing = {"type": "error", "code": "missing_files", "message": "", "files": wanted}
    relay.answer = lambda request: missing
    with pytest.raises(deferd.Error) as caught:
        color_of(server, "model/a.gltf", base=tmp_path)
    assert caught.value.code == "missing_files" and not relay.sent("put")
    files = relay.sent("render")[-1]["job"]["files"]
    assert {name: files[name] for name in wanted} == dict.fromkeys(wanted)


def test_a_local_file_wins_wherever_a_job_file_names_it(server, assets, tmp_path):
    for name in ("first.png", "second.png"):
        write_texture(assets / name, RED)
        write_texture(tmp_path / name, GREEN)
    job = small_job({"name": "a", "shape": "sphere", "material": "m"})
    job["scene"]["Materials"] = {"m": {"unlit": True, "Color_Map": "first.png"}}
    job["frames"] = [{}, {"objects": {"a": {"material": {"color_map": "second.png"}}}}]
    text = json.dumps(job, indent=1).replace("\n", "\r\n")
    (tmp_path / "job.json").write_text(text, encoding="utf-8-sig")
    colors = [middle(frame["color"].array) for frame in server.stream(tmp_path / "job.json")]
    assert colors == [GREEN, GREEN]
    assert [middle(frame["color"].array) for frame in server.stream(job)] == [RED, RED]


def test_a_missing_model_is_named(server):
    with pytest.raises(deferd.Error, match="bad_asset.*absent.glb"):
        color_of(server, "absent.glb")


def test_a_numpy_mesh_is_uploaded_once_and_again_when_it_changes(server, relay):
    positions = np.asfortranarray([[-9, -9, -2], [9, -9, -2], [0, 9, -2]], np.float32)
    mesh = {"positions": positions, "indices": np.arange(3)}
    job = small_job({"mesh": mesh}, camera={"pose": np.eye(4)}, outputs=["depth"])
    for depth, uploads in [(2, 2), (2, 2), (5, 3)]:
        positions[:, 2] = -depth
        assert server.render(job)["depth"].array[8, 12] == pytest.approx(depth, abs=1e-4)
        assert len(relay.sent("put")) == uploads


def test_a_file_past_the_limit_is_refused_unread(server, relay, tmp_path):
    with open(tmp_path / "huge.glb", "wb") as file:
        file.truncate(server.status()["limits"]["file_bytes"] + 1)
    with pytest.raises(deferd.Error, match="limit.*huge.glb"):
        color_of(server, tmp_path / "huge.glb")
    assert not relay.sent("render")
