"""Numbers and dates in a question, each with the comparison around it: "over 90 min", "in the 1980s", 低于十万."""

import datetime
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kgneo.language.inflection import lemma
from kgneo.language.quantities import (
    CURRENCY_SIGNS,
    DIGITS,
    HAN_NUMERAL,
    MAGNITUDES,
    MONEY_MAGNITUDES,
    NO_UNIT,
    NUMBER_WORDS,
    UNITS,
    Unit,
    read_number,
    tidy,
    unit_of,
)
from kgneo.linking.question import Span
from kgneo.plans.plan import Operator, Test
from kgneo.plans.profiles import YEARS
from kgneo.search.parsing.operators import english
from kgneo.search.parsing.sentence import Sentence

CLASSIFIERS = "个位名部本种家条首张门款座所支项次场篇道件台辆只类间片处份笔轮届任架艘枚棵"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?![\d.%])",
        r"(?<!\d)(?P<year>\d{4})年(?P<month>\d\d?)月份?(?:(?P<day>\d\d?)[日号])?",
        english(rf"{_DAY}(?: of)? {_MONTH},? (?P<year>\d{{4}})"),
        english(rf"{_MONTH}(?: {_DAY})?,?(?: of)? (?P<year>\d{{4}})"),
    )
]
_DECADE = re.compile(r"(?<![\da-z])(?:(?:上|20)世纪)?(\d\d)?(\d0)(?:'?s(?![a-z])|年代|后(?<=\D\d\d后)|后(?<=^\d\d后))")
_CENTURY = re.compile(r"(?<!\d)(\d\d?)(?:(?:st|nd|rd|th)[ -]century|世纪)")
_RELATIVE_YEARS = {"this year": 0, "last year": -1, "next year": 1, "今年": 0, "去年": -1, "明年": 1, "前年": -2}
_RELATIVE_YEAR = re.compile("|".join(_RELATIVE_YEARS))
_ARTICLE = "半(?=个?小时)|(?<![a-z])(?:half an|an?)(?= (?:hour|day|week|month|year|minute|million|billion|kilo))"
_NUMBER = re.compile(
    rf"(?:公元(?P<era>前)?)?(?P<sign>[{CURRENCY_SIGNS}] ?)?"
    rf"(?P<number>(?<![\da-z.])(?:{DIGITS})|{english('|'.join(NUMBER_WORDS))}|{HAN_NUMERAL}|{_ARTICLE})"
    rf"(?: ?(?P<magnitude>{'|'.join(MAGNITUDES)})(?![a-z克米瓦卡焦]))?"
)
_LEADING: dict[Operator, str] = {
    ">=": english(
        "at least|no (?:less|fewer|earlier) than|not (?:less than|before)|since|minimum of|(?:on|in) or after"
    )
    + "|>=|≥|至少有?|不[少低小早]于|最少|起码|大于等于",
    "<=": english(
        "at most|no (?:more|later) than|not (?:more than|over|after)|up to|until|within|maximum of|max"
        "|(?:on|in) or before"
    )
    + "|<=|≤|至多|不超过|不[多高大晚]于|最多|小于等于|截至",
    ">": english("(?:more|greater|higher|later) than|over|above|exceed(?:s|ing)?|after|beyond")
    + "|>|超过了?|[大高多晚]于|超出|过",
    "<": english("(?:less|fewer|lower|earlier) than|under|below|before|prior to")
    + "|<|[小低少早]于|不到|不足|不满|未满",
    "=": english("exactly|precisely|equal to") + "|=|正好|恰好|刚好|等于",
}
_TRAILING: dict[Operator, str] = {
    ">=": r"\+|"
    + english("(?:or|and) (?:more|later|after|higher|above|over|up|greater|newer|longer)|onwards?")
    + "|[及或]以[上后]|以上|以来|往上",
    "<=": english("(?:or|and) (?:less|fewer|earlier|before|lower|below|under|older|shorter)")
    + "|[及或]以[下前]|以[下内]|之内|内",
    ">": "[之以]?后",
    "<": "[之以]?前",
}
_LEADING_PATTERNS = {
    operator: re.compile(rf"(?:{pattern}) ?(?:the (?:year )?)?$") for operator, pattern in _LEADING.items()
}
_TRAILING_PATTERNS = {operator: re.compile(rf" ?(?:{pattern})") for operator, pattern in _TRAILING.items()}
_RANGE_START = re.compile(english("between|from") + " $|(?:介于|从)$")
_RANGE_MIDDLE = re.compile(r" ?(?:-|–|~|to|到|至) ?")
_RANGE_AND = re.compile(" ?(?:and|和|与) ?")
_RANGE_END = re.compile("之间|期间|间")
_TIME_WORDS = re.compile("after|before|since|later|earlier|prior|until|onward|[后前早晚来]")
_LIMIT = re.compile(english("top|first") + "[ -]$|前$")
_LONGEST_UNIT = 6
_ARTICLES = {"a": 1, "an": 1, "half an": 0.5, "半": 0.5}


