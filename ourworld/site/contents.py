"""Everything that the site holds."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ourworld.site import paths
from ourworld.site.articles.calls import PlacedArticle
from ourworld.site.articles.pages import write_articles
from ourworld.site.config import INHERITED, inherited_config
from ourworld.site.context import Site
from ourworld.site.downloads import write_downloads
from ourworld.site.pages import (
    about,
    comparisons,
    front,
    models,
    quarters,
    topics,
    tracking,
    weeks,
    words,
)
from ourworld.site.pages.feed import write_feed
from ourworld.site.previews import preview

_HERE = Path(__file__).parent


class Entry(NamedTuple):
    """A study's page, as the list of studies shows it."""

    path: str
    title: str
    finding: str


StudyPages = Callable[[Site], list[Entry]]


def write_contents(site: Site, studies: Sequence[StudyPages], articles: Sequence[PlacedArticle]) -> None:
    """Writes everything but what `write_topic_weeks` has."""
    for pages in (weeks, quarters, topics, models, comparisons, words, tracking, about):
        pages.write(site)
    cards = write_articles(site, articles)
    front.write(site, cards)
    write_downloads(site)
    site.part(paths.FEED, site.results.samples, write_feed, cards)
    entries = [Entry(*entry) for write_pages in studies for entry in write_pages(site)]
    if entries:
        site.index(paths.STUDIES, "list.md", "Studies", "Longer pieces that go past the weekly test.", entries=entries)
    menu = {
        "Latest": paths.HOME,
        **({"Articles": paths.ARTICLE_LIST} if cards else {}),
        "Scorecards": paths.QUARTERS,
        "Topics": paths.TOPICS,
        "Models": paths.MODELS,
        "Words": paths.WORDS,
        "80-20": paths.TRACKING,
        **({"Studies": paths.STUDIES} if entries else {}),
        "Archive": paths.WEEKS,
        "Method": paths.METHOD,
        "Data": paths.DATA,
    }
    config = inherited_config(site.results.column, menu)
    site.part(INHERITED, [], _write_config, config)
    site.part(paths.ASSETS, [], _write_assets)


def _write_config(site: Site, config: str) -> None:
    site.outputs.write(INHERITED, config)


def _write_assets(site: Site) -> None:
    assets = _HERE / "assets"
    for bundle in ("css", "js"):
        sources = sorted(assets.glob(f"*.{bundle}"))
        site.outputs.write(f"{paths.ASSETS}site.{bundle}", b"\n".join(source.read_bytes() for source in sources))
    site.outputs.write(f"{paths.ASSETS}icon.svg", (assets / "icon.svg").read_bytes())
    site.outputs.write(f"{paths.THEME}overrides/main.html", (assets / "main.html").read_bytes())
    site.outputs.write(paths.ASSETS + paths.PREVIEW, preview("", site.settings.title, front.ABOUT))
