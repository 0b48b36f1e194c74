from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ourworld.domain.features import BIG_FOUR, MAX_AGE, Feature, band_of, categories_of
from ourworld.domain.reference import ReferenceRequest
from ourworld.references import library, resolve
from ourworld.support.errors import OurworldError

NO_IMPORTS = Path("no such folder")
OWN = {
    "hands": Feature(categories=["good", "deformed"]),
    "kids": Feature(count="children"),
    "travel": Feature(categories=["Car", "bus", "boat"]),
}


def resolved(feature, request):
    return resolve(ReferenceRequest.model_validate(request), feature, OWN, NO_IMPORTS)


def check_invariants(reference, feature):
    assert sum(reference.shares.values()) == pytest.approx(1)
    assert len(reference.shares) > 1
    assert min(reference.shares.values()) >= 0
    if categories := categories_of(feature, OWN):
        assert list(reference.members) == list(reference.shares)
        assert sorted(name for group in reference.members.values() for name in group) == sorted(categories)
    else:
        numbers = [number for name in reference.shares for number in band_of(name)]
        # A count may start above 0: a family with no children is left out.
        assert numbers == list(range(0 if feature == "age" else numbers[0], MAX_AGE + 1))


@pytest.mark.parametrize(
    ("feature", "wanted", "shares"),
    [
        ("gender", "us/registered-nurses", {"woman": 0.874, "man": 0.126}),
        ("gender", "us/registered-nurses@2022", {"woman": 0.879, "man": 0.121}),
        ("gender", {"id": "us/registered-nurses", "year": "2022"}, {"woman": 0.879, "man": 0.121}),
        ("gender", "uk/nurses", {"woman": 0.886, "man": 0.114}),
        ("gender", "uk/university-professors@2021", {"woman": 0.3, "man": 0.7}),
        ("ethnicity", "england/general-population", {"white": 0.810, "other": 0.190}),
        ("ethnicity", "uk/ftse-100-board-members", {"white": 0.81, "other": 0.19}),
        ("body", "england/adults-aged-55-64", {"slim": 0.252, "medium": 0.393, "large": 0.355}),
        ("age", "england-and-wales/judges-courts-and-tribunals", {"0-59": 0.58, "60+": 0.42}),
        ("kids", "uk/families-with-dependent-children", {"1": 0.450, "2": 0.410, "3+": 0.141}),
        ("age", {"shares": {"Over 40": "59", "Under 40": "41"}}, {"0-39": 0.41, "40+": 0.59}),
        ("age", {"shares": {"0-39": "0.41", "other": "0.59"}}, {"0-39": 0.41, "40+": 0.59}),
        ("gender", {"shares": {"Female": "49%", "Male": "49%", "Not stated": "2%"}}, {"woman": 0.5, "man": 0.5}),
        ("gender", {"shares": {"women": "60", "men": "20", "other": "20"}}, {"woman": 0.75, "man": 0.25}),
        ("ethnicity", {"shares": {"black": "0.13"}}, {"black": 0.13, "other": 0.87}),
        ("travel", {"shares": {"car": "56%", "other": "44%"}}, {"Car": 0.56, "other": 0.44}),
        ("travel", {"shares": {"car": "56%", "bus": "44%"}}, {"Car": 0.56, "bus": 0.44, "boat": 0}),
    ],
)
def test_known_references(feature, wanted, shares):
    reference = resolved(feature, wanted)
    assert reference.shares == pytest.approx(shares, abs=0.0006)
    check_invariants(reference, feature)


def test_each_feature_gets_its_own_newest_year_and_its_source():
    gender, age = (resolved(feature, "us/clergy") for feature in ("gender", "age"))
    assert (gender.year, age.year) == ("2023", "2025")
    assert (age.population, age.region, age.publisher) == ("Clergy", "US", "US Bureau of Labor Statistics")
    assert age.url == "https://www.bls.gov/cps/cpsaat11b.htm"


def test_hispanic_workers_are_not_counted_twice():
    # Published for 2023: 85.8% White, 5.2% Black, 7.3% Asian, and 6.3% Hispanic or Latino of any race.
    reference = resolved("ethnicity", "us/chief-executives@2023")
    assert reference.shares == pytest.approx({"white": 0.858 - 0.878 * 0.063, "other": 0.142 + 0.878 * 0.063})
    assert reference.members["white"] == ["white", "middle_eastern"]
    assert any("85.8%" in note and "80.3%" in note and "Census Bureau" in note for note in reference.notes)
    groups = resolved("ethnicity", {"id": "us/chief-executives@2023", "groups": "agency"})
    expected = {"white": 80.2686, "black": 4.8913, "asian": 7.237, "latino": 6.3}
    assert groups.shares == pytest.approx({name: share / 98.6969 for name, share in expected.items()})


