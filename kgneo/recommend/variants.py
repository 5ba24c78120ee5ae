"""Tell the colours and sizes of one product by their names."""

import re
from collections.abc import Sequence

import numpy as np

from kgneo.language.fold import fold, words
from kgneo.maths.arrays import Column

# The lists were written by hand, and measured on Online Retail.
_VARYING = frozenset(
    """red yellow green blue purple violet pink brown black white grey gray silver gold golden beige ivory navy
    turquoise teal lilac aqua pale small medium large big xs s m l xl xxl size""".split()
)
# These also name things: Bike Light and Orange Juice.
_DOUBTFUL = frozenset("orange cream mint rose amber light dark mini".split())
_VARIATION = re.compile(
    r"(?<![a-z])\d+(?:\.\d+)? ?(?:(?:[mc]?[lm]|k?g|oz|lbs?|inch|[gt]b)(?![a-z])|毫升|升|千?克|斤|寸|码)"
    r"|[深浅]?[红橙黄绿蓝紫粉棕黑白灰银金](?:色|(?<!\w.)\b)|[大中小][号码]"
)


def families(names: Sequence[str]) -> Column:
    """A number for each name, shared by the colours and sizes of one product.

    A plain name is of the family only if another surely has a colour or size: Mug with Red Mug, not Tea with Mint Tea.
    """
    cores, surely_varied = [], set()
    for name in names:
        name_words = set(words(_VARIATION.sub(" size ", fold(name))))
        core_words = name_words - _VARYING - _DOUBTFUL
        core = " ".join(sorted(core_words)) if any(not word.isdigit() for word in core_words) else name
        cores.append((core, core_words == name_words))
        if name_words & _VARYING:
            surely_varied.add(core)
    keys = [f"{core}." if is_plain and core not in surely_varied else core for core, is_plain in cores]
    return np.asarray(np.unique(keys, return_inverse=True)[1])
