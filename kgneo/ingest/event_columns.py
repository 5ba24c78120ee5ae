"""Find the columns of a log that its usual headings miss: by their values, and by the words of their headings."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from kgneo.errors import InputError
from kgneo.ingest.actions import IMPRESSION, RETURN, UNDOING, VOID, WEIGHTS, action_of
from kgneo.ingest.headings import heading_key, heading_words, singular
from kgneo.ingest.tables import Table
from kgneo.ingest.times import is_time
from kgneo.language.messages import message

MOST_ACTIONS = 30
TOP_RATING = 10
_ACTION_WORDS = r"action|event|behaviou?r|feedback|reaction|activity|行为|动作|操作|反馈|事件"
# Under such a heading even unknown words are actions.
_ACTION_HEADING = re.compile(rf"(?:user|inter|用户)?(?:{_ACTION_WORDS})(?:type|name|kind|类型|名称)?")
# Where a visitor came from, or was, is spelled like an action too: search, share, cart.
_PLACE_HEADING = re.compile(r"source|refer|page|from|channel|categor|来源|渠道|页面")
_RATING_HEADING = re.compile(r"(?:rating|stars?|overall|votes?|reviewscore|评分|打分|星级)$|^(?:score|rate)$")
_QUANTITY_HEADING = re.compile(r"quantity|^qty|qty$|数量|件数")
_TIME_HEADING = re.compile(r"time|date|stamp|^ts|ts$|(?:ed|[dn])(?:at|on)$|时间|日期")
_NOT_THE_TIME = re.compile(r"birth|regist|signup|release|publish|expir|出生|注册|发布")
_STATUS_HEADING = re.compile(r"(?:order|payment|transaction|purchase|delivery|订单|支付|交易)?(?:status|state|状态)")
_UNDONE = re.compile(r"(?!not?\b|未).{0,20}?(?:cancel|refund|return(?!ing)|\bvoid|fail|取消|退款|退货|关闭)")
_UNDONE_FLAG = re.compile(r"cancel(?:l?ed)?|refund(?:ed)?|return(?:ed)?|取消|退款|退货")
_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?")
_SMALL_NUMBER = re.compile(r"-?\d{1,2}(?:[.,]\d{1,2})?", re.ASCII)
_NUMBER = re.compile(r"[-+]?\d[\d., ]*(?:[Ee][-+]?\d+)?")
_SPREADSHEET_DAY = re.compile(r"(?:3[7-9]|4\d|5[0-3])\d{3}(?:[.,]\d+)?")
_YES = frozenset(["1", "1.0", "true", "t", "yes", "y", "是"])
_NO = frozenset(["0", "0.0", "-1", "false", "f", "no", "n", "否"])
_FLAG_PREFIX = re.compile(r"^(?:is|has|was|did|是否|已)")
# The headings of a training set's column that says whether what was shown was chosen.
_OUTCOMES = ("label", "target", "clk", "y", "标签")
_OF_THE_ITEM = frozenset("avg average mean total num helpful stock imdb age content seller shop store".split())
_NO_FLAGS = ("order", "open", "detail", "up", "down")
_OTHER_FLAGS = {"hate": "dislike", "forward": "repost", "recommended": "like", "votedup": "like"}


@dataclass
class Layout:
    """What a log's rows mean, beyond the columns that have a role.

    `flags` gives the action of each column of yes and no, the most telling first. `clock` is a column of times of
    day beside one of dates. `value_means` is the action of a value, where its heading says. `is_of_dislikes` if the
    file has no actions, and its name says so.
    """

    flags: dict[int, str] = field(default_factory=dict)
    statuses: list[int] = field(default_factory=list)
    clock: int | None = None
    value_means: str = ""
    is_of_dislikes: bool = False

    def action(self, cells: Sequence[Any], stated: str, value: float | None) -> str:
        """The action of a row with an item; nothing where neither the row nor its flags say."""
        if action_of(stated) in UNDOING:
            return stated
        if value is not None and value < 0 and (action_of(stated) if stated else self.value_means) == "purchase":
            return RETURN
        if self.statuses and any(_UNDONE.match(str(cells[at]).lower()) for at in self.statuses):
            return VOID
        is_rating = value is not None and self.value_means == "rate"
        for at, action in self.flags.items():
            if str(cells[at]).lower() in _YES and (action == VOID or not is_rating):
                return action
        if self.is_of_dislikes and value is None:
            return "dislike"
        # A row that was not bought is still a click, but one that was not clicked or liked was only shown.
        offers_choice = any(action in ("click", "view", "like") for action in self.flags.values())
        return IMPRESSION if offers_choice and not stated and value is None else stated


def rating_bin(value: float) -> int:
    """A value as a whole number from -1 to one past the top rating."""
    return min(max(round(value), -1), TOP_RATING + 1)


def look_like_ratings(bins: Counter[int]) -> bool:
    """Ratings stay within 10 and lean high, where quantities lean low. Votes are 1 beside 0 or -1."""
    if bins.keys() <= {-1, 0, 1}:
        return bins.keys() != {1}
    high = sum(bins[rating] for rating in range(3, TOP_RATING + 1))
    return bins[TOP_RATING + 1] < 0.1 * bins.total() and high >= 0.3 * bins.total()


def find_layout(table: Table) -> Layout:
    """Give roles to the table's unused columns where they change what a row means."""
    layout, roles = Layout(), table.header.roles
    for role, action in (("rating", "rate"), ("quantity", "purchase")):
        if role in roles:
            roles["value"], layout.value_means = roles.pop(role), action
    _find_action(table)
    _find_time(table, layout)
    _find_flags(table, layout)
    _find_value(table, layout)
    if "action" not in roles and not layout.flags and "dislike" in map(action_of, heading_words(table.stem)):
        layout.is_of_dislikes = not any(action_of(word) == "like" for word in heading_words(table.stem))
    return layout


