"""Without a token, users of one machine get only their own jobs and uploads."""

import ctypes
import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest

from service import (
    encode_form,
    fetch,
    metrics,
    model_job,
    render_request,
    sha256,
    small_job,
    suspend,
    wait_until,
)
from wire import PATIENCE, Daemon

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")

ANN, BOB, ROOT_USER = 61001, 61002, 0
MODEL = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
BY_HASH = {**model_job("secret.obj"), "files": {"secret.obj": sha256(MODEL)}}
CLONE_NEWNET = 0x40000000
# Makes two machines of one new network namespace, joined to the daemon's and to nothing else.
TWO_MACHINES = """
ip link add near type veth peer name far netns $1 || exit 77
ip address add 10.0.0.2/24 dev near && ip address add 10.0.0.3/24 dev near && ip link set near up
nsenter -t $1 -n sh -c 'ip address add 10.0.0.1/24 dev far && ip link set far up'
ask() { curl -sS --noproxy '*' --interface "$@"; }
ask 10.0.0.2 --data-binary "$3" $2/v1/render -o /dev/null
ask 10.0.0.2 $2/v1/jobs
ask 10.0.0.3 $2/v1/jobs
"""
NO_NETLINK = """
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
int socket(int family, int type, int protocol)
{
    return family == AF_NETLINK ? -1 : syscall(SYS_socket, family, type, protocol);
}
"""


@contextmanager
def user(uid):
    """A socket belongs to the user who created it."""
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.fixture(params=["sock_diag", "/proc"])
def env(request, tmp_path):
    if request.param == "sock_diag":
        return os.environ
    library = tmp_path / "no_netlink.so"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=NO_NETLINK, text=True, check=True)
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": options}


def comments(daemon, uid, headers=None):
    with user(uid):
        jobs = fetch(daemon, "GET", "/v1/jobs", headers=headers).json["jobs"]
    return [entry["job"]["comment"] for entry in jobs]


def render_as(daemon, uid, comment, count=1):
    with user(uid), daemon.connect() as client:
        for _ in range(count):
            client.render(small_job(comment=comment))


def test_each_user_sees_their_own_jobs_from_either_port(env):
    with Daemon(env=env) as daemon:
        render_as(daemon, ANN, "by TCP")
        with user(ANN):
            fetch(daemon, "POST", "/v1/render", small_job(comment="by HTTP"))
        render_as(daemon, BOB, "Bob's", 60)
        assert comments(daemon, ANN) == ["by HTTP", "by TCP"]
        assert comments(daemon, BOB) == ["Bob's"] * 50
        assert comments(daemon, ROOT_USER) == []


@pytest.mark.parametrize("way", ["tcp", "put", "form"])
def test_an_upload_exists_only_for_its_user(way):
    def outcomes(uid):
        with user(uid), daemon.connect() as client:
            client.send(render_request(BY_HASH))
            return client.receive()[0], fetch(daemon, "POST", "/v1/render", BY_HASH).status

    with Daemon() as daemon:
        never_uploaded = outcomes(BOB)
        with user(ANN), daemon.connect() as client:
            if way == "tcp":
                client.put(MODEL)
            elif way == "put":
                fetch(daemon, "PUT", "/v1/files/" + sha256(MODEL), MODEL)
            else:
                form = encode_form([("job", json.dumps(small_job())), ("a.obj", MODEL)])
                fetch(daemon, "POST", "/v1/render", *form)
        assert outcomes(ANN)[1] == 200
        assert outcomes(BOB) == never_uploaded and never_uploaded[0]["code"] == "missing_files"


def test_the_cache_does_not_tell_that_another_user_has_the_same_file():
    def hits(uid):
        before = metrics(daemon)["cache_hits_total"]
        with user(uid), daemon.connect() as client:
            client.render(model_job("secret.obj"), {"secret.obj": MODEL})
        return metrics(daemon)["cache_hits_total"] - before

    with Daemon("--workers", 1) as daemon:
        first, again, other = hits(ANN), hits(ANN), hits(BOB)
        assert other == first < again


@pytest.mark.parametrize("address", ["127.0.0.2", "::ffff:127.0.0.1", "::1"])
def test_a_user_is_the_same_at_any_address_of_the_machine(env, address):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with Daemon("--bind", "::", "--no-auth", env=env) as daemon:
        with user(ANN), socket.create_connection((address, daemon.port), PATIENCE) as connection:
            connection.sendall(json.dumps(render_request(small_job(comment="Ann's"))).encode())
            connection.shutdown(socket.SHUT_WR)
            assert b'"type":"done"' in connection.makefile("rb").read()
        assert (comments(daemon, ANN), comments(daemon, BOB)) == (["Ann's"], [])


def test_a_client_that_has_closed_its_socket_does_not_pass_for_root(env):
    with Daemon(env=env) as daemon:
        suspend(daemon.process.pid)
        with user(ANN), daemon.connect() as client:
            client.send(render_request(small_job(comment="Ann's")))
        daemon.process.send_signal(signal.SIGCONT)
        wait_until(lambda: "job 1 from" in daemon.log())
        assert fetch(daemon, "GET", "/v1/jobs").json["jobs"] == []


@pytest.mark.skipif(not shutil.which("ip"), reason="it needs iproute2")
def test_other_machines_are_told_apart_by_address():
    if subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("it needs network namespaces")

    def isolate():
        assert ctypes.CDLL(None).unshare(CLONE_NEWNET) == 0

    with Daemon("--bind", "0.0.0.0", "--no-auth", preexec_fn=isolate) as far:
        url = f"http://10.0.0.1:{far.ready['http_port']}"
        arguments = [str(far.process.pid), url, json.dumps(small_job())]
        command = ["unshare", "-n", "sh", "-c", TWO_MACHINES, "sh", *arguments]
        result = subprocess.run(command, stdout=subprocess.PIPE, timeout=PATIENCE)
    if result.returncode == 77:
        pytest.skip("it needs veth devices")
    assert [len(json.loads(line)["jobs"]) for line in result.stdout.splitlines()] == [1, 0]


def test_all_who_have_the_token_share():
    token = {"Authorization": "Bearer secret"}
    with Daemon("--token", "secret") as daemon:
        with user(ANN):
            fetch(daemon, "PUT", "/v1/files/" + sha256(MODEL), MODEL, token)
        with user(BOB):
            job = {**BY_HASH, "comment": "Bob's"}
            assert fetch(daemon, "POST", "/v1/render", job, token).status == 200
        assert comments(daemon, ANN, token) == ["Bob's"]
