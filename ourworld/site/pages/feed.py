"""The Atom feed: an entry for each recent article, and then for each recent week."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from ourworld.results.findings import most_striking
from ourworld.results.sample import main_samples
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.pages import Card
from ourworld.site.context import Site
from ourworld.site.pages.weeks import week_finding
from ourworld.site.sentences import sample_sentences
from ourworld.site.text import plain

_WEEKS = _ARTICLES = 26
_FINDINGS = 3


def write_feed(site: Site, articles: Sequence[Card]) -> None:
    from feedgen.feed import FeedGenerator

    title, address = plain(site.settings.title) or "Results", site.settings.site.url

    def link(path: str) -> str:
        return address + path if address else paths.relative(path, paths.RESULTS)

    def identity(path: str) -> str:
        return uuid.uuid5(uuid.NAMESPACE_URL, (address or title) + path).urn

    feed = FeedGenerator()
    feed.id(identity(paths.HOME))
    feed.title(title)
    feed.author(name=title)
    feed.generator("ourworld")
    feed.language("en")
    feed.link([{"href": link(paths.HOME), "rel": "alternate"}, {"href": link(paths.FEED), "rel": "self"}])
    times = [*(sample.changed for sample in site.results.samples), *(_start_of(card.updated) for card in articles)]
    feed.updated(max(times, default=datetime.fromtimestamp(0, UTC)))
    for week, samples in list(site.weeks.items())[-_WEEKS:]:
        entry = feed.add_entry(order="prepend")
        entry.id(identity(paths.week(week)))
        entry.title(f"Week of {w.week_name(week)}")
        entry.link(href=link(paths.week(week)), rel="alternate")
        entry.updated(max(sample.changed for sample in samples))
        main = main_samples(samples) or samples
        striking = map(sample_sentences.whole_finding, most_striking(main)[:_FINDINGS])
        entry.summary(plain(" ".join([week_finding(samples), *striking])))
    for card in reversed(articles[:_ARTICLES]):
        entry = feed.add_entry(order="prepend")
        entry.id(identity(card.page))
        entry.title(plain(card.title))
        entry.author(name=plain(card.byline) or title)
        entry.link(href=link(card.page), rel="alternate")
        entry.published(_start_of(card.date))
        entry.updated(_start_of(card.updated))
        entry.summary(plain(card.summary))
    site.outputs.write(paths.FEED, feed.atom_str(pretty=True))


def _start_of(day: str) -> datetime:
    return datetime.fromisoformat(day).replace(tzinfo=UTC)
