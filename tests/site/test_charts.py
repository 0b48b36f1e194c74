"""Charts as a notebook gets them, and as a page does."""

import math
import re
from itertools import combinations
from pathlib import Path

import vl_convert
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from ourworld.site.figures import charts, svg
from ourworld.site.pages.tracking import badge_places
from ourworld.site.text import text_width


def in_a_notebook(chart):
    return etree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict()).encode())


def test_a_notebook_gets_real_colours_and_a_page_the_themes():
    row = charts.Estimate("<b>a</b>", 0.2, 0.1, 0.3, "20%", "<script>", 0.5, (0.4, 0.6))
    plot = charts.estimates_plot({"Women": [row, row]})
    assert {svg.DRAWN, svg.REAL, svg.PASSING} <= set(in_a_notebook(plot.chart()).xpath("//@fill"))
    page = etree.fromstring(plot.svg("A chart"))
    assert page.xpath("//title/text()") == ["<script>"] * 2
    assert len(set(page.xpath("//text[. = '<b>a</b>']/@transform"))) == 2
    theme = (Path(svg.__file__).parents[1] / "assets/1-theme.css").read_text("utf-8")
    for colour in set(page.xpath("//@fill | //@stroke")) - {"none", "transparent"}:
        assert f"{colour.removeprefix('var(').removesuffix(')')}: " in theme


def test_a_dot_at_100_per_cent_is_clear_of_its_figure():
    chart = etree.fromstring(charts.shares_chart("", {"Women": [charts.Estimate("a", 1, 0.9, 1, "100%", "")]}))
    [dot], [figure] = chart.xpath("//path[@fill='var(--drawn)']"), chart.xpath("//text[@text-anchor='end']")
    centre, end = (float(re.findall(r"[\d.]+", each.get("transform"))[0]) for each in (dot, figure))
    assert centre + 6 < end - text_width("100%", 13)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), max_size=20))
def test_the_80_20_charts_numbers_stay_on_it_and_never_overlap(points):
    places = list(badge_places(points))
    assert all(0 <= share <= 1 for place in places for share in place)
    assert all(math.dist(*pair) * 280 > 20 for pair in combinations(places, 2))


def test_a_number_with_room_stays_on_its_dot():
    assert list(badge_places([(0.2, 0.2), (1, 1)])) == [(0.2, 0.2), (1, 1)]
