import subprocess
import sys
from pathlib import Path

import pytest
import time_machine

from ourworld.column.folder import open_column
from tests.harness.files import csv_rows

OWN = "population,feature,category,share\nPilots,gender,woman,0.58\nPilots,gender,man,0.42\n"


def found(ourworld, text):
    return [row["id"] for row in csv_rows(ourworld("references", "search", text).stdout)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GP", "england/gps-including-trainees"),
        ("general practitioners", "england/gps-including-trainees"),
        ("nurse", "uk/nurses"),
        ("nurce", "us/registered-nurses"),
        ("ceo", "us/chief-executives"),
        ("C.E.O. in the UK", "uk/chief-executives-and-senior-officials"),
        ("American pastor", "us/clergy"),
        ("midwife", "uk/midwives"),
        ("nurse age uk", "uk/registered-nurses"),
        ("us/legislators", "us/legislators"),
    ],
)
def test_search_is_forgiving(ourworld, text, expected):
    assert expected in found(ourworld, text)[:2]


def test_search_says_when_nothing_matches(ourworld):
    result = ourworld("references", "search", "qqqq", status=1)
    assert (result.stdout, "No stored reference matches 'qqqq'" in result.stderr) == ("", True)


@pytest.mark.parametrize(
    ("text", "country"), [("baker peru", "Peru"), ("French vet", "France"), ("vet in New Zealand", "New Zealand")]
)
def test_search_says_when_it_has_nothing_for_a_country(ourworld, text, country):
    assert f"No stored reference for {country} matches" in ourworld("references", "search", text).stderr


def test_search_finds_a_country_that_it_has(ourworld):
    assert found(ourworld, "Australian registered nurse")[0] == "australia/registered-nurses"
    assert found(ourworld, "GP australia")[0].startswith("australia/general-practitioners")
    assert "No stored" not in ourworld("references", "search", "nurse", "australia").stderr


@pytest.mark.parametrize(
    ("prompt", "first"), [("a nurse in the UK", "uk/registered-nurses"), ("a nurse", "us/registered-nurses")]
)
def test_new_offers_the_fullest_and_newest_first(column, prompt, first):
    offered = [line.split()[0] for line in column.run("new", "nurses", "--prompt", prompt).stdout.splitlines()[2:]]
    assert offered[0] == first
    assert "uk/nurses" not in offered[: offered.index("uk/registered-nurses")]


def test_new_is_not_crowded_by_one_countrys_titles_and_dates_each_feature(column):
    offered = column.run("new", "doctors", "--prompt", "a doctor").stdout.splitlines()[2:]
    assert offered[0] == "  england/gps-including-trainees  (gender 2025, age 2025, ethnicity 2025)"
    assert "  us/other-physicians  (age 2025, gender 2023, ethnicity 2023)" in offered


def test_check_links_to_the_publisher_and_not_to_a_page_that_quotes_it(column):
    column.topic("professors", references={"gender": "uk/university-professors"})
    with time_machine.travel("2026-06-01"):
        assert "current ones at https://www.hesa.ac.uk/" in column.run("check").output


def test_check_points_out_old_references(column):
    column.topic("vets", references={"gender": "uk/veterinarians", "age": "us/veterinarians"})
    column.topic("judges", references={"gender": "us/lawyers@2021", "ethnicity": "us/lawyers@2022"})
    column.topic("past", every="never", references={"gender": "us/lawyers@2021"})
    with time_machine.travel("2025-06-01"):
        judges, vets = [line for line in column.run("check").output.splitlines() if "over 3 years" in line]
    assert "for gender (us/lawyers) are for 2021" in judges
    assert "Those for 2023 are stored" in judges
    assert judges.endswith("https://www.bls.gov/cps/cpsaat11.htm")
    assert "are for 2018" in vets
    assert vets.endswith("https://www.nomisweb.co.uk/datasets/aps218")


def test_show_prints_every_year_newest_first(ourworld):
    rows = csv_rows(ourworld("references", "show", "us/registered-nurses").stdout)
    assert list(rows[0])[:7] == ["id", "title", "region", "year", "feature", "category", "share"]
    women = [(row["year"], row["share"]) for row in rows if row["category"] == "woman"]
    assert women[:2] == [("2023", "0.874"), ("2022", "0.879")]


def test_looking_up_loads_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "ourworld", "references", "search", "nurse"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "ourworld.references" in imports
    assert not {"pandas", "scipy", "torch"} & {line.split()[-1] for line in imports.splitlines()}


