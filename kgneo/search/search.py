"""`search`: link, answer by the plan that the question means, and otherwise say why not and rank entities."""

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


def search(store: Store, text: str, k: int, selection: Selection) -> Search:
    return answer_or_ranking(store, linking.read(store, Question(text)), k, selection)


def answer_or_ranking(store: Store, reading: linking.Reading, k: int, selection: Selection) -> Search:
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
