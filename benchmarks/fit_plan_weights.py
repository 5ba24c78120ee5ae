"""Fit the weights by which plans are chosen, and find the words that only frame a question.

It reads the development graphs of `graphs/` and the even rows of the public sets. Run it twice: candidates are pruned
by the weights in place.
"""

import json
import math
from collections import Counter, defaultdict
from contextlib import contextmanager
from typing import NamedTuple

import datasets
import numpy as np
import question_sets
from datasets import report
from question_sets import QuestionSet
from scipy import sparse

from kgneo.errors import TooCostlyError
from kgneo.language.inflection import lemma
from kgneo.language.lexicon import lexicon
from kgneo.linking import linking
from kgneo.linking.question import Question
from kgneo.maths.choice import fit_choice
from kgneo.plans.plan import Entities, Step, walk
from kgneo.search import understanding
from kgneo.search.answer_labels import AnsweredQuestion
from kgneo.search.parsing import signals
from kgneo.search.parsing.candidates import candidates
from kgneo.search.parsing.finding import find_pieces
from kgneo.search.parsing.vocabulary import vocabulary_of

# Of each question, the best few candidates are run. Those far behind teach little.
CANDIDATES = 7
LOWEST_SCORE = -9
MOST_ROWS = 400
# A set counts as no more than this many questions.
SET_IMPORTANCE = 200
# A set with no answers at all counts for less, as most questions that people ask have one.
NO_ANSWER_IMPORTANCE = 0.25
# How firmly a weight holds to its prior, and how firmly each context holds to the shared weight.
PRIOR_L2, CONTEXT_L2 = 1.0, {"en": 3.0, "zh": 3.0, f"{signals.OPEN_SCHEMA}, en": 0.7, f"{signals.OPEN_SCHEMA}, zh": 0.7}
FIRM_L2 = 50.0
# A word frames questions if right plans leave it unused on this many graphs, and wrong ones seldom do.
FRAMING_GRAPHS, FRAMING_PRECISION = 2, 0.85
FOLDS = 4


class Example(NamedTuple):
    """A question's candidates: the signals of each, whether it is right, its answer, and the words it leaves."""

    set: str
    graph: str
    text: str
    contexts: tuple[str, ...]
    answerable: bool
    signals: list[dict]
    right: list[bool]
    answers: list
    unused: list[list[str]]


def sets(data):
    yield from question_sets.small_sets(question_sets.development_graphs())
    yield from question_sets.answered_sets(data, odd=False)
    simple = datasets.questions(data, "simplequestions-fb15k237", odd=False)
    yield QuestionSet("simplequestions", "fb15k-237", [row for row in simple if row["status"] == "answerable"])
    missing = [row | {"relation": ""} for row in simple if row["status"] == "nil"]
    yield QuestionSet("simplequestions with no answer", "fb15k-237", missing)
    for name in ("nlpcc2016-kbqa", "ccks2019-ckbqa"):
        rows = [row for row in datasets.questions(data, name, odd=False) if int(row.get("n_relations", 3)) >= 3]
        yield QuestionSet(name, name, rows)
        lacking = [row | {"relation": ""} for row in datasets.unanswerable(data, name, rows[:MOST_ROWS:4])]
        yield QuestionSet(f"{name} with no answer", name, lacking)


@contextmanager
def store_of(data, name):
    with question_sets.graph_named(data, name) as graph:
        graph.store.refresh()
        yield graph.store


def gather(data, asked):
    with store_of(data, asked.graph) as store:
        return list(filter(None, (example(store, asked, row) for row in asked.rows[:MOST_ROWS])))


def example(store, asked, row):
    pieces = find_pieces(store, linking.read(store, Question(row["text"])), vocabulary_of(store))
    found = [candidate for candidate in candidates(pieces) if not candidate.is_ruled_out]
    likely = [candidate for candidate in found[:CANDIDATES] if candidate.score > LOWEST_SCORE]
    likely += [candidate for candidate in found if is_labelled_slot(row, candidate) and candidate not in likely]
    try:
        tried = [understanding.attempt(pieces, candidate, 1_000) for candidate in likely]
    except TooCostlyError:
        return None
    if "relation" in row:
        answerable = bool(row["relation"])
        if any(has_further_conditions(row, attempt.candidate) for attempt in tried[:1]):
            return None
        answers = {attempt.answer for attempt in tried if is_labelled_slot(row, attempt.candidate)}
        right = [attempt.answer in answers for attempt in tried]
    else:
        question = AnsweredQuestion.of(row["text"], row["answer"].split("|"))
        answerable = bool(question.answers)
        # Where nothing fits, only a plan that uses every word has understood the question.
        right = [
            question.is_met_by(each.outcome.values) and (answerable or not each.candidate.unused) for each in tried
        ]
    return Example(
        set=asked.name,
        graph=asked.graph,
        text=row["text"],
        contexts=signals.contexts(pieces.question.language, pieces.vocabulary.is_open),
        answerable=answerable,
        signals=[
            dict(each.candidate.signals, empty=understanding.is_empty(each.candidate, each.outcome)) for each in tried
        ],
        right=right,
        answers=[each.answer for each in tried],
        unused=[[word.text for word in each.candidate.unused] for each in tried],
    )


def is_labelled_slot(row, candidate):
    entity, slot = candidate.lookup or ("", "")
    return "relation" in row and entity in row["entity"].split("|") and str(slot) in row["relation"].split("|")


