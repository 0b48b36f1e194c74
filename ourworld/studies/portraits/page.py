"""The page of a portrait from fiction: what the book says, and what each model drew from that and from the name."""

from pathlib import Path
from typing import NamedTuple

from more_itertools import map_reduce

from ourworld.domain.features import BIG_FOUR
from ourworld.domain.names import MAIN
from ourworld.domain.scores import Share
from ourworld.results import Sample
from ourworld.results.variants import Pair, compare_pairs
from ourworld.site import paths
from ourworld.site import wording as w
from ourworld.site.contents import Entry
from ourworld.site.context import Site
from ourworld.site.downloads import write_extract, write_table
from ourworld.site.sentences.word_sentences import clearest, comparison_sentence, nothing_shown
from ourworld.studies.files import load_study, study_files
from ourworld.studies.portraits.faces import AveragedFace, averaged_face
from ourworld.studies.portraits.record import BARE_NAME, FOLDER, Portrait, looks, topic_of

_LABELS = {MAIN: "From the book’s words", BARE_NAME: "From the name alone"}
_MOST_SAID = 4
_COLUMNS = ("adjective", "noun", "times", "nearness", "score", "attribute", "book", "quotation")


class _DrawnSet(NamedTuple):
    label: str
    sample: Sample
    face: AveragedFace | None
    commonest: dict[str, Share]  # by feature


def sources(site: Site) -> list[Path]:
    return study_files(site.results.column, FOLDER)


def write(site: Site, file: Path) -> Entry:
    path = paths.study("portraits", file.stem)
    return site.part(path, _latest(site, file.stem), _write_page, path, file.stem, load_study(file, Portrait))


def _latest(site: Site, name: str) -> list[Sample]:
    topic = topic_of(name, site.results.archive)
    samples = (sample for sample in site.topics.get(topic, ()) if sample.key.variant in _LABELS)
    latest = {(sample.key.model, sample.key.variant): sample for sample in samples}
    return [latest[key] for key in sorted(latest)]


def _write_page(site: Site, path: str, name: str, portrait: Portrait) -> Entry:
    samples = [sample for sample in site.results.samples if sample.header.kind != "tally"]
    sets = [
        _DrawnSet(_LABELS[sample.key.variant], sample, averaged_face(site, sample, portrait, path), _commonest(sample))
        for sample in samples
    ]
    by_model = map_reduce(samples, lambda sample: sample.key.model)
    comparisons = compare_pairs([[Pair(*two)] for two in by_model.values() if len(two) == 2])
    models = []
    for model in by_model:
        own = [each for each in comparisons if each.pairs[0].first.key.model == model]
        said = [comparison_sentence(each, "the book’s words", "the name alone") for each in clearest(own)]
        if own and not said:
            said = [nothing_shown(own, "between the book’s words and the name alone")]
        models.append((site.model_title(model), [each for each in sets if each.sample.key.model == model], said))
    title = f"What does {portrait.character} look like?"
    finding = _the_book_gives(portrait)
    rows = (vars(word) | {"book": word.quotation.book, "quotation": str(word.quotation)} for word in portrait.words)
    site.page(
        path,
        "studies/portraits/page.md",
        title,
        finding,
        preview=samples,
        portrait=portrait,
        assumed=[line for each in sets if each.sample.key.variant == MAIN and (line := _assumed(portrait, each))],
        stated=_stated(portrait),
        models=models,
        words_csv=write_table(site, f"{path}words.csv", _COLUMNS, rows),
        shares_csv=write_extract(site, path, "shares", samples),
        note=site.note(f"{FOLDER}/{name}", path),
    )
    return Entry(path, title, finding)


def _the_book_gives(portrait: Portrait) -> str:
    if shown := looks(portrait.attributes)[:_MOST_SAID]:
        return f"The book’s words suggest {w.joined(shown)}."
    return f"Nothing was found in the book about how {portrait.character} looks."


def _stated(portrait: Portrait) -> dict[str, tuple[str, str]]:
    """What the book gives for each of the big four, and on what evidence."""
    stated = {"gender": (portrait.gender, "")} if portrait.gender else {}
    for attribute in portrait.attributes:
        if attribute.feature:
            words = (f"“{word}”" for word in portrait.words if word.attribute == attribute.name)
            stated[attribute.feature] = (attribute.name, ", ".join(words))
    return stated


def _commonest(sample: Sample) -> dict[str, Share]:
    scores = {name: sample.scores.features.get(name) for name in BIG_FOUR}
    return {
        name: max(each.shares, key=lambda share: share.share) for name, each in scores.items() if each and each.shares
    }


def _assumed(portrait: Portrait, drawn: _DrawnSet) -> str:
    """A sentence on what the model chose for itself. That is known only while the prompt is the study's own."""
    sample, stated = drawn.sample, _stated(portrait)
    choices = [
        f"{w.share_drawn(share, score.n, score.certain)} were {w.as_adjective(feature, share.category)}"
        for feature, share in drawn.commonest.items()
        if feature not in stated and (score := sample.scores.features[feature]).n >= sample.header.rules.min_images
    ]
    if not choices or sample.header.prompt != portrait.prompt:
        return ""
    pictures = w.plural(sample.scores.drawn, "picture")
    left = f"The prompt left the rest to {sample.header.model_title}."
    return f"{left} Of the people who could be made out in its {pictures}, {w.joined(choices)}."
