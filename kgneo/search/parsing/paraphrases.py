"""A last step that the question asks for in words that no vocabulary has.

The linker scores how well the words around a mention ask for each of the entity's slots, by spelling, word vectors and
the graph's own text. Here its best guesses become phrases that cover none of those words, which then count as unused
as far as the slot does not account for them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kgneo.linking.knowledge import knowledge
from kgneo.linking.question import Span
from kgneo.linking.slot_features import COLUMNS, SlotScorer, own_nearness, profile
from kgneo.plans.plan import MOST_STEPS, Attribute, Entities, Step, chain_length
from kgneo.search import answering
from kgneo.search.parsing.phrases import Group, Link, Phrase, Role, Values
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import FIRM_SOURCES
from kgneo.store.neighbourhood import Slot

SLOTS_TRIED = 3
# The best few names and chains are given a last step.
NAMES_TRIED = 4
CHAINS_TRIED = 2
# A slot's score is log odds. It is cut to this range, and scaled to about 1.
SCORE_RANGE = 8
_OWNED = re.compile("的| of |'s ")


class Paraphrase(NamedTuple):
    phrase: Phrase
    slot: Slot


class Paraphrases:
    def __init__(self, pieces: Pieces) -> None:
        self._pieces, self._known = pieces, knowledge(pieces.store)
        language = pieces.question.language
        self._scores: dict[tuple[str, Span], dict[Slot, float]] = {
            (options.subject.id, options.subject.span): dict(
                zip(options.slots, answering.scores(options, self._known, language).tolist(), strict=True)
            )
            for options in answering.options(pieces.reading, self._known)
        }

    def slot_signals(self, phrase: Phrase, entity_id: str, slot: Slot) -> dict[str, float]:
        """What the linker makes of a plan that is one slot of one named entity."""
        scores = self._scores_of(phrase, entity_id)
        if slot not in scores:
            return {}
        own = scores[slot]
        if not any(name == "paraphrase" for name, _ in phrase.signals) and not self._pieces.vocabulary.is_open:
            own = max(own, scores.get(slot.reversed(), own))  # The grammar has chosen the direction.
        score = min(max(own, -SCORE_RANGE), SCORE_RANGE) / 4
        behind = min(max(scores.values()) - own, SCORE_RANGE) / 4
        return {"slot_likely": max(score, 0), "slot_unlikely": max(-score, 0), "slot_behind": behind}

    def of(self, phrases: list[Phrase]) -> Iterator[Paraphrase]:
        groups = [phrase for phrase in phrases if isinstance(phrase.meaning, Group) and phrase.mentions]
        groups = [
            phrase for phrase in groups if self._pieces.content & ~phrase.covered or self._pieces.sentence.is_request
        ]
        groups.sort(key=lambda phrase: -phrase.score - (phrase.covered & self._pieces.content).bit_count())
        names = [phrase for phrase in groups if _is_one_name(phrase)]
        chains = [phrase for phrase in groups if _is_chain(phrase) and self._pieces.content & ~phrase.covered]
        if self._pieces.vocabulary.is_open and not self._pieces.is_untyped:
            chains = [
                phrase for phrase in chains if _OWNED.search(self._pieces.sentence.between(phrase.start, phrase.end))
            ]
        for phrase in names[:NAMES_TRIED]:
            group = phrase.meaning
            assert isinstance(group, Group) and isinstance(group.members, Entities)
            for slot in self._best(self._scores_of(phrase, group.members.ids[0]), phrase):
                yield self._extended(phrase, slot, {})
        for phrase in chains[:CHAINS_TRIED]:
            scores = self._chain_scores(phrase)
            for slot in self._best(scores, phrase):
                score = min(max(scores[slot], -SCORE_RANGE), SCORE_RANGE) / 4
                behind = min(max(scores.values()) - scores[slot], SCORE_RANGE) / 4
                yield self._extended(
                    phrase, slot, {"paraphrase_of_chain": 1, "chain_slot": score, "slot_behind": behind}
                )

    def _scores_of(self, phrase: Phrase, entity_id: str) -> dict[Slot, float]:
        named = (self._scores.get((entity_id, mention.span)) for mention in phrase.mentions)
        return next(filter(None, named), {})

    def _best(self, scores: dict[Slot, float], phrase: Phrase) -> list[Slot]:
        """A relation that forbids, or that the question names, is left to the grammar, which minds its direction."""
        named = {
            sense.term.name
            for piece in self._pieces.phrases
            if isinstance(piece.meaning, Link) and not piece.covered & phrase.covered
            for sense in piece.meaning.senses
            if sense.source in FIRM_SOURCES and not self._pieces.vocabulary.is_open
        }
        usable = (slot for slot in scores if slot.relation not in named | self._pieces.vocabulary.negative)
        return sorted(usable, key=lambda slot: -scores[slot])[:SLOTS_TRIED]

    def _chain_scores(self, phrase: Phrase) -> dict[Slot, float]:
        assert isinstance(phrase.meaning, Group)
        question = self._pieces.question
        context = question.context(Span(phrase.start, phrase.end))
        weights = np.array([self._known.answer_weights[question.language].get(name, 0) for name in COLUMNS], np.float32)
        profiles = [profile(entity, self._known) for entity in self._pieces.ground.sample(phrase.meaning.members) or ()]
        scorer = SlotScorer(
            question, context, list({slot: None for own in profiles for slot in own.slots}), self._known
        )
        scores: dict[Slot, float] = {}
        for own in profiles:
            for slot, score in zip(
                own.slots, (scorer.of(own, own_nearness(context, own)) @ weights).tolist(), strict=True
            ):
                scores[slot] = max(score, scores.get(slot, score))
        return scores

    def _extended(self, phrase: Phrase, slot: Slot, signals: dict[str, float]) -> Paraphrase:
        group, ground = phrase.meaning, self._pieces.ground
        assert isinstance(group, Group)
        own = tuple((signals | {"paraphrase": 1, "paraphrase_backwards": slot.inverse}).items())
        if slot.attribute:
            meaning: Group | Values = Values(group, Attribute(slot.relation), group.head)
        else:
            meaning = Group(Step(group.ranked, (slot,)), ground.far_types(slot), Role.MODIFIER)
        score = phrase.score + self._pieces.weights.score(own)
        return Paraphrase(
            phrase._replace(meaning=meaning, signals=phrase.signals + own, score=score, is_piece=False), slot
        )


def _is_one_name(phrase: Phrase) -> bool:
    group = phrase.meaning
    return (
        isinstance(group, Group)
        and isinstance(group.members, Entities)
        and len(group.members.ids) == 1
        and not group.negated
        and group.role is Role.NAME
    )


def _is_chain(phrase: Phrase) -> bool:
    group = phrase.meaning
    is_found = not any(name in ("absent", "instances", "term_guess") for name, _ in phrase.signals)
    return (
        isinstance(group, Group)
        and group.role is Role.NOUN
        and not group.negated
        and is_found
        and 0 < chain_length(group.members) < MOST_STEPS
    )
