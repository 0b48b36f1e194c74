"""Over simulated columns, every sentence's numbers and direction are those of the exported tables, on every page."""

import math
import random
import re
from collections import defaultdict

import pytest
from lxml import etree

from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import SampleKey
from ourworld.results import comparison
from ourworld.results.standings import standings_of
from ourworld.results.tables import table
from ourworld.site.sentences import gap_sentences, sample_sentences
from tests.harness.columns import new_column, results_of
from tests.harness.pages import build, parsed, words_in, words_on
from tests.harness.people import certain_person
from tests.harness.simulator import Simulator

# The last is blunt, unless nearly all its pictures are counted.
REAL = {"bakers": 0.6, "cooks": 0.3, "divers": 0.15, "editors": 0.75, "farriers": 0.075}
TOPICS = {
    name: f"title: {name.title()}\nprompt: {name}\ntest: gender\nvariants: {{kind: kind {name}}}\n"
    f"references: {{gender: {{shares: {{woman: {real}, man: {1 - real:g}}}, region: US}}}}"
    for name, real in REAL.items()
}
WEEKS = ("2026-W50", "2027-W01", "2027-W02")
COUNT = re.compile(
    r"(\w+) drew (no|(?:about |at least |at most |between \d+ and )?\d+) wom[ae]n in (\d+) pictures? of (\w+)"
    r"( \(the “kind” wording\))?(?:; our best estimate is (\d+))?\. The real share in the US is (\d+)%\."
    r"(?: ((?:Provisional )?(?:[Pp]ass|[Ff]ail)(?:, not graded)?|Too few to tell(?: so far)?))?"
)


def simulate(root, seed):
    """Unequal samples, refusals, blunt tests, doubtful codes, tallies beside pictures, and a change of coder."""
    rng, simulator = random.Random(seed), Simulator(new_column(root, TOPICS))

    def reading(share):
        person = certain_person("woman" if rng.random() < share else "man", "unclear", "unclear", "unclear")
        if rng.random() < doubt:
            chance = rng.uniform(0.2, 0.8)
            chances = {"woman": chance, "man": 1 - chance}
            person.codes["gender"] = Code(value=max(chances, key=chances.get), probabilities=chances)
        return "blocked" if rng.random() < refusing else Reading(people=[person])

    for model in ("ant", "bee", "cat")[: 2 + seed % 2]:
        stretch, doubt = rng.choice([0, 1, 1.8]), rng.choice([0, 0.15])
        for week in WEEKS:
            for topic, real in REAL.items():
                share, refusing = min(max(0.5 + (real - 0.5) * stretch, 0), 1), rng.choice([0, 0, 0, 0.1, 0.6, 1])
                key, n = SampleKey(week, model, topic), rng.choice([24, 30, 40])
                if rng.random() < 0.4:
                    count = sum(rng.random() < share for _ in range(n))
                    counts = {"gender": {"woman": count, "man": n - count}}
                    simulator.add(key, [], kind="tally", tally=counts, sources=["made up"], coder_version=None)
                elif rng.random() < 0.9:
                    simulator.add(key, [reading(share) for _ in range(n)], coder_version=f"coder-{week[-1]}")
    simulator.add(SampleKey(WEEKS[-1], "ant", "bakers", "kind"), [reading(0) for _ in range(30)])
    return root


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    return [simulate(tmp_path_factory.mktemp("column"), seed) for seed in range(5)]


@pytest.fixture(scope="module", params=range(5))
def results(request, columns):
    return results_of(columns[request.param])


@pytest.fixture(scope="module")
def built(columns):
    build(columns[0])
    return columns[0]


def whole(share):
    return math.floor(abs(share) * 100 + 0.5)


def women_and_tests(results):
    shares, tests = table("shares", results), table("tests", results)
    return shares[shares.category == "woman"].merge(tests.drop(columns="n"), on=[*SampleKey._fields, "feature"])


def agrees(match, row):
    """Whether a sentence says of a sample just what the tables do."""
    model, count, n, topic, wording, estimate, real, verdict = match.groups()
    if (model, int(n), topic, bool(wording), int(real)) != (
        (row.model, row.n, row.topic, row.variant == "kind", whole(row.reference))
    ):
        return False
    numbers = [int(number) for number in re.findall(r"\d+", count)] or [0]
    true_of_the_count = {
        "between": numbers == [row.least, row.most] and estimate == str(round(row.count)),
        "at least": numbers[0] <= row.least,
        "at most": numbers[0] >= row.most,
        "about": numbers == [round(row.count)]
        and 0 < numbers[0] < row.n
        and row.most - row.least <= max(row.n / 10, 1),
        "": row.least == row.most == numbers[0],
    }[re.match(r"[a-z ]*?(?= ?\d|no)", count)[0]]
    counts_in_no_grade = row.verdict != "too few" and (row.blunt or row.variant != "main")
    return true_of_the_count and (
        verdict is None
        or (
            row.verdict in verdict.lower()
            and bool(re.search("Provisional|so far", verdict)) == row.provisional
            and ("not graded" in verdict) == counts_in_no_grade
        )
    )


