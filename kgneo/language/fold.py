"""Fold away case, width, accents and traditional forms, and cut text into tokens."""

import re
import unicodedata
from functools import cache
from typing import Any, NamedTuple

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAN = re.compile(f"[{HAN}]")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufe0f]")
# A Han character is a token by itself. `C++`, `C#` and `1.10` keep the marks that tell them apart.
_TOKEN = re.compile(rf"[{HAN}]|&|(?:[^\W_{HAN}]+|(?<=\d)\.(?=\d))+(?:[+#]+(?![a-z0-9]))?")
# Letters whose stroke is part of the character, so that decomposing leaves it on.
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})


class Token(NamedTuple):
    """A folded token, and where it stands in the text as it was typed."""

    text: str
    start: int
    end: int


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


class _Folds(dict[int, str]):
    """Characters fold one at a time, so that a name folds alike alone and inside a sentence."""

    def __missing__(self, code: int) -> str:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", chr(code)).casefold())
        plain = unicodedata.normalize("NFC", plain).translate(_STROKED)
        if has_han(plain):
            plain = _simplifier().convert(plain)
        self[code] = " " if 0xD800 <= code <= 0xDFFF else plain
        return self[code]


_FOLDS = _Folds()


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def language(text: str) -> str:
    """The language to answer in."""
    return "zh" if has_han(text) else "en"


def fold(text: str) -> str:
    """`Renée`, `RENEE` and `ｒｅｎｅｅ` give `renee`; `紅樓夢` gives `红楼梦`."""
    return text.lower() if text.isascii() else text.translate(_FOLDS)


def words(text: str) -> list[str]:
    """The folded tokens of a text."""
    return ["and" if word == "&" else word for word in _TOKEN.findall(fold(text))]


def tokenize(text: str) -> list[Token]:
    """The folded tokens of a text, with their offsets."""
    origin = [at for at, character in enumerate(text) for _ in _FOLDS[ord(character)]]
    return [
        Token("and" if match[0] == "&" else match[0], origin[match.start()], origin[match.end() - 1] + 1)
        for match in _TOKEN.finditer(fold(text))
    ]


def key(text: str) -> str:
    """What two spellings of one name share: `Spider-Man`, `spider man` and `spiderman` have one key."""
    return "".join(words(text)) or "".join(fold(text).split())
