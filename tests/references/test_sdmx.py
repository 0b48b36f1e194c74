"""ILOSTAT's and Eurostat's layouts, with made-up figures."""

import gzip
from pathlib import Path

import pytest

from ourworld.references.readers import read_figures
from tests.harness.references import as_csv, in_a_topic

SEXES = {"T": ("Total", 400.5), "F": ("Females", 300.375), "M": ("Males", 100.125)}
ILO = "DATAFLOW,REF_AREA,FREQ,MEASURE,SEX,AGE,OC2,TIME_PERIOD,OBS_VALUE,OBS_STATUS,UNIT_MEASURE,UNIT_MULT,SOURCE\n"
ESTAT = "DATAFLOW,LAST UPDATE,freq,isco08,age,sex,unit,geo,TIME_PERIOD,OBS_VALUE,OBS_FLAG,CONF_STATUS\n"


def ilo(sex, value, flag="", job="ISCO08_22", age="AGGREGATE_TOTAL", source="LFS - Survey"):
    series = f"DEU,A,EMP_TEMP_NB,SEX_{sex},AGE_{age},OC2_{job}"
    return f"ILO:DF_EMP_TEMP_SEX_AGE_OC2_NB(1.0),{series},2031,{value},{flag},PS,3,{source}\n"


def estat(sex, value, flags=",", age="Y_GE15", geo="DE"):
    return f"ESTAT:LFSA_EGAI2D(1.0),01/02/32 23:00:00,A,OC22,{age},{sex},THS_PER,{geo},2031,{value},{flags}\n"


def each_sex(row):
    return "".join(row(sex, label, value) for sex, (label, value) in SEXES.items())


ILO_CODES = ILO + each_sex(lambda sex, _, value: ilo(sex, value))
ESTAT_CODES = ESTAT + each_sex(lambda sex, _, value: estat(sex, value))
LAYOUTS = {
    "ILOSTAT codes": ILO_CODES,
    "ILOSTAT both": "DATAFLOW,REF_AREA: Area,SEX: Sex,OC2: Job,TIME_PERIOD: Time,OBS_VALUE,UNIT_MULT: Scale\n"
    + each_sex(
        lambda sex, label, value: (
            f"ILO:DF_EMP_TEMP_SEX_OC2_NB(1.0),DEU: Germany,SEX_{sex}: {label},"
            f"OC2_ISCO08_22: 22 - Health professionals,2031,{value},3: Thousands\n"
        )
    ),
    "ILOSTAT's own labels": "ref_area.label,indicator.label,sex.label,classif1.label,time,obs_value,obs_status.label\n"
    + each_sex(
        lambda _, label, value: (
            f"Germany,Employment by sex and occupation (thousands),Sex: {label.removesuffix('s')},"
            f'"Occupation (ISCO-08), 2 digit level: 22 - Health professionals",2031,{value},Break in series\n'
        )
    ),
    "ILOSTAT's own codes": "ref_area,indicator,sex,classif1,time,obs_value\n"
    + each_sex(lambda sex, _, value: f"DEU,EMP_TEMP_SEX_OC2_NB,SEX_{sex},OC2_ISCO08_22,2031,{value}\n"),
    "Eurostat codes": ESTAT_CODES,
    "normalized time": ESTAT_CODES.replace("2031", "2031-12-31"),
    "ILOSTAT names for headings": "Dataflow,Reference area,Sex,Occupation,Time period,Observation value\n"
    + each_sex(
        lambda _, label, value: f"ILO:DF_EMP_TEMP_SEX_OC2_NB,Germany,{label},22 - Health professionals,2031,{value}\n"
    ),
    "Eurostat labels": ESTAT
    + each_sex(
        lambda _, label, value: (
            "ESTAT:LFSA_EGAI2D(1.0),,Annual,Health professionals,15 years or over,"
            f"{label},Thousand persons,Germany,2031,{value},,\n"
        )
    ),
    "Eurostat both": ESTAT
    + each_sex(
        lambda sex, label, value: (
            "ESTAT:LFSA_EGAI2D(1.0),,A:Annual,OC22:Health professionals,Y_GE15:15 years or over,"
            f"{sex}:{label},THS_PER:Thousand persons,DE:Germany,2031,{value},b:break in time series,\n"
        )
    ),
    "version 2, French names": "STRUCTURE;STRUCTURE_ID;STRUCTURE_NAME;sex;Sexe;wstatus;Rôle;isco08;CITP;unit;Unité;geo;"
    "Pays;TIME_PERIOD;An;OBS_VALUE;Valeur;OBS_FLAG;Statut (flag)\n"
    + each_sex(
        lambda sex, _, value: (
            f"dataflow;ESTAT:LFSA_EGAIS(1.0);E;{sex};x;EMP;Occupés;OC22;Santé;THS_PER;"
            f"Milliers;DE;Allemagne;2031;;{str(value).replace('.', ',')};;;\n"
        )
    ),
}


