"""What `build` makes of the log."""

from kgneo.language.messages import message
from kgneo.steps import Job, Step
from kgneo.store import models


def write_behaviour(job: Job) -> None:
    from kgneo.events import links

    links.write_behaviour(job.writer, job.log, job.afresh)
    job.counts |= {name: count for name, count in job.log.report.items() if count or name == "events kept"}
    log = job.log
    if "rate" in log.actions and not (log.interactions.weights > 0).any():
        job.notes.append(message("events.no_rating_is_a_like", scale=log.scale))
    data = {
        "end": log.span and log.span[1],
        "queries": len(log.queries),
        "step": log.state.step,
        "scale": log.scale if "rate" in log.actions else None,
    }
    job.finish("behaviour", models.Model(data))


def write_heat(job: Job) -> None:
    from kgneo.events import heat

    job.writer.write(*heat.statements(job.log, job.heat, job.fingerprint))


BEHAVIOUR = Step("behaviour", write_behaviour, reads_log=True)
HEAT = Step("heat", write_heat, reads_log=True)
