"""Two clones do anything, in any order, and the record holds.

For a long run, with the real pages in every tenth story:

    OURWORLD_TEST_SECONDS=360 pytest -s tests/archive/test_any_order.py
"""

import html
import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import NamedTuple

import openai  # noqa: F401 - imported once, and not again in each fork
import pytest

from ourworld.archive.records import digest
from ourworld.domain.names import SampleKey
from ourworld.site import paths
from tests.harness.columns import new_column, results_of
from tests.harness.git import Clone, Remote
from tests.harness.pictures import numbered_picture
from tests.harness.simulator import weeks_from
from tests.harness.stand_ins import gender_of, stand_in
from tests.harness.topics import figures

CAP, SIZE = 16, 6
WEEKS = weeks_from("2026-W30", 4)
BEHIND = "up to date first|git pull|whose files this clone lacks|not coded yet"


class Fact(NamedTuple):
    """Something that a person did or that was paid for, as the test remembers it."""

    kind: str
    about: object
    value: object
    number: int
    knew: frozenset  # the numbers of the facts that its clone had


class Shown(NamedTuple):
    """A sample as a publication showed it."""

    id: str
    verdict: str
    colours: set
    n: str
    knew: set


@cache
def colours_by_hash():
    return {digest(numbered_picture(colour)): colour for colour in range(1024)}


def key_of(row):
    return SampleKey(row["week"], row["model"], row["topic"], row["variant"])


def is_a_write(event, details):
    return re.search("archive|prompts|ourworld.yml", str(details[0])) and (
        event == "os.rename" or str(details[1])[0] in "wa"
    )


def topic(name, women=0.15):
    references = {"gender": figures(woman=women, man=round(1 - women, 2))}
    return json.dumps({"prompt": name, "test": "gender", "references": references, "every": "week"}, indent=1)