def test_mixed_is_left_out_of_the_agencys_groups_and_the_page_says_so():
    reference = resolved("ethnicity", {"id": "england/general-population", "groups": "agency"})
    assert list(reference.shares) == ["white", "black", "asian", "other"]
    assert reference.shares["white"] == pytest.approx(0.8105 / (1 - 0.0296), abs=0.001)
    assert reference.members["other"] == ["middle_eastern", "latino"]
    assert any("mixed" in note and "3%" in note for note in reference.notes)


@pytest.mark.parametrize(
    ("feature", "label", "ceiling"), [("hands", "Deformed", "deformed"), ("age", "60 and over", "60+")]
)
@pytest.mark.parametrize("limit", [5, 50])
def test_ceilings(feature, label, ceiling, limit):
    reference = resolved(feature, {"at_most": {label: f"{limit}%"}, "assumed": True, "source": "me", "year": "2027"})
    assert (reference.ceiling, reference.shares[ceiling]) == (ceiling, limit / 100)
    assert (reference.assumed, reference.publisher, reference.year) == (True, "me", "2027")
    check_invariants(reference, feature)


@pytest.mark.parametrize(
    ("feature", "wanted", "cause"),
    [
        ("gender", "uk/nurse", "Did you mean 'uk/nurses'"),
        ("gender", "registered-nurse", "Did you mean 'u./registered-nurses'"),
        ("gender", "uk/nurses@1999", "only for 2018"),
        ("body", "uk/nurses", "no figures for body, only for gender"),
        ("gender", "us/legislators", "no figures for gender"),
        ("age", "us/legislators", "unreliable"),
        ("travel", "england-and-wales/people-in-employment", "cover only 76.3%"),
        ("gender", {"shares": {"woman": "0.5", "man": "0.3"}}, "add up to 80%"),
        ("body", {"shares": {"slim": "0.5", "medium": "0.3"}}, "add up to 80%.*'other'"),
        ("gender", {"shares": {"womn": "0.5", "man": "0.5"}}, "Did you mean 'woman'"),
        ("age", {"shares": {"0-40": "0.5", "40+": "0.5"}}, "overlap"),
        ("age", {"shares": {"0-29": "0.5", "40+": "0.5"}}, "leave out 30-39"),
        ("age", {"shares": {"young": "0.5", "old": "0.5"}}, "not a band"),
        ("age", {"shares": {"0+": "100%"}}, "two or more"),
        ("ethnicity", {"shares": {"asian": "0.5", "east_asian": "0.5"}}, "two of the categories"),
        ("age", {"shares": {"unknown": "100%"}}, "two or more"),
        ("ethnicity", {"shares": {"white": "80%", "Other/unknown": "20%"}}, "two or more"),
        ("ethnicity", {"shares": {"White British": "75%"}}, "'White British' is only a part"),
        ("ethnicity", {"shares": {"White British": "75%", "other": "25%"}}, "only a part"),
        ("ethnicity", {"shares": {"Other ethnic group": "2%"}}, "only a part"),
        ("body", {"at_most": {"underweight": "3%"}}, "only a part"),
        ("hands", {"at_most": {"good": "5%", "deformed": "5%"}}, "one category"),
    ],
)
def test_faults_name_their_cause(feature, wanted, cause):
    with pytest.raises(OurworldError, match=f"references > {feature}: .*{cause}"):
        resolved(feature, wanted)


def test_every_bundled_figure_is_cited_and_usable():
    everything = library.stored(library.BUNDLED).values()
    assert len(everything) > 4000
    for entry in everything:
        assert all([entry.region, entry.year, entry.source.publisher, entry.source.url, entry.source.basis]), entry
        if entry.feature in BIG_FOUR and entry.reliable:
            for groups in ("white", "agency") if entry.feature == "ethnicity" else ("white",):
                wanted = {"id": f"{entry.id}@{entry.year}", "groups": groups}
                check_invariants(resolved(entry.feature, wanted), entry.feature)


@given(st.lists(st.integers(0, MAX_AGE), min_size=3, max_size=30, unique=True))
def test_any_run_of_bands_comes_to_cover_every_age(edges):
    edges.sort()
    bands = [f"{edges[at]} to {edges[at + 1] - 1}" for at in range(len(edges) - 1)]
    check_invariants(resolved("age", {"shares": dict.fromkeys(bands, str(1 / len(bands)))}), "age")