def _key(table: Table, at: int) -> str:
    return heading_key(table.header.names[at])


def _unused(table: Table) -> list[int]:
    used = set(table.header.roles.values())
    columns = [at for at, heading in enumerate(table.header.headings) if at not in used and heading.role != "ignore"]
    return [at for at in columns if table.first_values(at)]


def _share(table: Table, at: int, test: Callable[[str], object]) -> float:
    values = table.first_values(at)
    return sum(bool(test(value)) for value in values) / max(len(values), 1)


def _give(table: Table, role: str, at: int) -> None:
    table.header.roles[role] = at
    column = table.header.headings[at].name or at + 1
    table.notes.append(message("reading.column_found", column=column, role=role))


def _find_action(table: Table) -> None:
    roles = table.header.roles
    if "action" in table.options.column:
        return

    def known(at: int) -> float:
        return _share(table, at, lambda value: len(value) < 50 and action_of(value, has_item=False) in WEIGHTS)

    if "action" not in roles and "value" in roles and known(roles["value"]) > 0.5:
        _give(table, "action", roles.pop("value"))
    if "action" in roles and known(roles["action"]):
        return
    few = [at for at in _unused(table) if len(set(table.first_values(at))) <= MOST_ACTIONS]
    few = [at for at in few if not _PLACE_HEADING.search(_key(table, at))]
    named = [at for at in few if re.search(_ACTION_WORDS, _key(table, at))]
    candidates = [at for at in named if known(at)] or [at for at in few if known(at) > 0.8]
    if "action" not in roles:
        headed = [at for at in named if _ACTION_HEADING.fullmatch(_key(table, at))]
        candidates = candidates or [at for at in headed if _share(table, at, re.compile(r"\D{2,30}").fullmatch) == 1]
    if candidates:
        _give(table, "action", max(candidates, key=known))


def _find_time(table: Table, layout: Layout) -> None:
    roles = table.header.roles
    if "time" in roles and _share(table, roles["time"], _CLOCK.fullmatch) > 0.5:
        if dates := [at for at in _unused(table) if _holds_times(table, at)]:
            layout.clock = roles["time#clock"] = roles["time"]
            roles["time"] = dates[0]
    elif "time" not in roles and "time" not in table.options.column:
        for at in [at for at in _unused(table) if _holds_times(table, at)][:1]:
            _give(table, "time", at)
    if "time" in roles and layout.clock is None and not any(":" in one for one in table.first_values(roles["time"])):
        clocks = [at for at in _unused(table) if _share(table, at, _CLOCK.fullmatch) == 1]
        for at in [at for at in clocks if re.search("clock|timeofday|hour|时刻", _key(table, at))][:1]:
            layout.clock = roles["time#clock"] = at