def read(text):
    Path("table.csv").write_text(text, encoding="utf-8")
    return {(entry.id.partition("/")[2], entry.feature): entry for entry in read_figures(Path("table.csv"))}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_figures(add, layout):
    assert add(LAYOUTS[layout]).stdout == "germany/health-professionals\n"
    (entry,) = read_figures(Path("table.csv"))
    assert (entry.shares, entry.base, entry.year) == ({"woman": 0.75, "man": 0.25}, 400_500, "2031")
    assert (entry.source.publisher == "Eurostat") == ("ILOSTAT" not in layout)
    assert in_a_topic("de/health-professionals", "gender").region == "Germany"


def test_women_and_the_total_are_enough(column):
    assert read(ESTAT + estat("T", 80) + estat("F", 20))["health-professionals", "gender"].shares["man"] == 0.75


def test_a_download_is_read_as_it_is_served_gzipped(add, monkeypatch):
    packed = gzip.compress(ESTAT_CODES.encode())
    assert add(packed, name="lfsa.csv.gz").stdout == "germany/health-professionals\n"
    assert "cannot be unpacked" in add(packed[:-20], status=1).stderr
    monkeypatch.setattr("ourworld.support.tables.MAX_BYTES", len(ESTAT_CODES) - 1)
    assert "unpacks to over the limit" in add(packed, status=1).stderr


def test_a_small_occupation_may_miss_its_total_by_rounding_only(add):
    parts = ESTAT + estat("F", 1.5) + estat("M", 0.5)
    assert read(parts + estat("T", 2.1))["health-professionals", "gender"].shares["woman"] == 0.75
    assert "gives no shares" in add(parts + estat("T", 2.3), status=1).stderr


def test_a_third_sex_is_left_out_of_a_test(add):
    add(ILO + ilo("T", 100) + ilo("F", 24) + ilo("M", 72) + ilo("O", 4))
    assert in_a_topic("de/health-professionals", "gender").shares == {"woman": 0.25, "man": 0.75}


@pytest.mark.parametrize(
    "text",
    [
        ILO + ilo("F", 3, "U") + ilo("M", 9),
        *(ESTAT + estat("F", 3, f"{flags},") + estat("M", 9) for flags in ("bu", "b;d;u", "low reliability")),
    ],
    ids=range(4),
)
def test_no_topic_is_tested_against_an_unreliable_figure(add, column, text):
    add(text)
    assert (
        "no reliable figures"
        in column.run("new", "t", "--prompt=p", "--reference=de/health-professionals", status=1).stderr
    )


@pytest.mark.parametrize("withheld", [estat("F", ""), estat("F", ":"), estat("F", 0, "c,"), estat("F", 0, ",C")])
def test_a_withheld_figure_is_not_taken_for_nobody(add, withheld):
    assert "missing or withheld" in add(ESTAT + withheld + estat("M", 9), status=1).stderr
    assert read(ESTAT + withheld + estat("M", 9) + estat("T", 10))["health-professionals", "gender"].shares == {
        "man": 0.9
    }


def test_overlapping_age_bands_count_each_person_once(column):
    bands = {"Y15-64": 90, "Y15-74": 100, "Y20-64": 85, "Y15-24": 10, "Y15-39": 40, "Y25-49": 50, "Y50-74": 40}
    (entry,) = read(ESTAT + "".join(estat("T", value, age=age) for age, value in bands.items())).values()
    assert (entry.shares, entry.note) == ({"15-24": 0.1, "25-49": 0.5, "50-74": 0.4}, "people aged 15-74")


