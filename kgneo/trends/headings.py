"""The phrases that several titles share and that could stand as a heading, in any language of the titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import stopwordsiso

from kgneo.language.fold import HAN, fold, has_han, tokenize
from kgneo.language.vectors import is_proper, rarity
from kgneo.language.words import STOP_WORDS, part_of_speech, segment, stem

Key = tuple[str, ...]
MAX_WORDS = 4
# A language is one of the titles' if its function words are this share of the words that no other explains.
LANGUAGE_SHARE = 0.04
# A phrase is a fragment if this share of its titles have it inside one longer phrase.
FRAGMENT_SHARE = 0.6
# A phrase names a thing if it ends a noun phrase this often, or is this often capitalised among plain words.
CLOSING_SHARE, PROPER_SHARE = 0.35, 0.7
MIN_INNER_USES = 3
# A Chinese title starts with its subject, and goes on to words such as 曝光 and 均价.
OPENING_SHARE = 0.12
# A phrase that is this often a title's last part, in brackets or before a colon, is a label, as a site's name is.
LABEL_SHARE = 0.5
_CLAUSE = re.compile(
    rf"\s[-–—]+\s|(?<=[{HAN}])[-–—]|[,:;!?|()\[\]{{}}\"“”«»_，。：；！？、（）【】《》「」]|\.(?:\s|$)"
)
_JOINERS = ("-", "'", "’")
_NOUN_TAGS = ("n", "j", "eng")
# A word is specific from this rarity on. It is known only for English and Chinese.
SPECIFIC_RARITY = {"en": 4.2, "zh": 5.3}
_COLOURS = frozenset(
    "black blue brown cream gold green grey gray ivory orange pink purple red silver white yellow".split()
)


class Word(NamedTuple):
    folded: str
    start: int
    end: int


@dataclass
class Phrase:
    """`rows` are the titles that have it. The counts are of those titles."""

    rows: list[int] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=Counter)
    closing: int = 0
    opening: int = 0
    label: int = 0
    # Where it stands inside a title in sentence case, and how often it has a capital there.
    inner: int = 0
    capitalised: int = 0
    is_heading: bool = False

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def is_proper(self) -> bool:
        return self.inner >= MIN_INNER_USES and self.capitalised >= PROPER_SHARE * self.inner


class Title:
    """A title cut at its punctuation into clauses, each as typed and as words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.clauses = [(clause, words) for clause in _CLAUSE.split(text) if (words := _words(clause))]
        self.words = [word.folded for _, words in self.clauses for word in words]
        long_words = [word for word in text.split()[1:] if len(word) > 3]
        self.is_sentence = 2 * sum(word.islower() for word in long_words) > len(long_words)

    def spans(self) -> Iterator[tuple[Key, int, int, int]]:
        """Each run of up to MAX_WORDS words: its stems, its clause, and its range of words there."""
        for number, (_, words) in enumerate(self.clauses):
            stems = [_singular(word.folded) for word in words]
            for start in range(len(words)):
                for end in range(start + 1, min(start + MAX_WORDS, len(words)) + 1):
                    yield tuple(stems[start:end]), number, start, end


def _singular(word: str) -> str:
    """A plural's stem, but not `market` for `marketing`."""
    return word[:-1] if word.endswith("s") and stem(word) == stem(word[:-1]) else word


def _words(clause: str) -> list[Word]:
    """Chinese is segmented. `T-light` and `d'água` are one word each."""
    words: list[Word] = []
    for part in re.finditer(r"\S+", clause):
        tokens = tokenize(part[0])
        texts = [token.text for token in tokens]
        for first, last in segment(texts):
            start, end = part.start() + tokens[first].start, part.start() + tokens[last - 1].end
            folded = "".join(texts[first:last])
            if words and clause[words[-1].end : start] in _JOINERS and not has_han(words[-1].folded + folded):
                words[-1] = Word(words[-1].folded + folded, words[-1].start, end)
            else:
                words.append(Word(folded, start, end))
    return words


def function_words(titles: Sequence[Title]) -> frozenset[str]:
    """Those of English and Chinese, and of each other language that the titles are found to be in."""
    counts = Counter(word for title in titles for word in title.words)
    lists = {code: set(map(fold, stopwordsiso.stopwords(code))) for code in sorted(stopwordsiso.langs() - {"en", "zh"})}
    known = set(STOP_WORDS)
    while True:
        covered = {code: sum(counts[word] for word in words - known if word.isalpha()) for code, words in lists.items()}
        code = max(covered, key=covered.__getitem__)
        if covered[code] <= LANGUAGE_SHARE * counts.total():
            return frozenset(known)
        known |= lists[code]


