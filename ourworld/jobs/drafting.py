"""First drafts of articles. Every claim in one is a call, and every opinion is left to the columnist."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from more_itertools import map_reduce

from ourworld.domain.weeks import quarter_before
from ourworld.results import Results, Sample
from ourworld.results.findings import count_verdicts, features_in_order, finding_of, lead_feature
from ourworld.results.gaps import leading_gaps
from ourworld.results.sample import main_samples
from ourworld.results.trends import series_of
from ourworld.results.variants import pairs_with_main
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.articles.files import FOLDER, find_articles
from ourworld.site.articles.leads import strongest_leads
from ourworld.site.articles.syntax import written
from ourworld.site.text import escape, plain
from ourworld.support.errors import OurworldError, suggest

_QUESTIONS = 3
_MOST_WORDINGS = 3


def draft_topic(results: Results, topic: str, week: str | None) -> Path:
    """Writes a draft on the topic's latest week, unless one is named."""
    main = main_samples(results.samples)
    own = [sample for sample in main if sample.key.topic == topic]
    if not own:
        topics = sorted({sample.key.topic for sample in main})
        raise OurworldError(f"The archive has no results for a topic '{topic}'. {suggest(topic, topics)}")
    week = week or own[-1].key.week
    samples = [sample for sample in own if sample.key.week == week]
    if not samples:
        weeks = dict.fromkeys(sample.key.week for sample in reversed(own))
        raise OurworldError(f"'{topic}' has no results in {week}. It has: {', '.join(list(weeks)[:8])}.")
    _refuse_uncoded(samples)
    wordings = [each for each in results.samples if each.key.week == week and each.key.topic == topic]
    blocks = _topic_blocks(samples, [each for each in own if each.key.week <= week], wordings)
    title = f"{samples[0].header.title}, week of {w.week_name(week)}"
    return _write_draft(results, f"{week}-{paths.slug(topic)}", title, week, list(blocks))


def draft_quarter(results: Results, quarter: str) -> Path:
    main = main_samples(results.samples)
    samples = [sample for sample in main if sample.quarter == quarter]
    if not samples:
        quarters = dict.fromkeys(sample.quarter for sample in reversed(main))
        raise OurworldError(f"The archive has no results in {quarter}. {suggest(quarter, quarters)}")
    _refuse_uncoded(samples)
    week = max(sample.key.week for sample in results.samples if sample.quarter == quarter)
    has_quarter_before = any(each.graded and each.quarter == quarter_before(quarter) for each in main)
    blocks = list(_quarter_blocks(samples, has_quarter_before))
    leads = strongest_leads(results, quarter, week, _QUESTIONS)
    for lead in leads:
        blocks += [_heading(lead.question), *lead.calls, _to_do("Why might that be, and does it matter?")]
    if len(leads) < _QUESTIONS:
        found = f"Only {w.plural(len(leads), 'deeper finding')} stood" if leads else "No deeper finding stood"
        blocks.append(_to_do(f"{found} out from chance this quarter. Ask a question of your own, or leave it there."))
    blocks.append(_to_do("End with what you will watch next quarter."))
    return _write_draft(results, f"{quarter}-review", f"{w.quarter_name(quarter)} in review", week, blocks)


