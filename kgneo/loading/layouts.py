"""Propose which properties of an adopted label hold its id, name, aliases and description."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from kgneo.ingest.columns import ENTITIES
from kgneo.language.fold import key
from kgneo.loading.record import spelled
from kgneo.store.naming import Layout


def propose(
    label: str, sample: list[dict[str, Any]], unique: list[str], hidden: Collection[str], name: str | None = None
) -> Layout:
    """Guess which properties hold a label's id, name, aliases and description, from some of its nodes."""
    values: dict[str, list[Any]] = defaultdict(list)
    for properties in sample:
        for one, value in sorted(properties.items()):
            if not one.startswith("kg_") and one not in hidden:
                values[one].append(value)
    share = {one: len(found) / len(sample) for one, found in values.items()}
    distinct = {one: len(set(map(spelled, found))) / len(sample) for one, found in values.items()}
    texts = [one for one, found in values.items() if all(isinstance(value, str) for value in found)]

    def usual(role: str, among: Sequence[str], *more: str) -> list[str]:
        return [one for word in (*ENTITIES.columns[role].split(), *more) for one in among if key(one) == word]

    def unfilled(role: str) -> str:
        """The property of a role that none fills. Queries read it too, so it must not be a hidden one."""
        return f"{role}_" if role in hidden else role

    common = [one for one in values if share[one] >= 0.5]
    short = [one for one in texts if one in common and max(map(len, values[one])) <= 200]
    likely = [one for one in short if re.search("name|title|名", one.lower())]
    ids = usual("id", common, key(label) + "id", "uuid", "uid", "sku", "code")
    ids = [one for one in (*unique, *ids) if distinct.get(one, 0) == share.get(one)]
    # An unknown text property is never taken for a name: it may be an address or a password hash.
    name = name or next(
        iter(usual("name", common) + sorted(likely, key=lambda one: -distinct[one]) + ids), unfilled("name")
    )
    rest = [one for one in values if one != name]
    return Layout(
        name=name,
        aliases=next(iter(usual("aliases", rest)), unfilled("aliases")),
        description=next(iter(usual("description", rest, "bio", "overview", "plot")), unfilled("description")),
        id=next(iter(ids), name if name in values else None),
    )