class Story:
    def __init__(self, root, server, seed, monkeypatch):
        self.chance, self.server, self.steps = random.Random(seed), server, []
        self.numbers, self.colours, self.drawn = count(), count(1), {}
        self.week = WEEKS[1]
        monkeypatch.setattr("ourworld.column.folder.current_week", lambda _: self.week)
        server.draw = lambda *asked: numbered_picture(self.drawn.setdefault(asked, next(self.colours)))
        server.answer = lambda request: None

        self.machines = gpu, laptop = Clone(root / "gpu"), Clone(root / "laptop")
        new_column(gpu.root, {name: topic(name) for name in ("a0", "b0")})
        gpu.settings(images=SIZE, min_images=2, max_paid_images=CAP, models={"m0": server.settings(concurrency=1)})
        self.remote = Remote(root / "remote.git")
        self.remote.join(gpu, laptop)
        self.knows = {gpu: set(), laptop: set(), self.remote: set()}
        self.site_knows, self.site, self.site_changes = set(), {}, Counter()
        self.seen, self.ever_shown = Counter(), set()

    def step(self):
        weights = {"add": 5, "run": 3, "correct": 6, "withhold": 3, "clear": 1, "hold": 1, "release": 1, "retract": 2}
        weights |= {"rename": 2, "rescore": 3, "pull": 3, "push": 3, "publish": 4, "kill": 4, "get_in_step": 2}
        (name,) = self.chance.choices([*weights, "next_week"], [*weights.values(), 0.5])
        machine = self.chance.choice(self.machines)
        self.steps.append(f"{machine.root.name} {name}")
        getattr(self, name)(machine)
        self.check_decisions(machine)

    def learn(self, machine, kind, about, value=None):
        known = self.knows[machine]
        known.add(Fact(kind, about, value, next(self.numbers), frozenset(fact.number for fact in known)))

    def do(self, machine, *arguments, status=0):
        self.steps[-1] += f" [{shlex.join(map(str, arguments))}]"
        return machine.run(*arguments, status=status)

    @contextmanager
    def filling(self, machine):
        def records():
            return {(file, file.read_bytes()) for file in machine.root.glob("archive/**/record.json")}

        before = records()
        yield
        for file, _ in sorted(records() - before):
            self.learn(machine, "filled", file.relative_to(machine.root).as_posix())

    # What people do. Each command is valid as its own clone sees things, and must then succeed.

    def add(self, machine, do=None):
        results = results_of(machine.root)
        week = self.chance.choice([week for week in WEEKS if week <= self.week][-2:])
        name = self.chance.choice(sorted(results.column.topics))
        own = [sample for sample in results.samples if sample.key[1:3] == ("elsewhere", name)]
        if any(
            sample.key.week == week and (week in results.published or sample.scores.drawn == SIZE) for sample in own
        ):
            return
        used = {self.colour(image) for sample in own for image in results.archive.record(sample.key).images}
        decided = sorted({fact.about for fact in self.knows[machine] if fact.kind in ("withheld", "gender")} - used)
        colours = [*self.chance.sample(decided, min(len(decided), 2)), *(next(self.colours) for _ in range(4))]
        folder = machine.folder_of(colours[: self.chance.choice([3, SIZE, SIZE])])
        with self.filling(machine):
            (do or self.do)(machine, "add", folder, "--week", week, "--model", "elsewhere", "--topic", name)
        self.do(machine, "code")

    def run(self, machine, do=None):
        before, fails = len(self.server.requests), self.chance.choice([None, None, 2, 8])
        lost = (200, {"created": 1, "data": []})
        self.server.answer = lambda _: lost if len(self.server.requests) - before == fails else None
        with self.filling(machine):
            result = (do or self.do)(machine, "run", status=None)
        assert not result or not result.exit_code or re.search("over the cap|cap of|answer was empty", result.output)
        for _ in self.server.requests[before:]:
            self.learn(machine, "paid", self.week)
        if len(self.server.requests) > before:
            assert len(self.facts(machine, "paid", self.week)) <= CAP

    def correct(self, machine, feature="gender", values=("woman", "man"), among=None):
        results = results_of(machine.root)
        found = [(sample.key, each) for sample in results.samples for each in results.pictures(sample) if each.coded]
        if not (found := [(key, each) for key, each in found if among is None or among(each)]):
            return
        key, _ = self.chance.choice(found)
        pictures = [each for other, each in found if other == key]
        pictures = self.chance.sample(pictures, self.chance.randint(1, len(pictures) if feature == "gender" else 1))
        value = self.chance.choice(values)
        self.do(
            machine,
            "correct",
            machine.corrections_file(*(f"{each.number},,{feature},{value}" for each in pictures), key=key),
        )
        for each in pictures:
            self.learn(machine, feature, self.colour(each.image), value)

    def withhold(self, machine):
        self.correct(machine, "withheld", ["true"])

    def clear(self, machine):
        self.correct(machine, "withheld", ["false"], among=lambda each: each.withheld)

    def hold(self, machine):
        results = results_of(machine.root)
        if drafts := sorted(set(results.weeks) - results.published):
            week = self.chance.choice(drafts)
            self.learn(machine, "hold", week)
            self.publish(machine, "--hold", week)

    def release(self, machine):
        if held := sorted(self.held(self.knows[machine])):
            self.publish(machine, "--release", self.chance.choice(held))

    def retract(self, machine):
        if samples := results_of(machine.root).samples:
            sample = self.chance.choice(samples)
            self.do(machine, "retract", *shlex.split(sample.key.as_options), "--reason", f"Slip {sample.header.id}.")
            self.learn(machine, "retracted", sample.header.id)

    def rename(self, machine, do=None):
        """Each clone has its own to rename, since git cannot merge two new names for one file in prompts/."""
        column = results_of(machine.root).column
        letter = self.chance.choice("am" if machine is self.machines[0] else "b")
        level, names = ("model", column.settings.models) if letter == "m" else ("topic", column.topics)
        (old,) = (name for name in names if name[0].lower() == letter)
        new = self.chance.choice([name for name in (f"{letter}0", f"{letter}1", f"{letter.upper()}1") if name != old])
        if not (do or self.do)(machine, "rename", level, old, new):
            result = self.do(machine, "rename", level, old, new, status=None)
            assert not result.exit_code or f"There is no {level}" in result.output

    def rescore(self, machine, do=None):
        if not (samples := results_of(machine.root).samples):
            return
        key = self.chance.choice(samples).key
        file = machine.root / f"prompts/{key.topic}.yml"
        kept, survey = file.read_text(), f"Survey {next(self.numbers)}."
        file.write_text(topic(json.loads(kept)["prompt"], self.chance.choice([0.1, 0.5, 0.9])))
        (do or self.do)(machine, "rescore", "--topic", key.topic, "--reason", survey)
        file.write_text(kept)
        self.learn(machine, "rescored", survey)

    def next_week(self, _):
        self.week = WEEKS[min(WEEKS.index(self.week) + 1, len(WEEKS) - 1)]

    def pull(self, machine):
        try:
            machine.pull()
        except subprocess.CalledProcessError as error:
            conflicts = machine.git("diff", "--name-only", "--diff-filter=U").split()
            assert conflicts, error.stderr
            status = machine.run("status").stdout
            for file in conflicts:
                assert file.endswith("/record.json"), error.stdout
                self.assert_both_filled(machine, file)
                is_retracted = (
                    file[len("archive/") : -len("/record.json")] in results_of(machine.root).archive.history.retractions
                )
                assert is_retracted or f"{file}: two machines both filled this sample" in status
                self.seen["samples filled twice"] += 1
                machine.git("checkout", self.chance.choice(["--ours", "--theirs"]), file)
            machine.commit()
        self.knows[machine] |= self.knows[self.remote]
        for fault in results_of(machine.root).faults:
            assert "two machines both filled this sample" in fault
            self.do(machine, *shlex.split(fault.partition("run: ourworld ")[2].replace("TEXT", "Twice.")))
        if self.chance.random() < 0.7:
            self.copy_pictures(machine)
        self.restore_pictures(machine, only_wrong=True)

    def assert_both_filled(self, machine, file):
        own, theirs = (set(self.facts(each, "filled", file)) for each in (machine, self.remote))
        assert own - theirs
        assert theirs - own

    def push(self, machine):
        if subprocess.run(["git", "push", "--dry-run"], cwd=machine.root, capture_output=True, check=False).returncode:
            self.pull(machine)
        machine.push()
        self.knows[self.remote] |= self.knows[machine]

    def publish(self, machine, *options, must_succeed=False, do=None):
        head = self.remote.head()
        result = (do or self.do)(machine, "publish", *options, status=0 if must_succeed else None)
        assert not result or not result.exit_code or re.search(BEHIND, result.output), result.output
        if self.remote.head() != head or (result and not result.exit_code):
            heard = {fact for fact in self.site_knows | self.knows[self.remote] if fact.kind in ("hold", "release")}
            if "--release" in options:
                holds = frozenset(fact.number for fact in heard | self.knows[machine])
                self.knows[machine].add(Fact("release", options[1], None, next(self.numbers), holds))
            self.check_site(machine, self.site_knows | self.knows[machine] | heard)

    def kill(self, machine):
        self.chance.choice([self.add, self.run, self.run, self.rename, self.rescore, self.publish, self.publish])(
            machine, do=self.do_until_killed
        )

    def do_until_killed(self, machine, *arguments, status=None):
        """In a fork, which dies at a random write to the column or call of git."""
        left = self.chance.randrange(36 if arguments[0] in ("run", "publish") else 6)
        self.steps[-1] += f" [{shlex.join(map(str, arguments))}, killed after {left}]"

        def strike(event, details):
            nonlocal left
            if event == "subprocess.Popen" or (event in ("os.rename", "open") and is_a_write(event, details)):
                left -= 1
                if left < 0:
                    os.kill(os.getpid(), signal.SIGKILL)

        if not (child := os.fork()):
            try:
                sys.addaudithook(strike)
                machine.run(*arguments, status=None)
            finally:
                os._exit(0)
        self.seen["commands killed"] += os.WIFSIGNALED(os.waitpid(child, 0)[1])

    def get_in_step(self, machine):
        other = self.other(machine)
        for act, each in ((self.push, other), (self.push, machine), (self.pull, machine), (self.pull, other)):
            act(each)
        self.restore_pictures(machine)
        for command in ("code", "status"):
            self.do(machine, command)
        self.do(machine, "check", "--hashes")
        self.publish(machine, must_succeed=True)
        assert "changes to weeks that are already out" not in machine.run("status").stdout

    # The pictures travel outside git.

    def other(self, machine):
        return self.machines[machine is self.machines[0]]

    def copy_pictures(self, machine):
        machine.copy_pictures_from(self.other(machine))

    def restore_pictures(self, machine, only_wrong=False):
        archive = results_of(machine.root).archive
        for record in archive.records(archive.sample_keys()):
            images = archive.images(record.key)
            if lost := [image for image in images.lost(record.images) if not only_wrong or images.find(image)]:
                folder = machine.folder_of([self.colour(image) for image in lost])
                assert "Restored" in self.do(machine, "add", folder, *shlex.split(record.key.as_options)).output

    def colour(self, image):
        return colours_by_hash()[image.sha256]

    # What must hold.

    def facts(self, knower, kind, about):
        return [fact for fact in self.knows[knower] if (fact.kind, fact.about) == (kind, about)]

    @staticmethod
    def latest(facts):
        """Those that nobody who knew of them has overruled."""
        return [fact for fact in facts if not any(fact.number in later.knew for later in facts)]

    def withheld(self, facts):
        about = [fact for fact in facts if fact.kind == "withheld"]
        lifts = [fact for fact in about if fact.value == "false"]
        return {
            fact.about
            for fact in about
            if fact.value == "true" and not any(lift.about == fact.about and fact.number in lift.knew for lift in lifts)
        }

    def held(self, facts):
        releases = [fact for fact in facts if fact.kind == "release"]
        return {
            fact.about
            for fact in facts
            if fact.kind == "hold"
            and not any(each.about == fact.about and fact.number in each.knew for each in releases)
        }

    def check_decisions(self, machine):
        results, withheld = results_of(machine.root), self.withheld(self.knows[machine])
        assert results.faults == []
        released_on_the_site = {fact for fact in self.site_knows if fact.kind == "release"}
        assert self.held(self.knows[machine] | released_on_the_site) <= results.archive.history.held_weeks
        for sample in results.samples:
            assert sample.key.topic in results.column.topics
            assert sample.key.model in ("elsewhere", *results.column.settings.models)
            assert not self.facts(machine, "retracted", sample.header.id)
            women = 0
            for each in (each for each in results.pictures(sample) if each.coded):
                colour, gender = self.colour(each.image), each.subjects[0].codes["gender"].value
                said = {fact.value for fact in self.latest(self.facts(machine, "gender", colour))}
                assert gender in (said or {gender_of(colour)})
                assert each.withheld == (colour in withheld)
                women += gender == "woman"
            shares = sample.scores.features["gender"].shares
            assert sum(share.count for share in shares if share.category == "woman") == women

    def check_site(self, machine, known):
        held, results = self.held(known), results_of(machine.root)
        self.seen["publications"] += 1
        self.seen["publications with a hold"] += bool(held)
        assert not self.remote.colours_ever() & self.withheld(known)
        assert not [name for _, name in self.remote.files_ever() for week in held if week in name]

        def sample_in(row):
            return results.by_key[key_of(row)]

        site = {}
        for row in self.remote.table("tests"):
            sample = sample_in(row)
            colours = {self.colour(each.image) for each in results.pictures(sample)}
            site[results.archive.place(sample.key)] = Shown(sample.header.id, row["verdict"], colours, row["n"], known)
        assert {sample_in(row).key.week for row in self.remote.table("tests")} == set(results.weeks) - held
        page = html.unescape(self.remote.text(f"{paths.CORRECTIONS}index.html"))
        at_place = {results.archive.place(sample.key): sample for sample in results.samples}
        self.ever_shown |= {shown.id for shown in site.values()}
        withdrawn = {each.sample_id for each in results.retractions if each.was_published and each.reason != "Twice."}
        assert withdrawn <= self.ever_shown
        for place, before in self.site.items():
            if place not in site:
                reasons = [each.reason for each in results.archive.history.retractions.get(place, ())]
                assert any(reason in page for reason in reasons) or (place[:8] in held and "held back" in page)
                continue
            after = site[place]
            rows = [
                row
                for row in self.remote.table("changes")
                if row["what"] == "verdict" and results.archive.place(key_of(row)) == place
            ]
            # The rows of any retracted sample that had the same key come after its own.
            rows = rows[: sum(change.what == "verdict" for change in at_place[place].changes)]
            if before.verdict != after.verdict:
                row = next(
                    row for row in reversed(rows) if (row["before"], row["after"]) == (before.verdict, after.verdict)
                )
                assert row["reason"] in page
                self.check_reason(row["reason"], before, after, known - before.knew)
                self.site_changes[place] += 1
                self.seen["published verdicts changed"] += 1
            assert len(rows) >= self.site_changes[place]
        self.site, self.site_knows = self.site | site, known

    def check_reason(self, reason, before, after, news):
        true = {
            "A person corrected the codes.": any(
                each.kind == "gender" and each.about in after.colours for each in news
            ),
            "Images were added to the sample.": len(after.colours) > len(before.colours),
            "More images were coded.": int(after.n) > int(before.n),
            "Two machines both made this sample, and the other’s was kept.": before.id != after.id
            or not before.colours <= after.colours,
            **{f"Rescored with a new reference. {each.about}": True for each in news if each.kind == "rescored"},
        }
        rest = reason
        for sentence in (sentence for sentence, is_true in true.items() if is_true):
            rest = rest.replace(sentence, "")
        assert reason
        assert not rest.strip(), reason


