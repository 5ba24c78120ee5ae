"""The grammar of a relation's name: `director` names the tail, and in `ACTED_IN` the head acts."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from kgneo.language.fold import has_han, words
from kgneo.language.inflection import PREPOSITIONS, is_past, phrase_key
from kgneo.language.lexicon import lexicon

# A noun is "HEAD's NAME is TAIL", a verb "HEAD NAME TAIL", and a state "HEAD is NAME TAIL".
Shape = Literal["noun", "verb", "state"]

_AUXILIARIES = frozenset("is are was were has have had been be the a an should can may must do does".split())
_NEGATIONS = frozenset("not no never cannot dont avoid".split())
_HAN_NEGATION = re.compile("(不[宜能可应要得该]以?|[禁忌]忌?止?|勿|不(?=[^足动良同锈孕]))(?=.)")
_HAN_POSITIVE = re.compile("^(适?宜|可以?|能|应该?)(?=.)")
_HAN_VERB_ENDINGS = (*"于自在到给为有了过", "一种", "包含", "包括")
# Past forms that say what something is, and not what it did.
_STATES = frozenset(
    """based located related married nominated known used registered honored born headquartered situated listed set
    educated buried employed affiliated associated connected deployed hosted stored written made published released
    signed assigned attached linked enrolled licensed contraindicated named involved interested built founded formed
    established produced manufactured delivered installed categorized classified tagged ranked rated featured included
    contained indicated approved designed certified filmed shot recorded held offered taught spoken sold""".split()
)


class RelationName(NamedTuple):
    """`core` is the name's words, less auxiliaries, negation and a closing "by" or "of".

    `by_head` says that the head is what a noun names, or does what a verb says. `negative` says that it forbids.
    """

    core: tuple[str, ...]
    shape: Shape
    is_verb: bool
    by_head: bool
    negative: bool


@lru_cache(100_000)
def parse_name(name: str) -> RelationName:
    """The grammar of a name that is spelled out in words.

    >>> parse_name("directed by")
    RelationName(core=('directed',), shape='state', is_verb=True, by_head=False, negative=False)
    """
    tokens = words(name)
    return _chinese(tokens) if has_han(name) else _english(tokens)


def _english(tokens: list[str]) -> RelationName:
    negative = len(tokens) > 1 and not _NEGATIONS.isdisjoint(tokens[:2]) and tokens[:2] != ["no", "of"]
    core = list(tokens)
    while len(core) > 1 and (core[0] in _AUXILIARIES or (negative and core[0] in _NEGATIONS)):
        del core[0]
    if not core:
        return RelationName((), "noun", False, False, False)
    first, last = core[0], core[-1]
    spoken_whole = len(core) < len(tokens)
    if last == "by" and len(core) > 1:
        return RelationName(tuple(core[:-1]), "verb" if spoken_whole else "state", True, False, negative)
    if tokens[0] in ("should", "can", "may", "must", "do", "does") or _is_verb(core, tokens[0] in ("has", "have")):
        is_state = first.endswith("ing") or (first in _STATES and not PREPOSITIONS.isdisjoint(core[1:]))
        return RelationName(tuple(core), "state" if is_state and not spoken_whole else "verb", True, True, negative)
    if last in PREPOSITIONS or first in PREPOSITIONS:
        shape: Shape = "verb" if spoken_whole else "state"
        if last == "of" and len(core) > 1:
            return RelationName(tuple(core[:-1]), shape, False, True, negative)
        return RelationName(tuple(core), shape, last in PREPOSITIONS, last in PREPOSITIONS, negative)
    return RelationName(tuple(core), "verb" if spoken_whole else "noun", False, False, negative)


def _is_verb(core: list[str], possessed: bool) -> bool:
    """Whether a name starts with a verb. Of the words that may be either, `uses` is one and `parents` is not."""
    first = core[0]
    if is_past(first):
        # In `related products` it is an adjective.
        return len(core) == 1 or not PREPOSITIONS.isdisjoint(core[1:]) or first not in _STATES
    if possessed or not (first.endswith("s") or core == ["starring"] or core == ["featuring"]):
        return len(core) == 2 and core[1] in PREPOSITIONS - {"of"} and _is_listed_verb(core)
    if len(core) > 1 and core[1] in PREPOSITIONS - {"of"}:
        return True
    return _is_listed_verb(core) or (core[1:2] != ["of"] and _is_listed_verb(core[:1]))


def _is_listed_verb(core: list[str]) -> bool:
    verbs = [wording.text.split()[0] for _, wording in lexicon().senses(phrase_key(core)) if wording.form == "verb"]
    # `managers` has the stem of "manage", but is no form of it.
    return any(
        core[0] in (verb, verb + "s", verb + "es", verb[:-1] + "ies") or core[0].endswith("ing") for verb in verbs
    )


def _chinese(tokens: list[str]) -> RelationName:
    text = "".join(tokens)
    negation = _HAN_NEGATION.match(text)
    modal = negation or _HAN_POSITIVE.match(text)
    core = tuple(words(text[negation.end() :])) if negation else tuple(tokens)
    forms = {wording.form for _, wording in lexicon().senses(phrase_key(tokens)) if not wording.loose}
    if text.endswith(_HAN_VERB_ENDINGS) or (modal and len(text) - modal.end() == 1 and text[0] != "能"):
        is_verb = True
    elif forms:
        is_verb = "noun" not in forms
    else:
        import rjieba

        is_verb = rjieba.tag(text[modal.end() :] if modal else text)[-1][1] == "v" and len(text) <= 3
    if text.startswith("被") and len(text) > 1:
        return RelationName(tuple(tokens[1:]), "noun", True, False, False)
    return RelationName(core, "verb" if is_verb else "noun", is_verb, is_verb, bool(negation))
