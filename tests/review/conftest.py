from contextlib import ExitStack

import pytest

from ourworld.column.folder import open_column
from ourworld.domain.names import EVERYTHING
from ourworld.review.samples import ReviewSamples
from ourworld.review.server import serving
from tests.harness.browser import launched
from tests.harness.columns import new_column
from tests.harness.review import AUTHOR, TOPICS, Api, ReviewPage
from tests.harness.simulator import Simulator


@pytest.fixture(scope="package")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def simulator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Simulator(new_column(tmp_path, TOPICS, "min_images: 4\n"))


@pytest.fixture
def servers():
    """Closing this stops every server that the test has started."""
    with ExitStack() as started:
        yield started


@pytest.fixture
def serve(simulator, servers):
    """Starts the server on the column as it then is, and gives its address."""
    return lambda selection=EVERYTHING: servers.enter_context(
        serving(ReviewSamples(open_column(simulator.root), selection), AUTHOR)
    )


@pytest.fixture
def connect(serve):
    return lambda *selection: Api(serve(*selection))


@pytest.fixture
def open_review(serve, page):
    return lambda on=page, **options: ReviewPage(on, serve(), **options)
