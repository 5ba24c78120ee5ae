"""Train and measure the order of search results on judgements: text, entity and a graded label."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.labels import Given, each, number, read_rows
from kgneo.ingest.tables import Table
from kgneo.language.messages import message
from kgneo.linking import linking
from kgneo.linking.question import Question
from kgneo.linking.resolve import named
from kgneo.maths import adversarial, lambdamart
from kgneo.maths.arrays import Floats
from kgneo.maths.lambdamart import Judged
from kgneo.maths.metrics import mean, mean_interval, ndcg
from kgneo.plans.selection import Selection
from kgneo.results import Report
from kgneo.search import ranking
from kgneo.search.search import search
from kgneo.store import log, models
from kgneo.store.connection import Store
from kgneo.store.writer import statement, writing

HIGHEST_GRADE = 10
LEAST_QUERIES = 20
PARTS = 5
CLICKED_QUERIES = 3_000


@dataclass
class Query:
    """A query's candidates. One that nobody judged has the grade 0."""

    text: str
    rows: Judged
    judged: np.ndarray

    def ndcg(self, scores: Floats, judged_only: bool = False) -> float:
        """Ties count against the ranking."""
        kept = self.judged | (not judged_only)
        grades = self.rows.grades[kept]
        return ndcg(grades[np.lexsort((grades, -scores[kept]))].tolist(), grades.tolist())


def clicked_judgements(store: Store) -> dict[str, dict[str, int]]:
    """The log's most asked queries. The item with most users has the grade 3; a quarter of them give 2, and two 1."""
    from kgneo.events.behaviour import behaviour
    from kgneo.events.searches import asked

    found = {}
    for one in asked(store, behaviour(store))[:CLICKED_QUERIES]:
        most = max(one.clicks.values(), default=0)
        if most > 1 and len(one.text) <= limits.QUERY_LENGTH:
            found[one.text] = {
                item: 3 if users == most else 1 + (4 * users >= most) for item, users in one.clicks.items() if users > 1
            }
    return found


def read_judgements(store: Store, given: Given) -> dict[str, dict[str, int]]:
    if given.labels is None and log.live_state(store).size:
        return clicked_judgements(store)

    def judgement(_: Table, cells: dict[str, Any]) -> tuple[str, str, int]:
        grade = number(cells["label"])
        if grade not in range(HIGHEST_GRADE + 1):
            raise InputError(message("ranking.bad_grade", label=cells["label"], highest=HIGHEST_GRADE))
        if not (found := named(store, cells["entity"])):
            raise InputError(message("ranking.unknown_entity", entity=cells["entity"]))
        return Question(cells["text"]).text, found[0], int(grade)

    queries: dict[str, dict[str, int]] = defaultdict(dict)
    for text, entity, grade in read_rows(given, ("text", "entity", "label"), (), judgement):
        queries[text][entity] = max(grade, queries[text].get(entity, 0))
    return {text: grades for text, grades in queries.items() if any(grades.values())}


def describe(store: Store, text: str, grades: dict[str, int]) -> Query:
    found = ranking.candidates(store, linking.read(store, Question(text)), 10, Selection(), list(grades))
    rows = Judged(
        found.features, np.array([grades.get(one, 0) for one in found.ids]), found.features @ ranking.default_weights()
    )
    return Query(text, rows, np.array([one in grades for one in found.ids]))


def train_rank(store: Store, given: Given) -> Report:
    """A fifth of the queries choose the number of trees, and another fifth decides whether the model is used."""
    method = given.choose("default", "lambdamart", "irgan", "irgan-pairwise")
    judgements = read_judgements(store, given)
    if len(judgements) < LEAST_QUERIES:
        raise InputError(message("ranking.too_few_queries", least=LEAST_QUERIES, count=len(judgements)))
    texts = sorted(judgements, key=lambda text: (zlib.adler32(text.encode()) * 2654435761 % 2**32, text))
    queries = [describe(store, text, judgements[text]) for text in each(texts, message("progress.reading_queries"))]
    unseen, validation = queries[::PARTS], queries[1::PARTS]
    train = [one for at, one in enumerate(queries) if at % PARTS > 1]
    trees: lambdamart.Trees | adversarial.Network
    if method.startswith("irgan"):
        trees = adversarial.fit(_examples(train), _examples(validation), method.endswith("pairwise"))
        model = models.Model(arrays=vars(trees))
    else:
        trees = lambdamart.fit(_examples(train), _examples(validation))
        model = models.Model({"trees": trees.text})
    before = [one.ndcg(one.rows.start) for one in unseen]
    after = [one.ndcg(one.rows.start + trees.scores(one.rows.features)) for one in unseen]
    gain, low, high = mean_interval(np.subtract(after, before).tolist())
    # Half the 95% margin: a gain that chance would give about one time in six is not worth a change.
    used = gain > (high - gain) / 2
    with writing(store) as writer:
        writer.write(models.save("rank", model) if used else statement("store/delete_model", name="rank"))
    figures = {
        "queries": len(queries),
        "unseen_queries": len(unseen),
        "untrained_ndcg": round(float(np.mean(before)), 3),
        "trained_ndcg": round(float(np.mean(after)), 3),
        "gain_interval": [round(low, 3), round(high, 3)],
        "used": used,
    }
    return Report(figures, notes=[] if used else [message("ranking.model_unused")])


def _examples(queries: list[Query]) -> list[Judged]:
    """Each query with all its candidates; and, where its judgements differ, once more with the judged alone."""
    found = [one.rows for one in queries]
    for one in queries:
        if len(set(one.rows.grades[one.judged].tolist())) > 1:
            found.append(Judged(one.rows.features[one.judged], one.rows.grades[one.judged], one.rows.start[one.judged]))
    return found


def evaluate_rank(store: Store, given: Given) -> Report:
    """NDCG@10 of `search`; and of the judged entities alone, where their grades differ."""
    judgements = read_judgements(store, given)
    whole, judged = [], []
    for text in each(list(judgements), message("progress.searching")):
        grades = judgements[text]
        whole.append(
            ndcg([grades.get(one.id, 0) for one in search(store, text, 10, Selection())], list(grades.values()))
        )
        if len(set(grades.values())) > 1:
            found = describe(store, text, grades)
            judged.append(found.ndcg(ranking.contributions(store, found.rows.features).sum(1), judged_only=True))
    return Report(mean("ndcg", whole) | mean("judged_ndcg", judged))
