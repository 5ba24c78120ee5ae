"""Read files onto a stage, with no server."""

import csv
from contextlib import closing
from dataclasses import dataclass, field

import pytest

from kgneo.ingest.events import COLUMNS
from kgneo.ingest.options import read_options
from kgneo.ingest.stage import Stage
from kgneo.loading import load


@dataclass
class Staged:
    """`entities` maps each id to its fields' values, and a field with one value holds it bare."""

    entities: dict
    facts: set
    notes: str
    events: list = field(default_factory=list)

    def names(self):
        return {entity_id: values.get("name") for entity_id, values in self.entities.items()}


@pytest.fixture
def folder(tmp_path):
    """Write a folder of CSV files. In their text, ` / ` ends a line."""

    def write_folder(name="tables", **tables):
        path = tmp_path / name
        path.mkdir(exist_ok=True)
        for stem, text in tables.items():
            (path / f"{stem}.csv").write_text(text.replace(" / ", "\n") + "\n", "utf-8")
        return path

    return write_folder


@pytest.fixture
def staged():
    def read(folder=None, **given):
        tables = {kind: given.pop(kind, ()) for kind in (*load.KINDS, "rdf")}
        options = read_options(given)
        with closing(Stage()) as stage:
            reports = load.check(stage, load.gather(folder, tables, options), options)
            ids, relations = list(stage.entities), list(stage.relations)
            lists = {entity_id: {} for entity_id in ids}
            for entity, number, text in stage.values():
                own_field, value = stage.typed(number, text)
                lists[ids[entity]].setdefault(own_field.name, []).append(value)
            entities = {
                entity_id: {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
                for entity_id, fields in lists.items()
            }
            facts = {(ids[head], relations[kind], ids[tail]) for head, kind, tail, *_ in stage.facts()}
            notes = "\n".join(note for report in reports for note in report.notes)
            return Staged(entities, facts, notes, [event for file in stage.events for event in _events(*file[:3])])

    return read


def _events(path, second_way, bare_action):
    with path.open(encoding="utf-8", newline="") as stream:
        for cells in csv.reader(stream):
            event = dict(zip(COLUMNS, cells, strict=True))
            time = cells[-1] if second_way else event["time"]
            value = float(event["value"]) if event["value"] else None
            yield event | {"action": event["action"] or bare_action, "time": time and int(time), "value": value}
