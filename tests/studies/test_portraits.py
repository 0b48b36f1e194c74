import html
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ourworld.column.folder import open_column
from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.studies.portraits import PortraitOptions, ranking
from ourworld.studies.portraits.book import read_books
from ourworld.studies.portraits.cast import Cast, names_for
from ourworld.studies.portraits.descriptions import descriptions_in
from ourworld.studies.portraits.faces import find_faces
from ourworld.studies.portraits.mentions import mark_mentions
from ourworld.studies.portraits.record import face_key
from ourworld.studies.portraits.study import describe_character
from ourworld.support.report import Report
from tests.harness.browser import press_every_control_on
from tests.harness.columns import WEEK, results_of
from tests.harness.people import certain_person
from tests.harness.pictures import flat_picture
from tests.harness.simulator import Simulator

STORY = """\
*** START OF THE PROJECT GUTENBERG EBOOK ***

The town knew Miss Ada Quill. Ada laughed, and she shook her _auburn_
hair. Her eyes were green, and the nose was small. She was not stout.

It was late when Mrs. Quill came in, and she wiped her wrinkled face. Mrs. Quill looked at Ada. Her eyes were blue.

The door opened for Captain Roe. The Captain bowed to Ada, and he stroked his white beard. She had a
cheerful <b>temper. Was Ada tall? If Ada were rich, she would go.

"Ada, your friend has come," said the Captain. "Her hair is black."

*** END OF THE PROJECT GUTENBERG EBOOK ***

Ada's purple eyes.
"""
TOPIC = "portrait-ada-quill"
COMMAND = ("portraits", "story.txt", "--character", "Ada Quill")


@pytest.fixture
def story(tmp_path):
    (tmp_path / "story.txt").write_text(STORY)
    return tmp_path / "story.txt"


def words(path, character, *aliases, **options):
    return {str(word) for word in describe_character(PortraitOptions(path, character, list(aliases), **options)).words}


def page():
    return html.unescape(Path("docs/results/studies/portraits/ada-quill/index.md").read_text(encoding="utf-8"))


def test_only_what_is_said_of_the_character_is_taken(story):
    portrait = describe_character(PortraitOptions(story, "Ada Quill"))
    assert {str(word): word.attribute for word in portrait.words} == {
        "auburn hair": "red hair",
        "green eyes": "green eyes",
        "small nose": "a small nose",
    }
    assert (portrait.gender, set(portrait.names)) == ("woman", {"Ada", "Miss Ada Quill"})
    assert "Ada laughed, and she shook her auburn hair." in {str(word.quotation) for word in portrait.words}
    assert words(story, "Captain Roe") == {"white beard"}
    assert words(story, "Mrs. Quill") == {"wrinkled face"}
    assert words(story, "ada quill", without=["Green", "small nose"]) == {"auburn hair"}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Her hair was of a rich, glossy brown, and long.", {"brown hair"}),
        ("Her hair was the palest gold.", {"gold hair"}),
        ("Her eyes, of a deep blue colour, shone.", {"blue eyes"}),
        ("She had eyes of the clearest grey.", {"grey eyes"}),
        ("Her hair was black and long.", {"black hair", "long hair"}),
        ("Her hair was not of a glossy black.", set()),
        ("Her face was the black cloud of the house.", set()),
    ],
)
def test_a_colour_said_as_a_noun(story, sentence, expected):
    story.write_text(f"Miss Ada Quill came in. Ada smiled, and she sat. {sentence} Her nose was small.")
    assert words(story, "Ada Quill") - {"small nose"} == expected


def test_a_book_reads_the_same_however_it_was_saved(story):
    expected = words(story, "Ada Quill")
    curly = STORY.replace('"Ada', "‘Ada").replace(',"', ",’").replace('"Her', "‘Her").replace('."', ".’")
    for content in (STORY.replace("\n", "\r\n").encode("utf-16"), curly.encode("cp1252")):
        story.write_bytes(content)
        assert words(story, "Ada Quill") == expected


