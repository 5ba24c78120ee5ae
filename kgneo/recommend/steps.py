"""What `build` makes for recommendations."""

from kgneo.steps import Job, Step
from kgneo.store import models


def write_recommender(job: Job) -> None:
    from kgneo.recommend import building

    job.counts |= building.build(job.writer, job.graph, job.log, job.fingerprint, job.afresh)


def write_vectors(job: Job) -> None:
    from kgneo.recommend.methods import trained

    if model := models.load(job.store, "embed"):
        trained.write_vectors(job.writer, model)
    job.finish("vectors")


def recommender_version() -> str:
    from kgneo.recommend import signals

    return signals.version()


RECOMMENDER = Step("recommender", write_recommender, reads_text=True, reads_log=True, version=recommender_version)
VECTORS = Step("vectors", write_vectors)
