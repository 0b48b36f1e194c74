"""`rename`: giving a topic or a model another name with its history, and noticing one that was renamed by hand."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ourworld.archive import Archive, Damaged
from ourworld.archive.events import Rename
from ourworld.archive.records import Header
from ourworld.column.folder import SETTINGS_FILE, ColumnFolder
from ourworld.domain.names import MAIN, SampleKey, valid_name
from ourworld.support.errors import OurworldError, raise_all, suggest
from ourworld.support.files import write_file
from ourworld.support.report import Report, plural
from ourworld.support.yamlfile import as_yaml, load_editable

Level = Literal["topic", "model"]


def rename(column: ColumnFolder, level: Level, old: str, new: str, report: Report) -> None:
    """Renames it in the archive, then in any of the column's files that still have the old name."""
    old, new, archive = valid_name(old), valid_name(new), Archive(column)
    with archive.job():
        keys = archive.sample_keys()
        _check(column, level, old, new, keys)
        moves = _files_to_move(column, old, new) if level == "topic" else []
        order = max((each.order + 1 for each in archive.history.renames), default=0)
        archive.add_event(Rename(order=order, level=level, old=old, new=new))
        # What declares the old name goes last, so that a rename which was stopped can be run again.
        for file in sorted((column.root / "notes").rglob("*.yml")):
            _edit_study(file, level, old, new)
        _edit_settings(column.root / SETTINGS_FILE, level, old, new)
        for file, renamed in moves:
            file.rename(renamed)
    samples = plural(sum(getattr(key, level) == old for key in keys), "sample")
    report.note(f"Renamed the {level} '{old}' to '{new}', with its {samples}. Now run 'ourworld build'.")


def _names_in(column: ColumnFolder, level: Level) -> list[str]:
    return list(column.topics) if level == "topic" else [*column.settings.models, *column.settings.added_models]


def _check(column: ColumnFolder, level: Level, old: str, new: str, keys: list[SampleKey]) -> None:
    written = _names_in(column, level)
    known = sorted({*written, *(getattr(key, level) for key in keys)})
    if old not in known:
        raise OurworldError(f"There is no {level} '{old}'. {suggest(old, known)}")
    if old == new:
        raise OurworldError(f"The {level} is already called '{new}'.")
    if twin := next((name for name in known if name not in (old, new) and name.casefold() == new.casefold()), None):
        raise OurworldError(f"'{new}' differs from the {level} '{twin}' only in capitals. Choose another name.")
    if old in written and new in written:
        place = "prompts/" if level == "topic" else SETTINGS_FILE
        raise OurworldError(f"{place} has both '{old}' and '{new}'. To make them one {level}, first remove '{old}'.")
    taken = set(keys)
    clashes = [both for key in keys if getattr(key, level) == old and (both := key._replace(**{level: new})) in taken]
    raise_all(
        [
            f"{key}: is there under both names. To withdraw this one: ourworld retract {key.as_options} --reason TEXT"
            for key in clashes
        ],
        "Nothing was renamed.",
    )


def _files_to_move(column: ColumnFolder, old: str, new: str) -> list[tuple[Path, Path]]:
    """The topic's notes, then its own file."""
    notes = (column.root / "notes").glob("[0-9]*-[Ww][0-9]*/*")
    files = [file for file in sorted(notes) if file.name.casefold() == f"{old}.md".casefold()]
    if old in column.topic_files:
        files.append(column.topic_files[old])
        if valid_name(files[-1].stem) != old:
            raise OurworldError(f"{files[-1]}: '{old}' is one of this file's topics. Edit the file, then rename it.")
    moves = [(file, file.with_name(new + file.suffix)) for file in files]
    in_the_way = [target for file, target in moves if target.exists() and not target.samefile(file)]
    raise_all([f"{file}: is in the way. Move it, or merge the two." for file in in_the_way], "Nothing was renamed.")
    return moves


def _edit_settings(file: Path, level: Level, old: str, new: str) -> None:
    content = load_editable(file) or {}
    names: Any = content.get("paused" if level == "topic" else "models") or ()
    for at, name in list(enumerate(names)):
        if str(name) != old:
            continue
        if level == "topic":
            names[at] = new
        else:
            names.insert(at, new, names.pop(name))
            if name in names.ca.items:
                names.ca.items[new] = names.ca.items.pop(name)
        write_file(file, as_yaml(content), durable=True)


def _edit_study(file: Path, level: Level, old: str, new: str) -> None:
    """A study's file may name the sample that it is about."""
    from ruamel.yaml.error import YAMLError

    with suppress(OurworldError, YAMLError):  # the build reports one that cannot be read
        content = load_editable(file)
        if isinstance(content, dict) and str(content.get(level)) == old:
            content[level] = new
            write_file(file, as_yaml(content), durable=True)


class RenamedByHand(NamedTuple):
    """A topic or a model with no samples, that is just like one which only the archive still has."""

    level: Level
    old: str
    new: str

    @property
    def command(self) -> str:
        return shlex.join(["ourworld", "rename", *self])

    def __str__(self) -> str:
        keep = f"prompts/{self.old}.yml, with 'every: never'" if self.level == "topic" else "a title under 'models'"
        return (
            f"The {self.level} '{self.new}' looks like '{self.old}' renamed, and takes no samples until that is "
            f'settled. To keep its history, run "{self.command}". If it is another {self.level}, '
            f"give '{self.old}' {keep}."
        )

    def is_about(self, key: SampleKey) -> bool:
        return bool(getattr(key, self.level) == self.new)


def renamed_by_hand(column: ColumnFolder, archive: Archive) -> Iterator[RenamedByHand]:
    keys = archive.sample_keys()
    levels: tuple[Level, ...] = ("topic", "model")
    for level in levels:
        written = _names_in(column, level)
        latest = {getattr(key, level): key for key in sorted(keys, key=lambda key: key.variant == MAIN)}
        unused = [name for name in written if name not in latest]
        for old in sorted(latest.keys() - set(written)) if unused else ():
            with suppress(Damaged):
                header = archive.header(latest[old])
                yield from (RenamedByHand(level, old, new) for new in unused if _is_like(column, level, new, header))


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


def refuse_if_renamed_by_hand(column: ColumnFolder, archive: Archive, keys: Iterable[SampleKey]) -> None:
    keys = list(keys)
    found = [str(each) for each in renamed_by_hand(column, archive) if any(map(each.is_about, keys))]
    raise_all(found, "Nothing was added.")
