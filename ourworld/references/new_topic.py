"""A new topic file, with the references that seem to fit it offered in comments."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ourworld.column.folder import ColumnFolder
from ourworld.column.topics import Topic
from ourworld.domain.names import valid_name
from ourworld.domain.reference import ReferenceRequest, split_ids
from ourworld.references import combining
from ourworld.references.figures import TESTED
from ourworld.references.ids import region_of
from ourworld.references.matching import stands_for
from ourworld.references.resolving import resolve
from ourworld.references.search import Population, search
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.schema import parse
from ourworld.support.yamlfile import as_yaml

SUGGESTIONS = 5
_PER_REGION = 2  # where the prompt does not name it


def new_topic(
    column: ColumnFolder, name: str, prompt: str, *, subject: str | None = None, reference: str | None = None
) -> tuple[Path, list[Population]]:
    """Writes a topic's file, and returns it with the populations that may fit. None of them is switched on."""
    name = valid_name(name.removesuffix(".yml"))
    for taken, file in column.topic_files.items():
        if taken.casefold() == name.casefold():
            raise OurworldError(f"{file}: already exists. Edit it, or choose another name.")
    file, folder = column.root / "prompts" / f"{name}.yml", column.references_folder
    title = " ".join(file.stem.replace("-", " ").replace("_", " ").split())
    content: dict[str, object] = {"title": title[:1].upper() + title[1:], "prompt": prompt.strip()}
    if subject:
        content["subject"] = subject
    suggested = []
    if reference:
        content |= _test_against(reference, folder)
    else:
        hits = search(subject or title, folder, prompt) or search(prompt, folder)
        suggested = _fullest_first(subject or title, [hit for hit in hits if hit.tested])
    parse(Topic, content, file)
    text = as_yaml(content)
    if suggested:
        text += "\n# To test the pictures against real figures, remove the # from the start of the lines below.\n"
        # No space follows the #, since one left behind would indent the line.
        text += "".join(f"#{line}\n" for line in as_yaml(_test_against(suggested[0].id, folder)).splitlines())
    write_file(file, text)
    return file, suggested


def _fullest_first(subject: str, hits: list[Population]) -> list[Population]:
    """Those in the prompt's country first, then by how many features they have, and how new they are."""

    def merit(hit: Population) -> tuple[bool, bool, int, str, bool]:
        features, is_clear = len(hit.tested), stands_for(subject, hit.id)
        return hit.in_region, is_clear and features > 1, features, min(hit.newest_years.values()), is_clear

    # Further down a region's hits, the likeness is too slight for fullness to make up for it.
    seen, near = Counter[str](), []
    for hit in hits:
        seen[region := region_of(hit.id)] += 1
        if seen[region] <= (SUGGESTIONS if hit.in_region else _PER_REGION) or stands_for(subject, hit.id):
            near.append(hit)
    return sorted(near, key=merit, reverse=True)[:SUGGESTIONS]


def usable_features(reference: str, wanted: Sequence[str], folder: Path) -> list[str]:
    """Those of the wanted features that a topic can be tested against. There is at least one."""
    stored = {entry.feature for entry in combining.find_combined(reference, folder) if entry.reliable}
    features = [feature for feature in wanted if feature in stored]
    if not features:
        raise OurworldError(
            f"'{reference}' has no reliable figures for {' or '.join(wanted)}. Choose another --reference."
        )
    for feature in features:
        resolve(ReferenceRequest(id=reference), feature, {}, folder)
    return features


def _test_against(reference: str, folder: Path) -> dict[str, object]:
    features = usable_features(reference, TESTED, folder)
    return reference_keys({feature: split_ids(reference) for feature in features})


def reference_keys(references: Mapping[str, list[str]]) -> dict[str, object]:
    """A topic's `test` and `references`, from each feature's ids. The first feature is the headline."""
    written = {feature: ids if len(ids) > 1 else ids[0] for feature, ids in references.items()}
    return {"test": next(iter(references)), "references": written}
