"""Plans as JSON, compiled and run, beside a plain twin that evaluates them on Python sets."""

import datetime
import operator

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgneo import InputError, limits
from kgneo.errors import TooCostlyError

PEOPLE = {f"p{at}": {"born": 1950 + 7 * at % 30} for at in range(7)}
FILMS = {f"f{at}": {"year": 1990 + 3 * at % 11} for at in range(6)}
FACTS = [
    (f"p{person}", "acted", f"f{film}") for person in range(6) for film in range(5) if (person + 2 * film) % 3 == 0
]
FACTS += [(f"p{film * 2 % 5}", "directed", f"f{film}") for film in range(6)]
FACTS += [(f"p{at}", "knows", f"p{(at * at + 1) % 7}") for at in range(5)]
ATTRIBUTES = PEOPLE | FILMS
COMPARE = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}


def ends(entity, relation):
    name = relation.removeprefix("^")
    pairs = [(head, tail) for head, kind, tail in FACTS if kind == name]
    return (
        {head for head, tail in pairs if tail == entity} if name != relation else {t for h, t in pairs if h == entity}
    )


def measured(entity, measure):
    if "attribute" in measure:
        return ATTRIBUTES[entity].get(measure["attribute"])
    step = measure["count"]
    return sum(entity in ends(source, step["relation"]) for source in members(step["from"]))


def members(part):
    """The plain twin."""
    if "entity" in part:
        return {part["entity"]}
    if "type" in part:
        return set(PEOPLE if part["type"] == "Person" else FILMS)
    if "relation" in part:
        return {end for source in members(part["from"]) for end in ends(source, part["relation"])}
    if "and" in part:
        return set(ATTRIBUTES).intersection(*map(members, part["and"]))
    if "or" in part:
        return set().union(*map(members, part["or"]))
    if "not" in part:
        return set(ATTRIBUTES) - members(part["not"])
    if "op" in part:
        values = {entity: measured(entity, part) for entity in ATTRIBUTES}
        return {
            entity
            for entity, value in values.items()
            if value is not None and COMPARE[part["op"]](value, part["value"])
        }
    values = {entity: value for entity in members(part["of"]) if (value := measured(entity, part["by"]))}
    cut = sorted(values.values(), reverse=True)[: part["top"]]
    return {entity for entity, value in values.items() if value >= cut[-1]}


def sets(kind, depth):
    """Sets of people or of films, with up to `depth` steps."""
    names, attribute, middle = (PEOPLE, "born", 1964) if kind == "Person" else (FILMS, "year", 1996)
    leaves = st.one_of(
        st.sampled_from([{"entity": name} for name in names]),
        st.just({"type": kind}),
        st.sampled_from([{"attribute": attribute, "op": op, "value": middle} for op in COMPARE]),
    )
    if not depth:
        return leaves
    ways = [("Film", "^acted"), ("Film", "^directed"), ("Person", "knows"), ("Person", "^knows")]
    ways = ways if kind == "Person" else [("Person", "acted"), ("Person", "directed")]
    steps = st.one_of(
        *(st.fixed_dictionaries({"from": sets(of, depth - 1), "relation": st.just(way)}) for of, way in ways)
    )
    counts = st.fixed_dictionaries({"count": steps, "op": st.just(">="), "value": st.integers(1, 2)})
    simple = leaves | steps | counts
    by = st.just({"attribute": attribute}) | st.fixed_dictionaries({"count": steps})
    ranked = st.fixed_dictionaries({"top": st.integers(1, 2), "of": simple, "by": by})
    joined = st.tuples(st.sampled_from(["and", "or"]), simple | ranked, simple).map(
        lambda parts: {parts[0]: list(parts[1:])}
    )
    excepted = st.tuples(simple, simple | ranked).map(lambda parts: {"and": [parts[0], {"not": parts[1]}]})
    return simple | ranked | joined | excepted


@pytest.fixture
def films(graph):
    graph.load(
        entities=[
            {"id": name, "types": "Person" if name in PEOPLE else "Film", **own} for name, own in ATTRIBUTES.items()
        ],
        triples=[dict(zip(("head", "relation", "tail"), fact, strict=True)) for fact in FACTS],
    )
    return graph


