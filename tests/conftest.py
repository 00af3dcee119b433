import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from wire import ROOT, Daemon, JobError

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

DATA = os.environ.get("DEFERD_TEST_DATA")


@pytest.fixture(scope="session")
def data():
    """The folder of public models and reference images, which is the daemon's --assets."""
    if not DATA:
        pytest.skip("DEFERD_TEST_DATA is not set")
    return Path(DATA).resolve()


@pytest.fixture(scope="session")
def conda_python():
    """An interpreter that has the CONDA_PACKAGES of ./dev."""
    python = ROOT / "build-conda/bin/python"
    if not python.exists():
        pytest.skip("./dev test makes build-conda, if micromamba is installed")
    return python


@pytest.fixture(scope="session")
def daemon():
    with Daemon(*(["--assets", DATA] if DATA else [])) as running:
        yield running


@pytest.fixture
def client(daemon):
    with daemon.connect() as connection:
        yield connection


@pytest.fixture
def render(client):
    return client.render


@pytest.fixture
def refusal(render):
    """Renders a job that must fail, and returns its JobError."""

    def refuse(job, files=None):
        with pytest.raises(JobError) as caught:
            render(job, files)
        return caught.value

    return refuse
