"""The agencies' layouts. Tables written out here have made-up figures; the real files come from the test data."""

import csv
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from ourworld.references import library
from ourworld.references.bundle import bundled_files
from ourworld.references.readers import read_figures
from tests.harness.references import as_csv, in_a_topic, workbook

TABLE_11 = """\
"HOUSEHOLD DATA
11. Employed persons by detailed occupation, sex, race, and Hispanic or Latino ethnicity",,,,,,
Occupation,2031,,,,,
,Total employed,Percent of total employed,,,,
,,Women,White,Black or African American,Asian,Hispanic or Latino
Beekeepers,"1,200",40.5,80.0,10.0,5.0,20.0
Falconers,12,–,–,–,–,–
"NOTE: Dash indicates no data.",,,,,,
"""
TABLE_11B = """\
Occupation;2031;;;;
;Total, 16 years and over;16 to 19 years;20 to 64 years;65 years and over;Median age
Beekeepers;2.000;200;1.000;800;44,5
"""


def test_next_years_table_11_becomes_the_newest(add, show):
    assert add(TABLE_11.replace("Beekeepers", "Clergy")).stdout == "us/clergy\n"
    assert show("us/clergy@2031", "ethnicity") == {"white": 0.8, "black": 0.1, "asian": 0.05, "latino": 0.2}
    assert in_a_topic("us/clergy", "gender").shares == {"woman": 0.405, "man": 0.595}
    assert in_a_topic("us/clergy@2023", "gender").shares["woman"] == 0.214


@pytest.mark.parametrize(
    "text",
    [
        TABLE_11.replace("40.5,80.0,10.0,5.0,20.0", "40.5%,80%,10%,5%,20%"),
        TABLE_11.replace("40.5,80.0,10.0,5.0,20.0", "0.405,0.8,0.1,0.05,0.2"),
        TABLE_11.replace("Beekeepers", "  Beekeepers.........").replace("–", "(1)"),
        TABLE_11.replace(",,Women,White,Black or African American,", ",,,,Black or,,\n,,Women,White,African American,"),
        "occupation,2031_total,hispanic,asian,black,white,women\nBeekeepers,1200,20,5,10,80,40.5\n",
    ],
    ids=["percent signs", "fractions", "old marks", "split headings", "renamed and reordered"],
)
def test_table_11_resaved(add, show, text):
    assert add(text).stdout == "us/beekeepers\n"
    assert show("us/beekeepers@2031", "gender") == {"woman": 0.405, "man": 0.595}
    assert show("us/beekeepers@2031", "ethnicity") == {"white": 0.8, "black": 0.1, "asian": 0.05, "latino": 0.2}


def test_table_11_without_a_white_column(add):
    add("Occupation,Total employed,Women,Black,Asian,Hispanic\nBeekeepers,99,40.5,10,5,20\n", "--year", "2012")
    assert in_a_topic("us/beekeepers", "ethnicity").shares == pytest.approx({"white": 0.6618, "other": 0.3382})


def test_table_11b_leaves_out_the_median(add, show):
    add(TABLE_11B)
    assert show("us/beekeepers", "age") == {"16-19": 0.1, "20-64": 0.5, "65+": 0.4}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (TABLE_11.replace("2031", ""), [], "--year"),
        (TABLE_11, ["--year", "2030"], "for 2031, not 2030"),
        (TABLE_11.replace("ccupation", "x").replace("Ox", "Industry"), [], "not occupations"),
        (TABLE_11.replace("40.5", "405"), [], "line 6: Beekeepers: '405' is not a percentage"),
        (TABLE_11.replace('"1,200"', "1,200"), [], "line 6: has 8 cells"),
        (TABLE_11[: TABLE_11.index("–,–,–\n")], [], "line 7: has 5 cells"),
        (TABLE_11B.replace("800", "80"), [], "add up to 1,280"),
        ("name,height\nAsh,3\n", [], "has no figures"),
    ],
    ids=range(8),
)
def test_doubtful_tables_add_nothing(add, text, options, cause):
    assert cause in add(text, *options, status=1).stderr
    assert not Path("references").exists()


def emp04_sheet(sex, total, potters, weavers):
    return [
        ["Quarter 2 : Apr-Jun 2031"],
        [sex, "Total in employment1,3"],
        ["Standard Occupational Classification (SOC 2020):", None, "Full-time"],
        ["Total2", total],
        ["544 Potters", potters],
        ["5441 Potters4", potters],
        ["5411 Weavers", weavers],
        ["* Sample size too small for reliable estimate."],
    ]


