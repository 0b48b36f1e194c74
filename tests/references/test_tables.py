import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ourworld.support.csvout import write_csv
from ourworld.support.errors import OurworldError
from ourworld.support.tables import MAX_BYTES, MAX_LINES, MAX_UNPACKED_BYTES, read_table
from tests.harness.references import workbook

CLEAN = "week,model,count,note\n2027-W01,café,8,\n2027-W02,b,9,it’s fine\n"
ROWS = [
    {"week": "2027-W01", "model": "café", "count": "8", "note": ""},
    {"week": "2027-W02", "model": "b", "count": "9", "note": "it’s fine"},
]


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ["week", "model", "count"], ["note"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "Counts, by week, by model\n\n"
        + CLEAN.replace(",", ";").replace("\n", "\n;;;\n")
        + "Total;;17;\nSource: me, 2027\n",
        'Note , Count,"MODEL",Week \n,8,café,2027-W01\nit’s fine, 9 ,b,2027-W02',
        CLEAN.replace("8,\n", "8\nweek,model,count,note\n"),
        workbook([["Read me"]], [["Title"], [], [None, *ROWS[0]], *([None, *row.values()] for row in ROWS)]),
        workbook([list(ROWS[0]), ["2027-W01", "café", 8.0]], [list(ROWS[0]), list(ROWS[1].values())]),
    ],
    ids=range(10),
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content)] == ROWS


def test_rows_know_their_line_and_extra_columns(tmp_path):
    first, second = read(tmp_path, 'Title\n\nweek,model,count,Checked by\nw,"two\nlines",1,me\n\nw,m,2,\n')
    assert (first.place, second.place) == (f"{tmp_path / 'table.csv'}, line 4", f"{tmp_path / 'table.csv'}, line 7")
    assert (first.extra, first["note"]) == ({"Checked by": "me"}, "")


def test_a_spreadsheets_decimal_is_never_taken_for_thousands(tmp_path):
    assert read(tmp_path, workbook([["week", "model", "count"], ["w", "m", 1.234]]))[0]["count"] == "1.2340"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "has no header"),
        ("week;model\nw;m\n", "line 1: has no column 'count'"),
        ("week,model,count,notes\n", "'notes' is not a column. Did you mean 'note'"),
        ("week,model,count,Count\n", "'count' twice"),
        ("week,model,count\nw,m,0,58\n", "line 2: has more cells"),
        ("week,model,count\nw,m,1\nw;m;2\n", "line 3: has a whole row in one cell"),
        ('week,model,count\nw,"m,1\nw,m,2\n', "line 2: .*never closed"),
        (b"PK\x03\x04 cut short", "cannot be opened as a spreadsheet"),
        (workbook([["week", "model", "count"]], stray="CA1048576"), "spans over"),
    ],
    ids=range(10),
)
def test_faults_name_their_cause(tmp_path, content, cause):
    with pytest.raises(OurworldError, match=cause):
        read(tmp_path, content)


def test_size_limits(tmp_path):
    with pytest.raises(OurworldError, match="over the limit"):
        read(tmp_path, bytes(MAX_BYTES + 1))
    with pytest.raises(OurworldError, match="lines, which is the limit"):
        read(tmp_path, "a\n" * (MAX_LINES + 1))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("content.xml", bytes(MAX_UNPACKED_BYTES + 1))
    with pytest.raises(OurworldError, match="unpacks to"):
        read(tmp_path, packed.getvalue())


def test_a_zip_of_tables_is_not_taken_for_a_workbook(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        package.writestr("table.csv", "a,b")
    with pytest.raises(OurworldError, match="Unpack it"):
        read(tmp_path, packed.getvalue())


@given(st.text('=+-@,;|"\n\t aé1', max_size=12))
def test_what_we_write_reads_back(tmp_path_factory, text):
    file = io.StringIO()
    write_csv(file, list(ROWS[0]), [ROWS[0] | {"note": text}])
    assert read(tmp_path_factory.mktemp("table"), file.getvalue())[0]["note"] == text.strip()