def _holds_times(table: Table, at: int) -> bool:
    """Digits alone may be ids, so they need a heading that speaks of time, or none."""
    heading = _key(table, at)
    if _NOT_THE_TIME.search(heading):
        return False
    if _share(table, at, is_time) < 0.9:
        return bool(_TIME_HEADING.search(heading)) and _share(table, at, _SPREADSHEET_DAY.fullmatch) == 1
    is_unnamed = not table.header.headings[at].name
    return is_unnamed or bool(_TIME_HEADING.search(heading)) or _share(table, at, str.isdecimal) < 0.5


def _flag_action(heading: str) -> str | None:
    word = _FLAG_PREFIX.sub("", heading)
    if _UNDONE_FLAG.fullmatch(word):
        return VOID
    if heading in _NO_FLAGS:
        return None
    if heading in _OUTCOMES:
        return "click"
    action = _OTHER_FLAGS.get(word) or action_of(word or heading, has_item=False)
    return action if WEIGHTS.get(action) and action not in ("rate", "follow") else None


def _find_flags(table: Table, layout: Layout) -> None:
    roles = table.header.roles
    for at in _unused(table):
        action = _flag_action(_key(table, at))
        is_flag = action and _share(table, at, lambda value: value.lower() in _YES | _NO) == 1
        if action and is_flag and (action == VOID or ("action" not in roles and "action" not in table.options.column)):
            layout.flags[at] = action
        elif _STATUS_HEADING.fullmatch(_key(table, at)) and any(_UNDONE.match(one.lower()) for one in table.values(at)):
            layout.statuses.append(at)
    # What undoes a row counts first, then a dislike, then the strongest sign of interest.
    order = {VOID: -3.0, "dislike": -2.0}
    layout.flags = dict(sorted(layout.flags.items(), key=lambda flag: order.get(flag[1]) or -WEIGHTS[flag[1]]))
    if columns := [*layout.flags, *layout.statuses]:
        roles.update({f"action#{at}": at for at in columns})
        names = ", ".join(table.header.names[at] for at in columns)
        table.notes.append(message("reading.flags_found", columns=names))


def value_means(heading: str) -> str:
    """The action of a value under this folded heading, if the heading says."""
    return "rate" if _RATING_HEADING.search(heading) else "purchase" if _QUANTITY_HEADING.search(heading) else ""


def _find_value(table: Table, layout: Layout) -> None:
    roles = table.header.roles
    if "value" not in roles and "value" not in table.options.column:
        numeric = [at for at in _unused(table) if _share(table, at, _NUMBER.fullmatch) >= 0.5]
        if named := [at for at in numeric if _is_own_value(table, at)]:
            _give(table, "value", named[0])
        elif "action" not in roles:
            _find_unnamed_rating(table, [at for at in numeric if not table.header.headings[at].name], layout)
    if "value" in roles:
        layout.value_means = layout.value_means or value_means(_key(table, roles["value"]))


def _is_own_value(table: Table, at: int) -> bool:
    """Whether a column holds this user's rating or quantity, and not of a figure about the item."""
    name = table.header.names[at]
    if heading_key(name).endswith(("vote", "votes")) and not set(table.first_values(at)) <= {"1", "0", "-1"}:
        return False
    is_summary = _OF_THE_ITEM & set(map(singular, heading_words(name))) or re.search("平均|库存", name)
    return bool(value_means(heading_key(name))) and not is_summary


def _find_unnamed_rating(table: Table, columns: list[int], layout: Layout) -> None:
    for at in columns:
        if _share(table, at, _SMALL_NUMBER.fullmatch) < 1:
            continue
        bins = Counter(rating_bin(float(value.replace(",", "."))) for value in table.first_values(at))
        if not look_like_ratings(bins):
            raise InputError(message("reading.maybe_rating", origin=table.origin, number=at + 1))
        table.header.roles["value"], layout.value_means = at, "rate"
        table.notes.append(message("reading.rating_found", number=at + 1))
        return
