"""Choose the plan that a question means, or none."""

import math
from dataclasses import dataclass
from itertools import combinations

from kgneo.errors import TooCostlyError
from kgneo.linking.linking import Reading
from kgneo.plans import running
from kgneo.plans.running import Outcome
from kgneo.plans.selection import Selection
from kgneo.search.parsing.candidates import Candidate, candidates
from kgneo.search.parsing.finding import find_pieces
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.vocabulary import vocabulary_of
from kgneo.store.connection import Store

# An answer must be this likely to be right. Where a graph has hundreds of relations, one thing has many names: the
# chance of one fact is spread over them, while a longer plan is easily made by accident.
LEAST_CONFIDENCE = 0.6
LEAST_OPEN_LOOKUP, LEAST_OPEN_PLAN = 0.5, 0.7
# A rival is run, to see whether it gives the same answer, if it has this much of the chance; but no more than a few.
RIVAL_CHANCE = 0.03
MOST_RUNS = 5


@dataclass
class Tried:
    """A candidate that was run. Its score now knows whether anything fitted."""

    candidate: Candidate
    outcome: Outcome
    score: float

    @property
    def answer(self) -> tuple[int, frozenset[str]]:
        return self.outcome.total, frozenset(map(repr, self.outcome.values))


@dataclass
class Understanding:
    """`best` is the likeliest reading that was run, and `confidence` the chance of its answer."""

    pieces: Pieces
    candidates: list[Candidate]
    best: Tried | None = None
    confidence: float = 0.0
    refusal: TooCostlyError | None = None

    @property
    def permission_doubt(self) -> str | None:
        """Why "may X have Y" can get neither a yes nor a no, in a graph that has relations which forbid.

        It is `conflict` if the graph says both, and `no_fact` if it says neither.
        """
        negative = self.pieces.vocabulary.negative
        if self.best is None or self.best.candidate.plan.aggregate != "exists" or not negative:
            return None
        named = [self.pieces.reading.entities[mention.id] for mention in self.best.candidate.mentions]
        forbids = {
            slot.relation in negative for first, second in combinations(named, 2) for slot in first.slots_to(second)
        }
        if len(forbids) > 1:
            return "conflict"
        return "no_fact" if not forbids and len(named) > 1 and self.pieces.sentence.asks_permission else None

    @property
    def is_answered(self) -> bool:
        if self.best is None:
            return False
        least = LEAST_CONFIDENCE
        if self.pieces.vocabulary.is_open:
            least = LEAST_OPEN_LOOKUP if self.best.candidate.lookup else LEAST_OPEN_PLAN
        if self.confidence < least or self.permission_doubt:
            return False
        return self.best.candidate.at_most is None or self.best.outcome.total <= self.best.candidate.at_most


def understand(store: Store, reading: Reading, limit: int) -> Understanding:
    """Run the likeliest plans. Those that give one answer share their chances, against the rest and "no answer"."""
    pieces = find_pieces(store, reading, vocabulary_of(store))
    found = Understanding(pieces, candidates(pieces))
    waiting = [candidate for candidate in found.candidates if not candidate.is_ruled_out]
    tried: list[Tried] = []
    unrunnable: list[Candidate] = []
    while waiting and len(tried) < MOST_RUNS and _is_worth_running(waiting, tried):
        candidate = waiting.pop(0)
        try:
            tried.append(attempt(pieces, candidate, limit))
        except TooCostlyError as error:
            if not tried:
                found.refusal = error
                return found
            unrunnable.append(candidate)

    def support(chosen: Tried) -> float:
        agreeing = (rival for rival in tried if _agree(chosen, rival, pieces.vocabulary.is_open))
        return sum(math.exp(rival.score) for rival in agreeing)

    if tried:
        found.best = max(tried, key=lambda rival: (support(rival), rival.score))
        found.confidence = support(found.best) / _total_odds(waiting + unrunnable, tried)
    return found


def _agree(first: Tried, second: Tried, is_open: bool) -> bool:
    """In an open schema, types overlap and relations come in near twins, so most values in common will do."""
    if first.answer == second.answer:
        return True
    if not (is_open and first.candidate.lookup and second.candidate.lookup and first.outcome.supported):
        return False
    (_, values), (_, others) = first.answer, second.answer
    is_one_slot = first.candidate.lookup == second.candidate.lookup and second.outcome.supported
    return is_one_slot or 2 * len(values & others) > len(values | others)


def _total_odds(waiting: list[Candidate], tried: list[Tried]) -> float:
    """Those of all plans, and the 1 of "no answer"."""
    return 1 + sum(math.exp(rival.score) for rival in waiting) + sum(math.exp(rival.score) for rival in tried)


def _is_worth_running(waiting: list[Candidate], tried: list[Tried]) -> bool:
    """The next plan is run only if it may change the answer, and some answer can still be sure enough."""
    total = _total_odds(waiting, tried)
    return math.exp(waiting[0].score) / total >= RIVAL_CHANCE and 1 - 1 / total >= LEAST_OPEN_LOOKUP


def attempt(pieces: Pieces, candidate: Candidate, limit: int) -> Tried:
    outcome = running.run(pieces.store, candidate.plan, limit, pieces.question.language, Selection())
    return Tried(candidate, outcome, candidate.score + pieces.weights.score([("empty", is_empty(candidate, outcome))]))


def is_empty(candidate: Candidate, outcome: Outcome) -> bool:
    """A "no" is as likely an answer as a "yes", but few people ask for a list that is empty."""
    return not outcome.supported and candidate.plan.aggregate != "exists"
