import sys

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from numeric.extras import MissingExtra
from numeric.tables import TableError, csv_text, delimited, joined, open_table

CLEAN = "town,x,y\nZürich,1200.5,3\nKöln,-0.25,4\n"
WANT = {"x": [1200.5, -0.25], "y": [3, 4]}


def whole(table, names):
    return {name: column.tolist() for name, column in joined(list(table.chunks(names))).items()}


@pytest.fixture(params=["cell by cell", "pandas"])
def read(request, tmp_path, monkeypatch):
    """Reads text as a small file is read, and as a large one."""
    if request.param == "pandas":
        monkeypatch.setattr(delimited, "WORTH_PANDAS", 0)
        monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 20)

    def read(text, names=("x", "y"), decimal=None):
        path = tmp_path / "t.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        table = open_table(path, names[-1], decimal)
        columns = whole(table, names)
        read.notes = table.notes
        return columns

    return read


SAME = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'x,y\n"1200,5",3\n"-0,25",4',
    "thousands points": "x;y\n1.200,5;3\n-0,25;4\n",
    "thousands commas": 'x,y\n"1,200.5",3\n−0.25,4\n',
    "thousands spaces": "x;y\n1\u00a0200,5;3\n-0,25;4\n",
    "title": "Sales, 2024\n\n" + CLEAN,
    "title that is the column's name": "y\n" + CLEAN,
    "metadata": "Rows,2\nBy,me\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("3\n", "3\n\n,,\n  \n") + ",,\n",
    "spaces and case": " X , Y \n 1200.5 , 3\n-.25, +4\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "line break in a cell": CLEAN.replace("Zürich", '"Zü\nrich, CH"'),
    "inch mark": CLEAN.replace("Zürich", '5" disk'),
    "a film": CLEAN.replace("Zürich", "Total Recall"),
    "commas in a column that is not used": CLEAN.replace("Köln", '"1,2"').replace(
        "Zürich", '"3,4"'
    ),
    "semicolons in text": CLEAN.replace("ü", ";").replace("ö", ";"),
    "bars and tabs in text": CLEAN.replace("ü", "|").replace("ö", "\t"),
    "the column's name as a value": ",flag,x,y\n0,y,1200.5,3\n1,n,-0.25,4\n",
}


