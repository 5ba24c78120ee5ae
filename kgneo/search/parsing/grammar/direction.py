"""Which way the grammar of a question follows a relation.

"Who acquired X" and "X was acquired by whom" both ask for the end that does the acquiring. "The director of X" asks
for the end that the noun names, and "whose director is X" for the other one.
"""

import re

from kgneo.language.inflection import is_doer, is_past
from kgneo.linking.question import Span
from kgneo.search.parsing.operators import english
from kgneo.search.parsing.senses import Sense
from kgneo.search.parsing.sentence import Sentence

_BE = re.compile(english("is|are|was|were|been|be|being|got|gets?"))
_BY = re.compile(english("by"))
_OWNING = re.compile(english("of|for|in|at|on|from|to|do|does|did|has|have"))
_HAVING = re.compile(english("whose|where|with|without|has|have|had|having|as") + r"(?: an?| the| their| its| no)?$")
_POSSESSIVE = re.compile(r"^ ('s?|s) ")
_DETERMINED = re.compile(english("the|an?|whose|which|what|many|his|her|its|their|no|any") + r"$|'s$")
_ASKING_FOR_OWNER = re.compile(r"^(?:of|for|in|at) (?:which|what|whom?|how many)|^(?:of|for)\W*$")
_HAN_ASKED = re.compile("谁|哪(?![里儿年天一]|个?地)|什么(?!时|地方)|啥")
_HAN_ADVERBIAL = re.compile("[在于从向给和跟与对为用到](?:哪|什么|谁|啥)")
_HAN_ACTING_AS = re.compile("(?:谁|哪|什么|啥|多少|几).*的|担任|作为|当|做")


def asks_named_end(sentence: Sentence, word: Span, sense: Sense, argument: Span) -> bool:
    """Whether the result is the end that a noun names or that does a verb, given the phrase at the other end."""
    follows = argument.start >= word.end
    start, end = (word.end, argument.start) if follows else (argument.end, word.start)
    gap = f" {sentence.between(start, max(start, end)).strip()} "
    if sense.is_question:
        return True
    if sentence.question.han[word.start]:
        return _chinese(sentence, word, sense, argument, follows, gap)
    if used_as_verb(sentence, word, sense):
        return _english_verb(sentence, word, sense, argument, follows, gap)
    named = _english_noun(sentence, word, argument, follows, gap)
    # A verb's noun names what it is done to, unless it names the doer: the dependencies of X, the supplier of X.
    return named if not sense.is_verb or is_doer(sentence.question.tokens[word.start]) else not named


def used_as_verb(sentence: Sentence, word: Span, sense: Sense) -> bool:
    first = sentence.question.tokens[word.start]
    if sentence.question.han[word.start]:
        return sense.is_verb
    if word.end - word.start > 1:
        return sense.is_verb
    if is_past(first) or first.endswith("ing"):
        return sense.is_verb or is_past(first)
    is_noun = (
        is_doer(first) or sentence.after(word.end).startswith("of ") or first.endswith(("ion", "ions", "ncy", "ncies"))
    )
    determined = _DETERMINED.search(sentence.before(word.start))
    return sense.is_verb and not is_noun and not (determined and determined[0] not in ("which", "what", "many"))


def is_passive(sentence: Sentence, word: Span, sense: Sense, start: int) -> bool:
    """Whether an English verb is passive, by the words from the token `start` up to it and the one after it."""
    if _BY.match(sentence.after(word.end)):
        return True
    lead = sentence.between(max(start - 2, 0), word.start)
    has_preposition = word.end - word.start > 1
    is_participle = is_past(sentence.question.tokens[word.start])
    return is_participle and not sense.is_state and not has_preposition and bool(_BE.search(lead))


def _english_verb(sentence: Sentence, word: Span, sense: Sense, argument: Span, follows: bool, gap: str) -> bool:
    if follows:
        return not _BY.search(gap)
    return is_passive(sentence, word, sense, argument.start) or sentence.text.lstrip().startswith("by ")


def _english_noun(sentence: Sentence, word: Span, argument: Span, follows: bool, gap: str) -> bool:
    if not follows:
        is_predicate = _BE.search(gap) or gap.startswith(" as ") or _ASKING_FOR_OWNER.match(sentence.after(word.end))
        return bool(_POSSESSIVE.match(gap)) or not is_predicate
    if _HAVING.search(sentence.before(word.start)):
        return False
    return bool(_OWNING.search(gap) or _BE.search(gap))


def _chinese(sentence: Sentence, word: Span, sense: Sense, argument: Span, follows: bool, gap: str) -> bool:
    if not sense.is_verb:
        if follows:
            return False
        return not (
            _HAN_ACTING_AS.search(gap)
            or (
                sentence.before(argument.start).endswith(("有", "以"))
                and "的" not in gap
                and sentence.after(word.end).startswith("的")
            )
        )
    if follows:
        return True
    if gap.strip().endswith("的"):
        return is_doer(sentence.question.key(word))
    if sentence.before(argument.start).endswith(("被", "由")):
        return False
    return bool(re.search("[被由]", gap) or (_HAN_ASKED.search(gap) and not _HAN_ADVERBIAL.search(gap)))
