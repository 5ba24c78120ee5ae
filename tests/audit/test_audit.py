import csv
import random

import pytest

import kgneo

FACTS = """MATCH (a)-[r]->(b) WHERE NOT type(r) STARTS WITH 'KG_'
RETURN a.kg_id, type(r), b.kg_id, r.kg_sources ORDER BY a.kg_id, type(r), b.kg_id"""
SCORED = "MATCH ()-[r]->() WHERE r.kg_probability IS NOT NULL RETURN count(r)"
PROBABILITIES = "MATCH ()-[r]->() WHERE r.kg_probability IS NOT NULL RETURN r.kg_probability ORDER BY elementId(r)"


def world():
    """Generated: people whose nationality, language and employer follow from their city, and a tenth of wrong facts."""
    rng, right = random.Random(0), {(f"city{n}", "in", f"land{n % 8}") for n in range(40)}
    for person in range(500):
        city = rng.randrange(40)
        own = {
            "born": f"city{city}",
            "citizen": f"land{city % 8}",
            "speaks": f"tongue{city % 8}",
            "works": f"firm{city}",
        }
        right |= {(f"p{person}", relation, tail) for relation, tail in own.items()}
    pool = sorted(right)
    drawn = ((fact, rng.choice([one for one in pool if one[1] == fact[1]])) for fact in rng.sample(pool, 250))
    return right, {(*fact[:2], other[2]) for fact, other in drawn} - right


def rows(facts):
    return [dict(zip(("head", "relation", "tail"), one, strict=True)) for one in sorted(facts)]


def test_the_audit_from_scores_to_judgements(graph, cypher, tmp_path):
    right, wrong = world()
    odd = {("p1", "<script>", "p2"), ("0.00%", "born", "city3")}
    graph.load(triples=rows(right | wrong | odd))
    before, truth = cypher(FACTS), len(right) / len(right | wrong)
    found = graph.audit(k=50, report=tmp_path / "audit.html")
    assert cypher(FACTS) == before
    assert found.interval[0] < truth < found.interval[1]
    assert found.accuracy == pytest.approx(truth, abs=0.04)
    assert (found[0].head, found.unjudged) == ("0.00%", 1)
    assert sum((one.head, one.relation, one.tail) in wrong for one in found) >= 45
    mended = [(one.likelier.head, one.likelier.relation, one.likelier.tail) for one in found if one.likelier]
    assert len(right.intersection(mended)) > 30
    assert all(one.score == pytest.approx(sum(reason.value for reason in one.reasons)) for one in found)
    assert cypher(SCORED) == [[len(before) - 1]]
    assert "<svg" in (tmp_path / "audit.html").read_text("utf-8")
    assert graph.audit(importance="structure").accuracy != found.accuracy

    worst = found[1]
    assert graph.check(worst.head, worst.relation, worst.tail).probability == pytest.approx(worst.probability, abs=1e-6)
    assert graph.check("p1", "<script>", "p2").probability is None
    paths = [graph.paths(worst.head, worst.tail, hops=1, trusted=trusted).results for trusted in (False, True)]
    assert [len(one) for one in paths] == [1, 0]

    graph.audit(sample=120, output=tmp_path / "sample.csv")
    sample = list(csv.DictReader((tmp_path / "sample.csv").open(encoding="utf-8-sig")))
    labels = [
        row | {"label": "yes" if (row["head"], row["relation"], row["tail"]) in right else "no"} for row in sample
    ]
    judged = graph.audit(labels=labels)
    assert (len(labels), judged.basis) == (120, "judgements")
    assert judged.interval[0] < truth < judged.interval[1]
    graph.audit(sample=900)
    assert [graph.audit(last=last).accuracy for last in (False, True)] == [judged.accuracy] * 2
    picked = [{"head": one.head, "relation": one.relation, "tail": one.tail, "label": 1} for one in found[1:3]]
    assert "give no estimate" in str(graph.audit(labels=picked).notes)
    assert graph.audit(where="born=city3").facts < len(before) / 10
    with pytest.raises(kgneo.InputError, match="right facts too"):
        graph.remove(triples=labels, yes=True)

    graph.load(triples=rows({("fresh", "born", "city9"), ("fresh", "speaks", "tongue1")}))
    assert (
        graph.check("fresh", "citizen", "land1").probability
        > 0.5
        > graph.check("fresh", "citizen", "land2").probability
    )
    assert graph.audit().basis == "default"
    written = cypher(PROBABILITIES)
    assert worst.id not in [one.id for one in graph.audit(method="distmult", threshold="lambda1", k=500)]
    assert cypher(PROBABILITIES) == written
    assert cypher("MATCH ({kg_id: $h})-[r]->({kg_id: $t}) RETURN r.kg_probability", h=worst.head, t=worst.tail) == [
        [1.0]
    ]
    graph.clean()
    verdicts = [one for (one,) in cypher(PROBABILITIES)]
    assert set(verdicts) == {0, 1}
    assert graph.remove(wrong=True, yes=True).counts["facts removed"] == verdicts.count(0)
    graph.load(triples=rows(wrong | odd))
    assert sorted(one for (one,) in cypher(PROBABILITIES)) == sorted(verdicts)


def test_a_clean_graph_is_not_called_dirty(own_demo):
    with pytest.raises(kgneo.InputError, match="no audit"):
        own_demo.search("films", trusted=True)
    found = own_demo.audit()
    assert (found.accuracy > 0.95, found.notes[0][:7]) == (True, "No fact")
    assert own_demo.check("Nolan", "director", "Inception")[0].likelier.head == "inception"
    own_demo.judge("Inception", "director", "Nolan", right=False)
    assert own_demo.audit().interval[0] > 0.6
    with pytest.raises(kgneo.InputError, match="verdict"):
        own_demo.judge("Inception", "director", "Nolan", right=None)
    listed = [own_demo.recommend(where="director=Nolan", trusted=trusted) for trusted in (False, True)]
    assert {one.id for one in listed[0]} - {one.id for one in listed[1]} == {"inception"}
    with pytest.raises(kgneo.InputError, match="ends in"):
        own_demo.audit(report="labels.csv")
    with pytest.raises(kgneo.InputError, match="Choose one of"):
        own_demo.audit(method="bert")


def test_too_few_facts_are_not_judged(graph, triples):
    graph.load(triples=triples("a r b", "b r c"))
    found = graph.audit()
    assert (found.accuracy, found.unjudged, found.results) == (None, 2, [])
    assert graph.check("a", "r", "c").probability is None
