"""Find a table's key and name, and the type of its rows, from its headings, its values and its file's name."""

import re

from kgneo.ingest.headings import heading_key, heading_words, id_stem, singular
from kgneo.ingest.stored import Stored
from kgneo.ingest.tables import Table
from kgneo.language.fold import has_han

# Words of a file's name, or before `id`, that say nothing of what the rows are.
_NOISE = frozenset(
    "data dataset export dump table tbl dim dbo public part header all new final copy full node entity item object "
    "record row zh en cn 表 数据 实体".split()
)
_CODES = ("sku", "asin", "isbn", "uuid", "guid", "code", "货号", "编码")
_NAME_ENDING = re.compile(r"(.*?)(?:name|title|名称|名字|姓名|标题|名)")
# With these before `name`, the name is the row's own, which `shipName` or `contactName` is not.
_OWN_NAME = (
    "full",
    "display",
    "company",
    "business",
    "common",
    "primary",
    "official",
    "preferred",
    "screen",
    "nick",
    "user",
)
_GIVEN, _FAMILY = ("firstname", "givenname", "forename"), ("lastname", "familyname", "surname")
LONGEST_NAME = 100


def type_name(words: list[str]) -> str:
    """`order details` gives `OrderDetail`."""
    return "".join(word.capitalize() for word in [*words[:-1], *map(singular, words[-1:])])


def file_words(table: Table) -> list[str]:
    """The words of the file's name that say what its rows are."""
    words = (word.rstrip("0123456789").removesuffix("表") for word in heading_words(table.stem))
    return [word for word in words if word and singular(word) not in _NOISE]


def file_type(table: Table) -> str:
    return type_name(file_words(table) or [word for word in heading_words(table.stem) if word.startswith("item")])


def stem_of(name: str) -> str:
    """What a heading's ids are of. Databases that fold case write `categoryid`."""
    return id_stem(name) or (name[:-2] if re.fullmatch(r"[a-z]{3,40}id", name) else "")


def stated_type(table: Table) -> str:
    """The type that the user or the heading of the key gives the rows."""
    at = table.header.roles["id"]
    declared, stem = table.header.headings[at], stem_of(table.header.names[at])
    if table.options.entity_type or declared.space or declared.label:
        return declared.space or declared.label or table.options.entity_type or ""
    # With no space declared, neo4j-admin takes all ids as one space.
    if declared.role or at == table.header.roles.get("name") or not stem or stem.lower() in _NOISE:
        return ""
    return type_name(heading_words(stem)) if len(stem) > 1 else ""


def is_unique(values: list[str]) -> bool:
    return len(set(values)) == len(values)


def find_keys(table: Table, stored: Stored) -> None:
    """Settle the roles `id` and `name`. A name in two columns has the roles `name` and `name#family`."""
    roles = table.header.roles
    is_given = "id" in table.options.column or table.header.headings[roles["id"]].role
    # In products.csv, the key is `productID` even if `categoryID` stands first.
    names, own_type = table.header.names, heading_key(file_type(table))
    own = None if is_given or not stem_of(names[roles["id"]]) else _own_key(table)
    if own is not None and heading_key(stem_of(names[own])) == own_type:
        roles["id"] = own
    if "name" not in table.options.column:
        _find_name(table)
    if is_given:
        return
    is_name = roles["id"] == roles.get("name")
    # Where a graph already has these names as ids, the table must go on meaning those entities.
    if is_name and (own := _own_key(table)) is not None and not stored.entities(table.first_values(roles["id"])):
        roles["id"] = own
    elif not is_name and stem_of(table.header.names[roles["id"]]) and _is_shared_by_names(table):
        own = _own_key(table)
        roles["id"] = roles["name"] if own is None else own


def _free(table: Table) -> list[int]:
    used = set(table.header.roles.values())
    return [at for at, heading in enumerate(table.header.headings) if at not in used and heading.role != "ignore"]


def _own_key(table: Table) -> int | None:
    """A column with a different value in each row, headed as the id of what the file holds or, if first, as a code."""
    own_type = heading_key(file_type(table))
    for at in _free(table):
        name, values = table.header.names[at], table.first_values(at)
        stem = heading_key(stem_of(name))
        is_headed = (stem and own_type.endswith(stem)) or (at == 0 and (id_stem(name) or heading_key(name) in _CODES))
        if is_headed and len(values) == len(table.top) and is_unique(values):
            return at
    return None


def _is_shared_by_names(table: Table) -> bool:
    """Whether the id is that of something else, such as a category, which rows of many names share."""
    id_at, name_at = table.header.roles["id"], table.header.roles.get("name")
    if name_at is None or heading_key(file_type(table)).endswith(heading_key(stem_of(table.header.names[id_at]))):
        return False
    pairs = {(str(cells[id_at]), str(cells[name_at])) for cells in table.top}
    return len({name for _, name in pairs}) >= 1.5 * len({entity_id for entity_id, _ in pairs})


def _find_name(table: Table) -> None:
    roles, names = table.header.roles, table.header.names
    keys = {heading_key(names[at]): at for at in reversed(_free(table))}
    given, family = (next((keys[one] for one in usual if one in keys), None) for usual in (_GIVEN, _FAMILY))
    # Beside a first and a last name, `title` is a job's; beside `productName`, `label` is not the name either.
    current = heading_key(names[roles["name"]]) if "name" in roles else ""
    if current not in ("", "title", "label") or roles.get("name") == roles["id"]:
        return
    if given is not None and family is not None:
        roles["name"], roles["name#family"] = given, family
        return
    own = {heading_key(stated_type(table)), heading_key(file_type(table)), heading_key(stem_of(names[roles["id"]]))} - {
        ""
    }
    stems = {at: ending[1] for name, at in keys.items() if (ending := _NAME_ENDING.fullmatch(name))}
    places = [at for at, stem in stems.items() if stem in own]
    if not current and not any(role.startswith("name@") for role in roles):
        places += [at for usual in _OWN_NAME for at, stem in stems.items() if stem == usual]
        places += [keys[one] for one in sorted(own) if one in keys]
        after_id = [at for at in stems if at == roles["id"] + 1 and len(heading_words(names[at])) <= 2]
        places += [at for at in after_id if is_unique(table.first_values(at))]
        described = [keys[one + "description"] for one in sorted(own) if one + "description" in keys]
        places += [at for at in described if all(len(one) <= LONGEST_NAME for one in table.first_values(at))]
    places = [at for at in places if not all(value.isdecimal() for value in table.first_values(at))]
    if places:
        roles["name"] = places[0]


def name_of(table: Table, cells: list[object]) -> str:
    """A row's name, as one text; nothing where it has none but its id."""
    roles = table.header.roles
    if roles.get("name") == roles["id"]:
        return ""
    places = [roles[role] for role in ("name", "name#family") if role in roles]
    pieces = [str(cells[at]) for at in places if at < len(cells) and cells[at]]
    if len(pieces) == 2 and all(map(has_han, pieces)):
        return pieces[1] + pieces[0]
    return " ".join(pieces)
