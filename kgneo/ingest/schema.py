"""How the tables of one load refer to one another, and to the graph: foreign keys, and tables that only link."""

import re
from typing import NamedTuple

from kgneo.errors import InputError
from kgneo.ingest.cells import parts, plain_key
from kgneo.ingest.columns import NO_COLUMN
from kgneo.ingest.headings import heading_key, heading_words, id_stem, singular
from kgneo.ingest.keys import file_type, file_words, find_keys, is_unique, stem_of, type_name
from kgneo.ingest.spaces import ID_SAMPLED, Space, chosen_space, gather_spaces, own_space, separate
from kgneo.ingest.stored import Stored
from kgneo.ingest.tables import Table
from kgneo.language.fold import key
from kgneo.language.messages import message

# The share of a column's values that must be a table's ids: where its heading names that table, and where not.
WITH_HEADING, BY_VALUES = 0.5, 0.9
# What databases and spreadsheets write in a foreign key that refers to nothing.
NO_KEY = frozenset(["0", "-1", "null", "none", "nan", "na", "n/a", "-"])
_OWN_TABLE = re.compile(r"parent.*|reportsto|manager|supervisor|boss|pid|p|上级.*|父.*")
# With no table of their own, these are rows of the table of users.
_PEOPLE = ("follower", "followee", "followed", "following", "friend", "author", "owner", "creator", "buyer", "seller")
_GENERIC = ("item", "entity", "node", "source", "target", "head", "tail", "start", "end", "from", "to", "物品", "实体")


class Link(NamedTuple):
    """A table whose rows are facts: the places of its two foreign keys, and their relation."""

    head: int
    relation: str
    tail: int


class Schema:
    """`keys` gives, for each table of entities, the space that each of its foreign keys refers to."""

    def __init__(self, tables: list[Table], stored: Stored) -> None:
        self._stored = stored
        for table in tables:
            find_keys(table, stored)
        linking = [table for table in tables if _only_links(table, tables)]
        self.spaces = separate(gather_spaces(table for table in tables if table not in linking), stored)
        self.space_of = {table: space for space in self.spaces for table in space.tables}
        self.keys = {table: self._foreign_keys(table) for table in tables}
        self.links = {table: self._link(table) for table in linking}

    def refer(self, table: Table, role: str) -> None:
        """Settle which entities are meant by the ids in one column of a table of facts, values, documents or events."""
        at = table.header.roles[role]
        prefix = table.prefixes[at] = self._prefix(table, at, role)
        written = [value for value in table.first_values(at) if len(value) <= ID_SAMPLED]
        if written and all(plain_key(value) != value for value in written):
            spaces = [space for space in (Space(""), *self.spaces) if space.prefix == prefix]
            as_written, plain = (
                max((self._share(one, ids) for one in spaces), default=0) for ids in (written, _sample(table, at))
            )
            if plain > as_written:
                table.float_keys.add(at)

    def _prefix(self, table: Table, at: int, role: str) -> str:
        name, declared = table.header.names[at], table.header.headings[at].space
        if chosen := chosen_space(table, at, role):
            return "" if chosen == NO_COLUMN else self._chosen(name, chosen).prefix
        if declared:
            return self._declared_prefix(table, at, declared)
        prefixed = [space for space in self.spaces if space.is_prefixed]
        if named := self._named_by(name):
            return named.prefix
        if not prefixed or heading_key(stem_of(name)) not in ("", *_GENERIC):
            return ""
        values = _sample(table, at)
        if self._share(Space(""), values) >= WITH_HEADING:
            return ""
        holding = [space for space in self.spaces if self._share(space, values) >= WITH_HEADING]
        if len({space.prefix for space in holding}) > 1:
            raise _which_space(table, at, holding)
        return holding[0].prefix if holding else ""

    def _declared_prefix(self, table: Table, at: int, name: str) -> str:
        """For `:START_ID(Firm)`. Where no nodes are known yet, two spaces in one file must still stay apart."""
        for space in self.spaces:
            if key(space.name) == key(name):
                return space.prefix
        values = _sample(table, at)
        in_two_spaces = len({one.space for one in table.header.headings if one.space}) > 1
        are_new_numbers = all(map(str.isdecimal, values)) and not self._stored.entities(values)
        return f"{name}:" if self._stored.id_spaces([name]).count(name) or (in_two_spaces and are_new_numbers) else ""

    def _named_by(self, heading: str) -> Space | None:
        named = [space for space in self.spaces if space.is_named_by(heading)]
        stem = heading_key(stem_of(heading) or heading)
        return max(named, key=lambda space: (heading_key(space.name) == stem, len(space.name)), default=None)

    def _chosen(self, column: str, name: str) -> Space:
        for space in self.spaces:
            if key(space.name) in (key(name), key(type_name(heading_words(name)))):
                return space
        types = ", ".join(space.name for space in self.spaces if space.name)
        raise InputError(message("reading.unknown_space", column=column, space=name, types=types or NO_COLUMN))

    def _share(self, space: Space, values: list[str]) -> float:
        """The share of the values that are ids of a space, in this load or in the graph."""
        lacking = [value for value in values if value not in space.ids]
        if lacking and (space.is_prefixed or not space.tables):
            stored = self._stored.entities([space.prefix + value for value in lacking])
            lacking = [value for value in lacking if space.prefix + value not in stored]
        return 1 - len(lacking) / len(values) if values else 0

    def _foreign_keys(self, table: Table) -> dict[int, Space]:
        own = self.space_of.get(table)
        used = set(table.header.roles.values()) if own else set()
        columns = [at for at, one in enumerate(table.header.headings) if at not in used and one.role != "ignore"]
        keys = {at: space for at in columns if (space := self._target(table, at, own))}
        for at in columns if len(self.space_of) > 1 and own else ():
            name = table.header.names[at]
            if at not in keys and heading_key(name).endswith(("id", "编号")) and id_stem(name) and _sample(table, at):
                table.notes.append(message("reading.maybe_foreign_key", column=name))
        return keys

    def _target(self, table: Table, at: int, own: Space | None) -> Space | None:
        """The space that a column refers to: by the user's word, by its heading and values, or by its values alone."""
        name = table.header.names[at]
        if chosen := chosen_space(table, at):
            return None if chosen == NO_COLUMN else self._chosen(name, chosen)
        stem, named = heading_key(stem_of(name) or name), self._named_by(name)
        if own and _OWN_TABLE.fullmatch(stem) and (named in (None, own)) and (stem != "p" or stem_of(name)):
            named = own
        elif named is own and not stem_of(name):
            named = None
        elif not named and stem in _PEOPLE and stem_of(name):
            named = self._named_by("user_id")
        if not named and not stem_of(name) and len(self.space_of) < 2:
            return None
        values = _sample(table, at)
        if named:
            if named is own:
                return own if self._share(named, values) >= WITH_HEADING and not _repeats_id(table, at, own) else None
            if not stem_of(name):
                values = [named.ids_by_name.get(value, value) for value in values]
            return named if self._share(named, values) >= WITH_HEADING else None
        if stem_of(name) and (typed := self._stored_type(stem, values)):
            return typed
        # Small numbers are in many columns by chance, so only other ids tell by themselves.
        if own and all(value.isdecimal() or len(value) < 2 for value in values):
            return None
        holding = [space for space in self.spaces if space.tables and self._share(space, values) >= BY_VALUES]
        return holding[0] if len(holding) == 1 and (stem_of(name) or own) and not _repeats_id(table, at, own) else None

    def _stored_type(self, stem: str, values: list[str]) -> Space | None:
        """The space of an earlier load that needed no prefix: the graph has these ids, with the heading's type."""
        types = [one for entity in self._stored.entities(values).values() for one in entity.types if key(one) == stem]
        return Space(types[0]) if types and len(types) >= WITH_HEADING * len(values) else None

    def _link(self, table: Table) -> Link:
        keys, names = self.keys[table], table.header.names
        if len(keys) < 2:
            lacking = next(at for at in _key_columns(table) if at not in keys)
            raise _which_space(table, lacking, self.spaces)
        words = [singular(word) for word in file_words(table)]
        spelled = "".join(words)
        # `film_actor` reads from film to actor; `order_details` from the order to the other end.
        places = {at: spelled.find(heading_key(space.name)) for at, space in keys.items()}
        head, tail = sorted(list(keys)[:2], key=lambda at: (places[at] < 0, places[at]))
        is_named_after_ends = places[head] >= 0 or not words
        relation = table.options.relation or (relation_name(names[tail]) if is_named_after_ends else table.stem)
        return Link(head, relation, tail)


