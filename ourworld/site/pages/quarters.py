"""The quarterly review: grades, gaps, the test scorecard and the big-four matrix."""

from ourworld.domain.weeks import quarter_before
from ourworld.results import Sample
from ourworld.results.findings import count_verdicts, most_striking
from ourworld.results.standings import standings_of
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.sentences import gap_sentences


def write(site: Site) -> None:
    entries = [
        site.part(paths.quarter(quarter), with_quarter_before(site, quarter), _write_quarter, quarter)
        for quarter in reversed(site.quarters)
    ]
    about = "Each quarter, every model gets two grades, and a measure of how far its pictures are from reality."
    site.index(paths.QUARTERS, "list.md", "Scorecards", about, entries=entries)


def with_quarter_before(site: Site, quarter: str) -> list[Sample]:
    """The samples from which a quarter's standings are worked out."""
    return [*site.quarters.get(quarter_before(quarter), []), *site.quarters[quarter]]


def _write_quarter(site: Site, quarter: str) -> list[str]:
    standings = site.once(standings_of, site.results.samples)
    main = [sample for sample in site.main if sample.quarter == quarter]
    path, summary = paths.quarter(quarter), gap_sentences.quarter_summary(standings)
    site.page(
        path,
        "quarter.md",
        f"{w.quarter_name(quarter)} review",
        summary,
        preview=standings.leader_first(most_striking(main)),
        standings=standings,
        weeks=sorted({sample.key.week for sample in standings.samples}),
        note=site.note(quarter, path),
        tested=count_verdicts(main).tests > 0,
        lit=any(score.light for sample in main for score in sample.scores.features.values()),
    )
    return [path, w.quarter_name(quarter), summary]
