"""A tree of folders, such as model/topic/variant, as the samples that it holds."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import MAIN, SampleKey, check_name, valid_name
from ourworld.jobs.choosing import Delivery, check_is_folder, entries_of, is_system_file, name_of
from ourworld.jobs.freezing import names_in_use
from ourworld.support.errors import OurworldError, raise_all, suggest
from ourworld.support.images import OTHER_SUFFIXES, SUFFIXES, check_none_lost, is_image_file
from ourworld.support.report import joined, listed

LEVELS = ("model", "topic", "variant")
_STUDY_LEVELS = {"subject": "topic", "word": "variant"}  # in a word study, which --topic then names
TOPIC_SLOT = "{topic}"


@dataclass(frozen=True)
class TreeLayout:
    week: str
    levels: tuple[str, ...]  # what the folders are named for, outermost first
    given: dict[str, str]  # a name for each other level
    main: str | None  # the variant folder that is `main`
    study: str | None = None  # the word study whose subjects the topic folders are named for

    def __str__(self) -> str:
        return "/".join(self.levels)


def parse_layout(text: str, week: str, options: dict[str, str | None], main: str | None) -> TreeLayout:
    """Reads and checks --layout. `options` holds --model, --topic and --variant, by level."""
    levels = tuple(level.strip() for level in re.split(r"[/\\]", text.casefold().strip("/\\")))
    study = None
    if "subject" in levels:
        study, options = options["topic"], options | {"topic": None}
        if study is None:
            raise OurworldError(f"--layout {text} needs --topic as well, with the name of the subjects' word study.")
    levels = tuple(_STUDY_LEVELS.get(level, level) for level in levels)
    for level in levels:
        if level not in LEVELS:
            raise OurworldError(f"--layout: '{level}' is not a level. {suggest(level, [*LEVELS, *_STUDY_LEVELS])}")
        if levels.count(level) > 1:
            raise OurworldError(f"--layout: has '{level}' twice. Name each level once, as in model/topic/variant.")
        if options[level] is not None:
            raise OurworldError(f"--layout takes the {level} from the folders' names, so leave out --{level}.")
    if main is not None and "variant" not in levels:
        raise OurworldError("--main names a variant's folder, and this --layout has no variant level. Leave it out.")
    named = {"variant": MAIN} | {level: name for level, name in options.items() if name is not None}
    if missing := [f"--{level}" for level in LEVELS if level not in levels and level not in named]:
        raise OurworldError(f"--layout {text} needs {joined(missing)} as well, since no folder gives that name.")
    given = {level: valid_name(named[level]) for level in LEVELS if level not in levels}
    return TreeLayout(week, levels, given, main, study)


def as_words(name: str) -> str:
    """'police_officer' as 'police officer'."""
    return " ".join(re.sub("[-_]", " ", name).split()) or name


def deliveries_in(
    tree: Delivery, layout: TreeLayout, column: ColumnFolder, archived: Iterable[SampleKey]
) -> tuple[dict[SampleKey, Delivery], list[str]]:
    """A delivery for each sample's folder, and a sentence for whatever else was found."""
    check_is_folder(tree.folder)
    if layout.study is not None and layout.study not in column.word_studies:
        raise OurworldError(
            f"prompts/: has no word study '{layout.study}'. {suggest(layout.study, column.word_studies)}"
        )
    walk = _Walk(tree.folder, layout)
    folders = list(walk.sample_folders(tree.folder, 0))
    spellings, keyed = _Spellings(column, archived), dict[SampleKey, Path]()
    for folder in folders:
        try:
            key = _key_of_folder(folder.relative_to(tree.folder).parts, layout, spellings)
        except ValueError as error:
            walk.faults.append(f"{folder}: {error} Rename the folder.")
            continue
        if layout.study and column.study_of(key.topic) != layout.study:
            walk.faults.append(f"{folder}: is for no subject of {column.topic_files[layout.study]}. Add it there.")
        elif key.topic in column.word_studies:
            walk.faults.append(
                f"{folder}: has the name of the word study {column.topic_files[key.topic]}. Rename the folder, or add "
                f"the study's pictures with --layout subject/word --topic {key.topic}."
            )
        elif keyed.setdefault(key, folder) != folder:
            walk.faults.append(f"{keyed[key]} and {folder} would both be the sample {key}. Rename one, or merge them.")
    if not folders and not walk.faults:
        check_none_lost(tree.folder, sorted(tree.folder.rglob("[!.]*")))
        walk.faults.append(f"{tree.folder}: has no PNG, JPEG or WebP files.")
    raise_all(walk.faults, "Nothing was added.")
    _check_main(keyed, layout, column)
    _check_shared_options(tree, keyed)
    deliveries = {
        key: replace(tree, folder=folder, prompt=tree.prompt and tree.prompt.replace(TOPIC_SLOT, as_words(key.topic)))
        for key, folder in keyed.items()
    }
    return deliveries, list(walk.skipped())


