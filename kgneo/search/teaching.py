"""Learn a graph's own wordings from questions that have only their answers.

The chains of relations that lead from a question's name to its answers are found in the graph. What the question's
known words leave of the chain must be what its unknown words say. A wording is learnt where that happens consistently,
and in the next round it is a known word. Words that are left over once the whole chain is said only frame a question.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from kgneo.language.inflection import phrase_key
from kgneo.linking import linking, resolve
from kgneo.linking.candidates import Candidate
from kgneo.linking.question import Question, Span
from kgneo.plans.plan import MOST_STEPS
from kgneo.search.answer_labels import AnsweredQuestion
from kgneo.search.parsing.finding import find_pieces
from kgneo.search.parsing.grammar.direction import asks_named_end
from kgneo.search.parsing.leftovers import Leftovers
from kgneo.search.parsing.phrases import Link, Property, bits
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import FIRM_SOURCES, Sense, Term
from kgneo.search.parsing.vocabulary import Vocabulary
from kgneo.store import naming, subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, Slot, neighbourhoods

Chain = tuple[Slot, ...]
MOST_ROUNDS = 6
# A chain is not followed on from more entities than this, and no more chains than this are followed on.
WIDEST_STEP = 20
MOST_CHAINS = 100
# A wording, or a framing word, must be seen this often, and be borne out by this share of the questions that have it.
LEAST_COUNT = 2
LEAST_SHARE = 0.7
# Unknown words with no more than this many function words between them may be one wording: "man or a woman".
WIDEST_GAP = 2


class Lesson(NamedTuple):
    """A question, the name that it starts from, and the chains that give its answers."""

    reading: linking.Reading
    mention: Candidate
    chains: list[Chain]


@dataclass
class Taught:
    """`wordings` are by `phrase_key`."""

    wordings: dict[str, list[Sense]] = field(default_factory=lambda: defaultdict(list))
    framing: set[str] = field(default_factory=set)


def lesson(store: Store, question: AnsweredQuestion) -> Lesson | None:
    reading = linking.read(store, Question(question.text))
    named = [neighbourhoods(store, resolve.named(store, answer)) for answer in question.answers]
    answers = [{entity.node for entity in namesakes.values()} for namesakes in named]
    for mention in linking.likeliest(reading, 2):
        if chains := list(_chains(store, reading.entities[mention.id], question, answers)):
            return Lesson(reading, mention, chains)
    return None


def _chains(store: Store, start: Neighbourhood, question: AnsweredQuestion, answers: list[set[int]]) -> Iterator[Chain]:
    frontier: dict[Chain, list[Neighbourhood]] = {(): [start]}
    for _ in range(MOST_STEPS):
        reached: dict[Chain, set[int]] = defaultdict(set)
        for chain, entities in frontier.items():
            for name in {name for entity in entities for name in entity.entity.attributes}:
                held = (naming.as_list(naming.native(entity.entity.attributes.get(name))) for entity in entities)
                if question.is_met_by([value for values in held for value in values]):
                    yield *chain, Slot(name, attribute=True)
            for entity in entities:
                for slot, ends in entity.ends.items():
                    reached[*chain, slot].update(ends)
        for chain, nodes in reached.items():
            if nodes <= set().union(*answers) and all(nodes & namesakes for namesakes in answers):
                yield chain
        narrow = [chain for chain, nodes in reached.items() if len(nodes) <= WIDEST_STEP and len(chain) < MOST_STEPS]
        by_node = subgraph.entities(store, {node for chain in narrow[:MOST_CHAINS] for node in reached[chain]})
        around = neighbourhoods(store, [entity.id for entity in by_node.values()])
        frontier = {chain: [around[by_node[node].id] for node in reached[chain]] for chain in narrow[:MOST_CHAINS]}


def teach(store: Store, vocabulary: Vocabulary, lessons: list[Lesson]) -> Taught:
    """`vocabulary` gains the wordings as they are learnt."""
    taught = Taught()
    for _ in range(MOST_ROUNDS):
        evidence = _Evidence()
        for number, each in enumerate(lessons):
            evidence.add(number, find_pieces(store, each.reading, vocabulary), each)
        learnt = list(evidence.wordings())
        for wording, sense in learnt:
            taught.wordings[wording].append(sense)
            vocabulary.add(wording, sense)
        taught.framing = evidence.framing()
        if not learnt:
            break
    return taught


class _Evidence:
    """What the questions' unknown words were seen to say. Each set holds the numbers of the questions."""

    def __init__(self) -> None:
        self._seen: dict[str, set[int]] = defaultdict(set)
        self._idle: dict[str, set[int]] = defaultdict(set)
        self._says: dict[tuple[str, Sense], set[int]] = defaultdict(set)

    def add(self, number: int, pieces: Pieces, lesson: Lesson) -> None:
        unsaid, covered = min((_align(pieces, lesson.mention, chain) for chain in lesson.chains), key=_misfit(pieces))
        words = Leftovers(pieces, frozenset()).words(covered)
        for word in words:
            self._seen[word.text].add(number)
            if not unsaid and not bits(word.span) & pieces.binding:
                self._idle[word.text].add(number)
        for span in _runs([word.span for word in words], covered):
            wording = phrase_key(pieces.question.tokens[span.start : span.end])
            self._seen[wording].add(number)
            # An operator alone, such as "or", is never a wording.
            for slot in unsaid if bits(span) & ~pieces.binding else ():
                self._says[wording, _sense(pieces, lesson.mention, span, slot)].add(number)

    def wordings(self) -> Iterator[tuple[str, Sense]]:
        """The commonest first, and of those the longest. One whose questions another explains waits for a round."""
        explained: set[int] = set()
        for wording, sense in sorted(self._says, key=lambda said: (-len(self._says[said]), -len(said[0]), str(said))):
            questions = self._says[wording, sense]
            if _is_borne_out(len(questions), len(self._seen[wording])) and 2 * len(questions & explained) < len(
                questions
            ):
                explained |= questions
                yield wording, sense

    def framing(self) -> set[str]:
        return {word for word, idle in self._idle.items() if _is_borne_out(len(idle), len(self._seen[word]))}


