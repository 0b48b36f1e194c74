"""`rename`: giving a topic or a model another name with its history, and noticing one that was renamed by hand."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ruamel.yaml.error import YAMLError

from ourworld.archive import Archive
from ourworld.archive.events import Rename
from ourworld.archive.records import Header
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.domain.names import MAIN, SampleKey, valid_name
from ourworld.support.errors import OurworldError, raise_all, suggest
from ourworld.support.report import Report, plural
from ourworld.support.yamlfile import replace_names

Level = Literal["topic", "model"]

# Where ourworld.yml, and a study's file in notes/, can name a topic or a model.
_SETTINGS_KEYS = {"topic": ["paused"], "model": ["models"]}
_STUDY_KEYS = {"topic": ["topic", "vignettes", "head_counts", "published"], "model": ["model"]}


def rename_with_history(column: ColumnFolder, level: Level, old: str, new: str, report: Report) -> None:
    """Renames a topic, a word study or a model in the archive, then in any file that still has the old name."""
    old, new, archive = valid_name(old), valid_name(new), Archive(column)
    study_topics = _study_topics(column, old, new) if level == "topic" else {}
    new_names = {old: new} | study_topics
    with archive.job():
        keys = archive.sample_keys()
        _check_names(column, level, old, new_names, keys)
        moves = _files_to_move(column, old, new_names) if level == "topic" else []
        first = max((each.order + 1 for each in archive.history.renames), default=0)
        for order, (was, becomes) in enumerate(new_names.items(), first):
            archive.add_event(Rename(order=order, level=level, old=was, new=becomes))
        # What declares the old name goes last, so that a rename which was stopped can be run again.
        for file in sorted((column.root / "notes").rglob("*.yml")):
            with suppress(OurworldError, YAMLError):  # the build reports one that cannot be read
                replace_names(file, _STUDY_KEYS[level], new_names)
        replace_names(column.root / SETTINGS_FILE, _SETTINGS_KEYS[level], new_names)
        for file, renamed in moves:
            file.rename(renamed)
    kind, topics = ("word study", f"{plural(len(study_topics), 'topic')} and ") if study_topics else (level, "")
    samples = plural(sum(getattr(key, level) in new_names for key in keys), "sample")
    report.note(f"Renamed the {kind} '{old}' to '{new}', with its {topics}{samples}. Now run 'ourworld build'.")


def _study_topics(column: ColumnFolder, old: str, new: str) -> dict[str, str]:
    """The new name of each topic of a word study, whose file may have been renamed already. Empty for a topic."""
    name = old if old in column.topic_files else new
    if name not in column.word_studies:
        return {}
    subjects = [topic.removeprefix(name) for topic in column.word_studies[name].subjects_by_topic(name)]
    return {old + subject: valid_name(new + subject) for subject in subjects}


def _names_in_files(column: ColumnFolder, level: Level) -> list[str]:
    return list(column.topic_files) if level == "topic" else column.model_names


def _check_names(
    column: ColumnFolder, level: Level, named: str, new_names: Mapping[str, str], keys: list[SampleKey]
) -> None:
    written, place = _names_in_files(column, level), "prompts/" if level == "topic" else SETTINGS_FILE
    known = sorted({*written, *(getattr(key, level) for key in keys)})
    if new_names.keys().isdisjoint(known):
        raise OurworldError(f"There is no {level} '{named}'. {suggest(named, known)}")
    for old, new in new_names.items():
        if old == new:
            raise OurworldError(f"The {level} is already called '{new}'.")
        if twin := next((name for name in known if name not in (old, new) and name.casefold() == new.casefold()), None):
            raise OurworldError(f"'{new}' differs from the {level} '{twin}' only in capitals. Choose another name.")
        if old in written and new in written:
            raise OurworldError(
                f"{place} has both '{old}' and '{new}'. To make them one {level}, first remove '{old}'."
            )
    renamed = {key._replace(**{level: new_names[name]}) for key in keys if (name := getattr(key, level)) in new_names}
    clashes = [
        f"{key}: is there under both names. To withdraw this one: {key.retract_command}"
        for key in keys
        if key in renamed
    ]
    raise_all(clashes, "Nothing was renamed.")


def _files_to_move(column: ColumnFolder, old: str, new_names: Mapping[str, str]) -> list[tuple[Path, Path]]:
    """Each weekly note of the topics, then their own file, with where it goes."""
    of_note = {f"{name}.md".casefold(): new for name, new in new_names.items()}
    notes = sorted((column.root / "notes").glob("[0-9]*-[Ww][0-9]*/*"))
    moves = [(file, file.with_stem(new)) for file in notes if (new := of_note.get(file.name.casefold()))]
    if own := column.topic_files.get(old):
        if valid_name(own.stem) != old:
            raise OurworldError(
                f"{own}: '{old}' is one of this word study's topics. To rename them all, name the study, "
                f"'{own.stem}'. To rename one, change its subject in the file first."
            )
        moves.append((own, own.with_stem(new_names[old])))
    in_the_way = [target for file, target in moves if target.exists() and not target.samefile(file)]
    raise_all([f"{file}: is in the way. Move it, or merge the two." for file in in_the_way], "Nothing was renamed.")
    return moves


class RenamedByHand(NamedTuple):
    """A topic, a word study or a model with no samples, that is just like one which only the archive still has."""

    level: Level
    old: str
    new: str
    names: frozenset[str]  # that its samples would have

    @property
    def command(self) -> str:
        return shlex.join(["ourworld", "rename", self.level, self.old, self.new])

    def __str__(self) -> str:
        keep = f"prompts/{self.old}.yml, with 'every: never'" if self.level == "topic" else "a title under 'models'"
        return (
            f"The {self.level} '{self.new}' looks like '{self.old}' renamed, and takes no samples until that is "
            f'settled. To keep its history, run "{self.command}". If it is another {self.level}, '
            f"give '{self.old}' {keep}."
        )

    def is_about(self, key: SampleKey) -> bool:
        return getattr(key, self.level) in self.names


def renamed_by_hand(column: ColumnFolder, archive: Archive) -> list[RenamedByHand]:
    return list(dict.fromkeys(_lookalikes(column, archive)))


def _lookalikes(column: ColumnFolder, archive: Archive) -> Iterator[RenamedByHand]:
    keys = sorted(archive.sample_keys(), key=lambda key: key.variant == MAIN)
    written_names: dict[Level, list[str]] = {"topic": list(column.topics), "model": column.model_names}
    for level, written in written_names.items():
        latest = {getattr(key, level): key for key in keys}
        unused = [name for name in written if name not in latest]
        gone = sorted(latest.keys() - set(written)) if unused else []
        for header in archive.records(latest[name] for name in gone):
            old = getattr(header, level)
            for new in (name for name in unused if _is_like(column, level, name, header)):
                study = column.study_of(new) if level == "topic" else None
                if study and old.endswith(subject := new.removeprefix(study)):
                    topics = frozenset(column.word_studies[study].subjects_by_topic(study))
                    yield RenamedByHand(level, old.removesuffix(subject), study, topics)
                else:
                    yield RenamedByHand(level, old, new, frozenset([new]))


def _is_like(column: ColumnFolder, level: Level, name: str, header: Header) -> bool:
    if name.casefold() == getattr(header, level).casefold():
        return True
    if level == "model":
        settings = column.settings.models.get(name)
        return bool(settings and header.kind == "generated" and settings.to_freeze() == header.drawn_with)
    topic = column.topics[name]
    if header.prompt or topic.prompt:
        return topic.prompt == header.prompt or topic.title == header.title
    return bool(topic.subject and topic.subject == header.question.subject)


def refuse_if_renamed_by_hand(archive: Archive, keys: Collection[SampleKey]) -> None:
    found = [str(each) for each in renamed_by_hand(archive.column, archive) if any(map(each.is_about, keys))]
    raise_all(found, "Nothing was added.")
