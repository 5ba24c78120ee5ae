"""The words by which a question may name one graph's relations, attributes, types and values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from kgneo.language import vectors
from kgneo.language.fold import has_han, key, words
from kgneo.language.inflection import PREPOSITIONS, is_doer, is_past, phrase_key, root
from kgneo.language.lexicon import Entry, Wording, lexicon, wording_key
from kgneo.language.quantities import MAGNITUDES, UNITS
from kgneo.language.relation_names import RelationName, parse_name
from kgneo.language.words import STOP_WORDS, segment
from kgneo.linking.knowledge import knowledge
from kgneo.plans.profiles import ValueProfile
from kgneo.plans.schema import UNTYPED, Schema, schema_of
from kgneo.search.parsing.kinds import read_kinds
from kgneo.search.parsing.senses import SOURCES, Sense, Source, Term
from kgneo.store import naming
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import tokens

MOST_NAMES = 24
OPEN_TERMS = 200
NEAREST_WORDINGS = 6
LEAST_NEARNESS = 0.25
# Words at the edge of a name that add nothing to it: `num_pages`, 主要原料.
_PADDING = re.compile(
    r"^(num|number of|no of|n|total|main|primary|current|official) | (count|name|names|id|value|list)$"
    r"|^(主要|所属|所在|常用|常见|是否|支持|相关|现任)(?=..)|(?<=..)(名称|项目|情况|数量)$"
)


class Vocabulary:
    """Its tables are indexed by `phrase_key`."""

    def __init__(self, store: Store, schema: Schema, taught: dict[str, list[list[Any]]]) -> None:
        self.schema = schema
        self._known = knowledge(store)
        self.senses: dict[str, list[Sense]] = defaultdict(list)
        self.roots: dict[str, list[Sense]] = defaultdict(list)
        # The senses of a forbidding relation's verb: 吃 for 忌吃.
        self.forbidden: dict[str, list[Sense]] = defaultdict(list)
        self.kinds, self.type_sorts = read_kinds(store)
        self.values: dict[str, list[tuple[Term, str]]] = defaultdict(list)
        # For an adjective, the terms that it grades, and whether it means more of them.
        self.adjectives: dict[str, dict[Term, bool]] = defaultdict(dict)
        self.units: dict[str, set[Term]] = defaultdict(set)
        # The nouns among the wordings, as they are spelled.
        self.nouns: set[str] = set()
        self.negative: set[str] = set()
        self.symmetric: set[str] = set()
        self.transitive: set[str] = set()
        self._end_sorts: dict[Slot, set[str]] = defaultdict(set)
        self._entries: dict[str, list[Slot]] = defaultdict(list)
        self._claims: dict[Entry, list[tuple[Sense, Wording]]] = defaultdict(list)
        self._spellings: dict[str, str] = {}
        self.terms = list(self._terms(store))
        self.ordered_terms = [term for term in self.terms if not term.is_relation and self.profile(term).is_ordered]
        for term in self.terms:
            self._add_term(term)
        for entry, claims in self._claims.items():
            self._settle(entry, claims)
        for wording, senses in taught.items():
            for name, is_relation, by_head in senses:
                if Term(name, is_relation) in self.terms:
                    self.add(wording, Sense(Term(name, is_relation), "taught", by_head=by_head))

    def profile(self, term: Term) -> ValueProfile:
        if term.of_relation:
            return self.schema.relation(term.of_relation).properties[term.name]
        return self.schema.attributes.get(term.name) or ValueProfile()

    def sort_of(self, types: frozenset[str], slot: Slot | None = None) -> str:
        """What sort of thing has some types, or lies in a slot: person, place and so on, or "" if it is not known."""
        shares = self.schema.far_types(slot) if slot else dict.fromkeys(types, 1.0)
        sorts: dict[str, float] = defaultdict(float)
        for name in types.intersection(self.type_sorts):
            sorts[self.type_sorts[name]] = max(sorts[self.type_sorts[name]], shares.get(name, 0))
        if sorts and max(sorts.values()) >= 0.5:
            return max(sorted(sorts), key=lambda sort: (sorts[sort], sort != "thing"))
        listed = self._end_sorts.get(slot, set()) - {"thing"} if slot else set()
        return next(iter(listed)) if len(listed) == 1 else ""

    @property
    def is_open(self) -> bool:
        """Whether it has so many terms that no lexicon knows most of them, with many names for one thing."""
        return len(self.terms) > OPEN_TERMS

    def guesses(self, word: str) -> list[Sense]:
        """The senses of the wordings whose vectors are nearest to a word's: "spouse" for "darling"."""
        if self.is_open or not self._spellings:
            return []
        nearness = self._vectors @ vectors.vector(word)
        wordings = list(self._spellings.values())
        guessed: dict[tuple[Term, bool], Sense] = {}
        for at in np.argsort(-nearness)[:NEAREST_WORDINGS]:
            for sense in self.senses.get(wordings[at], ()) if nearness[at] >= LEAST_NEARNESS else ():
                guess = sense._replace(source="guess", nearness=round(float(nearness[at]), 2))
                guessed.setdefault((sense.term, sense.by_head), guess)
        return list(guessed.values())

    @cached_property
    def _vectors(self) -> vectors.Vectors:
        phrases = [vectors.matrix(spelling.split()).sum(0) for spelling in self._spellings]
        return vectors.unit(np.array(phrases))

    def chains(self, wording: str) -> Iterator[list[list[Slot]]]:
        """For a word such as "grandparent": for each of its steps, the slots that may take it."""
        for entry, _ in lexicon().senses(wording):
            steps = [
                sorted(
                    (
                        slot.reversed() if name.startswith("^") else slot
                        for slot in self._entries[name.removeprefix("^")]
                    ),
                    key=lambda slot: slot.inverse,
                )
                for name in entry.chain
            ]
            if steps and all(steps):
                yield steps

    def _terms(self, store: Store) -> Iterator[Term]:
        known = tokens(store)
        own = [Term(name, False, of) for of, profile in self.schema.relations.items() for name in profile.properties]
        yield from (Term(name, is_relation=True) for name in known["relations"])
        yield from own
        # A large graph has attributes that its sample missed.
        layouts = [naming.Layout(), *store.settings.layouts.values()]
        unseen = {name for name in known["keys"] if not any(layout.role(name) for layout in layouts)}
        unseen = unseen - {term.name for term in own} if self.schema.sampled else set()
        yield from map(Term, sorted(unseen | set(self.schema.attributes)))

    def _add_term(self, term: Term) -> None:
        names = self._known.relations.wordings(term.name)[:MOST_NAMES]
        for name in dict.fromkeys(part for whole in names for part in (whole, *reversed(whole.split(": ")))):
            parsed = parse_name(name)
            if not parsed.core:
                continue
            own = Sense(term, "name", parsed.is_verb, parsed.by_head, parsed.shape == "state" and parsed.by_head)
            if parsed.negative and term.is_relation:
                self.negative.add(term.name)
                self.forbidden[phrase_key(parsed.core)].append(own)
                self.add(phrase_key(words(name)), own)
                self._add_entries(own, [words(name)])
                continue
            cores = list(self._cores(parsed, term))
            for core in (words(name) if has_han(name) else parsed.core, *cores):
                self.add(phrase_key(core), own if name in names else own._replace(source="part"))
            self._add_parts(own, parsed)
            self.nouns.update([] if parsed.is_verb else parsed.core)
            self._spellings[("" if has_han(name) else " ").join(parsed.core)] = phrase_key(parsed.core)
            if not self._add_entries(own, cores):
                self._add_entries(own._replace(source="loose"), list(_shortened(parsed)))
        if not term.is_relation:
            self._add_values(term)

    def _cores(self, parsed: RelationName, term: Term) -> Iterator[list[str]]:
        """A name as it stands, and less a unit, a type or padding."""
        core = list(parsed.core)
        yield core
        while len(core) > 1 and not term.is_relation and core[-1].isascii() and _is_unit(core[-1]):
            core = core[:-1]
            yield core
        spelled = ("" if has_han(core[0]) else " ").join(core)
        if (bare := _PADDING.sub("", re.sub("(?<=..)(万?元|亿元|分钟|公里)$", "", spelled))) != spelled:
            yield words(bare)
        for start, _ in segment(core)[1:] if parsed.is_verb else ():
            if phrase_key(core[start:]) in self.kinds:
                yield core[:start]

    def _add_parts(self, own: Sense, parsed: RelationName) -> None:
        """A word or two of a longer name, and the doer or the deed of one word."""
        core = parsed.core
        bounds = [(start, end) for start, end in segment(list(core)) if "".join(core[start:end]) not in STOP_WORDS]
        for at, (start, end) in enumerate(bounds):
            word = "".join(core[start:end])
            is_verb = (parsed.is_verb and at == 0) or (has_han(word) and end < len(core) and parse_name(word).is_verb)
            by_head = parsed.by_head if parsed.is_verb or len(bounds) == 1 else is_verb and not is_doer(core[-1])
            sense = own._replace(is_verb=is_verb, by_head=by_head and (is_verb or len(bounds) == 1))
            if len(bounds) > 1:
                self.add(phrase_key(core[start:end]), sense._replace(source="part"))
                self.add(
                    phrase_key(core[start : bounds[min(at + 1, len(bounds) - 1)][1]]), sense._replace(source="part")
                )
            elif end - start < len(core):
                self.add(phrase_key(core[start:end]), sense._replace(source="root"))
            if word.isascii():
                self.roots[root(word)].append(sense._replace(source="root" if len(bounds) == 1 else "part"))

    def _add_entries(self, own: Sense, cores: list[list[str]]) -> bool:
        """Take on the wordings of each entry that the name stands in. Tells whether there was one."""
        matches: dict[Entry, Wording] = {}
        for core in cores:
            for entry, wording in lexicon().senses(phrase_key(core)):
                same_form = (wording.form == "verb") == own.is_verb
                usable = not wording.loose and not entry.chain and wording.form != "question"
                if usable and self._suits(entry, own.term) and (same_form or entry not in matches):
                    matches[entry] = wording
            if matches:
                break
        if any((wording.form == "verb") == own.is_verb for wording in matches.values()):
            matches = {entry: wording for entry, wording in matches.items() if (wording.form == "verb") == own.is_verb}
        for entry, matched in matches.items():
            self._claims[entry].append((own, matched))
        return bool(matches)

    def _settle(self, entry: Entry, claims: list[tuple[Sense, Wording]]) -> None:
        """Of attributes `rating` and `stars`, the one with the entry's usual name has the better claim to 评分."""
        has_usual = any(matched == entry.wordings[0] and not own.term.is_relation for own, matched in claims)
        for own, matched in claims:
            is_lesser = has_usual and matched != entry.wordings[0] and not own.term.is_relation
            self._add_entry(
                own._replace(source="loose") if is_lesser else own, entry, self._head_is_subject(own, entry, matched)
            )

    def _head_is_subject(self, own: Sense, entry: Entry, matched: Wording) -> bool:
        if not own.term.is_relation:
            return True
        ends = [Slot(own.term.name, inverse) for inverse in (True, False)]
        head, tail = (self.sort_of(frozenset(self.schema.far_types(slot)), slot) for slot in ends)
        if (
            head
            and tail
            and (head == "person") != (tail == "person")
            and (entry.subject == "person") != (entry.object == "person")
        ):
            return (head == "person") == (entry.subject == "person")
        return matched.of_object != own.by_head

    def _add_entry(self, own: Sense, entry: Entry, head_is_subject: bool) -> None:
        term = own.term
        if term.is_relation:
            forward = Slot(term.name, inverse=not head_is_subject)
            self._entries[entry.name].append(forward)
            self._end_sorts[forward].add(entry.object)
            self._end_sorts[forward.reversed()].add(entry.subject)
            self.symmetric.update([term.name] if entry.symmetric else [])
            self.transitive.update([term.name] if entry.transitive else [])
            self.negative.update([term.name] if entry.negative else [])
        for wording in entry.wordings:
            parts = wording.text.split()
            source: Source = "loose" if wording.loose or own.source == "loose" else "lexicon"
            by_head = wording.of_object != head_is_subject
            sense = Sense(term, source, wording.form == "verb", by_head, is_past(parts[0]), wording.form == "question")
            self.add(wording_key(wording.text), sense)
            self.nouns.update([] if sense.is_verb else [wording.text])
            self._spellings[wording.text] = wording_key(wording.text)
            if sense.is_verb and len(parts) == 2 and parts[1] in PREPOSITIONS:
                # The preposition may stand elsewhere, or nowhere: "where does she work".
                self.add(wording_key(parts[0]), sense._replace(source="loose"))
        if not term.is_relation:
            for adjectives, more in ((entry.more, True), (entry.less, False)):
                for adjective in adjectives:
                    self.adjectives[adjective].setdefault(term, more)
            for unit in entry.units:
                self.units[wording_key(unit)].add(term)

    def _suits(self, entry: Entry, term: Term) -> bool:
        """Whether a term's values are what an entry's are. `born` is a birthplace only if it holds no dates."""
        if term.is_relation:
            typed = set(self.schema.relation(term.name).tails) - {UNTYPED}
            is_time = any(self.type_sorts.get(name) == "time" for name in typed)
            return entry.object not in ("time", "number", "boolean") or not typed or is_time
        profile = self.profile(term)
        if profile.is_time:
            return entry.object == "time" or (entry.object == "number" and profile.kind == "year")
        return not (profile.is_amount and entry.object in ("person", "organisation", "place"))

    def _add_values(self, term: Term) -> None:
        profile = self.profile(term)
        is_graded = (
            profile.kind == "quantity" and profile.unit.dimension.isascii() and profile.unit.dimension in profile.scales
        )
        for text in profile.texts if profile.kind == "text" or is_graded else ():
            self.values[phrase_key(words(text)) or key(text)].append((term, text))
        for suffix in filter(None, profile.scales):
            self.units[suffix].add(term)

    def add(self, wording: str, sense: Sense) -> None:
        """Of the senses that differ only in their source, the surest is kept."""
        senses = self.senses[wording]
        for at, earlier in enumerate(senses):
            if earlier.term == sense.term and earlier.is_verb == sense.is_verb:
                senses[at] = min(earlier, sense, key=lambda either: SOURCES.index(either.source))
                return
        senses.append(sense)


# The last character of a Chinese compound may stand for a word: 指导价 is a 价格.
_ABBREVIATED = {"价": "价格", "费": "费用", "重": "重量", "商": "厂商", "地": "地点"}


def _is_unit(word: str) -> bool:
    return word in UNITS or word.rstrip("s") in MAGNITUDES or word == "in"


def _shortened(parsed: RelationName) -> Iterator[list[str]]:
    """Ever shorter ends of a noun, or starts of a verb: `base salary` is a salary."""
    core = list(parsed.core)
    starts = [start for start, _ in segment(core)[1:]]
    yield from (core[:start] for start in reversed(starts)) if parsed.is_verb else (core[start:] for start in starts)
    if core[-1] in _ABBREVIATED:
        yield list(_ABBREVIATED[core[-1]])


def vocabulary_of(store: Store) -> Vocabulary:
    schema = schema_of(store)
    return store.cached(("vocabulary", id(schema)), lambda: Vocabulary(store, schema, knowledge(store).taught))
