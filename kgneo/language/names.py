"""The folded form in which an entity's names are indexed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from kgneo.language.fold import key, words

ALIAS = "~"
BREAK = "·"
# Longer names are found by their words, and are left out of the index of whole names.
KEY_LENGTH = 200
_SENSE = re.compile(r"(?<=\S)[\s_]*[(（][^()（）]*[)）]\s*$")
_BREAKS = re.compile(r"[·•・‧:：]")


class Name(NamedTuple):
    """A name as tokens. `breaks` are the token positions at which a part such as a surname starts."""

    tokens: tuple[str, ...]
    breaks: frozenset[int]
    alias: bool
    key: str


def encode(names: Iterable[str], aliases: Iterable[str]) -> list[str]:
    """One line of tokens to a name. `Heat (1995 film)` is also indexed as `heat`."""
    lines: dict[str, str] = {}
    for mark, texts in (("", names), (ALIAS + " ", aliases)):
        for text in texts:
            for form in dict.fromkeys((text, _SENSE.sub("", text))):
                parts = (" ".join(words(part)) for part in _BREAKS.split(form))
                if line := f" {BREAK} ".join(filter(None, parts)) or key(form):
                    lines.setdefault(line, mark + line)
    return list(lines.values())


@lru_cache(200_000)
def decode(line: str) -> Name:
    alias = line.startswith(ALIAS + " ")
    tokens: list[str] = []
    breaks = set()
    for token in line.split()[alias:]:
        if token == BREAK and tokens:
            breaks.add(len(tokens))
        else:
            tokens.append(token)
    return Name(tuple(tokens), frozenset(breaks), alias, "".join(tokens))


def index_keys(lines: Iterable[str]) -> set[str]:
    """The keys under which the name index lists an entity with these encoded names."""
    keys = (line.removeprefix(ALIAS + " ").replace(f" {BREAK} ", "").replace(" ", "") for line in lines)
    return {one for one in keys if len(one) <= KEY_LENGTH}
