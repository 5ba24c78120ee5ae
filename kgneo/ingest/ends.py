"""An end of a fact that is no entity's id, but is one entity's name, is that entity."""

from collections import defaultdict

from kgneo.ingest.stage import ROLE, Stage
from kgneo.ingest.stored import Stored
from kgneo.language.messages import message

# A catalogue's column names its own rows if this share of its values do. A genre that is also a film's title does not.
COLUMN_SHARE = 0.5


def bearers(stage: Stage) -> dict[str, list[str]]:
    """For each name on the stage, the ids of the entities that have it."""
    fields = {at for at, field in enumerate(stage.fields) if field.kind == ROLE and field.name.startswith("name")}
    ids = list(stage.entities)
    by_name: dict[str, list[str]] = defaultdict(list)
    for entity, field, name in stage.values() if fields else ():
        if field in fields and ids[entity] not in by_name[name][-1:]:
            by_name[name].append(ids[entity])
    return by_name


def join_by_name(stage: Stage, stored: Stored, ends: list[str], columns: list[set[str]]) -> list[str]:
    """Join the entities that have no row of their own to those whose names they are, and return notes.

    `ends` came from tables of facts, and `columns` holds the values of each column of a catalogue that is a relation.
    A number is left alone: it is more likely a missing id than the film 1917.
    """
    texts = dict.fromkeys([*ends, *(text for column in columns for text in sorted(column))])
    loose = [text for text in texts if not text.isdecimal()]
    if not loose:
        return []
    staged = bearers(stage)
    candidates = stored.bearers(loose)
    in_this_load = [text for text in loose if text in staged]
    known_ids = stored.entities(in_this_load)
    for text in in_this_load:
        if text not in known_ids:
            candidates[text] = list(dict.fromkeys([*staged[text], *candidates.get(text, ())]))
    meant = set(ends)
    for column in columns:
        if len(column & candidates.keys()) >= COLUMN_SHARE * len(column):
            meant |= column
    joined = {text: ids[0] for text, ids in candidates.items() if text in meant and len(ids) == 1}
    shared = [text for text, ids in candidates.items() if text in meant and len(ids) > 1]
    stage.join(joined)
    notes: list[str] = []
    if joined:
        notes.append(message("reading.ends_by_name", count=len(joined), example=min(joined)))
    if shared:
        notes.append(message("reading.ends_with_namesakes", count=len(shared), example=min(shared)))
    return notes
