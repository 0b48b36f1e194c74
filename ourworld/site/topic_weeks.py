"""One topic's samples in one week, and all that is made from their pictures and codes, which is most of a build."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import as_completed
from contextlib import nullcontext
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.archive import Archive
from ourworld.column.folder import open_column
from ourworld.domain.names import SampleKey
from ourworld.results import Results, Sample
from ourworld.results.crossed_counts import keep_crossed_counts
from ourworld.results.pictures import Picture
from ourworld.results.sample import SampleSummary
from ourworld.site import workers
from ourworld.site.budget import Detail
from ourworld.site.context import Site, open_site
from ourworld.site.downloads import keep_rows
from ourworld.site.outputs import Part
from ourworld.site.pages import evidence, variants
from ourworld.site.sheets import ContactSheet, write_pictures
from ourworld.support.report import progress

Files = Mapping[SampleKey, list[str]]  # the names of the image files that this clone has

_SAMPLES_WORTH_WORKERS = 100  # fewer are done before other processes would have started


class TopicWeek(NamedTuple):
    """What its files are made from, besides its samples."""

    name: str
    files: Files
    detail: Detail
    neighbours: dict[str, evidence.Neighbours]  # by wording
    study: str | None


@dataclass(frozen=True)
class _HeldPictures(Results):
    """Reads each sample's pictures once, for its sheets, grids, rows and crossings."""

    _held: dict[SampleKey, list[Picture]] = field(default_factory=dict)

    def pictures(self, sample: Sample) -> list[Picture]:
        if sample.key not in self._held:
            self._held[sample.key] = super().pictures(sample)
        return self._held[sample.key]


def write_topic_weeks(site: Site, files: Files, details: Mapping[str, Detail]) -> None:
    """Writes the contact sheets, and the pages of single samples and of wordings. Fills in `site.sheets`."""
    every = list(_topic_weeks(site, files, details))
    samples = {each.name: [site.results.by_key[key] for key in each.files] for each in every}
    due = {each.name: each for each in every if not site.stands(each.name, samples[each.name], each)}
    with progress("Samples' pages", len(due)) if due else nullcontext(lambda: None) as advance:
        # A worker needs the edit lock to read the archive, so would wait for ever if this process held it.
        can_share = workers.COUNT > 1 and not site.results.archive.edit_lock.is_locked
        if can_share and len(due) > 1 and sum(len(each.files) for each in due.values()) >= _SAMPLES_WORTH_WORKERS:
            _share_out(site, due, advance)
        for each in every:
            sheets = site.part(each.name, samples[each.name], _write, each)
            site.sheets.update(zip(each.files, (ContactSheet(*sheet) for sheet in sheets), strict=True))
            if each.name in due:
                advance()


def _topic_weeks(site: Site, files: Files, details: Mapping[str, Detail]) -> Iterator[TopicWeek]:
    neighbours = evidence.neighbours_of(files)
    for (week, topic), keys in map_reduce(files, lambda key: (key.week, key.topic)).items():
        yield TopicWeek(
            f"{week} {topic}",
            {key: files[key] for key in keys},
            details[week],
            {key.variant: neighbours[key._replace(model="")] for key in keys},
            site.results.column.study_of(topic),
        )


def _write(site: Site, given: TopicWeek) -> list[ContactSheet]:
    site = replace(
        site, results=_HeldPictures(**{each.name: getattr(site.results, each.name) for each in fields(Results)})
    )
    on_page = Counter(key.variant for key, names in given.files.items() for _ in names)
    for key, sample in site.results.by_key.items():
        site.sheets[key] = ContactSheet([], 1, given.detail.enlarged)
        if given.files[key]:
            site.sheets[key] = write_pictures(site.outputs, site.results, sample, given.detail, on_page[key.variant])
        keep_rows(site.results, sample)
        keep_crossed_counts(site.results, sample)
    evidence.write(site, given.neighbours)
    variants.write(site, given.study)
    return list(site.sheets.values())


def _share_out(site: Site, due: dict[str, TopicWeek], advance: Callable[[], None]) -> None:
    """Has other processes make these parts. One that fails stays in `due`, to be made here, where it can say why."""
    results, outputs = site.results, site.outputs
    with workers.workers() as pool:
        jobs = {}
        for name, each in due.items():
            summaries = [results.by_key[key].summary for key in each.files]
            jobs[pool.submit(_write_apart, results.column.root, each, summaries, outputs.parts_of(name))] = name
        for job in (job for job in as_completed(jobs) if not job.exception()):
            parts, pages_written = job.result()
            outputs.adopt(parts)
            outputs.pages_written += pages_written
            del due[jobs[job]]
            advance()


@cache
def _open_archive(root: Path) -> Archive:
    return Archive(open_column(root))


def _write_apart(
    root: Path, given: TopicWeek, summaries: list[SampleSummary], known: dict[str, Part]
) -> tuple[dict[str, Part], int]:
    """In a worker: the parts as they now stand, and how many pages it wrote."""
    archive = _open_archive(root)
    samples = [Sample(key, summary, archive) for key, summary in zip(given.files, summaries, strict=True)]
    site = open_site(Results(archive.column, archive, samples, set(), [], []))
    site.outputs.adopt(known)
    site.part(given.name, samples, _write, given)
    return site.outputs.parts_of(given.name), site.outputs.pages_written
