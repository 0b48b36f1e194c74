"""A provider is one class and one entry in the registry."""

from pathlib import Path

import pytest

from ourworld.archive import Archive
from ourworld.column.folder import open_column
from ourworld.column.models import KINDS, Kind
from ourworld.generate.hosted import Answer, HostedModel
from tests.harness.pictures import flat_picture
from tests.harness.stand_ins import stand_in


class AcmeModel(HostedModel):
    package = "pillow"

    def _connect(self, revision):
        return {"style": "flat"}

    def _ask(self, request):
        return Answer("ok", flat_picture(self._key), revision="v7")


@pytest.fixture(autouse=True)
def acme(monkeypatch):
    monkeypatch.setitem(KINDS, "acme", Kind(f"{__name__}:AcmeModel", ("ACME_API_KEY",)))
    monkeypatch.setenv("ACME_API_KEY", "teal")


def test_a_registered_provider_is_estimated_drawn_with_and_recorded(column, monkeypatch):
    stand_in(monkeypatch)
    column.settings(images=2, models={"m": {"acme": "rocket-1", "concurrency": 1}})
    column.topic("t")
    assert "To generate: 2 images (2 paid)" in column.run("run", "--dry-run").stdout
    column.run("run")
    archive = Archive(open_column())
    (record,) = archive.records(archive.sample_keys())
    (made_by,) = record.made_by
    assert record.drawn_with == {"acme": "rocket-1"}
    assert (made_by.source, made_by.revision, made_by.settings) == ("rocket-1", "v7", {"style": "flat"})
    assert [file.read_bytes() for file in Path("archive").rglob("*.jpg")] == [flat_picture("teal")] * 2


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"acme": "rocket-1", "steps": 2}, "'steps' does not apply to acme models"),
        ({"acme": "rocket-1", "gemini": "banana"}, "'openai' or 'gemini' or 'acme'"),
        ({"acne": "rocket-1"}, "Did you mean 'acme'?"),
        ({"acme": ["rocket-1"]}, "acme: takes only one value"),
        ({"openai": "flux", "key_env": "ACME_API_KEY"}, "ACME_API_KEY is sent only to its own provider"),
    ],
)
def test_a_registered_providers_settings_are_checked_like_any_others(column, model, message):
    column.settings(models={"m": model})
    assert message in column.run("run", "--dry-run", status=1).stderr
