"""What kind of values an attribute, or a property of facts, holds."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from kgneo.language.fold import words
from kgneo.language.quantities import MAGNITUDES, NO_UNIT, UNITS, Amount, Unit, read_amount, unit_of
from kgneo.language.words import spell_out

ValueKind = Literal["number", "year", "date", "quantity", "boolean", "text"]
# A kind is taken for the whole attribute if this share of its values have it.
USUAL_SHARE = 0.7
YEARS = range(1000, 2200)
# The texts that a question may name: the commonest ones, if they are no longer than a name.
MOST_TEXTS = 2_000
LONGEST_TEXT = 40
EXAMPLES = 3
_CODE = re.compile(r"[A-Za-z]+[-_]?\d")
_YEAR_NAME = re.compile(r"(?<!per )\byear$|^year\b|(?<![每车工])年份?$")
DATE_TEXT = re.compile(r"\d{4}(-\d\d(-\d\d.*)?|年.*)")
_UNIT_IN_BRACKETS = re.compile(r"[(（_](\w{1,4})[)）]?$")


@dataclass
class ValueProfile:
    """`least` and `most` are in `unit`, or are years. `scales` turn a text's number into `unit`, by its suffix."""

    kind: ValueKind = "text"
    unit: Unit = NO_UNIT
    scales: dict[str, float] = field(default_factory=dict)
    least: float | None = None
    most: float | None = None
    texts: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    # For an attribute, about how many entities have it.
    holders: float = 0
    # And the types that have it. An entity with no type counts as having the type "".
    types: list[str] = field(default_factory=list)

    @property
    def is_time(self) -> bool:
        return self.kind in ("year", "date")

    @property
    def is_amount(self) -> bool:
        return self.kind in ("number", "quantity")

    @property
    def is_ordered(self) -> bool:
        return self.is_time or self.is_amount


def profile_values(name: str, values: Sequence[Any]) -> ValueProfile:
    """The profile of a sample of native values."""
    counts = Counter(value for value in values if isinstance(value, str) and len(value) <= LONGEST_TEXT)
    profile = ValueProfile(texts=[text for text, _ in counts.most_common(MOST_TEXTS)])
    profile.examples = list(dict.fromkeys(str(value)[:LONGEST_TEXT] for value in values[:50]))[:EXAMPLES]
    needed = max(USUAL_SHARE * len(values), 1)
    numbers = [value for value in values if type(value) in (int, float)]
    years = [float(value) for value in numbers if type(value) is int and value in YEARS]
    dated = [float(str(value)[:4]) for value in values if is_date(value)]
    amounts = [
        amount
        for value in values
        if isinstance(value, str) and not _CODE.match(value) and (amount := read_amount(value))
    ]
    if sum(isinstance(value, bool) for value in values) >= needed:
        profile.kind = "boolean"
    elif dated and len(dated) + len(years) >= needed:
        profile.kind, numbers = "date", dated + years
    elif len(numbers) >= needed and not amounts:
        profile.unit = unit_in_name(name)
        is_year = len(years) == len(numbers) and profile.unit.dimension in ("", "time")
        profile.kind = "year" if is_year or _YEAR_NAME.search(spell_out(name).lower()) else "number"
    elif amounts and len(numbers) + len(amounts) >= needed and _share_a_dimension(amounts):
        profile.kind = "quantity"
        profile.unit, profile.scales = _common_unit(amounts)
        scaled = [amount for amount in amounts if amount.suffix in profile.scales]
        numbers += [end * profile.scales[amount.suffix] for amount in scaled for end in (amount.low, amount.high)]
    if profile.is_ordered:
        profile.least, profile.most = min(numbers), max(numbers)
    return profile


def is_date(value: Any) -> bool:
    return isinstance(value, datetime.date) or (isinstance(value, str) and bool(DATE_TEXT.fullmatch(value)))


def unit_in_name(name: str) -> Unit:
    """The unit that a name such as `weight_kg` or `售价(万元)` ends in."""
    parts = words(spell_out(name))
    if len(parts) > 1 and parts[-1].isascii() and (parts[-1] in UNITS or parts[-1].rstrip("s") in MAGNITUDES):
        return unit_of(parts[-1] if parts[-1] in UNITS else parts[-1].rstrip("s"))
    if bracketed := _UNIT_IN_BRACKETS.search(name):
        unit = unit_of(bracketed[1].lower())
        if unit.dimension != bracketed[1].lower():
            return unit
    return NO_UNIT


def _share_a_dimension(amounts: list[Amount]) -> bool:
    """Names with a number in them, such as 第3号病房 and `Room 12b`, have no unit in common."""
    _, count = Counter(amount.unit.dimension for amount in amounts).most_common(1)[0]
    return count >= USUAL_SHARE * len(amounts)


def _common_unit(amounts: list[Amount]) -> tuple[Unit, dict[str, float]]:
    dimension, _ = Counter(amount.unit.dimension for amount in amounts).most_common(1)[0]
    alike = [amount for amount in amounts if amount.unit.dimension == dimension]
    unit, _ = Counter(amount.unit for amount in alike).most_common(1)[0]
    return unit, {"": 1.0} | {amount.suffix: amount.unit.size / unit.size for amount in alike}
