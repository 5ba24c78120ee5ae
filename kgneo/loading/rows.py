"""Load rows that kgneo made itself, such as accepted terms."""

from contextlib import closing

from kgneo.ingest.options import ReadOptions
from kgneo.ingest.stage import Stage
from kgneo.loading import load
from kgneo.store.connection import Store


def add_rows(store: Store, entities: list[dict[str, str]], facts: list[dict[str, str]], source: str) -> None:
    with closing(Stage()) as stage:
        reports = load.check(stage, {"entities": [entities], "triples": [facts]}, ReadOptions(), source)
        load.write(store, stage, reports, replace=False, yes=False, isa=())
