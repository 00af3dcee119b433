import pytest

import deferd
from python_support import relay_to


@pytest.fixture
def server(daemon):
    with deferd.connect(f"127.0.0.1:{daemon.port}") as connected:
        yield connected


@pytest.fixture
def relay(daemon):
    with relay_to(daemon.port) as running:
        yield running