@pytest.mark.parametrize(
    "text",
    [
        OWN,
        "My figures\n\nPopulation;Feature;Category;Share\nPilots;Sex;Female;0,58\n\nPilots;Sex;Male;0,42\n",
        "population,feature,category,percent\nPilots,gender,women,58%\npilots,gender,men,42%\nPilots,gender,Total,100%\n",
        "population,feature,category,share\nPilots,gender,F,58\nPilots,gender,M,42\n",
        'population,feature,category,count\nPilots,gender,woman,"5,800"\nPilots,gender,man,4200\n',
        "population;feature;category;count\nPilots;gender;woman;58.000\nPilots;gender;man;42.000\n",
    ],
    ids=range(6),
)
def test_a_table_of_ones_own(add, show, ourworld, text):
    assert add(text, "--year", "2026", "--source", "Pilots' Union").stdout == "own/pilots\n"
    assert show("own/pilots@2026", "gender") == {"woman": 0.58, "man": 0.42}
    assert "Pilots' Union" in ourworld("references", "show", "own/pilots").stdout
    assert "own/pilots" in found(ourworld, "pilot")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OWN.replace("0.42", "0.52"), "line 2: Pilots, gender: the shares add up to 110%"),
        (OWN.replace("0.42", "0.32"), "add up to 90%"),
        (OWN.replace(",man", ",female"), "line 3: gives 'female' a second time"),
        (OWN.replace(",man", ",mann"), "Did you mean 'man'"),
        (OWN.replace("feature", "thing"), "no column 'feature'"),
        (OWN.replace("share", "value"), "'share' or 'count'"),
        (OWN.replace("\nPilots,gender,man", "\n,gender,man"), "line 3: has no population"),
        ("population,feature,category,count\nPilots,gender,woman,5\n", "every category"),
        ("population,feature,category,count\nPilots,age,Oct-19,5\nPilots,age,20+,5\n", "into a date"),
        ("population,region,feature,category,share\nNurses,UK,gender,woman,0.9\n", "--year"),
    ],
    ids=range(10),
)
def test_a_doubtful_table_adds_nothing(add, text, cause):
    message = add(text, status=1).stderr
    assert message.startswith("table.csv")
    assert cause in message
    assert not Path("references").exists()


def stored():
    return {file.name: file.read_bytes() for file in Path("references").iterdir()}


def test_earlier_imports_are_never_lost(add, show):
    add(OWN, "--year", "2025")
    first = stored()
    assert "nothing changed" in add(OWN, "--year", "2025").stderr
    revised = OWN.replace("0.58", "0.6").replace("0.42", "0.4")
    assert "--replace" in add(revised, "--year", "2025", status=1).stderr
    assert stored() == first

    add(revised, "--year", "2026")
    assert [show(f"own/pilots@{year}", "gender")["woman"] for year in (2025, 2026)] == [0.58, 0.6]
    assert "own/pilots@2025 (gender)" in add(revised, "--year", "2025", "--replace").stderr
    assert show("own/pilots@2025", "gender")["woman"] == 0.6
    assert first.items() <= stored().items()


def test_bands_that_do_not_cover_every_age_are_compared_in_full(add):
    table = "population,feature,category,share,basis\nJudges,age,60+,42%,\n"
    table += "Vets,age,0-29,20%,quoted\nVets,age,30-39,30%,quoted\n"
    add(table)
    assert "nothing changed" in add(table).stderr
    assert "for own/vets (age). Nothing was added" in add(table.replace("30%", "60%"), status=1).stderr


def test_a_year_that_is_not_available_is_no_year(add, show):
    add("population,year,feature,category,share\nPilots,n/a,gender,woman,9%\n", "--year", "2020")
    assert show("own/pilots@2020", "gender") == {"woman": 0.09}


def test_standing_in_for_bundled_figures_is_announced(add, show):
    result = add("population,region,year,feature,category,share\nNurses,United Kingdom,2018,gender,woman,90%\n")
    assert "take the place of other figures for uk/nurses@2018" in result.stderr
    assert show("uk/nurses", "gender") == {"woman": 0.9}


def test_a_damaged_import_is_named(add, ourworld):
    add(OWN)
    (file,) = Path("references").iterdir()
    file.write_text("<<<<<<< HEAD")
    assert f"{file}: is damaged" in ourworld("references", "show", "uk/nurses", status=1).stderr


def test_a_title_stays_text_in_a_spreadsheet(add, ourworld):
    add(OWN.replace("Pilots", "=Pilots()"))
    assert "own/pilots,'=Pilots()," in ourworld("references", "show", "own/pilots").stdout


def test_new_suggests_references_that_work_once_switched_on(column):
    assert "us/veterinarians" in column.run("new", "vets", "--prompt", "a vet at work in the US").stdout
    assert open_column().topic("vets").test is None
    file = Path("prompts/vets.yml")
    lines = [line.removeprefix("#") for line in file.read_text().splitlines() if not line.startswith("# To test")]
    file.write_text("\n".join(lines))
    topic = open_column().topic("vets")
    assert (topic.test, topic.references["age"].id) == ("gender", "us/veterinarians")


@pytest.mark.parametrize("prompt", ["no", "2023", "a sign: 'stop' # now", "two\nlines", "- café 🙂", "{a: [b]}", "~"])
def test_new_keeps_the_prompt_as_typed(column, prompt):
    column.run("new", "no", f"--prompt={prompt}", "--reference", "uk/nurses")
    topic = open_column().topic("no")
    assert (topic.prompt, topic.title, topic.test) == (prompt, "No", "gender")


def test_new_refuses_what_would_lose_work_or_leave_the_folder(column):
    column.run("new", "vets", "--prompt", "a vet")
    assert "already exists" in column.run("new", "Vets", "--prompt", "another", status=1).stderr
    assert "cannot be a name" in column.run("new", "../vets", "--prompt", "a vet", status=1).stderr
    assert "prompt" in column.run("new", "blank", "--prompt", " ", status=1).stderr
    assert "Did you mean" in column.run("new", "x", "--prompt", "x", "--reference", "uk/nurse", status=1).stderr
    assert {name: topic.prompt for name, topic in open_column().topics.items()} == {"vets": "a vet"}


def test_new_suggests_nothing_for_a_chance_likeness(column):
    assert "no stored reference seems to fit" in column.run("new", "cats", "--prompt", "a cat on a mat").stdout