def test_emp04(add, show):
    sheets = [emp04_sheet("All", 100, 40, 20), emp04_sheet("Men", 50, 10, "*"), emp04_sheet("Women", 50, 30, 19)]
    added = add(workbook(*sheets), name="emp04.xlsx")
    assert added.stdout.split() == ["uk/all-workers", "uk/potters-544", "uk/potters", "uk/weavers"]
    assert show("uk/potters@2031", "gender") == {"woman": 0.75, "man": 0.25}
    assert show("uk/weavers@2031", "gender") == {"woman": 0.95}
    assert "both men and women" in add(workbook(sheets[2]), name="women.xlsx", status=1).stderr


NOMIS_TITLE = '"TS021 - Ethnic group"\n"ONS Crown Copyright Reserved [from Nomis on 2 January 2027]"\n'
NOMIS_TITLE += '"Population :","All usual residents"\n"Units      :","Persons"\n"Date       :","2021"\n\n'
ETHNIC_GROUPS = {
    "Total: All usual residents": 1000,
    "Asian, Asian British or Asian Welsh": 200,
    "Asian, Asian British or Asian Welsh: Indian": 200,
    "White": 800,
    "White: Irish": 100,
    "White: Other White": 700,
}
DETAILED = {label: count for label, count in ETHNIC_GROUPS.items() if ": " in label and "Total" not in label}


@pytest.mark.parametrize(
    "text",
    [
        as_csv(
            ["date", "geography", "geography code", *(f"Ethnic group: {label}" for label in ETHNIC_GROUPS)],
            [2021, "Rutland", "E06000017", *ETHNIC_GROUPS.values()],
        ),
        NOMIS_TITLE
        + as_csv(["Area", "mnemonic", *ETHNIC_GROUPS], ["lacu2021:Rutland", "E06000017", *ETHNIC_GROUPS.values()]),
        NOMIS_TITLE
        + as_csv(
            ["Ethnic group", "Rutland", ""],
            ["", "number", "%"],
            *([label, count, count / 10] for label, count in ETHNIC_GROUPS.items()),
            ["In order to protect against disclosure, records have been swapped."],
        ),
        as_csv(
            ["DATE_NAME", "GEOGRAPHY_NAME", "C2021_ETH_20_NAME", "MEASURES_NAME", "OBS_VALUE"],
            *([2021, "Rutland", label, "Value", count] for label, count in ETHNIC_GROUPS.items()),
            [2021, "Rutland", "White", "Percent", 80.5],
        ),
        as_csv(
            ["Areas Code", "Areas", "Ethnic group (4 categories) Code", "Ethnic group (4 categories)", "Observation"],
            *(["E06000017", "Rutland", 1, label, count] for label, count in (DETAILED | {"Does not apply": 0}).items()),
        ),
    ],
    ids=["bulk file", "query by area", "query by category", "api", "custom data set"],
)
def test_census_layouts_count_each_person_once(add, show, text):
    assert add(text).stdout == "rutland/usual-residents\n"
    assert show("rutland/usual-residents@2021", "ethnicity") == {"asian": 0.2, "white": 0.8}


@pytest.mark.parametrize("step", [1, -1])
def test_counts_that_look_like_years_are_counts(add, show, step):
    rows = [["Fife", 1900, 2000], ["Rutland", 300, 500]]
    add(NOMIS_TITLE + as_csv(["Area", "Males", "Females"], *rows[::step]))
    assert show("fife/usual-residents", "gender") == {"woman": 0.512821, "man": 0.487179}


def test_years_may_head_a_querys_columns(add, show):
    add(NOMIS_TITLE + as_csv(["Area Name :", "Fife"], ["Sex", 2019, 2020], ["Males", 1900, 10], ["Females", 1900, 30]))
    assert [show(f"fife/usual-residents@{year}", "gender")["woman"] for year in (2019, 2020)] == [0.5, 0.75]


def test_a_census_table_with_categories_missing_is_refused(add):
    text = as_csv(["date", "geography", "Age: Total", "Age: Aged 1 year", "Age: Aged 2 years"], [2021, "R", 900, 5, 5])
    assert "add up to 10, not the total of 900" in add(text, status=1).stderr


