"""The pages of the articles that may go out, and their list."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ourworld.domain.names import SampleKey
from ourworld.results import Results, Sample
from ourworld.results.findings import most_striking
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.body import body_of
from ourworld.site.articles.calls import FIGURES, PlacedArticle
from ourworld.site.articles.status import survey
from ourworld.site.context import Site
from ourworld.site.outputs import MARK, MARK_TEXT, is_generated
from ourworld.support.errors import OurworldError, raise_all


class Card(NamedTuple):
    """An article as the front page, the feed and the list show it."""

    page: str
    title: str
    summary: str
    byline: str
    date: str  # in ISO form
    updated: str  # that, or the day of its latest correction
    pictures: SampleKey | None


def articles_to_go_out(results: Results) -> list[PlacedArticle]:
    """Newest first, without drafts and those that use a held week. Raises the faults of any that is not a draft."""
    found = survey(results)
    raise_all(found.faults, "The last site stays.")
    return [each for each in found.placed if not each.held]


def write_articles(site: Site, articles: Sequence[PlacedArticle]) -> list[Card]:
    _clear_the_way(site.outputs.docs, articles)
    cards = []
    for each in articles:
        samples = [sample for key in each.keys if (sample := site.results.by_key.get(key))]
        card = Card(*site.part(each.article.page, samples, _write_for_readers, each))
        _sweep(site, each.article.page)
        cards.append(card._replace(pictures=card.pictures and SampleKey(*card.pictures)))
        if lines := [str(to_do.line) for to_do in each.article.to_dos]:
            where = f"{'lines' if lines[1:] else 'line'} {w.joined(lines)}"
            site.outputs.warnings.append(f"{each.article.file}: still says TODO on {where}, which readers do not see.")
    if cards:
        about = "The column’s own pieces, with the results placed in them."
        site.index(paths.ARTICLE_LIST, "articles.md", "Articles", about, cards=cards)
    return cards


def write_article(
    site: Site, placed: PlacedArticle, memory: Path, banner: str = "", *, is_preview: bool = False
) -> Card:
    """A `banner` says why readers are not shown it. A preview also shows the places that are marked TODO."""
    article, about = placed.article, placed.article.about
    body, pictured = body_of(site, placed, memory, to_dos=is_preview), _pictured(site, placed)
    byline = about.byline or site.settings.title
    site.page(
        article.page,
        "article.md",
        about.title,
        body.summary,
        preview=None if is_preview else pictured,
        about=about,
        byline=byline,
        body=body,
        banner=banner,
    )
    updated = max([about.date, *(each.time.date() for use in placed.uses for each in use.corrections)])
    pictures = pictured[0].key if pictured else None
    return Card(article.page, about.title, body.summary, byline, str(about.date), str(updated), pictures)


def _write_for_readers(site: Site, placed: PlacedArticle) -> Card:
    site.outputs.write(placed.article.page + MARK, MARK_TEXT)
    return write_article(site, placed, site.results.column.work_folder / f"{placed.article.page}calls.json")


def _pictured(site: Site, placed: PlacedArticle) -> list[Sample]:
    """The samples of its first grid; or else those with pictures, of its latest week."""
    grids = [use for use in placed.uses if use.call.name in ("grid", "pair")]
    for uses in (*([use] for use in grids), [use for use in placed.uses if use.call.name in FIGURES], placed.uses):
        keys = {key for use in uses for key in use.placed.keys if key in site.sheets and site.sheets[key].numbers}
        if latest := max((key.week for key in keys), default=None):
            return most_striking([site.results.by_key[key] for key in sorted(keys) if key.week == latest])
    return []


def _sweep(site: Site, page: str) -> None:
    """Removes the files of figures that the article no longer has."""
    for file in (site.outputs.docs / page).iterdir():
        if page + file.name not in site.outputs.files:
            file.unlink()


def _clear_the_way(docs: Path, articles: Sequence[PlacedArticle]) -> None:
    """Removes the pages of articles that are gone. People's own pages in docs/articles/ are never touched."""
    wanted = {docs / each.article.page: each.article for each in articles}
    for folder, article in wanted.items():
        for own in (folder, folder.with_name(f"{folder.name}.md")):
            if own.exists() and not is_generated(own):
                raise OurworldError(f"{article.file}: would take the address of {own}. Rename one of them.")
    for folder in (docs / paths.ARTICLES).glob("*/"):
        if folder not in wanted and is_generated(folder):
            shutil.rmtree(folder)
