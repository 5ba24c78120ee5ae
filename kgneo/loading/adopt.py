"""`adopt`: make entities of nodes that are already in Neo4j, adding only what has our prefix."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.columns import ENTITIES
from kgneo.language.fold import key
from kgneo.loading import log_items
from kgneo.loading.record import spelled
from kgneo.loading.reindex import reindex
from kgneo.queries import query
from kgneo.results import Adopted
from kgneo.store.connection import Store
from kgneo.store.naming import Layout
from kgneo.store.writer import Writer, statement, writing

SAMPLE = 1_000
BATCH = 10_000


@dataclass(frozen=True)
class Choices:
    """`properties` has, for each of id, name, aliases and description, the property chosen for a label."""

    properties: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()
    isa: Sequence[str] = ()


def adopt(store: Store, choices: Choices, dry_run: bool) -> Adopted:
    plan = _Plan(store, choices)  # Refuses a wrong option before anything is added.
    if not plan.nodes and not store.refresh():
        raise InputError(f"{store.credentials.uri} has no labelled nodes to adopt. Check NEO4J_URI and NEO4J_DATABASE.")
    if dry_run:
        return plan.report({"nodes to adopt": sum(map(len, plan.nodes.values()))}, dry_run)
    with writing(store) as writer:
        plan = _Plan(store, choices)
        counts = {"nodes adopted": plan.apply(writer)}
        reindex(store, writer)
        return plan.report(counts, dry_run)


def adopt_new(store: Store, writer: Writer) -> int:
    """Take in the nodes that other programs have added."""
    writer.drain(statement("loading/adopt/give_ids", limit=BATCH), statement("loading/adopt/any_without_id"))
    return _Plan(store, Choices()).apply(writer) if has_new(store) else 0


def has_new(store: Store) -> bool:
    found = store.settings.whole and store.read(query("loading/adopt/any_new"), left_out=store.settings.left_out)
    return bool(found or store.read(query("loading/adopt/any_without_id")))


class _Plan:
    def __init__(self, store: Store, given: Choices) -> None:
        self._store = store
        choices, exclude, include = given.properties, given.exclude, given.include
        store.refresh()
        labels = store.read(query("store/graph/tokens"))[0]["labels"]
        for label in [*exclude, *include, *(label for chosen in choices.values() for label in chosen)]:
            if label not in labels and label not in store.settings.left_out:
                raise InputError(f"The graph has no label {label!r}. It has: {', '.join(sorted(labels)[:40])}.")
        left_out = sorted({*store.settings.left_out, *exclude} - set(include))
        layouts = dict(store.settings.layouts)
        self._new_ids = [
            label for label, one in choices.get("id", {}).items() if label in layouts and layouts[label].id != one
        ]
        groups = store.read(query("loading/adopt/new_nodes"), left_out=left_out, again=self._new_ids)
        sizes: Counter[str] = Counter()
        for own_labels, nodes in groups:
            sizes.update(dict.fromkeys(own_labels, len(nodes)))
        # A node with several labels follows one that the user chose for, or else its most specific.
        named = {label for chosen in choices.values() for label in chosen} | set(layouts)
        self.nodes: dict[str, list[int]] = defaultdict(list)
        for own_labels, nodes in groups:
            self.nodes[min(own_labels, key=lambda one: (one not in named, sizes[one], one))] += nodes
        for label in sorted({*self.nodes, *named}):
            chosen = {role: one[label] for role, one in choices.items() if label in one}
            if chosen or label not in layouts:
                layouts[label] = self._layout(label, layouts.get(label), chosen)
        self._values = {label: self._id_values(label, layouts[label]) for label in sorted(self.nodes)}
        for label in self._clashing(layouts) - (set(store.settings.layouts) - set(self._new_ids)):
            layouts[label] = replace(layouts[label], id_prefix=f"{label}:")
        layouts = {label: layout for label, layout in layouts.items() if label not in left_out}
        self._settings = replace(store.settings.with_isa(given.isa), layouts=layouts, left_out=left_out, whole=True)

    def report(self, counts: dict[str, int], dry_run: bool) -> Adopted:
        sizes = {label: count for label, count in self._store.read(query("loading/adopt/sizes"))}  # noqa: C416
        labels = {
            label: {"nodes": sizes.get(label, 0) + (len(self.nodes.get(label, ())) if dry_run else 0)} | vars(one)
            for label, one in sorted(self._settings.layouts.items())
        }
        bare = self._store.value(query("loading/adopt/unlabelled"))
        notes = [f"{bare:,} nodes have no label, and were left out."] if bare else []
        return Adopted(counts, labels, self._settings.left_out, dry_run, notes=notes)

    def apply(self, writer: Writer) -> int:
        release = {"left_out": self._settings.left_out, "again": self._new_ids, "limit": BATCH}
        writer.drain(
            statement("loading/adopt/release", **release), statement("loading/adopt/any_to_release", **release)
        )
        writer.save(self._settings)
        wanted = [
            self._settings.layouts[label].id_prefix + one for label, own in self._values.items() for _, one in own
        ]
        # A node takes the place of an entity that the log made for its id, and what hung on that is built again.
        if log_items.drop(writer, wanted):
            writer.write(
                *(statement("store/delete_model", name=one) for one in ("scores", "behaviour", "heat", "basis"))
            )
        taken = set(self._store.read(query("store/entity_ids"))[0]["ids"])
        last_suffix: Counter[str] = Counter()
        for label, values in self._values.items():
            rows = []
            for node, value in values:
                entity_id = self._settings.layouts[label].id_prefix + value
                base = f"{label}:{value}" if value else label
                while not value or entity_id in taken:
                    last_suffix[base] += 1
                    entity_id = value = base if last_suffix[base] == 1 else f"{base}#{last_suffix[base]}"
                taken.add(entity_id)
                rows.append([node, entity_id])
            for start in range(0, len(rows), BATCH):
                writer.submit(statement("loading/adopt/mark", rows=rows[start : start + BATCH], label=label))
        writer.wait()
        return sum(map(len, self._values.values()))

    def _layout(self, label: str, known: Layout | None, chosen: dict[str, str]) -> Layout:
        sample = self._store.value(query("loading/adopt/sample"), label=label, limit=SAMPLE)
        keys = sorted({one for properties in sample for one in properties if not one.startswith("kg_")})
        for role, one in chosen.items():
            if one not in keys:
                raise InputError(f"--{role} {label}={one}: {label} nodes have only {', '.join(keys)}.")
        unique = self._store.value(query("loading/adopt/unique_properties"), label=label)
        layout = replace(known or propose(label, sample, unique, chosen.get("name")), **chosen)
        return replace(layout, id_prefix="") if label in self._new_ids else layout

    def _id_values(self, label: str, layout: Layout) -> list[tuple[int, str]]:
        found = self._store.value(query("loading/adopt/values"), nodes=sorted(self.nodes[label]), key=layout.id or "")
        return [(node, spelled(value).strip()[: limits.ID_LENGTH - 100]) for node, value in found]

    def _clashing(self, layouts: dict[str, Layout]) -> set[str]:
        """Labels that number their nodes alike, as tables do: Movie 1 and Person 1."""
        owners: dict[str, str] = {}
        clashing: set[str] = set()
        for label, values in self._values.items():
            if layouts[label].id != layouts[label].name:
                for _, value in values:
                    if value and owners.setdefault(value, label) != label:
                        clashing |= {label, owners[value]}
        return clashing


def propose(label: str, sample: list[dict[str, Any]], unique: list[str], name: str | None = None) -> Layout:
    """Guess which properties hold a label's id, name, aliases and description, from some of its nodes."""
    values: dict[str, list[Any]] = defaultdict(list)
    for properties in sample:
        for one, value in sorted(properties.items()):
            if not one.startswith("kg_"):
                values[one].append(value)
    share = {one: len(found) / len(sample) for one, found in values.items()}
    distinct = {one: len(set(map(spelled, found))) / len(sample) for one, found in values.items()}
    texts = [one for one, found in values.items() if all(isinstance(value, str) for value in found)]

    def usual(role: str, among: Sequence[str], *more: str) -> list[str]:
        return [one for word in (*ENTITIES.columns[role].split(), *more) for one in among if key(one) == word]

    common = [one for one in values if share[one] >= 0.5]
    short = [one for one in texts if one in common and max(map(len, values[one])) <= 200]
    likely = [one for one in short if re.search("name|title|名", one.lower())]
    ids = usual("id", common, key(label) + "id", "uuid", "uid", "sku", "code")
    ids = [one for one in (*unique, *ids) if distinct.get(one, 0) == share.get(one)]
    # An unknown text property is never taken for a name: it may be an address or a password hash.
    name = name or next(iter(usual("name", common) + sorted(likely, key=lambda one: -distinct[one]) + ids), "name")
    rest = [one for one in values if one != name]
    return Layout(
        name=name,
        aliases=next(iter(usual("aliases", rest)), "aliases"),
        description=next(iter(usual("description", rest, "bio", "overview", "plot")), "description"),
        id=next(iter(ids), name if name in values else None),
    )
