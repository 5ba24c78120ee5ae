"""`check`: how likely one fact is, whether or not the graph has it; and `judge`, a person's verdict on one."""

import numpy as np

from kgneo.audit import estimate, judgements
from kgneo.audit.audit import fitted, suspect
from kgneo.errors import InputError, NotFoundError
from kgneo.language.fold import key, language
from kgneo.language.wording import sentence
from kgneo.linking.resolve import resolve_together, unknown
from kgneo.results import Checked, Report, Suspect
from kgneo.store import models, subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot, neighbourhoods
from kgneo.store.relations import relations, tokens


def _relation(store: Store, text: str) -> str:
    known, wordings = tokens(store)["relations"], relations(store)
    for one in [one for one in known if one == text] or [one for one in known if key(text) in wordings.keys(one)]:
        return one
    if text in tokens(store)["keys"]:
        raise InputError(f"{text!r} is an attribute, and only facts between entities are audited.")
    raise unknown("relation", text, [wordings.name(one) for one in known])


def check(store: Store, head: str, relation: str, tail: str, explain: bool = True) -> Checked:
    notes: list[str] = []
    kind, lang = _relation(store, relation), language(head + relation + tail)
    named = resolve_together(store, [head, tail], notes)
    ends = [one.entity.id for one in named]
    fact = (ends[0], kind, ends[1])
    stored, judge = store.cached("audit", lambda: models.load(store, "audit")), fitted(store, stale_too=True)
    notes += ["The graph had no audit, so one was made and stored."] * bool(judge and not stored)
    if "verdicts" not in store.live:
        store.live["verdicts"] = judgements.stored(store)
    verdict = store.live["verdicts"].get(fact)
    held = _holds(store, fact)
    if verdict is not None:
        ends_named = [(one.entity.id, one.entity.name(lang)) for one in named]
        said = sentence(relations(store).fact(ends_named[0], Slot(kind), ends_named[1], lang), lang)
        judged = Suspect(" ".join(fact), said, 0, [], *fact, float(verdict))
        return Checked([judged], float(verdict), held, notes=[*notes, "A person has judged this fact."])
    if judge and fact[1] in judge.known.relations:
        graph = judge.known
        triple = np.array([graph.rows[ends[0]], graph.relations.index(fact[1]), graph.rows[ends[1]]], np.int32)
        if graph.can_judge(triple[None])[0] or graph.misplaced(triple[None])[0]:
            reasons = judge.reasons(triple, lang)
            odds = np.exp(sum(one.value for one in reasons))
            chance = float(1 - estimate.wrongness(odds) if held else 1 / (1 + odds))
            found = suspect(graph, triple, chance, reasons, lang)
            if explain and chance < 0.5 and (other := judge.likelier(triple)) is not None:
                found.likelier = graph.named(other, lang)
            return Checked([found], chance, held, notes=notes)
    notes.append("This cannot be judged: the graph has too few facts like it, or knows nothing else of its ends.")
    return Checked([], None, held, notes=notes)


def _holds(store: Store, fact: judgements.Key) -> bool:
    found = neighbourhoods(store, [fact[0], fact[2]])
    pair = found[fact[0]].node, found[fact[2]].node
    return any((one.head, one.relation, one.tail) == fact for one in subgraph.facts_between(store, [pair], "")[pair])


def judge(store: Store, head: str, relation: str, tail: str, right: bool) -> Report:
    if not isinstance(right, bool):
        raise InputError("Give your verdict: --right or --wrong.")
    ends = [one.entity.id for one in resolve_together(store, [head, tail], [])]
    fact = (ends[0], _relation(store, relation), ends[1])
    if not _holds(store, fact):
        raise NotFoundError(f"The graph has no fact {' '.join(fact)}.")
    judgements.save(store, {fact: right})
    return Report({"judged": " ".join(fact), "right": right})
