"""The op `watch`: it tells a page that `deferctl view` is there, and what it could not send."""

import pytest

from service import fetch, render_request, small_job, wait_until


def watchers(daemon):
    return fetch(daemon, "GET", "/v1/jobs").json["watchers"]


def test_a_watcher_is_listed_with_its_latest_fault_until_it_leaves(daemon):
    with daemon.connect() as client:
        assert client.ask({"op": "watch", "watch": "k", "fault": 'a "b" é'})["type"] == "done"
        assert watchers(daemon) == [{"watch": "k", "fault": 'a "b" é'}]
        client.ask({"op": "watch", "watch": "k"})
        assert watchers(daemon) == [{"watch": "k"}]
        client.ask({"op": "watch", "watch": "k", "fault": "again"})
    wait_until(lambda: watchers(daemon) == [])


@pytest.mark.parametrize("request_, words", [
    ({"op": "watch"}, '"watch" must be'),
    ({"op": "watch", "watch": "k", "fault": 7}, '"fault"'),
    ({**render_request(small_job()), "fault": "x"}, "only watch"),
])
def test_a_bad_request_is_refused(daemon, client, request_, words):
    reply = client.ask(request_)
    assert reply["code"] == "bad_request" and words in reply["message"]
    assert watchers(daemon) == []
