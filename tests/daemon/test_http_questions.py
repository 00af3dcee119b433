"""A question about a job, such as its plan, over HTTP."""

import json

import pytest

from service import fetch, small_job

LAMP = {"type": "point", "position": [0, 2, 2]}
JOB = small_job(scene={"objects": [{"shape": "box"}]}, frames=[{}, {"lights": [LAMP]}])


def ask(daemon, target):
    return fetch(daemon, "POST", target, json.dumps(JOB).encode())


def test_the_answer_is_that_over_tcp(daemon, client):
    plans = [ask(daemon, f"/v1/plan{query}").json["plan"] for query in ("", "?frame=1")]
    assert plans[0] != plans[1]
    assert plans[1] == client.ask({"op": "plan", "job": JOB, "frame": 1})["plan"]
    assert JOB not in [record["job"] for record in fetch(daemon, "GET", "/v1/jobs").json["jobs"]]


@pytest.mark.parametrize("frame", ["", "=", "=-1", "=1.5", "=" + "9" * 30, "=2"])
def test_a_bad_frame_is_refused(daemon, frame):
    reply = ask(daemon, f"/v1/plan?frame{frame}")
    assert reply.status == 400 and "frame" in reply.json["message"]


@pytest.mark.parametrize("target", ["plan?view=top", "outline?x=1", "info?y=1"])
def test_what_only_pick_takes_is_refused_as_over_tcp(daemon, target):
    reply = ask(daemon, f"/v1/{target}")
    assert reply.status == 400 and "only pick takes" in reply.json["message"]


def test_only_mesh_takes_an_id(daemon):
    reply = ask(daemon, "/v1/plan?of=1")
    assert reply.status == 400 and "only mesh takes" in reply.json["message"]
    assert ask(daemon, "/v1/mesh?of=1").json["mesh"]["pieces"]


def test_other_ops_are_no_routes(daemon):
    assert ask(daemon, "/v1/cancel").status == 404
    assert fetch(daemon, "GET", "/v1/plan").status == 405
