"""What kgneo says to users, in each language.

The catalogue has a file for each area, and in it an entry for each message:

    # catalogue/search.toml
    [unused_words]
    en = "These words could not be used: {words}."
    zh = "这些词没能用上：{words}。"

`message("search.unused_words", words="favourite")` is the English text, and remembers what it was made from, so that
an interface can put it in the user's language with `translate`. Code that knows the language calls `say`.
"""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Self

ENGLISH, CHINESE = LANGUAGES = ("en", "zh")
DEFAULT_LANGUAGE = ENGLISH
CATALOGUE = Path(__file__).with_name("catalogue")


class Message(str):
    """A text in English, with the key and the values that give it in another language."""

    key: str
    values: dict[str, Any]

    def __new__(cls, key: str, values: dict[str, Any]) -> Self:
        made = super().__new__(cls, say(key, DEFAULT_LANGUAGE, **values))
        made.key, made.values = key, values
        return made

    def __reduce__(self) -> tuple[type[Self], tuple[str, dict[str, Any]]]:
        return type(self), (self.key, self.values)


class Joined(str):
    """Texts with a separator between them. Each part, and the separator, may be a message."""

    separator: str
    parts: list[str]

    def __new__(cls, separator: str, parts: list[str]) -> Self:
        made = super().__new__(cls, separator.join(parts))
        made.separator, made.parts = separator, parts
        return made

    def __reduce__(self) -> tuple[type[Self], tuple[str, list[str]]]:
        return type(self), (self.separator, self.parts)


def join(separator: str, parts: Iterable[str]) -> str:
    """As `str.join`, but the result can still be translated. An f-string or a sum of messages cannot."""
    return Joined(separator, list(parts))


def term(name: str) -> str:
    """A name that programs read, such as the count `facts added`, as a label for people, if `terms.toml` has it."""
    return message(f"terms.{name}") if name in entries("terms") else name


def message(key: str, /, **values: Any) -> str:
    """The catalogue's entry `AREA.NAME`, for a reader whose language is not known yet."""
    return Message(key, values)


def say(key: str, language: str, /, **values: Any) -> str:
    """The catalogue's entry `AREA.NAME` in a language. Values that are messages are translated too."""
    area, _, name = key.partition(".")
    texts = entries(area)[name]
    translated = {field: translate(value, language) for field, value in values.items()}
    return texts.get(language, texts[DEFAULT_LANGUAGE]).format(**translated)


def translate(text: Any, language: str) -> Any:
    """A message, or the message of an error, in a language. Anything else is returned as it is."""
    if isinstance(text, Exception) and len(text.args) == 1 and isinstance(text.args[0], Message | Joined):
        text = text.args[0]
    if isinstance(text, Joined):
        return translate(text.separator, language).join(translate(part, language) for part in text.parts)
    return say(text.key, language, **text.values) if isinstance(text, Message) else text


def translate_all(value: Any, language: str) -> Any:
    """A JSON value, with every message within it in a language."""
    if language == DEFAULT_LANGUAGE:
        return value
    if isinstance(value, dict):
        return {name: translate_all(member, language) for name, member in value.items()}
    if isinstance(value, list):
        return [translate_all(member, language) for member in value]
    return translate(value, language)


@cache
def entries(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((CATALOGUE / f"{area}.toml").read_text("utf-8"))
