"""Id spaces: tables that give the same ids to different things are kept apart, as `Product:1` and `Category:1`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from rapidfuzz import fuzz

from kgneo.errors import InputError
from kgneo.ingest.columns import NO_COLUMN
from kgneo.ingest.headings import heading_key
from kgneo.ingest.keys import file_type, name_of, stated_type, stem_of
from kgneo.ingest.stored import Stored
from kgneo.ingest.tables import Table
from kgneo.language.fold import key
from kgneo.language.messages import message

# Two spellings that score this much, of 100, are one name with a correction.
SAME_NAME = 80
# Longer ids and names are not compared.
ID_SAMPLED = 200


@dataclass(eq=False)
class Space:
    """The ids of one type of thing. `is_stated` if the user or a heading named it, and not just a file's name.

    A space with no tables is one that only the graph has.
    """

    name: str
    is_stated: bool = True
    tables: list[Table] = field(default_factory=list)
    is_prefixed: bool = False

    @property
    def prefix(self) -> str:
        return f"{self.name}:" if self.is_prefixed else ""

    @cached_property
    def ids(self) -> set[str]:
        return {value for table in self.tables for value in table.values(table.header.roles["id"])}

    @cached_property
    def ids_by_name(self) -> dict[str, str]:
        """For each name that is no id and that one row alone has, that row's id."""
        ids: dict[str, set[str]] = defaultdict(set)
        for table in self.tables:
            at = table.header.roles["id"]
            for _, cells in table.again():
                if (name := name_of(table, cells)) and at < len(cells):
                    ids[name].add(str(cells[at]))
        return {name: own.pop() for name, own in ids.items() if len(own) == 1 and name not in self.ids}

    @cached_property
    def first_names(self) -> dict[str, str]:
        """The first rows' ids, each with its name or nothing."""
        rows = ((table, cells) for table in self.tables for cells in table.top)
        names = {str(cells[table.header.roles["id"]]): name_of(table, cells) for table, cells in rows}
        return {entity_id: name for entity_id, name in names.items() if 0 < len(entity_id) <= ID_SAMPLED}

    @property
    def is_numbered(self) -> bool:
        return bool(self.first_names) and all(map(str.isdecimal, self.first_names))

    @property
    def is_declared(self) -> bool:
        return any(table.header.headings[table.header.roles["id"]].space for table in self.tables)

    def is_named_by(self, heading: str) -> bool:
        """`categoryID`, `parent_category_id` and `category` name the space Category."""
        own, stem = heading_key(self.name), heading_key(stem_of(heading) or heading)
        if not own or not stem:
            return False
        return stem.endswith(own) or (bool(stem_of(heading)) and not self.is_stated and own.endswith(stem))

    def is_referred_to_by(self, other: "Space") -> bool:
        headings = (name for table in other.tables for name in table.header.names)
        return any(stem_of(name) and self.is_named_by(name) and not other.is_named_by(name) for name in headings)


def chosen_space(table: Table, at: int, role: str = "") -> str | None:
    """What `--id-space` says of a column, which it names by its heading or by its role."""
    choices = {heading_key(column): space for column, space in table.options.id_space.items()}
    return choices.get(heading_key(table.header.names[at]), choices.get(role))


def own_space(table: Table) -> Space:
    """The space of one table's ids, by its name alone."""
    chosen = chosen_space(table, table.header.roles["id"], "id")
    stated = (None if chosen == NO_COLUMN else chosen) or stated_type(table)
    return Space(stated or file_type(table), bool(stated), [table])


def gather_spaces(tables: Iterable[Table]) -> list[Space]:
    """Tables whose spaces have one name share it. A table in memory has no name, and shares only by its headings."""
    spaces: dict[object, Space] = {}
    for table in tables:
        own = own_space(table)
        space = spaces.setdefault(key(own.name) or tuple(table.header.names), own)
        if space is not own:
            space.tables.append(table)
            space.is_stated |= own.is_stated
    return list(spaces.values())


