"""How long questions take on fb15k-237: from Python on a warm server, and as whole processes."""

import random
import statistics
import time

import datasets
import numpy as np
from datasets import report

from kgneo.explore.path_search import BREVITY
from kgneo.explore.paths import hub_size
from kgneo.maths.paths import path_factors
from kgneo.maths.top_jaccard import undirected
from kgneo.store import projection

SERVER_WARM_UP = 4_000
WARM_UP = 400
QUESTIONS = 400
PAIRS = 100
EVERY_PATH = """
MATCH (a:KgEntity {kg_id: $a}), (b:KgEntity {kg_id: $b})
MATCH p = (a)-[:!KG_SIMILAR]-{1,3}(b)
RETURN collect(DISTINCT [n IN nodes(p) | id(n)])
"""


def milliseconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def latency(graph, title, ask, inputs):
    """No input is asked twice. The second figure is with kgneo's cache emptied before each question."""
    inputs = list(inputs)
    for one in inputs[:WARM_UP]:
        ask(one)
    kept = [milliseconds(ask, one) for one in inputs[WARM_UP : WARM_UP + QUESTIONS]]
    emptied = [(graph.store.live.clear(), milliseconds(ask, one))[1] for one in inputs[WARM_UP + QUESTIONS :]]
    report(title, *np.percentile(kept, [50, 95]), *np.percentile(emptied, [50, 95]))


def process(*arguments):
    """The median time and the most memory of five runs."""
    times, sizes = zip(*(datasets.command(*arguments) for _ in range(5)), strict=True)
    report(f"kgneo {' '.join(arguments[:-2])}", f"{statistics.median(times):.2f} s", f"{max(sizes)} MB")


def race_paths(graph, pulled, pairs):
    """The baseline scores every path by the same formula and rules. It is given all vectors for nothing."""
    vectors = undirected(pulled.heads, pulled.tails, len(pulled.ids)).astype(float).tolil()
    vectors.setdiag(1)
    counts = vectors.sum(1)
    vectors = (vectors.tocsr() / np.sqrt(counts)[:, None]).tocsr()
    row_of = dict(zip(pulled.nodes.tolist(), range(len(pulled.ids)), strict=True))

    hub = hub_size(len(pulled.ids))

    def cosines(rows, gap):
        ends, places = np.unique(np.stack([rows[:, :-gap].ravel(), rows[:, gap:].ravel()]), axis=1, return_inverse=True)
        return vectors[ends[0]].multiply(vectors[ends[1]]).sum(1)[places].reshape(len(rows), -1)

    def plain(a, b):
        found = [path for path in graph.store.value(EVERY_PATH, a=a, b=b) if len(set(path)) == len(path)]
        between = {path[1] for path in found if len(path) == 3}
        found = [path for path in found if len(path) < 4 or between.isdisjoint(path)]
        found = [path for path in found if all(counts[row_of[node]] - 1 <= hub for node in path[1:-1])] or found
        best = [(-1.0, "")]
        for length in {len(path) for path in found}:
            rows = np.array([[row_of[node] for node in path] for path in found if len(path) == length])
            scores = (
                path_factors(counts[rows], cosines(rows, 1), cosines(rows, 2)).prod(1) * BREVITY ** (length - 3)
                if length > 2
                else np.array([np.inf])
            )
            best += [
                (scores[at], " > ".join(pulled.ids[row] for row in rows[at]))
                for at in np.flatnonzero(scores >= scores.max() * (1 - 1e-9))
            ]
        return {path for score, path in best if score >= max(best)[0] * (1 - 1e-9)}

    theirs, ours, same = [], [], []
    for a, b in pairs:
        started = time.perf_counter()
        expected = plain(a, b)
        theirs.append(1000 * (time.perf_counter() - started))
        started = time.perf_counter()
        found = graph.paths(a, b)
        ours.append(1000 * (time.perf_counter() - started))
        same.append((found[0].id if found.results else "") in expected)
    baseline, own = np.percentile(theirs, 95), np.percentile(ours, 95)
    report(
        f"paths, p95 of {len(pairs)} pairs",
        f"baseline {baseline:.0f} ms",
        f"kgneo {own:.0f} ms",
        f"{baseline / own:.0f} times",
        f"same best path {np.mean(same):.0%}",
    )


def main(data):
    rng, count = random.Random(1), WARM_UP + 2 * QUESTIONS
    with datasets.graph_of(data, "fb15k-237") as graph:
        pulled = projection.pull(graph.store)
        # Drawn by degree, so that hubs are common.
        entities = [
            pulled.ids[row]
            for row in np.random.default_rng(1).choice(
                len(pulled.ids), count, False, pulled.degrees / pulled.degrees.sum()
            )
        ]
        rng.shuffle(entities)
        texts = [
            row["text"]
            for name in ("simplequestions", "webquestions", "y-erd")
            for row in datasets.questions(data, f"{name}-fb15k237", True)
        ]
        row_of = {one: row for row, one in enumerate(pulled.ids)}

        def peers(entity):
            """The entity, and two others that stand in the same place of one of its relations."""
            side = pulled.heads if (pulled.heads == row_of[entity]).any() else pulled.tails
            kind = rng.choice(pulled.kinds[side == row_of[entity]])
            return [entity, *(pulled.ids[row] for row in rng.choices(side[pulled.kinds == kind], k=2))]

        pairs = [rng.sample(entities, 2) for _ in range(count + PAIRS)]
        # A new server takes a few thousand questions to compile its hot code.
        for row in datasets.questions(data, "simplequestions-fb15k237", False)[:SERVER_WARM_UP]:
            graph.search(row["text"])
        graph.store.live.clear()
        report("Question, ms", "p50", "p95", "p50, no cache", "p95, no cache")
        latency(graph, "search", graph.search, rng.sample(texts, count))
        latency(graph, "link", graph.link, rng.sample(texts, count))
        for name in ("show", "similar", "related"):
            graph.store.live.clear()
            latency(graph, name, getattr(graph, name), entities)
        graph.store.live.clear()
        latency(graph, "suggest", graph.suggest, map(peers, entities))
        graph.store.live.clear()
        latency(graph, "paths", lambda pair: graph.paths(*pair), pairs[:count])
        race_paths(graph, pulled, pairs[count:])
        for command in (
            ("search", "who directed inception"),
            ("search", "感冒挂什么科"),
            ("similar", "Inception"),
            ("paths", "Inception", "Titanic"),
        ):
            process(*command, "--graph", "bench-fb15k-237")


if __name__ == "__main__":
    main(datasets.arguments(__doc__).data)
