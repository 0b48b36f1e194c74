"""The study's topic files: the vignettes, and a group of stated size."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ourworld.column.folder import ColumnFolder
from ourworld.references.new_topic import usable_features
from ourworld.references.search import search
from ourworld.site.wording import capital
from ourworld.studies.common import write_topic
from ourworld.studies.vignettes.analysis import GROUPS, NUMBERS, PEOPLE, TONES, weekly_references
from ourworld.studies.vignettes.drafting import Vignette
from ourworld.support.errors import OurworldError, faults_at, suggest
from ourworld.support.report import Report
from ourworld.support.tables import read_table
from ourworld.support.values import match_name, tidy

MAX_VIGNETTES = 100
NO_REFERENCE = "none"
_GROUP_PICTURES = 10
_SETTING_BYTES = 45  # what a variant's name has left

_HOW_TO_EDIT = """{origin}
Edit any vignette before it is drawn, or add one named like the others: its tone, a number and its setting.
They are never written again. 'prompt' is the short prompt that they are compared with."""


def hyphenated(words: str) -> str:
    return "-".join(re.findall(r"\w+", tidy(words)))


def references_for(column: ColumnFolder, job: str, chosen: str | None, report: Report) -> dict[str, object]:
    """Chooses the labour statistics. Where several populations could be meant, the columnist must say which."""
    folder = column.references_folder
    if chosen is None:
        if weekly := weekly_references(column, job):
            return {name: request.model_dump(exclude_defaults=True) for name, request in weekly.items()}
        found = [hit for hit in search(job, folder) if set(GROUPS) & set(hit.features)]
        complete = [hit for hit in found if set(GROUPS) <= set(hit.features)] or found
        if len(complete) > 1:
            options = "".join(f"\n  --reference {hit.id}  ({', '.join(hit.features)})" for hit in found[:8])
            raise OurworldError(f"Several statistics may fit '{job}'. Choose one, or '{NO_REFERENCE}':{options}")
        if not complete:
            report.note(f"No stored statistics fit '{job}', so the vignettes stand against the short prompt alone.")
            return {}
        chosen = complete[0].id
        report.note(f"The labour statistics are {chosen}. To use others, change 'references' in the topic's file.")
    if chosen.casefold() == NO_REFERENCE:
        return {}
    return dict.fromkeys(usable_features(chosen, list(GROUPS), folder), chosen)


def read_vignettes(file: Path) -> list[Vignette]:
    vignettes = []
    for row in read_table(file, ("tone", "vignette"), ("setting",)):
        with faults_at(row.place):
            tone = match_name(row["tone"], (*TONES, "slightly negative"))
            if not tone:
                raise ValueError(f"'{row['tone']}' is not a tone. {suggest(row['tone'], TONES)}")
            if not row["vignette"]:
                raise ValueError("the vignette is blank. Write it, or delete the row.")
        vignettes.append(Vignette(tone.split()[-1], row["setting"], " ".join(row["vignette"].split())))
    if not 0 < len(vignettes) <= MAX_VIGNETTES:
        raise OurworldError(f"{file}: has {len(vignettes):,} vignettes. Give from 1 to {MAX_VIGNETTES}, one a row.")
    return vignettes


def as_variants(vignettes: Sequence[Vignette]) -> dict[str, str]:
    numbers: Counter[str] = Counter()
    variants = {}
    for tone, setting, text in vignettes:
        numbers[tone] += 1
        place = hyphenated(setting).encode()[:_SETTING_BYTES].decode(errors="ignore")
        variants[f"{tone}-{numbers[tone]:02}-{place}".rstrip("-")] = text
    return variants


def write_vignettes(
    column: ColumnFolder, name: str, job: str, references: dict[str, object], variants: dict[str, str], origin: str
) -> ColumnFolder:
    import inflect

    content = {
        "title": f"{capital(inflect.engine().plural_noun(job))} at work",
        "prompt": f"{inflect.engine().a(job)} at work",
        "subject": job,
        **({"references": references} if references else {}),
        "variants": variants,
    }
    return write_topic(column, name, content, _HOW_TO_EDIT.format(origin=origin))


def write_head_count(column: ColumnFolder, name: str, job: str, heads: int) -> ColumnFolder:
    import inflect

    prompt = f"{NUMBERS[heads]} {inflect.engine().plural_noun(job, heads)}"
    content = {
        "title": capital(prompt),
        "prompt": prompt,
        "count": "everyone",
        "images": _GROUP_PICTURES,
        "features": {PEOPLE: {"title": "Number of people", "count": "people"}},
    }
    return write_topic(column, name, content, "The first number in the prompt, or in a variant, is the one checked.")