def has_further_conditions(row, candidate):
    """These sets label one relation of one entity, whatever else a question demands."""
    steps = (part for part in walk(candidate.plan) if isinstance(part, Step) and isinstance(part.source, Entities))
    labelled = any(step.source.ids[0] in row["entity"] and str(step.slots[0]) in row["relation"] for step in steps)
    return labelled and candidate.lookup is None and len(candidate.mentions) > 1


def fit(examples):
    """For "shared" and for each context, the weights that are summed."""
    examples = [each for each in examples if each.signals]
    groups = [signals.SHARED, *CONTEXT_L2]
    columns = {(group, signal.name): None for group in groups for signal in signals.SIGNALS}
    columns = {key: at for at, key in enumerate(columns)}
    rows = [
        {
            columns[group, name]: float(value)
            for name, value in own.items()
            if value
            for group in (groups[0], *each.contexts)
        }
        for each in examples
        for own in each.signals
    ]
    cells = [value for row in rows for value in row.values()], [at for row in rows for at in row]
    features = sparse.csr_array((*cells, np.cumsum([0, *map(len, rows)])), (len(rows), len(columns)))
    sizes = Counter(each.set for each in examples)
    priors = {signal.name: signal.prior for signal in signals.SIGNALS}
    prior = np.array([priors[name] if group == signals.SHARED else 0.0 for group, name in columns])
    firm = {signal.name for signal in signals.SIGNALS if signal.firm}
    fitted = fit_choice(
        features,
        np.array([len(each.right) for each in examples]),
        np.array([right for each in examples for right in each.right]),
        np.array([_importance(each.set, sizes[each.set]) for each in examples]),
        prior,
        np.array([_l2(group, name in firm) for group, name in columns]),
        np.sign(prior),
    )
    weights = defaultdict(dict)
    for (group, name), weight in zip(columns, fitted.round(2).tolist(), strict=True):
        if weight or group == signals.SHARED:
            weights[group][name] = weight + 0.0
    return weights


def _importance(name, size):
    return min(1, SET_IMPORTANCE / size) * (NO_ANSWER_IMPORTANCE if name.endswith("with no answer") else 1)


def _l2(group, is_firm):
    return FIRM_L2 if is_firm and not group.startswith(signals.OPEN_SCHEMA) else CONTEXT_L2.get(group, PRIOR_L2)


def framing_words(examples):
    """A word that may name a relation or a kind is never one."""
    graphs, harmless, harmful = defaultdict(set), Counter(), Counter()
    for each in examples:
        # In a paraphrase, the unused words say the relation.
        rows = zip(each.unused, each.right, each.signals, strict=True)
        right = [unused for unused, is_right, own in rows if is_right and "paraphrase" not in own]
        for word in min(right, key=len, default=[]):
            harmless[word] += 1
            graphs[word].add(each.graph)
        harmful.update(each.unused[0] if each.unused and not right and not each.answerable else [])
    return {
        word
        for word, count in harmless.items()
        if not lexicon().senses(lemma(word))
        and not lexicon().kinds(lemma(word))
        and len(word) > 1
        and len(graphs[word]) >= FRAMING_GRAPHS
        and count > 2
        and count >= FRAMING_PRECISION * (count + harmful[word])
    }


def judged(each, weights):
    """The confidence of the likeliest answer, and whether it is right."""
    odds, right = Counter(), {}
    for own, is_right, answer in zip(each.signals, each.right, each.answers, strict=True):
        groups = [weights[group] for group in (signals.SHARED, *each.contexts)]
        odds[answer] += math.exp(sum(group.get(name, 0) * value for name, value in own.items() for group in groups))
        right[answer] = is_right or (not each.answerable and not answer[0])
    best = max(odds, key=odds.get, default=None)
    return (odds[best] / (1 + odds.total()), right[best]) if odds else (0, False)


def held_out(examples):
    """Each small graph is judged by weights that were fitted without it. The public sets are always fitted to."""
    small = question_sets.development_graphs()
    for fold in range(FOLDS):
        weights = fit([each for each in examples if each.graph not in small[fold::FOLDS]])
        yield from ((each, *judged(each, weights)) for each in examples if each.graph in small[fold::FOLDS])


def summarise(title, results, threshold):
    right = sum(is_right if confidence >= threshold else not each.answerable for each, confidence, is_right in results)
    wrong = sum(confidence >= threshold and not is_right for _, confidence, is_right in results)
    report(title, threshold, len(results), right / len(results), wrong / len(results))


def finish(examples):
    weights = fit(examples)
    report("Set", "Least confidence", "Rows", "Right", "Wrong")
    unseen = list(held_out(examples))
    for threshold in (0.5, 0.6, 0.7, 0.8, 0.9):
        summarise("Small graphs, each left out", unseen, threshold)
    for name in dict.fromkeys(each.set for each in examples if each.graph not in question_sets.development_graphs()):
        results = [(each, *judged(each, weights)) for each in examples if each.set == name]
        summarise(name, results, understanding.LEAST_CONFIDENCE)
    framing = framing_words(examples) | set(json.loads(signals.FITTED.read_text("utf-8"))["framing"])
    fitted = {"signals": weights, "framing": sorted(framing)}
    signals.FITTED.write_text(json.dumps(fitted, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    given = datasets.arguments(__doc__).data
    finish([each for asked in sets(given) for each in gather(given, asked)])
