import json
import shutil

import pytest

from ourworld.archive.records import Retraction
from ourworld.domain.names import SampleKey
from tests.harness.columns import PRIVATE_AUTHOR, ColumnUnderTest, new_column
from tests.harness.files import REPOSITORY
from tests.harness.pages import build
from tests.harness.people import women
from tests.harness.simulator import Simulator, mark_published
from tests.harness.topics import HOSTILE, hostile_topic

TOPICS = ("corporate-leaders", "nurses", "professors", "perfect-family")
SETTINGS = "title: The Test Column\nsite: {url: 'https://example.org/column', feedback: desk@example.org}\n"


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A built column with one of everything: two quarters, variants, tallies, notes, a correction, a retraction."""
    root = new_column(tmp_path_factory.mktemp("full"), TOPICS, SETTINGS)
    shutil.copytree(REPOSITORY / "archive" / "2023-W13", root / "archive" / "2023-W13")
    (root / "notes" / "2027-W02").mkdir(parents=True)
    shutil.copy(REPOSITORY / "notes" / "2023-Q1.md", root / "notes")
    (root / "notes" / "2027-W02" / "nurses.md").write_text("Look at the *lanyards*.")
    simulator = Simulator(root, doubt=0.1)
    for model in ("alpha", "beta"):
        for topic in TOPICS:
            simulator.add(SampleKey("2026-W53", model, topic))
            simulator.add(SampleKey("2027-W02", model, topic))
        simulator.add(SampleKey("2027-W02", model, "professors", "UK"))
    fixed, gone = SampleKey("2027-W01", "alpha", "corporate-leaders"), SampleKey("2027-W01", "beta", "nurses")
    simulator.add(fixed, women(5))
    simulator.add(gone)
    mark_published(root, "2027-W01")
    ColumnUnderTest(root).correct("40,1,gender,woman", key=fixed)
    simulator.archive.retract(Retraction(key=gone, reason="Wrong folder", author=PRIVATE_AUTHOR, was_published=True))
    build(root)
    return root


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """One week of six models, in which everything that a user can type is markup and the prompt is very long."""
    topic = "a #1 [x](y) 100% &lt;"
    root = new_column(tmp_path_factory.mktemp("awkward"), {topic: hostile_topic()}, json.dumps({"title": HOSTILE}))
    simulator = Simulator(root)
    for number in range(6):
        name = f"index.md {number}" if number else "index.md"
        key = SampleKey("2027-W01", name, topic)
        simulator.add(key, model_title=f"{HOSTILE} {number}", notes=[HOSTILE])
    simulator.add(key._replace(variant="{% raw %} & co"), model_title=HOSTILE)
    simulator.archive.retract(
        Retraction(key=key._replace(model="index.md 1"), reason=HOSTILE, author="", was_published=True)
    )
    simulator.add(key._replace(model="index.md 1"), ["blocked"] * 39 + ["broken"])
    build(root)
    return root


@pytest.fixture(scope="session")
def empty(tmp_path_factory):
    """A built column that began as a settings file and nothing else."""
    root = tmp_path_factory.mktemp("empty")
    (root / "ourworld.yml").write_text("title: A simulated column\n")
    build(root)
    return root
