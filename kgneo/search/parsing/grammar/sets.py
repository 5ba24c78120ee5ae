"""Rules for and, or and not."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kgneo.plans.plan import EVERYTHING, Attribute, Entities, EntitySet, Not, OfType, Passes, Step, any_of, conjuncts
from kgneo.search.parsing.grammar.rules import Made, Pair, joins
from kgneo.search.parsing.grounding import ONLY_UNTYPED, Fit, shared_types
from kgneo.search.parsing.operators import Marker, english
from kgneo.search.parsing.phrases import Group, Link, Role, bits
from kgneo.store import naming
from kgneo.store.neighbourhood import Neighbourhood, Slot

_AND_WORD = english("and|as well as|plus") + "|[和与跟及、&+/]|以及|还有|又|并且?|且|同时"
_AND = re.compile(rf"^[ ,]*(?:{_AND_WORD})?(?: ?(?:the|an?|also|in|by|有))* *$")
_NEXT_CONNECTIVE = re.compile(english("and|(?P<either>or)") + "|[和与及]|(?P<han_either>或|还是)")
_ROLE_ORDER = (Role.CLAIM, Role.NAME, Role.NOUN, Role.MODIFIER)


@joins(Group, Group, fills=True)
def intersect(first: Group, second: Group, pair: Pair) -> Iterator[Made]:
    """ "Films" with "directed by Nolan"; "Nolan" with "directed Inception"."""
    types = shared_types(first.types, second.types)
    if not pair.in_order or types is None or (first.order and second.order) or (first.negated and second.negated):
        return
    head, other = sorted((first, second), key=lambda group: (group.negated, _ROLE_ORDER.index(group.role)))
    if other.role in (Role.NAME, Role.CLAIM) and not other.negated:
        return
    role, ground = head.role, pair.pieces.ground
    signals = {"two_nouns": head.role is other.role is Role.NOUN, "untyped_intersection": types == ONLY_UNTYPED}
    members = ground.intersection(head.members, Not(other.ranked) if other.negated else other.members)
    order = head.order if other.negated else head.order or other.order
    if head.role is Role.NAME:
        if _is_choice(head) and (other.order or pair.pieces.sentence.question_words):
            role = Role.NOUN
            signals["choice"] = True
        elif head.several:
            return  # A yes would have to hold for each of the names, and a plan only asks whether any fits.
        else:
            # "Is X the oldest film" ranks the films, and not X alone.
            role, members, order = Role.CLAIM, ground.intersection(head.members, other.ranked), None
    if role is Role.CLAIM:
        signals["unknown_claim"] = _lacks_attribute(head, other, pair)
    negation = pair.pieces.question.tokens[(pair.first if first.negated else pair.second).start]
    signals["without_as_except"] = other.negated and negation in ("without", "no", "没", "无")
    is_english = not pair.pieces.sentence.is_chinese
    signals["modifier_first"] = (
        is_english
        and first.role is Role.MODIFIER
        and second.role is Role.NOUN
        and bool(pair.gap.strip(" -"))
        and not first.order
    )
    yield Made(Group(members, head.types if other.negated else types, role, _head(head, other, pair), order), signals)


def _head(first: Group, second: Group, pair: Pair) -> int:
    """Of two nouns, the one after "which" is the head; else the first in English, and the last in Chinese."""
    sentence = pair.pieces.sentence
    if not first.role is second.role is Role.NOUN or sentence.follows_determiner(first.head):
        return first.head
    return second.head if sentence.follows_determiner(second.head) or sentence.is_chinese else first.head


def _is_choice(names: Group) -> bool:
    return isinstance(names.members, Entities) and len(names.members.ids) > 1


def _lacks_attribute(subject: Group, said: Group, pair: Pair) -> bool:
    """Of an attribute that an entity lacks, the graph can say neither yes nor no."""
    tested = (part.measure for part in conjuncts(said.members) if isinstance(part, Passes))
    slots = [Slot(measure.name, attribute=True) for measure in tested if isinstance(measure, Attribute)]
    return any(pair.pieces.ground.fit(subject, slot) is not Fit.PRESENT for slot in slots)


@joins(Group, Group)
def describe(name: Group, description: Group, pair: Pair) -> Iterator[Made]:
    """ "The film Inception"; "Nolan's Inception": the description must be true of the name, and then adds nothing."""
    if name.role is not Role.NAME or name.negated or description.negated or description.order or not pair.touching:
        return
    sentence = pair.pieces.sentence
    is_asked_for = description.role is Role.NOUN and sentence.follows_determiner(description.head)
    if is_asked_for or sentence.question_word_between(*pair.gap_span):
        return
    named = pair.pieces.ground.sample(name.members) or []
    if description.role is Role.NAME:
        others = pair.pieces.ground.sample(description.members) or []
        is_attached = pair.gap.strip() in ("", "'s", "'", ",", "的", "的《", "《", "by", "in", "from", "of")
        if is_attached and len(named) == len(others) == 1 and named[0].slots_to(others[0]):
            yield Made(name, {"described_by_name": 1})
    elif named and all(_holds(part, entity, pair) for part in conjuncts(description.members) for entity in named):
        yield Made(
            name,
            {
                "described": 1,
                "described_by_clause": description.role is Role.MODIFIER,
                "described_apart": bool(pair.gap.strip(" '\"《》这的个部本款位家首门道所座")),
            },
        )


def _holds(part: EntitySet, entity: Neighbourhood, pair: Pair) -> bool:
    if isinstance(part, OfType):
        return not set(part.types).isdisjoint(entity.entity.types)
    if isinstance(part, Passes) and isinstance(part.measure, Attribute) and part.test.operator == "=":
        return part.test.operand in naming.as_list(entity.entity.attributes.get(part.measure.name))
    if isinstance(part, Step) and not part.facts:
        back = part.slots[0].reversed()
        if part.source == EVERYTHING:
            return back in entity.counts
        sources = pair.pieces.ground.sample(part.source) if isinstance(part.source, Entities) else None
        return any(source.node in entity.end_sets.get(back, ()) for source in sources or ())
    return False


def _connective(pair: Pair) -> tuple[str, int] | None:
    """ "and" or "or", if one joins two phrases, and the tokens that say so. In a list, a comma means the next one."""
    gap = pair.gap_span
    for marker, span in pair.pieces.markers:
        if marker is Marker.OR and gap.start <= span.start and span.end <= gap.end:
            return ("or", bits(span)) if not bits(gap) & ~bits(span) & pair.pieces.content else None
    if not _AND.match(pair.gap):
        return None
    following = _NEXT_CONNECTIVE.search(pair.pieces.sentence.after(pair.second.end))
    is_either = following is not None and following.lastgroup is not None
    return ("or" if pair.gap.strip() in (",", "、") and is_either else "and"), 0


@joins(Group, Group, coordinates=True)
def coordinate(first: Group, second: Group, pair: Pair) -> Iterator[Made]:
    """ "Nolan or Cameron"; "Hanks and Ryan"; "made in 1999 or starring Hanks"."""
    connective = _connective(pair) if pair.in_order else None
    if connective is None or first.role is not second.role or first.role is Role.CLAIM:
        return
    if first.order or second.order or first.negated or second.negated:
        return
    word, covers = connective
    alike = shared_types(first.types, second.types) is not None
    types = first.types | second.types
    if isinstance(first.members, Entities) and isinstance(second.members, Entities):
        run_together = not pair.gap.strip()
        is_unsure = any(mention.score < 0 for mention in (*pair.first.mentions, *pair.second.mentions))
        if (
            not alike
            or second.several
            or set(first.members.ids) & set(second.members.ids)
            or (run_together and is_unsure)
        ):
            return
        several = (*(first.several or [first.members]), second.members) if word == "and" else ()
        members = Entities(first.members.ids + second.members.ids)
        names = Group(members, types, Role.NAME, first.head, several=several, run_together=run_together)
        yield Made(names, {"names_run_together": run_together}, covers)
    elif word == "or" or (pair.gap.strip() and _exclude_each_other(first, second)):
        signals = {"unlike_alternatives": not alike, "negation_of_one": isinstance(first.members, Not)}
        yield Made(Group(any_of([first.members, second.members]), types, first.role, first.head), signals, covers)


def _exclude_each_other(first: Group, second: Group) -> bool:
    """In "films and books" and "red and blue ones", "and" means either."""
    match first.members, second.members:
        case OfType(), OfType():
            return first.types.isdisjoint(second.types)
        case Passes(measure, test), Passes(other, other_test):
            return measure == other and test.operator == other_test.operator == "="
    return False


@joins(Link, Link, coordinates=True)
def coordinate_links(first: Link, second: Link, pair: Pair) -> Iterator[Made]:
    """ "Wrote and directed"; "acted in or produced"."""
    connective = _connective(pair) if pair.in_order and pair.gap.strip() else None
    if connective is None or first.word is None or second.word is None or second.others or second.negated:
        return
    word, covers = connective
    if not first.others or first.either == (word == "or"):
        joined = replace(first, word=second.word, others=(*first.others, second.senses), either=word == "or")
        yield Made(joined, {"term": 1, "coordinated_links": 1}, covers)


@joins(Marker, Group)
def negate(marker: Marker, group: Group, pair: Pair) -> Iterator[Made]:
    """ "Not directed by Nolan"; "without DiCaprio"."""
    closing = pair.pieces.question.tokens[pair.first.end - 1] == "外"
    if marker is not Marker.NOT or pair.in_order == closing or group.order or group.role is Role.CLAIM:
        return
    if closing and (group.negated or isinstance(group.members, Not)):
        yield Made(group, {})  # 除了…以外 negates once.
    elif group.role is Role.MODIFIER:
        yield Made(group.but(members=Not(group.members)), {"wide_negation": len(conjuncts(group.members)) > 1})
    elif not group.negated:
        yield Made(group.but(negated=True), {"negated_noun": group.role is Role.NOUN})


@joins(Marker, Link)
def negate_link(marker: Marker, link: Link, pair: Pair) -> Iterator[Made]:
    """ "Did not direct"."""
    if marker is Marker.NOT and pair.in_order and pair.touching and not link.negated:
        yield Made(replace(link, negated=True), {})
