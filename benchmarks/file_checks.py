"""Read the W3C RDF suites and files in their published form; with --large, load 10 million generated facts."""

import json
import resource
import tempfile
import time
from pathlib import Path

import datasets
import numpy as np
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


def large(folder):
    """A generated graph: a million entities, with tails drawn from a skewed distribution."""
    rng, path = np.random.default_rng(0), folder / "large.tsv"
    with path.open("w") as stream:
        stream.write("head\trelation\ttail\n")
        for _ in range(100):
            columns = (
                rng.integers(10**6, size=10**5),
                rng.integers(50, size=10**5),
                (rng.random(10**5) ** 3 * 10**6).astype(int),
            )
            stream.writelines(map("e{}\tr{}\te{}\n".format, *(one.tolist() for one in columns)))
    with kgneo.connect("large", home=folder) as graph:
        try:
            graph.db.start()
            started = time.perf_counter()
            counts = graph.load(triples=path).counts
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
            report(
                f"Load {counts['facts added']:,} facts",
                f"{time.perf_counter() - started:.0f} s",
                f"{megabytes} MB in Python",
            )
        finally:
            graph.db.stop()


if __name__ == "__main__":
    given = datasets.arguments(__doc__, ("--large", "load the large graph instead"))
    with tempfile.TemporaryDirectory() as scratch:
        if given.large:
            large(Path(scratch))
        else:
            published(given.data)
            rdf_suite(given.data, Path(scratch))
