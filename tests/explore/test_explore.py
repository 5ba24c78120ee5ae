import itertools
import random

import numpy as np
import pytest
from pytest import approx

from kgneo import InputError
from kgneo.explore import path_search

EXAMPLE = ("A r C", "A s D", "E r A", "B r C", "B t D", "C r F", "A s C")


def adds_up(results):
    return len(results) > 0 and all(sum(reason.value for reason in one.reasons) == approx(one.score) for one in results)


def test_similar_pair_worked_example(graph, triples):
    graph.load(triples=triples(*EXAMPLE))
    found = graph.similar("A", "B", method="jaccard")
    expected = {"jaccard": 0.6667, "pmi": 2, "log-pmi": 0.6931, "ngd": 0.6309, "adamic-adar": 2.3529, "relatedness": 0}
    expected |= {"coherence": 0.6309 / 2, "distributional": 2 / 12**0.5}
    assert {name: found.measures[name] for name in expected} == approx(expected, abs=1e-4)
    assert (found.score, found[0].degrees, [one.id for one in found[0].shared]) == (approx(2 / 3), [3, 2], ["D", "C"])
    assert graph.similar("A", "C", method="relatedness").score == approx(2 / (1 + 2) + 2 / (2 + 1))
    with pytest.raises(InputError, match="Choose one of: default, jaccard"):
        graph.similar("A", method="cosine")


@pytest.fixture
def sets(graph):
    """A generated graph, and each entity's neighbours."""
    rng = random.Random(1)
    edges = {(f"n{rng.randrange(40):02}", f"n{rng.randrange(40):02}") for _ in range(130)}
    graph.load(triples=[{"head": a, "relation": rng.choice("rs"), "tail": b} for a, b in sorted(edges)])
    return {node: {one for edge in edges if node in edge for one in edge} - {node} for node in itertools.chain(*edges)}


def test_top_k_and_what_build_stores_equal_the_plain_answer(graph, sets, cypher):
    def plain(node):
        scores = [
            (-len(sets[node] & own) / len(sets[node] | own), other) for other, own in sets.items() if other != node
        ]
        return [(other, approx(-score)) for score, other in sorted(scores)[:10] if score]

    stored = "MATCH ({kg_id: $id})-[r:KG_SIMILAR]->(o) RETURN o.kg_id, r.kg_score ORDER BY r.kg_score DESC, o.kg_id"
    for step in range(2):
        assert [(one.id, one.score) for one in graph.similar("n07", method="jaccard")] == plain("n07")
        graph.build()
        assert all(list(map(tuple, cypher(stored, id=node))) == plain(node) for node in sets)
        new = min(set(sets) - sets["n07"] - {"n07"})
        cypher("MATCH (a {kg_id: 'n07'}), (b {kg_id: $id}) CREATE (a)-[:new {step: $step}]->(b)", id=new, step=step)
        sets["n07"].add(new)
        sets[new].add("n07")


@pytest.mark.parametrize(
    "method", ["default", "pmi", "ngd", "adamic-adar", "relatedness", "coherence", "distributional"]
)
def test_top_k_scores_are_the_pair_scores(demo, method):
    found = demo.similar("Inception", method=method, k=3)
    assert adds_up(found)
    assert [one.score for one in found] == approx(
        [demo.similar("Inception", one.id, method=method).score for one in found]
    )


def test_similar_with_a_filter(demo):
    assert demo.similar("Inception")[0].id == "interstellar"
    assert [one.id for one in demo.similar("Inception", type="book")] == ["three-body"]


def test_related_in_the_graph(demo):
    found = demo.related("Inception", type="person", about="who acted in it", k=3)
    assert {one.id for one in found} == {"dicaprio", "hardy", "caine"}
    assert adds_up(found)
    assert demo.related("Inception", type="person", about="directed")[0].id == "nolan"
    assert {one.id for one in demo.related("Nolan", type="film", about="science fiction", k=2)} == {
        "inception",
        "interstellar",
    }
    assert demo.related("Nolan", type="genre")[0].reasons[0].facts[1].relation == "genre"


def test_related_in_documents(graph):
    people = ["Ada Byrne", "Bo Chen", "Cy Dunn", "Di Eno"]
    texts = [
        "Ada Byrne married Bo Chen in Oslo.",
        "Ada Byrne raced against Cy Dunn.",
        "Cy Dunn raced Ada Byrne again.",
        "Di Eno sleeps.",
    ]
    graph.load(
        entities=[*({"id": name, "types": "Person"} for name in people), {"id": "Oslo", "types": "City"}],
        documents=[
            {"id": name, "text": text}
            for name, text in zip(["Ada Byrne", "Ada Byrne", *people[2:]], texts, strict=True)
        ],
    )
    graph.build()
    assert [one.id for one in graph.related("Ada Byrne", type="person", method="count")] == ["Cy Dunn", "Bo Chen"]
    assert graph.related("Ada Byrne", type="person", about="married")[0].id == "Bo Chen"
    assert graph.similar("Ada Byrne", "Cy Dunn", method="distributional").score == approx(2 / 6**0.5)


@pytest.mark.parametrize(
    "options",
    [
        {},
        *(
            {"method": m, "posterior": p, "granularity": g}
            for m in ("relevance", "entropy")
            for p in ("naive-bayes", "noisy-or")
            for g in ("entity", "hierarchy")
        ),
    ],
)
def test_bric_gives_russia(demo, options):
    found = demo.suggest(["China", "India", "Brazil"], **options)
    assert (found[0].id, found[0].concept, found.concepts[0].name) == ("russia", "BRIC", "BRIC")
    assert adds_up(found)


