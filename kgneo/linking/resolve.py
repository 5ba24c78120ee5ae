"""Turn what a user typed for an entity or a relation into its id."""

import math
from functools import partial

from rapidfuzz import process

from kgneo.errors import InputError, NotFoundError
from kgneo.language import names
from kgneo.language.fold import key
from kgneo.language.messages import message, term
from kgneo.linking import linking
from kgneo.linking.question import Question, Span
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, entity_count, neighbourhoods

NAMESAKES = 6


def named(store: Store, text: str) -> list[str]:
    """The entity with this id; else those with this name, or failing that this alias, best connected first."""
    if not isinstance(text, str):
        raise InputError(message("linking.entity_not_text", type=type(text).__name__))
    wanted = key(text)
    by_id, by_name = store.read(query("linking/named"), id=text.encode(errors="replace").decode(), key=wanted)[0]
    matches = [
        (entity_id, name.alias)
        for entity_id, lines in by_name
        for name in map(names.decode, lines)
        if name.key == wanted
    ]
    return list(
        by_id
        or dict.fromkeys(
            [entity_id for entity_id, alias in matches if not alias] or [entity_id for entity_id, _ in matches]
        )
    )


def near(store: Store, text: str) -> linking.Reading:
    """Link the whole text as one mention."""
    question = Question(text)
    return linking.read(store, question, Span(0, len(question.tokens)))


def resolve(store: Store, text: str, notes: list[str]) -> Neighbourhood:
    """The entity that an id, a name, a short form or a typo means. A guess is explained in `notes`."""
    return resolve_together(store, [text], notes)[0]


def resolve_together(store: Store, texts: list[str], notes: list[str]) -> list[Neighbourhood]:
    """Of namesakes, take the one that goes best with the other entities given, or else the best connected."""
    exact = [named(store, text)[:NAMESAKES] for text in texts]
    options = [ids or [_guess(store, text)] for text, ids in zip(texts, exact, strict=True)]
    entities = neighbourhoods(store, [entity_id for ids in options for entity_id in ids])
    chosen = [entities[ids[0]] for ids in options]
    for at, (text, ids) in enumerate(zip(texts, options, strict=True)):
        if len(ids) > 1:
            others = chosen[:at] + chosen[at + 1 :]
            chosen[at] = max((entities[entity_id] for entity_id in ids), key=partial(_fit, others, entity_count(store)))
            if store.choose:
                offered = sorted(
                    (entities[entity_id] for entity_id in ids), key=lambda entity: entity is not chosen[at]
                )
                chosen[at] = offered[store.choose(text, list(map(_described, offered)))]
                continue
        if len(ids) > 1 or not exact[at]:
            rivals = "; ".join(
                _described(entities[entity_id]) for entity_id in ids[:4] if entities[entity_id] is not chosen[at]
            )
            took = message("linking.took", text=text, entity=_described(chosen[at]))
            notes.append(message("linking.took_among", took=took, rivals=rivals) if rivals else took)
    return chosen


def _fit(others: list[Neighbourhood], total: int, entity: Neighbourhood) -> float:
    """Ten times the facts count as much as a tenth more coherence."""
    return sum(linking.pair_coherence(entity, other, total) for other in others) + math.log10(1 + entity.degree) / 10


def _guess(store: Store, text: str) -> str:
    reading = near(store, text)
    if not reading.chosen:
        raise _not_found(store, text, reading)
    return reading.chosen[0].id


def exactly(store: Store, text: str) -> str:
    """For commands that destroy: an id, or a name that only one entity has."""
    ids = named(store, text)
    if not ids:
        raise _not_found(store, text, near(store, text))
    if len(ids) > 1:
        listed = "; ".join(map(_described, neighbourhoods(store, ids[:8]).values()))
        raise InputError(message("linking.namesakes", count=len(ids), text=text, listed=listed))
    return ids[0]


def _described(neighbourhood: Neighbourhood) -> str:
    entity = neighbourhood.entity
    details = [entity.id] if entity.id != entity.name() else []
    if entity.description():
        details.append(entity.description()[:50])
    return f"{entity.name()} ({', '.join(details)})" if details else entity.name()


def _not_found(store: Store, text: str, reading: linking.Reading) -> NotFoundError:
    close = [reading.entities[candidate.id] for candidate in sorted(reading.candidates, key=linking.rank)[:3]]
    advice = (
        message("linking.did_you_mean", entities="; ".join(map(_described, close))) if close else index_advice(store)
    )
    return NotFoundError(message("linking.no_entity", text=text[:100], advice=advice or message("linking.try_search")))


def index_advice(store: Store) -> str:
    """What to do if nothing can be found because `clean` emptied the name index."""
    return "" if store.read(query("linking/any_name")) else message("linking.empty_index")


def unknown(what: str, text: str, known: list[str]) -> NotFoundError:
    """The error for a type or a relation that the graph lacks, with the nearest that it has."""
    close = [match[0] for match in process.extract(text, list(dict.fromkeys(known)), processor=key, limit=8)]
    advice = (
        message("linking.nearest", names=", ".join(close)) if close else message("linking.has_none", what=term(what))
    )
    return NotFoundError(message("linking.unknown", what=term(what), text=text, advice=advice))
