"""Have a released commit write a small generated graph, and keep all that it stored as a fixture.

    python tests/store/releases/write_graph.py 0.2.0 02c6a4c

It runs that commit's code against a managed server of its own, and writes `0.2.0.json.xz` beside this file: the input
files, every node and relationship, the indexes, and some answers that the release gave. A fixture is written once.
"""

import base64
import json
import lzma
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
GENRES = {"western": "西部", "comedy": "喜剧", "thriller": "惊悚", "musical": "歌舞"}
ADJECTIVES = "Amber Coral Ivory Jade Onyx Pearl Ruby Slate Topaz Umber Violet Willow".split()
BIRDS = ["Falcon", "Heron", "Osprey", "Petrel"]
DIRECTORS = ["Ada Marsh", "Ben Okoro", "Chen Wei", "Dora Lind"]
FILMS = {
    f"{genre}-{number}": f"{adjective} {bird}"
    for genre, bird in zip(GENRES, BIRDS, strict=True)
    for number, adjective in enumerate(ADJECTIVES)
}
USERS = 120
START = 1_700_000_000


def input_files(with_log):
    entities = ["id,name,name@zh,aliases,types,year,released,description"]
    triples = ["head,relation,tail,role,since"]
    for number, (film, name) in enumerate(FILMS.items()):
        genre = film.split("-")[0]
        released = f"{1970 + number},{1970 + number}-05-04"
        entities.append(f"{film},{name},{GENRES[genre]}片{number},{name} Story,Film,{released},A {genre} of note.")
        entities.append(f"{film}-guide,{name} guide for the careful viewer,,,Guide,,,")
        triples.append(f"{film},director,{DIRECTORS[number // len(ADJECTIVES)]},,")
        triples.append(f"{film},P7,Studio {number % 5},,")
        triples.append(f"{film},subclass_of,{genre},,")
    triples += [f"{genre},subclass_of,cinema,," for genre in GENRES]
    triples += [f"Ada Marsh,served,Studio 0,{post}" for post in ("chairman,1976", "adviser,1997", "chairman,2011")]
    files = {
        "entities.csv": entities,
        "triples.csv": triples,
        "attributes.csv": ["head,relation,tail", "Ada Marsh,height,1.72", "Ada Marsh,retired,true"],
        "relations.csv": ["id,name,aliases", "director,director,导演"],
        "documents.csv": ["id,text", "western-0,Ada Marsh shot it in one summer."],
    }
    if with_log:
        files["events.csv"] = ["user,item,action,time,query", *event_rows(), "u0,comedy-1,click,,"]
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


def event_rows():
    """Each user keeps to one genre."""
    rng = random.Random(0)
    for user in range(USERS):
        genre = list(GENRES)[user % len(GENRES)]
        start = START + rng.randrange(28 * 86_400)
        for step, number in enumerate(rng.sample(range(len(ADJECTIVES)), 7)):
            action, query = "purchase" if step > 4 else "click", f"best {genre} films" if step == 0 else ""
            yield f"u{user},{genre}-{number},{action},{start + 60 * step},{query}"


def labels():
    wordings = {"P7": "who bankrolled {}", "director": "who helmed {}"}
    rng = random.Random(0)
    phrases = [f"{first} {second}".lower() for first in ADJECTIVES for second in [*BIRDS, *GENRES]]
    return {
        "search": [
            {"text": wording.format(name), "entity": film, "relation": relation}
            for film, name in list(FILMS.items())[::2]
            for relation, wording in wordings.items()
        ],
        "rank": [
            {"text": name, "entity": film + suffix, "label": label}
            for film, name in FILMS.items()
            for suffix, label in (("", 0), ("-guide", 2))
        ],
        "concept": [{"query": f"{one} pronto", "titles": [f"all on {one} here"], "concept": one} for one in phrases],
        "push": [
            {"user": f"u{user}", "item": f"{genre}-{rng.randrange(12)}", "label": int(rng.random() < chance)}
            for user in range(USERS)
            for genre, chance in ((list(GENRES)[user % 4], 0.7), (list(GENRES)[(user + 1) % 4], 0.1))
        ],
    }


def ranked(results):
    return [[result.id, result.score] for result in results]


def use(graph, folder, with_log):
    """Run the release's commands, and return its answers."""
    graph.load(folder)
    with graph.store.session() as session:
        session.run("CREATE (:Critic {id: 7, fullName: 'Eve Stone'})").consume()
    graph.adopt()
    graph.build()
    examples = labels()
    for task in ("search", "rank"):
        graph.train(task, labels=examples[task])
    answers = {}
    if with_log:
        for task in ("concept", "push"):
            graph.train(task, labels=examples[task])
        graph.train("embed")
        graph.train("recommend", method="irgan")
        graph.train("attach")
        graph.audit()
        graph.judge("western-1", "P7", "Studio 1", right=False)
        graph.build()
        graph.recommend(all=True)
        graph.record("u1", "western-2", time=START)
        answers["vectors"] = ranked(graph.similar("comedy-3", method="vectors", k=3))
        answers["irgan"] = ranked(graph.recommend("u2", method="irgan", k=3))
        answers["concept"] = graph.concept("granite harbour pronto", ["all on granite harbour here"]).concept
        answers["accuracy"] = graph.audit(last=True).accuracy
    answers["first for Coral Heron"] = graph.search("Coral Heron")[0].id
    answers["who bankrolled Coral Heron"] = [one.id for one in graph.search("who bankrolled Coral Heron").answer.values]
    status = graph.status()
    return answers | {"counts": status.counts, "sources": status.sources, "models": status.models}


def encoded(value):
    """Bytes, dates and times, which JSON lacks."""
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
    return {type(value).__name__: value.iso_format()}


def stored(graph):
    nodes = graph.store.read("MATCH (n) RETURN id(n), labels(n), properties(n)")
    places = {node[0]: place for place, node in enumerate(nodes)}
    edges = graph.store.read("MATCH (a)-[r]->(b) RETURN id(a), id(b), type(r), properties(r)")
    return {
        "nodes": [[node_labels, properties] for _, node_labels, properties in nodes],
        "edges": [[places[head], places[tail], kind, properties] for head, tail, kind, properties in edges],
        "indexes": sorted(name for (name,) in graph.store.read("SHOW INDEXES YIELD name WHERE name =~ 'kg_.*'")),
    }


def write_fixture(version):
    """Runs in a checkout of the release."""
    import kgneo

    assert Path(kgneo.__file__).is_relative_to(Path.cwd())
    with_log = version != "0.1.0"
    files = input_files(with_log)
    folder = Path("input")
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    with kgneo.connect("release", home=Path("home").resolve()) as graph:
        try:
            fixture = {"files": files, "answers": use(graph, folder, with_log), **stored(graph)}
        finally:
            graph.db.stop()
    text = json.dumps(fixture, default=encoded, ensure_ascii=False)
    (HERE / f"{version}.json.xz").write_bytes(lzma.compress(text.encode()))


def run_in_release(version, commit):
    archive = subprocess.run(["git", "archive", commit], cwd=HERE.parents[2], check=True, capture_output=True).stdout
    with TemporaryDirectory() as name:
        checkout = Path(name).resolve()
        subprocess.run(["tar", "x"], cwd=checkout, input=archive, check=True)
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        subprocess.run([sys.executable, Path(__file__).resolve(), version], cwd=checkout, env=environment, check=True)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        write_fixture(sys.argv[1])
    else:
        run_in_release(*sys.argv[1:])
