"""Fit the default weights of linking, answering and ranking, on the even rows of all question sets together.

Each set counts about equally, whatever its size. Run it twice: candidates are pruned by the weights in place.
"""

import json
import random
from contextlib import ExitStack
from pathlib import Path

import datasets
import numpy as np

from kgneo.errors import InputError
from kgneo.linking import linking, weights
from kgneo.linking.knowledge import knowledge
from kgneo.linking.question import Question
from kgneo.search import answering, examples
from kgneo.search.rank_evaluation import describe
from kgneo.store.models import Model

# Where a weight starts, and stays if the data says nothing about it. It keeps its sign, unless it starts at 0.
LINK_PRIOR = {name: signal.prior for name, signal in linking.LINK_SIGNALS.items()}
ANSWER_PRIOR = {signal.name: signal.prior for signal in answering.SIGNALS}
RANK_PRIOR = {
    "linked": 1, "linked_share": 4, "linked_kind": -1, "linked_condition": -1,
    "name_cover": 1.5, "name_precision": 1, "name_pairs": 0.5, "name_length": -0.1,
    "bm25": 0.2, "bm25_share": 1, "text_cover": 1, "rest_cover": 0.5, "neighbour": 0.5, "neighbour_of_several": 1,
    "slot": 1.5, "neighbour_cover": 1.5, "degree": 0.5,
}  # fmt: skip
# The sets say little about these, or mislead: fb15k-237 holds most relations in both directions.
FIRM = {
    "degree",
    "popularity",
    "other_relation",
    "named_outright",
    "inexact",
    "other_way",
    "wrong_way",
    "no_question",
    "cue_near",
    "coherence",
    "concepts",
}
# Name: its graph, its importance in all, and the most rows to read. Generated sets cover plain, common forms.
SETS = {
    "simplequestions-fb15k237": ("fb15k-237", 2500, 7000),
    "webquestions-fb15k237": ("fb15k-237", 1200, 7000),
    "y-erd-fb15k237": ("fb15k-237", 1200, 7000),
    "ccks2019-ckbqa": ("ccks2019-ckbqa", 700, 7000),
    "cndbpedia-short-text-el": ("cndbpedia-short-text-el", 600, 7000),
    "nlpcc2016-kbqa": ("nlpcc2016-kbqa", 1500, 2500),
    "generated names": ("fb15k-237", 600, 600),
    "generated English": ("codex-s", 700, 700),
    "generated Chinese": ("medical-kg-zh", 600, 600),
}
# How much a row with no right answer counts. A question whose subject is missing may rightly link another entity.
NIL_LINK = {"y-erd-fb15k237": 0.2}
NIL_ANSWER = {"nil": 1.0, "no_entity": 1.0, "entity_only": 0.1, "lacking": 0.5}
# Added to the fitted bias: where the line is drawn between missing something and being wrong.
LINK_SHIFT = 0.4
ANSWER_SHIFT = {"en": -0.3, "zh": 0.8}


def read(store, text, mention=None):
    question = Question(text)
    try:
        return linking.read(store, question, question.find(mention) if mention else None)
    except InputError:
        return linking.Reading(question)


def link_examples(name, reading, entities):
    example = examples.link_example(reading, entities)
    if not entities:
        example.importance = NIL_LINK.get(name, 0.05)
        return [example]
    # Without its subject, a Chinese text shows which ordinary words not to link.
    hidden = [example.without(example.right, 0.1)] if reading.question.language == "zh" else []
    return [example, *hidden] if example.right.any() else []


def answer_examples(known, reading, entities, row):
    wanted = row.get("relation", "").split("|")
    status = row.get("status", "answerable")
    found = list(examples.answer_examples(reading, known, entities, lambda slot: str(slot) in wanted, hidden=0.3))
    if status in NIL_ANSWER and found:
        found[0].importance = NIL_ANSWER[status]
        return found[:1]
    return found if found and found[0].right.any() else []


