import pytest
from huggingface_hub import constants, hf_api

from tests.harness.fake_hub import FakeHub
from tests.harness.tiny_pipeline import build_tiny_pipeline


@pytest.fixture(scope="module")
def one_thread():
    """On a busy machine, a tiny model's threads spend nearly all their time waiting for one another."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def tiny(one_thread, tmp_path_factory):
    return {"diffusers": str(build_tiny_pipeline(tmp_path_factory.mktemp("tiny"))), "steps": 2, "device": "cpu"}


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """A hub that serves the tiny pipeline, and an empty cache."""
    with FakeHub(tiny["diffusers"]) as server:
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(hf_api.api, "endpoint", server.address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield server
