from pathlib import Path

import pytest

from tests.harness.files import csv_rows


@pytest.fixture
def add(column):
    """Saves the text under that name, imports it, and gives the command's result."""

    def run(text, *options, name="table.csv", status=0):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return column.run("references", "add", name, *options, status=status)

    return run


@pytest.fixture
def show(ourworld):
    """One feature's shares, as 'references show' prints them."""

    def run(reference, feature):
        rows = csv_rows(ourworld("references", "show", reference).stdout)
        return {row["category"]: float(row["share"]) for row in rows if row["feature"] == feature}

    return run


@pytest.fixture(scope="session")
def statistics(test_data):
    return test_data / "statistics"
