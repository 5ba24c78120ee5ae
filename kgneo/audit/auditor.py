"""The fitted default audit: how suspect any triple is, why, and what would be likelier."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgneo.audit import classifier, estimate
from kgneo.audit.classifier import ERRORS, Classifier, folds_of
from kgneo.audit.evidence import FEATURES, RULE_SLOTS
from kgneo.audit.known import Known
from kgneo.language.wording import joined, sentence
from kgneo.maths.arrays import Column
from kgneo.maths.embedding import Embedding
from kgneo.maths.lambdamart import Trees
from kgneo.maths.top import best
from kgneo.maths.triples import Triples
from kgneo.parallel import Map
from kgneo.results import Fact, Reason
from kgneo.store.models import Model

# What a misplaced quantity adds to the odds of being wrong: more than any learnt evidence reaches.
MISPLACED = 1_000.0
RIVALS = 40
# A stored model that was fitted to other features or errors is of no use, and is fitted again.
DESIGN = [*FEATURES, *(error.name for error in ERRORS)]
# A claim that the graph lacks is, before any evidence, about as likely wrong as right, in these ways.
CLAIM_PRIORS = np.array([0.45, 0.35, 0.06, 0.04, 0.04, 0.03, 0.03])
# Each kind of reason: in English and Chinese where it speaks against a fact, and then where it speaks for it.
_TEXTS = {
    "conflict": (
        *("{holder} has {others} other values for this relation", "{holder}在同一关系上已有{others}个其他取值"),
        *("its number of values is usual for this relation", "取值的个数对这一关系来说是正常的"),
    ),
    "peers": (
        *("it is unlike the other entities with such a fact", "与具有同样事实的其他实体不像"),
        *("it is like the other entities with such a fact", "与具有同样事实的其他实体相像"),
    ),
    "type": (
        *("the ends do not suit this relation", "两端的类型不适合这一关系"),
        *("the ends suit this relation", "两端的类型适合这一关系"),
    ),
    "text": (
        *("the names and descriptions do not back it", "名称和描述不支持它"),
        *("the names and descriptions back it", "名称和描述支持它"),
    ),
    "paths": ("no other path joins the two", "两者之间没有其他路径", "it needs no other path", "无需其他路径佐证"),
    "embedding": (
        "the embedding scores it low",
        "嵌入模型的评分低",
        "the embedding scores it high",
        "嵌入模型的评分高",
    ),
    "degrees": (
        *("the ends have unusually many or few facts", "两端的事实数量不寻常"),
        *("the ends have a usual number of facts", "两端的事实数量正常"),
    ),
    "relation": (
        *("claims of this relation are often wrong", "这一关系的说法常常有误"),
        *("facts of this relation are seldom wrong", "这一关系的事实很少有误"),
    ),
    "quantity": (
        "a quantity stands where a name should: a cell in the wrong column",
        "应为名称的位置是一个数量，像是错列",
    ),
    "room": (
        *("the relation gives few values, so one is unlikely to be missing", "这一关系的取值很少，不大可能缺少这一个"),
        *("the relation gives many values, so one may well be missing", "这一关系的取值很多，可能缺少这一个"),
    ),
}
_NO_OTHER = ("it would be an unusual only value for this relation", "作为这一关系唯一的取值并不寻常")


@dataclass
class Auditor:
    """`priors` weigh the kinds of error, and `shares` are how much of the graph each is."""

    known: Known
    classifier: Classifier
    priors: Column
    shares: Column

    def odds(self, triples: Triples) -> Column:
        """The ratio of errors to right ones among facts, or among claims that the graph lacks, with such evidence."""
        scores, misplaced = self.classifier.scores(self.known.evidence, triples), self.known.misplaced(triples)
        claimed = _odds(scores, CLAIM_PRIORS, misplaced) * np.exp(self._room(triples))
        return np.where(self.known.facts.holds(triples), _odds(scores, self.priors, misplaced), claimed)

    def _sizes(self, triples: Triples) -> Column:
        """A row of how many tails each head has by the relation, and one of how many heads each tail has."""
        sides = ((self.known.facts, triples), (self.known.facts.reversed, np.ascontiguousarray(triples[:, ::-1])))
        return np.array([np.subtract(*side.slots(turned)[::-1]) for side, turned in sides])

    def _room(self, triples: Triples) -> Column:
        """The fewer values a relation gives, the less likely one is missing."""
        return np.asarray(0.5 + np.log((1 / (1 + self._sizes(triples))).sum(0)))

    def reasons(self, triple: Column, lang: str) -> list[Reason]:
        """They add up to the log of the odds. Each kind of error explains the triple in proportion to its odds."""
        held = self.known.facts.holds(triple[None])[0]
        triples, folds = triple[None], folds_of(triple[None])
        parts = -self.classifier.predict(self.classifier.features(self.known.evidence, triples, folds), folds, True)[0]
        each = (self.priors if held else CLAIM_PRIORS) * np.exp(parts.sum(1))
        values: dict[str, float] = defaultdict(float)
        for kind, value in zip(FEATURES.values(), (each / each.sum() @ parts).tolist(), strict=False):
            values[kind] += value
        values["relation"] += float(np.log(each.sum())) - sum(values.values())
        if self.known.misplaced(triples)[0]:
            values["quantity"] = float(np.log1p(MISPLACED / each.sum()))
        if not held:
            values["room"] = float(self._room(triples)[0])
        (holder, others), paths = self._conflicts(triple), self._paths(triple, lang)
        behind = {"conflict": [self.known.named(one, lang) for one in others[:3]], "paths": paths}
        words = {"holder": self.known.name(holder), "others": len(others)}
        texts = {kind: _TEXTS[kind][2 * (value < 0) + (lang == "zh")].format(**words) for kind, value in values.items()}
        if paths:
            texts["paths"] = joined([sentence(fact, lang) for fact in paths], lang)
        if len(others) <= 3 and values["conflict"] >= 0:
            listed = joined([sentence(fact, lang) for fact in behind["conflict"]], lang)
            texts["conflict"] = listed or _NO_OTHER[lang == "zh"]
        ordered = sorted(values, key=lambda kind: -values[kind])
        return [Reason(kind, texts[kind], values[kind], behind.get(kind, [])) for kind in ordered]

    def _conflicts(self, triple: Column) -> tuple[int, Triples]:
        """An end and its other facts of this relation: the head, unless the tail has some, but fewer."""
        facts, found = self.known.facts, []
        for side, way in ((facts, 1), (facts.reversed, -1)):
            (start,), (end,) = side.slots(triple[None, ::way])
            rows = side.sorted[start:end, ::way]
            found.append(rows[(rows != triple).any(1)])
        by_tail = 0 < len(found[1]) < len(found[0])
        return int(triple[2 * by_tail]), found[by_tail]

    def _paths(self, triple: Column, lang: str) -> list[Fact]:
        paths = self.known.facts.paths(triple[None])
        if not len(paths.first):
            return []
        stops = [triple[0], *paths.middle[:1][paths.middle[:1] >= 0], triple[2]]
        steps = zip(stops, (paths.first[0], paths.second[0]), stops[1:], strict=False)
        return [self.known.named(np.array([a, step // 2, b])[:: -1 if step % 2 else 1], lang) for a, step, b in steps]

    def likelier(self, triple: Column) -> Column | None:
        """The likeliest triple with another end, direction or relation, if it is probably right; it may be a fact."""
        facts, parts = self.known.facts, [triple[None]]
        starts, _, neighbours, _ = facts.adjacency
        own = facts.sorted[facts.relation_starts[triple[1]] : facts.relation_starts[triple[1] + 1]]
        for end in (0, 2):
            pool, counts = np.unique(own[:, end], return_counts=True)
            near = neighbours[starts[triple[2 - end]] : starts[triple[2 - end] + 1]][:200]
            met = np.concatenate([near, near, *(neighbours[starts[one] : starts[one + 1]][:100] for one in near)])
            merit = np.log1p(counts) + 2 * np.log1p(np.bincount(met, minlength=facts.size)[pool])
            rivals = np.repeat(triple[None], min(RIVALS, len(pool)), axis=0)
            rivals[:, end] = pool[best(merit, RIVALS)]
            parts.append(rivals)
        # The end with fewer values keeps its place: another birthplace for Nolan, not another native of London.
        of_head, of_tail = self._sizes(triple[None])[:, 0]
        paths = facts.paths(triple[None])
        direct = [
            np.array([triple[0], step // 2, triple[2]])[:: -1 if step % 2 else 1]
            for step in paths.first[paths.middle < 0]
        ]
        options = np.vstack([triple, triple[::-1], *direct, parts[2] if of_head <= of_tail else parts[1]]).astype(
            np.int32
        )
        options = options[(options[:, 0] != options[:, 2]) | (np.arange(len(options)) == 0)]
        odds = self.odds(options)
        return options[odds.argmin()] if odds.min() < min(odds[0] / 5, 1) else None

    def model(self) -> Model:
        arrays: dict[str, Any] = {"priors": self.priors, "shares": self.shares}
        for fold, (found, weights) in enumerate(zip(self.classifier.embeddings, self.classifier.rules, strict=True)):
            used = np.flatnonzero(weights).astype(np.int32)
            arrays |= {f"entities {fold}": found.entities.astype(np.float16), f"relations {fold}": found.relations}
            arrays |= {f"rules {fold}": used, f"weights {fold}": weights[used]}
        trees = [[one.text for one in half] for half in self.classifier.trees]
        return Model(
            {"ids": self.known.ids, "relations": self.known.relations, "trees": trees, "design": DESIGN}, arrays
        )


def _odds(scores: Column, priors: Column, misplaced: Column) -> Column:
    return np.asarray(np.exp(-scores) @ priors + MISPLACED * misplaced)


def fit(known: Known, each: Map = map) -> tuple[Auditor, Column]:
    """The auditor, and the odds that each fact is wrong."""
    fitted, triples = classifier.fit(known.evidence, each), known.facts.triples
    judged = known.can_judge(triples)
    kept = judged[fitted.error_sources]
    sources = (np.cumsum(judged) - 1)[fitted.error_sources[kept]]
    shares = estimate.error_shares(fitted.scores[judged], fitted.error_scores[kept], fitted.error_kinds[kept], sources)
    priors = estimate.calibrated(fitted.scores[judged], shares)
    odds = _odds(fitted.scores, priors, known.misplaced(triples))
    return Auditor(known, fitted.classifier, priors, shares), np.where(judged | (odds >= MISPLACED), odds, np.nan)


def restored(model: Model, known: Known) -> Auditor:
    """A stored auditor over the facts as they are now. What is new since has vectors of zero."""
    before = {one: row for row, one in enumerate(model.data["ids"])}
    rows = np.array([before.get(one, -1) for one in known.ids], np.int64)
    embeddings, rules = [], []
    for fold in range(classifier.FOLDS):
        vectors, kinds = model.arrays[f"entities {fold}"], model.arrays[f"relations {fold}"]
        kinds = np.pad(kinds, ((0, known.facts.relations - len(kinds)), (0, 0)))
        embeddings.append(
            Embedding(classifier.RECIPE.model, vectors[rows].astype(np.float32) * (rows >= 0)[:, None], kinds)
        )
        rules.append(np.zeros(RULE_SLOTS, np.float32))
        rules[-1][model.arrays[f"rules {fold}"]] = model.arrays[f"weights {fold}"]
    trees = [list(map(Trees, half)) for half in model.data["trees"]]
    return Auditor(known, Classifier(embeddings, rules, trees), model.arrays["priors"], model.arrays["shares"])
