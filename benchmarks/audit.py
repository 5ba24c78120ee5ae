"""The audit on graphs with generated errors, on judged facts, and beside PyKEEN."""

import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from datasets import graph_of, report, rows, sections, sized, timed

from kgneo.audit import auditor, estimate, published, sampling, thresholds
from kgneo.audit.evidence import EntityText, Evidence
from kgneo.audit.graph import AuditGraph
from kgneo.maths import embedding
from kgneo.maths.intervals import wilson
from kgneo.maths.metrics import roc_auc
from kgneo.maths.triples import Facts

SEED = 7
RATES = sized((0.9, 0.8, 0.6), (0.9,))


def clean(data, name):
    """A set's training split, with what is known of its entities."""
    entities, kinds = rows(next((data / name).glob("entities.tsv*"))), {}
    number = {row["id"]: at for at, row in enumerate(entities)}
    triples = [
        (number[row["head"]], kinds.setdefault(row["relation"], len(kinds)), number[row["tail"]])
        for row in rows(data / name / "train.tsv.gz")
    ]
    described = [EntityText(row["name"], row["description"], row["types"].split("|")) for row in entities]
    return Facts(np.unique(np.array(triples, np.int32), axis=0), len(entities), len(kinds)), described


def unforeseen(facts, kind, sources, rng):
    """Errors that the audit does not generate: a relation's commonest tail, or a tail that is a neighbour of the
    right one.
    """
    made = facts.triples[sources]
    if kind == "default value":
        own = np.split(facts.sorted[:, 2], facts.relation_starts[1:-1])
        made[:, 2] = np.array([np.bincount(tails).argmax() for tails in own])[made[:, 1]]
    else:
        starts, _, neighbours, _ = facts.adjacency
        made[:, 2] = neighbours[rng.integers(starts[made[:, 2]], starts[made[:, 2] + 1])]
    return made[~facts.holds(made)]


def dirty(facts, described, rate, kind):
    """Errors are added until `rate` of the facts are right. A replacing error also removes its source."""
    rng, right = np.random.default_rng(SEED), facts.triples
    count = round(len(right) * (1 - rate) / rate)
    sources = rng.integers(len(right), size=4 * count)
    if kind == "replacing":
        sources = rng.permutation(len(right))[: round(len(right) * (1 - rate))]
        wrong, used = facts.corrupt(right[sources], "look-alike", rng)
        right = np.delete(right, sources[used], axis=0)
    elif kind in ("default value", "next door"):
        wrong = unforeseen(facts, kind, sources, rng)
    else:
        wrong = facts.corrupt(right[sources], kind, rng, Evidence(facts, described).namesakes())[0]
    wrong = wrong[np.sort(np.unique(wrong, axis=0, return_index=True)[1])][:count]
    triples = np.vstack([right, wrong])
    return Facts(triples, facts.size, facts.relations), np.arange(len(triples)) < len(right)


def default_case(data, case):
    name, kind, rate = case
    facts, described = clean(data, name)
    facts, right = dirty(facts, described, rate, kind)
    known = AuditGraph(None, [], [], facts, None, None)
    known.entity_texts = described
    _, odds = auditor.fit(known)
    seen, chances = ~np.isnan(odds), 1 - estimate.error_probability(odds)
    accuracy = float(chances[seen].mean())
    auc = roc_auc(-np.where(seen, odds, np.median(odds[seen])), right) if rate < 1 else ""
    span = "{:.3f} to {:.3f}".format(*estimate.interval(accuracy, seen.sum(), seen.sum()))
    return name, kind, float(right.mean()), auc, accuracy, span, *sampled(chances, right)


def sampled(chances, right, count=200):
    """The mean width and the coverage of the interval from a judged sample, and plain sampling's width."""
    rng, groups, ones = np.random.default_rng(SEED), sampling.strata(chances), np.ones(len(right))
    sizes = sampling.allocation(groups, chances, ones, count)
    members = {group: np.flatnonzero(groups == group) for group in np.flatnonzero(sizes).tolist()}
    shares = {group: len(own) / sum(map(len, members.values())) for group, own in members.items()}
    spans = []
    for _ in range(500):
        drawn = np.concatenate([rng.choice(own, sizes[group], replace=False) for group, own in members.items()])
        spans.append(sampling.stratified(groups[drawn], right[drawn], ones[drawn], shares)[1])
    low, high = np.transpose(spans)
    covered = float(np.mean((low <= right.mean()) & (right.mean() <= high + 1e-9)))
    return float(np.mean(high - low)), covered, float(np.diff(wilson(right.mean(), count))[0])


def in_processes(work, cases):
    with ProcessPoolExecutor(2) as pool:
        for found in pool.map(work, cases):
            report(*found)


