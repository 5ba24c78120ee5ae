"""`concept`: the concept that a query and its clicked titles express."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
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
        offered = candidates(group, self.labeller.probabilities(group) if self.labeller and self._trees else None)
        terms = offered.terms()
        if self._trees and offered.phrases:
            terms["trained"] = self._trees.scores(offered.features)
        return offered, terms

    def ranked(self, text: str, titles: Sequence[str]) -> list[tuple[Words, dict[str, float]]]:
        offered, terms = self.scored(Group.of(text, titles, self.patterns))
        order = np.argsort(-np.sum(list(terms.values()), axis=0), kind="stable").tolist()
        return [
            (offered.phrases[row], {kind: float(values[row]) for kind, values in terms.items()})
            for row in order
            if is_sound(offered.phrases[row])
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
        raise InputError(message("trends.labeller_not_trained"))
    return labeller.phrase(group, trained.probabilities(group))


def concept(store: Store, text: str, titles: list[str], method: str, k: int) -> Concept:
    if not isinstance(text, str) or len(text) > limits.QUERY_LENGTH:
        raise InputError(message("trends.query_length", most=limits.QUERY_LENGTH))
    text, *titles = (given.encode(errors="replace").decode() for given in (text, *titles))
    method, known, lang = chosen("--method", method, METHODS), miner(store), language(text)
    results = []
    if method == "default":
        for phrase, terms in known.ranked(text, titles)[:k]:
            reasons = [Reason(kind, say(f"trends.concept_{kind}", lang), value) for kind, value in terms.items()]
            results.append(Result(squashed(phrase), spelled(phrase), sum(terms.values()), reasons))
    elif is_sound(phrase := _by_method(store, Group.of(text, titles, known.patterns), method)):
        results.append(Result(squashed(phrase), spelled(phrase), 1.0, [Reason(method, method, 1.0)]))
    if not results:
        return Concept([], None, [], notes=[message("trends.no_concept")])
    named = entities.names(store, entities_in(store, [results[0].name])[0], lang)
    return Concept(results, results[0].name, [Named(*pair) for pair in named.items()])


def entities_in(store: Store, phrases: Sequence[str]) -> list[list[str]]:
    """For each phrase, the entities that it names: the longest names first, each its best connected entity."""
    spans = [name_spans(phrase.title()) for phrase in phrases]
    entity_by_name = dict(
        store.value(query("trends/bearers"), keys=list({key for phrase_spans in spans for _, _, key in phrase_spans}))
    )
    named: list[list[str]] = []
    for phrase_spans in spans:
        named.append([])
        reached = 0
        for start, end, key in sorted(phrase_spans, key=lambda span: (span[0], -span[1])):
            if start >= reached and key in entity_by_name:
                named[-1] += {entity_by_name[key]} - set(named[-1])
                reached = end
    return named
