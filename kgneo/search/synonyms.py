"""`synonyms`: groups of words that a site's search treats as one."""

import re

from kgneo.errors import InputError
from kgneo.language.fold import key, words
from kgneo.language.messages import message
from kgneo.language.words import stem
from kgneo.results import Result, Results
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.writer import writing

Tokens = tuple[str, ...]
MAX_GROUP, MAX_WORDS = 50, 10
_SEPARATOR = re.compile("[,，、]")
# Other spellings of one English word, which hold on every site.
_SPELLINGS = """aluminium/aluminum centre/center christmas/xmas colour/color cosy/cozy doughnut/donut
aeroplane/airplane favourite/favorite fibre/fiber flavour/flavor grey/gray jewellery/jewelry litre/liter metre/meter
mould/mold moustache/mustache organiser/organizer pyjamas/pajamas barbecue/barbeque/bbq television/tv theatre/theater
tyre/tire yoghurt/yogurt"""


def _stored(store: Store) -> list[list[str]]:
    model = models.load(store, "synonyms")
    return list(model.data["groups"]) if model else []


def table(store: Store) -> dict[Tokens, list[Tokens]]:
    """For the stems of each phrase that has synonyms, the folded words of those synonyms."""

    def read() -> dict[Tokens, list[Tokens]]:
        others: dict[Tokens, list[Tokens]] = {}
        for group in [*_stored(store), *(spellings.split("/") for spellings in _SPELLINGS.split())]:
            phrases = [tuple(words(phrase)) for phrase in group]
            for phrase in phrases:
                others.setdefault(tuple(map(stem, phrase)), []).extend(other for other in phrases if other != phrase)
        return others

    return store.cached("synonyms", read)


def _group(text: str) -> list[str]:
    phrases = list({tuple(words(part)): part.strip() for part in _SEPARATOR.split(text) if words(part)}.values())
    if not 2 <= len(phrases) <= MAX_GROUP or any(len(words(phrase)) > MAX_WORDS for phrase in phrases):
        raise InputError(message("synonyms.bad_group", text=text, most=MAX_GROUP, words=MAX_WORDS))
    return phrases


def synonyms(store: Store, add: list[str], remove: list[str]) -> Results[Result]:
    """The site's groups, after dropping those that hold a phrase of `remove` and adding those of `add`."""
    added = [_group(text) for text in add]
    if added or remove:
        with writing(store) as writer:
            groups = _stored(store)
            known = {key(phrase) for group in groups for phrase in group}
            if unknown := [phrase for phrase in remove if key(phrase) not in known]:
                raise InputError(message("synonyms.unknown", text=unknown[0]))
            removed = set(map(key, remove))
            groups = [group for group in groups if removed.isdisjoint(map(key, group))] + added
            distinct = {frozenset(tuple(words(phrase)) for phrase in group): group for group in groups}
            writer.write(models.save("synonyms", models.Model({"groups": list(distinct.values())})))
    results = [Result(group[0], ", ".join(group), 0.0, []) for group in _stored(store)]
    return Results(results, notes=[] if results else [message("synonyms.none")])
