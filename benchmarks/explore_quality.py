"""Similarity, suggestion and ranking, each beside its baseline, on the rows that nothing was fitted to."""

import random
import re
import zlib
from functools import partial
from itertools import groupby

import datasets
import numpy as np
from datasets import report

from kgneo.ingest.labels import Given
from kgneo.maths import adversarial, lambdamart
from kgneo.maths.metrics import mean_interval, ndcg
from kgneo.maths.top_jaccard import undirected
from kgneo.search import rank_evaluation as rank
from kgneo.search import ranking
from kgneo.store import projection

DRAWS = datasets.sized(10, 2)


def compare(title, ours, theirs):
    _, low, high = mean_interval(np.subtract(ours, theirs).tolist())
    report(
        title, len(ours), np.mean(theirs), np.mean(ours), np.mean(ours) / np.mean(theirs), f"{low:+.3f} to {high:+.3f}"
    )


def relatedness(graph, data, odd):
    rated = datasets.rows(data / "entity-relatedness" / "wikisrs_relatedness.tsv")
    pairs = [
        {"entity": row["fb1"], "other": row["fb2"], "label": row["score"]}
        for row in rated
        if row["fb1"] and row["fb2"] and zlib.crc32((row["title1"] + row["title2"]).encode()) % 2 == odd
    ]
    counts = graph.evaluate("similar", labels=pairs).counts
    report(
        "WikiSRS relatedness, Spearman, against Jaccard",
        len(pairs),
        counts["spearman_jaccard"],
        counts["spearman_default"],
        "",
        "",
    )


def suggestion(graph, data, odd):
    pulled = projection.pull(graph.store)
    adjacency = undirected(pulled.heads, pulled.tails, len(pulled.ids)).astype(float)
    sizes, row_of = adjacency.sum(1), {one: row for row, one in enumerate(pulled.ids)}
    lists = {
        "egoset-lists": [
            row["entities"].split("|")
            for row in datasets.half(datasets.rows(data / "egoset-lists" / "lists.tsv"), odd, "name")
        ],
        "dbpedia-entity-lists": [
            [one for one in grades if grades[one]] for grades in datasets.judgements(data, odd).values()
        ],
    }
    for name, found in lists.items():
        rng, ours, theirs = random.Random(0), [], []
        for members in (sorted(set(one)) for one in found if len(set(one)) >= 5):
            for _ in range(DRAWS):
                examples = rng.sample(members, 3)
                rest, rows = set(members) - set(examples), [row_of[one] for one in examples]
                shared = (adjacency[rows] @ adjacency).toarray()
                jaccard = (shared / np.maximum(sizes[rows][:, None] + sizes - shared, 1)).mean(0)
                jaccard[rows] = -1
                theirs.append(sum(pulled.ids[row] in rest for row in np.argsort(-jaccard)[: len(rest)]) / len(rest))
                ours.append(sum(one.id in rest for one in graph.suggest(examples, k=len(rest))) / len(rest))
        by_list = (np.reshape(one, (-1, DRAWS)).mean(1) for one in (ours, theirs))
        compare(f"Suggestion, {name}, R-precision, against mean Jaccard", *by_list)


def entity_search(graph, data, odd):
    """The baseline is the better of Neo4j's standard and English analysers, over names, aliases and descriptions."""
    judged = datasets.judgements(data, odd)

    def scores(search):
        return [
            ndcg([grades.get(one, 0) for one in search(text)], list(grades.values())) for text, grades in judged.items()
        ]

    baselines = []
    with graph.store.session() as session:

        def full_text(text):
            words = " ".join(re.findall(r"\w+", text.lower()))
            return session.run(
                "CALL db.index.fulltext.queryNodes('plain', $q, {limit: 10}) YIELD node RETURN node.kg_id", q=words
            ).value()

        for analyser in ("standard-no-stop-words", "english"):
            session.run("DROP INDEX plain IF EXISTS").consume()
            session.run(
                "CREATE FULLTEXT INDEX plain FOR (n:KgEntity) ON EACH [n.name, n.aliases, n.description] "
                f"OPTIONS {{indexConfig: {{`fulltext.analyzer`: '{analyser}'}}}}"
            ).consume()
            session.run("CALL db.awaitIndexes()").consume()
            baselines.append(scores(full_text))
        session.run("DROP INDEX plain").consume()
    ours = scores(lambda text: [one.id for one in graph.search(text)])
    compare("Search, dbpedia-entity-lists, NDCG@10, against Neo4j full-text", ours, max(baselines, key=np.mean))


