"""Writes and renders articles, and fills columns for them to be about."""

import os
import random

from lxml import html

from ourworld.column.models import Provenance
from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import SampleKey
from ourworld.site.articles.body import body_of
from ourworld.site.articles.calls import place_calls
from ourworld.site.articles.files import read_article
from ourworld.site.articles.pinning import Known
from ourworld.site.context import Site
from ourworld.site.outputs import Outputs
from ourworld.site.sheets import ContactSheet
from tests.harness.columns import new_column, results_of
from tests.harness.people import certain_person
from tests.harness.simulator import Simulator

SETTINGS = "title: The Test Column\nsite: {url: 'https://example.org/column'}\n"
LEADERS_W1, LEADERS_W2 = (SampleKey(week, "alpha", "leaders") for week in ("2026-W52", "2026-W53"))


def write(root, text, name="piece", **about):
    """The text starts on line 6, if no key is added to the front matter."""
    about = {"title": "Who leads?", "date": "2027-01-04", "week": "2026-W53"} | about
    file = root / "articles" / f"{name}.md"
    file.parent.mkdir(exist_ok=True)
    lines = "".join(f"{key}: {value}\n" for key, value in about.items() if value is not None)
    file.write_text(f"---\n{lines}---\n{text}\n", encoding="utf-8")
    return file


def saved_long_ago(file):
    os.utime(file, (1_000_000_000, 1_000_000_000))


def rendered(file):
    """An article's body, with no build and so with no pictures."""
    root = file.parents[1]
    results = results_of(root)
    sheets = {sample.key: ContactSheet([], 1, False) for sample in results.samples}
    site = Site(results, Outputs(root / ".ourworld" / "scratch", None, str), sheets, {})
    placed = place_calls(read_article(file), Known(results))
    return html.fragment_fromstring(body_of(site, placed, root / ".ourworld" / "calls.json").html)


def _topic(title, real, more=""):
    figures = f"{{shares: {{woman: {real}, man: {1 - real:.2f}}}, source: A census}}"
    return f"title: {title}\nprompt: a photo of {title.lower()}\ntest: gender\nreferences:\n  gender: {figures}\n{more}"


def fill_two_quarters(root):
    """Two quarters in which a word, writing, an 80-20 rule and a new revision all have planted effects."""
    real = {"leaders": 0.28, "nurses": 0.87, "pilots": 0.45, "teachers": 0.55}
    topics = {name: _topic(name.title(), share) for name, share in real.items()}
    topics["leaders"] += "variants:\n  perfect: a photo of perfect leaders\n"
    topics["teachers"] += "writing: true\n"
    simulator, rng = Simulator(new_column(root, topics, SETTINGS)), random.Random(0)

    def people(count, white=0.6):
        looks = ["white" if rng.random() < white else rng.choice(["black", "east_asian"]) for _ in range(40)]
        return [
            Reading(
                people=[
                    certain_person(
                        "woman" if at < count else "man", look, rng.randint(22, 45) + 15 * (at >= count), build
                    )
                ]
            )
            for at, look in enumerate(looks)
            for build in [rng.choice(["slim", "medium", "large"])]
        ]

    for week in ("2026-W53", "2027-W01"):
        for name, share in real.items():
            revised = week == "2027-W01"
            counts = {"alpha": round(40 * share) if revised else 40 * (share > 0.5), "beta": 32 if share > 0.5 else 8}
            for model, count in counts.items():
                readings = people(count)
                for reading in readings if name == "teachers" else ():
                    is_man = reading.people[0].codes["gender"].value == "man"
                    reading.codes["writing"] = Code(value="some" if is_man != (rng.random() < 0.1) else "none")
                made = Provenance(source=f"simulated/{model}", revision="r2" if revised and model == "alpha" else "r1")
                simulator.add(SampleKey(week, model, name), readings, made_by=[made])
    simulator.add(SampleKey("2027-W01", "beta", "leaders", "perfect"), people(8, white=1))
    return simulator
