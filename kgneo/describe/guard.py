"""What a description may say: only wordings that many training texts share, around whole facts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kgneo.describe.alignment import Topic, align
from kgneo.language.fold import fold, has_han
from kgneo.language.words import STOP_WORDS

START, END = "<start>", "<end>"
# A wording is an ordinary run of words between two facts, this long at most, that so many topics have.
LONGEST, LEAST_TOPICS = 7, 3
# In at least this share of the texts that use a word, it must lead to a fact of the same relation.
TELLING = 0.35
# With no such word, a relation is understood only if texts state it for this share of the entities that have it. A
# language spoken is seldom stated, and "an English actor" would be read as a nationality.
EXPECTED = 0.6
# A sentence may stop after a relation that so many texts pause after. 主演 comes after the actors, so they need it.
PAUSING = 0.25
_LISTING = frozenset(", and a an 、 和 及 ，".split())
_GENDERED = frozenset("he she his her him hers 他 她 男 女".split())
_NUMBERS = frozenset("one two three four five six seven eight nine ten first second third last most best".split())


def mark(relation: str) -> str:
    return f"<{relation}>"


def _claims(word: str, opens: bool) -> bool:
    """Whether a word is, by itself, a name, a number, a superlative or a gender."""
    if has_han(word):
        from kgneo.language.words import part_of_speech

        return word in _GENDERED or (
            part_of_speech(word).startswith(("nr", "ns", "nt", "nz", "m", "t", "a"))
            and word not in ("一部", "一位", "一个", "一首")
        )
    capital = word != word.lower() and not (opens and word.lower() in STOP_WORDS)
    measured = any(map(str.isdigit, word)) or word.lower() in _NUMBERS or word.endswith("est")
    return capital or measured or word.lower() in _GENDERED or word in '()（）"“”'


def runs(topic: Topic, text: Sequence[str]) -> list[tuple[str, tuple[str, ...], str]]:
    """(what comes before, ordinary words, what comes after) for each stretch between copied facts."""
    found, before, words, last = [], START, [], (0, -1)
    for word, (fact, position) in zip(text, align(topic, text), strict=True):
        if position < 0:
            words += [word] * (word not in "《》")
        elif words or fact != last[0]:
            found.append((before, tuple(words), mark(topic.facts[fact].relation)))
            before, words = found[-1][2], []
        last = fact, position
    return [*found, (before, tuple(words), END)]


def wordings(topics: Sequence[Topic]) -> dict[str, list[list[str]]]:
    """For each fact's relation and the start: the runs of words that may follow, each ending in the next relation.

    A content word may stand only before a relation that it usually leads to, as `born` leads to a birthplace. So it
    words that fact, and is no claim of its own, as `singer` would be. A run of END alone lets the sentence stop.
    """
    seen = Counter(run for topic in topics for run in {run for text in topic.texts for run in runs(topic, text)})
    uses: Counter[str] = Counter()
    leads: Counter[tuple[str, str]] = Counter()
    for (_, words, after), count in seen.items():
        for word in map(fold, words):
            uses[word] += count
            leads[word, after] += count * (word in map(fold, words[-LONGEST:]))
    said = Counter(after for topic in topics for after in {run[2] for text in topic.texts for run in runs(topic, text)})
    held = Counter(one for topic in topics for one in {mark(known.relation) for known in topic.facts})
    found: dict[str, list[list[str]]] = defaultdict(list)
    pauses: dict[str, list[bool]] = defaultdict(list)
    for (before, words, after), count in sorted(seen.items()):
        pauses[before] += [words[0] in ".,。，" if words else after == END] * count * (before != after)
        content = [fold(word) for word in words if word[0].isalnum() and fold(word) not in STOP_WORDS]
        if before == after:
            fits = bool(words) and _LISTING.issuperset(words)
        elif after in (END, mark("itself")):
            fits = after != END and words == (
                () if before == START else (".",) if len(words) == 1 and words[0].isascii() else ("。",)
            )
        else:
            fits = all(leads[word, after] >= TELLING * uses[word] for word in content)
            fits &= bool(content) or said[after] >= EXPECTED * held[after]
            fits &= not (content and after == mark("#type")) and (before, words[:1]) != (mark("itself"), (",",))
        opens = [at > 0 and words[at - 1] == "." for at in range(len(words))]
        if fits and count >= LEAST_TOPICS and len(words) <= LONGEST and not any(map(_claims, words, opens)):
            found[before].append([*words, after])
    for before, own in pauses.items():
        found[before] += [[END]] * (sum(own) >= PAUSING * len(own))
    return dict(found)
