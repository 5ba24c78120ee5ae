"""`concept`: the concept that a query and its clicked titles express."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.phrases import Patterns, Words, aligned, is_sound, spelled, squashed
from kgneo.language.spans import name_spans
from kgneo.maths.arrays import Floats
from kgneo.queries import query
from kgneo.results import Concept, Named, Reason, Result
from kgneo.store import entities, models
from kgneo.store.connection import Store
from kgneo.trends import labeller
from kgneo.trends.candidates import Candidates, candidates
from kgneo.trends.labeller import Group, Labeller

if TYPE_CHECKING:
    from kgneo.maths.lambdamart import Trees

METHODS = ("default", "pattern", "alignment", "crf", "giant")
_TEXTS = {
    "pattern": ("what stands around it marks a concept", "前后的措辞表明它是一个概念"),
    "alignment": ("it aligns with the clicked titles", "与点击的标题对齐"),
    "query": ("it keeps to the query's words", "与查询的用词一致"),
    "trained": ("the sequence labeller and the trained filter", "序列标注与训练过的过滤器"),
}


class Miner:
    """What is known about concepts: the patterns of the last build, and a trained model if there is one."""

    def __init__(self, patterns: Patterns, model: models.Model | None) -> None:
        self.patterns, self._model = patterns, model
        self.labeller = Labeller(model.arrays["labeller"].tobytes()) if model else None

    @cached_property
    def _trees(self) -> "Trees | None":
        if not (self._model and self._model.data["trees"]):
            return None
        from kgneo.maths.lambdamart import Trees

        return Trees(self._model.data["trees"])

    def scored(self, group: Group) -> tuple[Candidates, dict[str, Floats]]:
        """The candidates, and each reason's part of their scores."""
        found = candidates(group, self.labeller.chances(group) if self.labeller and self._trees else None)
        terms = found.terms()
        if self._trees and found.phrases:
            terms["trained"] = self._trees.scores(found.features)
        return found, terms

    def ranked(self, text: str, titles: Sequence[str]) -> list[tuple[Words, dict[str, float]]]:
        found, terms = self.scored(Group.of(text, titles, self.patterns))
        order = np.argsort(-np.sum(list(terms.values()), axis=0), kind="stable").tolist()
        return [
            (found.phrases[at], {part: float(values[at]) for part, values in terms.items()})
            for at in order
            if is_sound(found.phrases[at])
        ]


def miner(store: Store) -> Miner:
    def read() -> Miner:
        learnt = models.load(store, "patterns")
        patterns = Patterns(*(frozenset(learnt.data[side]) for side in ("before", "after"))) if learnt else Patterns()
        return Miner(patterns, models.load(store, "concept"))

    return store.cached("miner", read)


def by_alignment(group: Group) -> Words:
    """The longest span of a title that aligns with the query."""
    return max((span for title in group.texts[1:] for span in aligned(group.core, title)), key=len, default=())


def _by_method(store: Store, group: Group, method: str) -> Words:
    if method == "giant":
        from kgneo.trends.giant import mined_phrase

        return mined_phrase(store, group)
    if method != "crf":
        return group.core if method == "pattern" else by_alignment(group)
    if (trained := miner(store).labeller) is None:
        raise InputError("The sequence labeller is not trained. Run `kgneo train concept`, with or without --labels.")
    return labeller.phrase(group, trained.chances(group))


def concept(store: Store, text: str, titles: list[str], method: str, k: int) -> Concept:
    if not isinstance(text, str) or len(text) > limits.QUERY_LENGTH:
        raise InputError(f"A query is a text of at most {limits.QUERY_LENGTH:,} characters.")
    text, *titles = (one.encode(errors="replace").decode() for one in (text, *titles))
    method, known, lang = chosen("--method", method, METHODS), miner(store), language(text)
    results = []
    if method == "default":
        for phrase, terms in known.ranked(text, titles)[:k]:
            reasons = [Reason(part, _TEXTS[part][lang == "zh"], value) for part, value in terms.items()]
            results.append(Result(squashed(phrase), spelled(phrase), sum(terms.values()), reasons))
    elif is_sound(phrase := _by_method(store, Group.of(text, titles, known.patterns), method)):
        results.append(Result(squashed(phrase), spelled(phrase), 1.0, [Reason(method, method, 1.0)]))
    if not results:
        return Concept([], None, [], notes=["No phrase here is fit to be a concept."])
    named = entities.names(store, entities_in(store, [results[0].name])[0], lang)
    return Concept(results, results[0].name, [Named(*one) for one in named.items()])


def entities_in(store: Store, phrases: Sequence[str]) -> list[list[str]]:
    """For each phrase, the entities that it names: the longest names first, each its best connected bearer."""
    spans = [name_spans(phrase.title()) for phrase in phrases]
    bearers = dict(store.value(query("trends/bearers"), keys=list({key for one in spans for _, _, key in one})))
    found: list[list[str]] = []
    for own in spans:
        found.append([])
        reached = 0
        for start, end, key in sorted(own, key=lambda span: (span[0], -span[1])):
            if start >= reached and key in bearers:
                found[-1] += {bearers[key]} - set(found[-1])
                reached = end
    return found
