"""Turn what a user typed for an entity or a relation into its id."""

import math
from functools import partial

from rapidfuzz import process

from kgneo.errors import InputError, NotFoundError
from kgneo.language import names
from kgneo.language.fold import key
from kgneo.linking import linking
from kgneo.linking.question import Question, Span
from kgneo.queries import query
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Neighbourhood, entity_count, neighbourhoods

NAMESAKES = 6


def named(store: Store, text: str) -> list[str]:
    """The entity with this id; else those with this name, or failing that this alias, best connected first."""
    if not isinstance(text, str):
        raise InputError(f"An entity is given by its id or name, as text, not as {type(text).__name__}.")
    wanted = key(text)
    by_id, by_name = store.read(query("linking/named"), id=text.encode(errors="replace").decode(), key=wanted)[0]
    bearers = [(one, name.alias) for one, lines in by_name for name in map(names.decode, lines) if name.key == wanted]
    return list(by_id or dict.fromkeys([one for one, alias in bearers if not alias] or [one for one, _ in bearers]))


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
    found = neighbourhoods(store, [one for ids in options for one in ids])
    chosen = [found[ids[0]] for ids in options]
    for at, (text, ids) in enumerate(zip(texts, options, strict=True)):
        if len(ids) > 1:
            others = chosen[:at] + chosen[at + 1 :]
            chosen[at] = max((found[one] for one in ids), key=partial(_fit, others, entity_count(store)))
            if store.choose:
                offered = sorted((found[one] for one in ids), key=lambda one: one is not chosen[at])
                chosen[at] = offered[store.choose(text, list(map(_described, offered)))]
                continue
        if len(ids) > 1 or not exact[at]:
            rivals = "; ".join(_described(found[one]) for one in ids[:4] if found[one] is not chosen[at])
            notes.append(
                f"Took {text!r} for {_described(chosen[at])}." + f" Others of that name: {rivals}." * bool(rivals)
            )
    return chosen


def _fit(others: list[Neighbourhood], total: int, one: Neighbourhood) -> float:
    """Ten times the facts count as much as a tenth more coherence."""
    return sum(linking.pair_coherence(one, other, total) for other in others) + math.log10(1 + one.degree) / 10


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
        raise InputError(f"{len(ids)} entities are called {text!r}. Give the id of one: {listed}.")
    return ids[0]


def _described(found: Neighbourhood) -> str:
    entity = found.entity
    details = [entity.id] * (entity.id != entity.name()) + [entity.description()[:50]] * bool(entity.description())
    return f"{entity.name()} ({', '.join(details)})" if details else entity.name()


def _not_found(store: Store, text: str, reading: linking.Reading) -> NotFoundError:
    close = [reading.entities[one.id] for one in sorted(reading.candidates, key=linking.rank)[:3]]
    advice = f"Did you mean {'; '.join(map(_described, close))}?" if close else index_advice(store)
    return NotFoundError(f"No entity has the id or name {text[:100]!r}. {advice or 'Try `kgneo search`.'}")


def index_advice(store: Store) -> str:
    """What to do if nothing can be found because `clean` emptied the name index."""
    return "" if store.read(query("linking/any_name")) else "The name index is empty: run `kgneo build`."


def unknown(what: str, text: str, known: list[str]) -> NotFoundError:
    """The error for a type or a relation that the graph lacks, with the nearest that it has."""
    close = [found[0] for found in process.extract(text, list(dict.fromkeys(known)), processor=key, limit=8)]
    advice = f"The nearest are: {', '.join(close)}." if close else f"It has no {what}s."
    return NotFoundError(f"The graph has no {what} {text!r}. {advice}")
