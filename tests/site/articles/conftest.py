import pytest

from tests.harness.articles import LEADERS_W1, LEADERS_W2, SETTINGS, fill_two_quarters
from tests.harness.columns import new_column
from tests.harness.people import women
from tests.harness.simulator import Simulator
from tests.harness.topics import LEADERS


@pytest.fixture
def small(tmp_path):
    """One topic by one model: 8 women of 40 in the first week, and 2 in the second."""
    simulator = Simulator(new_column(tmp_path, {"leaders": LEADERS}, SETTINGS))
    simulator.add(LEADERS_W1, women(8))
    simulator.add(LEADERS_W2, women(2))
    return simulator


@pytest.fixture
def quarterly(tmp_path):
    return fill_two_quarters(tmp_path)