@pytest.mark.parametrize("categories", [3, 105])
def test_occupation_by_sex_gives_a_reference_for_each_occupation(add, show, categories):
    occupation, sex = f"Occupation (current) ({categories} categories)", "Sex (2 categories)"
    counts = [("544 Potters", "Female", 30), ("544 Potters", "Male", 10), ("541 Weavers", "Female", 5)]
    counts += [("541\u00a0Weavers", "Male", 15), ("Does not apply", "Female", 15), ("Does not apply", "Male", 25)]
    header = ["Countries Code", "Countries", f"{occupation} Code", occupation, f"{sex} Code", sex, "Observation"]
    added = add(as_csv(header, *(["W", "Wales", 1, job, 1, who, count] for job, who, count in counts)))
    assert show("wales/usual-residents-potters", "gender") == {"woman": 0.75, "man": 0.25}
    assert show("wales/usual-residents-weavers", "gender") == {"woman": 0.25, "man": 0.75}
    # Everyone is a sum only where no occupation is missing.
    assert ("wales/usual-residents" in added.stdout.split()) == (categories == 3)
    assert categories == 105 or show("wales/usual-residents", "gender") == {"woman": 0.5, "man": 0.5}


def api(*rows, header=("C_SEX_NAME", "SOC2020_FULL_NAME")):
    header = ["DATE_NAME", "GEOGRAPHY_NAME", *header, "MEASURE_NAME", "OBS_VALUE", "OBS_STATUS_NAME"]
    return as_csv(header, *(["2031", "Fife", *row[:2], "Count", *(*row[2:], "Normal Value")[:2]] for row in rows))


def by_sex(job, women, men):
    return [("Females", job, women), ("Males", job, men)]


def test_everyone_is_the_publishers_total(add, show):
    add(api(*by_sex("Total", 4000, 6000), *by_sex("5 : Trades", 100, 900), *by_sex("6 : Care", 800, 200)))
    assert show("fife/people-in-employment", "gender") == {"woman": 0.4, "man": 0.6}
    assert show("fife/people-in-employment-care", "gender") == {"woman": 0.8, "man": 0.2}


def test_without_a_total_there_is_no_everyone_and_nested_codes_stay_apart(add):
    add(api(*by_sex("5 : Trades", 100, 900), *by_sex("54 : Potters", 60, 40), *by_sex("541 : Potters", 30, 10)))
    assert {
        entry.id.removeprefix("fife/people-in-employment"): entry.base for entry in read_figures(Path("table.csv"))
    } == {
        "-trades": 1000,
        "-54-potters": 100,
        "-potters": 40,
    }


def test_shares_are_never_of_a_few_downloaded_categories(add):
    rows = [("Aged 20 to 29", "Total", 50), ("Aged 30 to 39", "Total", 70)]
    assert "every category and its Total" in add(api(*rows, header=("AGE_NAME", "X_NAME")), status=1).stderr


def test_nomis_marks_an_unreliable_estimate(add, ourworld):
    add(api(("Females", "5 : Trades", 100, "Estimate is unreliable"), ("Males", "5 : Trades", 900)))
    assert "flagged by the publisher" in ourworld("references", "show", "fife/people-in-employment-trades").stdout


def bulk(**counts):
    headings = (f"Age: {label.replace('_', ' ')}; measures: Value" for label in counts)
    return as_csv(["date", "geography", *headings], [2021, "Fife", *counts.values()])


def test_a_bulk_files_averages_are_passed_over(add, show):
    add(bulk(Total=100, Aged_0_to_39=45, Aged_40_and_over=55, Mean_Age=41.3, Median_Age=43))
    assert show("fife/usual-residents", "age") == {"0-39": 0.45, "40+": 0.55}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (bulk(Total=900, Aged_0_to_19=300, Aged_19_to_39=300, Aged_40_and_over=300), "'0-19' and '19-39' overlap"),
        (api(*by_sex("Total", 4, 6)).replace("GEOGRAPHY_NAME", "GEOGRAPHY_CODE"), "no column 'GEOGRAPHY_NAME'"),
        (api(*by_sex("Total", 4, 6)).replace("OBS_VALUE", "N"), "no column 'OBS_VALUE'"),
    ],
    ids=range(3),
)
def test_a_faulty_nomis_download_is_told_its_fault(add, text, cause):
    assert cause in add(text, status=1).stderr


@pytest.mark.parametrize(
    "saved", [lambda rows: workbook(rows[:2], rows), lambda rows: as_csv(*rows)], ids=["xlsx", "csv"]
)
def test_the_table_finder(add, show, saved):
    rows = [["QS104EW - Sex"], ["Source", "ONS Crown Copyright Reserved [from Nomis on 2 May 2020]"]]
    rows += [["Population", "All usual residents"], ["date", "2011"], ["geography", "Fife"], ["measures", "value"]]
    rows += [["Rural Urban", "Total", "Rural (total)"], ["Sex"], ["All persons", 50, 10], ["Males", 20, 5]]
    assert add(saved([*rows, ["Females", 30, 5]])).stdout == "fife/usual-residents\nfife/usual-residents-rural\n"
    assert show("fife/usual-residents@2011", "gender") == {"woman": 0.6, "man": 0.4}


