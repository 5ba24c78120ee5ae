"""Files as people save them read as the clean one does, or are refused with the cause."""

import csv
import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgneo
from kgneo import InputError
from kgneo.ingest.columns import ENTITIES, TRIPLES
from kgneo.ingest.options import read_options
from kgneo.ingest.tables import open_table

CLEAN = "head,relation,tail\n红楼梦,作者,曹雪芹\n007,sequel,1.10\nRenee,knows,null\n"
ROWS = [["红楼梦", "作者", "曹雪芹"], ["007", "sequel", "1.10"], ["Renee", "knows", "null"]]
RECORDS = [dict(zip(("head", "relation", "tail"), row, strict=True)) for row in ROWS]


def read(source, kind=TRIPLES, **options):
    table = open_table(source, kind, read_options(options))
    rows = []
    table.each(
        lambda cells: rows.append([cells[table.header.roles[one]] for one in kind.columns if one in table.header.roles])
    )
    return rows


VARIANTS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "double colons": CLEAN.replace(",", "::"),
    "spaces after": CLEAN.replace(",", ", "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "title": "My facts\n\n" + CLEAN,
    "padded title": "My facts,,\nExported,2024-01-01,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n0", "\n\n , ,\n0") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "capitals": CLEAN.replace("head,relation,tail", " Subject ,PREDICATE,Object"),
    "chinese header": CLEAN.replace("head,relation,tail", "头实体,关系,尾实体"),
    "admin header": CLEAN.replace("head,relation,tail", ":START_ID,:TYPE,:END_ID"),
    "no header": CLEAN.partition("\n")[2],
    "header repeated": CLEAN.replace("\nRenee", "\nhead,relation,tail\nRenee"),
    "fenced": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_read_alike(write, name):
    assert read(write("facts.csv", VARIANTS[name])) == ROWS


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_encodings(write, encoding):
    assert read(write("facts.csv", CLEAN, encoding)) == ROWS
    assert read(write("facts.CSV.GZ", gzip.compress(CLEAN.encode(encoding)))) == ROWS


def test_typed_formats(write, tmp_path):
    frame = pd.DataFrame(RECORDS)
    frame.to_parquet(tmp_path / "f[1].parquet")
    book = openpyxl.Workbook()
    for row in [["A title"], [], ["Source", "Relation", "Target"], *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "facts.xlsx")
    lines = write("facts.jsonl", "\n".join(map(json.dumps, RECORDS)).replace('"1.10"', "1.10"))
    array = write("facts.json", json.dumps(RECORDS, indent=1))
    for source in (
        frame,
        pa.Table.from_pylist(RECORDS),
        RECORDS,
        tmp_path / "f[1].parquet",
        tmp_path / "facts.xlsx",
        lines,
        array,
    ):
        assert read(source) == ROWS


def test_a_workbook_with_several_sheets_asks_which(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("Data")
    for row in (["id", "name"], [7, "Seven"]):
        sheet.append(row)
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path / "two.xlsx", ENTITIES)
    assert read(tmp_path / "two.xlsx", ENTITIES, sheet="data") == [["7", "Seven"]]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["head", "relation", "tail"], ["Heat", "genre", "Crime"], [None, "year", 1995]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "merged.xlsx")
    assert read(tmp_path / "merged.xlsx") == [["Heat", "genre", "Crime"], ["Heat", "year", "1995"]]


def test_quotes_in_an_unquoted_file_are_text(write):
    names = ["甲\\乙比值", "O'Hara's sign", '"星光"大赛', 'a"b', '"Heroes"']
    for kept in (names, names[-1:]):
        text = "id\tname\n" + "".join(f"{at}\t{name}\n" for at, name in enumerate(kept))
        assert [name for _, name in read(write("names.tsv", text), ENTITIES)] == kept


cell = st.text("ab 肺,;\t\"\n\\|'", min_size=1, max_size=6).map(str.strip).filter(lambda one: one[:1] not in ("", "'"))