@pytest.mark.parametrize("kind", SAME)
def test_files_as_people_save_them(read, kind):
    assert read(SAME[kind]) == WANT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n\n3,\n", "row 4, column 'y': the value is missing"),
        ("x,y\n" + "1,2\n" * 200 + "n/a,2\n", "row 202, column 'x': the value is missing"),
        ("x,y\n1,2\ninf,2\n", "row 3, column 'x'"),
        ("x,y\n1,2\n1e999,2\n", "row 3, column 'x'"),
        ("x,y\n1,2\n1_0,2\n", "row 3, column 'x'"),
        ("x,y\n1,2\n10²,2\n", "row 3, column 'x'"),
        ("x,y\n1,2\n1\x005,2\n", "not a CSV"),
        ("x,y\nm,kg\n1,2\n", "row 2, column 'x': 'm'"),
        ("x,y\n1,2\n1,234.5,3\n", "row 3 has 3 cells"),
        ("x,y,note\n1,2,a\n3,4\n", "row 3 has 2 cells"),
        ("x;y\n1,5;2,5\n1.5;3\n", "row 3, column 'x'.*decimal mark"),
        ("x;y\n1.234;2\n", "row 2: '1.234'.*--decimal"),
        ('x,y\n"1,234",2\n', "row 2: '1,234'.*--decimal"),
        ("t,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "row 4 holds totals"),
        ("t,x,y\nTotal,4,6\na,1,2\nb,3,4\n", "row 2 holds totals"),
        ("t,x,y\na,1,2\nb,3,4\nAverage,2,3\n", "row 4 holds totals"),
        ("t,x,y\na,1,2\na,3,4\nA total,4,6\nb,1,1\n", "row 4 holds totals"),
        ("t,x,y\na,1,2\nb,3,4\nSubtotal:,4,6\nc,1,1\n", "row 4 holds totals"),
        ("x,y\n11,13.5\n1,2.5\n2,1\n3,7\n5,3\n", "first row holds the totals"),
        ("day;x;y\n01.03;1;900\n15.03;2;1.800\n", "row 3: '1.800'.*--decimal"),
        ("x;y\n" + "1;8\n" * 1200 + "125;1.000\n", "row 1202: '1.000'.*--decimal"),
        ('x,y,t\n1,2,"a\n3,4,b\n5,6,c\n', "row 2: a quote is left open"),
        ("x,y\n1,2.5\n2,1\n3,7\n5,3\n11,13.5\n", "last row holds the totals"),
        ("t,x,z\ny,1,2\n", "no column is called 'y'"),
        ("x,y,y\n1,2,3\n", "2 columns are called 'y'"),
        ("x,z\n1,2\n", "no column is called 'y'; the header has 'x', 'z'"),
        ("1,2\n3,4\n", "no header"),
        ("x,y\n", "no rows"),
        ("\n\n", "empty"),
        ("", "empty"),
        (bytes(range(256)) * 4, "not a CSV"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_flaw_is_named(read, text, message):
    with pytest.raises(TableError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Größe €", "utf-8"),
        ("Größe €", "cp1252"),
        ("tamaño", "cp1252"),
        ("面积", "gbk"),
    ],
)
def test_names_in_other_encodings(read, name, encoding):
    assert read(f"{name};y\n1;2\n".encode(encoding), [name]) == {name: [1]}


def test_garbled_names_come_with_a_remedy(read):
    with pytest.raises(TableError, match="save the file as UTF-8"):
        read("цена;y\n1;2\n".encode("cp1251"), ["цена"])


def test_pandas_reads_a_long_last_cell_of_a_column_that_is_not_used(read, monkeypatch):
    monkeypatch.setattr(delimited, "WORTH_PANDAS", 0)
    assert read("x,y,note\n1,2,a\n3,4," + "b" * 200_000) == {"x": [1, 3], "y": [2, 4]}


def test_the_decimal_mark_can_be_stated(read):
    assert read("x;y\n1.234;2\n", decimal=",")["x"] == [1234]
    assert read("x;y\n1.234;2\n", decimal=".")["x"] == [1.234]


def test_the_decimal_mark_may_show_in_any_row_of_a_column_that_is_used(read):
    late = read("x;y\n" + "1;8\n" * 1200 + "125;1.000\n0,5;4\n")
    assert (late["x"][-1], late["y"][-2]) == (0.5, 1000)
    assert read('x,y,tags\n1,2.125,"1,2"\n')["y"] == [2.125]


def test_a_header_of_years_under_a_title(read):
    assert read("Sales,,\n2019,2020,2021\n1,2,3\n", ["2020"]) == {"2020": [2]}


def test_one_column_with_decimal_commas(read):
    assert read("x\n1,5\n2,25\n", ["x"]) == {"x": [1.5, 2.25]}


def test_nothing_is_passed_over_in_silence(read):
    read("Title\n,x,y\n0,1,2\n\n1,3,4\n")
    assert [note.split()[1] for note in read.notes] == ["header", "1", "rows"]


def test_no_digit_is_lost(read):
    floats = np.random.default_rng(0).normal(size=50).tolist()
    stamps = [1_700_000_000_000_000_001 + k for k in range(50)]
    text = "".join(csv_text([{"x": np.array(floats), "y": np.array(stamps)}]))
    assert read(text) == {"x": floats, "y": stamps}


def workbook(path, rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    book.save(path)
    return path


def test_workbook(tmp_path):
    rows = [["Sales"], [], ["x", "y", "note"], [1200.5, 3, "a"], [], ["-0.25", 4]]
    table = open_table(workbook(tmp_path / "t.xlsx", rows), "y")
    assert whole(table, ["x", "y"]) == WANT
    assert any("only 'Data'" in note for note in table.notes)
    with pytest.raises(TableError, match="row 7, column 'y': '#DIV/0!'"):
        whole(open_table(workbook(tmp_path / "t.xlsx", [*rows, [1, "#DIV/0!"]]), "y"), ["y"])


def test_a_formula_without_a_value_is_no_empty_row(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [["x", "y"], [1, 2], ["=A2+1", "=B2*2"], [3, 6]])
    with pytest.raises(TableError, match="row 3, column 'x': its formula has no stored value"):
        list(open_table(path, "y").chunks(["x", "y"], drop=True))


def test_the_sheet_in_view_comes_before_a_hidden_one(tmp_path):
    book = openpyxl.Workbook()
    for number, sheet in enumerate([book.active, book.create_sheet(), book.create_sheet()]):
        sheet.append(["y"])
        sheet.append([number])
    book.worksheets[0].sheet_state, book.active = "hidden", 2
    book.save(tmp_path / "t.xlsx")
    assert whole(open_table(tmp_path / "t.xlsx", "y"), ["y"]) == {"y": [2]}


@pytest.mark.parametrize("kind", [np.int64, np.uint64])
def test_parquet(tmp_path, kind):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"x": kind([2**62 + 1, 1]), "y": [1.5, None]}), path)
    assert whole(open_table(path, "y"), ["x"])["x"] == [2**62 + 1, 1]
    with pytest.raises(TableError, match="row 2, column 'y': the value is missing"):
        whole(open_table(path, "y"), ["y"])


@pytest.mark.parametrize("start", [b"PAR1", b"PK\x03\x04"])
def test_a_damaged_file(tmp_path, start):
    (tmp_path / "t").write_bytes(start + b"broken")
    with pytest.raises(TableError, match="damaged"):
        open_table(tmp_path / "t", "y")


def test_a_missing_extra_names_its_command(tmp_path, monkeypatch):
    path = workbook(tmp_path / "t.xlsx", [["y"], [1]])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(MissingExtra, match="pip install openpyxl"):
        open_table(path, "y")
