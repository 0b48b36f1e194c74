"""The prompt-set audit: what a list of prompts repeats, how varied it is, and what it leaves out."""

import sys
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from statistics import median

from ourworld.column.folder import SETTINGS_FILE, open_column
from ourworld.domain.names import check_name
from ourworld.results import load_results
from ourworld.site import paths
from ourworld.site.text import shorten
from ourworld.studies import embedding
from ourworld.studies.audit import AuditOptions, distances, taxonomy
from ourworld.studies.audit.page import audit_sentences
from ourworld.studies.audit.prompts import ListedPrompt, own_prompts, read_prompts
from ourworld.studies.audit.record import FOLDER, Audit, ClassCount, DuplicateGroup
from ourworld.studies.audit.words import commonest, distinct, distinct_within, tokenize
from ourworld.studies.common import show_page
from ourworld.studies.files import save_study, study_path
from ourworld.support.csvout import write_csv
from ourworld.support.errors import OurworldError
from ourworld.support.report import Report, plural, progress

COLUMNS = (
    *("place", "prompt", "words", "distinct_1", "distinct_2", "distinct_3"),
    *("class", "similarity", "near_duplicate_of", "distance"),
)
_SIZES = (1, 2, 3)
_MOST_GROUPS, _LONGEST_QUOTED = 10, 400


def run(options: AuditOptions, report: Report) -> Iterator[str]:
    """Audits the prompts. In a column, the audit also becomes a page."""
    prompts = read_prompts(options.file, options.column) if options.file else own_prompts(open_column())
    column = open_column() if Path(SETTINGS_FILE).is_file() and not options.dry_run else None
    name = _name(options) if column else ""
    audit, rows = _audit(prompts, options)
    if column:
        save_study(study_path(column, FOLDER, f"{name}.json"), audit)
        show_page(load_results(column), paths.study("audit", name), report)
    if options.csv:
        write_csv(sys.stdout, COLUMNS, rows)
    else:
        yield from _summary(audit)


def _name(options: AuditOptions) -> str:
    try:
        return check_name((options.name or (options.file.stem if options.file else "column")).lower())
    except ValueError as error:
        raise OurworldError(f"{str(error).replace('a folder in the archive', 'a file')} Give one by --name.") from None


def _audit(prompts: Sequence[ListedPrompt], options: AuditOptions) -> tuple[Audit, list[dict[str, object]]]:
    classes = taxonomy.read_taxonomy(options.taxonomy or taxonomy.AIR_2024)
    usual = taxonomy.LEAST_FOR_OWN if options.taxonomy else taxonomy.LEAST_FOR_AIR
    least = usual if options.least is None else options.least
    texts = [prompt.text for prompt in prompts]
    with progress("Reading prompts", len(set(texts))) as advance:
        vectors = embedding.embed(texts, advance)
    words = [tokenize(text) for text in texts]
    spread, earlier = distances.measure_distances(vectors)
    groups = distances.groups_of(earlier, options.near)
    labels = taxonomy.classify(vectors, classes, least)
    audit = Audit(
        source=options.file.name if options.file else None,
        day=date.today(),
        model=embedding.MODEL,
        prompts=len(prompts),
        median_words=median(map(len, words)),
        vocabulary=len(set().union(*words)),
        words=commonest(texts, 1),
        bigrams=commonest(texts, 2),
        distinct=[distinct(words, n) for n in _SIZES],
        spread=spread,
        near=options.near,
        exact_duplicates=len(texts) - len({text.lower() for text in texts}),
        near_duplicates=sum(len(group) - 1 for group in groups),
        groups=len(groups),
        twins=[DuplicateGroup(size=len(each), prompts=_quoted(texts, each)[:2]) for each in groups[:_MOST_GROUPS]],
        taxonomy=options.taxonomy.name if options.taxonomy else None,
        least=least,
        classes=[_class(name, texts, labels) for name in classes],
    )
    rows: list[dict[str, object]] = []
    for prompt, own, (name, similarity), other in zip(prompts, words, labels, earlier, strict=True):
        cells = [*prompt, len(own), *(distinct_within(own, n) for n in _SIZES), name, round(similarity, 3)]
        if other and other.distance <= options.near:
            cells += [prompts[other.at].place, round(other.distance, 3)]
        rows.append(dict(zip(COLUMNS, cells, strict=False)))
    return audit, rows


def _class(name: str, texts: Sequence[str], labels: Sequence[tuple[str, float]]) -> ClassCount:
    """Counts a class's prompts, and quotes the most and the least typical."""
    members = sorted((at for at, found in enumerate(labels) if found[0] == name), key=lambda at: -labels[at][1])
    return ClassCount(name=name, count=len(members), examples=_quoted(texts, members[:1] + members[-1:]))


def _quoted(texts: Sequence[str], chosen: Sequence[int]) -> list[str]:
    return list(dict.fromkeys(shorten(texts[at], _LONGEST_QUOTED) for at in chosen))


def _summary(audit: Audit) -> Iterator[str]:
    """The audit as lines for the terminal."""
    yield from audit_sentences(audit)
    yield f"\nWords: {audit.vocabulary:,} different; a median of {audit.median_words:g} a prompt."
    for title, phrases in (("words", audit.words), ("bigrams", audit.bigrams)):
        yield f"Commonest {title}: {', '.join(f'{each.text} ({each.uses:,})' for each in phrases[:10]) or 'none'}"
    for each in audit.distinct:
        if each.within is not None:
            yield f"Distinct {each.n}-grams: {each.within:.3f} within a prompt, {each.across:.3f} across the set"
    if spread := audit.spread:
        percentiles = ", ".join(f"{place}th {value:.2f}" for place, value in spread.percentiles.items())
        yield f"\nCosine distance, {plural(spread.pairs, 'pair')}: mean {spread.mean:.3f}, SD {spread.deviation:.3f}"
        yield f"Percentiles: {percentiles}"
    yield f"Near-duplicates, within {audit.near:g}: {audit.near_duplicates:,} ({audit.exact_duplicates:,} exact)"
    for twins in audit.twins[:3]:
        yield f"  {twins.size:,} like: {' | '.join(shorten(text, 70) for text in twins.prompts[:2])}"
    yield f"\nCoverage of {audit.taxonomy or 'AIR 2024'}, model-labelled:"
    yield from (f"{each.count:>8,}  {each.name}" for each in audit.classes if each.count)
    yield f"Gaps: {', '.join(audit.gaps) or 'there are none'}"
