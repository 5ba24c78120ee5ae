"""Load the public data sets into managed graphs of their own, and read their questions."""

import argparse
import csv
import gzip
import json
import os
import random
import string
import subprocess
import sys
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psutil

import kgneo
from kgneo.store.writer import statement, writing

# `tiny.py` sets this, to run the benchmarks on the generated stand-ins.
TINY_VARIABLE = "KGNEO_TINY_BENCHMARKS"
TINY = TINY_VARIABLE in os.environ
GRAPHS = {
    "fb15k-237": ["train.tsv.gz", "valid.tsv.gz", "test.tsv.gz"],
    "ccks2019-ckbqa": ["triples.tsv.gz"],
    "nlpcc2016-kbqa": ["triples.tsv.gz"],
    "cndbpedia-short-text-el": [],
    "codex-s": ["train.tsv.gz", "valid.tsv", "test.tsv"],
    "codex-m": ["train.tsv.gz", "valid.tsv.gz", "test.tsv.gz"],
    "pathquestion": ["triples.tsv.gz"],
    "nlpcc-mh": ["triples.tsv.gz"],
    "wikispeedia": ["triples.tsv.gz"],
    "medical-kg-zh": ["triples.tsv.gz"],
    "ml-100k-kg": ["triples.tsv.gz"],
}


def sized(full, tiny):
    """A count or a list of cases: the published one, or one that only shows that the code runs."""
    return tiny if TINY else full


def arguments(description, *flags):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    for flag, text in flags:
        parser.add_argument(flag, action="store_true", help=text)
    return parser.parse_args()


def sections(description, **tables):
    """Run the tables that the command line names, or all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("tables", nargs="*", help=f"any of: {', '.join(tables)}")
    given = parser.parse_args()
    for name in given.tables or tables:
        tables[name](given.data)


@contextmanager
def scratch(name):
    """An empty managed graph, which is deleted afterwards. Tiny runs share one server, to save its start."""
    if TINY:
        with kgneo.connect(graph="tiny") as graph:
            with graph.store.session() as session:
                session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
            yield graph
        return
    with TemporaryDirectory() as home, kgneo.connect(graph=name, home=home) as graph:
        try:
            graph.status()
            yield graph
        finally:
            graph.db.stop()


@contextmanager
def serving(graph):
    """The address of `kgneo serve` on a managed graph, and its process."""
    own = graph.db.arguments
    command = [sys.executable, "-m", "kgneo", "serve", "--port", "0", "--graph", own["graph"]]
    environment = os.environ | ({"KGNEO_HOME": own["home"]} if own["home"] else {})
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Serving")).split()[-1].rstrip("/")
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
            while True:
                with suppress(OSError), urlopen(address):
                    break
                time.sleep(0.2)
            yield address, server
        finally:
            server.terminate()


def timed(work):
    start = time.perf_counter()
    found = work()
    return time.perf_counter() - start, found


def command(*words):
    """The seconds that a whole process takes, and its most megabytes. A server that it starts is not counted."""
    started, most = time.perf_counter(), 0
    running = psutil.Popen([Path(sys.executable).with_name("kgneo"), *words], stdout=subprocess.DEVNULL)
    while running.poll() is None:
        most = max(most, running.memory_info().rss)
        time.sleep(0.01)
    assert running.returncode == 0, words
    return time.perf_counter() - started, most // 10**6


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        return list(map(json.loads, stream))


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def half(found, odd, column="text"):
    """Rows whose CRC-32 is even are for development; the odd ones are reported."""
    return [row for row in found if zlib.crc32(row[column].encode()) % 2 == odd]


def questions(data, name, odd):
    return half(rows(next((data / name).glob("queries.tsv*"))), odd)


def inputs(data, name):
    folder = data / name
    given = {kind: list(folder.glob(f"{kind}.tsv*")) for kind in ("entities", "relations", "attributes", "events")}
    given["triples"] = [folder / one for one in GRAPHS.get(name, ())]
    if name in ("ccks2019-ckbqa", "nlpcc2016-kbqa"):
        facts = rows(folder / "triples.tsv.gz")
        for kind, flag in (("triples", "1"), ("attributes", "0")):
            kept = [row for row in facts if row["tail_is_entity"] == flag]
            given[kind] = [[{column: row[column] for column in ("head", "relation", "tail")} for row in kept]]
    return given


@contextmanager
def graph_of(data, name, given=None, build=True):
    """The set's graph, or that of the `given` inputs, loaded and built. A server that this starts is stopped after."""
    with scratch(name) if TINY else kgneo.connect(graph=f"bench-{name}") as graph:
        running = graph.db.running
        try:
            if not graph.status().counts["entities"]:
                graph.load(**(given() if given else inputs(data, name)))
            if build:
                graph.build()
            yield graph
        finally:
            if not running:
                graph.db.stop()


