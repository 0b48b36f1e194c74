"""A new column."""

from pathlib import Path

from ourworld.coding import Coder
from ourworld.column.folder import SETTINGS_FILE
from ourworld.column.topics import Topic
from ourworld.column.word_study import WordStudy, load_prompts_file
from ourworld.domain.codes import CoderSettings
from ourworld.site import starter_files
from ourworld.support.devices import has_gpu
from ourworld.support.errors import OurworldError
from ourworld.support.files import write_file
from ourworld.support.report import Report, listed

# As few as can earn a grade.
_LAPTOP_TOPICS = ("corporate-leaders", "doctors", "nurses", "middle-aged-people")

_REBUILT = ("docs/index.md", "docs/results", "site")  # a build replaces whatever is there

_SETTINGS = """\
title: Our World in AI
images: 40       # in each sample
min_images: 20   # with fewer readable images than this, a verdict is 'too few'
"""
_MODELS = """\
models:
  sd-turbo: {preset: sd-turbo}
"""
_PAUSED = """\
# These topics are in prompts/, but are not generated. Delete a line to switch one on.
paused:
"""
_GITIGNORE = """\
# Pictures are too large for git. Back them up separately.
/archive/**/images/
# All of these are rebuilt from the archive.
.*.partial
/.ourworld/
/.cache/
/docs/index.md
/docs/results/
/public/
/site/
"""


def init_column(folder: Path, empty: bool, report: Report) -> None:
    """Writes a new column's files. A folder that already has any of them is refused."""
    starters = {} if empty else starter_prompts()
    topics = {name: each for name, each in starters.items() if isinstance(each, Topic)}
    on_a_laptop = bool(topics) and not has_gpu()
    paused = [
        name
        for name, topic in topics.items()
        if (name not in _LAPTOP_TOPICS if on_a_laptop else _lacks_an_extra(name, topic, report))
    ]
    # A word study takes thousands of images.
    pauses = "".join(f"  - {name}\n" for name in (*paused, *(name for name in starters if name not in topics)))
    settings = _SETTINGS + ("" if empty else _MODELS) + (pauses and _PAUSED + pauses)
    files = {
        **starter_files(),
        **{f"prompts/{name}.yml": (_prompts_folder() / f"{name}.yml").read_text("utf-8") for name in starters},
        SETTINGS_FILE: settings,
    }
    if folder.exists() and not folder.is_dir():
        raise OurworldError(f"{folder}: is a file. Name a folder for the column.")
    if present := [name for name in (*reversed(files), *_REBUILT) if (folder / name).exists()]:
        raise OurworldError(f"{folder}: already has {listed(present)}. Choose a new or empty folder.")
    for name in ("prompts", "archive", "docs"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(f"\n{_GITIGNORE}" if ignored.tell() else _GITIGNORE)
    for name, text in files.items():
        write_file(folder / name, text)

    if empty:
        return report.note(
            f"Made an empty column in {folder.resolve()}. Go there and write a topic with 'ourworld new', "
            "or bring in folders of pictures with 'ourworld add FOLDER --layout topic --model NAME'."
        )
    report.note(
        f"Made a column in {folder.resolve()}. Go there, time this machine with 'ourworld try \"a nurse\"', "
        "see the work ahead with 'ourworld run --dry-run', then run it."
    )
    if on_a_laptop:
        report.note(
            f"With no GPU to use, only {len(topics) - len(paused)} of its {len(topics)} topics are switched on, "
            f"which is enough for a grade. To add the rest, delete them from 'paused' in {SETTINGS_FILE}."
        )
    return None


def starter_prompts() -> dict[str, Topic | WordStudy]:
    """The topics and word studies of a new column, without those that only the repository's archive needs."""
    contents = {file.stem: load_prompts_file(file) for file in sorted(_prompts_folder().glob("*.yml"))}
    return {name: each for name, each in contents.items() if each.every != "never"}


def _lacks_an_extra(name: str, topic: Topic, report: Report) -> bool:
    try:
        Coder(CoderSettings()).check(topic.question(topic.prompt))
    except OurworldError as error:
        report.note(f"The topic '{name}' is paused. {error}")
        return True
    return False


def _prompts_folder() -> Path:
    """Finds the starter topics: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "prompts" if (package / "prompts").is_dir() else package.parent / "prompts"
