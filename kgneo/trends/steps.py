"""What `build` makes for `topics` and `concept`."""

from kgneo.steps import Job, Step
from kgneo.store import log


def write_topics(job: Job) -> None:
    from kgneo.events.rules import rules_of
    from kgneo.trends import building

    known = (job.log, job.heat) if log.state(job.store).size else None
    found = building.find(job.store, known, int(rules_of(job.store.settings).topics), "default", job.afresh)
    building.write(job.writer, found, job.fingerprint, job.afresh)
    job.counts |= {"concepts": len(found.concepts), "topics": len(found.topics.topics)}


TOPICS = Step("topics", write_topics, reads_text=True, reads_log=True)
