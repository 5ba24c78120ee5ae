"""Numbers and units as people write them: `1.5万`, `2 million`, `90 min`, `8-12周`."""

import re
from typing import NamedTuple

from kgneo.language.fold import fold

# For each dimension, its units and their sizes. Currencies have no fixed rates, so each is a dimension of its own.
_DIMENSIONS: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond milliseconds 毫秒": 0.001,
        "s sec secs second seconds 秒 秒钟": 1,
        "min mins minute minutes 分钟": 60,
        "h hr hrs hour hours 小时 个小时 钟头 个钟头": 3_600,
        "d day days 天": 86_400,
        "week weeks 周 星期 个星期": 604_800,
        "month months 个月": 2_629_800,
        "yr yrs year years 年 岁 周岁": 31_557_600,
    },
    "length": {
        "mm millimetre millimetres millimeter millimeters 毫米": 0.001,
        "cm centimetre centimetres centimeter centimeters 厘米 公分": 0.01,
        "inch inches 英寸 寸": 0.0254,
        "ft foot feet 英尺": 0.3048,
        "m metre metres meter meters 米": 1,
        "km kilometre kilometres kilometer kilometers 公里 千米": 1_000,
        "mi mile miles 英里": 1_609.344,
    },
    "mass": {
        "mg milligram milligrams 毫克": 0.001,
        "g gram grams 克": 1,
        "oz ounce ounces 盎司": 28.3495,
        "lb lbs pounds 磅": 453.592,
        "斤": 500,
        "kg kilo kilos kilogram kilograms 公斤 千克": 1_000,
        "ton tons tonne tonnes 吨": 1e6,
    },
    "volume": {"ml millilitre millilitres 毫升": 0.001, "l litre litres liter liters 升": 1},
    "area": {"m2 sqm 平方米 平米 平": 1, "ha hectare hectares 公顷": 1e4, "km2 平方公里 平方千米": 1e6},
    "data": {"kb": 2**-10, "mb megabyte megabytes 兆": 1, "gb gig gigs gigabyte gigabytes": 2**10, "tb": 2**20},
    "energy": {"kcal calorie calories cal 千卡 大卡 卡 卡路里": 1, "kj 千焦": 0.239, "kwh 度电 千瓦时": 860.4},
    "power": {"w watt watts 瓦": 1, "hp horsepower 马力 匹": 735.5, "kw kilowatt kilowatts 千瓦": 1e3, "mw 兆瓦": 1e6},
    "charge": {"mah 毫安时 毫安": 1},
    "frequency": {"hz 赫兹": 1, "mhz": 1e6, "ghz": 1e9},
    "speed": {"km/h kph 公里/小时": 1, "mph": 1.609344},
    "share": {"% percent pct": 1},
    "yuan": {"元 块 块钱 人民币 元人民币 yuan rmb cny ¥": 1},
    "dollar": {"$ usd dollar dollars bucks 美元 美金": 1},
    "euro": {"€ eur euro euros 欧元": 1},
    "sterling": {"£ gbp 英镑": 1},
}
MAGNITUDES = {
    "hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9, "trillion": 1e12,
    "万亿": 1e12, "千万": 1e7, "百万": 1e6, "亿": 1e8, "万": 1e4, "千": 1e3, "百": 1e2,
}  # fmt: skip
# They are magnitudes after a currency sign, and units elsewhere.
MONEY_MAGNITUDES = {"m": 1e6, "b": 1e9}
CURRENCIES = ("yuan", "dollar", "euro", "sterling")
CURRENCY_SIGNS = "$€£¥"

_ENGLISH_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty"""
NUMBER_WORDS = {word: number for number, word in enumerate(_ENGLISH_NUMBERS.split())} | {
    "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90, "a dozen": 12,
}  # fmt: skip
_HAN_DIGITS = {character: digit for digit, character in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1_000, "万": 10**4, "亿": 10**8}
HAN_NUMERAL = f"[{''.join(_HAN_DIGITS)}十][{''.join(_HAN_DIGITS)}{''.join(_HAN_POWERS)}]*"
DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
# An amount, or a range of amounts, with a few characters before it and a unit after it. Cypher reads the same pattern.
AMOUNT = r"([^0-9]{0,12}?)([0-9][0-9.]*)(?:[^0-9]{0,4}?[-~—–至到]+ ?([0-9][0-9.]*))?([^0-9]{0,12}|[^0-9]{1,3}[23])"
_AMOUNT = re.compile(AMOUNT)
_BEFORE_CHRIST = re.compile(r"^-$|前")


class Unit(NamedTuple):
    """`size` is in the dimension's base unit. A unit that is not known, such as 页, is its own dimension."""

    dimension: str
    size: float


UNITS = {
    spelling: Unit(dimension, size)
    for dimension, units in _DIMENSIONS.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
}
NO_UNIT = Unit("", 1)
_MAGNITUDE = re.compile(rf"({'|'.join(MAGNITUDES)})(?![a-z])")


class Amount(NamedTuple):
    """A number or a range of them, and what was written after it."""

    low: float
    high: float
    suffix: str
    unit: Unit


def unit_of(suffix: str, sign: str = "") -> Unit:
    """The unit of a number that has this folded text after it, and perhaps a currency sign before it.

    >>> unit_of("万元")
    Unit(dimension='yuan', size=10000.0)
    """
    suffix = suffix.strip(" +()")
    if sign and suffix in MONEY_MAGNITUDES:
        return Unit(UNITS[sign].dimension, MONEY_MAGNITUDES[suffix])
    if suffix in UNITS:
        return UNITS[suffix]
    if magnitude := _MAGNITUDE.match(suffix):
        rest = unit_of(suffix[magnitude.end() :], sign)
        return Unit(rest.dimension, rest.size * MAGNITUDES[magnitude[1]])
    return UNITS[sign] if sign else Unit(suffix, 1)


def read_amount(text: str) -> Amount | None:
    """The amount that a stored text states, if it states just one."""
    match = _AMOUNT.fullmatch(fold(text).replace(",", "").strip())
    if not match:
        return None
    prefix, low, high, suffix = match.groups()
    try:
        numbers = float(low), float(high or low)
    except ValueError:  # A version, such as 1.2.3.
        return None
    if _BEFORE_CHRIST.search(prefix):
        numbers = -numbers[0], -numbers[1]
    sign = next((character for character in prefix if character in CURRENCY_SIGNS), "")
    return Amount(*numbers, suffix.strip(), unit_of(suffix, sign))


def read_number(text: str) -> float:
    """A number in digits, English words or Han characters: `1,500`, `twelve`, `三千五`."""
    if text in NUMBER_WORDS:
        return NUMBER_WORDS[text]
    if text[0].isdecimal():
        return float(text.replace(",", ""))
    return _han_number(text)


def _han_number(text: str) -> float:
    if all(character in _HAN_DIGITS for character in text):
        return int("".join(str(_HAN_DIGITS[character]) for character in text))
    power = max((character for character in text if character in _HAN_POWERS), key=_HAN_POWERS.__getitem__)
    times, _, rest = text.partition(power)
    size = _HAN_POWERS[power]
    # A lone last digit counts the next lower power: 三千五 is 3,500.
    remainder = _HAN_DIGITS[rest] * size / 10 if rest in _HAN_DIGITS else _han_number(rest or "零")
    return _han_number(times or "一") * size + remainder


def tidy(number: float) -> int | float:
    """A whole number as an integer, and any other without the noise of a conversion."""
    rounded = float(f"{number:.12g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**53 else rounded
