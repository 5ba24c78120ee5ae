"""Trending, topics and concepts beside their baselines; PageRank beside its peers; and the cost of one more day."""

import datetime
from collections import defaultdict

import numpy as np
from datasets import graph_of, half, records, report, rows, scratch, sections, sized, timed

from kgneo.ingest.times import instant
from kgneo.maths.metrics import ndcg
from kgneo.maths.pagerank import pagerank
from kgneo.trends.clustering import METHODS

DAY = 86_400
# Each log, with its days' offset from UTC and how many of its last active days are measured.
LOGS = {"globo-news": (-3, 9), "online-retail": (0, 120), "tmall-brands": (0, 120), "wikispeedia": (0, 120)}
HALF_LIVES = [1 / 48, 1 / 24, 1 / 12, 1 / 4, 1 / 2, 1, 2, 3, 7, 14, 30, 90, np.inf]


def ndcg_at_20(ranked, gains):
    return ndcg([gains.get(item, 0) for item in ranked], list(gains.values()), 20, linear=True)


def trending(data):
    for name, (hours, count) in LOGS.items():
        events = rows(data / name / "events.tsv.gz")
        known = {text: instant(text, "time") / 1000 for text in {row["time"] for row in events}}
        times = np.array([known[row["time"]] for row in events])
        ids, items = np.unique([row["item"] for row in events], return_inverse=True)
        users = defaultdict(lambda: defaultdict(set))
        for row, day in zip(events, (times + hours * 3600) // DAY, strict=True):
            users[day * DAY - hours * 3600][row["item"]].add(row["user"])
        starts = [start for start in sorted(users) if start >= min(users) + 7 * DAY][-count:]
        scores = defaultdict(list)
        with graph_of(data, name, build=False) as graph:
            for start in starts:
                gains = {item: len(own) for item, own in users[start].items()}
                ages, past = (start - times[times < start]) / DAY, items[times < start]
                weights = {"week": ages <= 7, "day": ages <= 1} | {one: 0.5 ** (ages / one) for one in HALF_LIVES}
                for baseline, own in weights.items():
                    scores[baseline].append(ndcg_at_20(ids[np.argsort(-np.bincount(past, own))[:20]].tolist(), gains))
                scores["kgneo"].append(ndcg_at_20([one.id for one in graph.trending(start, k=20)], gains))
        means = {method: float(np.mean(values)) for method, values in scores.items()}
        fixed = max(HALF_LIVES, key=means.get)
        report(name, len(starts), means["week"], means["day"], f"{means[fixed]:.3f} ({fixed:.2g} days)", means["kgneo"])


def topics(data):
    from sklearn.metrics import normalized_mutual_info_score

    for name in ("medical-titles-zh", "thucnews-titles"):
        titles = rows(data / name / "titles.tsv.gz")
        given = {"entities": [[{"id": row["id"], "name": row["title"]} for row in titles]]}
        with graph_of(data, name, given.copy) as graph:
            graph.build(force=True)
            for method in METHODS:
                found = graph.topics(method=method, count=len({row["category"] for row in titles}), k=100)
                topic_of = {item.id: topic.id for topic in found for item in topic.items}
                pairs = [(row["category"], topic_of[row["id"]]) for row in half(titles, 1, "title")]
                score = normalized_mutual_info_score(*zip(*pairs, strict=True))
                report(
                    name,
                    method,
                    len(found),
                    score,
                    *(topic.name for topic in found.results[:10] * (method == "default")),
                )


def concepts(data):
    found = records(data / "uccm-concepts" / "samples.jsonl.gz")
    labelled = [{column: row[column] for column in ("query", "titles", "concept")} for row in found]
    with scratch("concepts") as graph:
        for method in ("pattern", "alignment", "default"):
            report(
                "untrained",
                method,
                graph.evaluate("concept", labels=half(labelled, 1, "concept"), method=method).counts,
            )
        report("training", *timed(lambda: graph.train("concept", labels=half(labelled, 0, "concept")).counts))
        for method in ("crf", "default"):
            report(
                "trained", method, graph.evaluate("concept", labels=half(labelled, 1, "concept"), method=method).counts
            )


def page_rank(_):
    """A generated graph with skewed degrees. Each side starts from the same arrays of edges and weights."""
    import igraph
    import networkit

    rng, size = np.random.default_rng(0), sized(1_000_000, 1_000)
    heads, tails = (rng.permutation(size)[(size * rng.random(10 * size) ** power).astype(int)] for power in (2, 3))
    weights = rng.integers(1, 5, len(heads)).astype(float)

    def by_igraph():
        return igraph.Graph(size, np.column_stack([heads, tails]), directed=True).pagerank(weights=weights.tolist())

    def by_networkit():
        graph = networkit.GraphFromCoo((weights, (heads, tails)), size, weighted=True, directed=True)
        sinks = networkit.centrality.SinkHandling.DistributeSinks
        solver = networkit.centrality.PageRank(graph, 0.85, 1e-8, distributeSinks=sinks)
        solver.norm = networkit.centrality.Norm.L1_NORM
        return solver.run().scores()

    exact = pagerank(heads, tails, size, weights, tolerance=1e-12)
    peers = {"kgneo": lambda: pagerank(heads, tails, size, weights), "igraph": by_igraph, "networkit": by_networkit}
    for name, solve in peers.items():
        seconds, scores = timed(solve)
        report("PageRank", name, seconds, f"L1 error {np.abs(exact - scores).sum():.1g}")


def append(data):
    events = rows(data / "online-retail" / "events.tsv.gz")
    last = datetime.date.fromisoformat(events[-1]["time"][:10])
    days = [str(last - datetime.timedelta(ago)) for ago in (3, 2, 1)]
    with scratch("append") as graph:
        year = [row for row in events if row["time"] < days[0]]
        seconds, _ = timed(lambda: graph.load(entities=data / "online-retail" / "entities.tsv", events=[year]))
        report("load a year", seconds, "build", timed(graph.build)[0])
        for day in days:
            seconds, _ = timed(lambda day=day: graph.load(events=[[row for row in events if row["time"][:10] == day]]))
            report("load a day", seconds, "build", timed(graph.build)[0])
        graph.clean()
        report("build after clean", timed(graph.build)[0])


if __name__ == "__main__":
    sections(__doc__, trending=trending, topics=topics, concepts=concepts, pagerank=page_rank, append=append)
