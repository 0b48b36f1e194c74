"""What a word study draws next. A long list takes two weeks: a first look at every word, then a test of the best."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ourworld.column.folder import ColumnFolder
from ourworld.column.word_study import Screen
from ourworld.domain.names import MAIN, SampleKey
from ourworld.domain.weeks import quarter_of, week_before
from ourworld.results import Sample, load_results
from ourworld.results.word_studies import Study, studies_of


class Due(NamedTuple):
    key: SampleKey
    size: int
    screening: bool


def due_for_studies(column: ColumnFolder, keys: Sequence[SampleKey]) -> Iterator[Due]:
    """The samples that this week should start. Seeds come from the week, so a later week's are fresh."""
    samples = cache(lambda: load_results(column).samples)  # read only if a study is switched on
    for study in studies_of(column):
        topics = [topic for topic in study.subjects if topic not in column.settings.paused]
        if not topics or study.file.every == "never":
            continue
        for model in column.settings.models:
            own = [sample for sample in study.own(samples()) if sample.key.model == model]
            yield from _Rounds(study, model, topics, column.this_week, own, set(keys)).due(column.images_for(topics[0]))


class _Rounds(NamedTuple):
    """One model's part in a study. A round is the study's quarter or week."""

    study: Study
    model: str
    topics: list[str]
    week: str
    samples: list[Sample]
    taken: Collection[SampleKey]  # every key in the archive, even of a sample that cannot be read

    @property
    def round_of(self) -> Callable[[str], str]:
        return quarter_of if self.study.file.every == "quarter" else str

    def due(self, images: int) -> list[Due]:
        words, screen = self.study.file.words, self.study.file.screen(images)
        this_round = [sample for sample in self.samples if self._in_this_round(sample)]
        if screen is None:
            done = [sample for sample in this_round if not sample.header.screening]
            return self._missing(words, done, images, images, screening=False)
        screened = [sample for sample in self.samples if sample.header.screening]
        last = self.round_of(screened[-1].key.week) if screened else None
        screened = [sample for sample in screened if self.round_of(sample.key.week) == last]
        looked_at = [sample for sample in this_round if sample.header.screening]
        first_look = self._missing(words, looked_at, screen.first_look, images, screening=True)
        # A screen is finished before its test, and a test before the next round's screen.
        if looked_at and first_look:
            return first_look
        return self._tests(screened, screen) or first_look

    def _in_this_round(self, sample: Sample) -> bool:
        return self.round_of(sample.key.week) == self.round_of(self.week)

    def _tests(self, screened: Sequence[Sample], screen: Screen) -> list[Due]:
        recent = [sample for sample in screened if sample.key.week >= week_before(self.week)]
        if not screened or any(each.summary.uncoded or each.summary.missing for each in recent):
            return []
        later = [sample for sample in self.samples if sample.key.week > screened[0].key.week]
        tested = [sample for sample in later if not sample.header.screening]
        words = self.study.shortlist(screened, screen.places)
        return self._missing(words, tested, screen.test, screen.test, screening=False)

    def _missing(
        self, words: Sequence[str], done: Sequence[Sample], size: int, main_size: int, *, screening: bool
    ) -> list[Due]:
        """The samples that these words lack, with a `main`: a word is compared only with one of its own week."""
        # A week has one `main` and one set of seeds, so it is for a screen or for a test, never both.
        if any(sample.header.screening != screening for sample in self.samples if sample.key.week == self.week):
            return []
        mains = {sample.key for sample in done if sample.key.variant == MAIN}
        paired = {
            (sample.key.topic, sample.key.variant) for sample in done if sample.key._replace(variant=MAIN) in mains
        }
        due = []
        for topic in self.topics:
            if wanted := [word for word in words if (topic, word) not in paired]:
                sizes = {MAIN: main_size} | dict.fromkeys(wanted, size)
                due += [Due(SampleKey(self.week, self.model, topic, name), n, screening) for name, n in sizes.items()]
        return [each for each in due if each.key not in self.taken]
