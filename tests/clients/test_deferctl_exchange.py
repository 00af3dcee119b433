"""deferctl against a scripted server: what it uploads, retries, writes and refuses."""

import json
import os
import subprocess

import pytest

from command import BOX, DEFERCTL, DONE, deferctl, environment, error, frame, names_in
from command import scripted_server, write


def asking_for(names):
    """Asks as a daemon does: for a hash, and then once for the content."""
    asked = set()

    def answer(request):
        files = request["job"].get("files", {})
        missing = [n for n in names if n not in files or (files[n] and n not in asked)]
        asked.update(files)
        return [error("missing_files", files=missing)] if missing else [*frame(), DONE]

    return answer


@pytest.fixture
def run(tmp_path):
    def against(server, *arguments, job=BOX, **options):
        path = write(tmp_path / "project/job.json", job)
        return deferctl(
            "render", path, "--server", server.address, *arguments, cwd=tmp_path, **options
        )

    return against


def job_of(*models):
    return {"scene": {"objects": [{"model": model} for model in models]}}


def test_only_files_under_a_models_folder_are_sent(run, tmp_path):
    models = write(tmp_path / "project/models/m.obj", b"model").parent
    write(models / "maps/skin.png", b"skin")
    for name in "outside.txt", "project/beside.txt", "project/models/.env", "project/models-2/x":
        write(tmp_path / name, b"unrelated")
    write(models / ".git/config", b"unrelated")
    (models / "link").symlink_to(tmp_path / "outside.txt")
    (models / "up").symlink_to(tmp_path)
    os.mkfifo(models / "fifo")
    names = [
        "beside.txt",
        "job.json",
        "../outside.txt",
        str(tmp_path / "outside.txt"),
        "models-2/x",
    ]
    names += [
        f"models/{name}" for name in (".env", ".git/config", "link", "up/outside.txt", "fifo")
    ]
    names += ["models/../beside.txt", "models/%2e%2e/beside.txt", "models/..\\beside.txt", "", "/"]
    with scripted_server(asking_for([*names, "models/m.obj", "models/maps/skin.png"])) as server:
        said = run(server, job=job_of("models/m.obj")).err
    assert sorted(server.uploads) == [b"model", b"skin"]
    assert all(server.renders[-1]["job"]["files"][name] is None for name in names)
    assert "beside.txt was not sent" in said and "--root" in said


def test_a_job_without_a_model_sends_only_what_it_names(run, tmp_path):
    write(tmp_path / "project/skin.png", b"skin")
    write(tmp_path / "project/other.png", b"unrelated")
    job = {"scene": {"objects": [{"shape": "box", "material": {"color_map": "skin.png"}}]}}
    with scripted_server(asking_for(["skin.png", "other.png"])) as server:
        run(server, job=job)
    assert server.uploads == [b"skin"]


def test_root_widens_the_reach_to_itself_and_no_further(run, tmp_path):
    model = write(tmp_path / "kit/a/b/m.obj", b"model")
    write(tmp_path / "kit/maps/skin.png", b"skin")
    write(tmp_path / "kit-2/other.png", b"unrelated")
    names = [str(tmp_path / "kit/maps/skin.png"), str(tmp_path / "kit-2/other.png")]
    with scripted_server(asking_for(names)) as server:
        run(server, "--root", "kit", job=job_of(str(model)))
    assert server.uploads == [b"skin"]


def test_each_of_many_models_finds_its_own_files(run, tmp_path):
    for i in range(150):
        write(tmp_path / f"project/{i}/m.obj", b"model")
        write(tmp_path / f"project/{i}/m.mtl", str(i).encode())
    with scripted_server(asking_for([f"{i}/M.MTL" for i in range(150)])) as server:
        run(server, job=job_of(*(f"{i}/m.obj" for i in range(150))))
    assert server.uploads == [str(i).encode() for i in range(150)]


def test_a_hash_that_the_job_gives_is_kept(run, tmp_path):
    write(tmp_path / "project/m.obj", b"another version")
    with scripted_server(asking_for([])) as server:
        run(server, job={**job_of("m.obj"), "Files": {"m.obj": "0" * 64}})
    assert server.renders[0]["job"]["files"] == {"m.obj": "0" * 64}
    assert "Files" not in server.renders[0]["job"]


@pytest.mark.parametrize("names", [lambda _: ["m.obj"], lambda n: [f"{n}.png"], lambda _: []])
def test_asking_for_files_comes_to_an_end(run, tmp_path, names):
    write(tmp_path / "project/m.obj", b"model")
    with scripted_server(
        lambda _: [error("missing_files", files=names(len(server.renders)))]
    ) as server:
        assert "missing_files" in run(server, job=job_of("m.obj"), status=2).err
    assert len(server.renders) <= 32 and len(server.uploads) <= 3


def test_a_busy_or_lost_server_is_tried_again(run, tmp_path):
    script = [[error("busy")], [None], [{"type": "news"}, *frame(), DONE]]
    with scripted_server(lambda _: script.pop(0)) as server:
        run(server)
    assert (tmp_path / "job.png").read_bytes() == b"picture"


def test_a_server_lost_between_the_image_and_done_gives_the_image_once(run):
    script = [[*frame(b"first"), None], [*frame(b"again"), {"type": "done", "warnings": ["odd"]}]]
    with scripted_server(lambda _: script.pop(0)) as server:
        ran = run(server, "-o", "-")
    assert (ran.out, ran.err) == ("first", "deferctl: warning: odd\n")


