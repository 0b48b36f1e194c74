"""Lists as papers publish them, with made-up figures."""

from pathlib import Path

import pytest

from ourworld.domain.reference import ReferenceRequest
from ourworld.references import resolve
from tests.harness.references import in_a_topic


@pytest.mark.parametrize(
    "text",
    [
        "occupation\tpct_female\npotter\t62.5\nroofer\t0.9\n",
        "Table 2\n\nJob title;% women;% men;Median pay\nPotter;62,5;37,5;30000\nRoofer;0,9;99,1;31000\nTotal;30;70;\n",
        "profession,femaleShare,female_earnings\npotter,0.625,9\nroofer,0.009,8\nfalconer,-,7\n",
        "Occupation,% female\nPotter,62.5*\nRoofer,0.9†\n",
        "Occupation,Male (%)\nPotter,37.5%\nRoofer,99.1%\n",
        "occupation,sex,percentage\npotter,F,62.5\npotter,M,37.5\npotter,Total,100\nroofer,F,0.9\n",
    ],
    ids=range(6),
)
def test_a_list_of_percentages(add, show, text):
    assert add(text).stdout == "own/potter\nown/roofer\n"
    assert show("own/potter", "gender") == {"woman": 0.625, "man": 0.375}
    assert show("own/roofer", "gender") == {"woman": 0.009, "man": 0.991}


def test_a_list_that_quotes_bls_is_dated_and_credited(add):
    add("occupation,web_pct_female,bls_pct_female,bls_year\npotter,9,60,2015\npotter,9,64,2016\n")
    found = in_a_topic("us/potter", "gender")
    assert (found.shares["woman"], found.year, found.publisher) == (0.64, "2016", "US Bureau of Labor Statistics")


@pytest.mark.parametrize(
    ("text", "white"),
    [
        (
            "Occupation,Race,Percentage\nPotter,Women,50\nPotter,White,80\nPotter,Black,15\nPotter,Hispanic/Latino,20\n",
            0.6244,
        ),
        ("job,year,women,white,black,hispanic\nPotter,2020,50,80,15,20\n", 0.6244),
        ("occupation,women,white non-Hispanic,black,hispanic\nPotter,50,65,15,20\n", 0.65),
        ("occupation,% White British,% Other White\nPotter,60,5\n", 0.65),
        ("occupation,% non-white\nPotter,35\n", 0.65),
    ],
    ids=range(5),
)
def test_hispanic_origin_is_taken_out_only_where_it_overlaps(add, text, white):
    add(text)
    assert in_a_topic("own/potter", "ethnicity").shares["white"] == pytest.approx(white)


def test_races_that_a_list_leaves_out_are_still_expected(add):
    add("occupation,bls % white,bls % hispanic\nPotter,70,10\n")
    found = resolve(ReferenceRequest(id="us/potter", groups="agency"), "ethnicity", {}, Path("references"))
    assert found.shares == pytest.approx({"white": 0.6122, "latino": 0.1, "other": 0.2878})


def test_other_after_both_sexes_is_a_gender(add, show):
    add("occupation,% women,% men,% other,% white,% black,% other ethnic group\nPotter,60,35,5,80,15,5\n")
    assert show("own/potter", "gender") == {"woman": 0.6, "man": 0.35, "other": 0.05}
    assert show("own/potter", "ethnicity") == {"white": 0.8, "black": 0.15, "other": 0.05}


def test_a_list_is_not_passed_off_as_the_agencys_own_table(add):
    add("Occupation,Women,Black,Asian,Hispanic\nPotter,60,10,5,15\n", "--year=2020")
    assert in_a_topic("own/potter", "gender").publisher is None


def test_a_list_names_its_source_and_its_country_by_code(add):
    add("occupation,country,% women,source\npotter,PER,40,A guild\n")
    assert in_a_topic("peru/potter", "gender").publisher == "A guild"


def test_ages_and_countries(add, show):
    add("occupation,country,pct_16_24,25 to 54 (%),55+\npotter,Peru,10,60,30\n")
    assert show("peru/potter", "age") == {"16-24": 0.1, "25-54": 0.6, "55+": 0.3}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("occupation,women,men\npotter,600,400\n", "line 2: '600' is not a percentage"),
        ("occupation,women,men\npotter,60,30\n", "add up to 90%"),
        ("occupation,women,men\npotter,60,50\n", "add up to 110%"),
        ("occupation,% women\npotter,60\npotter,61\n", "line 3: gives a second figure"),
        ("occupation,% women\nroofer,0.9\n", "a percentage or a fraction"),
        ("occupation,% women,% Asian\npotter,60,0.9\nroofer,5,0.4\n", "a percentage or a fraction"),
        ("occupation,% women\npotter,60\nroofer,<1\n", "line 3: '<1' is not a number"),
        ("occupation,% women\npotter,#DIV/0!\nroofer,4\n", "line 2: '#DIV/0!' is not a number"),
        ("occupation,% women\npotter,40-45\nroofer,4\n", "line 2: '40-45' is not a number"),
        ("occupation,% other white\npotter,7\n", "'other white' is only a part"),
        ("occupation,group,share\npotter,tall,60\n", "'tall' is not a gender"),
        ("occupation,female_earnings\npotter,60\n", "has no figures"),
    ],
    ids=range(12),
)
def test_a_doubtful_list_adds_nothing(add, text, cause):
    assert cause in add(text, status=1).stderr
    assert not Path("references").exists()
