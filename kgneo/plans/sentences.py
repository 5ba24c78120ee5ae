"""A plan, and its answer, in words."""

from typing import Any

from kgneo.language.inflection import plural, plural_verb
from kgneo.language.messages import say
from kgneo.language.relation_names import parse_name
from kgneo.language.wording import joined, listed, sentence, statement
from kgneo.language.words import spell_out
from kgneo.plans.plan import (
    EVERYTHING,
    And,
    Attribute,
    Count,
    Entities,
    EntitySet,
    FactValue,
    Measure,
    Not,
    OfType,
    Or,
    Passes,
    Plan,
    Step,
    Test,
    Top,
    ValueOf,
    all_of,
    conjuncts,
    entity_ids,
)
from kgneo.plans.profiles import ValueProfile
from kgneo.plans.running import Outcome
from kgneo.plans.schema import UNTYPED, schema_of
from kgneo.results import Fact, Named
from kgneo.store import entities
from kgneo.store.connection import Store
from kgneo.store.neighbourhood import Slot, neighbourhoods
from kgneo.store.relations import relations

# A sentence names this many values, and counts the rest.
NAMED_VALUES = 12
# The members are called by a type that this share of a relation's ends have.
TELLING_SHARE = 0.9
_AMOUNT_TESTS = {"=": "equals", "<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}
_TIME_TESTS = {"=": "equals", "<": "before", "<=": "until", ">": "after", ">=": "since"}


class Narrator:
    """Puts one plan into one language."""

    def __init__(self, store: Store, plan: Plan, language: str) -> None:
        self._plan, self._language = plan, language
        self._schema, self._relations = schema_of(store), relations(store)
        self._store = store
        self._names = {
            entity_id: found.entity.name(language)
            for entity_id, found in neighbourhoods(store, entity_ids(plan)).items()
        }

    def reading(self, several: bool = True) -> str:
        """What the plan asks for, as a noun phrase."""
        plan = self._plan
        if plan.aggregate == "exists":
            subject, what = self._claim()
            return self._say("reading_claim" if subject else "reading_exists", subject=subject, what=what)
        if plan.value is None:
            what = self._noun(plan.members, several, definite=plan.aggregate is None)
        else:
            what = self._say("owned", name=self._measure(plan.value), owner=self._noun(plan.members))
        return self._say(f"reading_{plan.aggregate}", what=what) if plan.aggregate else what

    def answer(self, outcome: Outcome, facts: list[Fact]) -> str:
        """The answer as a sentence. `facts` are those behind a "yes"."""
        text = self._yes_or_no(outcome, facts) if self._plan.aggregate == "exists" else self._values(outcome)
        starts_with_name = any(text.startswith(name) for name in self._names.values())
        return self._say("full_stop", text=(text if starts_with_name else text[0].upper() + text[1:]).rstrip(".。"))

    def _yes_or_no(self, outcome: Outcome, facts: list[Fact]) -> str:
        subject, what = self._claim()
        if not outcome.supported:
            return self._say("no_claim" if subject else "no_some", subject=subject, what=what)
        if facts and all(isinstance(part, Entities | Step | OfType) for part in conjuncts(self._plan.members)):
            return self._say("yes", facts=joined([sentence(fact, self._language) for fact in facts], self._language))
        return self._say("yes_claim" if subject else "yes_some", subject=subject, what=what)

    def _values(self, outcome: Outcome) -> str:
        if not outcome.values:
            return self._say("nothing", reading=self.reading())
        shown = [self._value(value) for value in outcome.values[:NAMED_VALUES]]
        values, several = listed(shown, self._language, outcome.total), outcome.total > 1
        match self._plan:
            case Plan(Entities() as subject, Attribute(name), None):
                return statement(self._noun(subject), self._name(name), values, self._language, several)
            case Plan(Step(Entities() as subject, (slot, *_) as slots, (), ()), None, None) if (
                len(_distinct(slots)) == 1
            ):
                name = self._name(slot.relation)
                if not slot.inverse:
                    return statement(self._noun(subject), name, values, self._language, several)
                if not several:
                    return statement(values, name, self._noun(subject), self._language)
        return self._say(
            "are" if several else "is", reading=self.reading(several or self._plan.aggregate is not None), values=values
        )

    def _claim(self) -> tuple[str, str]:
        """Of a yes-or-no plan: the named entity that it is about, if any, and what is said of it."""
        parts = conjuncts(self._plan.members)
        subject = next((part for part in parts if isinstance(part, Entities)), None)
        rest = all_of(part for part in parts if part is not subject)
        return self._noun(subject) if subject else "", self._noun(rest, definite=subject is not None)

    def _noun(self, members: EntitySet, several: bool = True, definite: bool = True) -> str:
        if isinstance(members, Entities):
            names = list(dict.fromkeys(self._names.get(entity_id, entity_id) for entity_id in members.ids))
            return listed(names, self._language, conjunction="or")
        if isinstance(members, Or) and all(isinstance(part, Entities | OfType) for part in members.parts):
            return listed([self._noun(part, several, definite) for part in members.parts], self._language, 0, "or")
        if members == EVERYTHING:
            return self._say("anything")
        parts = list(conjuncts(members.source if isinstance(members, Top) else members))
        head = next((part for part in parts if self._is_noun(part)), None)
        if isinstance(members, Top) and isinstance(members.source, Entities):
            rivals = listed([self._names[entity_id] for entity_id in members.source.ids], self._language)
            return self._say("winner", names=rivals, ranked=self._ranked(members))
        several = members.order.count > 1 if isinstance(members, Top) else several
        clauses = [self._clause(part, several) for part in parts if part is not head and not isinstance(part, Not)]
        if isinstance(members, Top):
            clauses.append(self._ranked(members))
        exceptions = [self._clause(part) for part in parts if isinstance(part, Not)]
        if isinstance(head, Step):
            noun = self._say("owned", name=self._name(head.slots[0].relation), owner=self._noun(head.source, False))
        elif isinstance(head, Entities):
            noun = self._noun(head)
        else:
            noun = self._type_name(head, members)
            noun = plural(noun) if several else noun
            noun = self._say("the", noun=noun) if definite else noun
        said = self._say("clause_but").join(filter(None, [self._say("clause_and").join(clauses), *exceptions]))
        return self._say("described", noun=noun, clauses=said) if said else noun

    def _is_noun(self, part: EntitySet) -> bool:
        """Whether a set reads as a noun: films, or the director of a film."""
        if (
            isinstance(part, Step)
            and len(_distinct(part.slots)) == 1
            and not (part.also or part.facts or part.slots[0].inverse)
        ):
            return parse_name(self._name(part.slots[0].relation)).shape == "noun"
        return isinstance(part, Entities | OfType)

    def _type_name(self, head: EntitySet | None, members: EntitySet) -> str:
        if isinstance(head, OfType):
            return self._called((*head.types, *head.concepts)[0], head.name) if len(head.types) < 2 else head.name
        for part in conjuncts(members.source if isinstance(members, Top) else members):
            for name, share in self._schema.far_types(part.slots[0]).items() if isinstance(part, Step) else ():
                if share >= TELLING_SHARE and name != UNTYPED:
                    return self._called(name, spell_out(name).lower())
        return self._say("entity")

    def _called(self, type_id: str, otherwise: str) -> str:
        """An entity whose id is a type's gives that type its name in each language."""
        key = ("type name", type_id, self._language)
        return self._store.cached(key, lambda: entities.names(self._store, [type_id], self._language)).get(
            type_id, otherwise
        )

    def _clause(self, members: EntitySet, several: bool = True) -> str:
        match members:
            case Step():
                return self._step(members, several)
            case And(parts) | Or(parts):
                return self._say("clause_and" if isinstance(members, And) else "clause_or").join(
                    map(self._clause, parts)
                )
            case Not(Entities() | OfType() as part):
                return self._say("other_than", members=self._noun(part, definite=False))
            case Not(part):
                return self._say("except", clause=self._clause(part))
            case Passes(measure, test):
                tested = self._test(test, self._schema.values(measure))
                return self._say("passing", name=self._measure(measure), test=tested)
        return self._say("among", members=self._noun(members))

    def _step(self, step: Step, several: bool = False) -> str:
        other = self._noun(step.source, definite=not isinstance(step.source, OfType))
        either = self._say("clause_or").join(self._joined_by(slot, other, several) for slot in _distinct(step.slots))
        clause = self._say("clause_and").join([either, *(self._joined_by(slot, other, several) for slot in step.also)])
        tests = [
            self._say(
                "fact_test",
                name=self._name(fact.name),
                test=self._test(fact.test, self._schema.fact_values(step.slots, fact.name)),
            )
            for fact in step.facts
        ]
        return self._say("with_facts", clause=clause, tests=listed(tests, self._language)) if tests else clause

    def _joined_by(self, slot: Slot, other: str, several: bool) -> str:
        name = self._name(slot.relation)
        if several and slot.inverse and parse_name(name).shape == "verb":
            return self._say("head_verb", name=plural_verb(name), other=other)
        return self._say(f"{'head' if slot.inverse else 'tail'}_{parse_name(name).shape}", name=name, other=other)

    def _ranked(self, top: Top) -> str:
        most, least = (
            ("latest", "earliest") if self._schema.values(top.order.measure).is_time else ("greatest", "least")
        )
        clause = self._say(most if top.order.greatest else least, name=self._measure(top.order.measure))
        return self._say("first_few", clause=clause, count=top.order.count) if top.order.count > 1 else clause

    def _measure(self, measure: Measure) -> str:
        match measure:
            case Attribute(name):
                return self._name(name)
            case Count(step):
                back = Step(EVERYTHING, (step.slots[0].reversed(),))
                is_any = step.source == EVERYTHING
                counted = plural(self._type_name(None, back)) if is_any else self._noun(step.source, definite=False)
                return self._say("number_of", name=self._name(step.slots[0].relation), counted=counted)
            case FactValue(step, name):
                return self._say("fact_value", name=self._name(name), clause=self._step(step))
        return self._say("name")

    def _test(self, test: Test, profile: ValueProfile) -> str:
        operand = test.operand
        value = self._say("value_of", members=self._noun(operand.members)) if isinstance(operand, ValueOf) else operand
        keys = _TIME_TESTS if profile.is_time else _AMOUNT_TESTS
        return self._say(keys.get(test.operator, test.operator.replace(" ", "_")), value=self._value(value))

    def _value(self, value: Any) -> str:
        if isinstance(value, bool):
            return self._say(str(value).lower())
        return value.name if isinstance(value, Named) else str(value)

    def _name(self, relation: str) -> str:
        return self._relations.name(relation, self._language)

    def _say(self, key: str, **values: Any) -> str:
        return say(f"sentences.{key}", self._language, **values)


def _distinct(slots: tuple[Slot, ...]) -> list[Slot]:
    """A relation that is followed both ways, as a marriage is, is said once."""
    return [slot for slot in slots if not (slot.inverse and slot.reversed() in slots)]
