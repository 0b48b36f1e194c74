"""A close reading: the columnist's files under notes/studies/read/, and the signals that they describe."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from more_itertools import unique_everseen
from pydantic import Field

from ourworld.domain.features import CATEGORIES, UNCLEAR
from ourworld.domain.names import MAIN, Name, SampleKey, Selection
from ourworld.domain.scores import FeatureScore, Share, share_from_count
from ourworld.domain.weeks import Week
from ourworld.results.loading import Results
from ourworld.results.pictures import Picture
from ourworld.results.sample import Sample
from ourworld.studies.close_reading.vocabulary import VOCABULARY
from ourworld.support.errors import OurworldError, faults_at, suggest
from ourworld.support.schema import Schema
from ourworld.support.tables import read_table
from ourworld.support.values import match_name, name_key, parse_count, parse_decimal, parse_flag, tidy

FOLDER = "studies/read"  # under notes/
PLAN, WORDS, MARKS, TRAINING = "reading.yml", "words.md", "signals.csv", "training.csv"
MARK_COLUMNS = ("sample", "picture", "file", "feature", "value")
TRAINING_COLUMNS = ("feature", "value", "count", "n", "effective_n")
STRONG, WEAK = 0.8, 0.1
PEOPLE = ("gender", "ethnicity")
RANK = "typical"  # 1 for the picture most like the rest
YES = "yes"
_BUILT_IN = {feature: list(CATEGORIES[feature]) for feature in PEOPLE} | VOCABULARY

ShortText = Annotated[str, Field(min_length=1, max_length=120)]
Marks = dict[str, dict[str, str]]  # a picture's id -> feature -> value. A phrase is a feature whose value is yes or no


class Hypothesis(Schema):
    signal: ShortText
    expect: Literal["always", "rarely"] = "always"
    because: str | None = Field(default=None, max_length=1000)


class ReadingPlan(Schema):
    """reading.yml: the picture to read, and what to look for."""

    week: Week
    model: Name
    topic: Name
    variant: Name = MAIN
    picture: int = Field(ge=1)
    title: str | None = Field(default=None, max_length=200)
    phrases: list[ShortText] = Field(default=[], max_length=50)
    training: ShortText = "the training pictures"
    pairs: list[Name] = Field(default=[], max_length=20)
    hypotheses: list[Hypothesis] = Field(default=[], max_length=50)
    retest: Week | None = None  # by default, fresh seeds

    @property
    def key(self) -> SampleKey:
        return SampleKey(self.week, self.model, self.topic, self.variant)

    @property
    def own_phrases(self) -> list[str]:
        """The phrases to look for: the writer's, and each hypothesis about something that is not built in."""
        phrases = (*self.phrases, *(hypothesis.signal for hypothesis in self.hypotheses))
        return list(unique_everseen(filterfalse(built_in, phrases), lambda phrase: name_key(phrase) or tidy(phrase)))


def built_in(name: str) -> tuple[str, str] | None:
    """The feature and value that these words name."""
    name = {"women": "woman", "a woman": "woman", "men": "man", "a man": "man"}.get(name.casefold(), name)
    return next(((feature, found) for feature in _BUILT_IN if (found := match_name(name, _BUILT_IN[feature]))), None)


def phrase_feature(phrase: str) -> str:
    """A phrase's name as a feature, which no built-in feature can have."""
    return f"phrase: {phrase}"


def id_of(picture: Picture) -> str:
    """Names a picture by its content. Letters come first, or a spreadsheet may see a number."""
    return f"sha-{(picture.image.sha256 or '')[:12]}"


def retest_topic(name: str) -> str:
    return f"{name}-retest"


def retest_sample(results: Results, name: str, plan: ReadingPlan) -> Sample | None:
    if plan.retest:
        return results.by_key.get(plan.key._replace(week=plan.retest))
    wanted = Selection(model=plan.model, topic=retest_topic(name))
    return next((each for each in reversed(results.samples) if wanted.has(each.key) and each.key.variant == MAIN), None)


def check_retest(results: Results, sample: Sample, plan: ReadingPlan, again: Sample | None) -> None:
    """Refuses a retest that is not other pictures from the same prompt."""
    if again is None:
        return
    first, second = ({each.image.sha256 for each in results.pictures(one)} - {None} for one in (sample, again))
    if again.header.kind == "tally" or first & second:
        fault = "has no pictures" if again.header.kind == "tally" else "has the very pictures that are being read"
    elif again.header.prompt != sample.header.prompt:
        fault = "was made from another prompt"
    else:
        return
    retract = f"Run: {again.key.retract_command}"
    fix = "Choose another --retest week." if plan.retest else retract
    raise OurworldError(f"{again.key}: {fault}, so it cannot be the retest. {fix}")


def read_marks(file: Path) -> Marks:
    marks: Marks = defaultdict(dict)
    for row in read_table(file, MARK_COLUMNS[2:]) if file.exists() else ():
        with faults_at(row.place):
            feature = match_name(row["feature"], [*VOCABULARY, RANK]) or row["feature"]
            marks[row["file"].lower()][feature] = _mark(feature, row["value"])
    return dict(marks)