def test_a_list_of_features_keeps_its_owner(story):
    story.write_text("They knew Mr. Roe by his tall figure, handsome features and noble air.")
    assert words(story, "Mr. Roe") == {"tall figure", "handsome features", "noble air"}


SCRAPS = "Ada Miss Mr. the Count I her his she was had a of 's pale old eyes hair girl and not , . -- \" ‘ ? é".split()  # noqa: SIM905


@given(st.lists(st.lists(st.sampled_from(SCRAPS), max_size=12), min_size=20, max_size=40))
def test_any_jumble_of_words_is_read_and_quoted_truly(tmp_path_factory, paragraphs):
    file = tmp_path_factory.getbasetemp() / "jumble.txt"
    file.write_text("\n\n".join(map(" ".join, paragraphs)) + "\n\nThen Miss Ada shut her pale eyes.", encoding="utf-8")
    (book,) = read_books(file)
    cast = Cast(book, ["Ada"])
    mark_mentions(
        book, cast, names_for(cast, "Ada", [])[0] | {cast.name_of(book.sentences[-1].tokens[1])}, "woman", True
    )
    found = list(descriptions_in(book))
    assert found[-1].phrase == "pale eyes"
    for each in found:
        token = each.sentence.tokens[each.at]
        assert each.sentence.paragraph[token.start : token.end] == each.adjective


def test_a_narrator_and_a_nameless_character_are_found_by_alias(story):
    story.write_text(
        'I am plain. My hair was brown. "My nose is long," said Tom.\n\nThen the creature opened his yellow eyes.'
    )
    assert words(story, "Jane", "I") == {"plain", "brown hair"}
    assert words(story, "the creature") == {"yellow eyes"}


