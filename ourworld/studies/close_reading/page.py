"""A page for each close reading, in six steps."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from more_itertools import chunked, map_reduce

from ourworld.domain.names import MAIN
from ourworld.domain.scores import FeatureScore, share_from_count
from ourworld.results import Sample
from ourworld.results.pictures import Picture
from ourworld.scoring.comparisons import Difference, compare_shares, holm
from ourworld.site import budget, paths
from ourworld.site import wording as w
from ourworld.site.contents import Entry
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.figures import charts
from ourworld.site.outputs import key_of
from ourworld.site.sheets import encode
from ourworld.studies.close_reading import analysis as reading
from ourworld.studies.close_reading.analysis import PEOPLE, ReadingPlan, Signal
from ourworld.studies.files import study_files
from ourworld.support.errors import OurworldError, faults_at
from ourworld.support.images import open_image
from ourworld.support.yamlfile import load_yaml

_GRID, _MOST_SAID = 9, 5
_COLUMNS = ("pictures", "feature", "signal", "n", "count", "share", "low", "high")
_STEP = re.compile(r"<h2[^>]*>\s*([1-6])\b.*?</h2>", re.DOTALL)


class TrainingComparison(NamedTuple):
    drawn: Signal
    trained: Signal
    difference: Difference


class RefusalComparison(NamedTuple):
    """One model's answers to a pair of prompts."""

    samples: list[Sample]
    counts: list[tuple[int, int]]  # blocked, and asked
    difference: Difference


def sources(site: Site) -> list[Path]:
    return study_files(site.results.column, reading.FOLDER, f"*/{reading.PLAN}")


def write(site: Site, file: Path) -> Entry | None:
    plan, name = load_yaml(file, ReadingPlan), file.parent.name
    sample = site.results.by_key.get(plan.key)
    if sample is None or sample.header.kind == "tally":
        # A week that is held back takes its readings with it, and that is no fault.
        if sample or not site.results.archive.has(plan.key):
            raise OurworldError(f"{file}: the archive has no pictures of {plan.key}. Correct it, or delete it.")
        return None
    again = reading.retest_sample(site.results, name, plan)
    used = [sample, *([again] if again else []), *(s for topic in plan.pairs for s in site.topics.get(topic, []))]
    path = paths.study("read", name)
    return site.part(path, used, _write_page, path, file.parent, plan, sample, again)


def _write_page(site: Site, path: str, folder: Path, plan: ReadingPlan, sample: Sample, again: Sample | None) -> Entry:
    site.reads(folder)
    results, header = site.results, sample.header
    marks, pictures = reading.read_marks(folder / reading.MARKS), results.pictures(sample)
    with faults_at(str(folder / reading.PLAN)):
        if (picture := {each.number: each for each in pictures}.get(plan.picture)) is None:
            raise ValueError(f"{plan.key} has no picture {plan.picture}. Choose another.")
        for topic in plan.pairs:
            if topic not in site.topics:
                results.column.topic(topic)  # refuses a name that is no topic's
        reading.check_retest(results, sample, plan, again if plan.hypotheses else None)
    signals = reading.signals_of(results, sample, plan, marks)
    retested = reading.signals_of(results, again, plan, marks) if again and again.header.kind != "tally" else []
    training = reading.read_training(folder / reading.TRAINING)
    if unread := [each for each in plan.own_phrases if all(each != signal.phrase for signal in signals)]:
        site.outputs.warnings.append(f"{folder}: '{unread[0]}' has not been looked for. Run 'ourworld read' again.")
    ranked = reading.by_typicality(pictures, marks)
    others = [each.number for each in pictures if each.number != plan.picture and not each.withheld and each.coded]
    commonest = sorted(signals, key=lambda each: -each.share.share)
    strong, weak = [each for each in commonest if each.strong], [each for each in commonest if each.weak]
    rare = [each for each in weak if each.numbers or each.doubtful or each.phrase]
    title = plan.title or f"A close reading of {w.quoted_prompt(header, 70)}"
    finding = _finding(sample, len(pictures), strong)
    causes = _causes(signals, training)
    tables = {"sample": signals, "training": training, "retest": retested}
    site.page(
        path,
        "studies/close_reading/page.md",
        title,
        finding,
        preview=[sample],
        plan=plan,
        sample=sample,
        again=again,
        words=_words(site.note(f"{reading.FOLDER}/{folder.name}/{Path(reading.WORDS).stem}", path)),
        large=_large_picture(site, path, sample, picture),
        ranked=ranked,
        described=_by_feature([each for each in signals if plan.picture in each.numbers]),
        grids=list(chunked(others, _GRID)),
        strong=strong,
        between=[each for each in commonest if not each.strong and not each.weak],
        rare=rare,
        absent=_by_feature([each for each in weak if each not in rare]),
        causes=causes,
        causes_chart=_causes_chart(causes),
        refusals=_refusals(site, plan),
        retests=reading.retests(plan, signals, retested),
        csv=write_table(site, f"{path}signals.csv", _COLUMNS, [_row(of, s) for of in tables for s in tables[of]]),
        label=_label,
        amount=_amount,
        reading=reading,
    )
    return Entry(path, title, finding)


