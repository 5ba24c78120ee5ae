"""`check`: how likely one fact is, whether or not the graph has it; and `judge`, a person's verdict on one."""

import numpy as np

from kgneo.audit import estimate, explanations, fitting, judgements
from kgneo.errors import InputError, NotFoundError
from kgneo.language.fold import key, language
from kgneo.language.messages import message
from kgneo.language.wording import sentence
from kgneo.linking.resolve import resolve_together, unknown
from kgneo.results import Checked, Report, Suspect
from kgneo.store import subgraph
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot, neighbourhoods
from kgneo.store.relations import relations, tokens


def _relation(store: Store, text: str) -> str:
    """The relation with this id, or else the first with this name."""
    known, wordings = tokens(store)["relations"], relations(store)
    if text in known:
        return text
    for relation in known:
        if key(text) in wordings.keys(relation):
            return relation
    if text in tokens(store)["keys"]:
        raise InputError(message("audit.is_attribute", name=text))
    raise unknown("relation", text, [wordings.name(relation) for relation in known])


def check(store: Store, head: str, relation: str, tail: str, explain: bool = True) -> Checked:
    """A person's verdict, or else the auditor's probability. With `explain`, a doubted fact gets a correction."""
    notes: list[str] = []
    lang = language(head + relation + tail)
    relation = _relation(store, relation)
    subject, value = (end.entity for end in resolve_together(store, [head, tail], notes))
    fact = (subject.id, relation, value.id)
    had_audit = fitting.stored_model(store) is not None
    auditor = fitting.current_auditor(store, allow_stale=True)
    if auditor and not had_audit:
        notes.append(message("audit.audited_now"))
    is_fact = _holds(store, fact)

    verdict = store.live.value("verdicts", lambda: judgements.stored(store)).get(fact)
    if verdict is not None:
        named = relations(store).fact(
            (subject.id, subject.name(lang)), Slot(relation), (value.id, value.name(lang)), lang
        )
        judged = Suspect(" ".join(fact), sentence(named, lang), 0, [], *fact, float(verdict))
        return Checked([judged], float(verdict), is_fact, notes=[*notes, message("audit.has_verdict")])
    if auditor and relation in auditor.graph.relations:
        graph = auditor.graph
        triple = np.array([graph.rows[subject.id], graph.relations.index(relation), graph.rows[value.id]], np.int32)
        if graph.can_judge(triple[None])[0] or graph.misplaced(triple[None])[0]:
            reasons = explanations.reasons(auditor, triple, lang)
            odds = np.exp(sum(reason.value for reason in reasons))
            probability = float(1 - estimate.error_probability(odds) if is_fact else 1 / (1 + odds))
            suspect = explanations.suspect(graph, triple, probability, reasons, lang)
            if explain and probability < 0.5:
                suspect.likelier = explanations.correction(auditor, triple, lang)
            return Checked([suspect], probability, is_fact, notes=notes)
    return Checked([], None, is_fact, notes=[*notes, message("audit.cannot_judge")])


def _holds(store: Store, fact: judgements.Key) -> bool:
    ends = neighbourhoods(store, [fact[0], fact[2]])
    pair = ends[fact[0]].node, ends[fact[2]].node
    return any(
        (other.head, other.relation, other.tail) == fact for other in subgraph.facts_between(store, [pair], "")[pair]
    )


def judge(store: Store, head: str, relation: str, tail: str, right: bool) -> Report:
    if not isinstance(right, bool):
        raise InputError(message("audit.give_verdict"))
    ends = [end.entity.id for end in resolve_together(store, [head, tail], [])]
    fact = (ends[0], _relation(store, relation), ends[1])
    if not _holds(store, fact):
        raise NotFoundError(message("audit.no_such_fact", fact=" ".join(fact)))
    judgements.save(store, {fact: right})
    return Report({"judged": " ".join(fact), "right": right})
