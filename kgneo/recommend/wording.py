"""Terms as reasons, in the reader's language. The texts are in catalogue/recommend.toml."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import reduce

from kgneo.language.messages import entries, message, say
from kgneo.language.wording import sentence
from kgneo.recommend.catalogue import INCOMING, LINK, LINK_SEPARATOR, OUTGOING, TAG, Value, is_relation
from kgneo.recommend.terms import NO_SOURCE, Term
from kgneo.results import Fact, Reason, Result
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import Relations

# What a relation's value is called after "same".
_ROLES = {
    "starring": "star",
    "directed by": "director",
    "directed": "director",
    "written by": "writer",
    "wrote": "writer",
    "produced by": "producer",
    "acted in": "actor",
    "based on": "source",
}
# Sums of small parts. They tell a reader nothing, so they follow the other reasons in an item's favour.
_REMAINDERS = ("other facts", "rest")
# The kinds that have a text of their own where a purchase is behind them.
_OF_PURCHASES = ("repeat", "behaviour")


def reason_text(kind: str, language: str, **values: object) -> str:
    return say(f"recommend.{_reason_entry(kind)}", language, **values)


def _reason_entry(kind: str) -> str:
    return f"reason_{kind.replace(' ', '_')}"


def all_of(texts: Sequence[str]) -> str:
    """The message "a and b and c"."""
    return reduce(lambda first, second: message("recommend.both", first=first, second=second), texts)


def mentioned(explanations: Iterable[Sequence[Term]], history: Sequence[str]) -> set[str]:
    """The ids whose names the reasons need."""
    terms = [term for explanation in explanations for term in explanation]
    values = {term.shared[1] for term in terms if term.shared and is_relation(term.shared[0])}
    return values | {history[term.source] for term in terms if term.source != NO_SOURCE}


class Wording:
    def __init__(self, relations: Relations, names: Mapping[str, str], language: str) -> None:
        self._relations, self._names, self._language = relations, names, language

    def result(self, item: str, terms: Sequence[Term], history: Sequence[str], bought: Container[str] = ()) -> Result:
        """The largest cause comes first. `history` holds the terms' sources, and `bought` the user's purchases."""
        ordered = sorted(terms, key=lambda term: (term.value <= 0, term.kind in _REMAINDERS, -term.value))
        reasons = [self._reason(item, term, history, bought) for term in ordered]
        return Result(item, self._name(item), sum(reason.value for reason in reasons), reasons)

    def _name(self, entity: str) -> str:
        return self._names.get(entity, entity)

    def _reason(self, item: str, term: Term, history: Sequence[str], bought: Container[str]) -> Reason:
        source = "" if term.source == NO_SOURCE else history[term.source]
        if term.shared is None:
            variant = term.kind
            if term.value < 0 and _reason_entry(f"{term.kind} against") in entries("recommend"):
                variant += " against"
            elif term.kind in _OF_PURCHASES and (source or item) in bought:
                variant += " bought"
            return Reason(term.kind, reason_text(variant, self._language, source=self._name(source)), term.value)
        if fact := self._fact_between(item, source, term.shared):
            text, facts = sentence(fact, self._language), [fact]
        else:
            text, facts = self._same_value(item, source, term.shared)
        if term.kind == "dislike":
            text = say("recommend.which_you_disliked", self._language, reason=text)
        return Reason(term.kind, text, term.value, facts)

    def _fact(self, holder: str, property_name: str, value: str) -> Fact:
        slot = Slot(property_name[1:], property_name.startswith(INCOMING))
        return self._relations.fact((holder, self._name(holder)), slot, (value, self._name(value)), self._language)

    def _fact_between(self, item: str, source: str, shared: Value) -> Fact | None:
        """The fact that joins the item to the source, if the shared value is such a fact, or is one of the two."""
        property_name, value = shared
        if property_name.startswith(LINK):
            head, tail = value.split(LINK_SEPARATOR)
            return self._fact(head, property_name, tail)
        if is_relation(property_name) and value in (item, source):
            return self._fact(source if value == item else item, property_name, value)
        return None

    def _same_value(self, item: str, source: str, shared: Value) -> tuple[str, list[Fact]]:
        """Such as "same director as Inception: Christopher Nolan", with the two facts."""
        property_name, value = shared
        relation, facts = property_name[1:], []
        if is_relation(property_name):
            facts = [self._fact(holder, property_name, value) for holder in (item, source)]
            value = self._name(value)
        if property_name.startswith(OUTGOING) and self._relations.is_isa(relation):
            key = "recommend.same_kind"
        else:
            key = "recommend.same_tag" if property_name == TAG else "recommend.same_value"
        name = self._relations.name(relation, self._language) if relation else ""
        return say(key, self._language, name=_ROLES.get(name, name), value=value, source=self._name(source)), facts
