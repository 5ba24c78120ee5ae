"""The words that a plan leaves unused, and the signals that say how much each of them matters."""

import re
from collections import defaultdict
from typing import NamedTuple

from kgneo.language import vectors
from kgneo.language.fold import words
from kgneo.language.inflection import is_past, lemma
from kgneo.language.lexicon import lexicon
from kgneo.language.words import stem
from kgneo.linking.knowledge import PATH, knowledge, slot_key
from kgneo.linking.question import Span, Word
from kgneo.linking.slot_features import profile
from kgneo.plans.plan import Attribute, FactValue, OfType, Plan, Step, walk
from kgneo.search.parsing.function_words import FUNCTION_WORDS, LIGHT_VERBS
from kgneo.search.parsing.grounding import types_of
from kgneo.search.parsing.operators import english
from kgneo.search.parsing.phrases import Group, Link, Phrase, Property, Role, Values, bits
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.parsing.senses import FIRM_SOURCES
from kgneo.store.neighbourhood import Slot

# The nearness of two words' vectors at which one starts to account for the other, and at which it does so fully.
SOMEWHAT_NEAR, NEAR = 0.3, 0.85
# A word that a plan accounts for less than this is reported as unused.
ACCOUNTED = 0.5
# A word that `train search` gave this much weight for a slot is a name of it.
LEARNT_WEIGHT = 0.5
_UNNAMED = ("unnamed", "unnamed_attribute", "unnamed_fact_value", "paraphrase", "instances")
_OWNED = re.compile(r"(?:的|'s|s')$")
_RELATING = re.compile(english("by|of|with|in|from|for|s") + "|的")
_SUBTITLE = re.compile(r" ?[:–-]? ?(?:(?:the|an?|of|and the) )?")
_APPOSITION = re.compile("[这那该]一?[个位部本种家条首张门款座所支项道些]?$")


class Unused(NamedTuple):
    """`words` are those that matter. A plan that leaves a `binding` one, such as "not" or a number, is ruled out."""

    signals: dict[str, float]
    words: list[Word]
    binding: bool


