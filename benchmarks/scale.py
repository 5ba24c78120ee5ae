"""Every feature through the CLI, Python, HTTP and Cypher: on the demo, on fb15k-237, and on generated graphs."""

import http.client
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import datasets
import generated
import numpy as np
import psutil
from datasets import command, report, sized, timed

import kgneo
from kgneo.language.fold import key
from kgneo.queries import query

WARM_UP, ASKED, MOST_SECONDS = sized(60, 1), sized(100, 2), 6
CLIENTS, LOAD_SECONDS = sized(32, 2), sized(60, 1)
# The ends of facts drawn at random, so that hubs are common.
ENDS = """MATCH (a:KgEntity)-[r]->(b:KgEntity) WHERE NOT type(r) STARTS WITH 'KG_' AND id(r) * 7919 % $step = 0
WITH [a, b][id(r) / $step % 2] AS n, r LIMIT 4000 RETURN n.kg_id, coalesce(n.name, n.kg_id), type(r)"""
ACTED = """MATCH (u:KgUser) WITH u LIMIT 4000
CALL (u) { MATCH (u)-[:KG_ACTED_ON]->(n) RETURN n LIMIT 1 } RETURN u.kg_id, n.kg_id"""


def questions(graph):
    """For each feature, a function that draws the options of one question; and the same for each app query."""
    step = max(1, graph.store.read(query("pipeline/sizes"))[0]["relationships"] // 8000) | 1
    ends, acted, rng = graph.store.read(ENDS, step=step), graph.store.read(ACTED), random.Random(0)
    entity, name = (lambda at=at: rng.choice(ends)[at] for at in (0, 1))
    user, item = (lambda at=at: rng.choice(acted)[at] for at in (0, 1))

    def question():
        _, subject, relation = rng.choice(ends)
        return {"text": f"{subject} {relation.split('/')[-1].replace('_', ' ')}"}

    features = {"search": question, "link": question, "complete": lambda: {"text": name()[:4]}}
    features |= {one: lambda: {"entity": entity()} for one in ("show", "describe", "similar", "related")}
    features |= {
        "suggest": lambda: {"entities": [item(), item()]},
        "paths": lambda: dict(zip(("entity", "other"), rng.sample(sorted({one[0] for one in ends}), 2), strict=True)),
        "trending": dict,
        "topics": lambda: {"text": name()},
        "complements": lambda: {"entity": item()},
    }
    features |= {one: lambda: {"user": user()} for one in ("recommend", "push")}
    apps = {"look_up": lambda: {"key": key(name())}, "complete": lambda: {"key": key(name())[:4]}}
    apps |= {one: lambda: {"id": entity()} for one in ("card", "similar")}
    apps |= {one: lambda: {"id": item()} for one in ("alike", "complements")}
    return features, apps | {"recommendations": lambda: {"user": user()}, "trending": dict, "topics": dict}


def p95(ask, draw):
    """In milliseconds, after a warm-up. A slow question is asked fewer times."""
    for count, seconds in ((WARM_UP, MOST_SECONDS / 3), (ASKED, MOST_SECONDS)):
        ask(**draw())
        times, end = [], time.perf_counter() + seconds
        while len(times) < count and time.perf_counter() < end:
            times.append(timed(partial(ask, **draw()))[0])
    return 1000 * np.percentile(times, 95)


def client(address):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)

    def get(route, **options):
        connection.request("GET", f"/api/{route}?{urlencode(options, doseq=True)}")
        with connection.getresponse() as response:
            body = response.read()
        assert response.status == 200, body

    return get


def ask_all(graph, name):
    features, apps = questions(graph)
    report(name, "Python p95, ms", "HTTP p95, ms", "process, s", "process, MB")
    with datasets.serving(graph) as (address, _):
        for feature, draw in features.items():
            words = [one for value in draw().values() for one in ([value] if isinstance(value, str) else value)]
            own = p95(getattr(graph, feature), draw), p95(partial(client(address), feature), draw)
            report(feature, *own, *command(feature, *words, "--graph", name))
    with graph.store.session() as session:
        for app, draw in apps.items():
            report(
                f"Cypher {app}", p95(lambda app=app, **given: session.run(query(f"app/{app}"), given).values(), draw)
            )


def measure(name, load, jobs):
    """The batch jobs run only if the graph is empty."""
    with kgneo.connect(graph=name) as graph:
        running = graph.db.running
        try:
            if not graph.store.read(query("pipeline/sizes"))[0]["entities"]:
                with TemporaryDirectory() as folder:
                    for words in (*load(Path(folder)), *jobs):
                        report(name, " ".join(words).replace(folder, "."), *command(*words, "--graph", name))
            graph.close()
            ask_all(graph, name)
        finally:
            if not running:
                graph.db.stop()


def _fb15k(data, folder):
    """MovieLens's ratings of the films that fb15k-237 has under the same name."""
    entities = datasets.rows(data / "fb15k-237" / "entities.tsv.gz")
    films = {row["name"]: row["id"] for row in entities if "/film/film" in row["types"].split("|")}
    same = {row["id"]: films.get(row["name"]) for row in datasets.rows(data / "ml-100k-kg" / "entities.tsv.gz")}
    events = [row | {"item": same[row["item"]]} for row in datasets.rows(data / "ml-100k-kg" / "events.tsv.gz")]
    lines = [events[0].keys(), *(row.values() for row in events if row["item"])]
    (folder / "events.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    files = [(f"--{kind}", str(one)) for kind, own in datasets.inputs(data, "fb15k-237").items() for one in own]
    return ["load", *(word for pair in files for word in pair)], ["load", "--events", str(folder / "events.tsv")]


def _generated(entities, folder):
    generated.write(folder, entities)
    graph = ["--entities", str(folder / "entities.tsv"), "--triples", str(folder / "triples.tsv")]
    return ["load", *graph], ["load", "--events", str(folder / "events.tsv")]


def crowd(data):
    """Real questions from many clients at once, each on a connection of its own."""
    texts = [row["text"] for row in datasets.questions(data, "simplequestions-fb15k237", True)]
    with kgneo.connect(graph="scale-fb15k") as graph, datasets.serving(graph) as (address, server):

        def ask(seconds, seed):
            get, rng, end, times = client(address), random.Random(seed), time.perf_counter() + seconds, []
            while time.perf_counter() < end:
                times.append(timed(lambda: get("search", text=rng.choice(texts)))[0])
            return times

        with ThreadPoolExecutor(CLIENTS) as pool:
            for seed, seconds in enumerate([LOAD_SECONDS] * 3):
                seeds = range(seed * CLIENTS, (seed + 1) * CLIENTS)
                times = np.concatenate(list(pool.map(partial(ask, seconds), seeds)))
                family = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
                megabytes = sum(one.memory_info().rss for one in family if "java" not in one.name()) // 10**6
                report(f"{seconds:.0f} s", f"{len(times) / seconds:.0f} a second", np.percentile(times, 95), megabytes)


if __name__ == "__main__":
    BUILD, MORE = [["build"]], [["recommend", "--all"], ["audit"]]
    datasets.sections(
        __doc__,
        demo=lambda _: measure("demo", lambda _: [["demo"]], []),
        fb15k=lambda data: measure("scale-fb15k", partial(_fb15k, data), BUILD + MORE),
        crowd=crowd,
        tenth=lambda _: measure("scale-tenth", partial(_generated, sized(10**5, 600)), BUILD),
        large=lambda _: measure("scale-large", partial(_generated, sized(10**6, 1_000)), BUILD),
    )
