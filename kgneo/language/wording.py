"""Facts and durations as words."""

import re

from kgneo.language.fold import has_han, words
from kgneo.language.words import STOP_WORDS
from kgneo.results import Fact


def sentence(fact: Fact, language: str) -> str:
    """`Inception's director is Nolan`, `Keanu acted in The Matrix`, `To Live is based on To Live`."""
    head, name, tail = fact.head_name, fact.relation_name, fact.tail_name
    if language == "zh" and has_han(name):
        return (
            f"{head}{name}{tail}" if name.endswith(("于", "自", "一种", "包含", "包括")) else f"{head}的{name}是{tail}"
        )
    group, colon, name = name.rpartition(": ")
    return _english(head, name, tail) + f" ({group})" * bool(colon)


def _english(head: str, name: str, tail: str) -> str:
    parts = words(name)
    if not parts or parts[0] in ("is", "has", "was"):
        return f"{head} {name} {tail}"
    if (
        (when := _DATE.fullmatch(tail))
        and (parts[0] in _PAST or parts[0].endswith("ed"))
        and parts[-1] not in STOP_WORDS
    ):
        passive = len(parts) == 1 and parts[0] not in _INTRANSITIVE
        return f"{head} {'was ' * passive}{name} {'on' if when[1] or when[2] else 'in'} {tail}"
    open_ended = parts[-1] in STOP_WORDS and parts[-1] != "s"
    if actor(parts) == "head" and not (open_ended and parts[0] in _STATES):
        return f"{head} {name} {tail}"
    if open_ended or parts in (["starring"], ["featuring"]):
        return f"{head} is {name} {tail}"
    plural = parts[-1].endswith("s") and not parts[-1].endswith(("ss", "us", "is"))
    return f"{head}'{'' if head.endswith('s') else 's'} {name} {'include' if plural else 'is'} {tail}"


_DATE = re.compile(r"(\d\d? \w+ )?[12]\d{3}(-\d\d-\d\d)?")
_PAST, _INTRANSITIVE = ("born", "left", "built", "written"), ("died", "left", "started", "ended", "retired", "joined")
_STATES = ("based", "located", "related", "married", "nominated", "known", "used", "registered", "honored")


def actor(name: list[str]) -> str:
    """Who acts in a relation of this name: "head" for `acted in`, "tail" for `director` and `directed by`."""
    if name[-1:] == ["by"] or (name and name[-1].endswith(("er", "or", "ers", "ors", "者", "人"))):
        return "tail"
    first = name[0] if name else ""
    verb = first.endswith("ed") or first in _IRREGULAR or (first.endswith("s") and name[-1] in STOP_WORDS)
    return "head" if verb else ""


_IRREGULAR = frozenset("wrote won made built led bought sold taught knows follows owns likes contains".split())


def joined(sentences: list[str], language: str) -> str:
    return ("；" if language == "zh" else "; ").join(sentences)


def duration(seconds: float, language: str) -> str:
    units = ((86_400, "day", "天"), (3_600, "hour", "小时"), (60, "minute", "分钟"), (1, "second", "秒"))
    size, english, chinese = next((unit for unit in units if seconds >= unit[0]), units[-1])
    count = f"{seconds / size:.3g}"
    return count + chinese if language == "zh" else english if count == "1" else f"{count} {english}s"
