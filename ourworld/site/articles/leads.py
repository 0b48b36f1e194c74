"""A quarter's strongest findings, each with the calls that show it. Only what is beyond chance is offered."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.results import Results, Sample
from ourworld.results.comparison import compare_models, revisions_of
from ourworld.results.crossings import Crossing, quarter_crossings
from ourworld.results.findings import features_in_order
from ourworld.results.sample import main_samples
from ourworld.results.tracking import tracking_of
from ourworld.results.trends import series_of
from ourworld.results.word_studies import word_findings
from ourworld.results.writing import writing_findings
from ourworld.site import wording as w
from ourworld.site.articles.syntax import written
from ourworld.site.pages.writing import TITLE, topics_read
from ourworld.site.sentences import crossing_sentences, word_sentences

_CROSSING_CALLS = ("crossing_finding", "crossing_chart")
_WORKING_LIFE = 50  # years. A difference in age is ranked as a share of it


class Lead(NamedTuple):
    size: float  # of the difference that it shows, as a share
    question: str  # its heading. It claims nothing, since a heading does not follow a correction
    calls: list[str]


class _Quarter(NamedTuple):
    name: str
    results: Results  # up to its last week

    @property
    def samples(self) -> list[Sample]:
        return [sample for sample in self.results.samples if sample.quarter == self.name]


def _main_by_model(samples: list[Sample]) -> dict[str, list[Sample]]:
    return map_reduce(main_samples(samples), lambda sample: sample.key.model)


def _words(quarter: _Quarter) -> Iterator[Lead]:
    findings = word_sentences.leading(word_findings(quarter.results, quarter.name))
    for found in {each.word: each for each in reversed(findings)}.values():
        named = {"against": found.against, "study": found.study}
        has_pictures = all(each.header.kind != "tally" for each in found.comparison.pairs[-1])
        calls = ["word_finding", *(["word_pictures"] if has_pictures else []), "word_chart"]
        question = f"What difference does “{found.word}” make?"
        size = abs(found.comparison.difference.difference)
        yield Lead(size, question, [written(call, found.word, **named) for call in calls])


def _writing(quarter: _Quarter) -> Iterator[Lead]:
    topics = topics_read(quarter.results.column)
    samples = [each for each in quarter.samples if each.key.topic in topics]
    found = [each.difference for each in writing_findings(quarter.results, samples) if each.difference.shown]
    if found:
        size = max(abs(each.difference) for each in found)
        yield Lead(size, TITLE, [written("writing_finding"), written("writing_chart")])


def _eighty_twenty(quarter: _Quarter) -> Iterator[Lead]:
    for model, samples in _main_by_model(quarter.samples).items():
        if (found := tracking_of(samples)) and found.evidence.favoured:
            widest = max(found.topics, key=lambda gap: abs(gap.pooled.gap)).latest
            calls = [written("eighty_twenty_finding", model), written("eighty_twenty_chart", model), *_grid(widest)]
            question = f"Does {widest.header.model_title} track reality, or follow a rule?"
            yield Lead(fmean(abs(gap.pooled.gap) for gap in found.topics), question, calls)


def _crossings(quarter: _Quarter) -> Iterator[Lead]:
    """A provisional one rests on codes that nobody's labels stand behind, so it leads no review."""
    found = [each for each in quarter_crossings(quarter.results, quarter.name) if each.found and not each.unchecked]
    for each in found:
        if isinstance(each, Crossing) and each.contrast:
            calls = [written(call, each.feature, by=each.by, model=each.model) for call in _CROSSING_CALLS]
            feature, groups = (
                w.feature_name(each.feature, each.header).lower(),
                w.joined(crossing_sentences.group_names(each)),
            )
            question = f"Do {each.header.model_title}’s {groups} differ in {feature}?"
            yield Lead(abs(each.contrast.value) / (1 if each.category else _WORKING_LIFE), question, calls)


def _revisions(quarter: _Quarter) -> Iterator[Lead]:
    for samples in _main_by_model(quarter.results.samples).values():
        for old, new in pairwise(revisions_of(samples)):
            found = compare_models(old, new) if new.quarters[0] == quarter.name else None
            if found and found.closer is not None and found.difference:
                calls = [written(call, old.name, new.name) for call in ("comparison_finding", "comparison_chart")]
                question = f"What did {new.samples[-1].header.model_title}’s new revision change?"
                yield Lead(abs(found.difference.value), question, calls)


def _steps(quarter: _Quarter) -> Iterator[Lead]:
    weeks = {sample.key.week for sample in quarter.samples}
    for model, samples in _main_by_model(quarter.results.samples).items():
        for topic, own in map_reduce(samples, lambda sample: sample.key.topic).items():
            every = filter(None, (series_of(own, feature) for feature in features_in_order(own[::-1])))
            steps = [(each, step) for each in every for step in each.changes if step.noticed in weeks]
            if sized := [(abs(step.after - step.before), each, step) for each, step in steps if not step.across]:
                size, series, step = max(sized, key=lambda each: each[0])
                before = max((each for each in own if each.key.week < step.began), key=lambda each: each.key)
                calls = [written(call, topic, series.feature, model=model) for call in ("change", "trend")]
                header = series.latest.header
                question = f"What changed in {header.model_title}’s pictures of {w.in_a_sentence(header)}?"
                yield Lead(size, question, [*calls, *_grid(before), *_grid(series.latest)])


def _grid(sample: Sample) -> list[str]:
    key = sample.key
    call = written("grid", key.topic, model=key.model, week=key.week, first="10")
    return [] if sample.header.kind == "tally" else [call]


# A list for each kind of question. Where there are several functions, any of them can answer it.
_KINDS = [[_words], [_writing], [_eighty_twenty], [_crossings], [_revisions, _steps]]


def strongest_leads(results: Results, quarter: str, week: str, count: int) -> list[Lead]:
    """The largest of each kind first, so that a review does not ask one question three times."""
    known = _Quarter(quarter, replace(results, samples=[each for each in results.samples if each.key.week <= week]))
    by_kind = [sorted((each for find in kind for each in find(known)), key=lambda each: -each.size) for kind in _KINDS]
    ranked = sorted((each for own in by_kind for each in enumerate(own)), key=lambda each: (each[0], -each[1].size))
    chosen = [lead for _, lead in ranked[:count]]
    return sorted(chosen, key=lambda lead: -lead.size)
