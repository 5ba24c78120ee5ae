"""`complete`: the entities whose name holds what has been typed, and the popular queries that start with it."""

import math
import re
from collections.abc import Sequence

from kgneo.language import names
from kgneo.language.fold import has_han, key, language, words
from kgneo.language.messages import say
from kgneo.linking.question import Question
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Completions, Reason, Result
from kgneo.search import expansion, pinyin
from kgneo.search.past_queries import past_queries
from kgneo.store import naming
from kgneo.store.connection import Store

# The names read from each index, which a filter multiplies; and the most popular of them that are scored.
NAMES, FILTER_FACTOR, SHORTLIST = 1_000, 6, 100
# Longer texts, and single letters, complete only the start of a name.
MAX_TOKENS = 12
# Heat and degree each add up to their weight, so a whole name always leads. No script fits these.
MATCHES = {"whole_name": 3.0, "name_start": 1.1, "inside_name": 1.0}
HEAT_WEIGHT, DEGREE_WEIGHT = 1.0, 0.5


def complete(store: Store, text: str, k: int, selection: Selection) -> Completions:
    if not (start := key(Question(text).text)):
        return Completions([], [])
    tokens, lang = words(text), language(text)
    forms: list[Sequence[str]] = []
    if 0 < len(tokens) <= MAX_TOKENS and (len(start) > 1 or has_han(start)):
        forms = [tokens, *pinyin.spellings(store, tokens, unfinished=True)]
    rows = store.value(
        query("search/complete", filter=selection.cypher),
        key=start,
        text=" ".join(map(_clause, forms + _respaced(tokens))) if forms else "",
        names=(NAMES + k) * (FILTER_FACTOR if selection else 1),
        limit=SHORTLIST + k,
        naming=store.naming(lang),
        **selection.parameters,
    )
    most_degree, most_heat = max((row[3] for row in rows), default=0), max((row[4] for row in rows), default=0)
    results = []
    for entity_id, name, lines, degree, heat in rows:
        match = _match(lines, forms or [[start]])
        if match is None:
            continue
        reasons = [Reason("name", say(f"ranking.{match}", lang), MATCHES[match])]
        if heat:
            reasons.append(Reason("heat", say("ranking.heat", lang), HEAT_WEIGHT * math.sqrt(heat / most_heat)))
        if degree:
            share = math.log1p(degree) / math.log1p(most_degree)
            reasons.append(Reason("popularity", say("ranking.degree", lang), DEGREE_WEIGHT * share))
        results.append(Result(entity_id, naming.display(name), sum(reason.value for reason in reasons), reasons))
    results.sort(key=lambda result: (-result.score, result.id))
    return Completions(results[:k], past_queries(store).completing(text, k))


def _respaced(tokens: list[str]) -> list[Sequence[str]]:
    """The tokens with the last joined to the one before it, or cut in two."""
    forms: list[Sequence[str]] = [[*tokens[:-1], *parts] for parts in expansion.splits(tokens[-1])]
    if len(tokens) > 1:
        forms.append([*tokens[:-2], "".join(tokens[-2:])])
    return forms


def _clause(tokens: Sequence[str]) -> str:
    """A full-text query for names with all the tokens, of which the last may be unfinished."""
    if all(map(has_han, tokens)):
        return f'kg_names:"{" ".join(tokens)}"'
    escaped = [re.sub(r"(\W)", r"\\\1", token) for token in tokens]
    return "(" + " ".join(f"+kg_names:{token}" for token in escaped) + "*)"


def _match(lines: list[str], forms: list[Sequence[str]]) -> str | None:
    """The best key of MATCHES that one of an entity's names earns for one of the forms of the text."""
    earned = []
    for name in map(names.decode, lines):
        for form in forms:
            typed = "".join(form)
            if name.key.startswith(typed):
                earned.append("whole_name" if name.key == typed else "name_start")
            elif _holds(name.tokens, form):
                earned.append("inside_name")
    return max(earned, key=MATCHES.__getitem__, default=None)


def _holds(name: Sequence[str], form: Sequence[str]) -> bool:
    """Whether the text starts at a word of the name, whatever its spacing; or the name has its words in any order."""
    if any("".join(name[start:]).startswith("".join(form)) for start in range(len(name))):
        return True
    return set(form[:-1]) <= set(name) and any(token.startswith(form[-1]) for token in name)
