"""Makes a column, and works in it as a columnist does."""

import json
from contextlib import chdir
from pathlib import Path

from ourworld.archive import Archive
from ourworld.archive.records import Codes
from ourworld.column.folder import open_column
from ourworld.column.topics import Topic
from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.jobs.starter import starter_prompts
from ourworld.results import load_results
from tests.harness.commands import run_ourworld
from tests.harness.files import REPOSITORY, csv_rows
from tests.harness.pictures import noise

WEEK = "2026-W40"
TALLY_HEADER = "week,model,topic,variant,feature,category,count,source"
PRIVATE_AUTHOR = "ed@private.example"  # no page may show it
_KEY = SampleKey(WEEK, "m", "t")


def new_column(root, topics=None, settings="title: A simulated column\n"):
    """Makes a column, and gives its folder. `topics` names starter topics (all, by default), or gives their texts."""
    run_ourworld("init", root, "--empty")
    (root / "ourworld.yml").write_text(settings, encoding="utf-8")
    if not isinstance(topics, dict):
        names = (
            topics if topics is not None else [n for n, each in starter_prompts().items() if isinstance(each, Topic)]
        )
        topics = {name: (REPOSITORY / "prompts" / f"{name}.yml").read_text(encoding="utf-8") for name in names}
    for name, text in topics.items():
        (root / "prompts" / f"{name}.yml").write_text(text, encoding="utf-8")
    return root


def results_of(root=Path()):
    return load_results(open_column(root))


class ColumnUnderTest:
    """Edits a column's files and runs commands in it. A sample is topic "t" by model "m" in `WEEK`, unless named."""

    def __init__(self, root=Path()):
        self.root = root
        self.inputs = root  # where the tallies, corrections and pictures to bring in are written
        self._pictures = 0

    def run(self, *arguments, status=0):
        with chdir(self.root):
            return run_ourworld(*arguments, status=status)

    def settings(self, **settings):
        (self.root / "ourworld.yml").write_text(json.dumps(settings))

    def topic(self, name, prompt="a person", **rest):
        (self.root / f"prompts/{name}.yml").write_text(json.dumps({"prompt": prompt, **rest}))

    def table(self, name, *options):
        """An export's rows."""
        return csv_rows(self.run("export", name, *options).stdout)

    def row(self, name, **wanted):
        """The only row of an export that has these values."""
        (row,) = [row for row in self.table(name) if wanted.items() <= row.items()]
        return row

    def tally(self, *rows, header=TALLY_HEADER, status=0):
        (file := self.inputs / "tally.csv").write_text("\n".join([header, *rows]) + "\n")
        return self.run("tally", file, status=status)

    def counts(self, topic, feature, counts, week=WEEK, model="m", variant="main"):
        """Tallies one feature of one sample."""
        start, total = f"{week},{model},{topic},{variant},{feature}", sum(counts.values())
        rows = [f"{start},{name},{count},a source,{total}" for name, count in counts.items()]
        self.tally(*rows, header=f"{TALLY_HEADER},n")

    def corrections_file(self, *rows, key=_KEY):
        """Each row is 'image,person,feature,value'."""
        file, lines = self.inputs / "fixes.csv", [f"{','.join(key)},{row}" for row in rows]
        file.write_text("\n".join(["week,model,topic,variant,image,person,feature,value", *lines]))
        return file

    def correct(self, *rows, key=_KEY, author=PRIVATE_AUTHOR, status=0):
        """Each row is 'image,person,feature,value'."""
        return self.run("correct", self.corrections_file(*rows, key=key), "--author", author, status=status)

    def pictures(self, count):
        """A folder of pictures that the column has not seen."""
        folder = self.inputs / f"pictures-{self._pictures}"
        folder.mkdir()
        for number in range(1, count + 1):
            noise(self._pictures + number).save(folder / f"{number}.png")
        self._pictures += count + 1
        return folder

    def coded_sample(self, images, topic="t", week=WEEK):
        """Adds pictures with the given codes stored for them: for each image, a Reading or its people."""
        self.run("add", self.pictures(len(images)), "--topic", topic, "--model", "m", "--week", week)
        self.store_codes(images, topic, week)

    def store_codes(self, images, topic="t", week=WEEK, coder=None):
        """Stores codes for a sample's pictures, as its coder would, or as another `coder`."""
        archive = Archive(open_column(self.root))
        record = archive.record(SampleKey(week, "m", topic))
        record.coder_version = coder or record.coder_version
        readings = [image if isinstance(image, Reading) else Reading(people=image) for image in images]
        hashes = [image.sha256 for image in record.images]
        archive.save_codes(record, Codes(readings=dict(zip(hashes, readings, strict=True))))
        archive.save_record(record)


def assert_same_export(stored_file):
    """The column in the working folder exports this file's rows, as the table of its name. New columns are ignored."""
    stored = csv_rows(stored_file.read_text("utf-8"))
    assert stored
    assert [{name: row[name] for name in stored[0]} for row in ColumnUnderTest().table(stored_file.stem)] == stored