def letor(data):
    """The five standard folds. Feature 25 is BM25 over the whole document."""
    parts = []
    for number in range(1, 6):
        parts.append([])
        for _, found in groupby(datasets.rows(data / "letor-mq2008" / f"S{number}.tsv.gz"), lambda row: row["query"]):
            table = np.array([[row["label"], *(row[f"f{at}"] for at in range(1, 47))] for row in found], float)
            parts[-1].append(lambdamart.Judged(table[:, 1:], table[:, 0].astype(int), np.zeros(len(table))))
    fits = {"LambdaMART": lambdamart.fit}
    fits |= {
        f"IRGAN, {name}": partial(adversarial.fit, pairwise=name == "pairwise") for name in ("pointwise", "pairwise")
    }
    for name, fit in fits.items():
        ours, theirs = [], []
        for fold in range(5):
            *train, validation, test = parts[fold:] + parts[:fold]
            model = fit([one for part in train for one in part], validation)
            for one in (one for one in test if one.grades.any()):
                for found, scores in ((ours, model.scores(one.features)), (theirs, one.features[:, 24])):
                    found.append(ndcg(one.grades[np.argsort(-scores, kind="stable")].tolist(), one.grades.tolist()))
        compare(f"{name}, letor-mq2008, NDCG@10, against BM25", ours, theirs)


def kuake(data, odd):
    """Titles are loaded as entities. Each query's judged titles are ranked; the other half trains `rank`."""
    found = datasets.rows(data / "kuake-qtr" / "train.tsv.gz")
    ids = {title: f"t{at}" for at, title in enumerate(dict.fromkeys(row["title"] for row in found))}
    train, test = (
        [
            {"text": row["query"], "entity": ids[row["title"]], "label": row["label"]}
            for row in datasets.half(found, half, "query")
        ]
        for half in (not odd, odd)
    )
    with datasets.scratch("kuake-qtr") as graph:
        graph.load(entities=[{"id": one, "name": title} for title, one in ids.items()])
        print("train rank:", graph.train("rank", labels=train).counts)
        store = graph.store
        store.refresh()
        judged = rank.read_judgements(store, Given(test))
        queries = [
            rank.describe(store, text, grades) for text, grades in judged.items() if len(set(grades.values())) > 1
        ]
        bm25 = [one.ndcg(one.rows.features[:, ranking.FEATURES.index("bm25")], True) for one in queries]
        compare(
            "kuake-qtr, NDCG@10, untrained, against BM25", [one.ndcg(one.rows.start, True) for one in queries], bm25
        )
        trained = [one.ndcg(ranking.contributions(store, one.rows.features).sum(1), True) for one in queries]
        compare("kuake-qtr, NDCG@10, trained, against BM25", trained, bm25)


if __name__ == "__main__":
    given = datasets.arguments(
        __doc__, ("--even", "measure on the development rows instead"), ("--quick", "leave out learning to rank")
    )
    report("Measure", "Rows", "Baseline", "kgneo", "Ratio", "95% interval of the gain")
    with datasets.graph_of(given.data, "fb15k-237") as loaded:
        for part in (relatedness, suggestion, entity_search):
            part(loaded, given.data, not given.even)
    if not given.quick:
        letor(given.data)
        kuake(given.data, not given.even)
