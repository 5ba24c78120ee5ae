"""Input past a limit is refused quickly, in little memory; below it, time grows no faster than the input."""

import gzip
import json
import time
import tracemalloc

import pytest

from kgneo import InputError, limits

SECONDS = 20
MEGABYTE = b"x" * 2**20
RDF_XML = """<?xml version="1.0"?><!DOCTYPE rdf:RDF [{}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="http://example.org/">
<rdf:Description rdf:about="http://example.org/a"><x:note>{}</x:note></rdf:Description></rdf:RDF>"""


@pytest.fixture(autouse=True)
def quick():
    start = time.process_time()
    yield
    assert time.process_time() - start < SECONDS


@pytest.mark.parametrize(
    ("kind", "name", "start"),
    [
        ("triples", "a.csv.gz", b"head,relation,tail\na,b,"),
        ("entities", "a.jsonl.gz", b'{"id": "'),
        ("rdf", "a.nt.gz", b'<http://a> <http://b> "'),
        ("rdf", "a.rdf.gz", RDF_XML.partition("<x:note>")[0].format("").encode() + b"<x:note>"),
    ],
    ids=["csv", "json", "n-triples", "xml"],
)
def test_a_line_of_gigabytes(staged, write, kind, name, start):
    path = write(name, gzip.compress(start) + gzip.compress(MEGABYTE) * 4_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="which is the limit"):
            staged(**{kind: path})
        assert tracemalloc.get_traced_memory()[1] < 10 * limits.ROW_LENGTH
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("filler", ["x", ":", "a:A", " ", "文", ", "])
def test_a_long_cell_takes_no_longer_than_reading_it(staged, write, filler):
    cell = f"a{filler * 400_000}a"
    assert staged(entities=write("a.tsv", f"id\tname\tnote\na\tAnn\t{cell}\n")).entities["a"]["note"] == cell


def test_too_many_columns(staged, write):
    names = ["id", *(f"c{at}" for at in range(60_000))]
    as_csv = write("a.csv", ",".join(names) + "\n" + ",".join(["1"] * len(names)) + "\n")
    as_json = write("a.jsonl", json.dumps(dict.fromkeys(names, 1)))
    for path in (as_csv, as_json):
        with pytest.raises(InputError, match="more than 16,384 columns"):
            staged(entities=path)


@pytest.mark.slow
def test_many_columns_below_the_limit(staged, write):
    names = ["id", "user", "item", *(f"c{at}_id" for at in range(limits.COLUMNS - 3))]
    path = write("a.csv", ",".join(names) + "\n" + ",".join(["v"] * len(names)) + "\n")
    assert len(staged(entities=path).entities["v"]) == limits.COLUMNS - 1
    assert len(staged(events=path).events) == 1


def test_nested_xml_entities(staged, write):
    nested = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
    with pytest.raises(InputError, match="the XML entity 'e3' expands"):
        staged(rdf=write("a.owl", RDF_XML.format(nested, "&e12;")))
    usual = '<!ENTITY site "http://example.org/"> <!ENTITY page "&site;page">'
    read = staged(rdf=write("a.owl", RDF_XML.format(usual, "&page;")))
    assert read.entities["http://example.org/a"] == {"http://example.org/note": "http://example.org/page"}


def test_a_json_list_on_one_line_may_be_longer_than_a_row(staged, write, monkeypatch):
    monkeypatch.setattr(limits, "ROW_LENGTH", 1_000)
    rows = [{"id": f"e{at}", "note": "é" * 50} for at in range(3_000)]
    assert len(staged(entities=write("a.json", json.dumps(rows))).entities) == len(rows)
    with pytest.raises(InputError, match="never closed"):
        staged(entities=write("b.json", json.dumps(rows)[:-1]))
