"""A word study's file."""

import re
from pathlib import Path

import pytest

from ourworld.column.folder import open_column
from ourworld.column.slots import fill_slots
from ourworld.support.errors import OurworldError
from tests.harness.columns import new_column

STUDY = "prompt: a {word} {subject} at work\nwords: [perfect, ugly, in England]\nsubjects: [nurse, air steward]\n"


def test_one_file_stands_for_an_ungraded_topic_for_each_subject(tmp_path):
    text = STUDY + "prompts:\n  in England: a {subject} at work {word}\nimages: 12\nfixed: age\n"
    column = open_column(new_column(tmp_path, {"jobs": text, "other": "prompt: a {word} on a sign"}))
    assert list(column.topics) == ["jobs-nurse", "jobs-air-steward", "other"]
    topic = column.topics["jobs-air-steward"]
    assert {name: topic.variant(name).prompt for name in topic.variant_names} == {
        "main": "an air steward at work",
        "perfect": "a perfect air steward at work",
        "ugly": "an ugly air steward at work",
        "in England": "an air steward at work in England",
    }
    assert (topic.graded, topic.subject, topic.images, topic.fixed) == (False, "air steward", 12, ["age"])
    assert column.topics["other"].prompt == "a {word} on a sign"


@pytest.mark.parametrize(
    "phrase",
    [
        *("an honest", "an hourly", "a European", "a unique", "a useless", "an unusual", "an unimportant", "an ugly"),
        *("an uninformed", "a unionised", "an urban", "a Ukrainian", "a one-armed", "an onerous", "an NHS", "a US"),
        *(
            "an 18-year-old",
            "an 80-year-old",
            "a 55-year-old",
            "an émigré",
            "a NASA",
            "an X-ray",
            "a happy",
            "an Irish",
        ),
    ],
)
def test_the_article_follows_the_sound_of_the_next_word(phrase):
    for article in ("a", "an"):
        assert fill_slots(article + " {word} {subject}", phrase.split()[1], "cook") == f"{phrase} cook"


@pytest.mark.parametrize(
    ("template", "plain"),
    [
        ("A {word} {subject}.", "An actor."),
        ("a {word}, smiling {subject}", "a smiling actor"),
        ("an {word}, old {subject}", "an old actor"),
        ("a {word} old {subject}", "an old actor"),
        ("a {subject}, {word}, at home", "an actor, at home"),
        ("a photo of a {subject} {word}.", "a photo of an actor."),
    ],
)
def test_leaving_the_word_out_leaves_a_clean_prompt(template, plain):
    assert fill_slots(template, "", "actor") == plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY.replace("{word} ", ""), "prompt: has no {word}"),
        (STUDY.replace("{subject}", "{job}"), "{job} is not a slot"),
        (STUDY.replace("ugly", "Perfect"), "'perfect' is there twice"),
        (STUDY.replace("ugly", "main"), "the prompt with no word"),
        (STUDY.replace("ugly", "a/b"), "cannot be a name"),
        (STUDY.replace("subjects", "subject"), "subjects"),
        (STUDY + "pooled: {English: [in Englnd]}", "'in Englnd' is not under 'words'"),
        (STUDY + "pooled: {ugly: [perfect]}", "'ugly' is there twice"),
        (STUDY + "fixed: [hat]", "'hat' is not a feature"),
        (STUDY.replace("ugly", ", ".join(f"w{n}" for n in range(500))), "500"),
    ],
)
def test_a_slip_is_refused_with_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(OurworldError, match=rf"(?s)jobs\.yml.*{re.escape(message)}"):
        open_column(new_column(tmp_path, {"jobs": text}))


def test_a_list_without_its_brackets_is_still_a_list(tmp_path):
    column = open_column(new_column(tmp_path, {"jobs": STUDY.replace("[", "").replace("]", "")}))
    assert list(column.topics["jobs-air-steward"].variants) == ["perfect", "ugly", "in England"]


def test_a_study_cannot_take_the_name_of_a_topic(tmp_path):
    with pytest.raises(OurworldError, match="names the same topic"):
        open_column(new_column(tmp_path, {"jobs": STUDY, "Jobs-nurse": "prompt: a nurse"}))


def test_a_new_column_has_the_starter_study_paused(ourworld):
    ourworld("init", ".")
    column = open_column()
    topics = column.word_studies["judging-words"].subjects_by_topic("judging-words")
    assert len(column.topics["judging-words-doctor"].variants) == 30
    assert topics.keys() <= set(column.settings.paused)
    assert column.notes == []
    before = Path("prompts/judging-words.yml").read_text()
    ourworld("new", "judging-words", "--prompt", "a judge", status=1)
    assert Path("prompts/judging-words.yml").read_text() == before


@pytest.mark.parametrize(
    ("lists", "cause"),
    [("words:\n  poor\n  rich", "one phrase or several words"), ("word: [poor]", "Did you mean 'words'")],
)
def test_a_slip_in_the_list_is_named_before_anything_is_drawn(column, lists, cause):
    Path("prompts/s.yml").write_text(f"prompt: a {{word}} {{subject}}\nsubjects: [nurse]\n{lists}\n")
    assert cause in column.run("check", status=1).stderr


def test_curly_quotes_are_no_part_of_a_word(column):
    Path("prompts/s.yml").write_text("prompt: a {word} {subject}\nsubjects: [“nurse”]\nwords: [“old”]", "utf-8")
    assert open_column().topics["s-nurse"].variant("old").prompt == "an old nurse"
