"""What `build` makes of the log."""

from kgneo.steps import Job, Step
from kgneo.store import models


def write_behaviour(job: Job) -> None:
    from kgneo.events import links

    links.write_behaviour(job.writer, job.log, job.afresh)
    job.counts |= {name: count for name, count in job.log.report.items() if count or name == "events kept"}
    known = job.log
    if "rate" in known.actions and not (known.interactions.weights > 0).any():
        job.notes.append(f"No rating is a liking on a scale of {known.scale:g}. Choose one with --set rating-scale=N.")
    data = {
        "end": known.span and known.span[1],
        "queries": len(known.queries),
        "step": known.state.step,
        "scale": known.scale if "rate" in known.actions else None,
    }
    job.finish("behaviour", models.Model(data))


def write_heat(job: Job) -> None:
    from kgneo.events import heat

    job.writer.write(*heat.statements(job.log, job.heat, job.fingerprint))


BEHAVIOUR = Step("behaviour", write_behaviour, reads_log=True)
HEAT = Step("heat", write_heat, reads_log=True)
