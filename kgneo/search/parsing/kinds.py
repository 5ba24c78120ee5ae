"""The words by which a question may name a graph's types."""

from collections import defaultdict
from collections.abc import Iterator

from kgneo.language import lexicon as shipped
from kgneo.language.fold import has_han, words
from kgneo.language.inflection import PREPOSITIONS, phrase_key
from kgneo.language.lexicon import lexicon, wording_key
from kgneo.language.words import segment, spell_out
from kgneo.search.parsing.senses import SOURCES, Kind, Source
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.relations import tokens

_GENERAL_NOUNS = {"person": ("person", "人"), "place": ("place", "location", "地方")}


def read_kinds(store: Store) -> tuple[dict[str, Kind], dict[str, str]]:
    """The types that each wording names, by `phrase_key`; and the sort of each type that the lexicon knows."""
    types = tokens(store)["types"]
    # An entity whose id is a type's gives that type its names.
    concepts = entities.read(store, types)
    named: dict[tuple[str, Source], list[str]] = defaultdict(list)
    sorts: dict[str, str] = {}
    for name in types:
        given = concepts[name].texts("name") + concepts[name].texts("aliases") if name in concepts else []
        for spelling in filter(None, map(words, (spell_out(name), *given))):
            listed = _listed_kinds(spelling) or _listed_kinds(_head(spelling))
            if listed:
                sorts.setdefault(name, listed[0].sort)
            for wording, source in _wordings(spelling, listed):
                named[wording, source].append(name)
    kinds: dict[str, Kind] = {}
    for (wording, source), names in sorted(named.items(), key=lambda item: SOURCES.index(item[0][1])):
        if wording not in kinds:
            kinds[wording] = Kind(tuple(dict.fromkeys(names)), source)
        elif source == "root":
            # "City" takes in "big city", even where a type is called just that.
            kinds[wording] = kinds[wording]._replace(types=tuple(dict.fromkeys([*kinds[wording].types, *names])))
    return kinds, sorts


def _head(spelling: list[str]) -> list[str]:
    """The noun that a name is a kind of: `city` of "big city in Asia"."""
    end = next((at for at, word in enumerate(spelling) if at and word in PREPOSITIONS), len(spelling))
    return spelling[segment(spelling[:end])[-1][0] : end]


def _listed_kinds(spelling: list[str]) -> list[shipped.Kind]:
    return [kind for kind, noun in lexicon().kinds(phrase_key(spelling)) if not noun.loose]


def _wordings(spelling: list[str], listed: list[shipped.Kind]) -> Iterator[tuple[str, Source]]:
    head = _head(spelling)
    yield phrase_key(spelling), "name"
    if head != spelling:
        yield phrase_key(head), "root"
    if len(head) > 1 and has_han(head[0]):
        yield from ((character, "part") for character in (head[0], head[-1]))
    for kind in listed:
        for noun in kind.nouns:
            yield wording_key(noun.text), "loose" if noun.loose or head != spelling else "lexicon"
        yield from ((wording_key(noun), "loose") for noun in _GENERAL_NOUNS.get(kind.sort, ()))
    # A type that is no known kind may be what a known relation leads to, such as Feature.
    for entry, named in () if listed else lexicon().senses(phrase_key(spelling)):
        if named.form == "noun" and not named.loose:
            nouns = (other for other in entry.wordings if (other.form, other.of_object) == ("noun", named.of_object))
            yield from ((wording_key(noun.text), "loose") for noun in nouns)