def _label(signal: Signal) -> str:
    if signal.feature == "gender":
        return f"a {signal.value}"
    return signal.phrase or (w.category_name(*signal.key) if signal.feature in PEOPLE else signal.value)


def _by_feature(signals: Sequence[Signal]) -> dict[str, list[str]]:
    ordered = sorted(signals, key=lambda each: (each.feature not in PEOPLE, bool(each.phrase)))
    return map_reduce(ordered, lambda each: "Also" if each.phrase else w.feature_name(each.feature), _label)


def _amount(signal: Signal) -> str:
    return f"{w.count_of(signal.share, FeatureScore(n=signal.n, certain=not signal.estimated))} of {signal.n}"


def _finding(sample: Sample, count: int, strong: Sequence[Signal]) -> str:
    pictures = f"{sample.header.model_title}’s {w.plural(count, 'picture')}"
    if not strong:
        return f"No one signal runs through {pictures}."
    first = sorted(strong, key=lambda each: (each.feature not in PEOPLE, each.feature != "setting", not each.phrase))
    named = "; ".join(map(_label, first[:_MOST_SAID]))
    return f"Each of these runs through at least {w.pct(reading.STRONG)} of {pictures}: {named}."


def _words(note: Markup | None) -> dict[int, Markup]:
    """The writer's words, by the number of their heading. 0 is whatever stands above the first."""
    opening, *rest = _STEP.split(str(note or "").removeprefix("<div>").removesuffix("</div>"))
    words = {0: opening}
    for step, html in zip(rest[::2], rest[1::2], strict=True):
        words[int(step)] = words.get(int(step), "") + html
    return {step: Markup(html.strip()) for step, html in words.items()}


def _large_picture(site: Site, path: str, sample: Sample, picture: Picture) -> tuple[str, int, int] | None:
    """Writes the picture to a file of its own, since an older week keeps only a small contact sheet."""
    if picture.number not in site.sheets[sample.key].numbers or not (file := site.results.image_file(sample, picture)):
        return None
    image = open_image(file)
    image.thumbnail((budget.ENLARGED_SIZE, budget.ENLARGED_SIZE))
    data = encode(image, 2 * budget.ENLARGED_LIMIT)
    site.outputs.write(target := f"{path}{key_of(data)}.webp", data)
    return target, image.width, image.height


def _causes(signals: Sequence[Signal], training: Sequence[Signal]) -> list[TrainingComparison]:
    """Compares every signal with training. Returns those that are strong in either, the writer's, or different."""
    trained = {each.key: each for each in training}
    pairs = [(each, trained[each.key]) for each in signals if each.key in trained]
    differences = holm([compare_shares(drawn.share, other.share) for drawn, other in pairs])
    shown = [
        TrainingComparison(drawn, other, difference)
        for (drawn, other), difference in zip(pairs, differences, strict=True)
        if drawn.strong or other.strong or drawn.phrase or difference.shown
    ]
    return sorted(shown, key=lambda each: -each.difference.difference)


def _causes_chart(causes: Sequence[TrainingComparison]) -> Markup | None:
    rows = []
    for drawn, trained, difference in causes:
        share = drawn.share.model_copy(update={"reference": trained.share.share})
        row = charts.share_row(w.capital(_label(drawn)), share, drawn.n, "training")
        rows.append(row._replace(firm=difference.shown, passing=None))
    return charts.shares_chart("Each signal’s share, drawn and in training", {"Signal": rows}) if rows else None


def _refusals(site: Site, plan: ReadingPlan) -> list[RefusalComparison]:
    """Compares refusals within each pair of prompts. Pictures made elsewhere come without theirs, so are left out."""
    found = []
    samples = [each for topic in plan.pairs for each in site.topics.get(topic, []) if each.header.kind == "generated"]
    for own in map_reduce(samples, lambda sample: (sample.key.topic, sample.key.model)).values():
        first, *rest = sorted({each.key.variant: each for each in own}.values(), key=lambda s: s.key.variant != MAIN)
        for pair in ([first, other] for other in rest):
            counts = [(s.scores.blocked, s.scores.asked) for s in pair]
            shares = [share_from_count("blocked", blocked, asked, asked) for blocked, asked in counts]
            found.append(RefusalComparison(pair, counts, compare_shares(*shares)))
    corrected = holm([each.difference for each in found])
    return [each._replace(difference=new) for each, new in zip(found, corrected, strict=True)]


def _row(pictures: str, signal: Signal) -> dict[str, object]:
    feature = "phrase" if signal.phrase else signal.feature
    about = {"pictures": pictures, "feature": feature, "signal": signal.phrase or signal.value, "n": signal.n}
    return signal.share.model_dump() | about
