"""The log's popular queries: to complete a text, and to lend their clicks to shorter queries."""

from collections import defaultdict
from dataclasses import dataclass

from kgneo.language.fold import key
from kgneo.language.words import terms
from kgneo.queries import query
from kgneo.store.connection import Store

POPULAR = 50_000
# A query is offered to others only if so many users clicked one item for it.
MIN_USERS = 3
# A longer query is near if the typed one has at least this share of its terms. No script fits these.
MIN_SHARE, MAX_NEAR = 0.5, 20


@dataclass
class PastQueries:
    """Most used first. `users` are those of each query's most clicked item, and `postings` the rows of each term."""

    texts: list[str]
    users: list[int]
    keys: list[str]
    sizes: list[int]
    postings: dict[str, set[int]]

    def near(self, text: str) -> dict[str, float]:
        """The queries that hold all of a text's terms, each with the share of its terms that those are."""
        asked = set(terms(text))
        if not asked:
            return {}
        rows = sorted(set.intersection(*(self.postings.get(term, set()) for term in asked)))
        shares = [(self.texts[row], len(asked) / self.sizes[row]) for row in rows]
        return dict([(past, share) for past, share in shares if share >= MIN_SHARE][:MAX_NEAR])

    def completing(self, text: str, k: int) -> list[str]:
        start = key(text)
        rows = zip(self.texts, self.keys, self.users, strict=True)
        return [past for past, past_key, users in rows if users >= MIN_USERS and past_key.startswith(start)][:k]


def past_queries(store: Store) -> PastQueries:
    def read() -> PastQueries:
        rows = store.value(query("search/popular_queries"), limit=POPULAR)
        texts = [text for text, _ in rows]
        term_sets = [set(terms(text)) for text in texts]
        postings = defaultdict(set)
        for row, term_set in enumerate(term_sets):
            for term in term_set:
                postings[term].add(row)
        sizes = list(map(len, term_sets))
        return PastQueries(texts, [users for _, users in rows], list(map(key, texts)), sizes, dict(postings))

    return store.cached("past queries", read)