class Leftovers:
    def __init__(self, pieces: Pieces, framing: frozenset[str]) -> None:
        self._pieces, self._question, self._framing = pieces, pieces.question, framing
        self._known = knowledge(pieces.store)
        self._words: dict[int, list[Word]] = {}
        self._nearness: dict[tuple[str, Slot], tuple[float, float]] = {}

    def words(self, covered: int) -> list[Word]:
        """The words with a meaning that lie outside some tokens. What remains of a word that was cut is one too."""
        if covered not in self._words:
            free = self._pieces.content & ~covered
            runs = (Span(*match.span()) for match in re.finditer("1+", f"{free:b}"[::-1]))
            words = (word for run in runs for word in self._question.words_in(run))
            self._words[covered] = [
                word
                for word in words
                if word.text not in FUNCTION_WORDS
                or bits(word.span) & self._pieces.binding
                or word.span in self._pieces.sentence.main_verbs
            ]
        return self._words[covered]

    def of(self, plan: Plan, phrase: Phrase, covered: int, paraphrased: Slot | None = None) -> Unused:
        """With `paraphrased`, the plan ends in a slot that the unused words are taken to ask for."""
        signals: dict[str, float] = defaultdict(float)
        reported, binding = [], False
        slots = _slots(plan)
        for word in self.words(covered):
            by_name, by_values = (
                max(near) for near in zip((0, 0), *(self._near(word.text, slot) for slot in slots), strict=True)
            )
            accounted = max(by_name, by_values, self._is_in_own_text(word, phrase))
            if bits(word.span) & self._pieces.binding:
                is_named = any(
                    word.text in name.lower()
                    for slot in slots
                    for name in self._known.relations.wordings(slot.relation)
                )
                binding |= not is_named
                accounted = float(is_named)
            says_paraphrase = paraphrased is not None and self._near(word.text, paraphrased)[0] > NEAR
            for name, value in (
                {} if says_paraphrase else self._signals(word, plan, phrase, slots, 1 - accounted)
            ).items():
                signals[name] += value
            signals["unused_word"] += 1
            signals["not_by_name"] += 1 - by_name
            if paraphrased and word.text in self._known.cues(paraphrased):
                signals["led_up_to"] = 1
            if paraphrased:
                signals["paraphrase_near"] = max(signals["paraphrase_near"], self._near(word.text, paraphrased)[0])
            if accounted < ACCOUNTED and word.text not in self._framing and lemma(word.text) not in LIGHT_VERBS:
                reported.append(word)
        if paraphrased:
            signals["paraphrase_unused"] = sum(signals[name] for name in ("unused_noun", "unused_verb", "unused_other"))
        return Unused(signals, reported, binding)

    def _signals(self, word: Word, plan: Plan, phrase: Phrase, slots: list[Slot], doubt: float) -> dict[str, float]:
        pieces, sentence, span = self._pieces, self._pieces.sentence, word.span
        meanings = [piece for piece in pieces.phrases if piece.covered & bits(span) == bits(span)]
        senses = [
            sense
            for piece in meanings
            if isinstance(piece.meaning, Link | Property)
            for sense in piece.meaning.senses
            if sense.source != "guess"
        ]
        is_owned = bool(_OWNED.search(sentence.before(span.start))) or sentence.after(span.end).startswith("of ")
        if any(sense.term.name in (slot.relation for slot in slots) for sense in senses):
            is_step = any(sense.source != "part" and sense.term.is_relation and not sense.is_verb for sense in senses)
            is_reversible = any(self._pieces.ground.schema.relation(slot.relation).reversible for slot in slots)
            return {"unused_repeat": 1, "unused_second_step": is_owned and is_step and is_reversible}
        if word.text in self._framing:
            return {"unused_framing": 1}
        has_unnamed = any(name in _UNNAMED for name, _ in phrase.signals)
        if lemma(word.text) in LIGHT_VERBS:
            is_named_elsewhere = any(sense.source in FIRM_SOURCES for sense in senses)
            return {"unused_light": 1, "unused_light_alone": not has_unnamed, "unused_relation": is_named_elsewhere}
        groups = [piece for piece in meanings if isinstance(piece.meaning, Group)]
        if any(self._is_implied(piece.meaning, plan, phrase) for piece in groups if isinstance(piece.meaning, Group)):
            return {"unused_implied_kind": 1}
        touches_name = {
            side: any(
                mention.span[1 - side] == span[side] and not self._question.gap(span[side]).strip(" -:：·")
                for mention in phrase.mentions
            )
            for side in (0, 1)
        }
        lacking = any(
            span.start >= other.start and span.end <= other.end and not bits(other) & phrase.covered
            for other in pieces.lacking
        )
        follows_question_word = any(
            word.end <= span.start and sentence.is_attached(word.end, span.start) for word in sentence.determiners
        )
        is_last = not pieces.content >> span.end
        traits = {
            f"unused_{self._part_of_speech(word)}": True,
            "unused_for_unnamed": has_unnamed and self._part_of_speech(word) != "noun" and not lacking,
            "unused_with_one_way": has_unnamed
            and not any(name in ("paraphrase", "unnamed_among_several") for name, _ in phrase.signals),
            "unused_ends_in_kind": self._question.han[span.start] and self._ends_in_kind(word, phrase),
            "unused_character": len(word.text) == 1,
            "unused_rare": vectors.rarity(word.text) / vectors.RAREST,
            "unused_before_name": touches_name[1],
            "unused_narrowing_name": self._narrows_name(word, phrase),
            "unused_after_name": touches_name[0] and self._part_of_speech(word) != "verb",
            "unused_subtitle": any(
                _SUBTITLE.fullmatch(sentence.between(mention.span.end, span.start))
                for mention in phrase.mentions
                if mention.span.end <= span.start
            )
            and self._question.typed(span)[:1].isupper(),
            "unused_before_term": bool(phrase.covered >> span.end & 1)
            and not touches_name[1]
            and self._part_of_speech(word) != "verb",
            "unused_aside": self._is_aside(span, phrase),
            "unused_without_name": not phrase.mentions and not self._is_aside(span, phrase),
            "unused_apposition": bool(_APPOSITION.search(sentence.before(span.start))),
            "unused_trailing": is_last
            and is_owned
            and sentence.question_word_between(0, span.start)
            and self._question.han[span.start],
            "unused_focus": follows_question_word,
            "unused_owned": is_owned and not (is_last and sentence.question_word_between(phrase.start, span.start)),
            "unused_lacking": lacking,
            "unused_lacking_owned": lacking and (is_owned or follows_question_word),
            "unused_relation": any(sense.source in FIRM_SOURCES for sense in senses),
            "unused_loose_relation": bool(senses),
            "unused_kind": any(piece.meaning.role is Role.NOUN for piece in groups if isinstance(piece.meaning, Group)),
            "unused_known_kind": bool(lexicon().kinds(lemma(word.text))),
            "unused_value": any(name == "value" for piece in meanings for name, _ in piece.signals),
            "unused_name": any(piece.mentions for piece in groups),
            "unused_sure_name": bool(bits(span) & pieces.barriers),
            "unused_proper": vectors.is_proper(word.text)
            or (span.start > 0 and self._question.typed(span)[:1].isupper()),
        }
        return {name: doubt * value for name, value in traits.items() if value}

    def _is_implied(self, kind: Group, plan: Plan, phrase: Phrase) -> bool:
        """Whether a noun names the type of something that the plan passes through anyway."""
        if not isinstance(kind.members, OfType):
            return False
        entities = self._pieces.reading.entities
        if any(not kind.types.isdisjoint(types_of(entities[mention.id])) for mention in phrase.mentions):
            return False
        schema = self._pieces.ground.schema
        ends = [schema.far_types(slot) for part in walk(plan) if isinstance(part, Step) for slot in part.slots[:1]]
        return any(shares.get(name, 0) > 0.9 for shares in ends for name in kind.types)

    def _is_aside(self, word: Span, phrase: Phrase) -> bool:
        """Whether a word stands in a clause of its own, which neither the plan nor a question word is in."""
        sentence = self._pieces.sentence
        asking = {sentence.clause(span.start) for span in sentence.question_words}
        return sentence.clause(word.start) not in {
            *asking,
            *range(sentence.clause(phrase.start), sentence.clause(phrase.end - 1) + 1),
        }

    def _narrows_name(self, word: Word, phrase: Phrase) -> bool:
        """In 新冠肺炎, 孕妇感冒 and 二手的X, the name is not all that is meant. In 电影红楼梦 it is."""
        after = (mention.span.start for mention in phrase.mentions if mention.span.start >= word.span.end)
        gaps = {self._pieces.sentence.between(word.span.end, start) for start in after}
        is_kind = any(not noun.loose and kind.sort != "person" for kind, noun in lexicon().kinds(lemma(word.text)))
        is_noun = self._question.han[word.span.start] and self._part_of_speech(word) == "noun"
        return "的" in gaps or ("" in gaps and is_noun and not is_kind)

    def _ends_in_kind(self, word: Word, phrase: Phrase) -> bool:
        """A Chinese compound ends in what it is a kind of: 拿手菜 is a 菜."""
        group = phrase.meaning.group if isinstance(phrase.meaning, Values) else phrase.meaning
        kinds = (self._pieces.vocabulary.kinds.get(word.text[start:]) for start in range(1, len(word.text)))
        return isinstance(group, Group) and any(kind and not group.types.isdisjoint(kind.types) for kind in kinds)

    def _part_of_speech(self, word: Word) -> str:
        if self._question.han[word.span.start]:
            import rjieba

            tag = rjieba.tag(word.text)[0][1]
            return "verb" if tag in ("v", "p") else "noun" if tag.startswith(("n", "vn", "j")) else "other"
        forms = {wording.form for _, wording in lexicon().senses(lemma(word.text))}
        if is_past(word.text) or word.text.endswith("ing") or forms == {"verb"}:
            return "verb"
        return "noun" if "noun" in forms or lexicon().kinds(lemma(word.text)) else "other"

    def _near(self, word: str, slot: Slot) -> tuple[float, float]:
        """How far a slot's names account for a word, and how far the words that go with its values do."""
        if (word, slot) not in self._nearness:
            wording = self._known.wording(slot)
            by_row = (self._known.similarities([word])[0][wording.places] * (wording.weights > 0)).max(1)
            scaled = ((by_row - SOMEWHAT_NEAR) / (NEAR - SOMEWHAT_NEAR)).clip(0, 1)
            learnt = self._known.learnt.get(slot_key(slot), {})
            taught = min(max(learnt.get(stem(part), 0) for part in words(word)) / LEARNT_WEIGHT, 1)
            self._nearness[word, slot] = max(float(scaled[: PATH + 1].max()), taught), float(scaled[PATH + 1 :].max())
        return self._nearness[word, slot]

    def _is_in_own_text(self, word: Word, phrase: Phrase) -> float:
        """In "the author Neil Gaiman", his own description says "author"."""
        for mention in phrase.mentions:
            first, second = sorted((word.span, mention.span))
            is_beside = second.start - first.end <= 2 and not _RELATING.search(
                self._pieces.sentence.between(first.end, second.start)
            )
            if is_beside and lemma(word.text) in profile(self._pieces.reading.entities[mention.id], self._known).stems:
                return ACCOUNTED + 0.25
        return 0.0


def _slots(plan: Plan) -> list[Slot]:
    """The relations, attributes and properties that a plan reads."""
    slots = []
    for part in walk(plan):
        if isinstance(part, Step):
            slots += [*part.slots, *part.also, *(Slot(fact.name, attribute=True) for fact in part.facts)]
        elif isinstance(part, Attribute | FactValue):
            slots.append(Slot(part.name, attribute=True))
    return list(dict.fromkeys(slots))
