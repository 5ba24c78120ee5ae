"""A question with all that each of its spans may mean. Pieces may overlap: the chart chooses among them."""

from functools import cached_property

from kgneo.linking.candidates import Candidate
from kgneo.linking.linking import Reading
from kgneo.linking.question import Span
from kgneo.plans import terms
from kgneo.plans.plan import OfType
from kgneo.plans.schema import UNTYPED
from kgneo.search.parsing.function_words import FUNCTION_WORDS
from kgneo.search.parsing.grounding import Ground
from kgneo.search.parsing.operators import Marker
from kgneo.search.parsing.phrases import Link, Meaning, Phrase, Property, Signals, bits
from kgneo.search.parsing.senses import FIRM_SOURCES, Sense
from kgneo.search.parsing.sentence import Sentence
from kgneo.search.parsing.signals import Weights
from kgneo.search.parsing.vocabulary import Vocabulary
from kgneo.store.connection import Store

NAMESAKES = 4
# The markers that the grammar joins with a phrase. `finishing` sees to the others.
JOINED_MARKERS = (Marker.NOT, Marker.FORBID)
BINDING_MARKERS = (*JOINED_MARKERS, Marker.OR, Marker.MEAN, Marker.COMMONEST, Marker.BEYOND, Marker.SAME)


class Pieces:
    """A question with its pieces, and what the grammar needs to know about both."""

    def __init__(self, store: Store, reading: Reading, vocabulary: Vocabulary, weights: Weights) -> None:
        self.store, self.reading, self.vocabulary, self.weights = store, reading, vocabulary, weights
        self.question, self.sentence = reading.question, Sentence(reading.question)
        self.ground = Ground(store, vocabulary.schema, vocabulary.transitive)
        self.markers = list(self.sentence.markers())
        self.phrases: list[Phrase] = []
        # The tokens that a plan must use; and those of them, with sure names, that no phrase may reach across.
        self.binding = self.barriers = 0
        # The spans that name a relation which this graph lacks.
        self.lacking: list[Span] = []
        # The names of several words that the linker is sure of.
        self.sure_names: list[Span] = []

    def add(self, meaning: Meaning, span: Span, signals: Signals, mention: Candidate | None = None) -> None:
        cuts = sum(edge not in self.question.boundaries and not self.ends_in_particle(edge) for edge in span)
        splits_name = mention is None and any(span.overlaps(name) and not name.inside(span) for name in self.sure_names)
        if splits_name and self.vocabulary.is_open and not self.is_untyped:
            return
        named = tuple(item for item in {**signals, "cuts_word": cuts, "splits_name": splits_name}.items() if item[1])
        mentions = (mention,) if mention else ()
        self.phrases.append(Phrase(meaning, bits(span), *span, named, self.weights.score(named), mentions, True))

    @property
    def is_untyped(self) -> bool:
        schema = self.ground.schema
        return schema.types.get(UNTYPED, 0) > schema.entities / 2

    def may_be_absent(self, sense: Sense) -> bool:
        """Whether a sense is sure enough to be read of entities that lack it, for an answer of "none" or "no".

        Where one thing has many names and nothing has a type, the entity more likely has it under another name.
        """
        if self.vocabulary.is_open and self.is_untyped:
            return sense.source == "name" and self.sentence.is_yes_or_no
        return sense.source in FIRM_SOURCES or (sense.source == "loose" and not self.vocabulary.is_open)

    def has(self, marker: Marker) -> bool:
        return any(found is marker for found, _ in self.markers)

    @cached_property
    def content(self) -> int:
        """The tokens that are no function words, question words or opening."""
        free = [word.span for word in self.question.words if word.text in FUNCTION_WORDS]
        free += self.sentence.openings + self.sentence.question_words + self.sentence.asking_words
        free += [span for marker, span in self.markers if marker not in BINDING_MARKERS]
        content = bits(Span(0, len(self.question.tokens)))
        for span in free:
            content &= ~bits(span)
        return content | self.binding | sum(map(bits, self.sentence.main_verbs))

    def ends_in_particle(self, edge: int) -> bool:
        """Whether the word that an edge cuts has only a function word on one side, as 演过 has."""
        word = next(word for word in self.question.words if word.span.start < edge < word.span.end)
        sides = Span(word.span.start, edge), Span(edge, word.span.end)
        return any(self.question.key(side) in FUNCTION_WORDS for side in sides)

    def with_subtypes(self, name: str, concepts: tuple[str, ...]) -> OfType | None:
        key = ("subtypes", name, concepts)
        return self.store.live.value(key, lambda: terms.with_subtypes(self.store, name, list(concepts)))

    def add_senses(self, senses: list[Sense], span: Span, signals: Signals | None = None) -> None:
        if relations := tuple(sense for sense in senses if sense.term.is_relation):
            self.add(Link(relations, span), span, signals or {})
        if properties := tuple(sense for sense in senses if not sense.term.is_relation):
            self.add(Property(properties), span, signals or {})
