"""GIANT, Octet and the description model, each beside its baseline; and samples of their output to read."""

import random

from datasets import graph_of, half, records, report, rows, scratch, sections, sized, timed

from kgneo.describe import evaluation as describe


def giant(data):
    found = records(data / "uccm-concepts" / "samples.jsonl.gz")
    labelled = [{column: row[column] for column in ("query", "titles", "concept")} for row in found]
    with scratch("giant") as graph:
        report(
            "training",
            *timed(lambda: graph.train("concept", labels=half(labelled, 0, "concept"), method="giant").counts),
        )
        report("giant", graph.evaluate("concept", labels=half(labelled, 1, "concept"), method="giant").counts)


def events(data):
    """Thirty mined events of each set, drawn at random, to be read."""
    titles = {
        "entities": [
            [{"id": row["id"], "name": row["title"]} for row in rows(data / "thucnews-titles" / "titles.tsv.gz")]
        ]
    }
    for name, given in (("thucnews-titles", titles.copy), ("sogouq-sample", None)):
        with graph_of(data, name, given) as graph:
            found = sorted(graph.store.value("MATCH (n:KgConcept {kg_kind: 'event'}) RETURN collect(n.kg_name)"))
            report(name, len(found), *random.Random(0).sample(found, min(30, len(found))))


def attach(data):
    folder = data / "semeval2016-taxonomy"
    for name in ("science", "food"):
        edges = [
            {"head": row["child"], "relation": "subclass_of", "tail": row["parent"]}
            for row in rows(folder / f"{name}_taxonomy.tsv")
        ]
        with scratch("attach") as graph:
            graph.load(entities=[rows(folder / f"{name}_terms.tsv")], triples=[edges])
            report(name, *timed(lambda: graph.train("attach").counts))
            report(name, graph.evaluate("attach", labels=rows(folder / f"{name}_queries.tsv")).counts)


def _codex(data):
    folder = data / "codex-s"
    given = {
        "entities": [{name: row[name] for name in ("id", "name", "types")} for row in rows(folder / "entities.tsv.gz")]
    }
    given["triples"] = [folder / name for name in ("train.tsv.gz", "valid.tsv", "test.tsv")]
    return given | {"relations": folder / "relations.tsv", "documents": folder / "extracts.jsonl.gz"}


def _webnlg(data):
    """Each set of triples is an entity, named after its first subject, with every object as an attribute."""
    found = records(data / "webnlg-en" / "train.jsonl.gz")

    def plain(text):
        return text.strip('"').replace("_", " ")

    return {
        "entities": [{"id": row["id"], "name": plain(row["triples"][0][0])} for row in found],
        "attributes": [
            {"head": row["id"], "relation": relation, "tail": plain(tail), "datatype": "text"}
            for row in found
            for _, relation, tail in row["triples"]
        ],
        "documents": [{"id": row["id"], "text": one["text"]} for row in found for one in row["texts"]],
    }


def _kdconv(data):
    folder = data / "kdconv-zh"
    facts = rows(folder / "triples.tsv.gz")
    given = {
        "entities": [
            {name: row[name] for name in ("id", "name", "description")} for row in rows(folder / "entities.tsv.gz")
        ]
    }
    for kind, flag in (("triples", "1"), ("attributes", "0")):
        given[kind] = [
            {name: row[name] for name in ("head", "relation", "tail")} for row in facts if row["tail_is_entity"] == flag
        ]
    return given


def descriptions(data, sets=(("codex-s", _codex), ("kdconv-zh", _kdconv), ("webnlg-en", _webnlg))):
    """Then fifteen descriptions of entities that the model never saw, to be read.

    WebNLG's entities are not real ones.
    """
    for name, given in sets:
        with graph_of(data, f"describe-{name}", lambda given=given: given(data), build=False) as graph:
            report(name, *timed(lambda: graph.train("describe").counts))
            report(name, graph.evaluate("describe").counts)
            shown = 0 if name == "webnlg-en" else sized(15, 2)
            for topic in random.Random(1).sample(describe.split(graph.store)[2], shown):
                found = graph.describe(topic.id)
                report(found.method, found.text, *(one.fact.relation_name for one in found.copied))


if __name__ == "__main__":
    sections(__doc__, giant=giant, events=events, attach=attach, descriptions=descriptions)
