"""`describe`: an entity in words, with the fact behind each copied word."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from kgneo.describe.alignment import Knowledge, Topic, needs_space, spelled_value, tokens_of, topic_of
from kgneo.errors import InputError
from kgneo.extras import require
from kgneo.ingest.options import chosen
from kgneo.language.fold import language
from kgneo.language.wording import sentence
from kgneo.language.words import spell_out
from kgneo.linking.resolve import resolve
from kgneo.plans.around import facts_around
from kgneo.plans.selection import Selection
from kgneo.queries import query
from kgneo.results import Copied, Description, Fact
from kgneo.store import entities, models, naming
from kgneo.store.connection import Store
from kgneo.store.entities import Entity
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import relations

METHODS = ("default", "nklm", "plain")
VALUES_EACH, FACTS = 8, 60
SENTENCES, VALUES_SAID, VALUE_CHARACTERS = 4, 3, 60
# A run of text, and the fact that it was copied from.
Piece = tuple[str, Fact | None]


def facts_of(store: Store, found: Sequence[Entity], lang: str) -> dict[str, list[Knowledge]]:
    """Each entity's types, attributes and outgoing facts; of a relation with many values, the best connected."""
    wordings = relations(store)
    known: dict[str, list[Knowledge]] = defaultdict(list)
    types = entities.names(store, sorted({one for entity in found for one in entity.types}), lang)
    rows = store.value(
        query("describe/facts"), ids=[one.id for one in found], limit=VALUES_EACH, naming=store.naming(lang)
    )
    subjects = {one.id: (one.id, one.name(lang)) for one in found}
    for entity in found:
        plain = [("#type", types.get(one) or spell_out(one), one) for one in entity.types[:VALUES_EACH]]
        for name, own in entity.attributes.items():
            plain += [
                (name, spelled_value(one, lang), str(one)) for one in naming.as_list(naming.native(own))[:VALUES_EACH]
            ]
        for name, text, value in plain:
            fact = Fact(
                entity.id,
                name,
                value,
                entity.name(lang),
                "type" if name == "#type" else wordings.name(name, lang),
                text,
            )
            known[entity.id] += [Knowledge(name, "", tokens_of(text), fact)] * (len(text) <= VALUE_CHARACTERS)
    for head, kind, ends in sorted(rows):
        for tail, name in ends:
            fact = wordings.fact(subjects[head], Slot(naming.relation(kind)), (tail, naming.display(name)), lang)
            known[head].append(Knowledge(fact.relation, tail, tokens_of(fact.tail_name), fact))
    return {one.id: known[one.id][:FACTS] for one in found}


def _around_tail(fact: Fact, lang: str) -> tuple[str, str]:
    """The words of a fact's sentence before and after its tail, whose spelling may shape them."""
    after = sentence(replace(fact, tail_name="\0"), lang).rpartition("\0")[2]
    return sentence(fact, lang).removesuffix(fact.tail_name + after), after


def _plain(store: Store, entity: Entity, facts: list[Fact], sentences: int, lang: str) -> list[Piece]:
    """What it is; then the relations with fewest values, facts before attributes."""
    chinese, name, by_relation = lang == "zh", entity.name(lang), defaultdict(list)
    for fact in facts:
        by_relation[fact.relation].append(fact)
    pieces: list[Piece] = []
    if types := by_relation.pop("#type", []):
        article = "an" if types[0].tail_name[:1].lower() in "aeiou" else "a"
        pieces += [
            (f"{name}是" if chinese else f"{name} is {article} ", None),
            (types[0].tail_name, types[0]),
            ("。" if chinese else ". ", None),
        ]
    attributes = entity.attributes

    def plainness(own: list[Fact]) -> tuple[bool, bool, int]:
        return not relations(store).is_isa(own[0].relation), own[0].relation in attributes, len(own) > VALUES_SAID

    for own in sorted(by_relation.values(), key=plainness)[:sentences]:
        before, after = _around_tail(own[0], lang)
        many = len(own) > 1 and not chinese and before.endswith(" is ") and "'" in before[len(name) :]
        if (
            not chinese
            and before.endswith(" is a ")
            and own[0].tail_name.endswith("s")
            and own[0].tail.startswith("concept:")
        ):
            before = before.removesuffix("a ") + "one of the "
        pieces.append((before.removesuffix("is ") + "includes " if many else before, None))
        for at, fact in enumerate(own[:VALUES_SAID]):
            joint = "、" if chinese else " and " if at == len(own[:VALUES_SAID]) - 1 else ", "
            pieces += [(joint * bool(at), None), (fact.tail_name, fact)]
        stop = "等" * (len(own) > VALUES_SAID) + "。" if chinese else ", among others" * (len(own) > VALUES_SAID) + ". "
        pieces.append(((after + stop).removeprefix(pieces[-1][0][-1:]), None))
    return pieces


