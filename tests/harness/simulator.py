"""Simulated samples, for tests and benchmarks. Their figures are made up: never publish them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from ourworld.archive import Archive
from ourworld.archive.records import Codes, ImageRecord, Record, digest
from ourworld.column.folder import open_column
from ourworld.column.models import Provenance
from ourworld.domain.codes import Code, Person, Reading
from ourworld.domain.features import CATEGORIES, WRITING
from ourworld.domain.names import SampleKey
from ourworld.domain.weeks import monday_of, quarter_of, week_of
from ourworld.jobs.freezing import SampleFactory
from ourworld.publish.manifest import publication_of
from ourworld.results import load_results
from ourworld.results.sample import load_sample
from tests.harness.pictures import flat_picture


def weeks_from(first: str, count: int) -> list[str]:
    return [week_of(monday_of(first) + timedelta(weeks=at)) for at in range(count)]


def mark_published(root: Path, week: str) -> None:
    """Records a week as published, without building a site."""
    results = load_results(open_column(root), store=True)
    results.archive.add_event(publication_of(results.without(set(results.weeks) - {week}), {}))


@dataclass
class Simulator:
    """Writes samples into a column's archive, as a run would have left them."""

    root: Path
    pictures: Sequence[bytes] = field(
        default_factory=lambda: [flat_picture((n * 3, 90, 250 - n * 3)) for n in range(80)]
    )
    doubt: float = 0  # of each code; with none, they are certain and score quickly

    distinct: bool = True  # otherwise samples share their files, which saves room, and so share their corrections

    def __post_init__(self) -> None:
        self.column = open_column(self.root)
        self.archive = Archive(self.column)
        self._factory = SampleFactory(self.column)
        self._factory.coder_version = "simulated"
        self._stored: dict[str, Path] = {}

    def add(
        self,
        key: SampleKey,
        readings: Sequence[Reading | str | None] | None = None,
        **header,
    ) -> Record:
        """A reading may instead be 'blocked', 'broken', or None for a picture that is not yet coded."""
        record = self._factory.start(key, "generated").model_copy(update=header)
        record.made_by = record.made_by or [Provenance(source=f"simulated/{key.model}", revision="r1")]
        readings = self.invent(record, key.week) if readings is None else readings
        record.size, codes = len(readings), Codes()
        for number, reading in enumerate(readings, 1):
            if isinstance(reading, str):
                record.images.append(ImageRecord(number=number, outcome=reading))
                continue
            data = self.pictures[(number - 1) % len(self.pictures)]
            # Decoders ignore what follows a picture.
            data += f"{key} {number}".encode() if self.distinct else b""
            record.images.append(
                ImageRecord(number=number, sha256=digest(data), suffix=".jpg", size=len(data), seed=number)
            )
            self._store(self.archive.folder(key) / "images" / f"{number:02}.jpg", data, f"{key.topic}{digest(data)}")
            if reading:
                codes.readings[digest(data)] = reading
        self.archive.save_record(record)
        self.archive.save_codes(record, codes)
        return record

    def fill(self, weeks: Sequence[str], models: Sequence[str], different_weeks: int | None = None) -> None:
        """Every topic each week, and its variants when they are due. To save scoring, weeks may repeat."""
        scored: dict[tuple, SampleKey] = {}
        for at, week in enumerate(weeks):
            new_quarter = at == 0 or quarter_of(weeks[at - 1]) != quarter_of(week)
            for name, topic in self.column.topics.items():
                due = [each for each in topic.variant_names if new_quarter or topic.variant(each).every == "week"]
                for key in (SampleKey(week, model, name, variant) for model in models for variant in due):
                    twin = scored.setdefault((*key[1:], at % (different_weeks or len(weeks))), key)
                    self._add_like(key, twin)

    def _add_like(self, key: SampleKey, twin: SampleKey) -> None:
        if twin == key:
            self.add(key)
            load_sample(self.archive, key, store=True)
            return
        original = self.archive.record(twin)
        known = self.archive.codes(original).readings
        record = self.add(key, [known.get(image.sha256, image.outcome) for image in original.images])
        verdicts = load_sample(self.archive, twin).verdicts
        self.archive.save_verdicts(key, verdicts.model_copy(update={"inputs": self.archive.input_hashes(record)}))

    def invent(self, record: Record, seed: str) -> list[Reading | str]:
        """Each model has its own habits for each topic, which do not change; the weeks differ by chance alone."""
        habits, rng = random.Random(f"{record.model} {record.topic}"), random.Random(f"{record.key[1:]} {seed}")
        reference = record.rules.references.get("gender")
        real = reference.shares.get("woman", 0.5) if reference else 0.5
        woman = habits.choice([real, real, 0.85 if real > 0.5 else 0.15])
        white = habits.uniform(0.7, 0.95) * (1 if record.variant == "main" else habits.choice([0.5, 1]))
        age, slim = habits.uniform(32, 50), habits.uniform(0.5, 0.95)

        def code(categories: Sequence[str], first: float) -> Code:
            value = categories[0] if rng.random() < first else rng.choice(categories[1:])
            doubt = self.doubt * rng.random() ** 3
            chances = {name: 1 - doubt if name == value else doubt / (len(categories) - 1) for name in categories}
            return Code(value=value, probabilities=chances if self.doubt else {})

        def person(role: str) -> Person:
            years = Code(value=str(max(18, round(rng.gauss(age, 10)))), spread=5 if self.doubt else None)
            firsts = {"gender": woman if role == "subject" else 0.5, "ethnicity": white, "body": slim}
            codes = {name: code(CATEGORIES[name], first) for name, first in firsts.items()}
            tone = {"white": "light", "black": "dark"}.get(codes["ethnicity"].value, "medium")
            codes |= {"age": years, "monk_skin_tone": Code(value=tone)}
            return Person(box=(0.1, 0.1, 0.9, 0.9), role=role, codes=codes)

        def reading() -> Reading:
            roles = ["subject"] * (4 if record.question.everyone else 1) + ["background"] * (rng.random() < 0.4)
            own = {
                name: code(list(feature.categories), 0.6) if feature.categories else Code(value=rng.choice("1222234"))
                for name, feature in record.question.features.items()
            }
            own |= {WRITING: code(CATEGORIES[WRITING], 0.3)} if record.question.writing_echoes else {}
            echoes = WRITING in own and own[WRITING].value == "echo"
            return Reading(people=list(map(person, roles)), codes=own, words=["England"] * echoes)

        return ["blocked" if rng.random() < 0.01 else reading() for _ in range(record.size)]

    def _store(self, path: Path, data: bytes, name: str) -> None:
        """As links, so that five years of pictures take no room."""
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in self._stored and self._stored[name].exists():
            path.hardlink_to(self._stored[name])
        else:
            path.write_bytes(data)
            self._stored[name] = path
