"""Linking and answering, by `evaluate`, on the rows that the default weights were not fitted to."""

import datasets
from datasets import report, untrain

MOST_NIL = 1_000


def labels(found, *columns):
    return [{column: row[column] for column in ("text", "entity", *columns)} for row in found]


def measure(graph, title, task, found, figure, *columns):
    counts = graph.evaluate(task, labels=labels(found, *columns)).counts
    report(title, counts[f"{figure}_rows"], counts[figure], "{} to {}".format(*counts[f"{figure}_interval"]))
    return counts


def having(found, status):
    return [row for row in found if row["status"] == status]


def has_further_conditions(graph, row):
    """Whether a question has a second name, or a number, which the set's label ignores."""
    links, rest = graph.link(row["text"]), row["text"]
    for link in links:
        rest = rest.replace(link.mention, "")
    return len(links) > 1 or any(map(str.isdigit, rest))


def english(data, odd):
    simple, web, keywords = (
        datasets.questions(data, f"{name}-fb15k237", odd) for name in ("simplequestions", "webquestions", "y-erd")
    )
    with datasets.graph_of(data, "fb15k-237") as graph:
        untrain(graph)
        for name, found in (("simplequestions", simple), ("webquestions", web), ("y-erd", keywords)):
            measure(graph, f"Right entity, {name}", "link", [row for row in found if row["entity"]], "entity_accuracy")
        ambiguous = [row for row in simple if row["entity"] and int(row["candidates"]) > 1]
        measure(graph, "Right entity, ambiguous simplequestions", "link", ambiguous, "entity_accuracy")
        measure(
            graph,
            "y-erd queries with no entity that get a link",
            "link",
            [row for row in keywords if not row["entity"]],
            "nil_linked",
        )
        measure(
            graph, "Names with one typo (generated)", "link", datasets.names(data, odd, 1000, True), "entity_accuracy"
        )
        further = [row for row in having(simple, "answerable") if has_further_conditions(graph, row)]
        plain = [row for row in having(simple, "answerable") if row not in further]
        if further:
            measure(graph, "Right answer, with further conditions", "search", further, "answer_accuracy", "relation")
        for state in ("untrained", "trained"):
            if state == "trained":
                other = datasets.questions(data, "simplequestions-fb15k237", not odd)
                graph.train("search", labels=labels(having(other, "answerable") + having(other, "nil"), "relation"))
            title = f"Right entity and relation, simplequestions, {state}"
            counts = measure(graph, title, "search", plain, "answer_accuracy", "relation")
            report(
                f"Answers given that are right, {state}",
                counts["answer_precision_rows"],
                counts["answer_precision"],
                "",
            )
            for name, found in (("simplequestions", simple), ("webquestions", web)):
                missing = having(found, "nil")[:MOST_NIL]
                measure(graph, f"Answers to nil {name}, {state}", "search", missing, "nil_answered")
        untrain(graph)


def chinese(data, odd):
    with datasets.graph_of(data, "ccks2019-ckbqa") as graph:
        found = datasets.questions(data, "ccks2019-ckbqa", odd)
        measure(graph, "Right entity, ccks2019", "link", found, "entity_accuracy")
        measure(graph, "Right entity and relation, ccks2019", "search", found, "answer_accuracy", "relation")
    with datasets.graph_of(data, "cndbpedia-short-text-el") as graph:
        found = having(datasets.questions(data, "cndbpedia-short-text-el", odd), "linked")
        measure(graph, "Right entity, cndbpedia, mention given", "link", found, "entity_accuracy", "mention")
    with datasets.graph_of(data, "nlpcc2016-kbqa") as graph:
        untrain(graph)
        found = [row for row in datasets.questions(data, "nlpcc2016-kbqa", odd) if int(row["n_relations"]) >= 3]
        measure(
            graph, "Right entity and relation, nlpcc2016, untrained", "search", found, "answer_accuracy", "relation"
        )
        graph.train("search", labels=labels(datasets.questions(data, "nlpcc2016-kbqa", not odd), "relation"))
        measure(graph, "Right entity and relation, nlpcc2016, trained", "search", found, "answer_accuracy", "relation")
        untrain(graph)


if __name__ == "__main__":
    given = datasets.arguments(__doc__, ("--even", "measure on the development rows instead"))
    report("Measure", "Rows", "kgneo", "95% interval")
    english(given.data, not given.even)
    chinese(given.data, not given.even)
