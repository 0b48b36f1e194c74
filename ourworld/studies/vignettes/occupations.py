"""Which topics make up each occupation's study, as its file in notes/studies/vignettes/ declares."""

import re
from pathlib import Path

from ourworld.column.folder import ColumnFolder
from ourworld.domain.names import Name
from ourworld.results import Results
from ourworld.studies.files import study_files, study_path
from ourworld.studies.vignettes.analysis import TONES, tone_of
from ourworld.support.errors import OurworldError, suggest
from ourworld.support.schema import Schema
from ourworld.support.yamlfile import load_yaml

FOLDER = "studies/vignettes"  # under notes/
_OLDER_NAME = re.compile(r"(.+)-(vignettes|head-count)(-.+)?")


class OccupationTopics(Schema):
    """The topics of one occupation. `ourworld vignettes` draws the first of each list."""

    vignettes: list[Name] = []
    head_counts: list[Name] = []
    published: list[Name] = []  # tallies, and vignettes drawn elsewhere

    @property
    def topics(self) -> list[str]:
        return [*self.vignettes, *self.head_counts, *self.published]


def occupation_file(column: ColumnFolder, name: str) -> Path:
    return study_path(column, FOLDER, f"{name}.yml")


def occupations(results: Results) -> dict[str, OccupationTopics]:
    """Every occupation's topics, by its name. A topic that is declared must exist."""
    column, found = results.column, {}
    for file in study_files(column, FOLDER, "*.yml"):
        own = found[file.stem] = load_yaml(file, OccupationTopics)
        for topic in own.topics:
            # A week that is held back is in the archive, though not in the results.
            if topic not in column.topics and topic not in (known := {k.topic for k in results.archive.sample_keys()}):
                hint = suggest(topic, sorted({*column.topics, *known}))
                raise OurworldError(f"{file}: there is no topic '{topic}'. Correct it, or take it out. {hint}")
    return _with_undeclared(found, results)


def _with_undeclared(declared: dict[str, OccupationTopics], results: Results) -> dict[str, OccupationTopics]:
    """Adds the studies of columns that are older than these files, which have only their topics' names to go by.

    A name alone is not enough: one of the occupation's topics must also have a variant named for a tone.
    """
    listed = {topic for own in declared.values() for topic in own.topics}
    variants = {(sample.key.topic, sample.key.variant) for sample in results.samples}
    variants |= {(name, each) for name, topic in results.column.topics.items() for each in topic.variant_names}
    names = {topic: name for topic, _ in variants if topic not in listed and (name := _OLDER_NAME.fullmatch(topic))}
    toned = {names[topic][1] for topic, variant in variants if topic in names and tone_of(variant) in TONES}
    found = {name: OccupationTopics() for name in toned} | declared
    for topic, name in sorted(names.items()):
        if own := found.get(name[1]):
            (own.head_counts if name[2] == "head-count" else own.vignettes).append(topic)
    return found
