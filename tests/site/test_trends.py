"""Trends: what is found, and that the sentences, the chart, the table and the CSV all say it."""

import re
from itertools import pairwise

import pytest
import vl_convert
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from ourworld.column.models import Provenance
from ourworld.domain.names import SampleKey
from ourworld.results.trends import series_of, trends_of
from ourworld.site.figures import svg
from ourworld.site.figures.trend_charts import notebook_chart, spread
from ourworld.site.figures.trend_figures import trend_figures, trend_rows
from ourworld.site.pages.evidence import reference_figure
from ourworld.site.sentences.trend_sentences import series_sentences, trend_title
from ourworld.support.errors import OurworldError
from tests.harness.columns import new_column, results_of
from tests.harness.files import csv_rows
from tests.harness.pages import build, parsed, words_on
from tests.harness.people import women
from tests.harness.simulator import Simulator, weeks_from
from tests.harness.topics import LEADERS

REVISED = {"made_by": [Provenance(source="simulated/alpha", revision="r2")]}
ADDED = {"kind": "added", "made_by": [Provenance(source="added")]}
RECODED = {"coder_version": "better"}


def column_of(root, **models):
    """Each model's weeks: a count of women in 40, or that and what its header changes."""
    simulator = Simulator(new_column(root, {"leaders": LEADERS}))
    for model, weeks in models.items():
        for week, each in zip(weeks_from("2027-W01", len(weeks)), weeks, strict=True):
            count, header = each if isinstance(each, tuple) else (each, {})
            if header.get("kind") == "tally":
                counts = {"tally": {"gender": {"woman": count, "man": 40 - count}}, "sources": ["A paper"]}
                simulator.add(SampleKey(week, model, "leaders"), [], coder_version=None, **header, **counts)
            else:
                simulator.add(SampleKey(week, model, "leaders"), women(count), **header)
    return results_of(root).samples


@pytest.mark.parametrize(
    ("old", "new", "marks", "ending"),
    [
        ({}, {}, [], "around 18 January 2027."),
        ({}, REVISED, ["revision"], "around 18 January 2027, when the model was revised."),
        ({}, {"drawn_with": {"steps": 9}}, ["settings"], "around 18 January 2027."),
        (ADDED, {}, ["generated"], "around 18 January 2027."),
        ({}, {"prompt": "a boss"}, ["prompt"], "the prompt changed, so the step cannot be attributed to the model."),
        ({}, RECODED, ["coder"], "reading the pictures, so the step cannot be attributed to the model."),
        (
            {"kind": "tally", "prompt": None},
            ADDED,
            ["coded"],
            "when pictures took the place of published counts, so the step cannot be attributed to the model.",
        ),
        (RECODED, RECODED, [], "around 18 January 2027."),  # as after the past weeks are recoded
    ],
)
def test_a_step_is_put_down_only_to_what_happened(tmp_path, old, new, marks, ending):
    series = series_of(column_of(tmp_path, alpha=[(4, old)] * 2 + [(30, new)] * 2), "gender")
    assert series.marks == ({"2027-W03": marks} if marks else {})
    assert series_sentences(series).startswith("alpha’s share of women rose from 10% to 75% ")
    assert series_sentences(series).endswith(ending)


def test_a_small_step_across_a_new_coder_is_not_called_no_change(tmp_path):
    [trend] = trends_of(column_of(tmp_path, alpha=[12, 12, (14, RECODED), (14, RECODED)]), "gender")
    assert trend_title(trend) == "The share of women has lately averaged 35%"
    assert re.search(r"was 30% before .* and 35% after\. The two cannot be compared", series_sentences(trend.series[0]))
    assert [row["step"] for row in trend_rows(trend.series)] == [None, None, "cannot be attributed", None]


