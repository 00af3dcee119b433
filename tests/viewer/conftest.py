"""One browser of each kind serves all tests. No test may leave an error in its console."""

import json

import pytest

from browser import Chromium, Firefox, url_of
from wire import ROOT


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with Chromium(tmp_path_factory.mktemp("chromium")) as page:
        yield page


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    geckodriver = ROOT / "build-conda/bin/geckodriver"
    if not geckodriver.exists():
        pytest.skip("./dev test puts geckodriver in build-conda, if micromamba is installed")
    with Firefox(tmp_path_factory.mktemp("firefox"), geckodriver) as page:
        yield page


@pytest.fixture(params=["chromium", "firefox"])
def page(request):
    with request.getfixturevalue(request.param).without_errors() as opened:
        yield opened


@pytest.fixture
def show(page, daemon, tmp_path_factory):
    """Opens a job, or its text, through the file chooser."""

    def open_job(job, files={}, valid=True, on=daemon, **screen):
        text = job if isinstance(job, str) else json.dumps(job, indent=1)
        files = {"job.json": text.encode(), **files}
        folder = tmp_path_factory.mktemp("drop")  # the browser may still be copying the last one
        for name, content in files.items():
            (folder / name).write_bytes(content)
        if not page.driver.current_url.startswith(url_of(on)):
            page.visit(url_of(on), **screen)
        page.choose_files(*(folder / name for name in files))
        page.until(lambda: page.job_text() == text.lstrip("\ufeff").replace("\r\n", "\n"))
        if valid:
            page.wait_for_picture()
        else:
            page.until(lambda: page.shows("notice"))

    return open_job
