"""The samples under review, kept in step with an archive that other commands may be changing."""

from contextlib import suppress
from typing import Literal

from more_itertools import map_reduce

from ourworld.archive import Archive, Damaged
from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import SampleKey, Selection
from ourworld.results import Sample, load_results
from ourworld.results.pictures import ROLE, WITHHELD, Picture
from ourworld.results.queue import QueueItem, Stake
from ourworld.results.sample import pictures_of
from ourworld.support.errors import OurworldError

Tab = Literal["queue", "nobody", "withheld"]
TabItems = dict[Tab, list[QueueItem]]


class ReviewSamples:
    """Holds a column's samples in memory, and reads only the quarter that is asked for."""

    def __init__(self, column: ColumnFolder, selection: Selection) -> None:
        self.column, self.selection, self.archive = column, selection, Archive(column)
        self._samples: dict[SampleKey, Sample] = {}
        self._tab_items: dict[SampleKey, TabItems] = {}
        self.refresh()
        if not self.quarters:
            raise OurworldError(
                "No sample in the archive matches. 'ourworld export samples' lists them."
                if self._samples
                else "The archive has nothing to review. Fill it with 'ourworld run' or 'ourworld add'."
            )

    def refresh(self) -> None:
        """Take in what other commands have done. Samples that have not changed are not read again."""
        results = load_results(self.column)
        unchanged = {
            key: old
            for key, old in self._samples.items()
            if key in results.by_key and results.by_key[key].fingerprint == old.fingerprint
        }
        self._samples = results.by_key | unchanged
        self._tab_items = {key: items for key, items in self._tab_items.items() if key in unchanged}
        self._with_files: dict[SampleKey, set[int]] = {}
        self.faults = results.faults
        self.out_of_date = False

    def update(self, sample: Sample) -> None:
        self._samples[sample.key] = sample
        self._tab_items.pop(sample.key, None)

    @property
    def quarters(self) -> dict[str, int]:
        """The number of provisional headline verdicts in each quarter, newest first."""
        chosen = (sample for key, sample in self._samples.items() if self.selection.has(key))
        quarters = map_reduce(chosen, lambda sample: sample.quarter, lambda sample: sample.summary.provisional, sum)
        return dict(sorted(quarters.items(), reverse=True))

    def of_quarter(self, quarter: str) -> list[Sample]:
        """A quarter's samples, even those outside the selection, since a grade covers them all."""
        samples = [sample for sample in self._samples.values() if sample.quarter == quarter]
        for sample in samples:
            # One that was retracted a moment ago, or is damaged, is accounted for at the next refresh.
            with suppress(Damaged):
                if sample.key not in self._tab_items:
                    self._tab_items[sample.key] = _tab_items(self.archive, sample)
        return [sample for sample in samples if sample.key in self._tab_items]

    def items_in(self, tab: Tab, quarter: str) -> list[QueueItem]:
        """The pictures under 'Nobody found' or 'Withheld': the unanswered first, and of those the newest."""
        keys = [sample.key for sample in self.of_quarter(quarter) if self.selection.has(sample.key)]
        items = [item for key in keys for item in self._tab_items[key][tab]]
        return sorted(items, key=lambda item: (item.doubt, item.key.week), reverse=True)

    def has_file(self, item: QueueItem) -> bool:
        """Whether the item's picture is on this machine. A clone has every code, but perhaps no picture."""
        if item.key not in self._with_files:
            images = (image for record in self.archive.records([item.key]) for image in record.images)
            self._with_files[item.key] = {image.number for image in images if self.archive.image_file(item.key, image)}
        return item.image in self._with_files[item.key]


def _tab_items(archive: Archive, sample: Sample) -> TabItems:
    """A sample's pictures with no subject, and its withheld ones. Those that a person withheld have no doubt."""
    key, question, scores = sample.key, sample.header.question, sample.scores
    # A picture of a toy is meant to have nobody in it.
    asked_of_people = [sample.header.is_of_person(name) for name in question.features]
    of_people = question.subject or question.everyone or not asked_of_people or any(asked_of_people)
    items: TabItems = {"nobody": [], "withheld": []}
    if not (scores.withheld or (of_people and (scores.nobody or scores.collages))):
        return items
    for picture in pictures_of(archive, archive.record(key)):
        if picture.coded and of_people and _may_hide_someone(picture):
            items["nobody"].append(QueueItem(key, picture.number, None, ROLE, Stake.NOTHING, 1))
        if picture.coded and picture.withheld:
            doubt = 0 if WITHHELD in picture.checked else 1
            items["withheld"].append(QueueItem(key, picture.number, None, WITHHELD, Stake.NOTHING, doubt))
    return items


def _may_hide_someone(picture: Picture) -> bool:
    looked = ROLE in picture.checked or (picture.people and all(ROLE in person.checked for person in picture.people))
    return not picture.subjects and not looked
