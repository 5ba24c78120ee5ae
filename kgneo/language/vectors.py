"""Word vectors, and how rare a word is. Both come from the files in the `wordllama` wheel: no download."""

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgneo.language.fold import HAN, fold, has_han
from kgneo.language.words import stem

Vectors = NDArray[np.float32]
DIMENSIONS = 256
# Rarity runs from about 1, for the commonest words, to this.
RAREST = 8.0


@cache
def _model() -> tuple[Any, NDArray[np.float16]]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    # Importing the package itself would take longer than a whole search.
    spec = find_spec("wordllama")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"))
    return tokenizer.compile(), load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]


def _pieces(word: str) -> list[int]:
    return list(_model()[0].encode(word, add_special_tokens=False).ids)


def unit(vectors: Vectors) -> Vectors:
    """Scaled to length 1; a zero vector stays zero."""
    scaled: Vectors = vectors / np.maximum(np.sqrt((vectors * vectors).sum(-1, keepdims=True)), 1e-9)
    return scaled


@lru_cache(30_000)
def _character(character: str) -> Vectors:
    """A Han character that the model lacks gets a direction of its own, so that it matches only itself."""
    tokenizer, table = _model()
    piece = tokenizer.token_to_id(character)
    if piece is None:
        return unit(np.random.default_rng(ord(character)).standard_normal(DIMENSIONS, np.float32))
    return unit(table[piece].astype(np.float32))


@lru_cache(50_000)
def vector(word: str) -> Vectors:
    """The unit vector of a folded word."""
    if has_han(word):
        return unit(np.sum([_character(character) for character in word], axis=0))
    return unit(_model()[1][_pieces(word)].sum(0, dtype=np.float32))


@lru_cache(20_000)
def text_vector(text: str) -> Vectors:
    """The unit vector of a short text, as it is written."""
    han = [_character(one) for one in fold(text) if has_han(one)] if has_han(text) else []
    rest = unit(_model()[1][_pieces(re.sub(f"[{HAN}，。、：]+", " ", text).strip())].sum(0, dtype=np.float32))
    return unit(np.sum([rest, *han], axis=0))


def matrix(words: Sequence[str]) -> Vectors:
    return np.array([vector(word) for word in words], np.float32).reshape(len(words), DIMENSIONS)


@lru_cache(100_000)
def rarity(word: str) -> float:
    """How unlikely a folded word is as an ordinary word of its language."""
    if has_han(word):
        import rjieba

        return min(RAREST, max(1.0, 12.5 - math.log(rjieba.suggest_freq(word) + 1)))
    if word.isdigit():
        return min(6.0, 2.0 + len(word) / 2)
    # The vocabulary is in order of frequency, and holds a common word as one piece.
    pieces = _pieces(word)
    if len(pieces) == 1:
        return max(1.0, math.log(pieces[0]) - 5.5)
    if word.endswith(("s", "ed", "ing")) and (is_ordinary(word[:-1]) or is_ordinary(stem(word))):
        return 5.0
    return 6.5 if len(pieces) == 2 else RAREST


def is_ordinary(word: str) -> bool:
    return len(word) > 2 and len(_pieces(word)) == 1


@lru_cache(100_000)
def is_proper(word: str) -> bool:
    """Whether a folded word is usually a name: written with a capital, or tagged as one in Chinese."""
    if has_han(word):
        import rjieba

        return len(word) > 1 and rjieba.tag(word)[0][1].startswith(("nr", "ns", "nt", "nz", "j"))
    lower, capital = _pieces(word), min(_pieces(word.title()), _pieces(word.upper()), key=len)
    return (len(capital), max(capital, default=0)) < (len(lower), max(lower, default=0)) and len(capital) == 1
