"""English word forms: the stem of any form of a verb, and the forms of an adjective."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kgneo.language.words import stem

# The base form, then the past and the participle where it differs. `found` is left to mean "establish".
_IRREGULAR_VERBS = """beat beaten|become became|begin began begun|break broke broken|bring brought|build built
buy bought|catch caught|choose chose chosen|come came|draw drew drawn|drink drank drunk|drive drove driven|eat ate eaten
fall fell fallen|feed fed|fight fought|fly flew flown|forbid forbade forbidden|get got gotten|give gave given
go went gone|grow grew grown|hold held|keep kept|know knew known|lead led|leave left|lend lent|lose lost|make made
mean meant|meet met|oversee oversaw overseen|pay paid|ride rode ridden|run ran|say said|see saw seen|sell sold
send sent|shoot shot|show shown|sing sang sung|sit sat|speak spoke spoken|spend spent|stand stood|steal stole stolen
take took taken|teach taught|tell told|wear wore worn|win won|write wrote written"""
_PAST = {
    form: base
    for verb in _IRREGULAR_VERBS.replace("\n", "|").split("|")
    for base, *forms in [verb.split()]
    for form in forms
}
_PLURALS = {
    "people": "person", "persons": "person", "children": "child", "men": "man", "women": "woman", "wives": "wife",
    "alumni": "alumnus", "criteria": "criterion", "indices": "index", "diagnoses": "diagnosis", "buses": "bus",
}  # fmt: skip
_IRREGULAR_ADJECTIVES = {
    "good": ("better", "best"), "bad": ("worse", "worst"), "far": ("farther|further", "farthest|furthest"),
    "old": ("older|elder", "oldest|eldest"), "late": ("later", "latest|last"), "early": ("earlier", "earliest|first"),
}  # fmt: skip
_NOT_PAST = frozenset("speed seed feed need bed red breed hundred".split())
PREPOSITIONS = frozenset("about against as at by for from in into of on onto over through to under upon with".split())
_DOER = re.compile(r"(?<=[a-z]{3})(er|or|ist|ant)s?$|^(user|owner)s?$")


@lru_cache(100_000)
def lemma(word: str) -> str:
    """What all forms of a folded word share: `wrote`, `written` and `writes` have one lemma."""
    return stem(_PAST.get(word) or _PLURALS.get(word, word))


def phrase_key(tokens: Iterable[str]) -> str:
    """What all forms of a phrase share, however it is spaced."""
    return "".join(map(lemma, tokens))


@lru_cache(100_000)
def root(word: str) -> str:
    """A lemma without the ending that makes a doer or a deed of it: `director` and `directed` have one root."""
    shorter = re.sub(r"(?<=[a-z]{3})(or|er|ist|ship)$", "", lemma(word))
    return re.sub(r"(?<=[a-z]{3})[ei]$", "", re.sub(r"([b-df-hj-np-tv-z])\1$", r"\1", shorter))


def is_past(word: str) -> bool:
    return word in _PAST or word == "born" or (word.endswith("ed") and word not in _NOT_PAST)


def is_doer(word: str) -> bool:
    """Whether a word looks like the name of someone who does a thing: `supplier`, `investors`, 作者."""
    return bool(_DOER.search(word)) or word.endswith(("者", "人", "方", "商"))


def is_plural(word: str) -> bool:
    return word in _PLURALS or (word.endswith("s") and not word.endswith(("ss", "us", "is")))


def plural(noun: str) -> str:
    """The plural of an English noun, or of a phrase that ends in one."""
    start, space, last = noun.rpartition(" ")
    if is_plural(last) or not last.isascii():
        return noun
    if irregular := next((form for form, base in _PLURALS.items() if base == last), None):
        return start + space + irregular
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + "es" if noun.endswith(("s", "x", "ch", "sh")) else noun + "s"


def plural_verb(phrase: str) -> str:
    """A phrase that starts with an English verb, for a plural subject: `reports to` gives `report to`."""
    verb, space, rest = phrase.partition(" ")
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
    base = re.sub(r"(?<=[^aeiou])ies$", "y", verb)
    base = re.sub(r"(?:(?<=ch)|(?<=sh)|(?<=ss)|(?<=x))es$|(?<!s)s$", "", base)
    return irregular.get(verb, base) + space + rest


def degrees(adjective: str) -> tuple[list[str], list[str]]:
    """The spellings that an English adjective's comparative and superlative may have, as single words."""
    if adjective in _IRREGULAR_ADJECTIVES:
        comparative, superlative = _IRREGULAR_ADJECTIVES[adjective]
        return comparative.split("|"), superlative.split("|")
    if adjective.endswith("e"):
        stems = [adjective[:-1]]
    elif re.search("[^aeiou]y$", adjective):
        stems = [adjective[:-1] + "i"]
    else:
        stems = [adjective, adjective + adjective[-1]]
    return [start + "er" for start in stems], [start + "est" for start in stems]
