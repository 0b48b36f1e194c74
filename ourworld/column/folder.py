"""A column: the folder that commands act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ourworld.column.settings import Settings
from ourworld.column.topics import Topic, title_from
from ourworld.column.word_study import WordStudy, load_prompts_file
from ourworld.domain.names import check_name
from ourworld.domain.weeks import current_week
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.report import listed
from ourworld.support.yamlfile import load_yaml

SETTINGS_FILE = "ourworld.yml"


@dataclass(frozen=True)
class ColumnFolder:
    root: Path
    settings: Settings
    topics: dict[str, Topic]
    topic_files: dict[str, Path]  # by the name of a topic or a word study
    word_studies: dict[str, WordStudy] = field(default_factory=dict)

    @property
    def references_folder(self) -> Path:
        return self.root / "references"

    @property
    def work_folder(self) -> Path:
        """Locks, logs and derived files, none of which belong in git."""
        return self.root / ".ourworld"

    @property
    def site_lock(self) -> FileLock:
        """Held while site/ is written or copied."""
        return FileLock(self.work_folder / "site.lock", is_singleton=True)

    @contextmanager
    def sole_lock(self, name: str, busy: str) -> Iterator[None]:
        """Holds a lock, or fails at once with the message `busy`. The system frees it if the process dies."""
        try:
            held = FileLock(self.work_folder / f"{name}.lock", is_singleton=True, timeout=0).acquire()
        except Timeout:
            raise OurworldError(busy) from None
        with held:
            yield

    @property
    def this_week(self) -> str:
        return current_week(self.settings.schedule.timezone)

    @property
    def notes(self) -> list[str]:
        """What is odd about the column's files, but stops nothing."""
        return [
            f"{SETTINGS_FILE}: paused: '{name}' is not a topic, so it pauses nothing. {suggest(name, self.topics)}"
            for name in self.settings.paused
            if name not in self.topic_files
        ]

    @property
    def active_topics(self) -> dict[str, Topic]:
        """Those that are not paused."""
        return {name: topic for name, topic in self.topics.items() if name not in self.settings.paused}

    def images_for(self, topic: str) -> int:
        return self.topics[topic].images or self.settings.images

    def title_of_topic(self, name: str) -> str:
        return (self.topics[name].title if name in self.topics else None) or title_from(name)

    def title_of_model(self, name: str) -> str:
        models = self.settings.models
        return models[name].display_title(name) if name in models else self.settings.added_models.get(name, name)

    @property
    def model_names(self) -> list[str]:
        """Those that draw, then those that have only a title."""
        return [*self.settings.models, *self.settings.added_models]

    def has_model(self, name: str) -> bool:
        return name in self.model_names

    def study_of(self, topic: str) -> str | None:
        """The word study whose file stands for this topic."""
        return next((name for name in self.word_studies if self.topic_files[name] == self.topic_files.get(topic)), None)

    def topic(self, name: str) -> Topic:
        if name in self.word_studies:
            topics = listed(list(self.word_studies[name].subjects_by_topic(name)), 3)
            raise OurworldError(f"{self.topic_files[name]}: is a word study. Name one of its topics: {topics}.")
        if name not in self.topics:
            raise OurworldError(f"prompts/: has no topic '{name}'. {suggest(name, self.topics)}")
        return self.topics[name]


def open_column(root: Path = Path()) -> ColumnFolder:
    """Read and validate the settings and every topic, reporting all their faults at once."""
    if not (root / SETTINGS_FILE).is_file():
        raise OurworldError(
            f"{root.resolve()} has no {SETTINGS_FILE}. Go to your column, or make one with 'ourworld init DIR'."
        )
    settings = load_yaml(root / SETTINGS_FILE, Settings)
    topics: dict[str, Topic] = {}
    files: dict[str, Path] = {}
    studies: dict[str, WordStudy] = {}
    by_folded_name: dict[str, Path] = {}
    faults = []
    for file in sorted((root / "prompts").glob("[!.]*")):
        if file.suffix.lower() not in (".yml", ".yaml"):
            continue
        try:
            name = check_name(file.stem)
            content = load_prompts_file(file)
            if isinstance(content, WordStudy):
                studies[name], own = content, content.topics(name, file)
            else:
                own = {name: content}
            for each in dict.fromkeys([name, *own]):
                if twin := by_folded_name.get(each.casefold()):
                    raise ValueError(f"names the same topic as {twin}, '{each}'. Rename or remove one.")
                files[each] = by_folded_name[each.casefold()] = file
            topics |= own
        except ValueError as error:
            faults.append(f"{file}: {error}")
        except OurworldError as error:
            faults.append(str(error))
    if faults:
        raise OurworldError("\n".join(faults))
    # A word study is paused by its own name, or a subject at a time.
    paused = [topic for name in studies if name in settings.paused for topic in studies[name].subjects_by_topic(name)]
    settings = settings.model_copy(update={"paused": [*settings.paused, *paused]})
    return ColumnFolder(root, settings, topics, files, studies)
