"""`adopt`: make entities of nodes that are already in Neo4j, adding only what has our prefix."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kgneo import limits
from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.loading import log_items, plain
from kgneo.loading.layouts import propose
from kgneo.loading.record import spelled
from kgneo.loading.reindex import reindex
from kgneo.loading.survey import Survey, Targets, read_targets
from kgneo.queries import query
from kgneo.results import Adopted, Report
from kgneo.store.connection import Store
from kgneo.store.naming import Layout
from kgneo.store.writer import Writer, statement, writing

SAMPLE = 1_000
BATCH = 10_000


@dataclass(frozen=True)
class Choices:
    """`properties` has, for each of id, name, aliases and description, the property chosen for a label.

    `exclude` and `include` name labels and properties.
    """

    properties: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    include: Sequence[str] = ()
    isa: Sequence[str] = ()

    def of_label(self, label: str) -> dict[str, str]:
        """The property that was chosen for each role."""
        return {role: chosen[label] for role, chosen in self.properties.items() if label in chosen}


def adopt(store: Store, choices: Choices, dry_run: bool) -> Adopted:
    plan = _Plan(store, choices)  # Refuses a wrong option before anything is added.
    if not plan.nodes and not store.refresh():
        raise InputError(message("adopt.no_nodes", uri=store.credentials.uri))
    if dry_run:
        return plan.report({"nodes to adopt": sum(map(len, plan.nodes.values()))}, dry_run)
    with writing(store) as writer:
        plain.take_back(store, writer)
        plan = _Plan(store, choices)
        counts = {"nodes adopted": plan.apply(writer)}
        reindex(store, writer)
        return plan.report(counts, dry_run)


def adopt_new(store: Store, writer: Writer) -> Report:
    """Take in the nodes that other programs have added under known labels, and hide any new secrets."""
    writer.drain(statement("loading/adopt/give_ids", limit=BATCH), statement("loading/adopt/any_without_id"))
    waiting = waiting_labels(store)
    report = Report({"nodes adopted": 0}, notes=waiting_notes(waiting))
    if store.settings.layouts or has_new(store, waiting):
        report.counts["nodes adopted"] = _Plan(store, Choices(), waiting).apply(writer)
    return report


def waiting_labels(store: Store) -> dict[str, int]:
    """The labels that nobody has adopted or left out yet, with their numbers of nodes."""
    if not store.settings.whole:
        return {}
    sizes = store.read(query("loading/adopt/new_labels"), left_out=store.settings.left_out)
    known = {*store.settings.layouts, *store.value(query("loading/adopt/entity_labels"))} if sizes else set()
    return {label: count for label, count in sorted(map(tuple, sizes)) if label not in known}


def waiting_notes(waiting: Mapping[str, int]) -> list[str]:
    if not waiting:
        return []
    labels = ", ".join(f"{label} ({count:,})" for label, count in waiting.items())
    return [message("adopt.waiting", labels=labels, example=shlex.quote(next(iter(waiting))))]


def has_new(store: Store, waiting: Collection[str]) -> bool:
    """Whether `build` has nodes to take in."""
    left_out = [*store.settings.left_out, *waiting]
    if store.settings.whole and store.read(query("loading/adopt/any_new"), left_out=left_out):
        return True
    return bool(store.read(query("loading/adopt/any_without_id")))


class _Plan:
    """Which nodes to adopt, under which layouts and with which properties hidden. `waiting` labels are passed over."""

    def __init__(self, store: Store, given: Choices, waiting: Collection[str] = ()) -> None:
        self._store = store
        store.refresh()
        before = store.settings
        excluded, included = read_targets(store, given.exclude), read_targets(store, given.include)
        named = {label for chosen in given.properties.values() for label in chosen}
        _check_labels(store, named)
        left_out = sorted({*before.left_out, *excluded.labels} - set(included.labels))
        self._survey = Survey(store, [*left_out, *waiting])
        self._hidden = self._hide(given, named, excluded, included)
        self._new_ids = [
            label
            for label, layout in before.layouts.items()
            if given.of_label(label).get("id", layout.id) != layout.id or layout.id in self._hidden[label]
        ]
        self.nodes = self._new_nodes([*left_out, *waiting], named | set(before.layouts))
        layouts = {
            label: self._layout(label, before.layouts.get(label), given.of_label(label))
            for label in sorted({*self.nodes, *named, *before.layouts} - set(left_out))
        }
        self._values = {label: self._id_values(label, layouts[label]) for label in sorted(self.nodes)}
        for label in self._clashing(layouts) - (set(before.layouts) - set(self._new_ids)):
            layouts[label] = replace(layouts[label], id_prefix=f"{label}:")
        # Before the first adoption, nothing of the graph's own nodes has been indexed.
        indexes_hold = not before.layouts or (before.screened and self._survey.detected == before.detected)
        self._settings = replace(
            before.with_isa(given.isa),
            layouts=layouts,
            left_out=left_out,
            whole=True,
            shown=self._survey.shown,
            detected=self._survey.detected,
            screened=indexes_hold and self._survey.shown == before.shown,
        )

    def report(self, counts: dict[str, int], dry_run: bool) -> Adopted:
        sizes = {label: count for label, count in self._store.read(query("loading/adopt/sizes"))}  # noqa: C416
        labels = {
            label: {"nodes": sizes.get(label, 0) + (len(self.nodes.get(label, ())) if dry_run else 0)} | vars(layout)
            for label, layout in sorted(self._settings.layouts.items())
        }
        bare = self._store.value(query("loading/adopt/unlabelled"))
        notes = [message("adopt.unlabelled", count=bare)] if bare else []
        owners = sorted({*labels, *self._survey.relationship_types()})
        hidden = [f"{owner}.{key}" for owner in owners for key in sorted(self._hidden[owner])]
        if hidden:
            notes.append(message("adopt.hidden", properties=", ".join(hidden), example=shlex.quote(hidden[0])))
        return Adopted(counts, labels, self._settings.left_out, dry_run, hidden, notes=notes)

    def apply(self, writer: Writer) -> int:
        release = {"left_out": self._settings.left_out, "again": self._new_ids, "limit": BATCH}
        writer.drain(
            statement("loading/adopt/release", **release), statement("loading/adopt/any_to_release", **release)
        )
        writer.save(self._settings)
        wanted = [
            self._settings.layouts[label].id_prefix + value for label, own in self._values.items() for _, value in own
        ]
        # A node takes the place of an entity that the log made for its id, and what hung on that is built again.
        if log_items.drop(writer, wanted):
            writer.write(
                *(statement("store/delete_model", name=part) for part in ("scores", "behaviour", "heat", "basis"))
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

    def _hide(self, given: Choices, named: set[str], excluded: Targets, included: Targets) -> dict[str, set[str]]:
        """The hidden properties of each label. Choosing a property as an id or a name includes it."""
        shown = dict.fromkeys(excluded.properties, False) | dict.fromkeys(included.properties, True)
        # In this order, a choice for one label overrules that for every label.
        for (owner, name), is_shown in sorted(shown.items()):
            self._survey.choose(owner, name, is_shown)
        hidden = self._survey.hidden_keys()
        for label in named:
            for name in hidden[label].intersection(given.of_label(label).values()):
                self._survey.choose(label, name, True)
        return self._survey.hidden_keys()

    def _new_nodes(self, passed_over: list[str], preferred: set[str]) -> dict[str, list[int]]:
        """A node with several labels follows one that is preferred, or else its most specific."""
        groups = self._store.read(query("loading/adopt/new_nodes"), left_out=passed_over, again=self._new_ids)
        sizes: Counter[str] = Counter()
        for labels, nodes in groups:
            sizes.update(dict.fromkeys(labels, len(nodes)))
        by_label: dict[str, list[int]] = defaultdict(list)
        for labels, nodes in groups:
            by_label[min(labels, key=lambda label: (label not in preferred, sizes[label], label))] += nodes
        return by_label

    def _layout(self, label: str, known: Layout | None, chosen: dict[str, str]) -> Layout:
        """What was chosen, then what the label had, then a proposal. No role falls to a hidden property."""
        hidden = self._hidden[label]
        kept = {role: name for role, name in vars(known).items() if name not in hidden} if known else {}
        if known and kept == vars(known) and not chosen:
            return known
        sample = self._store.value(query("loading/adopt/sample"), label=label, limit=SAMPLE)
        keys = sorted(
            {stored_key for properties in sample for stored_key in properties if not stored_key.startswith("kg_")}
        )
        for role, chosen_key in chosen.items():
            if chosen_key not in keys:
                raise InputError(
                    message("adopt.unknown_property", role=role, label=label, key=chosen_key, keys=", ".join(keys))
                )
        unique = self._store.value(query("loading/adopt/unique_properties"), label=label)
        layout = replace(propose(label, sample, unique, hidden, chosen.get("name")), **kept | chosen)
        return replace(layout, id_prefix="") if label in self._new_ids else layout

    def _id_values(self, label: str, layout: Layout) -> list[tuple[int, str]]:
        rows = self._store.value(query("loading/adopt/values"), nodes=sorted(self.nodes[label]), key=layout.id or "")
        return [(node, spelled(value).strip()[: limits.ID_LENGTH - 100]) for node, value in rows]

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


def _check_labels(store: Store, named: Collection[str]) -> None:
    labels = store.read(query("store/graph/tokens"))[0]["labels"]
    for label in named:
        if label not in labels and label not in store.settings.left_out:
            raise InputError(message("adopt.unknown_label", label=label, labels=", ".join(sorted(labels)[:40])))
