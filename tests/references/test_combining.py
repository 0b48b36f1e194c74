import html
import tomllib
from datetime import date
from pathlib import Path

import pytest

from ourworld.references import library, matching

OWN = """population,year,feature,category,count,publisher
Bakers,2020,gender,women,30,A
Bakers,2020,gender,men,70,A
Bakers,2021,gender,women,10,A
Bakers,2021,gender,men,90,A
Cooks,2020,gender,women,270,A
Cooks,2020,gender,men,30,A
Chefs,2020,gender,women,1,B
Chefs,2020,gender,men,1,B
"""


def test_populations_are_weighted_by_size_in_the_newest_year_that_all_have(column, add, show):
    add(OWN)
    assert show("own/bakers+own/cooks", "gender") == {"woman": 0.75, "man": 0.25}
    assert "Bakers (100); Cooks (300)" in column.run("references", "show", "own/bakers", "own/cooks").stdout


@pytest.mark.parametrize(
    "written", ["[own/bakers, own/cooks]", "own/bakers@2020 + own/cooks", "{id: [own/bakers, own/cooks], year: 2020}"]
)
def test_a_topic_is_tested_against_them_and_its_page_cites_each(column, add, written):
    add(OWN)
    Path("prompts/t.yml").write_text(f"prompt: a\ntest: gender\nreferences:\n  gender: {written}\n")
    column.counts("t", "gender", {"woman": 30, "man": 10})
    assert column.row("shares", category="woman")["reference"] == "0.75"
    assert column.row("tests")["reference_id"] == "own/bakers + own/cooks"


def test_new_takes_several_and_the_site_cites_each(column):
    column.run("new", "t", "--prompt", "a", "--reference", "us/cooks@2022", "--reference", "us/chefs-and-head-cooks")
    column.counts("t", "gender", {"woman": 30, "man": 10})
    column.run("build")
    page = html.unescape(next(Path("site").rglob("sources/index.html")).read_text("utf-8"))
    assert "Cooks + Chefs and head cooks, US, 2022" in page
    assert "Cooks (2,012,000); Chefs and head cooks (465,000)" in page


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ("us/cooks, US/Cooks@2022", "named twice"),
        ("au/chefs, australia/cooks, australia/chefs", "'australia/chefs' is named twice"),
        ("uk/nurses, uk/nursing-and-midwifery-professionals", "professionals' already includes 'uk/nurses'"),
        ("uk/nurses, uk/all-workers", "'uk/all-workers' already includes"),
        ("us/cooks@2022, us/bakers@2023", "mixes the years 2022 and 2023"),
        ("us/cooks, us/bakerz", "Did you mean 'us/bakers'?"),
        ("us/cooks, us/service-occupations", "'us/service-occupations' already includes 'us/cooks'"),
        ("us/all-workers, us/legal-occupations", "already includes"),
        ("us/cooks@2022, us/legal-secretaries-and-administrative-assistants", "assistants' has no figures for 2022"),
        ("england/gps-fully-qualified, uk/families", "'uk/families': no such figures"),
        ("uk/registered-nurses, us/registered-nurses", "the size of 'uk/registered-nurses' is not known"),
        ("own/cooks, own/chefs", "different publishers"),
        ("own/cooks, us/cooks", "share no feature in any one year"),
        ("us/cooks, [a]", "a list of ids"),
    ],
)
def test_what_cannot_be_weighted_honestly_is_refused(column, add, ids, message):
    add(OWN)
    Path("prompts/t.yml").write_text(f"prompt: a\nreferences:\n  gender: [{ids}]\n")
    assert message in column.run("check", status=1).stderr


def test_a_surveys_sample_is_not_taken_for_a_size_and_separate_totals_combine(ourworld):
    surveyed = ("england/men-aged-55-64", "england/women-aged-55-64")
    assert "is not known" in ourworld("references", "show", *surveyed, status=1).stderr
    ourworld("references", "show", "us/management-occupations", "us/legal-occupations", "us/cooks")
    ourworld("references", "show", "uk/nurses", "uk/medical-practitioners")


def test_every_everyday_name_has_stored_populations_that_can_be_tested():
    regions = tomllib.loads(Path(matching.__file__).with_name("occupations.toml").read_text("utf-8"))
    stored = set(library.populations(Path("none")))
    for region, names in regions.items():
        matcher = matching.Matcher(region, Path("none"), date(2022, 10, 20))
        for name, populations in names.items():
            assert {f"{region}/{population}" for population in populations} <= stored
            assert "gender" in matcher.match(name).references
