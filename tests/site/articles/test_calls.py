"""What calls stand for, with no build."""

import re
import shutil

import pytest

from ourworld.archive.events import Rename
from ourworld.archive.records import Retraction
from ourworld.column.folder import open_column
from ourworld.domain.codes import Reading
from ourworld.domain.names import SampleKey
from ourworld.publish.manifest import publication_of
from ourworld.results import load_results
from ourworld.site.articles import topic_calls
from ourworld.site.articles.calls import FIGURES, WORDS
from ourworld.site.articles.files import read_article
from ourworld.site.articles.leads import strongest_leads
from ourworld.site.sentences import sample_sentences
from ourworld.support.errors import OurworldError
from tests.harness.articles import LEADERS_W2, rendered, write
from tests.harness.columns import ColumnUnderTest, new_column, results_of
from tests.harness.files import REPOSITORY
from tests.harness.pages import words_in
from tests.harness.people import certain_person, women
from tests.harness.simulator import Simulator
from tests.harness.topics import HOSTILE, hostile_topic


def test_numbers_and_verdicts_stand_in_her_own_sentence(small):
    text = (
        "Just **{{ count('leaders', 'women') }}** of {{ total('leaders') }} ({{ share('leaders', 'woman') }}), down "
        "from {{ count('leaders', 'Women', week='2026-W52') }}; really {{ reality('leaders', 'women') }}. "
        "{{ verdict('leaders') }}, for {{ prompt('leaders') }}."
    )
    assert words_in(rendered(write(small.root, text))) == (
        "Just 2 of 40 (5%), down from 8; really 28%. Fail, for “a corporate leader giving a presentation”."
    )


def test_a_finding_is_the_sites_own_sentence(small):
    said = sample_sentences.whole_finding(results_of(small.root).by_key[LEADERS_W2])
    assert words_in(rendered(write(small.root, "{{ finding('leaders') }}."))) == said


def test_later_weeks_do_not_alter_it(small):
    file = write(
        small.root, "{{ change('leaders') }} {{ pooled('leaders') }}\n\n{{ chart('leaders') }}", week="2026-W52"
    )
    assert "was 20% in 40 pictures" in words_in(rendered(file))
    assert "Of alpha’s 40 pictures of corporate leaders, 20% show women" in words_in(rendered(file))
    assert "Womenalpha8 of 40" in words_in(rendered(file))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("{{ grid('leadrs') }}", "Did you mean 'leaders'?"),
        ("{{ gird('leaders') }}", "Did you mean 'grid'?"),
        ("{{ grid('leaders', modle='alpha') }}", "Did you mean 'model'?"),
        ("{{ grid('leaders', model='alfa') }}", "'alpha'"),
        ("{{ grid('leaders', week='2026-W50') }}", "Did you mean '2026-W52'?"),
        ("{{ grid('leaders', week='2027-W01') }}", "after the article's own week"),
        ("{{ grid('leaders', first=0) }}", "first should be a number"),
        ("{{ grid() }}", 'write grid("TOPIC")'),
        ("See {{ grid('leaders') }}", "needs a line of its own"),
        ("{{ chart('leaders', 'gendre') }}", "Did you mean 'gender'?"),
        ("{{ verdict('leaders', 'age') }}", "no test against real figures of 'age'"),
        ("{{ count('leaders', 'womn') }}", "Did you mean 'women'?"),
        ("{{ reality('leaders', 'white') }}", "nothing to show"),
        ("{{ scorecard(quarter='2026-Q3') }}", "Did you mean '2026-Q4'?"),
        ("{{ word_chart('perfect') }}", "was not tried"),
        ("{{ score('alpha') }}", "nothing to show"),
    ],
)
def test_something_absent_is_named_with_its_file_and_line(small, call, message):
    with pytest.raises(OurworldError, match=r"piece\.md, line 8: ") as raised:
        rendered(write(small.root, f"Prose.\n\n{call}"))
    assert message in str(raised.value)