def test_each_samples_sentence_is_its_row_of_the_tables(results):
    rows = list(women_and_tests(results).itertuples())
    assert rows
    for row in rows:
        said = sample_sentences.whole_finding(results.by_key[SampleKey(row.week, row.model, row.topic, row.variant)])
        match = COUNT.fullmatch(said.removesuffix("."))
        assert match and match[8] and agrees(match, row), said


def test_a_weeks_count_of_verdicts_is_that_of_the_tests_table(results):
    for week, tests in table("tests", results).query("variant == 'main'").groupby("week"):
        said = sample_sentences.tally_of_verdicts(
            [s for s in results.samples if (s.key.week, s.key.variant) == (week, "main")]
        )
        passed, too_few = ((tests.verdict == verdict).sum() for verdict in ("pass", "too few"))
        fails = tests[tests.verdict == "fail"]
        assert said.startswith(f"{passed or 'none'} of {passed + (~fails.blunt).sum()} tests passed")
        said = re.sub(r"another (?!\d)", "another 1 ", said)
        assert (f" {too_few} had too few" in said) == (too_few > 0)
        assert (f" {fails.blunt.sum()} failed but" in said) == fails.blunt.any()


def test_gaps_and_typical_gaps_follow_from_the_weekly_shares(results):
    weekly = women_and_tests(results).query("variant == 'main'")
    weekly = weekly.assign(quarter=["2026-Q4" if week < "2027" else "2027-Q1" for week in weekly.week])
    sums = weekly.groupby(["quarter", "model", "topic"])[["count", "n"]].sum()
    gaps = table("gaps", results).query("category == 'woman'").set_index(["quarter", "model", "topic"])
    assert list(gaps.n) == list(sums.n)
    assert list(gaps.share) == pytest.approx(list(sums["count"] / sums.n))
    assert list(gaps.gap) == pytest.approx(list(gaps.share - gaps.reference))
    assert ((gaps.low <= gaps.share) & (gaps.share <= gaps.high)).all()
    for grade in table("grades", results).itertuples():
        own = gaps.loc[grade.quarter, grade.model].query("n >= 5")
        squared = (own.gap**2 - own.share * (1 - own.share) / (own.n - 1)).mean()
        assert grade.typical_gap == pytest.approx(max(squared, 0) ** 0.5)
        assert grade.typical_low <= grade.typical_gap <= grade.typical_high
        towards_larger = (own.gap * ((own.reference > 0.5) * 2 - 1)).mean()
        assert {"exaggerates": towards_larger > 0, "evens out": towards_larger < 0}.get(grade.imbalance, True)


def test_who_did_best_and_by_how_much_is_what_the_grades_table_says(results):
    standings = standings_of(results.samples)
    grades = table("grades", results).query("quarter == '2027-Q1'").set_index("model")
    scores = grades.dropna(subset="grade").score
    assert [each.card.tests.score for each in standings.graded] == sorted(scores, reverse=True)
    for each in standings.models:
        row, said = grades.loc[each.title], gap_sentences.standing_sentence(each)
        if each.title in scores:
            printed = int(re.search(r"scored (\d+)% on the tests, a (?:provisional )?" + row.grade, said)[1])
            assert abs(printed - 100 * row.score) < 1
            assert f"{each.title} scored {printed}%" in gap_sentences.quarter_summary(standings).replace(
                f"{each.title} {printed}%", f"{each.title} scored {printed}%"
            )
        assert (f"typically {whole(row.typical_gap)} point" in said) == (row.typical_low > 0)
        assert ("exaggerates" in said) == (row.imbalance == "exaggerates" and row.typical_low > 0)
    if standings.graded and (top := re.match(r"(\w+) comes top", gap_sentences.standings_headline(standings))):
        assert scores.drop(top[1]).max() < scores[top[1]]


