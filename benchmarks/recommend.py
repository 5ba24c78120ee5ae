"""Recommendations, complements, item embeddings and IRGAN, each beside its baselines."""

import resource
import zlib
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import product

import numpy as np
from datasets import graph_of, report, rows, scratch, sections, sized, timed
from next_visit import next_visit
from scipy import sparse

from kgneo.events.interactions import Interactions
from kgneo.language.vectors import unit
from kgneo.maths import item_vectors, skipgram
from kgneo.maths.metrics import mean_interval, ndcg
from kgneo.maths.vectors import Matrix
from kgneo.recommend import embed_evaluation as embed
from kgneo.recommend import matrices, model, splitting, variants
from kgneo.recommend.catalogue import Catalogue
from kgneo.recommend.irgan import pretrained
from kgneo.recommend.items import Items
from kgneo.recommend.request import FITTED


def fifth(text):
    return zlib.crc32(text.encode()) % 5 == 0


def liked(events):
    return [row for row in events if row["action"] == "like" or (row["action"] == "rate" and row["value"] >= "4")]


def by_user(events):
    found = defaultdict(list)
    for row in events:
        found[row["user"]].append(row["item"])
    return found


def last_fifth(events):
    train, test, histories = [], [], defaultdict(list)
    for row in sorted(events, key=lambda row: (int(row["time"]), row["item"])):
        histories[row["user"]].append(row)
    for own in histories.values():
        cut = len(own) - -(-len(own) // 5) * (len(own) >= 5)
        train, test = train + own[:cut], test + own[cut:]
    return train, test


@contextmanager
def built(folder, events, entities=()):
    with scratch("recommend") as graph:
        given = {kind: list(folder.glob(f"{kind}.tsv*")) for kind in ("entities", "triples")}
        graph.load(
            entities=[*given["entities"], *[entities] * bool(entities)], triples=given["triples"], events=[events]
        )
        graph.build()
        yield graph


def measure(title, test, lister, dislikes=None):
    """NDCG@10 with its interval, P@5, the number of items shown, the p95 in ms, and any dislikes in a top ten."""
    gains, precisions, times, shown, disliked = [], [], [], set(), []
    for user, wanted in by_user(test).items():
        seconds, listed = timed(lambda user=user: lister(user))
        hits = [one in wanted for one in listed]
        gains.append(ndcg(hits, [1] * min(len(wanted), 10)))
        precisions.append(sum(hits[:5]) / 5)
        times.append(seconds)
        shown.update(listed)
        disliked.append(len(set(listed) & set((dislikes or {}).get(user, ()))))
    cells = "{:.4f} ({:.3f} to {:.3f})".format(*mean_interval(gains)), f"{np.mean(precisions):.4f}", len(shown)
    report(title, *cells, 1000 * float(np.percentile(times, 95)), *[float(np.mean(disliked))] * bool(dislikes))


def ours(graph, **options):
    return lambda user: [one.id for one in graph.recommend(user, **options)]


def popular(train, wanted=lambda _: True):
    ranked, seen = (
        [one for one, _ in Counter(row["item"] for row in liked(train)).most_common() if wanted(one)],
        by_user(train),
    )
    return lambda user: [one for one in ranked[: 10 + len(seen[user])] if one not in seen[user]][:10]


def tuned_als(train):
    """`implicit`, on a grid of 18, chosen on a fifth of the training likes."""
    from implicit.als import AlternatingLeastSquares
    from implicit.evaluation import ndcg_at_k, train_test_split
    from threadpoolctl import threadpool_limits

    (users, rows_of), (items, columns) = (
        np.unique([row[name] for row in liked(train)], return_inverse=True) for name in ("user", "item")
    )
    likes = sparse.csr_matrix((np.ones(len(rows_of), np.float32), (rows_of, columns)))
    past, future = train_test_split(likes, 0.8, random_state=0)

    def fitted(setting, matrix):
        found = AlternatingLeastSquares(setting[0], setting[1], setting[2], random_state=0)
        found.fit(matrix, show_progress=False)
        return found

    with threadpool_limits(1, "blas"):
        grid = product((16, 32, 64), (1, 10, 50), (1, 10))
        found = fitted(
            max(grid, key=lambda one: ndcg_at_k(fitted(one, past), past, future, show_progress=False)), likes
        )
    numbers, seen, fallback = {user: at for at, user in enumerate(users)}, by_user(train), popular(train)

    def lister(user):
        if user not in numbers:
            return fallback(user)
        listed = items[found.recommend(numbers[user], likes[numbers[user]], 10 + len(seen[user]))[0]]
        return [one for one in listed if one not in seen[user]][:10]

    return lister


def films(data):
    folder = data / "ml-100k-kg"
    train, test = last_fifth(liked(rows(folder / "events.tsv.gz")))
    with built(folder, train) as graph:
        measure("default", test, ours(graph))
        measure("default, asked again", test, ours(graph))
        measure("diversity 0.1", test, ours(graph, diversity=0.1))
        for method in FITTED:
            measure(method, test, ours(graph, method=method))
        items, interactions = model.training_data(graph.store)
        report("fit with tuning, s", timed(lambda: model.fit(items, interactions, 0))[0])
    seconds, lister = timed(lambda: tuned_als(train))
    measure(f"implicit ALS, tuned in {seconds:.1f} s", test, lister)
    measure("popularity", test, popular(train))


def cold(data):
    folder = data / "ml-100k-kg"
    events = rows(folder / "events.tsv.gz")
    train, test = last_fifth(liked(events))
    # The mark is on no item that has events, so nothing can be learnt from it.
    marks = [{"id": one, "cold": "yes"} for one in {row["item"] for row in events} if fifth(one)]
    with built(folder, [row for row in train if not fifth(row["item"])]) as graph:
        graph.load(entities=[marks])
        for method in ("default", "vsm"):
            measure(
                f"cold items, {method}",
                [row for row in test if fifth(row["item"])],
                ours(graph, where="cold=yes", method=method),
            )


def irgan(data):
    folder = data / "ml-100k-kg"
    train, test = (liked(rows(folder / f"irgan-{part}.tsv.gz")) for part in ("train", "test"))
    with built(folder, train) as graph:
        measure("IRGAN's split, default, with times", test, ours(graph))
    with built(folder, [row | {"time": ""} for row in train]) as graph:
        for method in ("default", "ease"):
            measure(f"without times, {method}", test, ours(graph, method=method))
        items, interactions = model.training_data(graph.store)
        ids, seen, users = np.array(items.catalogue.ids), by_user(train), sorted(by_user(train))
        start = pretrained(matrices.like_matrix(interactions, len(ids)))

        def untrained(user):
            ranked = (
                ids[np.argsort(-(start.items @ start.users[users.index(user)] + start.biases))] if user in users else []
            )
            return [one for one in ranked[: 10 + len(seen[user])] if one not in seen[user]][:10]

        measure("IRGAN's pretrained start", test, untrained)
        for method in ("irgan", "irgan-pairwise"):
            report(method, *timed(lambda method=method: graph.train("recommend", method=method).counts))
            measure(method, test, ours(graph, method=method))


def books(data):
    folder = data / "dbbook-kg"
    train, test = (rows(folder / f"events-{part}.tsv.gz") for part in ("train", "test"))
    dislikes = by_user(row for row in test if row["action"] == "dislike")
    with built(folder, train) as graph:
        for method in ("default", "ease"):
            measure(f"dbbook, {method}", liked(test), ours(graph, method=method), dislikes)
    measure("dbbook, implicit ALS", liked(test), tuned_als(train), dislikes)


def across(data):
    folder = data / "douban-book-music"
    events = rows(folder / "events.tsv.gz")
    shared = set.intersection(*({row["user"] for row in events if row["domain"] == one} for one in ("book", "music")))
    types = [{"id": one, "types": one.partition(":")[0]} for one in {row["item"] for row in events}]
    for domain in ("music", "book"):
        hidden = [row["domain"] == domain and row["user"] in shared and fifth(row["user"]) for row in events]
        train, test = ([row for row, own in zip(events, hidden, strict=True) if own == side] for side in (False, True))
        with built(folder, train, types) as graph:
            measure(f"to {domain}", liked(test), ours(graph, type=domain))
        measure(
            f"to {domain}, popularity", liked(test), popular(train, lambda one, domain=domain: one.startswith(domain))
        )


def baskets(data, first="2011-11-10", last="2012"):
    """One random item of each later basket, and the recall of the rest; then again with its variants left out."""
    folder, rng = data / "online-retail", np.random.default_rng(0)
    events, named = rows(folder / "events.tsv.gz"), rows(folder / "entities.tsv")
    families = dict(zip((row["id"] for row in named), variants.families([row["name"] for row in named]), strict=True))
    train, later = [row for row in events if row["time"] < first], defaultdict(set)
    for row in events:
        if first <= row["time"] < last:
            later[row["session"]].add(row["item"])
    (_, places), (ids, columns) = (
        np.unique([row[name] for row in train], return_inverse=True) for name in ("session", "item")
    )
    held = (sparse.csr_array((np.ones(len(places)), (places, columns))) > 0).astype(np.float32)
    counts, scores = (held.T @ held).toarray(), defaultdict(list)
    with built(folder, train) as graph:
        for basket in (sorted(one) for one in later.values() if len(one) > 1):
            item = basket[rng.integers(len(basket))]
            plain = (
                [one for one in ids[np.argsort(-counts[np.searchsorted(ids, item)])[:40]] if one != item]
                if item in ids
                else []
            )
            lists = {"kgneo": [one.id for one in graph.complements(item)], "co-occurrence": plain[:10]}
            for name, listed in lists.items():
                scores[name].append(len(set(listed) & set(basket)) / (len(basket) - 1))
            lists["co-occurrence"] = [one for one in plain if families[one] != families[item]][:10]
            if rest := {one for one in basket if families[one] != families[item]}:
                for name, listed in lists.items():
                    scores[f"{name}, without variants"].append(len(set(listed) & rest) / len(rest))
    for name, values in scores.items():
        report("recall@10", name, len(values), "{:.4f} ({:.3f} to {:.3f})".format(*mean_interval(values)))


def embeddings(data):
    """Both sides read the same walks for speed: 64 dimensions, a window of 5 and 5 negatives; gensim has two
    threads.
    """
    from gensim.models import Word2Vec

    for name in ("wikispeedia", "ml-100k-kg"):
        with graph_of(data, name) as graph:
            _, clicks = embed.click_graph(graph.store)
            for method in item_vectors.METHODS:
                report(name, *timed(lambda method=method: graph.evaluate("embed", method=method).counts))
        hidden, rng, size = embed.EdgeSplit(clicks, 1 / 3, 0), np.random.default_rng(0), clicks.shape[0]
        tokens = skipgram.walks(Matrix(hidden.clicks + hidden.clicks.T), 40, item_vectors.LENGTH, rng)
        sentences = [[str(one) for one in walk if one >= 0] for walk in np.split(tokens, np.flatnonzero(tokens < 0))]
        peer = Word2Vec(vector_size=64, window=5, negative=5, sg=1, min_count=1, sample=0, workers=2, seed=0)
        peer.build_vocab(sentences)
        seconds, _ = timed(lambda peer=peer, own=sentences: peer.train(own, total_examples=len(own), epochs=1))
        table = np.array([peer.wv[str(at)] if str(at) in peer.wv else np.zeros(64) for at in range(size)], np.float32)
        # The first call may compile the kernel.
        skipgram.SkipGram.start(size, size, 64, rng).train(tokens[:100], 5, (0.025, 0), rng)
        own = skipgram.SkipGram.start(size, size, 64, rng)
        ours_took, _ = timed(lambda own=own, tokens=tokens, rng=rng: own.train(tokens, 5, (0.025, 0), rng))
        count = int((tokens >= 0).sum())
        report(name, "gensim", hidden.aucs(unit(table)), "tokens a second", count / seconds, "ours", count / ours_took)


def large(_):
    """Generated: 200,000 items with 8 facts each, and 10 million likes by 500,000 users in 200 groups of taste."""
    rng, size, count = np.random.default_rng(0), sized(200_000, 2_000), sized(10_000_000, 20_000)
    values = (20_000 * rng.random((size, 8)) ** 2).astype(int).tolist()
    catalogue = Catalogue.of(
        (f"{at:06}", [(f">r{kind}", str(one)) for kind, one in enumerate(own)]) for at, own in enumerate(values)
    )
    del values
    users = (count // 20 * rng.random(count) ** 1.5).astype(np.int32)
    items = (
        (size * rng.random(count) ** 4).astype(np.int32) + 1_000 * (users % 200) * (rng.random(count) < 0.7)
    ) % size
    kept = np.unique(users.astype(np.int64) * size + items, return_index=True)[1]
    ones = np.ones(len(kept), np.int8)
    interactions = splitting.by_user_and_time(
        Interactions(users[kept], items[kept].astype(np.int32), ones, ones * 1.0, ones, 3e7 * rng.random(len(kept)))
    )
    del users, items, kept
    seconds, _ = timed(lambda: model.fit(Items(catalogue, [], np.zeros(size, np.int32)), interactions, size))
    report(
        "large fit", len(interactions), seconds, f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"
    )


if __name__ == "__main__":
    tables = (large, next_visit, films, cold, irgan, books, across, baskets, embeddings)
    sections(__doc__, **{one.__name__: one for one in tables})