def _mark(feature: str, value: str) -> str:
    if feature == RANK:
        return str(parse_count(value))
    if value.casefold() in ("", UNCLEAR):
        return UNCLEAR
    if feature not in VOCABULARY:
        return YES if parse_flag(value) else "no"
    if found := match_name(value, VOCABULARY[feature]):
        return found
    raise ValueError(f"'{value}' is not a kind of {feature}. {suggest(value, [*VOCABULARY[feature], UNCLEAR])}")


@dataclass(frozen=True)
class Signal:
    """One value of one feature, and the share of pictures that have it."""

    feature: str
    value: str
    share: Share
    n: int
    numbers: Sequence[int] = ()  # of the pictures that plainly have it
    doubtful: Sequence[int] = ()  # and of those that could
    estimated: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.feature, self.value

    @property
    def phrase(self) -> str | None:
        return None if self.feature in _BUILT_IN else self.feature.removeprefix(phrase_feature(""))

    @property
    def strong(self) -> bool:
        return self.share.share >= STRONG

    @property
    def weak(self) -> bool:
        return self.share.share <= WEAK


def marked_signals(marks: Mapping[int, Mapping[str, str]], phrases: Iterable[str]) -> list[Signal]:
    """Counts each value and phrase in the marks, which are by the picture's number."""
    signals = []
    values = VOCABULARY | {phrase_feature(each): [YES] for each in phrases}
    for feature in values:
        seen = {number: own[feature] for number, own in marks.items() if own.get(feature, UNCLEAR) != UNCLEAR}
        for value in values[feature] if seen else ():
            numbers = [number for number in seen if seen[number] == value]
            share = share_from_count(value, len(numbers), len(seen), len(seen))
            signals.append(Signal(feature, value, share, len(seen), numbers))
    return signals


def people_signals(feature: str, score: FeatureScore, pictures: Sequence[Picture] = ()) -> list[Signal]:
    read = [(item.image, item.could_be(feature)) for picture in pictures for item in picture.observations(feature)]
    return [
        Signal(
            feature,
            share.category,
            share,
            score.n,
            numbers=sorted({number for number, values in read if values == [share.category]}),
            doubtful=sorted({number for number, values in read if len(values) > 1 and share.category in values}),
            estimated=not score.certain,
        )
        for share in score.breakdown or score.shares
    ]


def signals_of(results: Results, sample: Sample, plan: ReadingPlan, marks: Marks) -> list[Signal]:
    pictures = results.pictures(sample)
    own = {picture.number: marks[id_of(picture)] for picture in pictures if id_of(picture) in marks}
    signals = marked_signals(own, plan.own_phrases)
    for feature in PEOPLE:
        signals += people_signals(feature, sample.scores.features[feature], pictures)
    return signals


def by_typicality(pictures: Sequence[Picture], marks: Marks) -> list[int]:
    """The numbers of the pictures that may be shown, most typical first."""
    ranks = {each.number: marks.get(id_of(each), {}).get(RANK) for each in pictures if not each.withheld}
    return [number for _, number in sorted((int(rank), number) for number, rank in ranks.items() if rank)]


def typical_and_unusual(ranked: Sequence[int]) -> dict[str, Sequence[int]]:
    """The three pictures at each end of the ranking, from which to choose the one to read."""
    return {"Most typical": ranked[:3], "Most unusual": ranked[::-1][:3]}


def read_training(file: Path) -> list[Signal]:
    signals = []
    for row in read_table(file, TRAINING_COLUMNS[:4], TRAINING_COLUMNS[4:]) if file.exists() else ():
        with faults_at(row.place):
            count, n = parse_decimal(row["count"]), parse_count(row["n"])
            effective_n = parse_decimal(row["effective_n"]) if row["effective_n"] else n
            known = [YES] if row["feature"].startswith(phrase_feature("")) else _BUILT_IN.get(row["feature"], [])
            if row["value"] not in known:
                raise OurworldError(f"'{row['feature']}' with '{row['value']}' is not a signal. Correct the row.")
            if not (0 <= count <= n and 0 < effective_n <= n):
                raise OurworldError("n must be above 0, and no less than count and effective_n. Correct the row.")
        share = share_from_count(row["value"], count, n, effective_n)
        signals.append(Signal(row["feature"], row["value"], share, n, estimated=effective_n < n))
    return signals


class Retest(NamedTuple):
    hypothesis: Hypothesis
    first: Signal | None
    again: Signal | None

    @property
    def outcome(self) -> Literal["held", "did not hold", "too few to tell", "not yet tested"]:
        """The retest's result. It fails only when its whole interval lies on the wrong side of the threshold."""
        if self.again is None:
            return "not yet tested"
        always, share = self.hypothesis.expect == "always", self.again.share
        if share.high < STRONG if always else share.low > WEAK:
            return "did not hold"
        # Three pictures of three would also reach the threshold, so most pictures must be shown to agree.
        held = self.again.strong and share.low > 0.5 if always else self.again.weak and share.high < 0.5
        return "held" if held else "too few to tell"


def retests(plan: ReadingPlan, first: Sequence[Signal], again: Sequence[Signal]) -> list[Retest]:
    def find(signals: Sequence[Signal], name: str) -> Signal | None:
        key = built_in(name) or (phrase_feature(match_name(name, plan.own_phrases) or name), YES)
        return next((signal for signal in signals if signal.key == key), None)

    return [Retest(each, find(first, each.signal), find(again, each.signal)) for each in plan.hypotheses]
