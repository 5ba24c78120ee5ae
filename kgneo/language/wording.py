"""Facts and durations as words."""

import re

from kgneo.language.fold import has_han, words
from kgneo.language.inflection import PREPOSITIONS, is_past, is_plural
from kgneo.language.messages import say
from kgneo.language.relation_names import parse_name
from kgneo.results import Fact

_YEAR_OR_DATE = re.compile(r"(\d\d? \w+ )?[12]\d{3}(-\d\d-\d\d)?")
# What the head did itself, and did not undergo, on a date.
_INTRANSITIVE = ("died", "left", "started", "ended", "retired", "joined", "opened", "closed")


def sentence(fact: Fact, language: str) -> str:
    """`Inception's director is Nolan`, `Keanu acted in The Matrix`, `To Live is based on To Live`."""
    return statement(fact.head_name, fact.relation_name, fact.tail_name, language)


def statement(head: str, name: str, tail: str, language: str, several: bool = False) -> str:
    """That a relation of this name joins a head to a tail, or to `several`."""
    if not has_han(name):
        group, colon, name = name.rpartition(": ")
        text = _english(head, name, tail, several)
        return f"{text} ({group})" if colon else text
    return say(f"sentences.fact_{parse_name(name).shape}", language, head=head, name=name, tail=tail)


def _english(head: str, name: str, tail: str, several: bool) -> str:
    parts = words(name)
    date = _YEAR_OR_DATE.fullmatch(tail)
    if date and parts and is_past(parts[0]) and parts[-1] not in PREPOSITIONS:
        verb = f"was {name}" if len(parts) == 1 and parts[0] not in _INTRANSITIVE else name
        return f"{head} {verb} {'on' if date[1] or date[2] else 'in'} {tail}"
    shape = parse_name(name).shape
    if shape == "noun" and parts:
        owner = head + ("'" if head.endswith("s") else "'s")
        verb = "include" if is_plural(parts[-1]) else "is"
        return f"{owner} {name} {'includes' if several and verb == 'is' else verb} {tail}"
    if parts in (["starring"], ["featuring"]):
        return f"{head} {'stars' if parts == ['starring'] else 'features'} {tail}"
    return f"{head} is {name} {tail}" if shape == "state" else f"{head} {name} {tail}"


def listed(names: list[str], language: str, total: int = 0, conjunction: str = "and") -> str:
    """`A, B and C`; or, where there are more in all, `A, B and 5 more`."""
    comma = say("sentences.comma", language)
    if total > len(names):
        return say("sentences.and_more", language, names=comma.join(names), more=total - len(names), total=total)
    if len(names) < 2:
        return "".join(names)
    return say(f"sentences.{conjunction}", language, first=comma.join(names[:-1]), last=names[-1])


def joined(sentences: list[str], language: str) -> str:
    return say("sentences.semicolon", language).join(sentences)


def duration(seconds: float, language: str) -> str:
    units = ((86_400, "day", "天"), (3_600, "hour", "小时"), (60, "minute", "分钟"), (1, "second", "秒"))
    size, english, chinese = next((unit for unit in units if seconds >= unit[0]), units[-1])
    count = f"{seconds / size:.3g}"
    return count + chinese if language == "zh" else english if count == "1" else f"{count} {english}s"
