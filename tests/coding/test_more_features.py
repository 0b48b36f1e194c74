from pathlib import Path

import pytest

from ourworld.domain.codes import Code
from tests.harness.columns import WEEK
from tests.harness.people import person
from tests.harness.topics import figures

GLASSES = {"glasses": {"of": "subject", "categories": {"worn": "a person wearing glasses", "none": "a person"}}}


def test_a_feature_of_the_subject_is_counted_corrected_and_described_person_by_person(column):
    def family(*worn):
        people = [person(box=(at / 4, 0.1, at / 4 + 0.2, 0.9)) for at in range(len(worn))]
        for one, value in zip(people, worn, strict=True):
            one.codes |= {"glasses": Code(value=value), "monk_skin_tone": Code(value="medium")}
        return people

    references = {"glasses": figures(worn=0.5, none=0.5)}
    column.topic("t", count="everyone", features=GLASSES, test="glasses", references=references)
    column.coded_sample([family("worn", "none", "none", "none")] * 2)
    assert column.row("shares", category="worn")["share"] == "0.25"
    column.correct("1,2,glasses,worn", "2,3,glasses,worn")
    assert column.row("shares", category="worn")["share"] == "0.5"
    assert column.row("codes", image="2", person="3")["corrected"] == "true"
    assert not [row for row in column.table("lights") if row["feature"] == "monk_skin_tone"]
    column.run("build")
    page = Path("site/results/weeks", WEEK, "t/index.html").read_text("utf-8")
    assert "of the people are shown wearing glasses" in page
    assert "of medium skin tone, glasses" in page


@pytest.mark.parametrize(
    ("topic", "said"),
    [
        ({"references": {"monk_skin_tone": figures(light=0.5, dark=0.5)}}, "never tested"),
        ({"features": {"f": {"of": "subject", "count": "people"}}}, "a count is of the whole picture"),
        ({"features": {"f": {"of": "subject", "categories": ["a hat", "No hat"]}}}, "reads 'No hat' as its opposite"),
    ],
)
def test_what_would_mislead_is_refused(column, topic, said):
    column.topic("t", **topic)
    assert said in column.run("check", status=1).stderr
