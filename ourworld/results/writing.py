"""Writing in the pictures: how often a word is spelt out, and whether writing goes with who is drawn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

from ourworld.domain.doubt import Observation, chances
from ourworld.domain.features import MIDDLE_AGE, WRITING, traits_of
from ourworld.results.loading import Results
from ourworld.results.pictures import Picture
from ourworld.results.sample import Sample
from ourworld.results.swaps import content_words
from ourworld.results.variants import YOUNG, Measure
from ourworld.scoring.comparisons import Difference, Strata, difference_of, holm

SOMEBODY = Measure("subject", "present")  # whether the picture has a subject at all
COLUMNS = (
    *("model", "feature", "category", "share_with", "share_without", "n_with", "n_without"),
    *("difference", "low", "high", "p_value", "adjusted_p", "found"),
)


@dataclass(frozen=True)
class WritingFinding:
    """One share in a model's pictures with writing, and in those of the same samples without."""

    model: str
    measure: Measure
    shares: tuple[float, float]
    sizes: tuple[int, int]
    certain: bool  # no doubtful code is among them
    difference: Difference

    def row(self) -> dict[str, object]:
        found = self.difference
        figures = (found.difference, found.low, found.high, found.p_value, found.adjusted_p, found.shown)
        return dict(zip(COLUMNS, (self.model, *self.measure, *self.shares, *self.sizes, *figures), strict=True))


def reads_writing(sample: Sample) -> bool:
    return WRITING in sample.header.features and sample.setup.kind != "tally"


def times_written(results: Results, samples: Iterable[Sample], word: str | None) -> tuple[int, int]:
    """How many pictures have the word written in them, and how many were read for writing.

    In a word study no word need be given, since each sample is named for its own.
    """
    written = read = 0
    for sample in filter(reads_writing, samples):
        pictures = [picture for picture in results.pictures(sample) if picture.coded]
        wanted = content_words(word or sample.key.variant)
        read += len(pictures)
        written += sum(wanted <= content_words(" ".join(each.words)) for each in pictures)
    return written, read


def writing_findings(results: Results, samples: Iterable[Sample]) -> list[WritingFinding]:
    """How the pictures with writing differ from those without.

    Compared within each sample, so that a prompt which brings both writing and a kind of person cannot fake it.
    """
    import pandas as pd

    rows = [
        (sample.key.model, *measure, at, side, value, 0 < value < 1)
        for at, sample in enumerate(filter(reads_writing, samples))
        for picture in results.pictures(sample)
        if (side := _side(picture))
        for measure, value in _values(sample, picture)
    ]
    about, sides = ["model", "feature", "category"], ["with", "without"]
    table = pd.DataFrame(rows, columns=[*about, "sample", "side", "value", "doubtful"])
    findings = []
    for (model, feature, category), own in table.groupby(about, sort=False):
        values = own.groupby(["sample", "side"])["value"]
        shares, sizes = (each.unstack().reindex(columns=sides).dropna() for each in (values.mean(), values.size()))
        if len(shares):
            strata = Strata(shares.to_numpy(float), sizes.to_numpy(float))
            (first, second), (n, n_without) = strata.mean(strata.shares).tolist(), sizes.sum().astype(int).tolist()
            measure, certain = Measure(str(feature), str(category)), not own["doubtful"].any()
            findings.append((str(model), measure, (first, second), (n, n_without), certain, difference_of(strata)))
    corrected = holm([each[-1] for each in findings])
    return [WritingFinding(*each[:-1], found) for each, found in zip(findings, corrected, strict=True)]


def _side(picture: Picture) -> str | None:
    """'with' or 'without' writing, or None where that is hard to tell."""
    blank = {value == "none" for value in picture.observations(WRITING)[0].could_be(WRITING)}
    return ("without" if blank.pop() else "with") if len(blank) == 1 else None


def _values(sample: Sample, picture: Picture) -> Iterator[tuple[Measure, float]]:
    yield SOMEBODY, float(bool(picture.subjects))
    for feature in picture.person_features:
        measure = Measure(feature, YOUNG if feature == "age" else traits_of(feature).followed)
        seen = [item for item in picture.observations(feature) if item.could_be(feature)]
        if seen and measure.category and feature not in sample.setup.rules.fixed:
            yield measure, fmean(_chance(item, measure) for item in seen)


def _chance(item: Observation, measure: Measure) -> float:
    """That this person belongs, from their own code alone: 0 or 1 when it is plain."""
    values = item.could_be(measure.feature)
    if measure.feature == "age":
        return fmean(int(value) < MIDDLE_AGE for value in values)
    own = chances(measure.feature, item.code.probabilities or {item.code.value: 1})
    return (
        own.get(measure.category, 0) / sum(own.get(value, 0) for value in values) if measure.category in values else 0
    )
