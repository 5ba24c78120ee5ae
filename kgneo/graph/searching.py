"""`search` as a whole: a question about a connection goes to `paths`, and --with adds `suggest` and `topics`."""

import re

from kgneo.errors import InputError
from kgneo.explore import paths, suggest
from kgneo.language.messages import message
from kgneo.linking import linking
from kgneo.linking.links import as_links
from kgneo.linking.question import Question
from kgneo.plans.selection import Selection
from kgneo.results import Search
from kgneo.search.search import answer_or_ranking
from kgneo.store.connection import Store

CONNECTION_HOPS = 3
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
    wanted = {name.strip() for given in sections for name in given.split(",")}
    if unknown := wanted - set(SECTIONS):
        raise InputError(message("search.unknown_section", section=min(unknown), choices=", ".join(SECTIONS)))
    reading = linking.read(store, Question(text))
    found = _connection(store, reading, k, selection)
    if found is None:
        found = answer_or_ranking(store, reading, k, selection)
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
    ends = sorted(linking.likeliest(reading, 2), key=lambda link: link.span)
    if len(ends) < 2:
        return None
    reading.chosen = ends
    source, target = (reading.entities[link.id] for link in ends)
    found = paths.between(store, source, target, CONNECTION_HOPS, k, selection, reading.question.language)
    return Search(list(found.results), as_links(store, reading), None, "connection", notes=found.notes)