def default(data):
    cases = [("nell-995", "look-alike", 0.9)]
    for name in sized(("fb15k-237", "codex-m"), ("codex-m",)):
        cases += [(name, "uniform", 1), *((name, kind, rate) for kind in ("look-alike", "uniform") for rate in RATES)]
    cases += [
        ("fb15k-237", kind, 0.9)
        for kind in ("replacing", "swapped", "wrong relation", "namesake", "neighbour", "default value", "next door")
    ]
    in_processes(partial(default_case, data), cases)


def published_case(data, case):
    """ROC-AUC on a tenth of the facts, and then ACC / ERR of each threshold. GlobalOpt has 200 labels."""
    name, method, rate = case
    facts, right = dirty(*clean(data, name), rate, "look-alike")
    rng = np.random.default_rng(SEED)
    held = rng.random(len(right)) < 0.1
    scores, corrupted = published.held_out(facts, held, method)
    right, scores, corrupted = (
        right[held][~np.isnan(scores)],
        scores[~np.isnan(scores)],
        corrupted[~np.isnan(corrupted)],
    )
    labelled = rng.permutation(len(scores))[:200]
    judged = scores[labelled][right[labelled]], scores[labelled][~right[labelled]]
    cells = []
    for threshold in thresholds.THRESHOLDS[1:]:
        said = scores >= thresholds.threshold(threshold, scores, corrupted, judged)
        usable = threshold != "lambda0" or method in published.LOG_ODDS_METHODS
        cells.append(f"{np.mean(said == right):.3f} / {abs(said.mean() - right.mean()):.3f}" if usable else "")
    return *case, roc_auc(scores, right), *cells, abs(thresholds.Mixture(scores, corrupted).share - float(right.mean()))


def table(data):
    report("graph", "method", "right", "ROC-AUC", *thresholds.THRESHOLDS[1:], "mixture")
    graphs = sized(("fb15k-237", "nell-995"), ("nell-995",))
    cases = [(name, method, rate) for name in graphs for method in published.METHODS for rate in RATES]
    in_processes(partial(published_case, data), cases)


def train_split(data, name):
    given = {kind: list((data / name).glob(f"{kind}.tsv*")) for kind in ("entities", "relations")}
    return graph_of(data, f"{name}-train", lambda: given | {"triples": data / name / "train.tsv.gz"}, build=False)


def judged(data):
    """Only the training split is loaded. Choices were made on the validation rows, and these are the test rows."""
    with train_split(data, "fb15k-237") as graph:
        labels = [row for row in rows(data / "fb15k-237-judged" / "judged.tsv") if row["source_split"] == "test"]
        report("fb15k-237-judged", graph.evaluate("check", labels=labels).counts)
    with train_split(data, "codex-s") as graph:
        files = {"test.tsv": 1, "test_negatives.tsv": 0}
        labels = [row | {"label": label} for name, label in files.items() for row in rows(data / "codex-s" / name)]
        report("codex-s", graph.evaluate("check", labels=labels).counts)


def speed(data):
    with graph_of(data, "fb15k-237") as graph:
        graph.clean()
        seconds, found = timed(graph.audit)
        report("audit", found.facts, seconds, f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def transe(data):
    """The same width and one negative for each fact; large batches are PyKEEN's fastest setting."""
    import torch
    from pykeen.models import TransE
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    facts, right = dirty(*clean(data, "fb15k-237"), 0.9, "look-alike")
    held, epochs = np.random.default_rng(SEED).random(len(right)) < 0.1, 10
    rest, asked = Facts(facts.triples[~held], facts.size, facts.relations), facts.triples[held]
    recipe = embedding.Recipe("transe", 64, epochs, 1, 0.08, 4, look_alike=0)
    embedding.train(Facts(rest.triples[:10], facts.size, facts.relations), recipe)
    seconds, found = timed(lambda: embedding.train(rest, recipe))
    report("kgneo", epochs * len(rest.triples) / seconds, roc_auc(found.scores(asked), right[held]))
    factory = CoreTriplesFactory.create(torch.from_numpy(rest.triples).long(), facts.size, facts.relations)
    for batch in (4_096, 16_384):
        model = TransE(triples_factory=factory, embedding_dim=64, random_seed=0, loss_kwargs={"margin": 4})
        loop = SLCWATrainingLoop(model=model, triples_factory=factory, optimizer_kwargs={"lr": 0.01})
        seconds, _ = timed(partial(loop.train, factory, epochs, batch, use_tqdm=False, pin_memory=False))
        scores = model.score_hrt(torch.from_numpy(asked).long()).detach().numpy().ravel()
        report(f"PyKEEN, batches of {batch}", epochs * len(rest.triples) / seconds, roc_auc(scores, right[held]))


if __name__ == "__main__":
    sections(__doc__, default=default, table=table, judged=judged, speed=speed, transe=transe)
