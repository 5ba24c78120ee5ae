"""All plans that a question may mean, each with its signals and its score."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from kgneo.linking.candidates import Candidate as Mention
from kgneo.linking.knowledge import knowledge
from kgneo.linking.question import Word
from kgneo.plans.plan import Attribute, Entities, OfType, Plan, Step, conjuncts
from kgneo.search.parsing import chart, finishing
from kgneo.search.parsing.finishing import Draft
from kgneo.search.parsing.leftovers import Leftovers
from kgneo.search.parsing.paraphrases import Paraphrases
from kgneo.search.parsing.phrases import Phrase
from kgneo.search.parsing.pieces import Pieces
from kgneo.store.neighbourhood import Slot

# The phrases that are made into plans: the best few, once this much is taken off for each word that they leave.
PHRASES_FINISHED = 24
FINISHING_MARGIN = 8.0
WORD_COST = 2.0
# A longer text is no question.
MOST_WORDS = 60


@dataclass
class Candidate:
    """A score is the log odds against "no answer". One that leaves a word which it cannot do without `is_ruled_out`."""

    plan: Plan
    signals: dict[str, float]
    score: float
    mentions: tuple[Mention, ...]
    unused: list[Word]
    covered: int
    is_ruled_out: bool
    at_most: int | None

    @cached_property
    def lookup(self) -> tuple[str, Slot] | None:
        return lookup_of(self.plan)


def lookup_of(plan: Plan) -> tuple[str, Slot] | None:
    """The entity and the slot of a plan that reads one slot of one entity, whatever type it demands of the values."""
    parts = [part for part in conjuncts(plan.members) if not isinstance(part, OfType)]
    match parts, plan.value:
        case [Entities((entity_id,))], Attribute(name):
            return entity_id, Slot(name, attribute=True)
        case [Step(Entities((entity_id,)), (slot, *_), (), ())], None:
            return entity_id, slot
    return None


def candidates(pieces: Pieces) -> list[Candidate]:
    """Best first, each plan once."""
    if len(pieces.question.words) > MOST_WORDS:
        return []
    leftovers = Leftovers(pieces, pieces.weights.framing | frozenset(knowledge(pieces.store).framing))
    paraphrases = Paraphrases(pieces)
    best: dict[object, Candidate] = {}
    for draft, paraphrased in _drafts(pieces, leftovers, paraphrases):
        unused = leftovers.of(draft.plan, draft.phrase, draft.covered, paraphrased)
        signals: dict[str, float] = defaultdict(float, bias=1.0)
        lookup = lookup_of(draft.plan)
        linked = paraphrases.slot_signals(draft.phrase, *lookup) if lookup else {}
        for name, value in (*draft.phrase.signals, *draft.signals.items(), *unused.signals.items(), *linked.items()):
            if value:
                signals[name] += value
        score = pieces.weights.score(signals.items())
        # "What genre is Relayer", of a graph that lacks it, does not ask for all genres.
        is_ruled_out = unused.binding or bool(unused.words and signals.get("no_condition"))
        candidate = Candidate(
            draft.plan,
            signals,
            score,
            draft.phrase.mentions,
            unused.words,
            draft.covered,
            is_ruled_out,
            draft.at_most,
        )
        same = frozenset(conjuncts(draft.plan.members)), draft.plan.value, draft.plan.aggregate
        if same not in best or _rank(candidate) < _rank(best[same]):
            best[same] = candidate
    return sorted(best.values(), key=_rank)


def _rank(candidate: Candidate) -> tuple[bool, float]:
    return candidate.is_ruled_out, -candidate.score


def _drafts(pieces: Pieces, leftovers: Leftovers, paraphrases: Paraphrases) -> Iterator[tuple[Draft, Slot | None]]:
    def promise(phrase: Phrase) -> float:
        unbound = (pieces.binding & ~phrase.covered).bit_count()
        return phrase.score - WORD_COST * (len(leftovers.words(phrase.covered)) + unbound)

    phrases = chart.parse(pieces)
    whole = [phrase for phrase in phrases if finishing.is_whole(phrase)]
    ranked = sorted(((promise(phrase), phrase) for phrase in whole), key=lambda pair: -pair[0])
    for phrase in (phrase for score, phrase in ranked[:PHRASES_FINISHED] if score > ranked[0][0] - FINISHING_MARGIN):
        yield from ((draft, None) for draft in finishing.drafts(phrase, pieces))
    for phrase, slot in paraphrases.of(phrases):
        yield from ((draft, slot) for draft in finishing.drafts(phrase, pieces))
