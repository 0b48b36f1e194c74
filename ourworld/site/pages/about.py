"""How the figures are made and where they come from: method, sources, corrections and data."""

from more_itertools import map_reduce

from ourworld.coding import accuracy
from ourworld.domain import doubt
from ourworld.domain.features import FEATURES
from ourworld.results.changes import ADDED
from ourworld.results.tables import TABLES
from ourworld.scoring import reliability
from ourworld.site import downloads, paths
from ourworld.site import wording as w
from ourworld.site.context import Site


def write(site: Site) -> None:
    for path, make in (
        (paths.METHOD, _write_method),
        (paths.SOURCES, _write_sources),
        (paths.CORRECTIONS, _write_corrections),
        (paths.DATA, _write_data),
    ):
        site.part(path, site.results.samples, make)


def _write_method(site: Site) -> None:
    from ourworld.scoring import exact, gaps, grades, groups, likelihoods, tracking, trends, verdicts

    site.page(
        paths.METHOD,
        "method.md",
        "Method",
        "We count who is in the pictures, and ask whether chance alone could explain the gap from real statistics.",
        significance=exact.SIGNIFICANCE,
        smallest=groups.SMALLEST_SHARE,
        doubt=doubt,
        features=FEATURES,
        white_lean=max(likelihoods.WHITE_LEANS),
        age_lean=max(likelihoods.AGE_LEANS),
        firm=verdicts.FIRM,
        accuracy=accuracy(),
        reliability=reliability(),
        grades=grades,
        gaps=gaps,
        trends=trends,
        tracking=tracking,
        coders=map_reduce((s for s in site.results.samples if s.setup.coder_version), lambda s: s.setup.coder_version),
    )


def _write_sources(site: Site) -> None:
    uses = [(*each, sample) for sample in site.results.samples for each in sample.setup.rules.references.items()]
    alike = map_reduce(uses, lambda use: (use[2].key.topic, use[0], use[1].model_dump_json())).values()
    used = [(own[0][0], own[0][1], [use[2] for use in own]) for own in alike]  # a feature, a reference and its samples
    by_topic = map_reduce(used, lambda entry: entry[2][0].key.topic)
    assumed = sum(reference.assumed or bool(reference.ceiling) for _, reference, _ in used)
    finding = f"The tests use {w.plural(len(used), 'set')} of reference figures"
    site.page(
        paths.SOURCES,
        "sources.md",
        "Sources",
        f"{finding}; {assumed} of them set by this column." if assumed else f"{finding}.",
        topics=dict(sorted(by_topic.items(), key=lambda item: site.topic_title(item[0]).casefold())),
        tallies=map_reduce(
            (s for s in site.results.samples if s.setup.kind == "tally"), lambda s: "; ".join(s.header.sources)
        ),
    )


def _write_corrections(site: Site) -> None:
    logged = [(sample, change) for sample in site.results.samples for change in sample.changes]
    changes = [(sample, change) for sample, change in logged if change.reason != ADDED]
    added = {sample.key: (sample, change) for sample, change in logged if change.reason == ADDED}
    retractions = [retraction for retraction in site.results.retractions if retraction.was_published]
    changed = len(changes) + sum(len(retraction.changes) for retraction in retractions)
    counts = (
        (changed, "change", "to published verdicts and lights"),
        (len(added), "sample", "added late"),
        (len(retractions), "sample", "withdrawn"),
    )
    said = [f"{w.plural(count, noun)} {what}" for count, noun, what in counts if count]
    site.page(
        paths.CORRECTIONS,
        "corrections.md",
        "Corrections",
        f"So far: {w.joined(said)}." if said else "No published verdict has been changed or withdrawn.",
        late=ADDED,
        changes=sorted([*changes, *added.values()], key=lambda pair: pair[1].time, reverse=True),
        retractions=sorted(retractions, key=lambda retraction: retraction.time, reverse=True),
    )


def _write_data(site: Site) -> None:
    about = "Every figure on this site can be downloaded as CSV."
    site.page(paths.DATA, "data.md", "Data", about, tables=TABLES, downloads=downloads)
