"""One topic's wordings in one week, side by side."""

from more_itertools import map_reduce

from ourworld.domain.names import MAIN
from ourworld.results import Sample
from ourworld.results.variants import Comparison, compare_with_main
from ourworld.results.words import PAGE_COLUMNS
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.downloads import write_table
from ourworld.site.pages.topics import refusals
from ourworld.site.sentences import word_sentences

_MOST_SAID = 4
_MOST_GRIDS = 6


def write(site: Site, study: str | None) -> None:
    """For a site of one topic's samples of one week. `study` is the word study that the topic belongs to."""
    samples = site.results.samples
    if len({sample.key.variant for sample in samples}) == 1:
        return
    if study:
        site.part(paths.variants(samples[0].key), samples, _write_for_study, study)
    else:
        site.part(paths.variants(samples[0].key), samples, _write_page)


def _in_order(site: Site) -> list[Sample]:
    return sorted(site.results.samples, key=lambda each: (each.key.model, each.key.variant != MAIN, each.key.variant))


def _write_for_study(site: Site, study: str) -> None:
    """It tests nothing, since a word study's verdicts come only from the whole study."""
    samples = _in_order(site)
    key = samples[0].key
    screening = all(sample.header.screening for sample in samples)
    site.page(
        paths.variants(key),
        "study_variants.md",
        f"{samples[0].header.title}, week of {w.week_name(key.week)}",
        "These pictures are a first look, which only chooses the words to be tested on fresh ones."
        if screening
        else "These wordings are part of a word study, which tests each word over all its subjects together.",
        preview=None,
        key=key,
        study=study,
        prompts=map_reduce(samples, lambda sample: (sample.key.variant, sample.header.prompt)),
        gallery=site.gallery(samples if len(samples) <= _MOST_GRIDS else []),
        refusals=refusals(samples),
    )


def _write_page(site: Site) -> None:
    samples = _in_order(site)
    key, header = samples[0].key, samples[0].header
    comparisons = compare_with_main(samples)
    path = paths.variants(key)
    said = [
        word_sentences.comparison_sentence(each, f"the “{_variant(each)}” wording", "the main one")
        for each in word_sentences.clearest(comparisons)[:_MOST_SAID]
    ] or [word_sentences.nothing_shown(comparisons, "between the wordings")]
    rows = (each.row() | {"variant": _variant(each), "against": MAIN} for each in comparisons)
    site.page(
        path,
        "variants.md",
        f"{header.title}: does the wording matter? Week of {w.week_name(key.week)}",
        said[0],
        preview=samples if site.sheets[key].enlarged else None,
        key=key,
        heading=f"{header.title}: does the wording matter?",
        leads=said,
        samples=samples,
        prompts=map_reduce(samples, lambda sample: (sample.key.variant, sample.header.prompt)),
        gallery=site.gallery(samples),
        by_variant=map_reduce(comparisons, _variant),
        csv=write_table(site, f"{path}differences.csv", PAGE_COLUMNS, rows),
        refusals=refusals(samples),
    )


def _variant(comparison: Comparison) -> str:
    return comparison.pairs[0].first.key.variant
