"""What `status` and `publish` say of the articles. It draws nothing, so it is quick."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ourworld.results import Results
from ourworld.site import paths
from ourworld.site.articles.files import FOLDER, find_articles, read_article, says_draft
from ourworld.support.errors import OurworldError
from ourworld.support.report import joined, listed, plural

if TYPE_CHECKING:
    from ourworld.site.articles.calls import PlacedArticle


class Survey(NamedTuple):
    drafts: list[Path]
    placed: list["PlacedArticle"]  # all but the drafts, newest first
    faults: list[str]  # of those that are not drafts


def survey(results: Results) -> Survey:
    found, files = Survey([], [], []), find_articles(results.column.root)
    if not files:
        return found
    from ourworld.site.articles.calls import place_calls
    from ourworld.site.articles.pinning import Known

    known, pages = Known(results), dict[str, Path]()
    for file in files:
        try:
            if (twin := pages.setdefault(paths.article(file.stem).casefold(), file)) != file:
                raise OurworldError(f"{file}: would have the same address as {twin}. Rename one.")
            if says_draft(file) or (article := read_article(file)).about.draft:
                found.drafts.append(file)
            else:
                found.placed.append(place_calls(article, known))
        except OurworldError as error:
            found.faults.append(str(error))
    found.placed.sort(key=lambda each: (each.article.about.date, each.article.about.week or ""), reverse=True)
    return found


def faults_of_drafts(results: Results) -> list[str]:
    """In their front matter and the names in their calls."""
    faults = []
    for file in filter(says_draft, find_articles(results.column.root)):
        from ourworld.site.articles.calls import place_calls
        from ourworld.site.articles.pinning import Known

        try:
            place_calls(read_article(file), Known(results))
        except OurworldError as error:
            faults.append(str(error))
    return faults


def article_status(results: Results) -> Iterator[tuple[str, str, str | None]]:
    """A label, a message and the command to run next, for each thing that waits on the columnist."""
    drafts, placed, faults = survey(results)
    for fault in faults:
        yield "Article", fault.splitlines()[0], "ourworld build"
    for each in placed:
        name, saved = _name(each.article.file), datetime.fromtimestamp(each.article.file.stat().st_mtime, UTC)
        changed = (use.call.line for use in each.uses if any(fix.time > saved for fix in use.corrections))
        if lines := list(map(str, dict.fromkeys(changed))):
            said = f"a correction has changed what it shows on {'lines' if lines[1:] else 'line'} {listed(lines)}"
            yield "Reread", f"{name}: {said}. Reread the prose, and save it if it still holds.", None
        if each.held:
            yield "Held back", f"{name}, which uses {joined(each.held)}.", None
    if waiting := _new_or_edited(results, placed):
        yield "Unpublished", f"{listed(waiting)}.", "ourworld publish"
    if drafts:
        yield "Drafts", f"{listed(list(map(_name, drafts)))}. 'ourworld serve' shows them.", None


def describe_articles(going: Results, live_files: Collection[str]) -> list[str]:
    """For the columnist to approve. `live_files` are those of the site as it is now published."""
    drafts, placed, _ = found = survey(going)
    if found.faults:
        raise OurworldError("\n".join([*found.faults, "Nothing was published."]))
    lines = [f"Articles going out: {listed(new)}."] if (new := _new_or_edited(going, placed)) else []
    if unfinished := [_name(each.article.file) for each in placed if each.article.to_dos and not each.held]:
        lines.append(f"Still marked TODO, which readers do not see: {listed(unfinished)}.")
    lines += [f"Held back with {joined(each.held)}: {_name(each.article.file)}." for each in placed if each.held]
    if drafts:
        lines.append(f"Staying off the site, {plural(len(drafts), 'draft')}: {listed(list(map(_name, drafts)))}.")
    recorded = {name.partition(" ")[0] for name in going.archive.published.articles}
    gone = recorded - {each.article.page for each in placed if not each.held}
    if coming_down := sorted(page for page in gone if f"{page}index.html" in live_files):
        lines.append(f"Articles coming off the site: {listed(coming_down)}.")
    return lines


def _new_or_edited(results: Results, placed: list["PlacedArticle"]) -> list[str]:
    out = results.archive.published.articles
    return [_name(each.article.file) for each in placed if not each.held and each.article.wording not in out]


def _name(file: Path) -> str:
    return f"{FOLDER}/{file.name}"