def shared_phrases(titles: Sequence[Title], stop_words: frozenset[str], least: int) -> dict[Key, Phrase]:
    """The phrases of at least `least` titles that are no fragment of another."""
    counts = Counter(key for title in titles for key in {span[0] for span in title.spans()})
    phrases: dict[Key, Phrase] = defaultdict(Phrase)
    for row, title in enumerate(titles):
        for key, *place in title.spans():
            if counts[key] >= least:
                _count(phrases, key, row, title, place, stop_words)
    fragments = {
        part
        for key, phrase in phrases.items()
        for part in _parts(key)
        if len(phrase.rows) >= FRAGMENT_SHARE * counts[part]
    }
    vague = stopwordsiso.stopwords(["en", "zh"]) | _COLOURS
    nouns = {key[0] for key, phrase in phrases.items() if len(key) == 1 and _closes(phrase)}
    kept = {key: phrase for key, phrase in phrases.items() if key not in fragments and len(phrase.rows) >= least}
    for key, phrase in kept.items():
        phrase.is_heading = _names_a_thing(key, phrase, vague, nouns)
    return kept


def _closes(phrase: Phrase) -> bool:
    return phrase.closing >= CLOSING_SHARE * len(phrase.rows)


def is_specific(key: Key, phrase: Phrase, is_english: bool) -> bool:
    """Whether the wording alone shows that a phrase is no everyday word: it is a name, a compound or a rare word."""
    if phrase.is_proper:
        return True
    if has_han(phrase.name):
        return any(rarity(word) >= SPECIFIC_RARITY["zh"] or is_proper(word) for word in key if len(word) > 1)
    if len(key) == 1 and is_proper(key[0]):
        return True
    return is_english and (len(key) > 1 or rarity(key[0]) >= SPECIFIC_RARITY["en"])


def is_everyday(key: Key) -> bool:
    """Whether a phrase is known to be a common word, such as `report` or 时间, however alike its titles are."""
    return has_han(key[0]) or (len(key) == 1 and rarity(key[0]) < SPECIFIC_RARITY["en"])


def _parts(key: Key) -> set[Key]:
    return {key[start:end] for start in range(len(key)) for end in range(start + 1, len(key) + 1)} - {key}


def _count(
    phrases: dict[Key, Phrase], key: Key, row: int, title: Title, place: list[int], stop_words: frozenset[str]
) -> None:
    """Note one use of a phrase, unless a function word is at its edge or its title was counted."""
    number, start, end = place
    clause, words = title.clauses[number]
    # A capital inside a sentence starts a name, as in `São Paulo`.
    starts_name = title.is_sentence and start > 0 and clause[words[start].start].isupper()
    if (words[start].folded in stop_words and not starts_name) or words[end - 1].folded in stop_words:
        return
    phrase, typed = phrases[key], clause[words[start].start : words[end - 1].end]
    if phrase.rows[-1:] == [row]:
        return
    phrase.rows.append(row)
    phrase.spellings[" ".join(typed.split())] += 1
    phrase.opening += start == 0
    phrase.closing += end == len(words) or words[end].folded in stop_words
    if end - start == len(words) and len(title.clauses) > 1:
        is_set_off = any(f"{bracket}{typed}" in title.text for bracket in "([（【") or title.text.startswith(
            (f"{typed}：", f"{typed}-")
        )
        phrase.label += is_set_off or number == len(title.clauses) - 1
    if title.is_sentence and start > 0:
        phrase.inner += 1
        phrase.capitalised += not typed.islower()


def _names_a_thing(key: Key, phrase: Phrase, vague: set[str], nouns: set[str]) -> bool:
    size, name = len(phrase.rows), fold(phrase.name)
    if phrase.label >= LABEL_SHARE * size or len(name) < 2 or key[0][0].isdigit() or key[-1].isdigit():
        return False
    if name in vague or all(word in vague for word in key):
        return False
    if has_han(name):
        tags = [part_of_speech(word) for word in key]
        is_noun = tags[-1].startswith(_NOUN_TAGS) and tags[0].startswith((*_NOUN_TAGS, "b", "a"))
        is_cut_off = len(key[0]) == 1 and any(len(word) > 1 for word in key)
        is_subject = phrase.opening >= OPENING_SHARE * size
        return is_noun and is_subject and not is_cut_off and STOP_WORDS.isdisjoint(key) and " " not in name
    if len(name) < 3 or not _COLOURS.isdisjoint(key):
        return False
    return phrase.is_proper or _closes(phrase) or key[-1] in nouns