@given(rows=st.lists(st.lists(cell, min_size=3, max_size=3), min_size=1, max_size=5), separator=st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["head", "relation", "tail"], *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert read(path) == rows


def test_unknown_headings_are_not_taken_for_a_fact(write):
    path = write("drugs.csv", "drug,effect,disease\n" + "".join(f"d{at},treats,x{at}\n" for at in range(12)))
    with pytest.raises(InputError, match="--column head=1"):
        read(path)
    assert read(path, column={"head": "disease", "relation": "effect", "tail": "drug"})[0] == ["x0", "treats", "d0"]
    assert len(read(path, header=False)) == 13


def test_columns_by_number(write):
    path = write("u.item", "1|Café Noir (1995)|01-Jan-1995|0\n2|Déjà Vu (1997)|02-Feb-1997|1\n", "latin-1")
    with pytest.raises(InputError, match="--column id=1"):
        read(path, ENTITIES)
    assert read(path, ENTITIES, column=["id=1", "name=2"]) == [["1", "Café Noir (1995)"], ["2", "Déjà Vu (1997)"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "head,relation,tail\na,b,c\nSmith, Ann,knows,Bo\n", "line 3: has 4 cells"),
        ("a.csv", "head,relation,tail\na,b,c\na,b\n", "line 3: the tail is empty"),
        ("a.csv", 'head,relation,tail\n"a,x",b,c\n"a,b,c\nd,e,f\n', "line 3: a quote is not closed"),
        ("a.csv", f"head,relation,tail\n{'x' * 9000},b,c\n", "line 2: the head has 9,000 characters"),
        ("a.jsonl", '{"head": "a", "relation": "b", "tail": "c"}\n{"head"\n', "line 2: not valid JSON"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cannot be read"),
        ("a.parquet", "not parquet", "cannot be read as Parquet"),
        ("a.xlsx", "not a workbook", "cannot be read as a workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        kgneo.connect().load(triples=write(name, content), dry_run=True)


def test_bad_rows_can_be_left_out_and_are_reported(write):
    path = write("a.csv", "head,relation,tail\na,b,c\na,b,\n")
    report = kgneo.connect().load(triples=path, dry_run=True, skip_bad_rows=True).tables[0]
    assert report.rows == 1
    assert "line 3" in report.notes[1]


def column(write, values, separator="\t", **options):
    text = f"id{separator}value\n" + "".join(f"e{at}{separator}{value}\n" for at, value in enumerate(values))
    report = kgneo.connect().load(entities=write("a.txt", text), dry_run=True, **options).tables[0]
    return [(row["value"], type(row["value"])) for row in report.sample]


DAY = datetime.date(2024, 4, 3)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["12", "about 12", "-1.5", "1.2E+03", "12.0"], [12, "about 12", -1.5, 1200, 12]),
        (["007", "7"], ["007", "7"]),
        (["1.9", "1.10"], [1.9, "1.10"]),
        (["9.90", "1.25"], [9.9, 1.25]),
        (["1,234", "1,234,567.5"], [1234, 1234567.5]),
        (["12,5", "1.234,25"], [12.5, 1234.25]),
        (["１２", "10²", "nan", "1e5", str(2**63)], [12, "10²", "nan", "1e5", str(2**63)]),
        (["TRUE", "false"], [True, False]),
        (["2024-04-03", "2024/4/3", "2024年4月3日", "03-Apr-2024", "April 3, 2024"], [DAY] * 5),
        (["03/04/2024", "13/04/2024"], [DAY, DAY.replace(day=13)]),
        (["04/03/2024", "04/13/2024"], [DAY, DAY.replace(day=13)]),
        (
            ["2024-04-03T10:00:00Z", "2024-02-30"],
            [datetime.datetime(2024, 4, 3, 10, tzinfo=datetime.UTC), "2024-02-30"],
        ),
    ],
)
def test_values_get_types(write, values, expected):
    assert column(write, values) == [(value, type(value)) for value in expected]


def test_what_is_ambiguous_is_refused_with_its_option(write):
    with pytest.raises(InputError, match=r"line 2: '03/04/2024'.*--date-order"):
        column(write, ["03/04/2024"])
    assert column(write, ["03/04/2024"], date_order="dmy") == [(DAY, datetime.date)]
    with pytest.raises(InputError, match="--decimal"):
        column(write, ["1,234"], ";")
    assert column(write, ["1,234"], ";", decimal="comma") == [(1.234, float)]
