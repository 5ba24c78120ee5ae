"""The Chinese words in the graph's names that a text in pinyin spells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from kgneo.language import vectors
from kgneo.language.fold import fold
from kgneo.queries import query
from kgneo.store.connection import Store

# Bounds on the work for one query.
MAX_LETTERS, MAX_READINGS, NAMES_READ = 40, 4, 1_000
MAX_SPELLINGS = 5
LONGEST_SYLLABLE = 6
_COMMON_HAN = range(0x4E00, 0x9FA6)


@cache
def _characters() -> dict[str, str]:
    """The simplified characters that can be read as each syllable. `ü` is typed as `v` or `u`."""
    from pypinyin.pinyin_dict import pinyin_dict

    homophones: dict[str, set[str]] = defaultdict(set)
    for code in _COMMON_HAN:
        character = chr(code)
        if character.encode("gb2312", "ignore"):
            for reading in pinyin_dict.get(code, "").split(","):
                for syllable in {fold(reading), fold(re.sub("[üǖǘǚǜ]", "v", reading))}:
                    homophones[syllable].add(character)
    return {
        syllable: "".join(sorted(found)) for syllable, found in homophones.items() if re.search("[aeiouv]", syllable)
    }


def _readings(letters: str, unfinished: bool) -> Iterator[list[str]]:
    """Each way to cut the letters into syllables, as the characters that each could be. Spaces always cut."""
    characters = _characters()

    @cache
    def cuts(start: int) -> list[list[str]]:
        rest = letters[start:]
        if not rest:
            return [[]]
        if rest[0] == " ":
            return cuts(start + 1)
        if unfinished and (last := "".join(found for sound, found in characters.items() if sound.startswith(rest))):
            return [[last]]
        sizes = [size for size in range(min(LONGEST_SYLLABLE, len(rest)), 0, -1) if rest[:size] in characters]
        return [[characters[rest[:size]], *tail] for size in sizes for tail in cuts(start + size)][:MAX_READINGS]

    return islice((reading for reading in cuts(0) if len(reading) > 1), MAX_READINGS)


def _names(store: Store, lucene: str, limit: int) -> list[str]:
    return [line for lines in store.value(query("search/name_lines"), text=lucene, limit=limit) for line in lines]


def spellings(store: Store, tokens: list[str], unfinished: bool = False) -> list[tuple[str, ...]]:
    """The runs of characters in names that sound as the tokens do, the commonest first. English words have none."""
    letters = " ".join(tokens)
    if not re.fullmatch(f"[a-z ]{{3,{MAX_LETTERS}}}", letters):
        return []
    if len(tokens) == 1 and vectors.is_ordinary(letters):
        return []
    if not store.cached("has Chinese names", lambda: bool(_names(store, "kg_names:/[一-龥]/", 1))):
        return []
    readings = list(_readings(letters, unfinished))
    if not readings:
        return []
    clauses = ["(" + " ".join(f"+kg_names:/[{sounds}]/" for sounds in reading) + ")" for reading in readings]
    pattern = re.compile("|".join(" ".join(f"[{sounds}]" for sounds in reading) for reading in readings))
    runs = Counter(run for line in _names(store, " ".join(clauses), NAMES_READ) for run in pattern.findall(line))
    return [tuple(run.split()) for run in sorted(runs, key=lambda run: (-runs[run], run))[:MAX_SPELLINGS]]
