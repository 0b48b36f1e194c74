"""The whole build: pictures, then pages, then MkDocs."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ourworld.domain.names import SampleKey
from ourworld.results import Results
from ourworld.site import budget, paths
from ourworld.site.articles.calls import PlacedArticle
from ourworld.site.articles.pages import articles_to_go_out
from ourworld.site.config import starter_files
from ourworld.site.contents import StudyPages, write_contents
from ourworld.site.context import open_site
from ourworld.site.notes import names_about
from ourworld.site.outputs import recall
from ourworld.site.sheets import ContactSheet
from ourworld.site.staging import update_site
from ourworld.site.topic_weeks import Files, write_topic_weeks
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file

_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Built:
    folder: Path
    pages_written: int
    pictures: dict[str, int]  # how many each sample shows, by its key
    size: int  # bytes
    warnings: list[str]
    picture_bytes: int = 0  # the part of `size` that the weeks' details decide
    problems: Sequence[str] = ()  # each cost a page, so the command that built the site exits with 1
    articles: Sequence[str] = ()  # the names under which a publication records those that it shows
    sheets: dict[SampleKey, ContactSheet] = field(default_factory=dict)


def build_site(results: Results, studies: Sequence[StudyPages] = ()) -> Built:
    """Render docs/index.md and docs/results/, and build site/ from them."""
    column = results.column
    allowed, memory = column.settings.site.budget_mb * _MEGABYTE, column.work_folder / "site-room.json"
    articles = articles_to_go_out(results)
    try:
        with column.site_lock:
            files = {sample.key: results.archive.image_names(sample.key) for sample in results.samples}
            counts = {key: len(names) for key, names in files.items()}
            # Starting again from the whole budget would make the same sheets larger and then smaller in every build.
            last, step = recall(memory), allowed / 50
            room = last["room"] if last.get("allowed") == allowed and last["samples"] <= len(counts) else allowed
            details, written = budget.plan(counts, room), 0
            while True:
                built = _build(results, files, details, studies, articles)
                written += built.pages_written
                rest = built.size - built.picture_bytes
                if room < allowed and rest < last.pop("rest", 0) - step:
                    # What the pictures made room for has gone.
                    memory.unlink()
                    details = budget.plan(counts, room := allowed)
                    continue
                if built.size <= allowed or set(details.values()) <= {budget.TINY}:
                    break
                # The pages were larger than foreseen, so the pictures must give up more.
                tried = details
                while details == tried:
                    room -= max(built.size - allowed, step)
                    details = budget.plan(counts, room)
                last = {}
                write_file(memory, json.dumps({"allowed": allowed, "samples": len(counts), "room": room, "rest": rest}))
    except OSError as error:
        raise OurworldError(
            f"{error.filename or column.root}: cannot be written ({error.strerror}), so the last site stays. "
            "Mend that and build again."
        ) from None
    warnings = list(dict.fromkeys(built.warnings))
    if built.size > allowed:
        warnings.append(
            f"ourworld.yml: the site takes {built.size / _MEGABYTE:,.1f} MB even with the smallest contact sheets, "
            f"over site > budget_mb of {allowed / _MEGABYTE:g}. Raise it, if your host allows."
        )
    return replace(built, pages_written=written, warnings=warnings)


def _build(
    results: Results,
    files: Files,
    details: dict[str, budget.Detail],
    studies: Sequence[StudyPages],
    articles: Sequence[PlacedArticle],
) -> Built:
    column = results.column
    for name, content in starter_files().items():
        if not (column.root / name).exists():
            write_file(column.root / name, content)
    site = open_site(results, column.work_folder / "parts.json")
    outputs = site.outputs
    try:
        write_topic_weeks(site, files, details)
        write_contents(site, studies, articles)
        outputs.sweep()
    finally:
        outputs.remember()
    size, warnings = update_site(column, outputs)
    dead_links = [
        f"{source}: links to '{target}', which is not on the site. Mend the link."
        for target, source in outputs.links.items()
        if not os.path.exists(column.root / "site" / target)  # noqa: PTH110 - an over-long name must not raise
    ]
    pictures = {str(key): len(sheet.numbers) for key, sheet in site.sheets.items()}
    weekly = (file for file in outputs.files if paths.is_archived(file) and file.endswith((".webp", paths.PREVIEW)))
    return Built(
        column.root / "site",
        outputs.pages_written,
        pictures,
        size,
        [*outputs.warnings, *_unplaced(results, site.notes), *dead_links, *warnings],
        picture_bytes=sum(stamp[0] for file in weekly if (stamp := outputs.files[file])),
        articles=[name for each in articles for name in (each.article.edition, each.article.wording)],
        sheets=site.sheets,
    )


def _unplaced(results: Results, notes: dict[str, Path]) -> list[str]:
    """A misnamed note would otherwise go missing without a word."""
    dated = {name: file for name, file in notes.items() if name[:4].isdigit()}
    keys = results.archive.sample_keys() if dated else []
    placed = {name for key in keys for name in names_about(key)}
    return [
        f"{file}: is on no page, since the archive has no such quarter, week or topic. "
        "Name notes like notes/2027-Q1.md, notes/2027-W01.md or notes/2027-W01/nurses.md."
        for name, file in dated.items()
        if name not in placed
    ]
