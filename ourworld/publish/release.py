"""Releasing the site, to a git branch or a folder."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from ourworld.archive import Archive
from ourworld.archive.events import Hold, Publication, Release, holds_week
from ourworld.archive.records import Decision, Retraction
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder, open_column
from ourworld.column.settings import Settings
from ourworld.domain.weeks import monday_of, week_of
from ourworld.publish.git import files_upstream, is_in_git
from ourworld.publish.manifest import (
    Manifest,
    decided_in,
    manifest_of,
    publication_of,
    refuse_to_go_back,
    refuse_to_lose_pictures,
)
from ourworld.publish.redirects import write_redirects
from ourworld.publish.targets import Target, has_no_destination, open_target
from ourworld.results import Results, load_results
from ourworld.site import Builder
from ourworld.site.articles.status import describe_articles
from ourworld.support.errors import OurworldError, raise_all
from ourworld.support.files import link_or_copy
from ourworld.support.report import Report, listed, plural

if TYPE_CHECKING:
    from ourworld.site import Built

_INCOMPLETE = "Nothing was published, since the site would be incomplete."


def open_to_publish(hold: Sequence[str], report: Report) -> ColumnFolder:
    """Opens the column. If a slip in its files prevents that, the holds are stored all the same."""
    try:
        return open_column()
    except OurworldError:
        if Path(SETTINGS_FILE).is_file():
            _store_holds(Archive(ColumnFolder(Path(), Settings(), {}, {})), hold, False, report)
        raise


def publish_site(
    column: ColumnFolder,
    hold: Sequence[str],
    release: Sequence[str],
    build_site: Builder,
    approve: Callable[[list[str]], bool],
    report: Report,
    *,
    dry_run: bool = False,
) -> None:
    """Builds and releases the site, if `approve` agrees to what will go out. A hold stands even if nothing does."""
    archive = Archive(column)
    unstored = _store_holds(archive, hold, dry_run, report)
    with archive.job(), open_target(column) as target:
        results, live = load_results(column), manifest_of(target)
        holds = archive.history.holds | {each.token: each.week for each in (*unstored, *_news_upstream(archive))}
        weeks = {*results.weeks, *(each.key.week for each in results.retractions), *release}
        holds |= {token: week for token in live.holds for week in weeks if holds_week(token, week)}
        released = {*archive.history.released, *live.released}
        released |= {token for token, week in holds.items() if week in release and week not in hold}
        held = {week for token, week in holds.items() if token not in released}

        raise_all(results.faults, _INCOMPLETE)
        refuse_to_go_back(live, results, target)
        going, out = results.without(held), results.published | live.published.weeks.keys()
        drafts = [week for week in going.weeks if week not in out]
        _refuse_unready(going, drafts)
        lines = [*_what_goes_out(going, drafts, held, held & out, target), *describe_articles(going, live.files)]
        if not approve(lines) or dry_run:
            return report.note("Nothing was published.")

        _store_publication(archive, live.published.beyond(archive.published))
        with _own_build(column, held, build_site) as (going, built, site):
            report.note(*built.warnings)
            raise_all([*going.faults, *built.problems], _INCOMPLETE)
            refuse_to_lose_pictures(live, built.pictures, going, target)
            write_redirects(site, live.files, archive.history.renames)
            publication = publication_of(going, built.pictures, built.articles)
            new = Manifest(
                pictures={str(sample.key): built.pictures.get(str(sample.key), 0) for sample in going.samples},
                published=archive.published.including([publication]),
                holds=sorted({*holds, *live.holds}),
                released=sorted(released),
            )
            _update_target(target, site, live, new, f"Publish {listed(drafts) or 'corrections'}")
        # The site has both already, so the next publication makes good a stop at this point.
        _store_publication(archive, publication)
        if tokens := sorted(released - archive.history.released):
            archive.add_event(Release(tokens=tokens))
        taken_off = any(new.pictures.get(key, 0) < count for key, count in live.pictures.items())
        if taken_off and (reason := target.why_history_stays()):
            report.note(f"Warning: {reason}")
    keep = "Commit and push" if is_in_git(column) else "Back up"
    return report.note(f"Published to {target}. {keep} archive/, which records what is out.")


def _store_holds(archive: Archive, weeks: Sequence[str], dry_run: bool, report: Report) -> list[Hold]:
    """Stores the holds before anything else can go wrong. Gives those that a dry run leaves unstored."""
    known = sorted({key.week for key in archive.sample_keys()}, reverse=True) if weeks else []
    holds, faults = [], []
    for week in weeks:
        if week in archive.published.weeks and week not in archive.history.held_weeks:
            faults.append(f"{week} is already published. To withdraw one of its samples, use 'ourworld retract'.")
        elif week not in known and week != archive.column.this_week:
            faults.append(f"{week} has no samples to hold back. The archive has: {listed(known)}.")
        else:
            holds.append(Hold(week=week))
    for hold in () if dry_run else holds:
        archive.add_event(hold)
        report.note(f"{hold.week} is held back until 'ourworld publish --release {hold.week}'.")
    raise_all(faults, "Nothing was published.")
    return holds if dry_run else []


def _news_upstream(archive: Archive) -> list[Hold]:
    """The holds that another clone has pushed. Its withholdings and retractions have to be pulled."""
    news = [archive.read_news(*file) for file in files_upstream(archive.column, archive.is_news).items()]
    if any(isinstance(each, Retraction) or (isinstance(each, Decision) and each.withholds) for each in news):
        raise OurworldError(
            "Another machine has withheld a picture or retracted a sample since this clone last pulled. "
            "Nothing was published. Run 'git pull', then publish again."
        )
    return [each for each in news if isinstance(each, Hold)]


def _store_publication(archive: Archive, publication: Publication) -> None:
    if publication != Publication():
        archive.add_event(publication)


@contextmanager
def _own_build(column: ColumnFolder, held: set[str], build_site: Builder) -> Iterator[tuple[Results, "Built", Path]]:
    """The results that go out, built, and a copy of their site that no other command can change."""
    archive, copy = Archive(column), column.work_folder / "publishing"
    shutil.rmtree(copy, ignore_errors=True)
    try:
        with column.site_lock:
            # Review goes on during the first build. If it saved anything, it waits for a second.
            for lock in (nullcontext(), archive.edit_lock):
                with lock:
                    decided, results = decided_in(archive), load_results(column, store=True)
                    built = build_site(going := results.without(held))
                    if decided == decided_in(archive):
                        break
            shutil.copytree(built.folder, copy, copy_function=link_or_copy)
            if len(going.samples) < len(results.samples):
                build_site(results)  # the columnist's own preview keeps its held weeks
        yield going, built, copy
    finally:
        shutil.rmtree(copy, ignore_errors=True)


def _refuse_unready(going: Results, drafts: list[str]) -> None:
    # Another machine's clock may already be in next week.
    if future := [week for week in drafts if week > week_of(monday_of(going.column.this_week) + timedelta(weeks=1))]:
        raise OurworldError(f"{listed(future)} has not begun. Retract its samples, or keep it back with --hold.")
    waiting = [sample for sample in going.samples if sample.summary.uncoded]
    if codable := [
        str(s.key) for s in waiting if any(not p.coded and going.image_file(s, p) for p in going.pictures(s))
    ]:
        raise OurworldError(
            f"{listed(codable, 3)}: not coded yet, so there are no verdicts to publish. "
            "Run 'ourworld run' first, or keep the week back with --hold."
        )


def _what_goes_out(
    going: Results, drafts: list[str], held: set[str], taken_down: set[str], target: Target
) -> list[str]:
    lines = [f"Publishing to {target}."]
    if has_no_destination(going.column):
        lines.append(
            "Copy that folder to any web host. For GitHub Pages instead, make the column a git repository with the "
            "remote 'origin', and publish again."
        )
    lines.append(f"New weeks going out: {', '.join(drafts) or 'none'}.")
    lines += [f"Held back: {', '.join(sorted(held))}."] if held else []
    lines += [
        f"{week} went out from a machine that did not know of its hold, so it is listed as withdrawn. "
        f"To leave it on the site, give --release {week}."
        for week in sorted(taken_down)
    ]
    lines += filter(None, [target.who_sees_the_column()])
    fresh = [sample for sample in going.samples if sample.key.week in drafts]
    provisional = [
        f"  {sample.key}: {feature} {score.test.verdict}{' (headline)' if score is sample.headline else ''}"
        for sample in fresh
        if not sample.summary.uncoded
        for feature, score in sample.scores.features.items()
        if score.test and score.test.provisional
    ]
    if provisional:
        lines += [
            f"{plural(len(provisional), 'provisional verdict')}, which 'ourworld review' can settle:",
            *provisional,
        ]
    if screened := going.screened_out(fresh):
        lines += ["Withheld by the screen, though counted. 'ourworld review' can clear them:"]
        lines += [f"  {line}" for line in screened]
    if bare := [str(s.key) for s in fresh if s.scores.drawn and not going.archive.image_names(s.key)]:
        lines.append(f"Going out without their pictures, which this clone lacks: {listed(bare, 3)}.")
    return lines + [
        f"Unfinished, until 'ourworld run' completes it: {s.key}"
        for s in fresh
        if s.summary.missing or s.summary.uncoded
    ]


def _update_target(target: Target, site: Path, old: Manifest, manifest: Manifest, message: str) -> None:
    folders = {Path(folder).relative_to(site).as_posix(): files for folder, _, files in os.walk(site)}
    names = sorted(f"{folder}/{name}".removeprefix("./") for folder, files in folders.items() for name in files)
    new = target.hashes_of(site, names)
    there = target.existing([*dict.fromkeys([*old.files, *new])])
    foreign = [name for name, found in there.items() if found not in (*old.files.get(name, ()), new.get(name))]
    if foreign:
        raise OurworldError(
            f"{target} has files that ourworld did not write, or that were edited since: {listed(foreign)}. "
            "Nothing was published. Move them away, or publish somewhere else."
        )
    ours = {name: [found] for name, found in new.items()}
    during = {name: [found[name] for found in (there, new) if name in found] for name in there | new}
    target.update(
        site,
        changed=[name for name in new if there.get(name) != new[name]],
        removed=[name for name in there if name not in new],
        manifests=[
            manifest.model_copy(update={"files": files}).model_dump_json(exclude={"history"}).encode()
            for files in (during, ours)
        ],
        message=message,
    )
