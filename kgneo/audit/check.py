"""`check`: how likely one fact is, whether or not the graph has it; and `judge`, a person's verdict on one."""

import numpy as np

from kgneo.audit import estimate, judgements
from kgneo.audit.audit import fitted, suspect
from kgneo.errors import NotFoundError
from kgneo.link.resolve import resolve_together, unknown
from kgneo.results import Checked, Reason, Report
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.relations import relations, tokens
from kgneo.store.writer import writing
from kgneo.text.fold import key, language

# A claim that the graph lacks is, before any evidence, about as likely wrong as right, in these ways.
CLAIM_PRIORS = np.array([0.45, 0.35, 0.06, 0.04, 0.04, 0.03, 0.03])
_ROOM = ("the fewer values a relation gives, the less likely one is missing", "关系的取值越少，越不可能缺少这一个")


def _relation(store: Store, text: str) -> str:
    known, wordings = tokens(store)["relations"], relations(store)
    for one in [one for one in known if one == text] or [one for one in known if key(text) in wordings.keys(one)]:
        return one
    raise unknown("relation", text, [wordings.name(one) for one in known])


def check(store: Store, head: str, relation: str, tail: str, explain: bool = True) -> Checked:
    notes: list[str] = []
    ends = [one.entity.id for one in resolve_together(store, [head, tail], notes)]
    fact, lang = (ends[0], _relation(store, relation), ends[1]), language(head + relation + tail)
    judge = fitted(store, stale_too=True)
    if "verdicts" not in store.live:
        store.live["verdicts"] = judgements.stored(store)
    verdict = store.live["verdicts"].get(fact, {}).get("kg_right")
    held = _holds(store, fact)
    if verdict is not None:
        return Checked([], float(verdict), held, notes=[*notes, "A person has judged this fact."])
    if judge and fact[1] in judge.known.relations:
        graph = judge.known
        triple = np.array([graph.rows[ends[0]], graph.relations.index(fact[1]), graph.rows[ends[1]]], np.int32)
        if graph.can_judge(triple[None])[0] or graph.misplaced(triple[None])[0]:
            reasons = judge.reasons(triple, judge.priors if held else CLAIM_PRIORS, lang)
            if not held:
                sides = ((graph.facts, triple[None]), (graph.facts.reversed, triple[None, ::-1]))
                sizes = np.array([np.subtract(*side.slots(turned)[::-1])[0] for side, turned in sides])
                reasons.append(Reason("room", _ROOM[lang == "zh"], float(0.5 + np.log((1 / (1 + sizes)).sum()))))
            odds = np.exp(sum(one.value for one in reasons))
            chance = float(1 - estimate.wrongness(odds) if held else 1 / (1 + odds))
            found = suspect(graph, triple, chance, reasons, lang)
            if explain and chance < 0.5 and (other := judge.likelier(triple)) is not None:
                found.likelier = graph.named(other, lang)
            return Checked([found], chance, held, notes=notes)
    notes.append("This cannot be judged: the graph has too few facts like it, or knows nothing else of its ends.")
    return Checked([], None, held, notes=notes)


def _holds(store: Store, fact: judgements.Key) -> bool:
    from kgneo.store.neighbourhood import neighbourhoods

    found = neighbourhoods(store, [fact[0], fact[2]])
    pair = found[fact[0]].node, found[fact[2]].node
    return any((one.head, one.relation, one.tail) == fact for one in subgraph.facts_between(store, [pair], "")[pair])


def judge(store: Store, head: str, relation: str, tail: str, right: bool) -> Report:
    ends = [one.entity.id for one in resolve_together(store, [head, tail], [])]
    fact = (ends[0], _relation(store, relation), ends[1])
    if not _holds(store, fact):
        raise NotFoundError(f"The graph has no fact {' '.join(fact)}.")
    with writing(store) as writer:
        writer.write(judgements.saving({fact: {"kg_right": right}}))
    return Report({"judged": " ".join(fact), "right": right})
