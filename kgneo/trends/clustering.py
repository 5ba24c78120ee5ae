"""Group short texts. Each function gives every row a number for its group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.language.fold import has_han
from kgneo.language.vectors import unit
from kgneo.language.words import content_words, stem
from kgneo.maths.vectors import Matrix, presence, scaled, tf_idf

METHODS = ("default", "lda", "tfidf", "word2vec", "doc2vec")
Labels = NDArray[np.intp]
DIMENSIONS = 100
RUNS = 8
# With no count, the number of clusters is the one of these with the best silhouette on a sample of the texts.
COUNTS, SILHOUETTE_SAMPLE = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20), 1_000
# A concept joins the topic with whose concepts it has at least this mean cosine.
MIN_COSINE = 0.2
# No script fits the rest; benchmarks/behaviour.py measures them.
COMMON_TERM_DAMPING = 0.3
TERM_SMOOTHING, TEMPERATURE = 0.02, 0.3
SKIPGRAM_WIDTH, SKIPGRAM_WINDOW, SKIPGRAM_EPOCHS, SKIPGRAM_RATE = 64, 10, 20, 0.04
BLOCK_ROWS = 1_000


def terms(text: str) -> list[str]:
    """Stems and Chinese words, and each Han character, so that words which share one are a little alike."""
    words = [stem(word) for word in content_words(text) if not word.isdigit()]
    return words + [f"·{character}" for word in words if has_han(word) for character in word]


def cluster(documents: Sequence[list[str]], count: int, method: str) -> Labels:
    """Every text gets a cluster. A count of 0 is found from the texts."""
    vocabulary: dict[str, int] = {}
    rows = presence(documents, vocabulary)
    shared = np.flatnonzero(np.bincount(rows.indices, minlength=rows.shape[1]) > 1)
    if len(shared) < 2 or len(documents) < 4 or count == 1:
        return np.zeros(len(documents), np.intp)
    rows = rows[:, shared]
    weighted = tf_idf(rows)
    points = _lsa(weighted)
    distinct = len(np.unique(points.round(4), axis=0))
    count = min(count or _topic_count(points), distinct)
    if method == "default":
        return _refined(weighted, _consensus(points, count), count)
    if method == "lda":
        from sklearn.decomposition import LatentDirichletAllocation

        return np.asarray(LatentDirichletAllocation(count, max_iter=15, random_state=0).fit_transform(rows).argmax(1))
    return _k_means(
        weighted if method == "tfidf" else _skipgram_vectors(documents, vocabulary, method), count, runs=RUNS
    )


def _k_means(points: Any, count: int, seed: int = 0, runs: int = 1) -> Labels:
    from sklearn.cluster import KMeans

    return np.asarray(KMeans(count, n_init=runs, random_state=seed).fit_predict(points), np.intp)


def _lsa(weighted: Matrix) -> NDArray[np.float32]:
    """Latent semantic analysis with common terms damped, a step towards correspondence analysis."""
    from sklearn.utils.extmath import randomized_svd

    totals = weighted.sum(0)
    size = min(DIMENSIONS, min(weighted.shape))
    left, singular_values, _ = randomized_svd(
        scaled(weighted, by_column=(totals + totals.mean()) ** -COMMON_TERM_DAMPING), size, n_iter=6, random_state=0
    )
    return unit((left * singular_values).astype(np.float32))


def _topic_count(points: NDArray[np.float32]) -> int:
    from sklearn.metrics import silhouette_score

    points = points[np.random.default_rng(0).permutation(len(points))[:SILHOUETTE_SAMPLE]]
    most = min(len(points) // 2, len(np.unique(points.round(4), axis=0)))
    options = [count for count in COUNTS if count <= most]
    return max(options, key=lambda count: silhouette_score(points, _k_means(points, count, runs=3)), default=1)


def _consensus(points: NDArray[np.float32], count: int) -> Labels:
    """Cluster the texts by the clusters that several runs of k-means gave them."""
    votes = [np.eye(count, dtype=np.float32)[_k_means(points, count, seed)] for seed in range(RUNS)]
    return _k_means(np.hstack(votes), count, runs=3)


def _refined(weighted: Matrix, labels: Labels, count: int, rounds: int = 2) -> Labels:
    """Rounds of a mixture of multinomials, in which the rare words that the projection lost have their say."""
    responsibilities = np.eye(count)[labels]
    for _ in range(rounds):
        counts = weighted.T @ responsibilities + TERM_SMOOTHING
        scores = weighted @ np.log(counts / counts.sum(0)) / TEMPERATURE + responsibilities
        responsibilities = np.exp(scores - scores.max(1, keepdims=True))
        responsibilities /= responsibilities.sum(1, keepdims=True)
    return np.asarray(responsibilities.argmax(1))


def _skipgram_vectors(documents: Sequence[list[str]], vocabulary: dict[str, int], method: str) -> NDArray[np.float32]:
    """The TF-IDF mean of word2vec vectors, or doc2vec's distributed bag of words."""
    from kgneo.maths.skipgram import END, SkipGram

    rng, epochs = np.random.default_rng(0), SKIPGRAM_EPOCHS
    tokens = np.array([token for document in documents for token in [*map(vocabulary.get, document), END]], np.int32)
    owners = np.repeat(np.arange(len(documents), dtype=np.int32), [len(document) + 1 for document in documents])
    model = SkipGram.start(len(documents if method == "doc2vec" else vocabulary), len(vocabulary), SKIPGRAM_WIDTH, rng)
    for epoch in range(epochs):
        rates = SKIPGRAM_RATE * (1 - epoch / epochs), SKIPGRAM_RATE * (1 - (epoch + 1) / epochs)
        model.train(tokens, SKIPGRAM_WINDOW, rates, rng, owners if method == "doc2vec" else None)
    vectors = model.table if method == "doc2vec" else tf_idf(presence(documents, vocabulary)) @ model.table
    return unit(vectors - vectors.mean(0))


def gather(rows: Matrix, min_cosine: float = MIN_COSINE) -> Labels:
    """Average linkage in one pass over unit rows, the weightiest first. It leaves unlike rows apart."""
    labels, sizes = np.zeros(rows.shape[0], np.intp), np.zeros(rows.shape[0])
    for start in range(0, rows.shape[0], BLOCK_ROWS):
        cosines = Matrix(rows[start : start + BLOCK_ROWS] @ rows[: start + BLOCK_ROWS].T)
        for row in range(start, start + cosines.shape[0]):
            part = slice(*cosines.indptr[row - start : row - start + 2])
            earlier = cosines.indices[part] < row
            groups, places = np.unique(labels[cosines.indices[part][earlier]], return_inverse=True)
            means = np.bincount(places, cosines.data[part][earlier]) / sizes[groups]
            labels[row] = groups[means.argmax()] if means.max(initial=0) >= min_cosine else row
            sizes[labels[row]] += 1
    return np.unique(labels, return_inverse=True)[1]
