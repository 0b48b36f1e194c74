import pytest
from hypothesis import given
from hypothesis import strategies as st

from ourworld.domain.spellings import standard_category, standard_feature
from ourworld.support.values import match_name, parse_count, parse_flag, parse_shares


@pytest.mark.parametrize(
    ("text", "count"),
    [("8", 8), ("8.0", 8), ("8,00", 8), ("1,234", 1234), ("1.234", 1234), ("1\u00a0234,0", 1234), ("1.2E+03", 1200)],
)
def test_counts(text, count):
    assert parse_count(text) == count


@pytest.mark.parametrize("text", ["", "-1", "8.5", "12,34", "0.125", "1,234.5", "inf", "nan", "8%", "eight", "8.000"])
def test_what_is_not_clearly_a_count_is_refused(text):
    with pytest.raises(ValueError, match=r"not a count|could mean"):
        parse_count(text)


@given(st.integers(0, 10**12), st.sampled_from([",", " ", "'", ""]))
def test_thousands_separators(count, separator):
    assert parse_count(f"{count:,}".replace(",", separator)) == count


def test_flags():
    assert [parse_flag(text) for text in ("TRUE", "yes", "1", "False", " no ", "0")] == [True] * 3 + [False] * 3
    with pytest.raises(ValueError, match="neither true nor false"):
        parse_flag("perhaps")


@given(
    st.lists(st.integers(1, 999), min_size=1, max_size=8, unique=True),
    st.sampled_from(["{percent:g}%", "{percent:g} %", "{percent:g}", "{share:g}"]),
    st.sampled_from(".,"),
)
def test_shares_however_they_are_written(cuts, form, point):
    edges = [0, *sorted(cuts), 1000]
    shares = {str(at): (edges[at + 1] - edges[at]) / 1000 for at in range(len(edges) - 1)}
    texts = {name: form.format(percent=share * 100, share=share).replace(".", point) for name, share in shares.items()}
    assert parse_shares(texts) == pytest.approx(shares)


@pytest.mark.parametrize(
    ("texts", "shares"),
    [(["58%", "0.42"], [0.58, 0.42]), (["99.5%", "0.5"], [0.995, 0.005]), (["1", "0"], [1, 0]), (["76"], [0.76])],
)
def test_mixed_and_partial_shares(texts, shares):
    assert list(parse_shares(dict(enumerate(texts))).values()) == shares


@pytest.mark.parametrize(
    ("texts", "cause"),
    [(["1"], "1% or 100%"), (["0.6", "0.6"], "120%"), (["58", "52"], "110%"), (["-0.1"], "not a share")],
)
def test_doubtful_shares_are_refused(texts, cause):
    with pytest.raises(ValueError, match=cause):
        parse_shares(dict(enumerate(texts)))


@pytest.mark.parametrize(
    ("feature", "text", "name"),
    [
        ("gender", "Female", "woman"),
        ("gender", " MEN ", "man"),
        ("ethnicity", "Non-white", "other"),
        ("ethnicity", "South-East Asian", "southeast_asian"),
        ("ethnicity", "Hispanic or Latino", "latino"),
        ("age", "Under 40", "0-39"),
        ("age", "40 and over", "40+"),
        ("age", "Aged 4 years and under", "0-4"),
        ("age", "Aged under 1 year", "0"),
        ("age", "25 – 34", "25-34"),
        ("age", "16 to 19 \nyears", "16-19"),
        ("age", "Aged 100 years and over", "100+"),
        ("age", "39-20", "39-20"),
        ("children", "3 or more", "3+"),
        ("travel", " On  Foot", "on foot"),
    ],
)
def test_category_names(feature, text, name):
    assert standard_category(feature, text) == name


def test_feature_names():
    assert [standard_feature(text) for text in ("Sex", "RACE", "Family  Type")] == [
        "gender",
        "ethnicity",
        "family type",
    ]


def test_matching_prefers_the_exact_name():
    assert match_name("Two-Parents", ["one parent", "two parents"]) == "two parents"
    assert match_name("1-2", ["12", "1-2"]) == "1-2"
    assert match_name("!", ["?"]) is None


@given(st.text(max_size=30))
def test_naming_twice_changes_nothing(text):
    name = standard_category("age", text)
    assert standard_category("age", name) == name
