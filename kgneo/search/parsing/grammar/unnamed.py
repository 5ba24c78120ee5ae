"""Rules that follow a relation which the question does not name: the one that joins two kinds of thing."""

import math
import re
from collections.abc import Iterator

from kgneo.language.inflection import is_plural
from kgneo.plans.plan import (
    EVERYTHING,
    MOST_STEPS,
    EntitySet,
    Not,
    Step,
    all_of,
    chain_length,
)
from kgneo.search.parsing.grammar.rules import Made, Pair, joins, raises
from kgneo.search.parsing.grammar.steps import for_each
from kgneo.search.parsing.grounding import ONLY_UNTYPED, shared_types
from kgneo.search.parsing.operators import Marker, english
from kgneo.search.parsing.phrases import Group, Phrase, Role
from kgneo.search.parsing.pieces import Pieces
from kgneo.store.neighbourhood import Slot

# Of the relations that join two kinds, this many are tried.
UNNAMED_SLOTS = 5
Path = tuple[Slot, ...]
_COMPANY = re.compile(english("with|alongside") + "$|[和与跟同]$")
_INDEFINITE = re.compile(english("an?|which|what|many|all|any|some") + "$|(?:哪些|哪个|哪位|哪种|多少|几个|所有)$")


@joins(Group, Group, fills=True)
def relate(head: Group, other: Group, pair: Pair) -> Iterator[Made]:
    """ "Nolan films"; "films without DiCaprio": the relation is the one that joins those kinds of thing."""
    if head.negated or other.role in (Role.MODIFIER, Role.CLAIM) or head.types <= ONLY_UNTYPED:
        return
    if head.role in (Role.NAME, Role.CLAIM) and (other.role is not Role.NAME or not pair.in_order or head.several):
        return
    if (
        pair.pieces.vocabulary.is_open
        and (other.role is not Role.NAME or head.role is not Role.NOUN)
        and not pair.pieces.sentence.is_yes_or_no
    ):
        return  # Among hundreds of relations, some one joins any two kinds.
    ground = pair.pieces.ground
    role = Role.CLAIM if head.role is Role.NAME else head.role
    signals = {"unnamed_from_noun": other.role is Role.NOUN, "unnamed_to_modifier": head.role is Role.MODIFIER}
    signals |= {"head_misplaced": _is_misplaced(head, pair), "unnamed_to_name": role is Role.CLAIM}
    for path, more in unnamed_paths(other, head.types, pair.pieces):
        if chain_length(other.members) + len(path) > MOST_STEPS:
            continue

        def reached(source: EntitySet, path: tuple[Slot, ...] = path) -> EntitySet:
            for slot in path:
                source = ground.step(source, (slot,))
            return source

        for members, pooling in for_each(other, reached, pair.pieces):
            joined = ground.intersection(head.members, Not(members) if other.negated else members)
            types = head.types if other.negated else head.types & ground.far_types(path[-1])
            yield Made(head.but(members=joined, types=types, role=role, several=()), signals | more | pooling)


def _is_misplaced(head: Group, pair: Pair) -> bool:
    """The head comes first in "films by X", and last in "X's films" and X的电影."""
    sentence = pair.pieces.sentence
    if head.role is not Role.NOUN or sentence.follows_determiner(head.head):
        return False
    if sentence.is_chinese:
        return pair.in_order
    return pair.gap.strip() not in ("", "'s", "'", "-") if not pair.in_order else pair.gap.strip() in ("", "'s")


def unnamed_paths(source: Group, types: frozenset[str], pieces: Pieces) -> Iterator[tuple[Path, dict[str, float]]]:
    """The relations that lead from a group to some types; or, if none does, the pairs of relations."""
    ground, negative = pieces.ground, pieces.vocabulary.negative
    leading = {slot: share for slot, share in ground.schema.slots_to(types).items() if slot.relation not in negative}
    from_source = ground.schema.slots_to(source.types)
    possible = [slot for slot in leading if slot.reversed() in from_source]
    if source.role is not Role.NAME and len(possible) > UNNAMED_SLOTS:
        return
    present = ground.slots(source)
    direct = {slot: facts * leading[slot] for slot, facts in present.items() if slot in leading}
    same_kind = shared_types(source.types, types) is not None
    for slot in sorted(direct, key=lambda slot: -direct[slot])[:UNNAMED_SLOTS]:
        signals = {
            "unnamed": 1,
            "unnamed_minor": _minority(direct, slot),
            "unnamed_among_several": len(possible) > 1,
            "unnamed_same_kind": same_kind,
            "unnamed_stray": 1 - leading[slot],
        }
        yield (slot,), signals
    if not direct and len(possible) == 1:
        yield (possible[0],), {"unnamed": 1, "absent": 1, "unnamed_same_kind": same_kind}
    if not possible and not same_kind and source.role is Role.NAME and not pieces.vocabulary.is_open:
        paths = [
            (first, second)
            for first in present
            for second in ground.slots_of_types(ground.far_types(first))
            if second in leading and first.relation not in negative
        ]
        for path in paths if len(paths) <= UNNAMED_SLOTS else ():
            is_containment = all(slot.relation in pieces.vocabulary.transitive for slot in path)
            yield path, {"unnamed": 1, "unnamed_twice": not is_containment, "unnamed_among_several": len(paths) > 1}


def _minority(facts: dict[Slot, float], slot: Slot) -> float:
    """From 0 for a slot that has all of some facts, to 2 for one that has next to none."""
    return min(math.log(sum(facts.values()) / facts[slot]), 4) / 2


@raises(Group)
def instances(group: Group, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Physicists"; "a thriller": a name may stand for the things that it is the occupation or the genre of."""
    if group.role is not Role.NAME or not phrase.is_piece:
        return
    mention = phrase.mentions[0]
    last = pieces.question.tokens[phrase.end - 1]
    is_plural_form = is_plural(last) and last != mention.match.name.tokens[-1]
    is_type = any(
        piece.span == phrase.span and ("kind", 1) in piece.signals and not pieces.vocabulary.is_open
        for piece in pieces.phrases
    )
    if is_type:
        return
    is_counted = any(marker is Marker.COUNT and span.start == phrase.end for marker, span in pieces.markers)
    if is_plural_form or is_counted or _INDEFINITE.search(pieces.sentence.before(phrase.start)):
        slots = pieces.ground.slots(group)
        for slot in sorted(slots, key=lambda slot: -slots[slot])[:2]:
            noun = Group(Step(group.members, (slot,)), pieces.ground.far_types(slot), Role.NOUN, phrase.start)
            minor = _minority(slots, slot)
            yield Made(noun, {"instances": 1, "instances_of_plural": is_plural_form, "unnamed_minor": minor})


@raises(Group)
def fellows(group: Group, phrase: Phrase, pieces: Pieces) -> Iterator[Made]:
    """ "Acted with X"; "in the same team as X": there, and back along the same relation."""
    step = group.members
    if not isinstance(step, Step) or len(phrase.mentions) != 1 or chain_length(step) != 1 or group.order:
        return
    before = pieces.sentence.before(phrase.mentions[0].span.start)
    is_symmetric = step.slots[0].relation in pieces.vocabulary.symmetric
    if step.source != EVERYTHING and not is_symmetric and (pieces.has(Marker.SAME) or _COMPANY.search(before)):
        back = step.slots[0].reversed()
        members = all_of([Step(step, (back,)), Not(step.source)])
        fellow = Group(members, pieces.ground.far_types(back), Role.MODIFIER)
        yield Made(fellow, {"fellows": 1, "fellows_as_said": pieces.has(Marker.SAME) or pieces.has(Marker.BOTH)})
