"""The language that a reader prefers, by the locale or by an HTTP header."""

import os
import re

from kgneo.language.messages import DEFAULT_LANGUAGE, LANGUAGES

# In the order in which gettext reads them.
LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def preferred_language(tags: str) -> str:
    """The first language that kgneo speaks among tags such as `zh-CN,zh;q=0.9,en;q=0.8` or `zh_TW.UTF-8:en`."""
    languages = (re.split("[-_.;]", tag.strip().lower())[0] for tag in re.split("[,:]", tags))
    return next((language for language in languages if language in LANGUAGES), DEFAULT_LANGUAGE)


def locale_language() -> str:
    return preferred_language(next(filter(None, map(os.environ.get, LOCALE_VARIABLES)), ""))