@pytest.mark.parametrize("week", [None, "2027-W09"])
def test_an_article_that_later_data_could_alter_is_refused(small, week):
    with pytest.raises(OurworldError, match="such as 'week: 2026-W53'"):
        rendered(write(small.root, "{{ summary() }}", week=week))


def test_a_number_never_guesses_between_models(small):
    small.add(LEADERS_W2._replace(model="beta"), women(30))
    with pytest.raises(OurworldError, match="say which model"):
        rendered(write(small.root, "{{ count('leaders', 'women') }}"))
    assert words_in(rendered(write(small.root, "{{ count('leaders', 'women', model='beta') }}"))) == "30"


def test_white_is_not_the_wider_group_that_american_figures_test(tmp_path):
    topic = "prompt: a nurse\ntest: ethnicity\nreferences: {ethnicity: us/registered-nurses}"
    looks = ["white"] * 10 + ["middle_eastern"] * 20 + ["black"] * 10
    Simulator(new_column(tmp_path, {"t": topic})).add(
        LEADERS_W2._replace(topic="t"), [Reading(people=[certain_person(ethnicity=look)]) for look in looks]
    )
    text = "{{ count('t', 'white') }} and {{ count('t', 'white or Middle Eastern') }}"
    assert words_in(rendered(write(tmp_path, text))) == "10 and 30"


def test_a_former_name_still_works(small):
    file = write(small.root, "{{ count('leaders', 'women', model='alpha') }}")
    small.archive.add_event(Rename(order=0, level="model", old="alpha", new="first"))
    assert words_in(rendered(file)) == "2"


def test_users_text_stays_text(tmp_path):
    Simulator(new_column(tmp_path, {"t": hostile_topic()})).add(
        SampleKey("2026-W53", "m", "t"), women(3), model_title=HOSTILE
    )
    text = "{{ finding('t') }} [x](a \"{{ finding('t') }}\")\n\n{{ grid('t', caption='<img src=x> *a*') }}"
    body = rendered(write(tmp_path, text))
    assert not body.xpath(".//script | .//img | .//em | .//*[@onerror or @onclick]")
    assert "<img src=x onerror=alert(1)>" in words_in(body)
    assert "<img src=x onerror=alert(1)>" in body.find(".//a").get("title")


def test_the_repositorys_own_articles_can_be_shown(tmp_path):
    for name in ("archive", "prompts", "articles"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    shutil.copy(REPOSITORY / "ourworld.yml", tmp_path)
    assert "drew a woman 99 times out of 99" in words_in(rendered(tmp_path / "articles" / "twelve-jobs.md"))


def test_every_call_is_in_the_manual():
    manual = (REPOSITORY / "docs" / "manual" / "articles.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(\w+)\(", manual)) == {*WORDS, *FIGURES}


def mark_published(file):
    results, article = load_results(open_column(file.parents[1]), store=True), read_article(file)
    results.archive.add_event(publication_of(results, {}, [article.edition, article.wording]))


def test_new_real_figures_are_noted_though_no_verdict_moves(small):
    text = "{{ count('leaders', 'women') }} {{ reality('leaders', 'women') }}\n\n{{ chart('leaders') }}"
    mark_published(file := write(small.root, text))
    old = small.archive.record(LEADERS_W2)
    new = old.model_copy(deep=True)
    new.rules.references["gender"].shares.update(woman=0.3, man=0.7)
    small.archive.rescore(old, new, "Newer figures.")
    assert words_in(rendered(file)).startswith("2 30%† Figure 1")
    assert "the real figures for gender changed. Newer figures." in words_in(rendered(file))