def test_a_plan_gives_what_its_plain_twin_does(films, cypher):
    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(sets("Person", 2) | sets("Film", 1))
    def check(plan):
        answer = films.query(plan).answer
        assert {value.id for value in answer.values} == members(plan)
        assert {row[0] for row in cypher(answer.cypher)[0][1]} == members(plan)

    check()


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ({"find": {"from": "Nolan", "relation": "^director"}, "aggregate": "count"}, [5]),
        ({"find": {"from": "诺兰", "relation": "导演"}, "return": "year", "aggregate": "min"}, [2000]),
        ({"find": {"entity": ["Titanic", "Avatar"]}, "return": "year", "aggregate": "mean"}, [2003]),
        ({"find": "Jack Ma", "return": "birthday"}, [datetime.date(1964, 9, 10)]),
        ({"find": {"and": ["Cameron", {"from": "Inception", "relation": "director"}]}, "aggregate": "exists"}, [False]),
        (
            {
                "find": {"and": [{"type": "films"}, {"name": True, "op": "starts with", "value": "inc"}]},
                "return": "year",
            },
            [2010],
        ),
    ],
)
def test_names_are_written_as_people_write_them(demo, cypher, plan, expected):
    answer = demo.query(plan).answer
    assert answer.values == expected
    assert demo.query(answer.plan).answer.values == expected
    assert cypher(answer.cypher)


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ("{", "not JSON"),
        ({"from": "Inception", "relation": "directr"}, "The nearest are: director"),
        ({"type": "Flim"}, "The nearest are: Film"),
        ({"colour": "red"}, "one of: entity, type, relation"),
        ({"from": "Inception", "relation": "year"}, "is an attribute"),
        ({"attribute": "year", "op": "~", "value": 1}, "Choose from: =, <"),
        ({"find": {"type": "Film"}, "aggregate": "sum"}, "needs values"),
        ({"top": 0, "by": "year"}, "whole number"),
        ({"or": ["Inception"] * 101}, "more than 100 parts"),
    ],
)
def test_a_bad_plan_gets_the_valid_choices(demo, plan, cause):
    with pytest.raises(InputError, match=cause):
        demo.query(plan)


def test_a_costly_plan_is_refused_before_it_runs(demo, monkeypatch):
    monkeypatch.setattr(limits, "PLAN_ROWS", 10)
    with pytest.raises(TooCostlyError, match="limit for one question is 10"):
        demo.query({"top": 1, "by": {"count": {"relation": "director"}}})
    found = demo.search("who directed the most films")
    assert (found.answer, found.unanswered.cause) == (None, "too_costly")


def test_text_with_a_unit_is_compared_as_a_number(graph):
    lengths = {
        "Tin": "88 min",
        "Salt": "95 min",
        "Night": "2 h",
        "Cut": "80-100 min",
        "Lost": "unknown",
        "Elm": "130 min",
    }
    graph.load(entities=[{"id": name, "types": "Show", "duration": length} for name, length in lengths.items()])

    def passing(where):
        return {value.id for value in graph.query({"type": "Show"}, where=where).answer.values}

    assert passing("duration<100") == {"Tin", "Salt"}
    assert passing("duration>=1.5h") == {"Salt", "Night", "Elm"}
    assert {value.id for value in graph.search("shows longer than 2 hours").answer.values} == {"Elm"}
    total = graph.query({"find": {"entity": ["Tin", "Night", "Lost"]}, "return": "duration", "aggregate": "sum"})
    assert total.answer.values == [208]
    assert "1 values are not numbers" in total.notes[0]


def test_names_stay_text_in_a_plan(graph, cypher):
    relation, tail = "a`b $plan0 {{x}}", "O'Hara\\ $limit"
    graph.load(triples=[{"head": "start", "relation": relation, "tail": tail}])
    answer = graph.query({"from": tail, "relation": "^" + relation}).answer
    assert [value.id for value in answer.values] == ["start"]
    assert cypher(answer.cypher) == [[1, [["start", "start"]]]]


def test_the_schema_has_counts_and_examples(demo):
    schema = demo.schema()
    director = next(relation for relation in schema.relations if relation.id == "director")
    year = next(attribute for attribute in schema.attributes if attribute.id == "year")
    assert (director.heads, director.tails) == (["Film"], ["Person"])
    assert director.count == demo.store.value("MATCH ()-[r:director]->() RETURN count(r)")
    assert "'s director is " in director.examples[0]
    assert (year.kind, year.count) == ("year", 22)
    assert next(kind.count for kind in schema.types if kind.id == "Film") == 16
    assert "raise k" in demo.schema(k=2).notes[0]