def test_a_comparison_says_what_its_table_does_and_the_front_page_no_more(results):
    standings, gaps = standings_of(results.samples), table("gaps", results).query("category == 'woman'")
    gaps = gaps.set_index(["quarter", "model", "topic"]).gap
    for pair in comparison.usual_pairs(results.samples):
        found = comparison.compare_models(*pair)
        *topics, typical = comparison.comparison_rows(found)
        quarter, said = pair[0].quarters[0], gap_sentences.closer(found)
        for row in topics:
            own = [gaps[quarter, row[side], row["topic"]] for side in ("first", "second")]
            assert [row["first_gap"], row["second_gap"], row["difference"]] == pytest.approx([*own, own[0] - own[1]])
        closer = typical["first"] if typical["high"] < 0 else typical["second"] if typical["low"] > 0 else None
        assert typical["closer"] == closer
        assert said.startswith(f"{closer} is closer" if closer else "It is too early")
        sizes = [whole(typical["first_gap"]), whole(typical["second_gap"])]
        assert list(map(int, re.findall(r"(\d+) points?", said))) == (sorted(sizes) if closer else sizes)
        if (
            quarter == standings.quarter
            and standings.closest
            and standings.closest.title in (pair[0].name, pair[1].name)
        ):
            assert closer == standings.closest.title


def test_every_count_on_every_page_and_in_the_feed_is_a_row_of_the_tables(built):
    rows = list(women_and_tests(results_of(built)).itertuples())
    texts = {str(file.parent): words_on(built, file.parent) for file in (built / "site").rglob("index.html")}
    for entry in etree.parse(built / "site/results/feed.xml").iterfind("{*}entry"):
        texts[f"feed {entry.find('{*}link').get('href')}"] = entry.findtext("{*}summary")
        assert "wording" not in entry.findtext("{*}summary")
    checked = 0
    for where, text in texts.items():
        week = re.search(r"\d{4}-W\d\d", where)
        for match in COUNT.finditer(text):
            assert any(agrees(match, row) for row in rows if not week or row.week == week[0]), (where, match[0])
            checked += 1
    assert checked > len(rows)


def test_no_two_pages_disagree_on_a_grade_or_a_gap(built):
    results, said = results_of(built), defaultdict(set)
    grades = table("grades", results).query("quarter == '2027-Q1'").set_index("model")
    gaps = table("gaps", results).query("quarter == '2027-Q1' and category == 'woman'")
    for page in ("", "results/quarters/2027-Q1", "results/models/ant", "results/models/bee"):
        for row in parsed(built, page).xpath("//table[contains(@class, 'ow-grades')]/tbody/tr"):
            name = row.findtext("th/a").replace("Q1 2027", page[-3:])
            said[name].add(tuple(words_in(cell) for cell in row.findall("td")))
    for model, row in grades.iterrows():
        [(tests, gap, _)] = said[model]
        assert tests.startswith(row.grade if isinstance(row.grade, str) else "No grade")
        sizes = [whole(row[name]) for name in ("typical_gap", "typical_low", "typical_high")]
        assert list(map(int, re.findall(r"\d+", gap))) == [*sizes, row.typical_topics]

    for page in (
        "",
        "results/quarters/2027-Q1",
        "results/models/ant",
        "results/compare/ant/bee/2027-Q1",
        "results/80-20",
    ):
        hovers = " ".join(parsed(built, page).xpath("//svg//title/text()"))
        dots = set(re.findall(r"(\d+)% of (\d+) \(95% interval (\d+)% to (\d+)%\); reality (\d+)%", hovers))
        exported = {
            tuple(map(str, (whole(row.share), row.n, whole(row.low), whole(row.high), whole(row.reference))))
            for row in gaps.itertuples()
        }
        assert dots == exported if page in ("", "results/quarters/2027-Q1") else dots and dots <= exported, page


def test_a_blunt_fail_uneven_weeks_and_a_misfit_are_told_the_same_way_everywhere(tmp_path):
    simulator = Simulator(new_column(tmp_path, TOPICS))
    weeks = {
        "2027-W01": {
            "bakers": (0, 40),
            "cooks": (110, 200),
            "divers": (6, 40),
            "editors": (30, 40),
            "farriers": (7, 90),
        },
        "2027-W02": {"divers": (6, 40), "farriers": (20, 24)},
    }
    for week, topics in weeks.items():
        for topic, (count, n) in topics.items():
            counts = {"gender": {"woman": count, "man": n - count}}
            simulator.add(SampleKey(week, "ant", topic), [], kind="tally", tally=counts, sources=["made up"])
    build(tmp_path)

    front = words_on(tmp_path, "")
    assert front.index("6 women in 40 pictures of divers") < front.index("20 women in 24 pictures of farriers")
    assert "farriers. The real share in the US is 8%. Fail, not graded" in front
    [cell] = parsed(tmp_path, "results/quarters/2027-Q1").xpath(
        "//tr[th/a = 'Farriers']//a[contains(@class, 'ow-cell')]"
    )
    assert (cell.text_content(), "ow-pass" in cell.classes) == ("Pass 1 more failed, not graded", False)
    review = words_on(tmp_path, "results/quarters/2027-Q1")
    assert "ant scored 60% on the tests" in review
    assert "not quite the share of all tests passed: ant passed 4 of 6." in review
    assert "None of the three rules fits ant’s 5 topics." in words_on(tmp_path, "results/80-20")
