"""What `build` makes for recommendations."""

from kgneo.steps import Job, Step
from kgneo.store import models


def write_recommender(job: Job) -> None:
    from kgneo.recommend import building

    job.counts |= building.build(job.writer, job.graph, job.log, job.fingerprint, job.afresh)


def write_vectors(job: Job) -> None:
    from kgneo.recommend import learned

    if model := models.load(job.store, "embed"):
        learned.write_vectors(job.writer, model)
    job.finish("vectors")


RECOMMENDER = Step("recommender", write_recommender, reads_text=True, reads_log=True)
VECTORS = Step("vectors", write_vectors)
