"""What a description may say: only wordings that many training texts share, around whole facts.

No script fits the thresholds here; benchmarks/language.py prints descriptions to read.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kgneo.describe.alignment import TYPE, Topic, align
from kgneo.language.fold import fold, has_han
from kgneo.language.words import STOP_WORDS

START, END = "<start>", "<end>"
# A wording is an ordinary run of words between two facts, this long at most, that so many topics have.
MAX_WORDS, MIN_TOPICS = 7, 3
# In at least this share of the texts that use a word, it must lead to a fact of the same relation.
MIN_WORD_PRECISION = 0.35
# With no such word, a relation is understood only if texts state it for this share of the entities that have it. A
# language spoken is seldom stated, and "an English actor" would be read as a nationality.
MIN_STATED_SHARE = 0.6
# A sentence may stop after a relation that so many texts pause after. 主演 comes after the actors, so they need it.
MIN_PAUSE_SHARE = 0.25
_LISTING = frozenset(", and a an 、 和 及 ，".split())
_GENDERED = frozenset("he she his her him hers 他 她 男 女".split())
_NUMBERS = frozenset("one two three four five six seven eight nine ten first second third last most best".split())


def mark(relation: str) -> str:
    return f"<{relation}>"


def _is_claim(word: str, starts_sentence: bool) -> bool:
    """Whether a word is, by itself, a name, a number, a superlative or a gender."""
    if has_han(word):
        from kgneo.language.words import part_of_speech

        return word in _GENDERED or (
            part_of_speech(word).startswith(("nr", "ns", "nt", "nz", "m", "t", "a"))
            and word not in ("一部", "一位", "一个", "一首")
        )
    capital = word != word.lower() and not (starts_sentence and word.lower() in STOP_WORDS)
    quantifies = any(map(str.isdigit, word)) or word.lower() in _NUMBERS or word.endswith("est")
    return capital or quantifies or word.lower() in _GENDERED or word in '()（）"“”'


class Run(NamedTuple):
    """The ordinary words between two copied facts, and the marks of those facts' relations."""

    before: str
    words: tuple[str, ...]
    after: str


def runs(topic: Topic, text: Sequence[str]) -> list[Run]:
    """A text cut at its copied facts."""
    cut: list[Run] = []
    words: list[str] = []
    before, last_fact = START, 0
    for word, (fact, position) in zip(text, align(topic, text), strict=True):
        if position < 0:
            if word not in "《》":
                words.append(word)
        elif words or fact != last_fact:
            after = mark(topic.facts[fact].relation)
            cut.append(Run(before, tuple(words), after))
            before, words = after, []
        last_fact = fact
    return [*cut, Run(before, tuple(words), END)]


class _Statistics:
    """Counts of the runs in the training texts. A topic counts once for each."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        topic_runs = [{run for text in topic.texts for run in runs(topic, text)} for topic in topics]
        self.runs = Counter(run for distinct in topic_runs for run in distinct)
        self.topics_stating = Counter(after for distinct in topic_runs for after in {run.after for run in distinct})
        self.topics_having = Counter(
            after for topic in topics for after in {mark(fact.relation) for fact in topic.facts}
        )
        self.word_uses: Counter[str] = Counter()
        self.word_leads_to: Counter[tuple[str, str]] = Counter()
        for run, count in self.runs.items():
            words = [fold(word) for word in run.words]
            for word in words:
                self.word_uses[word] += count
                if word in words[-MAX_WORDS:]:
                    self.word_leads_to[word, run.after] += count

    def only_introduces(self, run: Run) -> bool:
        """Whether the run says nothing but which fact comes next."""
        if run.before == run.after:
            return bool(run.words) and _LISTING.issuperset(run.words)
        if run.after == END:
            return False
        if run.after == mark("itself"):
            return not run.words if run.before == START else run.words in ((".",), ("。",))
        if run.before == mark("itself") and run.words[:1] == (",",):
            return False
        content = [fold(word) for word in run.words if word[0].isalnum() and fold(word) not in STOP_WORDS]
        if not content:
            return self.topics_stating[run.after] >= MIN_STATED_SHARE * self.topics_having[run.after]
        return run.after != mark(TYPE) and all(
            self.word_leads_to[word, run.after] >= MIN_WORD_PRECISION * self.word_uses[word] for word in content
        )


def _makes_a_claim(words: Sequence[str]) -> bool:
    return any(_is_claim(word, index > 0 and words[index - 1] == ".") for index, word in enumerate(words))


def wordings(topics: Sequence[Topic]) -> dict[str, list[list[str]]]:
    """For each fact's relation and the start: the runs of words that may follow, each ending in the next relation.

    A content word may stand only before a relation that it usually leads to, as `born` leads to a birthplace. So it
    words that fact, and is no claim of its own, as `singer` would be. A run of END alone lets the sentence stop.
    """
    statistics = _Statistics(topics)
    allowed: dict[str, list[list[str]]] = defaultdict(list)
    pauses: Counter[str] = Counter()
    continuations: Counter[str] = Counter()
    for run, count in sorted(statistics.runs.items()):
        if run.before != run.after:
            is_pause = run.words[0] in ".,。，" if run.words else run.after == END
            continuations[run.before] += count
            pauses[run.before] += count if is_pause else 0
        is_usual = count >= MIN_TOPICS and len(run.words) <= MAX_WORDS
        if is_usual and statistics.only_introduces(run) and not _makes_a_claim(run.words):
            allowed[run.before].append([*run.words, run.after])
    for before, count in continuations.items():
        if pauses[before] >= MIN_PAUSE_SHARE * count:
            allowed[before].append([END])
    return dict(allowed)
