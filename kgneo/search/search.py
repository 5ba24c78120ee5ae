"""`search`: link, answer by the plan that the question means, and otherwise say why not and rank entities."""

import re

from kgneo.errors import InputError
from kgneo.explore import paths, suggest
from kgneo.language.messages import message
from kgneo.linking import linking
from kgneo.linking.candidates import Candidate
from kgneo.linking.links import as_links
from kgneo.linking.question import Question
from kgneo.linking.resolve import index_advice
from kgneo.plans import answers
from kgneo.plans.selection import Selection
from kgneo.results import Search
from kgneo.search import ranking
from kgneo.search.unanswered import unanswered
from kgneo.search.understanding import understand
from kgneo.store.connection import Store

SECTIONS = ("related", "topics")
_CONNECTION = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"how (?:is|are|was|were) .+ (?:and .+ (?:related|connected|linked)|(?:related|connected|linked) (?:to|with) )",
        r"\b(?:relation|relationship|connection|link|path)s? between .+ and ",
        r"what (?:do|does) .+ have in common|what connects .+ (?:and|to|with) ",
        r".[和与跟同與].+(?:关系|關係|联系|聯繫|关联|關聯|共同点)",
    )
]


def search(store: Store, text: str, k: int, selection: Selection, sections: list[str]) -> Search:
    wanted = {one.strip() for given in sections for one in given.split(",")}
    if unknown := wanted - set(SECTIONS):
        raise InputError(message("search.unknown_section", section=min(unknown), choices=", ".join(SECTIONS)))
    reading = linking.read(store, Question(text))
    found = _connection(store, reading, k, selection)
    if found is None:
        found = _answer_or_ranking(store, reading, k, selection)
    if "related" in wanted and found.links:
        main = reading.entities[found.links[0].id]
        found.related = suggest.like(store, [main], suggest.Method(), k, selection, reading.question.language).results
    if "topics" in wanted:
        from kgneo.trends import topics

        formed = topics.built(store)
        found.topics = topics.listed(store, formed, reading.question.text, k, k, selection) if formed else []
    return found


def _connection(store: Store, reading: linking.Reading, k: int, selection: Selection) -> Search | None:
    """How two entities are related: the results are paths."""
    if not any(pattern.search(reading.question.text) for pattern in _CONNECTION):
        return None
    # The wording says that there are two names, so the likeliest two will do.
    ends = sorted(linking.likeliest(reading, 2), key=lambda one: one.span)
    if len(ends) < 2:
        return None
    reading.chosen = ends
    source, target = (reading.entities[one.id] for one in ends)
    found = paths.between(store, source, target, 3, k, selection, reading.question.language)
    return Search(list(found.results), as_links(store, reading), None, "connection", notes=found.notes)


def _answer_or_ranking(store: Store, reading: linking.Reading, k: int, selection: Selection) -> Search:
    language = reading.question.language
    understood = understand(store, reading, answers.listed(k))
    if understood.best and understood.is_answered:
        candidate = understood.best.candidate
        # The plan was chosen by what the whole graph says. The filter only narrows its answer.
        outcome = None if selection else understood.best.outcome
        answered = answers.answer(store, candidate.plan, k, selection, language, understood.confidence, outcome)
        _put_first(reading, candidate.mentions)
        is_lookup = answered.answer.entity is not None and not answered.answer.conditions
        links, intent = as_links(store, reading), "attribute" if is_lookup else "list"
        return Search(answered.results, links, answered.answer, intent, notes=answered.notes)
    results, notes = ranking.rank(store, reading, k, selection), []
    if not results:
        notes.append(index_advice(store) or message("search.nothing_passes" if selection else "search.nothing_matches"))
    named = bool(reading.chosen) and not reading.question.context(reading.chosen[0].span).words
    declined = unanswered(understood, results)
    intent = "entity" if named and declined is None else "text"
    return Search(results, as_links(store, reading), None, intent, notes=notes, unanswered=declined)


def _put_first(reading: linking.Reading, mentions: tuple[Candidate, ...]) -> None:
    """The names that the answer used become the main links."""
    others = [link for link in reading.chosen if not any(link.span.overlaps(used.span) for used in mentions)]
    reading.chosen = sorted(mentions, key=linking.rank) + others
