"""Portraits from fiction: a character drawn from the book's words, and from the bare name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec

from ourworld.archive import Archive
from ourworld.column.folder import ColumnFolder, open_column
from ourworld.domain.names import MAIN
from ourworld.site import paths
from ourworld.studies.common import chosen_models, fill_samples, show_page, topic_file, write_topic
from ourworld.studies.files import load_study, save_study, study_path
from ourworld.studies.portraits import PortraitOptions
from ourworld.studies.portraits.attributes import choose_attributes, write_prompt
from ourworld.studies.portraits.book import read_books
from ourworld.studies.portraits.cast import NARRATOR, Cast, majority, names_for
from ourworld.studies.portraits.descriptions import descriptions_in
from ourworld.studies.portraits.faces import find_faces
from ourworld.studies.portraits.mentions import mark_mentions
from ourworld.studies.portraits.ranking import rank_words
from ourworld.studies.portraits.record import BARE_NAME, FOLDER, DescribingWord, Portrait, topic_of
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.report import Report, log
from ourworld.support.values import single_spaced

_FIXES = ("age", "body")  # a complexion fixes no ethnicity
_FEW_WORDS, _MOST_WORDS = 3, 20


def run(options: PortraitOptions, report: Report) -> Iterator[str]:
    options = replace(options, character=single_spaced(options.character))
    portrait = describe_character(options) if options.dry_run else _draw(open_column(), options, report)
    yield f"Names: {', '.join(f'{name} ({count:,})' for name, count in portrait.names.items()) or 'the narrator'}"
    for word in portrait.words:
        yield f"\n{word}{f' -> {word.attribute}' if word.attribute else ''}\n    {word.quotation}"
    yield f"\nPrompt: {portrait.prompt}"


def _draw(column: ColumnFolder, options: PortraitOptions, report: Report) -> Portrait:
    """Describes the character, draws both prompts with each model, and builds the page."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", options.character).lower()))
    if not name:
        raise OurworldError("--character: is blank. Give the name as the book has it.")
    topic, file = topic_of(name, Archive(column)), study_path(column, FOLDER, f"{name}.json")
    topic_file(column, topic)
    chosen_models(column, options.model)
    before = load_study(file, Portrait) if file.exists() else None
    if before and not (options.alias or options.without or options.gender):
        options = replace(options, alias=before.aliases, **before.model_dump(include={"without", "gender"}))
    portrait = describe_character(options)
    portrait.faces = before.faces if before else {}
    column = write_topic(column, topic, _topic(portrait), "Written by 'ourworld portraits'. Edit it as you like.")
    save_study(file, portrait)
    if column.topics[topic].prompt != portrait.prompt:
        report.note(
            f"{column.topic_files[topic]}: is left as it is, though the book's words now make another prompt. "
            "To use that, delete the file and run this again."
        )
    variants = [(topic, variant) for variant in (MAIN, BARE_NAME) if variant in column.topics[topic].variant_names]
    results = fill_samples(column, variants, report, options.model)
    portrait.faces = find_faces(results, topic, portrait.faces, report)
    save_study(file, portrait)
    show_page(results, paths.study("portraits", name), report)
    return portrait


def _topic(portrait: Portrait) -> dict[str, object]:
    stated = [each.feature for each in portrait.attributes if each.feature in _FIXES]
    return {
        "title": portrait.character,
        "prompt": portrait.prompt,
        "fixed": ["gender", *stated] if portrait.gender else stated,
        "variants": {BARE_NAME: {"prompt": f"a portrait of {portrait.character}", "fixed": []}},
    }


def describe_character(options: PortraitOptions) -> Portrait:
    """Finds what the books say of the character, and the prompt that those words make."""
    path, character, aliases, without = options.book, options.character, options.alias or [], options.without or []
    if missing := [name for name in ("gensim", "lemminflect") if not find_spec(name)]:
        raise OurworldError(f"Portraits need {' and '.join(missing)}. Run: pip install 'ourworld[studies]'")
    books = read_books(path)
    casts = [Cast(book, [character, *aliases]) for book in books]
    # Another book in the folder may have its own Elizabeth, or its own Count.
    theirs = [at for at, cast in enumerate(casts) if cast.has(character)] or range(len(books))
    found = {at: names_for(casts[at], character, aliases) for at in theirs}
    gender = options.gender or majority(Counter(each for _, each in found.values() if each))
    names: Counter[str] = Counter()
    for at, (own, _) in found.items():
        mark_mentions(books[at], casts[at], own, gender, NARRATOR in aliases)
        names.update({casts[at].written[name]: casts[at].counts[name] for name in sorted(own)})
    absent = [each for each in aliases if each != NARRATOR and not any(cast.has(each) for cast in casts)]
    if unknown := absent if names or NARRATOR in aliases else [character]:
        known = [cast.written[each] for cast in casts for each, _ in cast.counts.most_common(300)]
        hint = suggest(unknown[0], known) if known else ""
        raise OurworldError(f"{path}: nobody in it is called '{unknown[0]}'. {hint}".strip())

    unwanted = {each.casefold() for each in without}
    described = [each for book in books for each in descriptions_in(book)]
    words = rank_words(books, [each for each in described if not {each.adjective, each.phrase} & unwanted])
    if len(words) < _FEW_WORDS:
        log.info(
            f"{path}: little was found that is clearly said of {character}. Give their other names with --alias, "
            f"or '--alias {NARRATOR}' if they tell the story. Only English can be read."
        )
    if not gender:
        log.info(f"{path}: does not make {character}'s gender clear, so no pronoun was counted. Give it by --gender.")
    attributes = choose_attributes(words)
    return Portrait(
        character=character,
        books=[books[at].title for at, (own, _) in found.items() if own or NARRATOR in aliases],
        names=dict(names.most_common()),
        aliases=aliases,
        without=without,
        gender=gender,
        words=_worth_showing(words),
        attributes=attributes,
        prompt=write_prompt(gender, attributes),
    )


def _worth_showing(words: Sequence[DescribingWord]) -> list[DescribingWord]:
    """Each adjective once, and the best word for each attribute whatever its place."""
    shown: list[DescribingWord] = []
    for word in words:
        is_new = len(shown) < _MOST_WORDS and all(word.adjective != each.adjective for each in shown)
        if is_new or (word.attribute and all(word.attribute != each.attribute for each in shown)):
            shown.append(word)
    return shown
