"""What the wording of a question says, before any of it is tied to the graph: what it asks for, and how."""

import re
from collections.abc import Iterator
from functools import cached_property

from kgneo.language.fold import fold
from kgneo.language.words import STOP_WORDS
from kgneo.linking.question import Question, Span
from kgneo.search.parsing.operators import MARKER_PATTERNS, Marker, english

_A_NOT_A = r"(?P<verb>.)[不没](?P=verb)"
# Openings that ask nothing themselves, though they look like questions.
_OPENING = re.compile(
    english(
        r"(?:can|could|would|will) (?:you|u|anyone|someone)(?: please)?(?: help me)?(?: tell me| let me know| check)?"
        r"|(?:do|does|did) (?:you|u|anyone|anybody)(?: happen to)? (?:know|remember)|any idea|can i (?:get|see|have)"
        r"|i(?: would|'d)? (?:like|want|need) to (?:know|see|find)"
        r"|i(?:'m| am| was)? (?:wonder(?:ing)?|curious|looking for)"
    )
    + "|(?:有没有人|有没有谁|有谁|有人|谁|你们?|您|大家)(?:能够?|可以)?(?:知道|了解|清楚|记得|告诉我|说说|说一下)"
    "|(?:能不能|可不可以|能否|能|可以)?(?:帮我|告诉我|帮忙)|知不知道|我?(?:很|有点)?(?:想知道|好奇|不知道)"
)
_ASKING = {
    "person": english("who|whom|who's|whos") + "|谁|哪位|哪些人|什么人|哪个人",
    "time": english("when|(?:what|which) (?:year|date|day)") + "|(?:什么|啥)(?:时候|时间)|何时|哪一?[年天]|几[月号点]",
    "place": english("where") + "|哪[里儿]|在哪(?![个一年家所些部本支座款门种位天])|(?:什么|啥)地方|何[处地]",
    "number": english("how (?:many|much)") + "|多少|(?<![哪这那好])几(?!乎)",
}
_ASKING_PATTERNS = {sort: re.compile(pattern) for sort, pattern in _ASKING.items()}
_WH = re.compile(
    english("what|whats|which|who|whom|whose|whos|where|when|how|why")
    + "|什么|哪|谁|啥|多少|几|怎[么样]|如何|何|多[大高长久远重贵宽深快]"
)
_DETERMINER = re.compile(english("what|which|how many|how much") + "|什么|哪|啥|多少|几")
_REQUEST = re.compile(english("list|show|find|name|give|display|tell|all|get|any") + r"|列[出举]|所有|全部|查|找|[?]")
_AUXILIARY = english("is|are|was|were|do|does|did|has|have|had|can|could|should|will|if|whether")
# It may follow a clause of chat: "Quick one, is X…".
_YES_NO_START = re.compile(rf"(?:^|[,:;.!—])[\W_]*(?:(?:hey|hi|so|please|ok|and)\W+)*{_AUXILIARY}")
_YES_NO_WORDS = re.compile(rf"吗|么\W*$|是否|能否|有无|{_A_NOT_A}|[不没否]有?\W*$|吧\W*$|, right\W*$")
_ANY = re.compile(
    english("is there|are there|any|anyone|anything|ever|same|together") + "|有没有|有无|是否有|有.*吗|同一|一起|合作"
)
_ATTACHING = re.compile(
    "(?:different|other|(?:kinds?|sorts?|types?) of|一?[些个位名部本种家条首张门款座所支项道件台辆类篇场次]?)?"
)
_NOT_LISTING = re.compile(english("do|does|did|where|when|how|in|at|for|from|by|has|have|with") + "|who$")
_PERMISSION = re.compile(english("can|may|should|safe|ok|okay|allowed") + "|能|可以|可不可以|宜|适合|应该")
_CLAUSE_BREAK = re.compile(r"[,;。!?—]|[.:] ")
_QUOTED = re.compile(r"""(?<![a-z0-9])'((?:[^']|'(?=[a-z]))+)'(?![a-z0-9])|"([^"]+)"|「([^」]+)」""")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Sentence:
    """A question as folded text of the same length, in which patterns are matched, with its opening blanked out."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.is_chinese = any(question.han)
        folded = "".join(_one_character(character) for character in question.text).translate(_PLAIN_QUOTES)
        self.openings = [self.span(*match.span()) for match in _OPENING.finditer(folded)]
        self.text = _OPENING.sub(lambda match: " " * len(match[0]), folded)

    def span(self, start: int, end: int) -> Span:
        """The tokens that a range of characters touches."""
        touched = [at for at, token in enumerate(self.question.located) if token.start < end and start < token.end]
        return Span(touched[0], touched[-1] + 1) if touched else Span(0, 0)

    def between(self, first: int, second: int) -> str:
        """The text after the token before `first`, up to token `second`."""
        located = self.question.located
        start = located[first - 1].end if first > 0 else 0
        return self.text[start : located[second].start if second < len(located) else None]

    def before(self, token: int) -> str:
        return self.between(0, token).rstrip()

    def after(self, token: int) -> str:
        return self.between(token, len(self.question.tokens)).lstrip()

    def markers(self) -> Iterator[tuple[Marker, Span]]:
        questioning = [self.span(*match.span()) for match in _YES_NO_WORDS.finditer(self.text)]
        forbidding = [self.span(*match.span()) for match in MARKER_PATTERNS[Marker.FORBID].finditer(self.text)]
        for marker, pattern in MARKER_PATTERNS.items():
            excluded = {Marker.NOT: questioning + forbidding, Marker.FORBID: questioning}.get(marker, [])
            for match in pattern.finditer(self.text):
                span = self.span(*match.span())
                if not any(map(span.overlaps, excluded)):
                    yield marker, span

    def quotations(self) -> Iterator[tuple[str, Span]]:
        for match in _QUOTED.finditer(self.text):
            start, end = match.span(match.lastindex or 0)
            yield self.question.text[start:end], self.span(start, end)

    @cached_property
    def question_words(self) -> list[Span]:
        """The spans of what, who and the like, and of the words that make a yes-or-no question."""
        return [self.span(*match.span()) for pattern in (_WH, _YES_NO_WORDS) for match in pattern.finditer(self.text)]

    @cached_property
    def asking_words(self) -> list[Span]:
        """The spans that say what sort of answer is wanted: when, which year, 什么时候."""
        return [
            self.span(*match.span()) for pattern in _ASKING_PATTERNS.values() for match in pattern.finditer(self.text)
        ]

    @cached_property
    def determiners(self) -> list[Span]:
        """Question words that a noun may follow, as in "which film"."""
        return [self.span(*match.span()) for match in _DETERMINER.finditer(self.text)]

    @cached_property
    def asked_sort(self) -> str:
        """What sort of answer the question word wants, if it says. In "films where…" it is no question word."""
        first = _WH.search(self.text)
        if first is None or (first[0].isascii() and _REQUEST.search(self.text[: first.start()])):
            return ""
        starts = {
            sort: match.start() for sort, pattern in _ASKING_PATTERNS.items() if (match := pattern.search(self.text))
        }
        opening = len(re.findall("[a-z]+", self.text[: first.start()].rpartition(",")[2])) <= 1 or not self.text[
            first.end() :
        ].strip(" ?")
        relative = first[0].isascii() and not (opening and not re.search(r"[a-z]{4} $", self.text[: first.start()]))
        return next((sort for sort, start in starts.items() if start <= first.start() and not relative), "")

    @cached_property
    def is_yes_or_no(self) -> bool:
        start = _YES_NO_START.search(self.text)
        if start and not _WH.search(self.text[: start.start()]):
            return True
        particle = _YES_NO_WORDS.search(self.text)
        only_politeness = particle is not None and particle[0] == "吗" and bool(self.openings)
        return particle is not None and not only_politeness and not _WH.search(self.text)

    @cached_property
    def is_request(self) -> bool:
        """Whether it is put as a question or a request, and not as keywords."""
        return bool(self.question_words or self.openings or self.is_yes_or_no or _REQUEST.search(self.text))

    @cached_property
    def titles(self) -> list[Span]:
        """The spans in quotation marks or in 《》."""
        bracketed = [self.span(*match.span(1)) for match in re.finditer("《([^》]+)》", self.text)]
        return bracketed + [span for _, span in self.quotations()]

    @cached_property
    def main_verbs(self) -> list[Span]:
        """The last "do" of "what does she do", which is no function word."""
        return [self.span(*match.span(1)) for match in re.finditer(r"what (?:do|does|did) .* (do)\W*$", self.text)]

    @cached_property
    def asks_permission(self) -> bool:
        return bool(_PERMISSION.search(self.text))

    @cached_property
    def asks_for_any(self) -> bool:
        return bool(_ANY.search(self.text))

    def follows_determiner(self, token: int) -> bool:
        """Whether a token is the noun of "which film" or 哪部电影."""
        return any(0 <= token - word.end <= 1 for word in self.determiners)

    def is_attached(self, start: int, end: int) -> bool:
        """Whether no more than a classifier, or "kind of", stands between a question word and a later token."""
        return bool(_ATTACHING.fullmatch(self.between(start, end).strip()))

    def opens_list(self, token: int) -> bool:
        """Whether a token stands where an English request names what it wants: "list all the…", "what are the…"."""
        return not _NOT_LISTING.search(self.before(token))

    def is_compound(self, start: int, end: int) -> bool:
        """Whether the words from one token up to another may all be part of that one's noun phrase."""
        return end - start <= 8 and not any(
            word.text in STOP_WORDS - {"个", "些", "s"}
            for word in self.question.words
            if start <= word.span.start < end
        )

    def question_word_between(self, start: int, end: int) -> bool:
        return any(start <= word.start < end for word in self.question_words)

    def clause(self, token: int) -> int:
        """The number of the clause that a token stands in."""
        return len(_CLAUSE_BREAK.findall(self.before(token)))


def _one_character(character: str) -> str:
    folded = fold(character)
    return folded if len(folded) == 1 else character
