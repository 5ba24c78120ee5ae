"""What a heading says beyond its words: a declared type or role, and the kind of thing whose ids it holds."""

import re
from functools import lru_cache
from typing import NamedTuple

from kgneo.language.fold import key

# A longer cell is data, and is not searched for a heading's words.
LONGEST = 200
_ROLES = {"ID": "id", "START_ID": "head", "END_ID": "tail", "TYPE": "relation", "LABEL": "types", "IGNORE": "ignore"}
_TEXT_TYPES = ("string", "char", "token", "point", "duration", "time", "localtime")
_NUMBER_TYPES = ("int", "long", "short", "byte", "float", "double")
_OTHER_TYPES = ("boolean", "bool", "date", "datetime", "localdatetime")
# `geo:long` and `dc:date` are names with a prefix.
_VOCABULARIES = frozenset("dc dct dcterms geo wgs84 schema og foaf skos dbo dbp osm addr ref exif prov".split())
_TYPED = re.compile(
    rf"(?P<name>.*):(?P<type>{'|'.join((*_ROLES, *_TEXT_TYPES, *_NUMBER_TYPES, *_OTHER_TYPES))})"
    r"(?P<list>\[\]|_seq)?(?:\((?P<space>[^()]*)\))?(?:\{(?P<options>[^{}]*)\})?",
    re.IGNORECASE,
)
_LABEL_OPTION = re.compile(r"label\s*:\s*['\"]?([^,'\"]+)")
_ID_ENDING = re.compile(r"(.*?)(?:[ _.-](?i:id|code|key|no|number)s?|Ids?|IDs?|Code|Key|No|Number|编号|编码|代码)")
_IRREGULAR_PLURALS = {"people": "person", "children": "child", "movies": "movie", "series": "series", "news": "news"}


class Heading(NamedTuple):
    """`year:int`, `genres:string[]` and `:START_ID(Film)`, as neo4j-admin, Neptune and RecBole write them.

    `role` is one of our columns, `datatype` is `text`, `number` or empty, and `separator` parts a list's values.
    """

    name: str
    role: str = ""
    datatype: str = ""
    separator: str = ""
    space: str = ""
    label: str = ""


def heading(cell: object) -> Heading:
    text = "" if cell is None else str(cell).strip()
    return _parsed(text) if ":" in text and len(text) <= LONGEST else Heading(text)


@lru_cache(1_000)
def _parsed(text: str) -> Heading:
    typed = _TYPED.fullmatch(text)
    if typed is None or typed["name"] in _VOCABULARIES:
        return Heading(text)
    name, declared = typed["name"], typed["type"]
    if role := _ROLES.get(declared.upper()):
        # `rdf:type` and `rdfs:label` are names with a prefix.
        if name and not declared.isupper() and role in ("relation", "types"):
            return Heading(text)
        label = _LABEL_OPTION.search(typed["options"] or "")
        separator = ";" if role == "types" else ""
        return Heading(name or text, role, "", separator, typed["space"] or "", label[1].strip() if label else "")
    datatype = "text" if declared.lower() in _TEXT_TYPES else "number" if declared.lower() in _NUMBER_TYPES else ""
    return Heading(name or text, "", datatype, {"[]": ";", "_seq": " "}.get(typed["list"], ""))


def heading_key(name: str) -> str:
    """The folded form in which headings are compared."""
    return key(name) if len(name) <= LONGEST else ""


def id_stem(name: str) -> str:
    """The words before an ending that means an id: `categoryID`, `category_code` and `分类编号`. Otherwise nothing."""
    ending = _ID_ENDING.fullmatch(name) if len(name) <= LONGEST else None
    return ending[1].strip(" _.-") if ending else ""


def heading_words(name: str) -> list[str]:
    """The lower-case words of `unitPrice`, `unit_price` or `Unit Price`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:LONGEST]).lower())


def singular(word: str) -> str:
    """Of a lower-case English noun, by the regular rules."""
    if word in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[word]
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses")):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")