def _is_borne_out(count: int, seen: int) -> bool:
    return count >= LEAST_COUNT and count >= LEAST_SHARE * seen


def _align(pieces: Pieces, mention: Candidate, chain: Chain) -> tuple[list[Slot], int]:
    """The slots of a chain that no known word says, and the tokens of the name and of the words that say the others."""
    unsaid, covered = list(chain), bits(mention.span)
    for piece in sorted(pieces.phrases, key=lambda piece: piece.start - piece.end):
        if isinstance(piece.meaning, Link | Property) and not piece.covered & covered:
            names = [sense.term.name for sense in piece.meaning.senses if sense.source != "guess"]
            said = [slot for slot in unsaid if slot.relation in names]
            for slot in said[: 1 + len(piece.meaning.onward) if isinstance(piece.meaning, Link) else 1]:
                unsaid.remove(slot)
                covered |= piece.covered
    return unsaid, covered


def _misfit(pieces: Pieces) -> Callable[[tuple[list[Slot], int]], tuple[int, int, int]]:
    """The likeliest chain leaves the fewest known words, has a slot for each unknown one, and runs forwards."""
    known = 0
    for piece in pieces.phrases:
        if isinstance(piece.meaning, Link | Property) and any(
            sense.source in FIRM_SOURCES for sense in piece.meaning.senses
        ):
            known |= piece.covered & pieces.content

    def misfit(aligned: tuple[list[Slot], int]) -> tuple[int, int, int]:
        unsaid, covered = aligned
        runs = len(re.findall("1+", f"{pieces.content & ~covered:b}"))
        return (known & ~covered).bit_count(), abs(runs - len(unsaid)), sum(1 + slot.inverse for slot in unsaid)

    return misfit


def _runs(words: list[Span], covered: int) -> Iterator[Span]:
    """Each word, and each stretch of words that nothing known interrupts."""
    for at, first in enumerate(words):
        yield first
        for before, last in pairwise(words[at:]):
            if last.start - before.end > WIDEST_GAP or bits(Span(first.start, last.end)) & covered:
                break
            yield Span(first.start, last.end)


def _sense(pieces: Pieces, mention: Candidate, word: Span, slot: Slot) -> Sense:
    """The sense in which this question's grammar leads to a slot."""
    sense = Sense(Term(slot.relation, is_relation=not slot.attribute), "taught")
    by_head = not slot.attribute and slot.inverse == asks_named_end(pieces.sentence, word, sense, mention.span)
    return sense._replace(by_head=by_head)
