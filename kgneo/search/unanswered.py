"""Say why a question got no answer, and what could be asked in its place."""

from collections.abc import Iterator

from kgneo.language.inflection import is_past, plural
from kgneo.language.messages import say, translate
from kgneo.language.relation_names import parse_name
from kgneo.language.words import spell_out
from kgneo.linking import linking
from kgneo.linking.knowledge import knowledge
from kgneo.linking.question import Span, Word
from kgneo.linking.slot_features import profile
from kgneo.plans.plan import Plan
from kgneo.plans.schema import UNTYPED
from kgneo.plans.sentences import Narrator
from kgneo.results import Result, Unanswered
from kgneo.search import answering
from kgneo.search.parsing.leftovers import Leftovers
from kgneo.search.parsing.phrases import bits
from kgneo.search.parsing.pieces import Pieces
from kgneo.search.understanding import Understanding
from kgneo.store import entities
from kgneo.store.neighbourhood import Neighbourhood, Slot, neighbourhoods

NEAR_QUESTIONS = 3
# Two readings make a question ambiguous if each is likelier than no answer.
LIKELY = 0.0


def unanswered(understood: Understanding, matches: list[Result]) -> Unanswered | None:
    """None for a name or some keywords, which ask nothing."""
    pieces = understood.pieces
    if not _asks_something(understood):
        return None
    language = pieces.question.language
    cause, why, unused = _explain(understood)
    near: list[str] = []
    # Wording a question may read the graph, so no more are worded than are shown.
    for question in _near_questions(pieces, matches):
        if question not in near:
            near.append(question)
        if len(near) == NEAR_QUESTIONS:
            break
    return Unanswered(cause, say("search.no_answer", language, why=why), unused, near)


def _asks_something(understood: Understanding) -> bool:
    pieces = understood.pieces
    names = sum(bits(link.span) for link in pieces.reading.chosen)
    beside_names = pieces.content & ~names
    sentence_words = sum(map(bits, set(pieces.sentence.question_words))) & ~names
    if names and not beside_names:
        return bool(sentence_words)
    has_term = any(phrase.covered & beside_names and not phrase.mentions for phrase in pieces.phrases)
    return (
        pieces.sentence.is_request
        or bool(pieces.binding & beside_names)
        or bool(names and (has_term or pieces.lacking))
    )


def _explain(understood: Understanding) -> tuple[str, str, list[str]]:
    pieces, best = understood.pieces, understood.best
    language = pieces.question.language
    if understood.refusal:
        return "too_costly", translate(understood.refusal.args[0], language), []
    if best and best.candidate.at_most and best.outcome.total > best.candidate.at_most and not best.candidate.unused:
        return "unranked", say("search.unranked", language, total=best.outcome.total, count=best.candidate.at_most), []
    if doubt := understood.permission_doubt:
        return doubt, say(f"search.permission_{doubt}", language), []
    if unused := _typed(pieces, _unused_words(understood)):
        listed = say("sentences.comma", language).join(unused)
        return "unused_words", say("search.unused_words", language, words=listed), unused
    if best and not best.outcome.supported and best.candidate.score > LIKELY:
        reading = Narrator(
            pieces.store, Plan(best.candidate.plan.members, best.candidate.plan.value), language
        ).reading()
        return "no_fact", say("search.no_fact", language, reading=reading), []
    rivals = [
        candidate for candidate in understood.candidates if candidate.score > LIKELY and not candidate.is_ruled_out
    ]
    readings = list(dict.fromkeys(Narrator(pieces.store, rival.plan, language).reading() for rival in rivals[:4]))
    if len(readings) > 1:
        return "ambiguous", say("search.ambiguous", language, first=readings[0], second=readings[1]), []
    cause = "unsure" if understood.candidates or pieces.reading.chosen else "no_entity"
    return cause, say(f"search.{cause}", language), []


def _unused_words(understood: Understanding) -> list[Word]:
    """Those of the reading that came nearest, or with no reading all; but names only if nothing else is to blame."""
    pieces = understood.pieces
    names = sum(bits(link.span) for link in pieces.reading.chosen)
    if not understood.candidates:
        return Leftovers(pieces, frozenset()).words(names)
    unused = max(understood.candidates, key=lambda candidate: candidate.score).unused
    return [word for word in unused if not bits(word.span) & names] or unused


def _typed(pieces: Pieces, words: list[Word]) -> list[str]:
    """Words as they were typed, with those that touch run together."""
    spans: list[Span] = []
    for word in words:
        if spans and spans[-1].end == word.span.start:
            spans[-1] = Span(spans[-1].start, word.span.end)
        else:
            spans.append(word.span)
    return [pieces.question.typed(span) for span in spans]


def _near_questions(pieces: Pieces, matches: list[Result]) -> Iterator[str]:
    """About the main link, the likeliest of its slots first; else about the best match; else about a type."""
    reading, known, language = pieces.reading, knowledge(pieces.store), pieces.question.language
    for options in answering.options(reading, known, linking.likeliest(reading, 1)):
        scores = dict(zip(options.slots, answering.scores(options, known, language).tolist(), strict=True))
        for slot in sorted(scores, key=lambda slot: -scores[slot]):
            yield question_about(pieces, reading.entities[options.subject.id], slot)
    for entity in neighbourhoods(pieces.store, [match.id for match in matches[:1]]).values():
        yield from (question_about(pieces, entity, slot) for slot in profile(entity, known).slots)
    types = {} if reading.chosen else pieces.vocabulary.schema.types
    for name in sorted(set(types) - {UNTYPED}, key=lambda name: (-types[name], name)):
        called = entities.names(pieces.store, [name], language).get(name, spell_out(name).lower())
        yield say("search.ask_count", language, kind=plural(called))


def question_about(pieces: Pieces, entity: Neighbourhood, slot: Slot) -> str:
    """A plain question for one slot of an entity."""
    language = pieces.question.language
    name = knowledge(pieces.store).relations.name(slot.relation, language).rpartition(": ")[2]
    shape, end = parse_name(name).shape, "head" if slot.inverse else "tail"
    key = f"ask_{end}_{shape}"
    if slot.attribute:
        key = "ask_when" if is_past(name) and " " not in name else "ask_tail_noun"
    elif key == "ask_head_verb" and pieces.vocabulary.sort_of(pieces.ground.far_types(slot), slot) == "person":
        key = "ask_who_verb"
    return say(f"search.{key}", language, entity=entity.entity.name(language), name=name)