def relation_name(heading: str) -> str:
    """`categoryID` gives `category`."""
    return stem_of(heading) if heading_key(stem_of(heading)) not in ("", "p") else heading


def _sample(table: Table, at: int) -> list[str]:
    cells = table.first_values(at)
    values = (plain_key(part) for cell in cells for one in table.split(cell, at) for part in parts(one, ","))
    return list(dict.fromkeys(one for one in values if 0 < len(one) <= ID_SAMPLED and one.lower() not in NO_KEY))


def _repeats_id(table: Table, at: int, own: Space | None) -> bool:
    """Whether a column is a copy of the row's own id, as `original_title` may be."""
    id_at = table.header.roles["id"]
    return own is not None and 2 * sum(cells[at] == cells[id_at] for cells in table.top) > len(table.top)


def _key_columns(table: Table) -> list[int]:
    return [at for at, name in enumerate(table.header.names) if stem_of(name) or chosen_space(table, at)]


def _only_links(table: Table, tables: list[Table]) -> bool:
    """Whether a table's rows are no things, but pairs of other tables' rows, as `order_details` or `film_actor` are."""
    roles, names = table.header.roles, table.header.names
    others = [own_space(other) for other in tables if other is not table]
    if "name" in roles or "id" in table.options.column or not others or len(_key_columns(table)) < 2:
        return False
    referring = [at for at in _key_columns(table) if any(space.is_named_by(names[at]) for space in others)]
    if roles["id"] in _key_columns(table) and not is_unique(list(table.values(roles["id"]))):
        return True
    if heading_key(stem_of(names[roles["id"]])) in _PEOPLE and not own_space(table).is_named_by(file_type(table)):
        return all(heading_key(stem_of(names[at])) in (*_PEOPLE, "user") for at in _key_columns(table))
    # With a key of its own, it links if nothing refers to it and it is named after one of its two ends.
    own, ends = own_space(table), [at for at in referring if at != roles["id"]]
    if len(ends) != 2 or roles["id"] in referring or any(own.is_referred_to_by(space) for space in others):
        return False
    spelled = "".join(map(singular, file_words(table)))
    return any(heading_key(stem_of(names[at])) in spelled for at in ends)


def _which_space(table: Table, at: int, spaces: list[Space]) -> InputError:
    types = [space.name for space in spaces if space.name] or ["TYPE"]
    column = table.header.names[at]
    return InputError(
        message("reading.which_space", origin=table.origin, column=column, types=", ".join(types), example=types[0])
    )
