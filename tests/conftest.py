import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.harness.browser import launched, watched_page
from tests.harness.columns import ColumnUnderTest, new_column
from tests.harness.commands import run_ourworld
from tests.harness.fake_providers import FakeOpenAI

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# As the command does. By default, importing the libraries sets off a dozen full collections.
gc.set_threshold(50_000)

SLOWEST = ("test_coder.py", "test_browser.py", "test_building.py", "test_pages.py", "test_close_reading.py")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OURWORLD_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut would show the difference, and each wait is longer than the write."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: None)
        yield


@pytest.fixture(autouse=True)
def quick_collections():
    """Closing a model or a coder collects garbage, which would otherwise search every module that was imported."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("OURWORLD_TEST_DATA")
    if not folder:
        pytest.skip("needs the test data: set OURWORLD_TEST_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture
def ourworld(tmp_path, monkeypatch):
    """Runs the command line in a temporary folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    return run_ourworld


@pytest.fixture
def column(ourworld):
    """An empty column in the working folder."""
    return ColumnUnderTest(new_column(Path(), []))


# Not for the whole session: while Playwright runs, it holds the thread's event loop.
@pytest.fixture(scope="module")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """A desktop page. The test fails on any console error, uncaught exception or failed request."""
    with watched_page(chromium) as opened:
        yield opened


@pytest.fixture
def server():
    """A stand-in for a hosted model, which needs no torch."""
    with FakeOpenAI() as running:
        yield running


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell starts background jobs with Ctrl-C ignored, and the tests that press it would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that hosted models wait before asking again. No time passes."""
    asked = []
    monkeypatch.setattr("ourworld.generate.stream.Backlog.wait", lambda _, seconds: asked.append(seconds) or True)
    return asked