def rows_of(data, name, graph, most):
    if name == "generated names":
        return datasets.names(data, False, most // 2, False) + datasets.names(data, False, most // 2, True)
    if name.startswith("generated"):
        return datasets.templated(data, graph, most)
    rows = datasets.questions(data, name, odd=False)
    rows = sorted(rows, key=lambda row: name.startswith("nlpcc") and int(row["n_relations"]) < 3)[:most]
    return rows + datasets.unanswerable(data, name, rows[::3]) if name.startswith(("nlpcc", "ccks")) else rows


def gather(graphs, data):
    """Examples of links, and of answers by language. A quarter of the rows are read as if `build` had not run."""
    links, answers = [], {"en": [], "zh": []}
    for name, (graph, importance, most) in SETS.items():
        rows = rows_of(data, name, graph, most)
        random.Random(0).shuffle(rows)
        for built, part in ((False, rows[: len(rows) // 4]), (True, rows[len(rows) // 4 :])):
            graphs[graph].close()
            store = graphs[graph].store
            store.refresh()
            known = knowledge(store)
            known.answer_weights, known.learnt = weights.ANSWER, {}
            known.lexicon = known.lexicon if built else Model()
            for row in part:
                entities = [one for one in row["entity"].split("|") if one]
                given = name.startswith("cndbpedia")
                reading = read(store, row["text"], row["mention"] if given else None)
                linked = link_examples(name, reading, entities) if entities or not given else []
                answered = [] if given else answer_examples(known, reading, entities, row)
                for example in linked + answered:
                    example.importance *= importance / len(rows)
                links += linked
                answers[reading.question.language] += answered
    return links, answers


def rank_examples(graphs, data):
    """One example for each relevant entity: it should come before the query's irrelevant candidates."""
    asked = [("fb15k-237", text, grades, 4.0) for text, grades in datasets.judgements(data, odd=False).items()]
    for graph in ("fb15k-237", "medical-kg-zh"):
        named = datasets.half(datasets.rows(data / graph / "entities.tsv.gz"), False, "name")
        asked += [(graph, row["name"], {row["id"]: 1}, 0.5) for row in random.Random(0).sample(named, 150)]
    for graph, text, grades, importance in asked:
        query = describe(graphs[graph].store, text, grades)
        features, found = query.rows.features[:, : len(RANK_PRIOR)], query.rows.grades
        for at in found.nonzero()[0]:
            # Beside "none of these", whose score is 0, each rival is given as its lead over the relevant entity.
            rivals = features[found < found[at]] - features[at]
            yield examples.Example(rivals, np.zeros(len(rivals), bool), importance * found[at] / found.sum())


def fitted(found, prior, signs, l2=2.0):
    return examples.fit(found, prior, {name: 200.0 if name in FIRM else l2 for name in prior}, signs=signs)[0]


def main():
    data = datasets.arguments(__doc__).data
    # A signal that is new has no weight yet, and starts at its prior.
    weights.LINK.update(LINK_PRIOR | weights.LINK)
    with ExitStack() as stack:
        names = {graph for graph, _, _ in SETS.values()}
        graphs = {name: stack.enter_context(datasets.graph_of(data, name)) for name in names}
        rank = fitted(list(rank_examples(graphs, data)), RANK_PRIOR, RANK_PRIOR, 4.0)
        links, answers = gather(graphs, data)
    link = fitted(links, LINK_PRIOR, LINK_PRIOR)
    link["bias"] = round(link["bias"] + LINK_SHIFT, 2)
    both = fitted(answers["en"] + answers["zh"], ANSWER_PRIOR, ANSWER_PRIOR)
    answer = {language: fitted(found, both, ANSWER_PRIOR, 3.0) for language, found in answers.items()}
    for language, shift in ANSWER_SHIFT.items():
        answer[language]["bias"] = round(answer[language]["bias"] + shift, 2)
    path = Path(weights.__file__).with_suffix(".json")
    path.write_text(json.dumps({"link": link, "answer": answer, "rank": rank}, indent=1) + "\n")


if __name__ == "__main__":
    main()
