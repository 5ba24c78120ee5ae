"""What `build` makes for `similar` and `related`."""

from kgneo.explore.documents import mention_statements
from kgneo.steps import Job, Step
from kgneo.store import models
from kgneo.store.derived import write_links


def write_mentions(job: Job) -> None:
    corpus = models.Model()
    for statements in mention_statements(job.store, job.graph, corpus):
        job.writer.submit(*statements)
    job.finish("documents", corpus)


def write_similar(job: Job) -> None:
    from kgneo.explore.write_similar import similar_links

    write_links(job.writer, similar_links(job.graph, job.each), job.afresh)
    job.finish("similar")


DOCUMENTS = Step("documents", write_mentions, reads_text=True)
SIMILAR = Step("similar", write_similar)
