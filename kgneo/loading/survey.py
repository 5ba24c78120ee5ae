"""Look over the properties of a graph that is adopted, and settle which are hidden."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.queries import query
from kgneo.store import sensitive
from kgneo.store.connection import Store
from kgneo.store.hidden import EVERY_OWNER, HiddenProperties
from kgneo.store.sensitive import Sensitivity

# Values sampled of each property. A prime, so that nodes that were created in a repeating pattern fill every class.
SAMPLE = 23
LISTED_NAMES = 40


class Sampled(NamedTuple):
    """Some texts of one property, on the nodes with one set of labels or on the relationships of one type."""

    owners: list[str]
    key: str
    texts: list[str]


@dataclass
class Targets:
    """What the texts of `--exclude` or `--include` name: labels, and properties as (owner, property)."""

    labels: list[str]
    properties: list[tuple[str, str]]


def read_targets(store: Store, texts: Sequence[str]) -> Targets:
    """Each text is a label, a property of every label and relationship type, or `LABEL.PROPERTY`."""
    known = store.read(query("store/graph/tokens"))[0]
    labels, owners = {*known["labels"], *store.settings.left_out}, {*known["labels"], *known["types"]}
    keys = {key for key in known["keys"] if not key.startswith("kg_")}
    targets = Targets([], [])
    for text in texts:
        # A label and a property may have dots of their own.
        splits = [(text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == "."]
        pairs = [(owner, key) for owner, key in splits if owner in owners and key in keys]
        if text in labels:
            targets.labels.append(text)
        elif text in keys:
            targets.properties.append((EVERY_OWNER, text))
        elif pairs:
            targets.properties += pairs
        else:
            listed = ", ".join(sorted(label for label in labels if not label.startswith("Kg"))[:LISTED_NAMES])
            raise InputError(message("adopt.unknown_target", text=text, labels=listed))
    return targets


class Survey:
    """The properties of the nodes and relationships that are adopted, or would be with some labels left out.

    `shown` and `detected` start as the graph's settings of those names, and become the new ones.
    """

    def __init__(self, store: Store, left_out: Collection[str]) -> None:
        sampling = {"sample": SAMPLE, "characters": sensitive.VALUE_CHARACTERS}
        nodes = store.read(query("loading/adopt/node_properties"), left_out=list(left_out), **sampling)
        self._nodes = [Sampled(*row) for row in nodes if set(left_out).isdisjoint(row[0])]
        self._facts = [Sampled(*row) for row in store.read(query("loading/adopt/fact_properties"), **sampling)]
        self._labels = {label for sampled in self._nodes for label in sampled.owners}
        self.shown = {key: dict(choices) for key, choices in store.settings.shown.items()}
        self.detected = dict(store.settings.detected)
        for sampled in (*self._nodes, *self._facts):
            self._detect(sampled)

    def choose(self, owner: str, key: str, is_shown: bool) -> None:
        """Record the user's choice. One for every owner replaces those made for single owners."""
        if owner == EVERY_OWNER:
            self.shown[key] = {}
        self.shown.setdefault(key, {})[owner] = is_shown

    def hidden_keys(self) -> dict[str, set[str]]:
        """The properties that are hidden on some node of each label, or some relationship of each type."""
        hidden = HiddenProperties(self._labels, self.shown, self.detected)
        keys: dict[str, set[str]] = defaultdict(set)
        for owners, key, _ in (*self._nodes, *self._facts):
            for owner in owners:
                if hidden.rule(key).hides(owners, adopted_as=owner):
                    keys[owner].add(key)
        return keys

    def relationship_types(self) -> set[str]:
        return {sampled.owners[0] for sampled in self._facts}

    def _detect(self, sampled: Sampled) -> None:
        """What was once detected stays so, since a later sample may miss it."""
        if sensitive.of_name(sampled.key) in (Sensitivity.SECRET, Sensitivity.CREDENTIAL):
            return
        is_public = any(map(sensitive.is_public, sampled.owners))
        named_as_contact = sensitive.of_name(sampled.key) is Sensitivity.CONTACT
        for owner in sampled.owners:
            kind = sensitive.of_sample(owner, sampled.key, sampled.texts)
            if kind is Sensitivity.NONE or (kind is Sensitivity.CONTACT and (is_public or named_as_contact)):
                continue
            self.detected[sampled.key] = sorted({*self.detected.get(sampled.key, ()), owner})
