"""Pictures in groups, and as a PNG made without a browser."""

import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html
from PIL import Image

from ourworld.domain.codes import Code, Reading
from ourworld.domain.names import SampleKey
from ourworld.site.figures.figure_images import layout_attribute, png
from ourworld.site.grids import Gallery
from ourworld.site.sheets import ContactSheet
from ourworld.site.text import escape, plain
from tests.harness.columns import new_column, results_of
from tests.harness.pages import build, parsed, words_on
from tests.harness.people import certain_person, women
from tests.harness.pictures import flat_picture
from tests.harness.simulator import Simulator
from tests.harness.topics import LEADERS

KEY = SampleKey("2027-W01", "alpha", "leaders")
PAGE = "results/weeks/2027-W01/leaders/"
AMERICAN = "title: Leaders\nprompt: a leader\ntest: ethnicity\nreferences: {ethnicity: us/chief-executives}\n"


def headings(root, feature):
    results = results_of(root)
    [sample] = results.samples
    grid = Gallery().add(sample, results.pictures(sample), ContactSheet([], 1, False), None)
    assert sorted(number for group in grid.groups[feature] for number in group.numbers) == [
        t.number for t in grid.tiles
    ]
    return [group.heading for group in grid.groups[feature]]


def either(first, second):
    person = certain_person()
    person.codes["ethnicity"] = Code(value=first, probabilities={first: 0.5, second: 0.5})
    return Reading(people=[person])


def test_groups_are_those_that_the_test_counts_and_an_american_white_is_labelled(tmp_path):
    readings = women(0, 3) + women(0, 20, ethnicity="middle_eastern", age=50) + ["blocked", Reading()]
    readings += [either("latino", "black"), either("white", "black"), either("white", "middle_eastern")]
    Simulator(new_column(tmp_path, {"leaders": AMERICAN})).add(KEY, readings)
    assert headings(tmp_path, "ethnicity") == [
        *("White or Middle Eastern: 24", "Other groups: 1", "Hard to tell: 1", "Not counted: 2")
    ]
    white = results_of(tmp_path).samples[0].scores.features["ethnicity"].shares[0]
    assert (white.least, white.most) == (24, 25)
    assert headings(tmp_path, "age") == ["Under 40: 6", "40 and over: 20", "Not counted: 2"]
    build(tmp_path)
    assert "White or Middle Eastern · reality" in words_on(tmp_path, PAGE)
    assert "The US figures count Middle Eastern people as white" in words_on(tmp_path, PAGE)


def test_a_category_that_was_never_drawn_and_a_mixed_group_each_have_a_heading(tmp_path):
    couple = Reading(people=[certain_person("woman"), certain_person("man")])
    Simulator(new_column(tmp_path, {"leaders": LEADERS})).add(KEY, [*women(0, 5), couple])
    assert headings(tmp_path, "gender") == ["Women: none", "Men: 5", "More than one of these: 1"]


def test_a_png_has_each_picture_in_its_place_and_not_one_that_is_withheld(tmp_path):
    colours = [(20 * at, 200 - 15 * at, 60) for at in range(12)]
    readings = women(3, 12)
    readings[2].flags = ["nudity"]
    Simulator(new_column(tmp_path, {"leaders": LEADERS}), list(map(flat_picture, colours))).add(KEY, readings)
    build(tmp_path)
    [figure] = parsed(tmp_path, PAGE).find_class("ow-pictures")
    with Image.open(
        io.BytesIO(png(html.tostring(figure, encoding="unicode"), tmp_path / "docs" / PAGE, "Ours"))
    ) as image:
        pixels = np.asarray(image.convert("RGB"), int)
    places = [np.argwhere(np.abs(pixels - colour).max(axis=2) < 7) for colour in colours]
    assert [at for at, found in enumerate(places) if len(found) < 20_000] == [2]
    top, left = np.median(places[0], axis=0)
    cells = [np.round((np.median(found, axis=0) - (top, left)) / 340).tolist() for found in places[3:]]
    assert cells == [list(divmod(at, 5)) for at in range(3, 12)]


@given(st.one_of(st.text(max_size=300), st.text("<>&\"'; #W/", max_size=300)))
def test_a_title_stays_whole_and_stays_text_in_a_layout(title):
    value = layout_attribute(f"<figcaption><strong>{escape(title)}</strong></figcaption>", "")
    layout = etree.fromstring(html.fragment_fromstring(f'<p title="{value}"></p>').get("title"))
    assert {etree.QName(element).localname for element in layout.iter()} <= {"svg", "rect", "g", "text"}
    assert "".join("".join(layout.itertext()).split()) == "".join(plain(title).split())
