"""Choosing among the GPUs that EGL lists, which mock_gpus.c makes up."""

import os
import subprocess
from pathlib import Path

import pytest

from service import small_job, status, wait_until
from wire import BUILD, PATIENCE, Daemon


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """Returns the variables of a machine with these GPUs, each as (name, node, behaviour)."""
    folder = tmp_path_factory.mktemp("gpus")
    source, library = Path(__file__).with_name("mock_gpus.c"), folder / "mock_gpus.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    for node in "abcd":
        (folder / node).touch()

    def variables(*gpus):
        return {
            **os.environ,
            "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "MOCK_GPUS": " ".join(f"{name},{folder / node},{does}" for name, node, does in gpus),
        }

    return variables


def settled_status(daemon):
    wait_until(lambda: all(worker["state"] == "idle" for worker in status(daemon)["workers"]))
    return status(daemon)


def renderers(report):
    return [worker["renderer"] for worker in report["workers"]]


@pytest.mark.parametrize(
    "gpus",
    [
        [("Vendor", "a", "works"), ("Mesa", "a", "closed")],
        [("Mesa", "a", "closed"), ("Vendor", "a", "works")],
        [("Mesa", "a", "llvmpipe"), ("Vendor", "a", "works")],
        [("Vendor", "a", "works"), ("Mesa", "a", "works")],
    ],
)
def test_a_card_that_two_vendors_list_is_one_gpu(machine, gpus):
    with Daemon(env=machine(*gpus)) as daemon:
        report = settled_status(daemon)
        assert (renderers(report), report["unusable_gpus"]) == (["Vendor"], [])
        assert "passing over" not in daemon.log()


@pytest.mark.parametrize("flags, expected", [([], "AC"), (["--workers", 3], "ACA")])
def test_workers_go_to_the_gpus_that_work(machine, flags, expected):
    cards = [("A", "a", "works"), ("B", "b", "closed"), ("C", "c", "works")]
    twins = [("Mesa", node, "closed") for node in "abc"]
    with Daemon(*flags, env=machine(*cards, *twins)) as daemon, daemon.connect() as client:
        report = settled_status(daemon)
        assert renderers(report) == list(expected)
        assert not any(worker["restarts"] for worker in report["workers"])
        assert [gpu["device"] for gpu in report["unusable_gpus"]] == [1]
        assert tuple(client.render(small_job())["color"][12, 16]) == (200, 100, 50, 255)


@pytest.mark.parametrize(
    "node, behaviour, cause",
    [
        ("a", "closed", "no installed driver"),
        ("missing", "closed", "No such file"),
        ("a", "feeble", "lacks GL_"),
        ("a", "llvmpipe", "no driver"),
    ],
)
def test_a_gpu_that_is_passed_over_is_named_with_the_cause(machine, node, behaviour, cause):
    with Daemon(env=machine(("Acme9000", node, behaviour))) as daemon:
        report = status(daemon)
        (gpu,) = report["unusable_gpus"]
        assert report["software"] and len(report["workers"]) == 1
        assert gpu["name"].startswith("Acme9000") and f"/{node})" in gpu["name"]
        assert cause in gpu["cause"] and f"{gpu['name']}: {gpu['cause']}" in daemon.log()


def test_a_driver_that_crashes_on_the_second_gpu_leaves_the_first(machine):
    with Daemon(env=machine(("A", "a", "works"), ("B", "b", "crashes"))) as daemon:
        assert renderers(status(daemon)) == ["A"]


def test_a_chosen_gpu_that_cannot_be_opened_ends_the_daemon(machine):
    command = [BUILD / "deferd", "--port", "0", "--http-port", "0", "--device", "0"]
    env = machine(("Acme9000", "missing", "closed"))
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 1 and "Acme9000" in result.stderr
    assert "No such file" in result.stderr