def test_steps_before_and_across_a_new_coder_are_in_the_sentence_the_chart_the_table_and_the_csv(tmp_path):
    column_of(tmp_path, alpha=[4, 4, 24, 24, (6, RECODED), (6, RECODED)], beta=[12] * 4 + [(12, RECODED)] * 2)
    build(tmp_path)
    path = "results/topics/leaders/"
    said = words_on(tmp_path, path)
    assert "has lately averaged 15% for alpha and 30% for beta. In reality 28% are women." in said
    assert "rose from 10% to 60% around 18 January 2027. It fell from 60% to 15% in the week of 1 February" in said
    [figure] = parsed(tmp_path, path).xpath("//figure[contains(.//strong, 'women')]")
    assert "no change" not in figure.text_content()
    for chart in figure.find_class("ow-chart"):
        notes = {"alpha: 10% to 60%", "alpha: 60% to 15%, cannot be attributed", "New coder", "Reality 28%", "beta"}
        assert notes <= set(chart.itertext())
    assert "alpha: new coder; 60% to 15%, cannot be attributed." in figure.find(".//table").text_content()
    rows = csv_rows((tmp_path / "site" / path / "trends.csv").read_text("utf-8-sig"))
    steps = [row for row in rows if (row["model"], row["feature"]) == ("alpha", "gender") and row["step"]]
    assert [(row["week"], row["step"], float(row["step_from"]), float(row["step_to"])) for row in steps] == [
        ("2027-W03", "change", 0.1, 0.6),
        ("2027-W05", "cannot be attributed", 0.6, 0.15),
    ]


def drawn(chart):
    return etree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict()).encode())


def test_in_a_notebook_the_models_share_one_chart_and_a_new_coder_breaks_the_line(tmp_path):
    chart = notebook_chart(column_of(tmp_path, **{"sd1.5": [10, 10, (10, RECODED)], "sdxl": [30] * 3}), "gender")
    rows = chart.data["values"]
    assert [(row["model"], row["share"], row["run"]) for row in rows if row["week"] == "2027-W03"] == [
        ("sd1.5", 0.25, 1),
        ("sdxl", 0.75, 0),
    ]
    picture = drawn(chart)
    assert {"sd1.5", "sdxl", "4 Jan", "Reality 28%", "sd1.5: new coder"} <= set(picture.itertext())
    dots = picture.xpath("//*[contains(@class, 'mark-symbol role-mark')]/*")
    heights = {(dot.get("fill"), float(re.findall(r"[\d.]+", dot.get("transform"))[1])) for dot in dots}
    assert heights == {(svg.SERIES[0], 0.75 * chart.height), (svg.SERIES[1], 0.25 * chart.height)}


def test_in_a_notebook_one_week_is_a_row_for_each_model(tmp_path):
    samples = column_of(tmp_path, alpha=[10], beta=[30])
    words = set(drawn(notebook_chart(samples, "gender")).itertext())
    assert {"Corporate leaders", "Share of women · reality 28%", "alpha", "beta", "25%", "75%"} <= words
    with pytest.raises(OurworldError, match=r"no results for 'sex'.*gender"):
        notebook_chart(samples, "sex")


def test_no_two_models_on_a_chart_share_a_colour(tmp_path):
    figures = trend_figures(column_of(tmp_path, **{f"m{number}": [10, 10] for number in range(9)}), "gender")
    assert [[line.colour for line in figure.lines] for figure in figures] == [list(range(8)), [0]]


@given(st.lists(st.tuples(st.floats(0, 200), st.sampled_from([15, 28, 41])), max_size=9))
def test_lines_labels_keep_their_order_and_never_overlap(labels):
    middles, heights = sorted(middle for middle, _ in labels), [height for _, height in labels]
    boxes = [*zip(spread(middles, heights, 200), heights, strict=True), (200, 0)]
    assert all(top + height <= below + 1e-9 for (top, height), (below, _) in pairwise(boxes))


def test_a_weeks_chart_is_titled_with_the_way_that_its_models_lean(tmp_path):
    fewer, also_fewer, more, fair = column_of(tmp_path, a=[1], b=[2], c=[30], d=[11])
    titles = [reference_figure(some, "gender").title for some in ([fewer, also_fewer, fair], [more], [fewer, more])]
    assert titles == [
        "Gender: a and b drew fewer women than the real share",
        "Gender: c drew more women than the real share",
        "Gender: a and c differ from reality",
    ]
