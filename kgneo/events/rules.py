"""The settings that turn a log into behaviour. They are stored in the graph, and events are never changed by them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

from kgneo.errors import InputError
from kgneo.ingest.actions import WEIGHTS, action_of
from kgneo.language.messages import message
from kgneo.store.connection import Settings

# In search, a click counts half after so many seconds.
CLICK_HALF_LIFE = 30 * 86_400
# Limits on what a user may set.
MIN_WEIGHT, MAX_VALUE = -1e6, 1e9


@dataclass(frozen=True)
class Rules:
    """A rule that is 0 is off, or is found from the log."""

    min_dwell: float = 1
    max_clicks: float = 3_500
    max_orders: float = 1_000
    max_edits: float = 10
    session_gap: float = 30
    min_clicks: float = 2
    rating_scale: float = 0
    half_life: float = 0
    topics: float = 0
    weights: Mapping[str, float] = field(default_factory=dict)


NAMES = [rule.name.replace("_", "-") for rule in fields(Rules) if rule.name != "weights"]


def rules_of(settings: Settings) -> Rules:
    chosen = {name.replace("-", "_"): value for name, value in settings.rules.items()}
    return Rules(**chosen, weights=WEIGHTS | settings.weights)


def with_rules(settings: Settings, rules: Mapping[str, str], weights: Mapping[str, str]) -> Settings:
    """The value `default` takes a choice back."""
    named = {name.lower().replace("_", "-"): value for name, value in rules.items()}
    if unknown := sorted(named.keys() - set(NAMES)):
        raise InputError(message("events.unknown_rule", name=unknown[0], choices=", ".join(NAMES)))
    return replace(
        settings,
        rules=_changed(settings.rules, named, "events.bad_rule", least=0),
        weights=_changed(
            settings.weights,
            {action_of(name): value for name, value in weights.items()},
            "events.bad_weight",
            MIN_WEIGHT,
        ),
    )


def _changed(before: Mapping[str, float], given: Mapping[str, str], refusal: str, least: float) -> dict[str, float]:
    after = dict(before)
    for name, text in given.items():
        after.pop(name, None)
        if text != "default":
            try:
                after[name] = float(text)
            except ValueError:
                after[name] = math.nan
            if not least <= after[name] <= MAX_VALUE:
                raise InputError(message(refusal, name=name, given=text))
    return after
