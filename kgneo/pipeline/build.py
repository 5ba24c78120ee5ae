"""`build` and `status`: what is derived from the graph, and whether it is up to date."""

from collections.abc import Mapping
from dataclasses import replace

from kgneo.errors import ServerError
from kgneo.events.rules import rules_of, with_rules
from kgneo.language.messages import message
from kgneo.loading import adopt
from kgneo.loading.reindex import reindex
from kgneo.memory import afford
from kgneo.parallel import Map, mapping
from kgneo.pipeline.steps import STEPS
from kgneo.progress import log
from kgneo.queries import query
from kgneo.results import Report, Status
from kgneo.steps import Job, Step
from kgneo.store import log as events
from kgneo.store import models, projection
from kgneo.store.connection import FORMAT, Store
from kgneo.store.hidden import is_screened
from kgneo.store.projection import Projection
from kgneo.store.relations import isa_relations
from kgneo.store.writer import Writer, writing

# A graph of this many entities and no facts is a collection of titles, which has topics even with no log.
LEAST_TITLES = 10
# In the place of a `forget`'s token, it says that all is deleted, and that the next build is to train the models again.
LEFT_TO_BUILD = "build"


def _stale(store: Store, graph: Projection, text: str, force: bool = False) -> dict[Step, str]:
    """The steps whose inputs have changed, each with the fingerprint of its inputs now."""
    text += repr((store.value(query("pipeline/document_keys")), isa_relations(store)))
    stored, state = models.fingerprints(store), events.state(store)
    behaviour = repr((state.fingerprint, rules_of(store.settings)))
    only_titles = not len(graph.heads) and len(graph.ids) >= LEAST_TITLES
    stale = {}
    for step in STEPS:
        if step.reads_log and not (state.size or step.name in stored or (step.name == "topics" and only_titles)):
            continue
        if step.name == "vectors" and "embed" not in stored:
            continue
        inputs = (text if step.reads_text else "") + (behaviour if step.reads_log else "")
        fingerprint = step.fingerprint(graph.fingerprint, inputs)
        if force or stored.get(step.name) != fingerprint:
            stale[step] = fingerprint
    return stale


def build(
    store: Store, force: bool, rules: Mapping[str, str], weights: Mapping[str, str], scheduler: str | None
) -> Report:
    with mapping(scheduler) as each, writing(store) as writer:
        writer.save(with_rules(store.settings, rules, weights))
        return rebuild(store, writer, force, each)


def rebuild(store: Store, writer: Writer, force: bool = False, each: Map = map) -> Report:
    sizes = store.read(query("pipeline/sizes"))[0]
    afford(
        message("pipeline.job_build"),
        900 * sizes["entities"] + 120 * sizes["relationships"] + 400 * events.state(store).size,
    )
    adopted = adopt.adopt_new(store, writer)
    if events.state(store).waiting:
        from kgneo.loading.append import take_waiting

        take_waiting(store, writer)
    names = reindex(store, writer)
    job = Job(store, writer, projection.pull(store), force, each)
    stale = _stale(store, job.graph, names.fingerprint, force)
    for step, fingerprint in stale.items():
        job.fingerprint = fingerprint
        log.info(message("progress.building", step=step.name))
        step.build(job)
    _mark_screened(store, writer)
    built = [step.name for step in stale]
    if names.changed:
        built.insert(0, "names")
    counts = {"entities": len(job.graph.ids), "facts": job.graph.fact_count} | adopted.counts
    notes = job.notes if built else [message("pipeline.up_to_date")]
    return Report(counts | job.counts | {"built": built}, notes=notes + adopted.notes)


def screen(store: Store) -> None:
    """Make the indexes and models anew if they may hold what is now hidden. No question is answered before that."""
    try:
        with writing(store) as writer:
            if is_screened(store):
                return
            log.info(message("adopt.screening"))
            if any(models.fingerprints(store).values()):
                rebuild(store, writer)
            else:
                adopt.adopt_new(store, writer)
                reindex(store, writer)
                _mark_screened(store, writer)
    except ServerError as error:
        raise ServerError(message("adopt.unscreened", cause=error.args[0])) from error


def _mark_screened(store: Store, writer: Writer) -> None:
    if store.settings.layouts or store.settings.shown:
        writer.save(replace(store.settings, screened=True))


def status(store: Store) -> Status:
    exists = store.refresh()
    counts = dict(store.read(query("pipeline/counts"))[0])
    stale: list[str] = []
    waiting = adopt.waiting_labels(store)
    if exists:
        names = reindex(store, None)
        if adopt.has_new(store, waiting):
            stale.append("new nodes")
        if names.changed:
            stale.append("names")
        stale += [step.name for step in _stale(store, projection.pull(store), names.fingerprint)]
    notes = adopt.waiting_notes(waiting)
    if not exists:
        notes = [message("pipeline.nothing_loaded")]
    if any(token != LEFT_TO_BUILD for *_, token in store.read(query("pipeline/unfinished_forget"))):
        notes.append(message("sources.forget_unfinished"))
    return Status(
        counts,
        stale=bool(stale),
        stale_parts=stale,
        uri=store.credentials.uri,
        format=FORMAT if exists else None,
        sources=[name for name, _ in store.read(query("loading/load/sources"))],
        models=sorted(name for name, inputs in models.fingerprints(store).items() if inputs is None),
        notes=notes,
    )