def _incoming(store: Store, entity: Entity, lang: str) -> list[Piece]:
    """For an entity that only others' facts mention."""
    pieces: list[Piece] = []
    around = facts_around(store, entity, 1, Selection(), lang)[0]
    for fact in [one for one in around if one.head != entity.id][:SENTENCES]:
        before, _, after = sentence(replace(fact, head_name="\0"), lang).partition("\0")
        pieces += [(before, None), (fact.head_name, fact), (after + ("。" if lang == "zh" else ". "), None)]
    return pieces


def trained(store: Store) -> Any:
    """The network, its vocabulary and its wordings; or None."""

    def read() -> Any:
        if (model := models.load(store, "describe")) is None:
            return None
        require("torch", "neural", "The trained description model")
        from kgneo import neural
        from kgneo.describe.nklm import Network, Vocabulary

        vocabulary = Vocabulary(*model.data["vocabulary"])
        neural.restore(network := Network(vocabulary), model.arrays)
        return network, vocabulary, model.data["wordings"]

    return store.cached("describe", read)


def _written(model: Any, topic: Topic, name: str, method: str) -> list[Piece]:
    from kgneo.describe import writing

    network, vocabulary, wordings = model
    steps = (
        writing.freely(network, vocabulary, topic)
        if method == "nklm"
        else writing.guarded(network, vocabulary, topic, wordings)
    )
    pieces: list[Piece] = []
    before = ""
    for word, fact, position in steps:
        known = topic.facts[fact]
        token = vocabulary.words[word] if position < 0 else known.tokens[position]
        if method != "nklm" and position >= 0:
            # A whole fact keeps its own spelling and spacing.
            token = "" if position else known.fact.tail_name if known.fact else name
        if token:
            if before in ("a", "an") and method != "nklm":
                pieces[-1] = "an" if token[0].lower() in "aeio" else "a", None
            pieces += [(" " * needs_space(before, token), None), (token, known.fact)]
            before = token
    return pieces


def describe_entity(store: Store, entity: Entity, method: str, lang: str) -> Description:
    known, pieces = facts_of(store, [entity], lang)[entity.id], []
    model = trained(store) if method == "nklm" or (method == "default" and find_spec("torch")) else None
    if model:
        pieces = _written(model, topic_of(entity.id, entity.name(lang), known), entity.name(lang), method)
    elif method == "nklm":
        raise InputError("No description model is trained. Run `kgneo train describe`.")
    used = ("nklm" if method == "nklm" else "guarded") if pieces else "plain"
    said = {fact.relation for _, fact in pieces if fact}
    if method != "nklm" and len(said) < SENTENCES:
        rest = [one.fact for one in known if one.fact and one.relation not in (said and {*said, "#type"})]
        pieces += [
            (" " * bool(pieces and lang != "zh"), None),
            *_plain(store, entity, rest, SENTENCES - len(said), lang),
        ]
    if used == "plain" and sum(fact is not None for _, fact in pieces) < 2:
        pieces += _incoming(store, entity, lang)
    text, copied = "", []
    for piece, fact in pieces:
        copied += [Copied(piece, len(text), len(text) + len(piece), fact)] if fact else []
        text += piece
    notes = [] if text else ["It has no facts to describe it by."]
    return Description(entity.id, entity.name(lang), text.rstrip(), copied, used, notes=notes)


def describe(store: Store, text: str, method: str, lang: str | None) -> Description:
    notes: list[str] = []
    entity = resolve(store, text, notes).entity
    found = describe_entity(store, entity, chosen("--method", method, METHODS), lang or language(text + entity.name()))
    found.notes = notes + found.notes
    return found
