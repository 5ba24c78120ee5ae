"""How people say the relations and the kinds of thing that graphs commonly have, in Chinese and English.

The files in `lexicon/` are model-written, from general knowledge. An entry of `kinds.toml` lists the `nouns` of a kind.
An entry of the others is a relation SUBJECT → OBJECT, or an attribute of SUBJECT:

    object, subject   What the ends are: person, organisation, place, time, number, boolean or thing
    object_nouns      "the NOUN of SUBJECT" is OBJECT          subject_nouns   "the NOUN of OBJECT" is SUBJECT
    subject_verbs     SUBJECT VERB OBJECT                      object_verbs    OBJECT VERB SUBJECT
    questions         Set phrases that ask for OBJECT          units           Words after a number that point to it
    more, less        Adjectives for a greater or later value, and for a smaller or earlier one
    symmetric         It holds both ways                       negative        It forbids, or warns against
    transitive        What is in a part is in the whole
    chain             It means other entries, one after another; `^` follows one from OBJECT to SUBJECT

`|` separates wordings. `~` marks a loose one: a question may use it, but a relation of that name is not this one.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kgneo.language.fold import words
from kgneo.language.inflection import phrase_key

FOLDER = Path(__file__).with_suffix("")
KINDS_FILE = "kinds.toml"
LOOSE = "~"
Form = Literal["noun", "verb", "question"]
# For each list of wordings: their form, and whether they name the object, or have it as the doer.
_LISTS: dict[str, tuple[Form, bool]] = {
    "object_nouns": ("noun", True),
    "subject_nouns": ("noun", False),
    "object_verbs": ("verb", True),
    "subject_verbs": ("verb", False),
    "questions": ("question", True),
}


class Wording(NamedTuple):
    """`of_object` says that a noun names the entry's object, or that the object does what a verb says."""

    text: str
    form: Form
    of_object: bool
    loose: bool


@dataclass(eq=False)
class Entry:
    name: str
    subject: str
    object: str
    wordings: list[Wording]
    more: list[str]
    less: list[str]
    units: list[str]
    symmetric: bool
    transitive: bool
    negative: bool
    chain: list[str]


@dataclass(eq=False)
class Kind:
    """`sort` is person, organisation, place, time or thing."""

    name: str
    sort: str
    nouns: list[Wording]


@dataclass
class Lexicon:
    """`by_wording` and `by_noun` are indexed by `phrase_key`."""

    entries: dict[str, Entry] = field(default_factory=dict)
    by_wording: dict[str, list[tuple[Entry, Wording]]] = field(default_factory=lambda: defaultdict(list))
    by_noun: dict[str, list[tuple[Kind, Wording]]] = field(default_factory=lambda: defaultdict(list))

    def senses(self, key: str) -> list[tuple[Entry, Wording]]:
        return self.by_wording.get(key, [])

    def kinds(self, key: str) -> list[tuple[Kind, Wording]]:
        return self.by_noun.get(key, [])


@cache
def lexicon() -> Lexicon:
    known = Lexicon()
    for path in sorted(FOLDER.glob("*.toml")):
        for name, fields in tomllib.loads(path.read_text("utf-8")).items():
            if path.name == KINDS_FILE:
                kind = Kind(name, fields["is"], list(_wordings(fields["nouns"], "noun", True)))
                for noun in kind.nouns:
                    known.by_noun[wording_key(noun.text)].append((kind, noun))
            else:
                known.entries[name] = entry = _entry(name, fields)
                for wording in entry.wordings:
                    known.by_wording[wording_key(wording.text)].append((entry, wording))
    return known


def wording_key(text: str) -> str:
    """The `phrase_key` of a wording. Those in the lexicon are folded already."""
    if text.isascii():
        return phrase_key(text.replace("-", " ").split())
    return text if text.isalpha() and text == text.lower() else phrase_key(words(text))


def _entry(name: str, fields: dict[str, Any]) -> Entry:
    def plain(key: str) -> list[str]:
        return [text.removeprefix(LOOSE) for text in fields.get(key, "").split("|") if text]

    wordings = [wording for key, use in _LISTS.items() for wording in _wordings(fields.get(key, ""), *use)]
    return Entry(
        name=name,
        subject=fields.get("subject", "thing"),
        object=fields.get("object", "thing"),
        wordings=wordings,
        more=plain("more"),
        less=plain("less"),
        units=plain("units"),
        symmetric=fields.get("symmetric", False),
        transitive=fields.get("transitive", False),
        negative=fields.get("negative", False),
        chain=fields.get("chain", []),
    )


def _wordings(listed: str, form: Form, of_object: bool) -> Iterator[Wording]:
    for text in filter(None, listed.split("|")):
        yield Wording(text.removeprefix(LOOSE), form, of_object, text.startswith(LOOSE))