class Literal(NamedTuple):
    """Tests that one value must pass. Their numbers are in `unit`, with any magnitude multiplied in."""

    tests: tuple[Test, ...]
    unit: Unit = NO_UNIT
    # The word after the number, where it is no known unit or classifier: pages, 页.
    unit_word: str = ""
    magnitude: float = 1
    # Whether it may be a time, and whether it may be an amount.
    is_time: bool = False
    is_amount: bool = True
    # Whether it has a comparison, or is just a number.
    compares: bool = False
    # Whether a classifier says that things are counted: 三部.
    counts: bool = False


class Limit(NamedTuple):
    """ "Top 5"."""

    first: int


class _Found(NamedTuple):
    """A value in the text: one number or date, or the two ends of a decade."""

    start: int
    end: int
    low: float | str
    high: float | str
    literal: Literal


def find_literals(sentence: Sentence, unit_words: Collection[str]) -> Iterator[tuple[Literal | Limit, Span]]:
    text = sentence.text
    values = list(_times(text))
    values += [number for number in _numbers(text, unit_words) if not any(_overlap(number, time) for time in values)]
    values.sort()
    while values:
        value = values.pop(0)
        if values and (both := _range(text, value, values[0])):
            del values[0]
            yield both.literal, sentence.span(both.start, both.end)
        elif (limit := _LIMIT.search(text[: value.start])) and isinstance(value.low, int) and value.low:
            yield Limit(value.low), sentence.span(limit.start(), value.end)
        else:
            compared = _compared(text, value)
            yield compared.literal, sentence.span(compared.start, compared.end)


def _overlap(first: _Found, second: _Found) -> bool:
    return first.start < second.end and second.start < first.end


def _times(text: str) -> Iterator[_Found]:
    time = Literal((), is_time=True, is_amount=False)
    taken: list[_Found] = []
    for match in (match for pattern in _DATES for match in pattern.finditer(text)):
        month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"][:3]) + 1
        date = f"{match['year']}-{month:02}" + (f"-{int(match['day']):02}" if match["day"] else "")
        found = _Found(*match.span(), date, date, time)
        if 1 <= month <= 12 and int(match["year"]) in YEARS and not any(_overlap(found, other) for other in taken):
            taken.append(found)
    yield from taken
    decades = list(_DECADE.finditer(text))
    for match in decades:
        # "The 90s" are the latest that there have been.
        century = int(match[1] or (20 if 2000 + int(match[2]) <= datetime.date.today().year else 19))
        first = century * 100 + int(match[2])
        yield _Found(*match.span(), first, first + 9, time)
    for match in () if decades else _CENTURY.finditer(text):
        yield _Found(*match.span(), int(match[1]) * 100 - 100, int(match[1]) * 100 - 1, time)
    for match in _RELATIVE_YEAR.finditer(text):
        year = datetime.date.today().year + _RELATIVE_YEARS[match[0]]
        yield _Found(*match.span(), year, year, time)


