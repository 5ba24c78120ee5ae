"""What `build` makes for `topics` and `concept`."""

from kgneo.steps import Job, Step, version_of
from kgneo.store import log

# Raise it when topics are formed or counted in another way, so that `build` forms them again.
REVISION = 1


def write_topics(job: Job) -> None:
    from kgneo.events.rules import rules_of
    from kgneo.trends import building

    known = (job.log, job.heat) if log.state(job.store).size else None
    found = building.find(job.store, known, int(rules_of(job.store.settings).topics), "default")
    building.write(job.writer, found, job.fingerprint, job.afresh)
    job.counts |= {"concepts": len(found.concepts), "topics": len(found.topics.topics)}


TOPICS = Step("topics", write_topics, reads_text=True, reads_log=True, version=lambda: version_of(REVISION))