def _renamed(first: Mapping[str, str], second: Mapping[str, str]) -> tuple[list[str], int]:
    """The ids to which two tables give different names, and how many both name."""
    both = [one for one in first if first[one] and second.get(one) and one not in (first[one], second[one])]
    return [one for one in both if not _same_name(first[one], second[one])], len(both)


def _same_name(first: str, second: str) -> bool:
    first, second = key(first[:ID_SAMPLED]), key(second[:ID_SAMPLED])
    return first.startswith(second) or second.startswith(first) or fuzz.ratio(first, second) >= SAME_NAME


def _clash(first: Space, second: Space) -> bool:
    """Whether two spaces give one id to different things."""
    both_stated = first.is_stated and second.is_stated
    are_numbered = first.is_numbered and second.is_numbered
    are_related = first.is_referred_to_by(second) or second.is_referred_to_by(first)
    if not (both_stated or are_numbered or are_related) or first.ids.isdisjoint(second.ids):
        return False
    if are_related or (first.is_declared and second.is_declared):
        return True
    renamed, named = _renamed(first.first_names, second.first_names)
    return 2 * len(renamed) > named if named else both_stated and are_numbered


def _is_stored_bare(space: Space, stored: Stored) -> bool | None:
    """True if the graph has these entities under these ids; False if other things have the ids; else None."""
    entities = stored.entities(list(space.first_names))
    if not entities:
        return None
    types = {key(one) for entity in entities.values() for one in entity.types}
    renamed, named = _renamed(space.first_names, {one: entity.name for one, entity in entities.items()})
    if key(space.name) in types or (named and 2 * len(renamed) <= named):
        return True
    headings = {name for table in space.tables for name in _attribute_names(table)}
    if space.is_stated and any(stem_of(name) and heading_key(stem_of(name)) in types for name in headings):
        return False
    if not named:
        return False if space.is_declared and types and space.is_numbered else None
    if space.is_stated and types:
        return False
    if not space.is_numbered:
        return None
    attributes = {name for entity in entities.values() for name in entity.attributes}
    if space.name and headings and attributes and headings.isdisjoint(attributes):
        return False
    if named > 1 and len(renamed) == named:
        one, origin = renamed[0], space.tables[0].origin
        old, new = entities[one].name, space.first_names[one]
        raise InputError(message("reading.ids_taken", origin=origin, id=one, old=old, new=new))
    return None


def _attribute_names(table: Table) -> list[str]:
    used = set(table.header.roles.values())
    return [name for at, name in enumerate(table.header.names) if at not in used]


def separate(spaces: list[Space], stored: Stored) -> list[Space]:
    """Decide which spaces need a prefix, and return them all, with those that only the graph has."""
    in_graph = {key(name): name for name in stored.id_spaces([space.name for space in spaces if space.name])}
    undecided = []
    for space in spaces:
        table = space.tables[0]
        if chosen_space(table, table.header.roles["id"], "id") == NO_COLUMN:
            continue
        if key(space.name) in in_graph:
            space.name, space.is_prefixed = in_graph[key(space.name)], True
        elif chosen_space(table, table.header.roles["id"], "id"):
            space.is_prefixed = True
        elif (is_bare := _is_stored_bare(space, stored)) is None:
            undecided.append(space)
        else:
            space.is_prefixed = not is_bare
    clashing = {one for pair in combinations(spaces, 2) if set(pair) & set(undecided) and _clash(*pair) for one in pair}
    # Once one table's numbers need their type, all do: the next export may make any two of them meet.
    numbers_meet = any(space.is_numbered for space in (*clashing, *(one for one in spaces if one.is_prefixed)))
    for space in undecided:
        joins_others = numbers_meet or (bool(in_graph) and space.is_stated)
        space.is_prefixed = space in clashing or (space.is_numbered and joins_others and bool(space.name))
    if any(space.is_prefixed and not space.name for space in spaces):
        raise InputError(message("reading.unnamed_tables"))
    own = {key(space.name) for space in spaces}
    return spaces + [Space(name, is_prefixed=True) for folded, name in in_graph.items() if folded not in own]