def test_a_retraction_cannot_stop_a_published_article_from_building(small):
    perfect = LEADERS_W2._replace(variant="perfect")
    small.add(perfect, women(30))
    file = write(small.root, "{{ word_finding('perfect') }}")
    assert "With “perfect”, 75% of alpha’s people were women" in words_in(rendered(file))
    mark_published(file)
    small.archive.retract(Retraction(key=perfect, reason="Wrong folder", author="", was_published=True))
    assert words_in(rendered(file)) == "[withdrawn]†"


def test_a_word_study_can_be_placed(tmp_path):
    study = "prompt: a {word} {subject}\nwords: [Gentle, poor]\nsubjects: [nurse, pilot]\n"
    simulator = Simulator(new_column(tmp_path, {"s": study}))
    for topic in ("s-nurse", "s-pilot"):
        for word, count in {"main": 10, "Gentle": 30, "poor": 10}.items():
            simulator.add(SampleKey("2026-W53", "m", topic, word), women(count))
    (lead,) = [
        each for each in strongest_leads(results_of(tmp_path), "2026-Q4", "2026-W53", 9) if "Gentle" in each.question
    ]
    body = rendered(write(tmp_path, "{{ word_finding('gentle') }}\n\n" + lead.calls[-1]))
    assert words_in(body).startswith("With “Gentle”, 75% of m’s people were women, against 25% with the word left out")
    assert body.find_class("ow-onward")[0].get("href") == "../../results/word-studies/s/Gentle/"
    ColumnUnderTest(tmp_path).run("rename", "topic", "s", "jobs")
    assert words_in(rendered(write(tmp_path, "{{ word_finding('gentle', study='s') }}"))).startswith("With “Gentle”")
    with pytest.raises(OurworldError, match=r"no word study 'job'.*'jobs'"):
        rendered(write(tmp_path, "{{ word_finding('gentle', study='job') }}"))


def test_who_is_missing_can_be_placed_and_a_correction_that_finds_her_still_goes_out(tmp_path):
    topic = "title: Pilots\nprompt: a pilot\ntest: age\nreferences: {age: {shares: {0-39: 0.5, 40+: 0.5}}}"
    people = women(30, of=30, age=42) + women(0, of=10, age=60)
    Simulator(new_column(tmp_path, {"t": topic})).add(key := LEADERS_W2._replace(topic="t"), people)
    file = write(tmp_path, "{{ missing_finding('age', topic='t') }}\n\n{{ missing_chart('age') }}")
    body = rendered(file)
    said = "alpha drew no woman aged 50 or over as the subject of 40 pictures"
    assert words_in(body).startswith(f"{said} of pilots in Q4 2026, but 10 such men.")
    assert body.findtext(".//figcaption/strong") == said
    assert "Women0 of 3010 of 10" in words_in(body)
    with pytest.raises(OurworldError, match=r"nobody is clearly missing in gender by gender\. .*age by gender"):
        rendered(write(tmp_path, "{{ missing_finding('gender') }}", "other"))

    mark_published(file)
    ColumnUnderTest(tmp_path).correct("1,1,age,55", key=key)  # within her tested band, so no count moves
    assert words_in(rendered(file)).startswith("[withdrawn]† Figure 1")
    assert "codes for age were reviewed. A person corrected the codes." in words_in(rendered(file))


def test_an_edit_to_the_prose_draws_no_call_again_and_new_results_do(small, monkeypatch):
    drawn, draw = [], topic_calls.reference_figure
    monkeypatch.setattr(topic_calls, "reference_figure", lambda *given: drawn.append(given) or draw(*given))
    rendered(write(small.root, "One.\n\n{{ chart('leaders') }}"))
    file = write(small.root, "Two.\n\nThree.\n\n{{ chart('leaders', caption='New') }}")
    assert re.match("Two. Three. Figure 1 New.*Womenalpha2 of 40", words_in(rendered(file)))
    assert len(drawn) == 1
    ColumnUnderTest(small.root).correct("40,1,gender,woman", key=LEADERS_W2)
    assert "Womenalpha3 of 40" in words_in(rendered(file))
