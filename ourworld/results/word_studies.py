"""A word study's findings, corrected together; the shortlist from its screen; and all of a column's word findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.column.folder import ColumnFolder
from ourworld.column.word_study import WordStudy
from ourworld.domain.features import OTHER, traits_of
from ourworld.results.loading import Results
from ourworld.results.sample import Sample
from ourworld.results.variants import YOUNG, Measure, compare_wordings, pairs_with_main
from ourworld.results.words import WordFinding, ranked, variant_findings
from ourworld.scoring.comparisons import most_promising

OLD = "60+"
NOT_TESTED = "not tested"


class Study(NamedTuple):
    """A word study's file, with its name."""

    name: str
    file: WordStudy

    @property
    def title(self) -> str:
        return self.file.title_or(self.name)

    @property
    def subjects(self) -> dict[str, str]:
        """Each topic's subject."""
        return self.file.subjects_by_topic(self.name)

    def own(self, samples: Sequence[Sample]) -> list[Sample]:
        topics = self.subjects
        return [sample for sample in samples if sample.key.topic in topics]

    def findings(self, samples: Sequence[Sample]) -> list[WordFinding]:
        """Every tested word, share and model. The samples that screened the words have no say."""
        return self._compare([sample for sample in self.own(samples) if not sample.setup.screening])

    def untested(self, samples: Sequence[Sample], findings: Sequence[WordFinding]) -> dict[str, list[str]]:
        """By model, the words of which nothing can be said: screened out, or not yet drawn."""
        tested = {(each.word, each.comparison.model) for each in findings}
        words = list(dict.fromkeys(self.file.entry_of.values()))
        models = sorted({sample.key.model for sample in self.own(samples)})
        return {model: left for model in models if (left := [word for word in words if (word, model) not in tested])}

    def shortlist(self, screened: Sequence[Sample], places: int) -> list[str]:
        """From one model's screen, the words to draw afresh. A pool takes one place, and brings all its wordings."""
        import pandas as pd

        entry_of = self.file.entry_of
        promises: defaultdict[str, dict[Measure, float]] = defaultdict(dict)
        for each in self._compare(screened):
            if each.word in entry_of.values() and (strata := each.comparison.difference.strata):
                promises[each.word][each.comparison.measure] = float(strata.promise)
        if not promises:
            return []
        table = pd.DataFrame(list(promises.values()), index=list(promises))
        chosen = set(table.index[most_promising(table.to_numpy(), places)])
        return [word for word, entry in entry_of.items() if entry in chosen]

    def _compare(self, samples: Sequence[Sample]) -> list[WordFinding]:
        """Compares each word with no word.

        A word that has left the file stays, so that dropping one cannot flatter the rest.
        """
        entry_of = self.file.entry_of
        groups = map_reduce(
            pairs_with_main(samples),
            lambda pair: (entry_of.get(pair.first.key.variant, pair.first.key.variant), pair.first.key.model),
        )
        names, measures = sorted(groups), every_measure(samples)
        compared = zip(names, compare_wordings([groups[name] for name in names], lambda _: measures), strict=True)
        return [WordFinding(word, "", comparison, self.name) for (word, _), own in compared for comparison in own]


def every_measure(samples: Sequence[Sample]) -> list[Measure]:
    """Each category that anybody drawn falls in, but only one of a feature that has two."""
    counts: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for sample in samples:
        for feature, score in sample.scores.features.items():
            for share in score.breakdown or score.shares:
                counts[feature][share.category] += share.count
    measures = []
    for feature, own in counts.items():
        named = [category for category in own if category != OTHER]
        followed = traits_of(feature).followed
        if feature == "age":
            categories = [YOUNG, OLD]
        elif len(own) <= 2:
            categories = [followed] if followed in own else named[:1]
        else:
            categories = [category for category in named if category == followed or own[category] >= 0.5]
        measures += [Measure(feature, category) for category in categories]
    return measures


def studies_of(column: ColumnFolder) -> list[Study]:
    return [Study(name, file) for name, file in column.word_studies.items()]


def outside_studies(studies: Sequence[Study], samples: Sequence[Sample]) -> list[Sample]:
    """The samples of topics that have files of their own."""
    topics = {topic for study in studies for topic in study.subjects}
    return [sample for sample in samples if sample.key.topic not in topics]


def word_findings(results: Results, quarter: str | None = None) -> list[WordFinding]:
    """The findings of every study and every topic's variants, strongest first: in all weeks, or one quarter's.

    Those whose `found` is false are not clear, which is not to say that the word does nothing.
    """
    samples = [sample for sample in results.samples if quarter in (None, sample.quarter)]
    studies = studies_of(results.column)
    in_studies = (finding for study in studies for finding in study.findings(samples))
    return ranked([*variant_findings(outside_studies(studies, samples)), *in_studies])


def over_time(
    samples: Sequence[Sample], findings_of: Callable[[Sequence[Sample]], list[WordFinding]]
) -> dict[str, list[WordFinding]]:
    """Each quarter's own findings, or each week's while there is only one quarter. Empty if there is only one week."""
    tested = [sample for sample in samples if not sample.setup.screening]
    by_quarter = len({sample.quarter for sample in tested}) > 1
    periods = map_reduce(tested, lambda sample: sample.quarter if by_quarter else sample.key.week)
    return {period: findings_of(own) for period, own in periods.items()} if len(periods) > 1 else {}


def word_rows(results: Results) -> Iterator[dict[str, object]]:
    """The `words` table. A word that was not tested has one row for each model, with no figures."""
    findings = word_findings(results)
    yield from (finding.row() for finding in findings)
    for study in studies_of(results.column):
        yield from untested_rows(study, results.samples, [each for each in findings if each.study == study.name])


def untested_rows(study: Study, samples: Sequence[Sample], findings: Sequence[WordFinding]) -> list[dict[str, object]]:
    return [
        {"word": word, "model": model, "result": NOT_TESTED, "study": study.name}
        for model, words in study.untested(samples, findings).items()
        for word in words
    ]
