"""`describe`: an entity in words, with the fact behind each copied word."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from kgneo.describe import templates
from kgneo.describe.alignment import TYPE, Topic, needs_space, topic_of
from kgneo.describe.facts import facts_of
from kgneo.describe.templates import MAX_SENTENCES, Span
from kgneo.errors import InputError
from kgneo.extras import require
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.messages import message, say
from kgneo.linking.resolve import resolve
from kgneo.results import Copied, Description
from kgneo.store import models
from kgneo.store.connection import Store
from kgneo.store.entities import Entity

if TYPE_CHECKING:
    from kgneo.describe.nklm import Network, Vocabulary

METHODS = ("default", "nklm", "plain")
# A description that states fewer facts than this also gets those that point to the entity.
MIN_FACTS_STATED = 2


class TrainedModel(NamedTuple):
    """`wordings` are what `guard.wordings` allows between facts."""

    network: "Network"
    vocabulary: "Vocabulary"
    wordings: dict[str, list[list[str]]]


def trained(store: Store) -> TrainedModel | None:
    """The model that `train describe` stored, if any."""

    def read() -> TrainedModel | None:
        stored = models.load(store, "describe")
        if stored is None:
            return None
        require("torch", "neural", message("describe.trained_model"))
        from kgneo import neural
        from kgneo.describe.nklm import Network, Vocabulary

        vocabulary = Vocabulary(*stored.data["vocabulary"])
        network = Network(vocabulary)
        neural.restore(network, stored.arrays)
        return TrainedModel(network, vocabulary, stored.data["wordings"])

    return store.cached("describe", read)


def _generate(model: TrainedModel, topic: Topic, name: str, guarded: bool) -> list[Span]:
    """The model's text, with spaces put between its tokens."""
    from kgneo.describe import decoding

    if guarded:
        steps = decoding.guarded(model.network, model.vocabulary, topic, model.wordings)
    else:
        steps = decoding.greedy(model.network, model.vocabulary, topic)
    spans: list[Span] = []
    previous = ""
    for step in steps:
        source = topic.facts[step.fact]
        if step.position < 0:
            token = model.vocabulary.words[step.word]
        elif not guarded:
            token = source.tokens[step.position]
        elif step.position == 0:
            # A whole fact is written at its first token, so that it keeps its own spelling and spacing.
            token = source.fact.tail_name if source.fact else name
        else:
            continue
        if guarded and previous in ("a", "an"):
            spans[-1] = Span("an" if token[0].lower() in "aeio" else "a")
        if needs_space(previous, token):
            spans.append(Span(" "))
        spans.append(Span(token, source.fact))
        previous = token
    return spans


def describe_entity(store: Store, entity: Entity, method: str, lang: str) -> Description:
    """By default, what a trained model writes under its guard, completed with template sentences."""
    facts, name = facts_of(store, [entity], lang)[entity.id], entity.name(lang)
    model = trained(store) if method == "nklm" or (method == "default" and find_spec("torch")) else None
    if method == "nklm" and model is None:
        raise InputError(message("describe.not_trained"))
    spans = _generate(model, topic_of(entity.id, name, facts), name, guarded=method != "nklm") if model else []
    method_used = "plain"
    if spans:
        method_used = "nklm" if method == "nklm" else "guarded"

    stated = {span.fact.relation for span in spans if span.fact}
    if method != "nklm" and len(stated) < MAX_SENTENCES:
        skipped = {*stated, TYPE} if stated else set()
        remaining = [source.fact for source in facts if source.fact and source.relation not in skipped]
        if spans:
            spans.append(Span(say("describe.between_sentences", lang)))
        spans += templates.from_outgoing(store, entity, remaining, MAX_SENTENCES - len(stated), lang)
    if method_used == "plain" and len([span for span in spans if span.fact]) < MIN_FACTS_STATED:
        spans += templates.from_incoming(store, entity, lang)

    text, copied = "", []
    for span in spans:
        if span.fact:
            copied.append(Copied(span.text, len(text), len(text) + len(span.text), span.fact))
        text += span.text
    return Description(
        entity.id, name, text.rstrip(), copied, method_used, notes=[] if text else [message("describe.no_facts")]
    )


def describe(store: Store, text: str, method: str, lang: str | None) -> Description:
    notes: list[str] = []
    entity = resolve(store, text, notes).entity
    method = chosen("--method", method, METHODS)
    description = describe_entity(store, entity, method, lang or language(text + entity.name()))
    description.notes = notes + description.notes
    return description