@pytest.mark.parametrize(
    ("reference", "feature", "year", "category", "share"),
    [
        ("australia/registered-nurses", "gender", "2025", "woman", 0.86),
        ("au/registered-nurses", "age", "2021", "25-34", 0.288),
        ("australia/registered-nurses-aged-care", "gender", "2021", "woman", 0.88),
    ],
)
def test_australia_is_bundled_with_each_figures_own_year(reference, feature, year, category, share):
    found = in_a_topic(reference, feature)
    assert (found.year, found.region, found.shares[category]) == (year, "Australia", pytest.approx(share))


def test_australian_years_come_from_the_workbooks_notes(add, show):
    notes = [["• Data for Soldiers (4411): ABS, 2026 Census."], ["Table_1 - Overview (Female share)"]]
    notes += [["ANZSCO 4–digit occupations: ABS, Survey, 2031."], ["ANZSCO 6-digit occupations: ABS, 2026 Census."]]
    table = [["ANZSCO Code", "Occupation", "Female share (%)"], [1234, "Potters", 1], [123456, "Glazers", 70]]
    table += [[4411, "Soldiers", 20], [1235, "Falconers", "N/A"]]
    assert "falconers" not in add(workbook(notes, table)).stdout
    wanted = ("potters@2031", "glazers@2026", "soldiers@2026")
    assert [show(f"australia/{name}", "gender")["woman"] for name in wanted] == [0.01, 0.7, 0.2]
    assert "Add the whole workbook" in add(as_csv(*table), status=1).stderr


def figures(path):
    return {(entry.id, entry.feature): (entry.shares, entry.base) for entry in read_figures(path)}


@pytest.mark.parametrize("name", ["bom.csv", "flat_header.csv", "no_indents.xlsx"])
def test_resaves_give_the_agencys_figures(statistics, name):
    assert figures(statistics / f"us/cpsaat11_2022_{name}") == figures(statistics / "us/cpsaat11_2022.xlsx")


@pytest.mark.parametrize("name", ["cpsaat11_2023.xlsx", "cpsaat11b_2025.xlsx"])
def test_a_continental_resave_gives_the_agencys_figures(statistics, tmp_path, name):
    def continental(cell):
        return cell if isinstance(cell, str) else f"{cell:,g}".translate(str.maketrans(".,", ",."))

    rows = CalamineWorkbook.from_path(statistics / "us" / name).get_sheet_by_index(0, load_merged_cells=False)
    with (tmp_path / "resaved.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(map(continental, row) for row in rows.to_python())
    assert figures(tmp_path / "resaved.csv") == figures(statistics / "us" / name)


def test_both_census_files_can_be_added(column, show, statistics):
    column.run("references", "add", statistics / "uk/census2021-ts007-ctry.csv")
    ages = show("england/usual-residents", "age")
    assert (len(ages), ages["0"]) == (101, pytest.approx(578988 / 56490045, abs=1e-6))
    assert list(in_a_topic("england/usual-residents", "age").shares)[::9] == ["0-9", "90+"]
    column.run("references", "add", statistics / "uk/census2021_age_by_ethnic_group.xlsx")
    ethnicity = show("england-and-wales/usual-residents-aged-55-to-59-years", "ethnicity")
    assert ethnicity == pytest.approx(show("england-and-wales/people-aged-55-59", "ethnicity"), abs=0.0001)


def test_the_bundled_library_is_what_the_readers_make(statistics):
    stored = {file.name: file.read_text(encoding="utf-8") for file in library.stored_files(library.BUNDLED)}
    assert stored == bundled_files(statistics)


NOMIS_API = "DATE_NAME,GEOGRAPHY_NAME,C_SEX_NAME,SOC2020_FULL_NAME,MEASURE_NAME,OBS_VALUE\n"


def test_a_surveys_rounded_counts_need_not_add_up_exactly(add, show):
    counts = {"Females": 3000, "Males": 1000, "All persons": 4100}
    add(NOMIS_API + "".join(f"2031,UK,{sex},5441 : Potters,Count,{count}\n" for sex, count in counts.items()))
    assert show("uk/people-in-employment-potters", "gender") == {"woman": 0.75, "man": 0.25}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NOMIS_API + "2031,UK,Females,5441 : Potters,Percent,75\n", "has no counts"),
        ("date,geography,Age: Aged 0 to 39,Age: Aged 39 and over\n2031,Anytown,40,60\n", "'0-39' and '39+' overlap"),
    ],
    ids=range(2),
)
def test_a_nomis_download_that_gives_no_shares_says_why(add, text, cause):
    assert cause in add(text, status=1).stderr
