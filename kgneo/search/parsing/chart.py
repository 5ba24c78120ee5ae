"""Join a question's pieces into ever longer phrases, keeping the best few meanings of each set of tokens."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import count

from kgneo.linking.question import Span
from kgneo.search.parsing.grammar import JOINING, RAISING
from kgneo.search.parsing.grammar.rules import COORDINATING, FILLING, Made, Pair
from kgneo.search.parsing.operators import Marker
from kgneo.search.parsing.phrases import Meaning, Phrase, bits
from kgneo.search.parsing.pieces import Pieces

# The meanings of one kind that are kept for one set of tokens, and how far behind the best they may be.
BEAM = 8
OPEN_BEAM = 3
BEAM_MARGIN = 6.0
# No phrase is kept whose own doubts already rule it out, and parsing stops at this many times the beam.
HOPELESS = -7.0
PHRASES_PER_BEAM = 60
# Two phrases join across no more than this many words with a meaning.
WIDEST_GAP = 2


def parse(pieces: Pieces) -> list[Phrase]:
    return _Chart(pieces).fill()


class _Chart:
    """Shorter phrases come first, so that all meanings of a set of tokens are known before any is built on."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._beam = OPEN_BEAM if pieces.vocabulary.is_open else BEAM
        self._agenda: list[tuple[int, float, int, Phrase]] = []
        self._order = count()
        self._done: dict[type, list[Phrase]] = {}
        self._seen: set[tuple[int, Meaning]] = set()
        self._kept: Counter[tuple[int, type]] = Counter()
        self._best: dict[tuple[int, type], float] = {}
        self._word_starts = sum(1 << word.span.start for word in pieces.question.words)
        self._alternatives = sum(bits(span) for marker, span in pieces.markers if marker is Marker.OR) & pieces.binding

    def fill(self) -> list[Phrase]:
        for phrase in self._pieces.phrases:
            self._offer(phrase)
        while self._agenda and len(self._seen) < self._beam * PHRASES_PER_BEAM:
            phrase = heapq.heappop(self._agenda)[-1]
            if self._admit(phrase):
                for grown in self._grow(phrase):
                    self._offer(grown)
                self._done.setdefault(type(phrase.meaning), []).append(phrase)
        return [phrase for phrases in self._done.values() for phrase in phrases]

    def _offer(self, phrase: Phrase) -> None:
        if phrase.score > HOPELESS:
            heapq.heappush(self._agenda, (phrase.covered.bit_count(), -phrase.score, next(self._order), phrase))

    def _admit(self, phrase: Phrase) -> bool:
        cell = phrase.covered, type(phrase.meaning)
        is_behind = phrase.score < self._best.setdefault(cell, phrase.score) - BEAM_MARGIN
        if is_behind or self._kept[cell] >= self._beam or (phrase.covered, phrase.meaning) in self._seen:
            return False
        self._seen.add((phrase.covered, phrase.meaning))
        self._kept[cell] += 1
        return True

    def _grow(self, phrase: Phrase) -> Iterator[Phrase]:
        kind = type(phrase.meaning)
        for raising in RAISING.get(kind, ()):
            for made in raising(phrase.meaning, phrase, self._pieces):
                yield self._phrase(made, 0, phrase)
        for other_kind, others in self._done.items():
            if (kind, other_kind) in JOINING or (other_kind, kind) in JOINING:
                for other in others:
                    if not other.covered & phrase.covered:
                        yield from self._join(phrase, other)

    def _join(self, one: Phrase, other: Phrase) -> Iterator[Phrase]:
        left, right = (one, other) if one.start < other.start else (other, one)
        nested = right.start < left.end
        gap = 0 if nested else bits(Span(left.end, right.start))
        skipped = (gap & self._pieces.content & self._word_starts).bit_count()
        if gap & self._pieces.barriers or skipped > WIDEST_GAP or (nested and (right.end > left.end or right.mentions)):
            return
        for first, second in ((left, right), (right, left)):
            for rule in JOINING.get((type(first.meaning), type(second.meaning)), ()):
                if (nested and rule not in FILLING) or (gap & self._alternatives and rule not in COORDINATING):
                    continue
                for made in rule(first.meaning, second.meaning, Pair(self._pieces, first, second)):
                    yield self._phrase(made, skipped, left, right)

    def _phrase(self, made: Made, skipped: int, *parts: Phrase) -> Phrase:
        own = tuple(signal for signal in (*made.signals.items(), ("skipped_words", skipped)) if signal[1])
        covered, signals, score, mentions = made.also_covers, own, self._pieces.weights.score(own), ()
        for part in parts:
            covered |= part.covered
            signals += part.signals
            score += part.score
            mentions += part.mentions  # type: ignore[assignment]
        start, end = (covered & -covered).bit_length() - 1, covered.bit_length()
        return Phrase(made.meaning, covered, start, end, signals, score, mentions)