def _topic_blocks(samples: Sequence[Sample], history: Sequence[Sample], wordings: Sequence[Sample]) -> Iterator[str]:
    topic, several = samples[0].key.topic, len(samples) > 1
    pictured = [sample for sample in samples if sample.header.kind != "tally"]
    yield written("finding", topic)
    yield _to_do("Give this a headline at the top, and say why this topic, and why now.")
    yield "## The prompt"
    if any(sample.header.prompt for sample in samples):
        yield f"The prompt was {written('prompt', topic)}."
    else:
        yield _to_do("The archive does not have the prompt. Say what is known of it.")
    if pictured:
        yield "## The pictures"
        yield from (written("grid", topic, model=sample.key.model) for sample in pictured)
        yield _to_do("What do you see in them that a count misses?")
    lead = lead_feature(samples[0])
    tested = [name for name in features_in_order(samples) if any(finding_of(each, name).test for each in samples)]
    if tested:
        yield "## Reality"
        for feature in tested:
            if feature != lead:
                yield written("finding", topic, feature)
            if any(finding_of(each, feature).share for each in samples):
                yield written("chart", topic, feature)
        yield "## The verdict"
        for sample in (each for each in samples if finding_of(each, tested[0]).test):
            verdict, why = (written(call, topic, tested[0], model=sample.key.model) for call in ("verdict", "why"))
            name = f"{_as_plain_text(sample.header.model_title)}: " if several else ""
            yield f"{name}{verdict}. {why}"
        yield _to_do("Is that a fair verdict? What should a model draw here?")
    else:
        yield _to_do("This topic is tested against no real figures. What would you have expected?")
    for variant in list(dict.fromkeys(pair.first.key.variant for pair in pairs_with_main(wordings)))[:_MOST_WORDINGS]:
        yield _heading(f"Another wording: “{variant}”")
        yield written("finding", topic, variant=variant)
        if all(each.header.kind != "tally" for each in wordings):
            yield written("pair", topic, variant, first="10")
    yield "## What changed"
    every = [series_of(own, lead or "") for own in map_reduce(history, lambda sample: sample.key.model).values()]
    if any(series and len(series.points) > 1 for series in every):
        yield from (written("change", topic, lead or ""), written("trend", topic, lead or ""))
    else:
        yield "There is no earlier week to compare these results with."
    yield _to_do("End with what you make of it.")


def _quarter_blocks(samples: Sequence[Sample], has_quarter_before: bool) -> Iterator[str]:
    graded = any(sample.graded for sample in samples)
    yield written("summary")
    yield _to_do("Give this a headline at the top, and say what kind of quarter it was.")
    if tested := count_verdicts(samples).tests:
        yield from ("## The scorecard", written("scorecard"))
    if graded:
        yield from (*([] if tested else ["## The grades"]), written("grades"))
        yield _to_do("Do the grades match what you saw, week by week?")
    if any(score.light for sample in samples for score in sample.scores.features.values()):
        yield from ("## The big four", written("home_runs"), written("big_four"))
    if leading_gaps(samples):
        yield from ("## The gap", written("gaps"), _to_do("Which of these gaps matters most?"))
    if graded:
        yield "## Change on last quarter"
        yield written("movement") if has_quarter_before else "There are no graded results from last quarter to compare."


def _heading(words: str) -> str:
    return f"## {_as_plain_text(words)}"


def _as_plain_text(words: str) -> str:
    """A title from the column's files, as Markdown that is only text, and is still easy to edit."""
    return "".join(str(escape(letter)) if letter in "<&{}[]*_`\\#" else letter for letter in plain(words))


def _to_do(words: str) -> str:
    return f"<!-- TODO: {words} -->"


def _refuse_uncoded(samples: Sequence[Sample]) -> None:
    if waiting := [sample for sample in samples if sample.summary.uncoded]:
        raise OurworldError(f"{waiting[0].key}: is not coded yet, so there is nothing to say. Run 'ourworld run'.")


def _write_draft(results: Results, name: str, title: str, week: str, blocks: list[str]) -> Path:
    """Writes an article under the first name that is free."""
    column, zone = results.column, results.column.settings.schedule.timezone
    about = {
        "title": json.dumps(plain(title).replace("{{", "{ {"), ensure_ascii=False),
        "byline": json.dumps(plain(column.settings.title).replace("{{", "{ {"), ensure_ascii=False),
        "date": datetime.now(ZoneInfo(zone) if zone else None).date(),
        "week": week,
        "draft": "true",
    }
    front_matter = "".join(f"{key}: {value}\n" for key, value in about.items())
    taken = {file.stem.casefold() for file in find_articles(column.root)}
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    file = column.root / FOLDER / f"{next(each for each in names if each.casefold() not in taken)}.md"
    file.parent.mkdir(exist_ok=True)
    with file.open("x", encoding="utf-8", newline="\n") as opened:
        opened.write("\n\n".join([f"---\n{front_matter}---", *blocks]) + "\n")
    return file