@dataclass
class _Walk:
    """Finds the folders at the layout's depth. Pictures that would be lost at any other depth are a fault."""

    root: Path
    layout: TreeLayout
    faults: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)

    def sample_folders(self, folder: Path, depth: int) -> Iterator[Path]:
        entries, levels = entries_of(folder), self.layout.levels
        inner = [path for path in entries if path.is_dir()]
        has_pictures = any(map(is_image_file, entries))
        if depth == len(levels):
            try:
                check_none_lost(folder, entries)
            except OurworldError as error:
                self.faults.append(str(error))
                return
            if has_pictures:
                yield folder
            elif deeper := next(filter(_holds_pictures, inner), None):
                self.faults.append(
                    f"{deeper}: its pictures lie deeper than --layout {self.layout}. "
                    "Add a level to the layout, or start from a folder further in."
                )
            else:
                self.empty.append(self._place(folder))
        # A chart or two may lie beside the folders at the top.
        elif has_pictures and (depth or not any(map(_holds_pictures, inner))):
            self.faults.append(
                f"{folder}: has pictures where --layout {self.layout} expects a folder for each {levels[depth]}. "
                "Move them into one, or use a shorter layout."
            )
        else:
            self.strays += [self._place(path) for path in entries if not path.is_dir()]
            if depth and not inner:
                self.empty.append(self._place(folder))
            for path in inner:
                yield from self.sample_folders(path, depth + 1)

    def skipped(self) -> Iterator[str]:
        if self.strays:
            yield f"Left out, as in no sample's folder: {listed(self.strays)}."
        if self.empty:
            yield f"Left out, as folders with no pictures: {listed(self.empty)}."

    def _place(self, path: Path) -> str:
        return "/".join(name_of(Path(part)) for part in path.relative_to(self.root).parts)


def _holds_pictures(folder: Path) -> bool:
    for _, inner, files in os.walk(folder):
        inner[:] = [name for name in inner if not is_system_file(name)]
        if any(Path(name).suffix.lower() in SUFFIXES | OTHER_SUFFIXES for name in files if not is_system_file(name)):
            return True
    return False


class _Spellings:
    """One spelling for each name, so that 'Police Officer' and 'police_officer' are one topic. The first seen wins."""

    def __init__(self, column: ColumnFolder, archived: Iterable[SampleKey]) -> None:
        known = names_in_use(column, archived)
        self._known = set(known)
        self._first = {(level, within, _folded(name)): name for level, within, name in reversed(known)}

    def of(self, level: str, name: str, within: str = "") -> str:
        if (level, within, name) in self._known:
            return name
        return self._first.setdefault((level, within, _folded(name)), name)


def _folded(name: str) -> str:
    return as_words(unicodedata.normalize("NFKC", name).casefold())


def _key_of_folder(parts: tuple[str, ...], layout: TreeLayout, spellings: _Spellings) -> SampleKey:
    names = layout.given | {level: _usable_name(part) for level, part in zip(layout.levels, parts, strict=True)}
    topic = f"{layout.study}-{names['topic']}" if layout.study else names["topic"]
    topic, variant = spellings.of("topic", topic), names["variant"]
    is_main = _folded(variant) in (MAIN, _folded(_usable_name(layout.main or MAIN)))
    variant = MAIN if is_main else spellings.of("variant", variant, topic)
    return SampleKey(layout.week, spellings.of("model", names["model"]), topic, variant)


def _usable_name(folder_name: str) -> str:
    """The folder's own name, less any characters that some system forbids in one."""
    with suppress(ValueError):
        return check_name(folder_name)
    plain = re.sub(r'[/\\<>:"|?*\s]+', " ", unicodedata.normalize("NFKC", folder_name))
    return check_name(plain.strip(". ") or folder_name)


def _check_main(folders: dict[SampleKey, Path], layout: TreeLayout, column: ColumnFolder) -> None:
    """Refuses new topics with no `main`, which is the variant that is graded and compared with."""
    if "variant" not in layout.levels or any(key.variant == MAIN for key in folders):
        return
    variants = list(dict.fromkeys(key.variant for key in folders))
    if layout.main is not None:
        raise OurworldError(f"--main: no variant's folder is called '{layout.main}'. {suggest(layout.main, variants)}")
    if any(key.topic not in column.topics for key in folders):
        raise OurworldError(
            f"No variant's folder is called '{MAIN}'. Give --main and the one to grade and to compare the others "
            f"with: {listed(variants)}. Nothing was added."
        )


def _check_shared_options(tree: Delivery, folders: dict[SampleKey, Path]) -> None:
    """Refuses one prompt or version for folders that must differ in it."""
    if tree.model_version and len({key.model for key in folders}) > 1:
        raise OurworldError("--model-version is one model's, and these folders hold several. Add each model by itself.")
    if tree.prompt and len({key.variant for key in folders}) > 1:
        raise OurworldError(
            "--prompt is one wording, and these folders hold several variants. Leave it out, or write each "
            "variant's prompt in its topic's file first."
        )
    if tree.prompt and TOPIC_SLOT not in tree.prompt and len({key.topic for key in folders}) > 1:
        raise OurworldError(
            f"--prompt would be the same for several topics. Put {TOPIC_SLOT} where the folder's name goes, "
            f'as in "a photo of a {TOPIC_SLOT}", or leave it out.'
        )