def _numbers(text: str, unit_words: Collection[str]) -> Iterator[_Found]:
    for match in _NUMBER.finditer(text):
        written, sign, rest = match["number"], (match["sign"] or "").strip(), text[match.end() :]
        magnitude = MAGNITUDES.get(match["magnitude"], 1)
        suffix = _suffix(rest, unit_words)
        word = suffix.strip(" -")
        if re.match("[a-z0-9]", rest) and not word and not (sign and rest[0] in MONEY_MAGNITUDES):
            continue  # A code, such as 5G.
        if (sign or word == "b") and rest[:1] in MONEY_MAGNITUDES and not rest[1:2].isalpha():
            magnitude, suffix, word = MONEY_MAGNITUDES[rest[0]], rest[0], ""
        number = tidy((_ARTICLES.get(written) or read_number(written)) * magnitude * (-1 if match["era"] else 1))
        counts = bool(word) and word in CLASSIFIERS
        unit = unit_of(word, sign) if word in UNITS or sign else NO_UNIT
        may_be_year = isinstance(number, int) and magnitude == 1 and not sign and "," not in written
        is_year = may_be_year and word == "年" and abs(number) > 100
        literal = Literal(
            tests=(),
            unit=NO_UNIT if is_year else unit,
            unit_word="" if word in UNITS else lemma(word),
            magnitude=magnitude * (10_000 if written.endswith("万") else 10**8 if written.endswith("亿") else 1),
            is_time=is_year or (may_be_year and number in YEARS and not word),
            counts=counts,
        )
        yield _Found(match.start(), match.end() + len(suffix), number, number, literal)


def _suffix(rest: str, unit_words: Collection[str]) -> str:
    """The unit or classifier at the start of some text, with any space before it."""
    if english_word := re.match(r"[ -]?([a-z]+(?:/h|2)?|%)", rest):
        return english_word[0] if english_word[1] in UNITS else ""
    more = "多" if rest.startswith("多") else ""
    starts = (rest[len(more) : len(more) + length] for length in range(_LONGEST_UNIT, 0, -1))
    return next(
        (more + start for start in starts if start and (start in UNITS or start in unit_words or start in CLASSIFIERS)),
        "",
    )


def _range(text: str, first: _Found, second: _Found) -> _Found | None:
    opening, middle = _RANGE_START.search(text[: first.start]), text[first.end : second.start]
    closing = _RANGE_END.match(text[second.end :])
    if not (_RANGE_MIDDLE.fullmatch(middle) or ((opening or closing) and _RANGE_AND.fullmatch(middle))):
        return None
    low = first.low
    if not isinstance(low, str) and not isinstance(second.high, str) and first.literal.magnitude == 1:
        # In "10 to 20 million", the magnitude is of both.
        low = tidy(low * second.literal.magnitude) if low * second.literal.magnitude <= second.high else low
    literal = first.literal if second.literal.unit == NO_UNIT and first.literal.unit != NO_UNIT else second.literal
    literal = literal._replace(tests=(Test(">=", low), Test("<=", second.high)), compares=True)
    start, end = opening.start() if opening else first.start, second.end + (closing.end() if closing else 0)
    return _Found(start, end, low, second.high, literal)


def _compared(text: str, value: _Found) -> _Found:
    """A value with the comparison that stands before or after it."""
    operator: Operator = "="
    start, end = value.start, value.end
    leading = [
        (match.start(), name) for name, pattern in _LEADING_PATTERNS.items() if (match := pattern.search(text[:start]))
    ]
    trailing = [
        (match.end(), name) for name, pattern in _TRAILING_PATTERNS.items() if (match := pattern.match(text[end:]))
    ]
    if leading:
        start, operator = min(leading)
    elif trailing:
        length, operator = max(trailing)
        end += length
    tests: tuple[Test, ...]
    if operator == "=" and value.low != value.high:
        tests = (Test(">=", value.low), Test("<=", value.high))
    else:
        tests = (Test(operator, value.high if operator in (">", "<=") else value.low),)
    literal = value.literal._replace(tests=tests, compares=(start, end) != (value.start, value.end) or len(tests) > 1)
    if _TIME_WORDS.search(text[start : value.start] + text[value.end : end]) and literal.unit == NO_UNIT:
        literal = literal._replace(is_time=True, is_amount=not literal.is_time)
    return value._replace(start=start, end=end, literal=literal)
