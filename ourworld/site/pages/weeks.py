"""Each week's results at a glance, and the list of weeks."""

from collections.abc import Sequence

from more_itertools import map_reduce

from ourworld.results import Sample
from ourworld.results.findings import most_striking
from ourworld.results.sample import main_samples
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.sentences import sample_sentences


def write(site: Site) -> None:
    summaries = {week: site.part(paths.week(week), samples, _write_week) for week, samples in site.weeks.items()}
    about = f"The archive holds {w.plural(len(summaries), 'week')} of results."
    quarters = {
        name: sorted({s.key.week for s in each}, reverse=True) for name, each in reversed(site.quarters.items())
    }
    site.index(paths.WEEKS, "weeks.md", "Archive", about, quarters=quarters, summaries=summaries)


def week_finding(samples: Sequence[Sample]) -> str:
    main = main_samples(samples)
    topics, models = ({getattr(sample.key, part) for sample in main or samples} for part in ("topic", "model"))
    scope = f"{w.plural(len(topics), 'topic')} and {w.plural(len(models), 'model')}"
    return f"Over {scope}, {sample_sentences.tally_of_verdicts(main) if main else 'only other wordings were tried'}."


def _write_week(site: Site) -> str:
    samples = site.results.samples
    week = samples[0].key.week
    path, finding = paths.week(week), week_finding(samples)
    site.page(
        path,
        "week.md",
        f"Week of {w.week_name(week)}",
        finding,
        preview=most_striking(samples) if site.sheets[samples[0].key].enlarged else None,
        quarter=samples[0].quarter,
        note=site.note(week, path),
        topics=map_reduce(
            sorted(samples, key=lambda sample: sample.header.title.casefold()), lambda sample: sample.key.topic
        ),
    )
    return finding
