import io

import pytest

from ourworld.domain.names import SampleKey, Selection
from ourworld.results import tables
from ourworld.support.csvout import write_csv
from ourworld.support.errors import OurworldError
from tests.harness.columns import ColumnUnderTest, new_column, results_of
from tests.harness.people import women
from tests.harness.simulator import Simulator, mark_published
from tests.harness.topics import LEADERS


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = new_column(tmp_path_factory.mktemp("tables"), {"leaders": LEADERS})
    simulator = Simulator(root)
    simulator.add(SampleKey("2027-W01", "007", "leaders"), [*women(8), "blocked"])
    simulator.add(SampleKey("2027-W02", "=m", "leaders"), women(1))
    return results_of(root)


@pytest.mark.parametrize("name", tables.TABLES)
def test_a_table_holds_the_same_values_as_its_csv(results, name):
    columns, plain, framed, frame = tables.columns_of(name), io.StringIO(), io.StringIO(), tables.table(name, results)
    write_csv(plain, columns, tables.selected_rows(name, results))
    write_csv(framed, columns, frame.astype(object).where(frame.notna(), None).to_dict("records"))
    assert framed.getvalue() == plain.getvalue()


def test_a_table_can_be_filtered_and_summed_as_it_comes(results):
    tests = tables.table("tests", results)
    assert list(tests[tests.headline & (tests.p_value < 0.05)].model) == ["=m"]
    shares = tables.table("shares", results, Selection(model="007"))
    assert shares[shares.category == "woman"][["count", "n"]].sum().tolist() == [8, 40]


def test_an_empty_table_keeps_its_columns_and_types(results):
    empty, full = (tables.table("tests", results, Selection(week)) for week in ("2020-W01", "2027-W01"))
    assert empty.empty
    assert empty[["n", "p_value", "blunt"]].dtypes.equals(full[["n", "p_value", "blunt"]].dtypes)


def test_an_unknown_table_is_refused_with_the_nearest(results):
    with pytest.raises(OurworldError, match="shares"):
        tables.table("share", results)


def test_a_retracted_samples_changes_are_selected_like_any_others(tmp_path):
    root = new_column(tmp_path, {"leaders": LEADERS})
    column, simulator, key = ColumnUnderTest(root), Simulator(root), SampleKey("2026-W40", "gone", "leaders")
    simulator.add(key, women(5))
    simulator.add(key._replace(model="kept"), women(11))
    mark_published(root, key.week)
    column.correct(*(f"{image},1,gender,woman" for image in range(6, 12)), key=key)
    column.run("retract", "--week", key.week, "--model", "gone", "--topic", "leaders", "--reason", "A slip.")
    assert {row["model"] for row in column.table("changes", "--model", "gone")} == {"gone"}
    assert column.table("changes", "--model", "kept") == column.table("changes", "--week", "2026-W41") == []