def test_a_sequence_goes_on_after_a_loss_at_any_reply(run, tmp_path):
    images = [(name, i) for i in range(4) for name in ("color", "normal")]
    replies = [part for name, i in images for part in frame(f"{name} {i}".encode(), name, i)]
    # Each connection gets one reply further, so there are more losses than are allowed in a row.
    ends = [(count, None) for count in range(len(replies) + 1)] + [(len(replies), DONE)]

    def answer(request):
        count, end = ends.pop(0)
        return [*replies[4 * request.get("first_frame", 0):count], end]

    with scripted_server(answer) as server:
        run(server, "--turntable=4", "--channel=color,normal", "-o", "out")
    listed = json.loads((tmp_path / "out/result.json").read_text())["frames"]
    assert [(entry["name"], entry["frame"]) for entry in listed] == images
    starts = [request.get("first_frame", 0) for request in server.renders]
    assert starts == [0] * 5 + [1] * 4 + [2] * 4 + [3] * 5
    for name, i in images:
        assert (tmp_path / f"out/{name}.{i:06}.png").read_text() == f"{name} {i}"


def test_a_resumed_job_uploads_again_and_waits_for_a_busy_server(run, tmp_path):
    write(tmp_path / "project/m.obj", b"model")
    missing = [error("missing_files", files=["m.obj"])]
    first = [{**frame(b"0")[0], "warnings": ["early"]}, b"0", None]
    script = [missing, first, [error("busy")], missing, [*frame(b"1", index=1), DONE]]
    with scripted_server(lambda _: script.pop(0)) as server:
        ran = run(server, "--turntable=2", "-o", "-", job=job_of("m.obj"))
    assert (ran.out, ran.err) == ("01", "deferctl: warning: early\n")
    assert server.uploads == [b"model"] * 2


@pytest.mark.parametrize("again", [[*frame(), None], [DONE]])
def test_a_resumed_job_that_gets_no_further_fails(run, tmp_path, again):
    old = write(tmp_path / "job.png", b"old")
    script = [[*frame(), None]]
    with scripted_server(lambda _: script.pop() if script else again) as server:
        assert run(server, status=2).err.count("\n") == 1
    assert 2 <= len(server.renders) <= 7 and old.read_bytes() == b"old"


@pytest.mark.parametrize(
    "replies",
    [
        [*frame(name="../escaped"), DONE],
        [*frame(index=-1), DONE],
        [DONE],
        [{"type": "frame", "frame": 0, "name": "color", "bytes": 1e300}],
        [{"type": "frame", "frame": 0, "name": "color", "bytes": 99}, b"short", None],
        [b"HTTP/1.1 400 Bad Request\r\n"],
        [{"type": "error", "code": "from_the_future"}],
    ],
)
def test_a_wrong_reply_writes_nothing(run, tmp_path, replies):
    with scripted_server(lambda _: replies) as server:
        assert run(server, "-o", "out/", status=2).err.count("\n") == 1
    assert names_in(tmp_path) == ["project"]


def test_a_servers_text_stays_text(run):
    done = {"type": "done", "warnings": ["é\x1b[2J\r\n\x9b\u202e"]}
    with scripted_server(lambda _: [*frame(), done]) as server:
        said = run(server).err
    assert said == "deferctl: warning: é\\x1b[2J\\x0d\\x0a\\xc2\\x9b\\xe2\\x80\\xae\n"


def test_a_late_error_keeps_new_frames_only_where_no_others_are(run, tmp_path):
    old = write(tmp_path / "used/color.000000.png", b"old")
    with scripted_server(lambda _: [*frame(), *frame(index=1), error("timeout")]) as server:
        for folder in "used", "new":
            assert "frame 2 of 3" in run(server, "--turntable=3", "-o", folder, status=2).err
    assert names_in(old.parent) == [old.name] and old.read_bytes() == b"old"
    assert names_in(tmp_path / "new") == ["color.000000.png", "color.000001.png", "result.json"]
    assert json.loads((tmp_path / "new/result.json").read_text())["error"]["code"] == "timeout"


def test_view_sends_the_job_again_whenever_it_or_a_file_changes(tmp_path):
    job, model = write(tmp_path / "job.json", job_of("m.obj")), write(tmp_path / "m.obj", b"one")
    opener = write(tmp_path / "bin/xdg-open", f'#!/bin/sh\necho "$1" >{tmp_path}/opened\n'.encode())
    opener.chmod(0o755)
    with scripted_server(lambda _: [*frame(), DONE]) as server:
        env = environment(DEFERD_SERVER=server.address, DEFERD_TOKEN="a&b", DISPLAY="none")
        env["PATH"] = str(opener.parent)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([DEFERCTL, "view", job], env=env, **pipes) as view:
            try:
                url = view.stdout.readline()
                assert "watching" in view.stderr.readline()
                write(model, b"two")
                assert "again" in view.stderr.readline()
                write(job, b"{")
                assert "line 1" in view.stderr.readline()
                write(job, {**job_of("m.obj"), "width": 5})
                assert "again" in view.stderr.readline()
            finally:
                view.terminate()
    first, second, third = server.renders
    assert url == f"http://127.0.0.1:8000/#token=a%26b&watch={first['watch']}\n"
    assert (tmp_path / "opened").read_text() == url
    assert first["watch"] == second["watch"] == third["watch"]
    assert first["job"]["files"] != second["job"]["files"] and third["job"]["width"] == 5
