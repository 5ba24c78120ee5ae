"""Query expansion: the other ways in which a catalogue may write a query's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kgneo.language.fold import has_han
from kgneo.language.words import STOP_WORDS, stem
from kgneo.search import pinyin, synonyms
from kgneo.search.synonyms import Tokens
from kgneo.store.connection import Store

# Shorter parts, as in `car pet` for `carpet`, would mostly be chance.
MIN_PART = 3
MAX_COMPOUND = 24
# Lucene takes 1,024 clauses, of which the query's own words need some.
MAX_VARIANTS = 100
_LETTER_NAMES = {"tea": "t", "tee": "t", "vee": "v", "bee": "b", "cue": "q"}


@dataclass(frozen=True)
class Variant:
    """`written` are folded words that mean what the query's `typed` words do."""

    typed: Tokens
    written: Tokens

    def clause(self) -> str:
        """A full-text phrase that weighs about as much as the typed words. Only names keep their function words."""
        stems, boost = " ".join(map(stem, self.written)), f"{len(self.typed) / len(self.written):.2f}"
        if any(word.isascii() and word in STOP_WORDS for word in self.written):
            # Names are not stemmed, so the singular and the plural are asked for.
            singular = " ".join(self.written).removesuffix("s")
            return f'kg_names:("{singular}" "{singular}s")^{boost}'
        return f'kg_words:"{stems}"^{boost}'


def _is_part(word: str) -> bool:
    return len(word) >= MIN_PART and word.isalpha() and not has_han(word) and word not in STOP_WORDS


def splits(word: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a word in two, of which the first could be a word."""
    if len(word) <= MAX_COMPOUND:
        yield from ((word[:cut], word[cut:]) for cut in range(len(word)) if _is_part(word[:cut]))


def variants(store: Store, tokens: list[str]) -> list[Variant]:
    """Synonyms, pinyin, and joined and split words. Those that no entity has cost one look-up in the index."""
    known, stems = synonyms.table(store), tuple(map(stem, tokens))
    options = [
        Variant(tuple(tokens[start:end]), other)
        for start in range(len(tokens))
        for end in range(start + 1, min(start + synonyms.MAX_WORDS, len(tokens)) + 1)
        for other in known.get(stems[start:end], ())
    ]
    options += [Variant(tuple(tokens), characters) for characters in pinyin.spellings(store, tokens)]
    options += [Variant(pair, ("".join(pair),)) for pair in pairwise(tokens) if all(map(_is_part, pair))]
    options += [Variant((token,), parts) for token in tokens for parts in splits(token) if _is_part(parts[1])]
    # A letter before a word, as in `T-shirt`. `a`, `I` and the `s` of `men's` are words of their own.
    compounds: list[tuple[Tokens, tuple[str, str]]] = [
        ((token,), parts) for token in tokens for parts in [(token[0], token[1:]), *splits(token)]
    ]
    for typed, (head, tail) in [*compounds, *((pair, pair) for pair in pairwise(tokens))]:
        letter = _LETTER_NAMES.get(head, head)
        if len(letter) == 1 and letter not in "ais" and letter.isascii() and len(tail) > MIN_PART and _is_part(tail):
            options += [Variant(typed, (letter, tail)), Variant(typed, (letter + tail,))]
    options = [variant for variant in options if variant.written != variant.typed]
    return list(dict.fromkeys(options))[:MAX_VARIANTS]


class Rewriter:
    """Rewrites an entity's stems in the query's own words, so that a variant scores as the typed words would."""

    def __init__(self, options: Sequence[Variant]) -> None:
        self._pairs = [(_padded(variant.written), _padded(variant.typed)) for variant in options]

    def __call__(self, stems: str) -> str:
        text = f" {stems} "
        for written, typed in self._pairs:
            # Where the entity has the typed words too, the variant may be a part of them.
            if typed not in text:
                text = text.replace(written, typed)
        return text


def _padded(tokens: Tokens) -> str:
    return f" {' '.join(map(stem, tokens))} "