def test_broad_bands_stand_in_for_unreliable_fine_ones(column):
    rows = [("10YRBANDS_TOTAL", 100, ""), ("AGGREGATE_TOTAL", 100.001, ""), ("10YRBANDS_Y15-24", 20, "")]
    rows += [("10YRBANDS_Y25-64", 79, ""), ("10YRBANDS_YGE65", 1, "U"), ("YTHADULT_YGE25", 80, "")]
    (entry,) = read(ILO + "".join(ilo("T", value, flag, age=age) for age, value, flag in rows)).values()
    assert (entry.shares, entry.reliable) == ({"15-24": 0.2, "25+": 0.8}, True)


def test_a_total_of_ages_comes_before_any_band(column):
    rows = [
        ("F", 4, "YTHADULT_Y15-64"),
        ("M", 4, "YTHADULT_Y15-64"),
        ("F", 4, "5YRBANDS_TOTAL"),
        ("M", 6, "5YRBANDS_TOTAL"),
    ]
    found = read(ILO + "".join(ilo(sex, value, age=age) for sex, value, age in rows))
    assert found["health-professionals", "gender"].shares["woman"] == 0.4
    assert found["health-professionals-aged-15-64", "gender"].shares["woman"] == 0.5


def test_a_part_is_never_called_the_whole(column):
    young = "".join(ilo(sex, 5, age="YTHADULT_Y15-24", job=job) for sex in "FM" for job in ("ISCO08_22", "ISCO88_22"))
    assert {name for name, _ in read(ILO + young)} == {"health-professionals-aged-15-24", "group-22-isco-88-aged-15-24"}
    part_time = ESTAT_CODES.replace("freq", "worktime").replace(",A,", ",PT,")
    assert list(read(part_time)) == [("health-professionals-worktime-pt", "gender")]


def test_all_workers_is_the_publishers_total_from_one_survey(column):
    census = ilo("F", 1, job="ISCO08_TOTAL", source="PC - Census") + ilo(
        "M", 1, job="ISCO08_TOTAL", source="PC - Census"
    )
    found = read(
        ILO
        + census
        + ILO_CODES.removeprefix(ILO)
        + ilo("F", 900, job="ISCO08_TOTAL")
        + ilo("M", 1100, job="ISCO08_TOTAL")
    )
    assert found["all-workers", "gender"].shares == {"woman": 0.45, "man": 0.55}


def test_eurostats_own_country_codes(add):
    text = ESTAT + "".join(estat(sex, 5, geo=geo) for geo in ("EL", "UK", "EU27_2020") for sex in "FM")
    assert [name.partition("/")[0] for name in add(text).stdout.split()] == ["greece", "uk", "eu27-2020"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ILO_CODES.replace("EMP_TEMP", "UNE_TUNE"), "does not count employed people"),
        (ESTAT_CODES.replace("LFSA_EGAI2D", "LFSA_UGPIS"), "does not count employed people"),
        (ESTAT_CODES.replace("THS_PER", "PC"), "not numbers of people"),
        (ESTAT_CODES.replace("2031", "2031-Q2"), "no yearly figures"),
        (ESTAT_CODES.replace("geo", "place"), "no column REF_AREA or geo"),
        ("freq,isco08,sex,unit,geo\\TIME_PERIOD\t2031\nA,OC22,F,THS_PER,DE\t3 u\n", "Download it as SDMX-CSV"),
        (ESTAT, "no figures under its header"),
        (ESTAT_CODES + estat("F", 7), "line 5: gives a second figure"),
        (ESTAT + estat("F", '"1,234"') + estat("M", 900), "decimals or thousands"),
        (ESTAT_CODES.replace("400.5", "400,5,1"), "line 2: its cells do not match"),
        (ESTAT_CODES.replace("400.5", "400,5"), "line 2: its cells do not match"),
        (as_csv(ESTAT.strip().split(",")) + estat("F", "many"), "line 2: 'many' is not a number"),
    ],
    ids=range(12),
)
def test_a_doubtful_download_adds_nothing(add, text, cause):
    assert cause in add(text, status=1).stderr
    assert not Path("references").exists()


def test_search_does_not_ask_for_a_download_that_was_made(add, column):
    add(ESTAT_CODES)
    advice = column.run("references", "search", "nurse", "germany").stderr
    assert "broader group among those from 'ourworld references search Germany'" in advice
    assert "germany/health-professionals" in column.run("references", "search", "Germany").stdout
