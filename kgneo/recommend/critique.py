"""`critique`: from a picked item and a remark on it, the conditions for the next list."""

import datetime
import re

from kgneo.errors import InputError
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key, language, words
from kgneo.language.words import stem
from kgneo.linking.resolve import resolve
from kgneo.plans.around import card_of
from kgneo.plans.selection import CONDITION, Selection, select
from kgneo.recommend.recommend import Request, recommend
from kgneo.results import Card, Critique
from kgneo.store.connection import Store
from kgneo.store.relations import relations

_TIME = "year releaseyear released releasedate published date 年份 上映年份 上映时间 出版年份 发布时间 日期"
_LENGTH = "runtime duration length pages episodes chapters 片长 时长 页数 集数"
_PRICE = "price cost 价格 售价"
# A comparative: its sign, and the usual names of what it compares.
_COMPARATIVES = {
    **dict.fromkeys(("newer", "morerecent", "later", "更新", "新一点", "新一些", "较新", "更近"), (">", _TIME)),
    **dict.fromkeys(("older", "earlier", "更早", "更老", "老一点", "早一点", "旧一点"), ("<", _TIME)),
    **dict.fromkeys(("longer", "更长", "长一点"), (">", _LENGTH)),
    **dict.fromkeys(("shorter", "更短", "短一点"), ("<", _LENGTH)),
    **dict.fromkeys(("cheaper", "lessexpensive", "更便宜", "便宜一点", "便宜点"), ("<", _PRICE)),
    **dict.fromkeys(("dearer", "moreexpensive", "更贵", "贵一点"), (">", _PRICE)),
}
_FORMS = [
    (sign, re.compile(pattern, re.IGNORECASE))
    for sign, pattern in (
        (
            "!=",
            r"(?:not (?:this|that|the same)|(?:a )?different|another|other) (.+)"
            r"|(?:不要[这那]一?[个位种些]?|换一?[个位种]?|不同的?|别的|其他)(.+)",
        ),
        ("=", r"(?:the )?same (.+)|(?:同一[个位种]?|相同的?|同样的?)(.+)|(.+?)相同"),
        (">", r"(?:more|higher|greater|larger) (.+)|(.+?)(?:更[高多大]|[高多大]一点)"),
        ("<", r"(?:less|fewer|lower|smaller) (.+)|(.+?)(?:更[低少小]|[低少小]一点)"),
    )
]
_ROLES = {"director": "direct", "star": "star", "actor": "star", "writer": "written", "producer": "produc"}


def _values(found: Card) -> dict[str, list[tuple[str, str]]]:
    """Each relation or attribute of the item, with its values as (id, name)."""
    values: dict[str, list[tuple[str, str]]] = {}
    for name, own in found.attributes.items():
        texts = (
            one.isoformat() if isinstance(one, datetime.date) else str(one)
            for one in (own if isinstance(own, list) else [own])
        )
        values[name] = [(one, one) for one in texts]
    for fact in found.facts:
        forward = fact.head == found.id
        far = (fact.tail, fact.tail_name) if forward else (fact.head, fact.head_name)
        values.setdefault("^" * (not forward) + fact.relation, []).append(far)
    return values


def condition(store: Store, found: Card, remark: str) -> str:
    """A remark as a condition for --where."""
    if CONDITION.fullmatch(remark):
        return remark
    values, text = _values(found), remark.strip(" .。!！")
    wordings = {name: relations(store).keys(name.removeprefix("^")) for name in values}
    if comparative := _COMPARATIVES.get(key(text).removesuffix("的")):
        sign, meant = (
            comparative[0],
            [name for usual in comparative[1].split() for name in values if usual in wordings[name]],
        )
    else:
        matches = ((sign, match) for sign, form in _FORMS if (match := form.fullmatch(text)))
        sign, match = next(matches, ("", None))
        asked = next(filter(None, match.groups())).removesuffix("的") if match else "\0"
        root = _ROLES.get(key(asked).removesuffix("s"), stem(key(asked)))
        meant = [name for name in values if key(asked) in wordings[name]]
        meant = meant or [
            name for name in values if root in map(stem, words(relations(store).name(name.removeprefix("^"))))
        ]
    if not meant:
        known = (
            ", ".join(relations(store).name(name.removeprefix("^"), language(remark)) for name in values) or "nothing"
        )
        raise InputError(
            f"Cannot apply {remark!r} to {found.name}. Say newer, shorter, cheaper, 'not this X', 'same X', "
            f"'more X' or 'less X', where X is one of: {known}."
        )
    if sign in ("=", "!="):
        return meant[0] + sign + "|".join(one for one, _ in values[meant[0]])
    amounts = [(amount, name) for _, name in values[meant[0]] if not isinstance(amount := Spelling().parse(name), str)]
    if not amounts:
        raise InputError(f"Cannot apply {remark!r}: the {meant[0]} of {found.name} is not a number or a date.")
    return meant[0] + sign + (max if sign == ">" else min)(amounts, key=lambda pair: pair[0])[1]


def merged(earlier: list[str], new: str) -> list[str]:
    """A new condition replaces those on the same property, but exclusions add up, and so do two ends of a range."""

    def parts(text: str) -> tuple[str, str]:
        found = CONDITION.fullmatch(text)
        return (key(found[1]), found[2]) if found else (text, "")

    name, sign = parts(new)
    agreeing = {"!": "!", "<": ">", ">": "<"}.get(sign[:1])
    return [one for one in earlier if one != new and (parts(one)[0] != name or parts(one)[1][:1] == agreeing)] + [new]


def critique(
    store: Store, entity: str, remarks: list[str], request: Request, k: int, types: list[str], where: list[str]
) -> Critique:
    notes: list[str] = []
    named = resolve(store, entity, notes)
    picked = card_of(store, named, 50, Selection(), language(named.entity.id))
    for remark in remarks:
        before, where = where, merged(where, condition(store, picked, remark))
        notes += [f"{where[-1]} replaces {one}." for one in before if one not in where]
    request.like, request.language = (
        [picked.id],
        request.language or ("zh" if language(entity + "".join(remarks)) == "zh" else None),
    )
    found = recommend(store, request, k, select(store, types, where))
    skip = list(dict.fromkeys([*request.skip, picked.id]))
    return Critique(found.results, found.fallback, found.drop, None, where, skip, notes=notes + found.notes)
