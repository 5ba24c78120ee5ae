"""Why the auditor doubts or believes a triple, and which triple would be likelier."""

from collections import defaultdict

import numpy as np

from kgneo.audit import signals
from kgneo.audit.auditor import CLAIM_PRIORS, MISPLACED_ODDS, Auditor
from kgneo.audit.graph import AuditGraph
from kgneo.language.messages import say
from kgneo.language.wording import joined, sentence
from kgneo.maths.arrays import Column
from kgneo.maths.top import best
from kgneo.maths.triples import Facts, Triples, inverted, triple_of
from kgneo.results import Fact, Reason, Suspect

CONFLICTS_SHOWN = 3
# The replacements that are scored for an end, and the neighbours at one and two hops that are read to choose them.
REPLACEMENTS, FIRST_HOP, SECOND_HOP = 40, 200, 100
# Among replacements, nearness to the other end counts this many times as much as frequency. No script fits it.
NEARNESS_WEIGHT = 2
# A correction is proposed only if its odds of being wrong are this many times lower, and below even.
MIN_IMPROVEMENT = 5


def suspect(graph: AuditGraph, triple: Column, probability: float | None, reasons: list[Reason], lang: str) -> Suspect:
    fact = graph.fact(triple, lang)
    key, score = " ".join((fact.head, fact.relation, fact.tail)), sum(reason.value for reason in reasons)
    return Suspect(key, sentence(fact, lang), score, reasons, fact.head, fact.relation, fact.tail, probability)


def _log_odds_terms(auditor: Auditor, triple: Column) -> dict[str, float]:
    """The log odds of being wrong, by kind of reason. Each kind of error explains them in proportion to its odds."""
    graph = auditor.graph
    is_fact = graph.facts.holds(triple[None])[0]
    contributions = -auditor.classifier.contributions(graph.evidence, triple)
    odds = (auditor.priors if is_fact else CLAIM_PRIORS) * np.exp(contributions.sum(1))
    by_signal = (odds / odds.sum() @ contributions)[:-1]
    terms: dict[str, float] = defaultdict(float)
    for kind, value in zip(signals.REASONS.values(), by_signal.tolist(), strict=True):
        terms[kind] += value
    # The priors and the trees' constants go to the relation's base rate.
    terms["relation"] += float(np.log(odds.sum())) - sum(terms.values())
    if graph.misplaced(triple[None])[0]:
        terms["quantity"] = float(np.log1p(MISPLACED_ODDS / odds.sum()))
    if not is_fact:
        terms["room"] = float(auditor.absence_log_odds(triple[None])[0])
    return terms


def reasons(auditor: Auditor, triple: Column, lang: str) -> list[Reason]:
    """The terms of the log odds that the triple is wrong, the largest first."""
    graph = auditor.graph
    holder, conflicts = _conflicts(graph.facts, triple)
    evidence = {
        "conflict": [graph.fact(conflict, lang) for conflict in conflicts[:CONFLICTS_SHOWN]],
        "paths": [graph.fact(step, lang) for step in _first_path(graph.facts, triple)],
    }
    explained = []
    for kind, value in _log_odds_terms(auditor, triple).items():
        facts = evidence.get(kind, [])
        lists_conflicts = kind == "conflict" and value >= 0 and len(conflicts) <= CONFLICTS_SHOWN
        if facts and (kind == "paths" or lists_conflicts):
            text = joined([sentence(fact, lang) for fact in facts], lang)
        elif lists_conflicts:
            text = say("audit.unusual_only_value", lang)
        else:
            key = f"audit.{kind}_for" if value < 0 else f"audit.{kind}_against"
            text = say(key, lang, holder=graph.name(holder), others=len(conflicts))
        explained.append(Reason(kind, text, value, facts))
    return sorted(explained, key=lambda reason: -reason.value)


def _other_tails(facts: Facts, triple: Column) -> Triples:
    (start,), (end,) = facts.slots(triple[None])
    rows = facts.sorted[start:end]
    return np.asarray(rows[rows[:, 2] != triple[2]])


def _conflicts(facts: Facts, triple: Column) -> tuple[int, Triples]:
    """An end and its other facts of this relation: the head, unless the tail has some, but fewer."""
    of_head, of_tail = _other_tails(facts, triple), inverted(_other_tails(facts.reversed, triple[::-1]))
    if 0 < len(of_tail) < len(of_head):
        return int(triple[2]), of_tail
    return int(triple[0]), of_head


def _first_path(facts: Facts, triple: Column) -> list[Triples]:
    """The facts of the most specific other path between the ends, if there is one."""
    head, _, tail = triple
    paths = facts.paths(triple[None])
    if not len(paths.first):
        return []
    if paths.is_direct[0]:
        return [triple_of(head, paths.first[0], tail)]
    return [triple_of(head, paths.first[0], paths.middle[0]), triple_of(paths.middle[0], paths.second[0], tail)]


def _replacements(facts: Facts, triple: Column, column: int) -> Triples:
    """The triple with other values of its relation in one column: frequent ones, and those near the other end."""
    starts, _, neighbours, _ = facts.adjacency
    relation, other_end = triple[1], triple[2 - column]
    of_relation = facts.sorted[facts.relation_starts[relation] : facts.relation_starts[relation + 1]]
    values, frequencies = np.unique(of_relation[:, column], return_counts=True)
    first_hop = neighbours[starts[other_end] : starts[other_end + 1]][:FIRST_HOP]
    second_hop = [neighbours[starts[node] : starts[node + 1]][:SECOND_HOP] for node in first_hop]
    # A neighbour counts twice.
    visits = np.bincount(np.concatenate([first_hop, first_hop, *second_hop]), minlength=facts.size)[values]
    replaced = np.repeat(triple[None], min(REPLACEMENTS, len(values)), axis=0)
    replaced[:, column] = values[best(np.log1p(frequencies) + NEARNESS_WEIGHT * np.log1p(visits), REPLACEMENTS)]
    return replaced


def correction(auditor: Auditor, triple: Column, lang: str) -> Fact | None:
    """The likeliest triple with another end, direction or relation, if it is probably right; it may be a fact."""
    facts, (head, _, tail) = auditor.graph.facts, triple
    # The end with fewer values keeps its place: another birthplace for Nolan, not another native of London.
    keeps_head = facts.tail_counts(triple[None])[0] <= facts.reversed.tail_counts(inverted(triple[None]))[0]
    paths = facts.paths(triple[None])
    direct_facts = [triple_of(head, step, tail) for step in paths.first[paths.is_direct]]
    candidates = np.vstack([triple[::-1], *direct_facts, _replacements(facts, triple, 2 if keeps_head else 0)])
    candidates = np.vstack([triple, candidates[candidates[:, 0] != candidates[:, 2]]]).astype(np.int32)
    odds = auditor.odds(candidates)
    if odds.min() < min(odds[0] / MIN_IMPROVEMENT, 1):
        return auditor.graph.fact(candidates[odds.argmin()], lang)
    return None
