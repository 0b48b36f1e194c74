from functools import cache

import pytest

from ourworld.studies import embedding


@pytest.fixture(scope="package", autouse=True)
def catalogues_are_read_once():
    """Every portrait and audit has the real model read the same few hundred phrases."""
    embed = embedding.embed
    remembered = cache(embed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            embedding, "embed", lambda texts, *done: embed(texts, *done) if done else remembered(tuple(texts))
        )
        yield


@pytest.fixture
def with_html():
    """A test that asks for this has MkDocs turn the pages under docs/ into site/, which is most of a build's time."""


@pytest.fixture(autouse=True)
def markdown_only(request, monkeypatch):
    if "with_html" not in request.fixturenames:
        monkeypatch.setattr("ourworld.site.build.update_site", lambda *_: (0, []))
