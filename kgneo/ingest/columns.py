"""The kinds of table, the usual names of their columns, and finding a table's header."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kgneo import limits
from kgneo.errors import InputError
from kgneo.ingest.headings import Heading, heading, heading_key, heading_words, id_stem
from kgneo.ingest.options import ReadOptions, Row
from kgneo.language.messages import join, message

# How far down a file the header may stand.
HEADER_ROWS = 30
# In an option, where a column or a type would stand.
NO_COLUMN = "none"
_LANGUAGE = re.compile(r"(name|aliases|description)(?:@([a-z]{2,3}(?:-\w+)*)|[ _.-](zh|en))", re.IGNORECASE)
_KEY_HEADING = re.compile(r"[a-z]{3,20}id|(?i:code|sku|asin|isbn|uuid)|\w{1,20}[ _]?(?:[Nn]ame|名称)|货号|编码")
_NOT_AN_ITEM = re.compile(
    r"user|session|order|event|log|review|rating|request|device|categor|account|用户|订单|分类|类目"
)
_ID_ENDING = re.compile(r"([ _]id|Id|ID|编号)$")


@dataclass(frozen=True)
class Kind:
    """A kind of table. `columns` gives each of our columns its usual names, most telling first."""

    name: str
    columns: Mapping[str, str]
    required: tuple[str, ...]
    # The columns of a file with no header, which may stop after the required ones.
    positions: tuple[str, ...] = ()


_ID = "id entityid nodeid identifier uri iri key 编号 标识 实体id"
_NAMES = {
    "name": "name title label entityname entity 名称 名字 姓名 标题 实体名称 实体名 实体",
    "aliases": "aliases alias synonyms altlabel aka 别名 别称 同义词",
}
_FACT = {
    "head": "head subject source from start startid src h s headentity entity1 entity sourceid headid id "
    "头实体 主语 主体 起点 实体1 实体",
    "relation": "relation predicate relationship rel relationtype type property attribute r p label "
    "关系 谓语 谓词 关系类型 关系名称 属性 属性名",
    "tail": "tail object target to end endid dst t o tailentity entity2 targetid tailid value "
    "尾实体 宾语 客体 终点 实体2 属性值 值",
}
ENTITIES = Kind(
    "entities",
    {
        "id": _ID,
        **_NAMES,
        "types": "types type labels label class entitytype 类型 类别 实体类型",
        "description": "description desc abstract summary 描述 简介 摘要",
    },
    ("id",),
    ("id", "name"),
)
TRIPLES = Kind("triples", _FACT, tuple(_FACT), tuple(_FACT))
# Facts whose relation is given for the whole table.
EDGES = Kind("triples", {end: _FACT[end] for end in ("head", "tail")}, ("head", "tail"), ("head", "tail"))
ATTRIBUTES = Kind("attributes", {**_FACT, "datatype": "datatype"}, tuple(_FACT), tuple(_FACT))
RELATIONS = Kind(
    "relations", {"id": f"{_ID} relation 关系", **_NAMES, "description": "description 描述"}, ("id",), ("id", "name")
)
DOCUMENTS = Kind(
    "documents",
    {"id": f"{_ID} entity 实体", "text": "text document content body extract 文本 正文 内容"},
    ("id", "text"),
    ("id", "text"),
)
# The columns that `export` adds to a log: each event's source, and whether its item was removed from the graph.
EXPORTED_SOURCE, EXPORTED_REMOVED = "kg_source", "kg_removed"
EVENTS = Kind(
    "events",
    {
        "user": "user userid uid customer customerid visitorid 用户 用户id 用户编号 reviewerid memberid buyerid "
        "clientid accountid readerid visitor distinctid userpseudoid username 会员id 会员编号 客户id 客户编号 买家id",
        "item": "item itemid product productid article articleid movieid postid entity sku url 物品 商品 物品id 商品id "
        "asin parentasin isbn stockcode skuid goodsid bookid filmid songid trackid videoid newsid courseid gameid "
        "contentid businessid recipeid 商品编号 商品编码 物品编号",
        "action": "action event eventtype behavior behaviour behaviortype type 行为 动作 行为类型",
        "time": "time timestamp datetime eventtime createdat ts date 时间 时间戳 日期",
        "value": "value rating stars score quantity 评分 数量",
        "query": "query keyword searchterm 查询 查询词 搜索词 关键词",
        "dwell": "dwell dwelltime 停留时间 停留时长",
        "session": "session sessionid orderid invoice 会话 订单号",
        "event_id": "eventid 事件id",
        "target_user": "targetuser 目标用户",
        # Only `--column` names these: each is the value, with what it means.
        "rating": "",
        "quantity": "",
        EXPORTED_SOURCE: "kgsource",
        EXPORTED_REMOVED: "kgremoved",
    },
    ("user", "item"),
    ("user", "item"),
)
KINDS = (ENTITIES, TRIPLES, ATTRIBUTES, RELATIONS, DOCUMENTS, EVENTS)


@dataclass(frozen=True)
class Header:
    """`names` are the file's columns, `roles` the places of ours, and `rows` how many rows precede the data."""

    names: list[str]
    roles: dict[str, int]
    rows: int
    headings: list[Heading]


