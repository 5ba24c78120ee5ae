"""Which properties of nodes and relationships are hidden: neither indexed, shown, filtered on nor exported.

This is the one place that decides. `Entity.attributes`, `tokens` and the filter follow it, and whatever else reads
properties out of Neo4j asks `hidden_properties(store)`.

By default a credential is hidden everywhere. What only may be one, and personal contact details, are hidden on adopted
nodes and relationships: there nobody chose to publish them, as whoever loads a file does. The user's choice overrules.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kgneo.queries import query
from kgneo.store import sensitive
from kgneo.store.naming import FACT_LAYOUT
from kgneo.store.sensitive import Sensitivity

if TYPE_CHECKING:
    from kgneo.store.connection import Store

# An owner is a label or a relationship type. This one stands for them all.
EVERY_OWNER = ""
# Among the numbers of a fact's sources, this one says that the graph had the fact in its own right.
_OWN_SOURCE = 0


@dataclass(frozen=True)
class Rule:
    """Where one property is hidden. `hidden_on` overrules `shown_on`, which overrules the rest."""

    hidden_on: frozenset[str]
    shown_on: frozenset[str]
    everywhere: bool
    where_adopted: bool
    # The adopted labels that `where_adopted` spares.
    public: frozenset[str]

    def __bool__(self) -> bool:
        """Whether the property may be hidden anywhere."""
        return bool(self.hidden_on or self.everywhere or self.where_adopted)

    def hides(self, owners: Collection[str], adopted_as: str | None) -> bool:
        """`store/shown` is the same in Cypher."""
        if not self.hidden_on.isdisjoint(owners):
            return True
        if not self.shown_on.isdisjoint(owners):
            return False
        return self.everywhere or (self.where_adopted and adopted_as is not None and adopted_as not in self.public)

    def parameter(self) -> dict[str, Any]:
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in vars(self).items()}


class HiddenProperties:
    """The rule of each property.

    `shown` has the user's choices as {property: {owner: whether it is shown}}, and `detected` the owners on which a
    property's values gave it away.
    """

    def __init__(
        self,
        adopted_labels: Collection[str],
        shown: Mapping[str, Mapping[str, bool]],
        detected: Mapping[str, Collection[str]],
    ) -> None:
        self._has_adopted = bool(adopted_labels)
        self._public = frozenset(filter(sensitive.is_public, adopted_labels))
        self._shown, self._detected = shown, detected
        self._rules: dict[str, Rule] = {}

    def rule(self, key: str) -> Rule:
        """The rule of a property, by its name in Neo4j. One for `note` holds for `note@zh` too."""
        if key not in self._rules:
            self._rules[key] = self._make_rule(key)
        return self._rules[key]

    def of_node(self, labels: Collection[str], properties: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a node's properties that are not hidden."""
        adopted_as = properties.get("kg_label")
        return {key: value for key, value in properties.items() if not self.rule(key).hides(labels, adopted_as)}

    def of_fact(self, relationship_type: str, properties: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a fact's own properties that are not hidden, under the names that the user gave them."""
        is_adopted = _OWN_SOURCE in properties.get("kg_sources", [_OWN_SOURCE])
        adopted_as = relationship_type if is_adopted else None
        shown = {
            key: value for key, value in properties.items() if not self.rule(key).hides([relationship_type], adopted_as)
        }
        return FACT_LAYOUT.attributes(shown)

    def condition(self, key: str, bind: Callable[[Any], str]) -> str:
        """A Cypher condition that holds where the entity `n` does not hide a property. `bind` names a parameter."""
        rule = self.rule(key)
        return query("store/shown", rule=bind(rule.parameter())) if rule else "true"

    def _make_rule(self, key: str) -> Rule:
        untagged = key.partition("@")[0]
        choices = {**self._shown.get(untagged, {}), **self._shown.get(key, {})}
        everywhere = choices.pop(EVERY_OWNER, None)
        by_default = everywhere is None and not key.startswith("kg_")
        kind = sensitive.of_name(key) if by_default else Sensitivity.NONE
        detected = set(self._detected.get(key, ())) - set(choices) if by_default else set()
        return Rule(
            hidden_on=frozenset(detected | {owner for owner, is_shown in choices.items() if not is_shown}),
            shown_on=frozenset(owner for owner, is_shown in choices.items() if is_shown),
            everywhere=everywhere is False or kind is Sensitivity.CREDENTIAL,
            where_adopted=self._has_adopted and kind is not Sensitivity.NONE,
            public=self._public if kind is Sensitivity.CONTACT else frozenset(),
        )


def hidden_properties(store: "Store") -> HiddenProperties:
    """What the graph hides, as of the store's last refresh."""
    return store.settings.hidden


def shown_keys(store: "Store", keys: Iterable[str]) -> list[str]:
    """Property names, less those that are hidden on every entity that has them."""

    def is_shown_somewhere(key: str, rule: Rule) -> bool:
        if rule.everywhere and not rule.shown_on:
            return False
        shown = query("store/shown", rule="$rule")
        return bool(store.read(query("store/any_shown", shown=shown), key=key, rule=rule.parameter()))

    shown_somewhere: dict[str, bool] = store.cached("shown keys", dict)
    rules = {key: hidden_properties(store).rule(key) for key in keys}
    for key, rule in rules.items():
        if rule and key not in shown_somewhere:
            shown_somewhere[key] = is_shown_somewhere(key, rule)
    return [key for key in rules if shown_somewhere.get(key, True)]


def is_screened(store: "Store") -> bool:
    """Whether the indexes and models hold nothing hidden. They may if they are older than a rule or a choice."""
    settings = store.settings
    if settings.screened or not (settings.layouts or settings.shown):
        return True
    keys = store.cached("property keys", lambda: store.read(query("store/graph/tokens"))[0]["keys"])
    return not any(map(hidden_properties(store).rule, keys))
