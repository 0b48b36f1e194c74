"""A page for each model, and the list of models."""

from more_itertools import map_reduce

from ourworld.results.crossings import with_pictures
from ourworld.results.findings import most_striking
from ourworld.results.sample import main_samples
from ourworld.results.standings import standings_of
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.context import Site
from ourworld.site.pages.quarters import with_quarter_before
from ourworld.site.pages.topics import refusals
from ourworld.site.sentences import gap_sentences, sample_sentences


def write(site: Site) -> None:
    drawing = {
        quarter: site.kept(f"drawing-{quarter}", samples, _models_drawing, quarter)
        for quarter, samples in site.quarters.items()
    }
    entries = [
        site.part(paths.model(model), samples, _write_model, model, len(site.models) > 1, drawing)
        for model, samples in sorted(site.models.items())
    ]
    about = "The text-to-image models that this column has tested."
    site.index(paths.MODELS, "list.md", "Models", about, entries=entries)


def _models_drawing(site: Site, quarter: str) -> int:
    return len({sample.key.model for sample in with_pictures(site.results.samples, quarter)})


def _write_model(site: Site, model: str, has_rivals: bool, models_drawing: dict[str, int]) -> list[str]:
    samples, title = site.models[model], site.model_title(model)
    standings = [
        (paths.quarter(quarter), w.quarter_name(quarter), standing)
        for quarter in reversed(site.quarters)
        for standing in site.once(standings_of, with_quarter_before(site, quarter)).models
    ]
    main = main_samples(samples) or samples
    latest = sorted(
        {sample.key.topic: sample for sample in main}.values(), key=lambda sample: sample.header.title.casefold()
    )
    if graded := next((row for row in standings if row[-1].card.tests.grade), None):
        finding = f"In {graded[1]}, {gap_sentences.standing_sentence(graded[-1])}"
    else:
        finding = f"{title} has no grade. In its latest results, {sample_sentences.tally_of_verdicts(latest)}."
        if standings and (gap := standings[0][-1].gap):
            finding += f" {gap_sentences.typical_gap_sentence(gap)}"
    site.page(
        paths.model(model),
        "model.md",
        title,
        finding,
        preview=most_striking(latest),
        standings=standings,
        recent=with_quarter_before(site, main[-1].quarter),
        has_rivals=has_rivals,
        models_drawing=models_drawing,
        latest=latest,
        refusals=refusals(samples),
        revisions=map_reduce(
            samples,
            lambda s: (s.setup.kind, s.setup.made_by[0].source if s.setup.made_by else "", s.summary.revision),
        ),
    )
    return [paths.model(model), title, finding]