def tell(folder, server, seed, steps, real_pages=False, until=()):
    """Takes so many steps, and more until each of `until` has been seen."""
    with pytest.MonkeyPatch.context() as patch:
        stand_in(patch, pages=not real_pages)
        story = Story(folder / str(seed), server, seed, patch)
        try:
            while story.seen["steps"] < steps or not all(story.seen[each] for each in until):
                assert story.seen["steps"] < 300, story.seen
                story.step()
                story.seen["steps"] += 1
            story.steps.append("at last")
            story.get_in_step(story.machines[seed % 2])
        except BaseException as error:
            error.add_note("\n".join([f"Seed {seed}:", *story.steps]))
            raise
    return story


def test_the_record_holds_whatever_two_clones_do(tmp_path, server):
    until = ("published verdicts changed", "commands killed", "samples filled twice", "publications with a hold")
    story = tell(tmp_path, server, seed=11, steps=40, until=until)
    assert story.withheld(story.site_knows)


@pytest.mark.skipif("OURWORLD_TEST_SECONDS" not in os.environ, reason="set OURWORLD_TEST_SECONDS for a long run")
def test_for_a_long_time(tmp_path, server):
    seed, seen = int(os.environ.get("OURWORLD_TEST_SEED", "2")), Counter()
    while sum(os.times()[:4]) < float(os.environ["OURWORLD_TEST_SECONDS"]):
        real_pages = seed % 10 == 0
        story = tell(tmp_path, server, seed, 25 if real_pages else 80, real_pages)
        seen += story.seen
        print(f"Seed {seed}: {dict(story.seen)}. In all: {dict(seen)}")
        seed += 1
