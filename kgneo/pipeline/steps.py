"""The steps of `build`, in the order in which they run. Those that belong to no feature are written here."""

from kgneo.events import steps as events
from kgneo.explore import steps as explore
from kgneo.language.messages import message
from kgneo.linking import steps as linking
from kgneo.recommend import steps as recommend
from kgneo.search import steps as search
from kgneo.steps import Job, Step
from kgneo.store import log, models, projection
from kgneo.store.totals import measure_totals
from kgneo.trends import steps as trends


def write_scores(job: Job) -> None:
    """PageRank and degree, with a transaction for each page of entities, since one for all may not fit the heap."""
    from kgneo.maths.pagerank import pagerank

    graph, ranks = job.graph, None
    if len(graph.heads):
        ranks = pagerank(graph.heads, graph.tails, len(graph.ids))
    elif not log.state(job.store).size:
        job.notes.append(message("pipeline.no_pagerank"))
    scores = projection.score_statements(graph, {"kg_pagerank": ranks, "kg_degree": graph.degrees})
    # Until the last page is in, the scores match no graph, and so any build writes them again.
    job.writer.submit(models.save("scores", fingerprint="unfinished"))
    for page in scores:
        job.writer.submit(page)
    job.finish("scores")


def write_totals(job: Job) -> None:
    job.finish("totals", models.Model(measure_totals(job.store)))


STEPS = (
    Step("scores", write_scores),
    linking.LEXICON,
    search.SCHEMA,
    Step("totals", write_totals, reads_text=True),
    explore.DOCUMENTS,
    explore.SIMILAR,
    events.BEHAVIOUR,
    events.HEAT,
    trends.TOPICS,
    recommend.RECOMMENDER,
    recommend.VECTORS,
)
