"""Tell the colours, sizes and designs of one product: by the catalogue's groups, by codes and by names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kgneo.language.fold import fold, key, words
from kgneo.maths.arrays import Column
from kgneo.store.entities import Entity

Phrase = tuple[str, ...]

# The lists and the numbers below were set by reading the names of Online Retail.
_VARYING = frozenset(
    """red yellow green blue purple violet pink brown black white grey gray silver gold golden beige ivory navy
    turquoise teal lilac aqua burgundy maroon khaki crimson scarlet magenta fuchsia indigo taupe multicolour multicolor
    polkadot spotty striped stripey gingham paisley tartan plaid floral
    pale small medium large big xs s m l xl xxl size""".split()
)
# These also name things: Bike Light and Orange Juice.
_DOUBTFUL = frozenset("orange cream mint rose roses amber light dark mini design pattern".split())
_VARIATION = re.compile(
    r"(?<![a-z])\d+(?:\.\d+)? ?(?:(?:[mc]?[lm]|k?g|oz|lbs?|inch|[gt]b)(?![a-z])|毫升|升|千?克|斤|寸|码)"
    r"|[深浅]?[红橙黄绿蓝紫粉棕黑白灰银金](?:色|(?<!\w.)\b)|[大中小][号码]"
)
# A design has up to so many words, and starts the names of so many kinds of thing.
DESIGN_WORDS = 2
DESIGN_PRODUCTS = 3
# The rest of such a name has so many words at least: with fewer, unrelated things share it.
PRODUCT_WORDS = 2
# The start of some names is a product if this share of them go on with a known design.
PRODUCT_DESIGN_SHARE = 0.25
# A code with a short suffix, as 85099B or TEE-104-XL.
_SUFFIXED_CODE = re.compile(r"(.*\d{3})[-_./]?[A-Za-z]{1,3}")
# The attributes by which shops' exports group variants.
_GROUP_ATTRIBUTES = frozenset("itemgroupid productgroupid parentsku parentasin variantof spu spuid 款号".split())


def group_of(item: Entity) -> str | None:
    """The product of which the catalogue says that this is a variant."""
    return next((str(value) for name, value in item.attributes.items() if key(name) in _GROUP_ATTRIBUTES), None)


def families(names: Sequence[str], ids: Sequence[str] = (), groups: Sequence[str | None] = ()) -> Column:
    """(items,) a number that the variants of one product share."""
    phrases = [tuple(words(_VARIATION.sub(" size ", fold(name)))) for name in names]
    marks = [*enumerate(_cores(names, phrases)), *_colour_marks(phrases), *_code_marks(ids, phrases)]
    marks += [(row, f"group {group}") for row, group in enumerate(groups) if group]
    # Items that share a mark are joined through it.
    _, columns = np.unique([mark for _, mark in marks], return_inverse=True)
    size = len(names) + len(marks)
    edges = sparse.coo_array((np.ones(len(marks)), ([row for row, _ in marks], len(names) + columns)), (size, size))
    return np.asarray(connected_components(edges, directed=False)[1][: len(names)])


def _cores(names: Sequence[str], phrases: Sequence[Phrase]) -> list[str]:
    """Each name without its colour, size and design.

    A plain name is of the family only if another surely has a colour or size: Mug with Red Mug, not Tea with Mint Tea.
    """
    plain_phrases = [_plain(phrase) for phrase in phrases]
    known_designs = designs(plain_phrases)
    products = _products(plain_phrases, known_designs)
    known_designs -= products
    cores, surely_varied = [], set()
    for name, phrase, plain in zip(names, phrases, plain_phrases, strict=True):
        product = next((end for end in (plain[:PRODUCT_WORDS], plain[-PRODUCT_WORDS:]) if end in products), None)
        name_words, core_words = set(phrase), set(product or _without_design(plain, known_designs))
        core = " ".join(sorted(core_words)) if any(not word.isdigit() for word in core_words) else name
        cores.append((core, core_words == name_words))
        if name_words & _VARYING:
            surely_varied.add(core)
    return [f"plain {core}" if is_plain and core not in surely_varied else f"name {core}" for core, is_plain in cores]


def designs(phrases: Sequence[Phrase]) -> set[Phrase]:
    """The words that start the names of many kinds of thing: Spaceboy, in Spaceboy Lunch Box and Spaceboy Beaker.

    A word that only ends names says what the thing is, as in Phone X Case, and so does one before "for".
    """
    kinds: dict[Phrase, set[str]] = defaultdict(set)
    for phrase in phrases:
        if "for" not in phrase:
            for length in range(1, min(DESIGN_WORDS, len(phrase) - 1) + 1):
                kinds[phrase[:length]].add(phrase[-1])
    return {
        start for start, last_words in kinds.items() if len(last_words) >= DESIGN_PRODUCTS and all(map(_is_word, start))
    }


def _products(phrases: Sequence[Phrase], known_designs: set[Phrase]) -> set[Phrase]:
    """The starts of names that designs often follow, as Lunch Bag. Whatever else follows them is a design too."""
    endings: dict[Phrase, set[Phrase]] = defaultdict(set)
    for phrase in phrases:
        if phrase[:PRODUCT_WORDS] in known_designs:
            endings[phrase[:PRODUCT_WORDS]].add(phrase[PRODUCT_WORDS:])
    return {
        start
        for start, rests in endings.items()
        if len(rests & known_designs) >= max(DESIGN_PRODUCTS, PRODUCT_DESIGN_SHARE * len(rests))
    }


def _without_design(phrase: Phrase, known_designs: set[Phrase]) -> Phrase:
    """Less one design: at its end, or else at its start."""
    lengths = range(min(DESIGN_WORDS, len(phrase) - PRODUCT_WORDS), 0, -1)
    rests = [phrase[:-length] for length in lengths if phrase[-length:] in known_designs]
    rests += [phrase[length:] for length in lengths if phrase[:length] in known_designs]
    return rests[0] if rests else phrase


def _plain(phrase: Phrase) -> Phrase:
    return tuple(word for word in phrase if word not in _VARYING and word not in _DOUBTFUL)


def _colour_marks(phrases: Sequence[Phrase]) -> Iterator[tuple[int, str]]:
    """A first word that stands where another name has a colour is one: Seafoam Alarm Clock, beside Red Alarm Clock."""
    coloured = {phrase[1:] for phrase in phrases if len(phrase) > PRODUCT_WORDS and phrase[0] in _VARYING}
    for row, phrase in enumerate(phrases):
        rest = phrase[1:]
        if rest in coloured and len(_plain(rest)) >= PRODUCT_WORDS and all(map(_is_word, rest)):
            yield row, f"colour {' '.join(rest)}"


def _is_word(word: str) -> bool:
    """A Chinese name's words are its characters, and a number is a model or a count."""
    return word.isascii() and word.isalpha()


def _code_marks(ids: Sequence[str], phrases: Sequence[Phrase]) -> Iterator[tuple[int, str]]:
    """Codes that differ only in a suffix are of one product, if their names end in the same word."""
    for row, item in enumerate(ids):
        naming_words = _plain(phrases[row])
        if (code := _SUFFIXED_CODE.fullmatch(item)) and naming_words and key(item) != "".join(phrases[row]):
            yield row, f"code {code[1]} {naming_words[-1]}"