def _header(cells: Sequence[object], roles: dict[str, int], rows: int) -> Header:
    return Header(_names(cells), roles, rows, [heading(cell) for cell in cells])


def match(cells: Sequence[object], kind: Kind, chosen: Mapping[str, str]) -> dict[str, int]:
    """Where each of our columns is, if these cells are the header.

    The user's choice comes first, then a role that a heading declares, then the usual names.
    """
    headings = [heading(cell) for cell in cells]
    keys = [heading_key(column.name) for column in headings]
    roles: dict[str, int] = {}
    for ours, theirs in chosen.items():
        if ours in kind.columns or _LANGUAGE.fullmatch(ours):
            place = find_column([column.name for column in headings], theirs)
            if place is not None:
                roles[ours] = place
    for at, declared in enumerate(headings):
        if declared.role in kind.columns and declared.role not in chosen and at not in roles.values():
            roles.setdefault(declared.role, at)
    for ours, usual in kind.columns.items():
        free = [at for name in usual.split() for at, folded in enumerate(keys) if folded == name]
        free = [at for at in free if at not in roles.values() and headings[at].role != "ignore"]
        if free and ours not in chosen:
            roles.setdefault(ours, free[0])
    if kind in (ENTITIES, RELATIONS):
        _match_entity_columns([column.name for column in headings], roles, chosen)
    if kind is EVENTS and "user" in roles and "item" not in roles and "item" not in chosen:
        # Beside the user, the only other column of ids is the item.
        stems = {
            at: heading_key(id_stem(column.name)) for at, column in enumerate(headings) if at not in roles.values()
        }
        places = [at for at, stem in stems.items() if stem and not _NOT_AN_ITEM.search(stem)]
        roles |= {"item": places[0]} if len(places) == 1 else {}
    return roles


def find_column(names: Sequence[str], wanted: str) -> int | None:
    """The place of the column that an option names, by its heading or by its number from 1."""
    name, keys = heading(wanted).name, [heading_key(written) for written in names]
    if name in names:
        return names.index(name)
    if heading_key(name) and heading_key(name) in keys:
        return keys.index(heading_key(name))
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def _match_entity_columns(names: list[str], roles: dict[str, int], chosen: Mapping[str, str]) -> None:
    """Add the columns in other languages; and, with no column `id`, a first one such as `movieId`, or the name."""
    for at, name in enumerate(names):
        if (tagged := _LANGUAGE.fullmatch(name)) and at not in roles.values():
            roles[f"{tagged[1]}@{tagged[2] or tagged[3]}".lower()] = at
    if "id" in roles or "id" in chosen:
        return
    if names and _ID_ENDING.search(names[0]):
        roles["id"] = 0
    elif "name" in roles:
        roles["id"] = roles["name"]
    elif (paired := _id_beside_name(names)) is not None:
        roles["id"] = paired
    elif names and _is_heading_of_key(names):
        roles["id"] = 0


def _id_beside_name(names: list[str]) -> int | None:
    """The place of `plantID` in a table that has `plantName`, wherever they stand."""
    keys = set(map(heading_key, names))
    stems = {at: heading_key(id_stem(name)) for at, name in enumerate(names) if id_stem(name)}
    return next((at for at, stem in stems.items() if keys & {stem + "name", stem + "title", stem + "名称"}), None)


def _is_heading_of_key(names: list[str]) -> bool:
    """Whether the first cell is a heading such as `StockCode`, `orderid` or `productName`, and not a value."""
    if any(name[:1].isdigit() for name in names) or len(heading_words(names[0])) > 2:
        return False
    if " " in names[0] and len(names) <= len(ENTITIES.positions):
        return False
    return bool(id_stem(names[0]) or _KEY_HEADING.fullmatch(names[0]))


