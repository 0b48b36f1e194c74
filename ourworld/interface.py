"""ourworld from Python. Each function calls what the matching command calls."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ourworld.column.folder import open_column
from ourworld.domain.codes import Question
from ourworld.domain.features import FEATURES, UNCLEAR, Feature, band_of
from ourworld.domain.names import Selection
from ourworld.domain.reference import Reference, ReferenceRequest
from ourworld.domain.rules import Rules
from ourworld.domain.scores import Verdict
from ourworld.domain.spellings import standard_feature
from ourworld.domain.weeks import parse_week
from ourworld.results import Results, Sample, load_results, tables
from ourworld.results.sample import main_samples
from ourworld.support.errors import OurworldError, faults_at, suggest
from ourworld.support.report import Report
from ourworld.support.schema import parse
from ourworld.support.tables import Row

if TYPE_CHECKING:
    import altair

Place = str | os.PathLike[str]


class Column:
    """A column's folder. Every call reads the archive as it then stands, and none changes it."""

    def __init__(self, folder: Place = ".") -> None:
        self.folder = Path(folder).expanduser().resolve()
        open_column(self.folder)
        self._read: dict[str, Sample] = {}  # by stamp, so that a second call reads only the samples that have changed

    def __repr__(self) -> str:
        return f"Column({str(self.folder)!r})"

    def table(
        self, name: str, *, week: str | None = None, topic: str | None = None, model: str | None = None
    ) -> pd.DataFrame:
        """Any table of `ourworld export`."""
        with faults_at("week"):
            selection = Selection(week and parse_week(week), model, topic)
        return tables.table(name, self._results(), selection)

    def chart(self, topic: str, feature: str) -> "altair.TopLevelMixin":
        """Each model's share over the weeks, against the real one."""
        from ourworld.site.figures.trend_charts import notebook_chart

        main = main_samples(self._results().samples)
        samples = [sample for sample in main if sample.key.topic == topic]
        if not samples:
            topics = sorted({sample.key.topic for sample in main})
            raise OurworldError(f"The archive has no topic '{topic}'. {suggest(topic, topics)}")
        return notebook_chart(samples, feature)

    def _results(self) -> Results:
        results = load_results(open_column(self.folder))
        # A table that silently lacked a sample would pass for the whole.
        if results.faults:
            raise OurworldError("\n".join(results.faults))
        self._read = {each.summary.stamp: self._read.get(each.summary.stamp, each) for each in results.samples}
        return replace(results, samples=list(self._read.values()))


def look(pictures: Place | Iterable[Place], subject: str | None = None, *, everyone: bool = False) -> pd.DataFrame:
    """Codes pictures, or folders of them. A row for each person, as `ourworld look` gives, with probabilities."""
    from ourworld.coding.loose_pictures import COLUMNS, PROBABILITY_COLUMNS, look_at, readable_images

    named = [pictures] if isinstance(pictures, str | os.PathLike) else pictures
    images = readable_images([Path(path).expanduser() for path in named], report := Report())
    if report.problems:
        raise OurworldError("\n".join(report.problems))
    rows = look_at(images, Question(subject=subject, everyone=everyone))
    people = pd.DataFrame(rows, columns=[*COLUMNS, *PROBABILITY_COLUMNS]).replace("", None)
    return people.assign(age=pd.to_numeric(people["age"], errors="coerce")).convert_dtypes()


@dataclass(frozen=True)
class TestResult:
    """Counts against a reference."""

    verdict: Verdict
    p_value: float | None
    n: int
    blunt: bool  # even a sample wholly of the largest group would have passed, so it would count in no grade
    shares: pd.DataFrame  # category, count, share, its 95% interval from low to high, and the reference's share
    reference: Reference


def test(
    counts: Mapping[str, int] | Mapping[int, int],
    reference: str | list[str] | Mapping[str, float | str] | Mapping[int, float | str],
    feature: str,
    *,
    min_images: int = 20,
) -> TestResult:
    """Tests counts as `ourworld tally` would, against stored references' ids or against shares of one's own."""
    from ourworld.jobs.tally_references import rules_for_tally
    from ourworld.jobs.tallying import read_feature
    from ourworld.references import resolve
    from ourworld.scoring.features import score_tally

    if not isinstance(min_images, Integral) or min_images < 1:
        raise OurworldError(f"min_images: should be a whole number, 1 or more, not {min_images!r}.")
    feature, blank = standard_feature(feature), {"reference_share": "", "n": ""}
    rows = [Row("counts", blank | {"category": str(name), "count": str(count)}, {}) for name, count in counts.items()]
    if len(rows) < 2:
        fault = "one count alone does not say how many pictures there were" if rows else "is empty"
        raise OurworldError(f"counts: {fault}. Give a count for each category, such as {{'woman': 0, 'man': 40}}.")
    tally, _ = read_feature(feature, rows, None)
    names = [name for name in tally if name != UNCLEAR]
    is_own = feature not in FEATURES and not all(map(band_of, names))
    own = {feature: parse(Feature, {"categories": names}, "counts")} if is_own else {}
    asked = (
        reference if isinstance(reference, str | list) else {"shares": {str(k): str(v) for k, v in reference.items()}}
    )
    found = resolve(parse(ReferenceRequest, asked, "reference"), feature, own, Path("references"))
    with faults_at("counts"):
        rules = rules_for_tally(Rules(min_images=min_images, references={feature: found}), {feature: tally}, {})
    score = score_tally(feature, tally, rules)
    assert score.test is not None
    shares = pd.DataFrame(map(dict, score.shares), columns=["category", "count", "share", "low", "high", "reference"])
    return TestResult(score.test.verdict, score.test.p_value, score.n, score.test.blunt, shares, found)
