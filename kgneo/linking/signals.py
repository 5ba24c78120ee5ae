"""How a signal of linking or answering is declared.

To add one, add a `Signal` to its list in `mention_signals`, `context_signals`, `slot_signals` or `search/answering`,
and run `benchmarks/fit_weights.py`. The columns, the reasons and the fit all follow from those lists.

Every prior and every threshold in these modules was set by hand. The weights in `weights.json` were fitted with them.
"""

from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from kgneo.language import vectors

Evidence = TypeVar("Evidence")
# A word whose `vectors.rarity` is above this is not an everyday word.
RARE = 5


class Signal(NamedTuple, Generic[Evidence]):
    """`compute` gives a number; or, for a signal of slots, one number for each slot.

    The fit starts at `prior`, and keeps to its sign unless it is 0. A signal of a link is shown within the reason
    `part`, whose text is `linking.reason_PART` in the catalogue.
    """

    name: str
    prior: float
    compute: Callable[[Evidence], Any]
    part: str = ""


def within(part: str, *signals: Signal[Evidence]) -> list[Signal[Evidence]]:
    return [signal._replace(part=part) for signal in signals]


def measure(signals: Iterable[Signal[Evidence]], evidence: Evidence) -> dict[str, float]:
    return {signal.name: float(signal.compute(evidence)) for signal in signals}


def is_everyday(word: str) -> bool:
    return vectors.rarity(word) <= RARE and not vectors.is_proper(word)
