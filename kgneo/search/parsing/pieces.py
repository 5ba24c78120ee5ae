"""Find all that each span of a question may mean. Pieces may overlap: the chart chooses among them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from kgneo.language.inflection import lemma, phrase_key, root
from kgneo.language.lexicon import lexicon
from kgneo.language.quantities import CURRENCIES, UNITS
from kgneo.language.words import STOP_WORDS, spell_out
from kgneo.linking.candidates import Candidate
from kgneo.linking.linking import Reading, rank
from kgneo.linking.matching import EXACT, INFLECTED, PART
from kgneo.linking.question import Span, Word
from kgneo.plans import terms
from kgneo.plans.plan import Attribute, Entities, FactTest, OfType, Operator, Passes, Test
from kgneo.plans.schema import UNTYPED
from kgneo.search.parsing.degrees import find_degrees
from kgneo.search.parsing.function_words import FUNCTION_WORDS
from kgneo.search.parsing.grounding import Ground, types_of
from kgneo.search.parsing.literals import Limit, Literal, find_literals
from kgneo.search.parsing.operators import Marker, english
from kgneo.search.parsing.phrases import Graded, Group, Link, Meaning, Phrase, Property, Role, Signals, Text, bits
from kgneo.search.parsing.senses import FIRM_SOURCES, Sense, Term
from kgneo.search.parsing.sentence import Sentence
from kgneo.search.parsing.signals import Weights
from kgneo.search.parsing.vocabulary import Vocabulary
from kgneo.store.connection import Store
from kgneo.store.relations import isa_relations

LONGEST_WORDING = 10
NAMESAKES = 4
# A link score of 0 is "as likely as no link". Below this a mention is no piece, unless it spells a name.
WEAKEST_LINK = -3.5
SURE_LINK = 1.0
RIVAL_MARGIN = 4.0
# From this score on, a short form is as good as the name.
SUREST_LINK = 3.0
# The markers that the grammar joins with a phrase. `finishing` sees to the others.
JOINED_MARKERS = (Marker.NOT, Marker.FORBID)
BINDING_MARKERS = (*JOINED_MARKERS, Marker.OR, Marker.MEAN, Marker.COMMONEST, Marker.BEYOND, Marker.SAME)
_TEXT_OPERATORS: dict[Operator, re.Pattern[str]] = {
    "starts with": re.compile(english(r"(?:start|begin)\w* with") + r"(?: the)?(?: letter| word)?\W*$|以\W*$"),
    "ends with": re.compile(english(r"end\w* (?:with|in)") + r"(?: the)?(?: letter| word)?\W*$"),
    "contains": re.compile(
        english(r"(?:contain|includ|mention|featur)\w*(?: the)?(?: word| phrase| text| term)?|the (?:word|phrase)")
        + r"\W*$|(?:包含|含有?|提到|带有?)\W*$"
    ),
    "=": re.compile(english(r"stat\w+|say\w*|reading|equal to") + r"\W*$"),
}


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
        # The spans that name a relation which this graph lacks, and each with its wording.
        self.lacking: list[Span] = []
        self._sure_names: list[Span] = []
        self._add_mentions()
        self._add_wordings()
        self._add_operators()
        self._add_guesses()

    def add(self, meaning: Meaning, span: Span, signals: Signals, mention: Candidate | None = None) -> None:
        cuts = sum(edge not in self.question.boundaries and not self._ends_in_particle(edge) for edge in span)
        splits_name = mention is None and any(
            span.overlaps(name) and not name.inside(span) for name in self._sure_names
        )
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

    def _ends_in_particle(self, edge: int) -> bool:
        """Whether the word that an edge cuts has only a function word on one side, as 演过 has."""
        word = next(word for word in self.question.words if word.span.start < edge < word.span.end)
        sides = Span(word.span.start, edge), Span(edge, word.span.end)
        return any(self.question.key(side) in FUNCTION_WORDS for side in sides)

    def _add_mentions(self) -> None:
        candidates = sorted(self.reading.candidates, key=rank)
        exact = {candidate.span for candidate in candidates if candidate.match.kind == EXACT}
        by_span: dict[Span, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            span, is_exact = candidate.span, candidate.match.kind == EXACT
            # Words that spell one name whole are no short form of another.
            if is_exact or (candidate.score > WEAKEST_LINK and not any(self._overrules(name, span) for name in exact)):
                by_span[span].append(candidate)
        for span, rivals in by_span.items():
            only_function_words = all(
                word.text in STOP_WORDS for word in self.question.words if word.span.overlaps(span)
            )
            if only_function_words and rivals[0].score < 0:
                continue
            if (
                rivals[0].score > SURE_LINK
                and rivals[0] in self.reading.chosen
                and not rivals[0].features.get("schema_word")
            ):
                self.barriers |= bits(span)
            if (
                rivals[0].score > SURE_LINK
                and rivals[0] in self.reading.chosen
                and len(self.question.words_in(span)) > 1
            ):
                self._sure_names.append(span)
            best = max(other.score for other in candidates if other.span.overlaps(span))
            for candidate in rivals[:NAMESAKES]:
                if candidate.score > best - RIVAL_MARGIN or (candidate is rivals[0] and not self.vocabulary.is_open):
                    self._add_mention(candidate, rivals, exact)

    def _overrules(self, exact: Span, inexact: Span) -> bool:
        """糖尿病挂 is 糖尿病 and a verb, and no typo of 糖尿病足."""
        if inexact == exact or inexact.inside(exact):
            return True
        is_most = 2 * (exact.end - exact.start) > inexact.end - inexact.start
        return exact.inside(inexact) and is_most and self.question.han[exact.start]

    def _add_mention(self, candidate: Candidate, rivals: list[Candidate], exact: set[Span]) -> None:
        entity, kind = self.reading.entities[candidate.id], candidate.match.kind
        inside_name = any(map(candidate.span.inside, exact))
        over_names = any(span.inside(candidate.span) for span in exact)
        signals = {
            "mention": 1,
            "link_score": max(min(candidate.score, 8), 0) / 4,
            "weak_link": min(max(-candidate.score, 0), 8) / 4,
            "behind_namesake": min(rivals[0].score - candidate.score, 8) / 2,
            "alias_of_a_name": candidate.match.name.alias and any(not rival.match.name.alias for rival in rivals),
            "inexact_name": 0 if kind in (EXACT, INFLECTED) else min(max(1 - candidate.score / SUREST_LINK, 0.1), 1),
            "shared_part": kind == PART and len(rivals) > 1,
            "inside_title": any(candidate.span.inside(title) for title in self.sentence.titles),
            "inside_name": inside_name,
            "inexact_over_names": over_names and kind != EXACT,
        }
        group = Group(Entities((candidate.id,)), types_of(entity), Role.NAME, candidate.span.start)
        self.add(group, candidate.span, signals, candidate)
        if any(slot.inverse and slot.relation in isa_relations(self.store) for slot in entity.counts):
            concept = self._with_subtypes(entity.entity.name(self.question.language), (candidate.id,))
            slots = [slot for slot in entity.counts if slot.inverse and slot.relation in isa_relations(self.store)]
            if concept and not concept.types:
                noun = Group(concept, self.ground.far_types(*slots), Role.NOUN, candidate.span.start)
                self.add(noun, candidate.span, signals | {"concept": 1}, candidate)

    def _with_subtypes(self, name: str, concepts: tuple[str, ...]) -> OfType | None:
        key = ("subtypes", name, concepts)
        return self.store.live.value(key, lambda: terms.with_subtypes(self.store, name, list(concepts)))

    def _spans(self) -> Iterator[tuple[Span, str]]:
        tokens = self.question.tokens
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + LONGEST_WORDING, len(tokens)) + 1):
                span = Span(start, end)
                edges = [edge for edge in span if edge not in self.question.boundaries]
                if end - start > 1 or all(map(self._ends_in_particle, edges)):
                    yield span, phrase_key(tokens[start:end])

    def _add_wordings(self) -> None:
        vocabulary = self.vocabulary
        values: list[tuple[Term, str, Span]] = []
        for span, wording in self._spans():
            senses = list(vocabulary.senses.get(wording, ()))
            if span.end - span.start == 1:
                by_root = vocabulary.roots.get(root(self.question.tokens[span.start]), ())
                senses += [
                    sense
                    for sense in by_root
                    if not any(sense.term == other.term and other.source != "loose" for other in senses)
                ]
            if all(token in STOP_WORDS for token in self.question.tokens[span.start : span.end]):
                is_idle = any(word.start == span.end for word in self.sentence.question_words)  # The 有 of 有哪些.
                senses = [
                    sense for sense in senses if sense.source == "name" or (sense.source != "part" and not is_idle)
                ]
            senses = self._of_this_form(senses, span)
            self.add_senses(senses, span)
            kind = None if self.question.key(span) in STOP_WORDS else vocabulary.kinds.get(wording)
            if kind:
                members = self._with_subtypes(spell_out(kind.types[0]).lower(), kind.types)
                if members:
                    noun = Group(members, frozenset(members.types), Role.NOUN, span.start)
                    self.add(noun, span, {"kind": 1, f"kind_{kind.source}": kind.source in ("loose", "part")})
            values += [(term, text, span) for term, text in vocabulary.values.get(wording, ())[:NAMESAKES]]
            if forbidden := vocabulary.forbidden.get(wording):
                self._add_forbidden(forbidden, span)
            self._add_chains(wording, span)
            if not senses and not kind and any(not listed.loose for _, listed in lexicon().senses(wording)):
                self.lacking.append(span)
        self._add_values(values)

    def _of_this_form(self, senses: list[Sense], span: Span) -> list[Sense]:
        """ "Manage" and "manager" have one stem, but "manage" is no noun."""
        word = self.question.key(span)
        if not word.isascii() or span.end - span.start > 1 or not self.vocabulary.nouns.isdisjoint((word, word[:-1])):
            return senses
        verbs = {sense.term for sense in senses if sense.is_verb}
        return [sense for sense in senses if sense.is_verb or sense.term not in verbs]

    def _add_values(self, values: list[tuple[Term, str, Span]]) -> None:
        """Among hundreds of attributes, nearly any word is a value of one. There, the question must name it too."""
        properties = (phrase.meaning for phrase in self.phrases if isinstance(phrase.meaning, Property))
        named = {sense.term for word in properties for sense in word.senses if sense.source in FIRM_SOURCES}
        for term, text, span in values:
            if term in named or not self.vocabulary.is_open:
                self._add_value(term, text, span)
        for (term, _, first), (other, _, second) in combinations(values, 2):
            # "Is it red or blue" asks for the colour.
            connective = self.sentence.between(first.end, max(first.end, second.start)).strip("的 ,")
            if term == other and (connective == "还是" or (connective == "or" and self.sentence.is_yes_or_no)):
                self.add_senses(
                    [Sense(term, "name", is_question=True)], Span(first.start, second.end), {"alternatives": 1}
                )

    def add_senses(self, senses: list[Sense], span: Span, signals: Signals | None = None) -> None:
        if relations := tuple(sense for sense in senses if sense.term.is_relation):
            self.add(Link(relations, span), span, signals or {})
        if properties := tuple(sense for sense in senses if not sense.term.is_relation):
            self.add(Property(properties), span, signals or {})

    def _add_guesses(self) -> None:
        for word in self.unknown_words():
            if any(word.span.overlaps(span) for span in self.lacking):
                continue
            is_han = self.question.han[word.span.start]
            touches_name = any(phrase.mentions and phrase.end == word.span.start for phrase in self.phrases)
            signals = {
                "guess_by_characters": is_han,
                "guess_after_name": touches_name and not self.question.gap(word.span.start).strip(),
            }
            self.add_senses(self.vocabulary.guesses(word.text), word.span, signals)

    def unknown_words(self) -> list[Word]:
        """The words with a meaning that no piece has whole."""
        return [
            word
            for word in self.question.words
            if bits(word.span) & self.content
            and not bits(word.span) & self.binding
            and not any(phrase.covered & bits(word.span) == bits(word.span) for phrase in self.phrases)
        ]

    def _add_value(self, term: Term, text: str, span: Span) -> None:
        if self.question.key(span) in FUNCTION_WORDS:
            return
        signals = {"value": 1, "short_value": len(self.question.key(span)) < 2}
        if term.of_relation:
            relation = Sense(Term(term.of_relation, is_relation=True), "name", is_verb=True, by_head=True)
            self.add(Link((relation,), None, (FactTest(term.name, Test("=", text)),)), span, signals)
        else:
            types = frozenset(self.vocabulary.profile(term).types)
            self.add(Group(Passes(Attribute(term.name), Test("=", text)), types, Role.MODIFIER), span, signals)

    def _add_forbidden(self, senses: list[Sense], verb: Span) -> None:
        """不宜吃 asks for 忌吃."""
        for marker, span in self.markers:
            between = self.question.tokens[span.end : verb.start]
            if marker in JOINED_MARKERS and span.end <= verb.start and len(between) <= 1:
                self.add(Link(tuple(senses), verb), Span(span.start, verb.end), {"forbidding": 1})

    def _add_chains(self, wording: str, span: Span) -> None:
        for steps in self.vocabulary.chains(wording):
            ways = tuple(
                tuple(Sense(Term(slot.relation, is_relation=True), "lexicon", by_head=slot.inverse) for slot in slots)
                for slots in steps
            )
            self.add(Link(ways[0], span, onward=ways[1:]), span, {})

    def _add_operators(self) -> None:
        for marker, span in self.markers:
            if marker in JOINED_MARKERS:
                self.add(marker, span, {})
            if marker in BINDING_MARKERS and not self._is_inside_word(span):
                self._bind(span, barrier=marker in JOINED_MARKERS)
            if marker is Marker.COUNT:
                self._add_asked_unit(span.end)
        for literal, span in find_literals(self.sentence, self.vocabulary.units):
            self.add(literal, span, {})
            is_article = isinstance(literal, Literal) and not literal.compares and literal.tests[0].operand == 1
            if not is_article and not self._is_inside_word(span) and not self._counts_the_answer(literal, span):
                self._bind(span, barrier=isinstance(literal, Literal))
        for degree, span in find_degrees(self.sentence):
            if any(
                isinstance(phrase.meaning, Literal | Limit) and phrase.covered & bits(span) == bits(span)
                for phrase in self.phrases
            ):
                continue
            if self.question.typed(span)[0].isupper() and any(
                link.span.end == span.start for link in self.reading.chosen
            ):
                continue  # The Max of "X2 Pro Max" is part of a name.
            self.add(Graded(degree), span, {})
            if degree.grade != "asking" and not self._is_inside_word(span):
                self._bind(span)
        for text, span in self.sentence.quotations():
            self._add_quotation(text, span)

    def _add_asked_unit(self, start: int) -> None:
        """ "How many minutes" asks for an attribute that is a length of time."""
        vocabulary = self.vocabulary
        for span in (Span(start, end) for end in range(start + 1, min(start + 3, len(self.question.tokens)) + 1)):
            word = self.question.key(span)
            dimensions = CURRENCIES if word == "钱" else [UNITS[word].dimension] if word in UNITS else []
            terms = [term for term in vocabulary.ordered_terms if vocabulary.profile(term).unit.dimension in dimensions]
            terms += sorted(vocabulary.units.get(lemma(word), ()), key=str)
            self.add_senses([Sense(term, "loose", is_question=True) for term in dict.fromkeys(terms)], span)

    def _add_quotation(self, text: str, span: Span) -> None:
        before = self.sentence.between(0, span.start)
        for operator, pattern in _TEXT_OPERATORS.items():
            if lead := pattern.search(before):
                self.add(Text(text, operator), Span(self.sentence.span(*lead.span()).start, span.end), {})
                break
        else:
            self.add(Text(text, "="), span, {})
        self._bind(span)

    def _bind(self, span: Span, barrier: bool = True) -> None:
        self.binding |= bits(span)
        self.barriers |= bits(span) if barrier else 0

    def _is_inside_word(self, span: Span) -> bool:
        """非 in 非洲 negates nothing, but 不 and 最 keep their force at the start of a word."""
        if span.start not in self.question.boundaries:
            return True
        return span.end not in self.question.boundaries and self.question.tokens[span.start] not in "不没最忌禁"

    def _counts_the_answer(self, literal: object, span: Span) -> bool:
        """In 哪三个 the number only says how many the asker expects."""
        after_question_word = any(word.end == span.start for word in self.sentence.determiners)
        return isinstance(literal, Literal) and not literal.compares and literal.counts and after_question_word