def filled(cells: Sequence[object]) -> int:
    return sum(cell is not None and str(cell).strip() != "" for cell in cells)


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells, the greater where two are as common."""
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def recognise(rows: Sequence[Row], kind: Kind, options: ReadOptions) -> Header | None:
    """The row near the top that names most of our columns, and all of the required ones."""
    if options.header is False:
        return None
    best = None
    by_number = {ours for ours, theirs in options.column.items() if theirs.isdecimal()}
    width = usual_width(rows)
    for at, (_, cells) in enumerate(rows[:HEADER_ROWS]):
        if len(cells) > limits.COLUMNS:
            continue
        roles = match(cells, kind, options.column)
        named = len({place for ours, place in roles.items() if ours not in by_number})
        # One known word in a data row further down does not make that row a header.
        enough = named > 1 or (named == 1 and all(filled(above) < filled(cells) for _, above in rows[:at]))
        usable = all(ours in roles for ours in kind.required) and (len(cells) > 1 or width == 1)
        if enough and usable and (best is None or named > best[0]):
            best = named, _header(cells, roles, at + 1)
    return best[1] if best else None


def find_header(rows: Sequence[Row], kind: Kind, options: ReadOptions, origin: str) -> Header:
    """The header of a table, given its first rows; or columns by position, where it has none."""
    header = recognise(rows, kind, options) or _by_position(rows, kind, options, origin)
    for ours, theirs in options.column.items():
        if ours in kind.columns and ours not in header.roles and (theirs != NO_COLUMN or ours in kind.required):
            raise InputError(message("reading.no_column", origin=origin, column=theirs, columns=_listed(header.names)))
    return header


def _by_position(rows: Sequence[Row], kind: Kind, options: ReadOptions, origin: str) -> Header:
    width = usual_width(rows)
    top = next(at for at, (_, cells) in enumerate(rows) if len(cells) >= width)
    first = rows[top][1]
    numbered = match([""] * width, kind, options.column)
    named = options.header if options.header is not None else _looks_like_header(rows[top:], kind, options)
    roles = numbered
    if not options.column and not named and len(kind.required) <= width <= len(kind.positions):
        roles = {ours: at for at, ours in enumerate(kind.positions[:width])}
    if missing := [ours for ours in kind.required if ours not in roles]:
        example = " ".join(f"--column {ours}={kind.required.index(ours) + 1}" for ours in missing)
        raise InputError(
            message(
                "reading.unclear_column",
                origin=origin,
                line=rows[top][0],
                missing=join(message("common.or"), missing),
                columns=_listed(_names(first)),
                example=example,
            )
        )
    if named:
        return _header(first, match(first, kind, options.column), top + 1)
    # With no header, a short first row may be data that lacks a cell: only lone titles are passed over.
    titles = next(at for at, (_, cells) in enumerate(rows) if at == top or len(cells) > 1)
    return _header([""] * width, roles, titles if len(kind.required) > 1 else 0)


def _looks_like_header(rows: Sequence[Row], kind: Kind, options: ReadOptions) -> bool:
    """Whether a first row that lacks our required columns is still a row of headings."""
    first = [str(cell).strip() for cell in rows[0][1]]
    below = [[str(cell).strip() for cell in cells] for _, cells in rows[1:]]
    if (set(first) - {""}) & {cell for row in below for cell in row}:
        return False
    known = [first[at] for at in match(first, kind, {}).values()]
    if any(len(cell) > 1 for cell in known) or any(
        not column.isdecimal() for column in set(options.column.values()) - {NO_COLUMN}
    ):
        return True
    if not all(re.fullmatch(r"[^\W\d][\w .-]{0,30}", cell) for cell in first):
        return False
    # Words above a column of numbers, or above a column whose every value repeats, are headings.
    for column in zip(*below, strict=False):
        counts = Counter(column)
        if len(column) > 1 and all(re.fullmatch(r"[\d.]+", cell) for cell in column):
            return True
        if len(column) >= 10 and min(counts.values()) > 1:
            return True
    return False


def _names(cells: Sequence[object]) -> list[str]:
    names = (heading(cell).name for cell in cells)
    return [name or f"column {at}" for at, name in enumerate(names, 1)]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:8]) + (", …" if len(names) > 8 else "")