def untrain(graph):
    with writing(graph.store) as writer:
        writer.write(statement("store/delete_model", name="search"))


def with_typo(name, rng):
    """One letter dropped, added, changed, or swapped with the next."""
    while True:
        at = rng.choice([at for at, letter in enumerate(name) if letter.isalpha()])
        letter = rng.choice(string.ascii_lowercase)
        typo = rng.choice(
            [
                name[:at] + name[at + 1 :],
                name[:at] + letter + name[at:],
                name[:at] + letter + name[at + 1 :],
                name[:at] + name[at + 1 : at + 2] + name[at] + name[at + 2 :],
            ]
        )
        if typo.lower() != name.lower():
            return typo


def names(data, odd, count, typos):
    """Generated queries: an entity's name alone, for which any entity of that name is right."""
    entities = rows(data / "fb15k-237" / "entities.tsv.gz")
    bearers = {}
    for row in entities:
        bearers.setdefault(row["name"].lower(), []).append(row["id"])
    rng = random.Random(odd)
    usable = [row["name"] for row in half(entities, odd, "name") if sum(map(str.isalpha, row["name"])) >= 6 * typos]
    return [
        {"text": with_typo(name, rng) if typos else name, "entity": "|".join(bearers[name.lower()])}
        for name in rng.sample(usable, sized(count, 20))
    ]


TEMPLATES = {
    "codex-s": (
        ["{h} {r}", "what is the {r} of {h}", "{h}'s {r}", "{r} of {h}", "what is {h}'s {r}?"],
        ["whose {r} is {t}", "{k} whose {r} is {t}", "{k} with {r} {t}", "which {k} has the {r} {t}"],
    ),
    "medical-kg-zh": (
        ["{h}的{r}", "{h}{r}", "{h} {r}", "{h}有哪些{r}", "{h}的{r}是什么", "{h}要{v}什么{s}", "{h}{v}哪些{s}"],
        ["{r}是{t}的{k}", "哪些{k}的{r}是{t}", "什么{k}的{r}有{t}", "{t}是什么{k}的{r}", "哪些{k}会{v}{t}"],
    ),
}


def templated(data, name, count):
    """Generated questions about random facts: two that ask for the tail to each that asks for the head.

    One English name in five is cut to a surname, or has a typo.
    """
    folder, rng = data / name, random.Random(0)
    entities = {row["id"]: row for row in rows(next(folder.glob("entities.tsv*")))}
    relations = {row["id"]: row["name"] for row in rows(folder / "relations.tsv")}
    by_relation = {}
    for fact in rows(folder / GRAPHS[name][0]):
        by_relation.setdefault(fact["relation"], []).append(fact)
    found = []
    for at in range(count):
        fact = rng.choice(by_relation[rng.choice(sorted(by_relation))])
        head, tail, inverse = entities[fact["head"]], entities[fact["tail"]], at % 3 == 0
        words = {
            "h": head["name"],
            "t": tail["name"],
            "r": relations[fact["relation"]],
            "k": head["types"].split("|")[0],
        }
        # A light verb, and a shortened name for the kind of thing that is asked for.
        words |= {"v": rng.choice("用选找去做看"), "s": tail["types"].split("|")[0][: rng.choice((1, 2))]}
        subject = "t" if inverse else "h"
        if words[subject].isascii() and at % 5 == 0:
            surname = (tail if inverse else head)["types"] == "human" and len(words[subject].split()[-1]) > 3
            words[subject] = words[subject].split()[-1] if surname else with_typo(words[subject], rng)
        text = rng.choice(TEMPLATES[name][inverse]).format(**words)
        found.append(
            {"text": text, "entity": (tail if inverse else head)["id"], "relation": "^" * inverse + fact["relation"]}
        )
    return found


def unanswerable(data, name, asked):
    """Generated questions: real ones, put to another entity that has nothing like the relation."""
    rng, relations = random.Random(0), {}
    for fact in rows(data / name / "triples.tsv.gz"):
        relations.setdefault(fact["head"], set()).update(fact["relation"])
    others = [one for one in sorted(relations) if one.isalpha() and len(one) > 2]
    pairs = ((row, rng.choice(others)) for row in asked if row["mention"])
    return [
        {"text": row["text"].replace(row["mention"], other), "entity": other, "status": "lacking"}
        for row, other in pairs
        if relations[other].isdisjoint(row["relation"])
    ]


def judgements(data, odd):
    """Each dbpedia-entity-lists query of one half that has a relevant entity in fb15k-237, with its grades."""
    grades = {}
    for row in rows(data / "dbpedia-entity-lists" / "qrels.tsv"):
        if row["entity"]:
            grades.setdefault(row["query"], {})[row["entity"]] = int(row["grade"])
    asked = questions(data, "dbpedia-entity-lists", odd)
    return {row["text"]: grades[row["id"]] for row in asked if any(grades.get(row["id"], {}).values())}


def report(*cells):
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
