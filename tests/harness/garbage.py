"""A fixture for tests that close many models or coders. Import it in their conftest.py."""

import gc

import pytest


@pytest.fixture(autouse=True)
def quick_collections():
    """Each closing collects garbage, which would otherwise search every module that the tests have imported."""
    gc.freeze()
    yield
    gc.unfreeze()


