"""The op `plan`: a job goes the way of a render, and its plan comes back in place of images."""

import pytest

from service import fetch, last_reply, metrics, model_job, render_request, small_job
from service import endless_job, triangle_files, wait_until_no_jobs
from wire import Daemon


def plan_request(job, id=1, **members):
    return {"op": "plan", "id": id, "job": job, **members}


def lamps(count):
    return [{"type": "point", "position": [i, 2, 2], "range": 20} for i in range(count)]


def lights_in(plan):
    return sum(plan["views"][0][f"{kind}_lights"] for kind in ("key", "unbounded", "local"))


def test_the_only_reply_is_done_with_the_plan(client):
    done = client.ask(plan_request(small_job(), id="mine"))
    assert (done["type"], done["id"], done["warnings"]) == ("done", "mine", [])
    (view,) = done["plan"]["views"]
    assert (view["width"], view["height"], view["opaque_draws"]) == (32, 24, 1)
    assert "geometry" in [step["pass"] for step in done["plan"]["steps"]]
    assert client.ask({"op": "status"})["type"] == "status"


def test_frame_chooses_among_the_frames_of_a_sequence(client):
    frames = [{"lights": lamps(count)} for count in (1, 3, 2)]
    job = small_job(scene={"objects": [{"shape": "box"}]}, frames=frames)
    assert lights_in(client.ask(plan_request(job))["plan"]) == 1
    assert [lights_in(client.ask(plan_request(job, frame=i))["plan"]) for i in (1, 2)] == [3, 2]
    beyond = client.ask(plan_request(job, frame=3))
    assert beyond["code"] == "bad_request" and "no frame 3" in beyond["message"]


@pytest.mark.parametrize(
    "request_, code, words",
    [
        ({"op": "plan"}, "bad_request", 'plan needs a "job"'),
        (plan_request(small_job(), frame=-1), "bad_request", "whole number"),
        (plan_request(small_job(), frame=0.5), "bad_request", "whole number"),
        (plan_request(small_job(), frame="0"), "bad_request", "whole number"),
        ({**render_request(small_job()), "frame": 0}, "bad_request", "only plan"),
        (plan_request(small_job(widht=3)), "invalid_job", "width"),
        (plan_request(small_job(width=10**6)), "limit", "limit"),
    ],
)
def test_a_bad_request_is_refused_and_the_connection_goes_on(client, request_, code, words):
    reply = client.ask(request_)
    assert reply["code"] == code and words in reply["message"]
    assert "plan" in client.ask(plan_request(small_job()))


def test_files_are_asked_for_as_for_a_render(client):
    gltf, points = triangle_files()
    job = {**model_job("m.gltf"), "files": {"m.gltf": client.put(gltf)}}
    missing = client.ask(plan_request(job))
    assert (missing["code"], missing["files"]) == ("missing_files", ["triangle.bin"])
    job["files"]["triangle.bin"] = client.put(points)
    assert client.ask(plan_request(job))["plan"]["views"][0]["opaque_draws"] == 1


def test_a_plan_takes_its_turn_beside_a_running_sequence(daemon, client):
    client.send(render_request(endless_job()))
    client.send(plan_request(endless_job(), id=2, frame=99999))
    assert "plan" in last_reply(client, id=2)
    client.send({"op": "cancel", "id": 1})
    assert last_reply(client)["code"] == "cancelled"
    wait_until_no_jobs(daemon)


def test_a_plan_needs_the_token_and_is_neither_a_frame_nor_a_recent_job():
    with Daemon("--token", "a") as daemon, daemon.connect() as client:
        assert client.ask(plan_request(small_job()))["code"] == "unauthorized"
    with Daemon() as daemon, daemon.connect() as client:
        assert "plan" in client.ask(plan_request(small_job()))
        assert metrics(daemon)["frames_total"] == 0
        assert fetch(daemon, "GET", "/v1/jobs").json["jobs"] == []