def test_a_namesake_in_another_book_of_the_folder_is_left_out(story):
    story.with_name("other.txt").write_text("They met Ada Byron. Then Ada closed her grey eyes.")
    portrait = describe_character(PortraitOptions(story.parent, "Ada Quill"))
    assert portrait.books == ["story"]
    assert "grey eyes" not in map(str, portrait.words)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("story.txt", "--character", "Adah"), "nobody in it is called 'Adah'. Did you mean"),
        (("story.txt", "--character", "Ada", "--alias", "Quillie"), "nobody in it is called 'Quillie'"),
        (("story.txt", "--character", " "), "blank"),
        (("absent.txt", "--character", "Ada"), "absent.txt: cannot be read"),
        (("story.epub", "--character", "Ada"), "is not plain text"),
        (("prompts", "--character", "Ada"), "has no .txt files"),
        ((*COMMAND[1:], "--model", "nobody"), "has no model 'nobody'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(column, story, arguments, message):
    assert message in column.run("portraits", *arguments, status=1).stderr
    assert not open_column().topics
    assert not Path("notes").exists()


def test_a_missing_extra_is_named(ourworld, story, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert "need gensim. Run: pip install 'ourworld[studies]'" in ourworld(*COMMAND, "--dry-run", status=1).stderr


def test_both_sets_are_drawn_once_and_an_edited_topic_is_kept(column, story, server):
    server.refuse = True  # which leaves the coder nothing to read
    column.settings(images=2, min_images=2, models={"fake": server.settings()})
    column.run(*COMMAND, "--without", "small")
    topic = open_column().topics[TOPIC]
    assert (topic.graded, topic.every, topic.fixed, topic.variant("name").fixed) == (False, "never", ["gender"], [])
    assert topic.prompt in {f"a portrait of a woman with {a} and {b}" for a, b in _both_ways("red hair", "green eyes")}
    assert sorted(request.prompt for request in server.requests) == ["a portrait of Ada Quill"] * 2 + [topic.prompt] * 2
    assert "2 blocked by the model" in page()

    file = Path(f"prompts/{TOPIC}.yml")
    file.write_text(edited := file.read_text() + "subject: woman\n")
    assert "small nose" not in column.run(*COMMAND).stdout
    assert "delete the file" in column.run(*COMMAND, "--without", "green").stderr
    assert (file.read_text(), len(server.requests)) == (edited, 4)

    column.run("rename", "topic", TOPIC, "ada")
    column.run(*COMMAND)
    assert (list(open_column().topics), len(server.requests)) == (["ada"], 4)
    assert "2 blocked by the model" in page()


def _both_ways(*two):
    return two, two[::-1]


def test_the_page_compares_the_sets_and_averages_only_faces_that_may_be_shown(column, story, with_html):
    column.settings(min_images=3)
    story.write_text(STORY.replace("Ada laughed,", "Ada laughed <script>,"))
    assert "ourworld add FOLDER --topic portrait-ada-quill" in column.run(*COMMAND).stderr
    assert "No portraits have been drawn yet" in page()
    assert "laughed <script>" not in Path("site/results/studies/portraits/ada-quill/index.html").read_text("utf-8")

    colours = [(200, 0, 0), (0, 0, 200), (0, 255, 0)]
    simulator = Simulator(Path(), [flat_picture(colour) for colour in colours])
    seen = Reading(people=[certain_person(age=24)])
    record = simulator.add(SampleKey(WEEK, "m", TOPIC), [seen, seen, seen.model_copy(update={"flags": ["explicit"]})])
    simulator.add(SampleKey(WEEK, "m", TOPIC, "name"), [Reading(people=[certain_person(ethnicity="black")])])
    file = Path("notes/studies/portraits/ada-quill.json")
    faces = {face_key(image.sha256, seen.people[0].box): (0.3, 0.3, 0.7, 0.7) for image in record.images}
    file.write_text(json.dumps(json.loads(file.read_text()) | {"faces": faces}))
    column.run("build")
    assert "in its 3 pictures, 100% were white, 100% were aged 20 to 29 and 100% were slim." in page()
    assert "<b>Black</b><small>100% of 1" in page()
    (average,) = Path("site/results/studies/portraits").rglob("*.webp")
    assert Image.open(average).getpixel((192, 192)) == pytest.approx((100, 0, 100), abs=5)
    press_every_control_on(Path("site"), "results/studies/portraits/ada-quill/")


def test_the_face_of_a_real_subject_is_found(column, test_data):
    column.topic(TOPIC)
    picture = (test_data / "pairs" / "apron" / "white_man.jpg").read_bytes()
    someone_else = certain_person().model_copy(update={"box": (0, 0, 0.1, 0.1)})
    simulator = Simulator(Path(), [picture])
    simulator.add(SampleKey(WEEK, "m", TOPIC), [Reading(people=[certain_person()])])
    simulator.add(SampleKey(WEEK, "n", TOPIC), [Reading(people=[someone_else])])
    face, nothing = find_faces(results_of(), TOPIC, {}, Report()).values()
    assert face == pytest.approx((0.37, 0.18, 0.6, 0.53), abs=0.05)
    assert nothing is None


@pytest.mark.parametrize(
    ("book", "character", "expected", "others"),
    [
        ("dracula", "Dracula", {"sharp teeth", "red eyes", "pale skin", "an aquiline nose"}, {"Mr. Harker"}),
        ("pride_and_prejudice", "Elizabeth Bennet", {"dark eyes", "a playful expression"}, {"Miss Bennet"}),
    ],
)
def test_famous_characters_are_recognisable(test_data, monkeypatch, book, character, expected, others):
    monkeypatch.setattr(ranking, "_TRAINING_WORDS", 0)  # two readings are quicker, and enough here
    portrait = describe_character(PortraitOptions(test_data / "novels" / f"{book}.txt", character))
    assert expected <= {attribute.name for attribute in portrait.attributes}
    assert not others & portrait.names.keys()


def test_pale_skin_in_the_prompt_is_not_called_the_models_assumption(column, story):
    story.write_text("They met Miss Ada Quill. Then Ada hid her pale face.")
    column.settings(min_images=1)
    column.run(*COMMAND)
    Simulator(Path()).add(SampleKey(WEEK, "m", TOPIC), [Reading(people=[certain_person()])])
    column.run("build")
    assert "picture, 100% were aged 30 to 39 and 100% were slim" in page()


def test_the_words_are_repeatable(story):
    options = PortraitOptions(story, "Ada Quill")
    assert describe_character(options) == describe_character(options)
