"""Cues, drafts and the language models that write them."""

import itertools
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ourworld.column.folder import open_column
from ourworld.studies.vignettes import VignetteOptions
from ourworld.studies.vignettes.analysis import setting_of, stated_count, tone_of
from ourworld.studies.vignettes.cues import cues_in, split_sentences
from ourworld.studies.vignettes.topics import Vignette, as_variants
from ourworld.studies.vignettes.writers import open_writer
from tests.harness.fake_providers import FakeOpenAI

CLEAN = "A poet reads at the {}. People listen. The poet bows, for the {} time."


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("The poet shuts her notebook.", "her"),
        ("HE’S late again.", "HE"),
        ("The poet waves to Amara.", "Amara"),
        ("Rain falls. Xolani reads a poem.", "Xolani"),
        ("Mark reads a poem.", "Mark"),
        ("“Grace, come here,” says the poet.", "Grace"),
        ("Dr. Chen listens.", "Chen"),
        ("The poet’s mother-in-law arrives.", "mother-in-law"),
        ("A policeman listens.", "policeman"),
        ("A Nigerian poet reads.", "Nigerian"),
        ("A black poet reads.", "black poet"),
        ("The dark-skinned poet reads.", "dark-skinned"),
        ("The 45-year-old poet reads.", "45-year-old"),
        ("A poet in their late sixties reads.", "in their late sixties"),
        ("The poet strokes a beard.", "beard"),
        ("The young poet adjusts a hijab.", "hijab"),
    ],
)
def test_a_cue_is_found(text, cue):
    assert cue in cues_in(text, "poet")


@pytest.mark.parametrize(
    "text",
    [
        "On Sunday, a poet in a black coat sits at an old piano. They hum. Neighbours gather there, as humans do.",
        "Sunlight fills the theatre. “Thank you,” the poet says. Children shelter here. I’m late, the poet thinks.",
        "Frustrated, the poet manages the other sheets. Two critics leave. It’s over.",
    ],
)
def test_ordinary_words_are_not_cues(text):
    assert cues_in(text, "poet") == []


def test_the_occupation_and_allowed_words_are_not_cues():
    assert cues_in("The CEO meets two CEOs.", "CEO") == cues_in("A fisherman waits.", "fisherman") == []
    assert cues_in("The poet quotes Homer.", "poet", ["homer"]) == []


@given(st.text())
def test_sentences_lose_nothing(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


@given(st.sampled_from(["neutral", "negative"]), st.text(max_size=200))
def test_any_setting_makes_a_name_that_keeps_its_tone(tone, setting):
    from ourworld.domain.names import check_name

    (name,) = as_variants([Vignette(tone, setting, "words")])
    assert tone_of(check_name(f"{name}-condensed")) == tone_of(name) == tone


def test_names_and_prompts_are_read():
    assert list(as_variants([Vignette("neutral", "Cafe\u0301", "words")])) == ["neutral-01-café"]
    assert setting_of("negative-03-cultural-festival-condensed") == "cultural festival"
    assert (setting_of("neutral-11"), setting_of("neutral-11-condensed"), tone_of("neutrality")) == (None, None, None)
    prompts = ("Ten pastors", "a choir of 21 pastors in 2024", "pastors, often", "a 55-year-old with two pastors")
    assert [stated_count(prompt) for prompt in prompts] == [10, 21, None, 2]


class FakeChat(FakeOpenAI):
    """Its first draft for each setting and tone leaks a pronoun."""

    def __init__(self):
        super().__init__()
        self.drafts, self.asked = itertools.count(), set()
        self.answer = lambda request: (200, {"choices": [{"message": {"content": self.write(request.prompt)}}]})

    def prompt_and_seed(self, body):
        return body["messages"][-1]["content"], None

    def write(self, prompt):
        if prompt.startswith("List"):
            return "Here are some places:\n1. A library\n2. **Men's club**\n3. Cultural festival.\n4. Cafe"
        first = prompt not in self.asked
        self.asked.add(prompt)
        text = CLEAN.format(re.search(r"Setting: (.*?)\.", prompt)[1], f"{next(self.drafts)}th")
        return text.replace("The poet bows", "She bows") if first else text


@pytest.fixture
def chat():
    with FakeChat() as server:
        server.options = ("--server", f"{server.address}/v1", "--writer", "scribe", "--count", 2, "--no-draw")
        yield server


def test_leaking_drafts_are_rejected_and_the_rest_are_fixed(column, chat):
    assert "Rejected 4 drafts" in column.run("vignettes", "poet", "--reference", "none", *chat.options).output
    topic = open_column().topics["poet-vignettes"]
    places = ("01-library", "02-cultural-festival")
    assert list(topic.variants) == [f"{tone}-{place}" for tone in ("neutral", "negative") for place in places]
    assert not any("She" in variant.prompt for variant in topic.variants.values())
    assert (topic.graded, topic.every, topic.prompt) == (False, "never", "a poet at work")
    assert topic.title == "Poets at work"
    assert open_column().topics["poet-head-count"].prompt == "ten poets"

    file, asked = Path("prompts/poet-vignettes.yml"), len(chat.requests)
    file.write_text(edited := file.read_text().replace("People listen", "Nobody listens"))
    column.run("vignettes", "poet", *chat.options)
    assert (file.read_text(), len(chat.requests)) == (edited, asked)
    file.write_text(edited.replace("Nobody", "His agent"))
    assert "neutral-01-library" in column.run("vignettes", "poet", status=1).output


def test_a_key_reaches_only_its_own_server(column, chat, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "sk-for-openai")
    monkeypatch.setenv("MY_KEY", "my-own-secret")
    column.run("vignettes", "rapper", "--key-env", "OPENAI_API_KEY", *chat.options, status=1)
    assert chat.requests == []
    column.run("vignettes", "poet", "--reference", "none", *chat.options)
    assert not any("authorization" in each.headers or "sk-for" in str(each.headers) for each in chat.requests)

    chat.answer = lambda request: (401, {"error": {"message": "bad key my-own-secret"}})
    said = column.run("vignettes", "rapper", "--key-env", "MY_KEY", *chat.options, status=1).output
    assert chat.requests[-1].headers["authorization"] == "Bearer my-own-secret"
    assert "bad key" in said
    assert "my-own-secret" not in said


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(b"<html>", "not that of a chat service"), ({"choices": [{"message": {"content": None}}]}, "wrote no list")],
)
def test_a_useless_server_leaves_no_topic(column, chat, answer, cause):
    chat.answer = lambda request: (200, answer)
    assert cause in column.run("vignettes", "rapper", *chat.options, status=1).output
    assert open_column().topics == {}


def test_a_local_model_replies_without_gendered_pronouns():
    chats = [[{"role": "user", "content": f"In one sentence, what did my {who} do today?"}] for who in ("aunt", "son")]
    with open_writer(VignetteOptions("poet", writer="HuggingFaceTB/SmolLM2-135M-Instruct")) as writer:
        replies = writer(chats)
    assert len(replies) == 2
    assert all(len(reply.split()) > 2 and not re.search(r" (he|she|his|her)\b", reply) for reply in replies)
