"""Pieces for the names that the linker found."""

from collections import defaultdict

from kgneo.language.words import STOP_WORDS
from kgneo.linking.candidates import Candidate
from kgneo.linking.linking import rank
from kgneo.linking.matching import EXACT, INFLECTED, PART
from kgneo.linking.question import Span
from kgneo.plans.plan import Entities
from kgneo.search.parsing.grounding import types_of
from kgneo.search.parsing.phrases import Group, Role, bits
from kgneo.search.parsing.pieces import NAMESAKES, Pieces
from kgneo.store.relations import isa_relations

# A link score of 0 is "as likely as no link". Below this a mention is no piece, unless it spells a name.
WEAKEST_LINK = -3.5
SURE_LINK = 1.0
RIVAL_MARGIN = 4.0
# From this score on, a short form is as good as the name.
SUREST_LINK = 3.0


def add_names(pieces: Pieces) -> None:
    candidates = sorted(pieces.reading.candidates, key=rank)
    exact = {candidate.span for candidate in candidates if candidate.match.kind == EXACT}
    by_span: dict[Span, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        span, is_exact = candidate.span, candidate.match.kind == EXACT
        # Words that spell one name whole are no short form of another.
        if is_exact or (candidate.score > WEAKEST_LINK and not any(_overrules(pieces, name, span) for name in exact)):
            by_span[span].append(candidate)
    for span, rivals in by_span.items():
        only_function_words = all(word.text in STOP_WORDS for word in pieces.question.words if word.span.overlaps(span))
        if only_function_words and rivals[0].score < 0:
            continue
        if rivals[0].score > SURE_LINK and rivals[0] in pieces.reading.chosen:
            if not rivals[0].features.get("schema_word"):
                pieces.barriers |= bits(span)
            if len(pieces.question.words_in(span)) > 1:
                pieces.sure_names.append(span)
        best = max(other.score for other in candidates if other.span.overlaps(span))
        for candidate in rivals[:NAMESAKES]:
            if candidate.score > best - RIVAL_MARGIN or (candidate is rivals[0] and not pieces.vocabulary.is_open):
                _add_mention(pieces, candidate, rivals, exact)


def _overrules(pieces: Pieces, exact: Span, inexact: Span) -> bool:
    """糖尿病挂 is 糖尿病 and a verb, and no typo of 糖尿病足."""
    if inexact == exact or inexact.inside(exact):
        return True
    is_most = 2 * (exact.end - exact.start) > inexact.end - inexact.start
    return exact.inside(inexact) and is_most and pieces.question.han[exact.start]


def _add_mention(pieces: Pieces, candidate: Candidate, rivals: list[Candidate], exact: set[Span]) -> None:
    entity, kind = pieces.reading.entities[candidate.id], candidate.match.kind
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
        "inside_title": any(candidate.span.inside(title) for title in pieces.sentence.titles),
        "inside_name": inside_name,
        "inexact_over_names": over_names and kind != EXACT,
    }
    group = Group(Entities((candidate.id,)), types_of(entity), Role.NAME, candidate.span.start)
    pieces.add(group, candidate.span, signals, candidate)
    if any(slot.inverse and slot.relation in isa_relations(pieces.store) for slot in entity.counts):
        concept = pieces.with_subtypes(entity.entity.name(pieces.question.language), (candidate.id,))
        slots = [slot for slot in entity.counts if slot.inverse and slot.relation in isa_relations(pieces.store)]
        if concept and not concept.types:
            noun = Group(concept, pieces.ground.far_types(*slots), Role.NOUN, candidate.span.start)
            pieces.add(noun, candidate.span, signals | {"concept": 1}, candidate)
