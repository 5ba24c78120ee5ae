"""Read the W3C RDF suites and files in their published form."""

import json
import tempfile
from pathlib import Path

import datasets
import pyoxigraph as ox
from datasets import report

import kgneo
from kgneo.ingest.rdf import statements

PUBLISHED = {
    "u.item": ("entities", ["id=1", "name=2"]),
    "u.data": ("triples", ["head=1", "relation=3", "tail=2"]),
    "SogouQ.sample": ("triples", ["head=2", "relation=3", "tail=5"]),
    "UCCM dataset.txt": ("triples", ["head=query", "relation=concept_in", "tail=labeled_concept"]),
}


def canonical(quads):
    found = ox.Dataset(quads)
    found.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return found


def rdf_suite(data, folder):
    """Every file that should parse is also written to a graph."""
    with kgneo.connect("rdf", home=folder) as graph:
        for name, suffix in (("ntriples", "nt"), ("turtle", "ttl")):
            cases = [json.loads(line) for line in (data / "w3c-rdf-tests" / f"{name}.jsonl").read_bytes().splitlines()]
            wrong = []
            for case in cases:
                path = folder / f"case.{suffix}"
                path.write_bytes(case["input"].encode())
                try:
                    graph.load(rdf=path, base=case["base"], source=case["id"])
                    right = case["kind"] != "negative"
                except kgneo.InputError:
                    right = case["kind"] == "negative"
                if right and case["kind"] == "eval":
                    expected = ox.parse(case["expected"], ox.RdfFormat.N_TRIPLES)
                    right = canonical(statements(path, case["base"])) == canonical(expected)
                wrong += [] if right else [case["id"]]
            report(f"W3C {name}", f"{len(cases) - len(wrong)} of {len(cases)}", *wrong)
        graph.db.stop()


def published(data):
    for name, (kind, columns) in PUBLISHED.items():
        [table] = kgneo.connect().load(**{kind: data / "as-published" / name}, column=columns, dry_run=True).tables
        report(name, table.rows, table.format, list(table.sample[0].values())[:3])


if __name__ == "__main__":
    data = datasets.arguments(__doc__).data
    with tempfile.TemporaryDirectory() as scratch:
        published(data)
        rdf_suite(data, Path(scratch))