def test_a_shared_relation_and_value_is_a_concept(demo):
    found = demo.suggest(["Memento", "Dunkirk"], k=3)
    assert {one.id for one in found} == {"inception", "interstellar", "dark-knight"}
    assert (found.concepts[0].id, found[0].reasons[0].facts[0].tail) == ("director=nolan", "nolan")


@pytest.mark.parametrize(
    ("method", "posterior", "expected"),
    [
        ("relevance", "naive-bayes", [0.4889, 0.2667]),
        ("relevance", "noisy-or", [0.4323, 0.3152]),
        ("entropy", "naive-bayes", [0.2159, -3.3349]),
        ("entropy", "noisy-or", [0.0633, -0.0982]),
    ],
)
def test_suggestion_worked_example_through_the_graph(graph, method, posterior, expected):
    counts = {
        "Country": {"China": 4, "India": 3, "Brazil": 2, "France": 6},
        "Emerging": {"China": 2, "India": 2, "Brazil": 1},
    }
    rows = [
        {"head": one, "relation": "kind", "tail": concept, "weight": n}
        for concept in counts
        for one, n in counts[concept].items()
    ]
    graph.load(triples=rows, isa="kind")
    found = graph.suggest(["China", "India"], method=method, posterior=posterior)
    assert [one.id for one in found] == ["Brazil", "France"]
    assert [one.score for one in found] == approx(expected, abs=1e-4)


def plain_paths(sets, source, target, hops):
    """Every simple path with its score, from explicit vectors."""
    nodes = sorted(sets)
    vector = {
        node: np.array([one in sets[node] or one == node for one in nodes]) / (len(sets[node]) + 1) ** 0.5
        for node in nodes
    }
    scores, open_paths = {}, [(source,)]
    for _ in range(hops):
        open_paths = [
            (*path, node) for path in open_paths if path[-1] != target for node in sets[path[-1]] if node not in path
        ]
        for path in (path for path in open_paths if path[-1] == target):
            if target in set().union(*(sets[node] for node in path[1:-2])) or sets[source] & set(path[2:-1]):
                continue  # A detour.
            line = [vector[node] for node in path]
            triples = [
                (way[at] + way[at + 1], way[at + 2]) for way in (line, line[::-1]) for at in range(len(line) - 2)
            ]
            scores[path] = float(len(path) == 2) or (
                0.1 ** (len(path) - 3)
                * np.mean([np.log1p(1 / (len(sets[node]) + 1)) for node in path])
                * np.mean([a @ b for a, b in itertools.pairwise(line)])
                * np.mean([a @ b / np.linalg.norm(a) for a, b in triples] or [1])
            )
    return scores


@pytest.mark.parametrize("hops", [2, 3, 4])
def test_paths_equal_the_plain_search(graph, sets, hops):
    for source, target in itertools.pairwise(sorted(sets)[:12]):
        plain = plain_paths(sets, source, target, hops)
        found = graph.paths(source, target, hops=hops, k=50)
        routes = [tuple(stop.id for stop in one.entities) for one in found]
        assert found.complete
        assert [one.score for one in found] == approx([plain[route] for route in routes])
        assert routes[:1] == sorted(plain, key=lambda path: (len(path) > 2, -round(plain[path], 12), path))[:1]


def test_paths_read_as_sentences_and_differ(demo):
    found = demo.paths("Nolan", "DiCaprio", k=3)
    assert found[0].name == "Inception's director is Christopher Nolan; Inception stars Leonardo DiCaprio"
    middles = [stop.id for one in found for stop in one.entities[1:-1]]
    assert len(middles) == len(set(middles))
    assert demo.paths("诺兰", "盗梦空间")[0].name == "盗梦空间的导演是克里斯托弗·诺兰"
    assert found == demo.paths("Nolan", "DiCaprio", k=3)


def test_an_empty_hub_is_a_last_resort(graph, triples):
    graph.load(triples=triples(*(f"p{at} gender male" for at in range(60)), "p0 knows x", "x knows y", "y knows p1"))
    assert [one.id for one in graph.paths("p0", "p1")] == ["p0 > x > y > p1"]
    assert [one.id for one in graph.paths("p2", "p3")] == ["p2 > male > p3"]


def test_a_search_that_was_cut_short_says_so(demo, monkeypatch):
    monkeypatch.setattr(path_search, "EXPANDING_FACTS", 6)
    found = demo.paths("Nolan", "DiCaprio")
    assert not found.complete
    assert "cut short" in found.notes[-1]


def test_written_paths_replace_earlier_ones_and_are_not_facts(own_demo, cypher):
    own_demo.paths("nolan", "dicaprio", write=True)
    found = own_demo.paths("nolan", "dicaprio", write=True, k=1)
    assert cypher("MATCH ()-[p:KG_PATH]->() RETURN p.kg_score, p.kg_ids") == [
        [found[0].score, ["nolan", "inception", "dicaprio"]]
    ]
    assert not own_demo.status().stale


def test_articles_with_no_facts_are_similar_first_for_their_text(graph):
    names = ["Storm closes the harbour", "Storm floods the harbour road", "Cup final tonight", "Bread prices rise"]
    graph.load(entities=[{"id": f"a{number}", "name": name, "types": "Article"} for number, name in enumerate(names)])
    graph.build()
    nearest = graph.similar("a0")[0]
    assert (nearest.id, nearest.reasons[0].kind) == ("a1", "text")
