"""`critique`: from a picked item and a remark on it, the conditions for the next list."""

import datetime
import re
from dataclasses import replace

from kgneo.errors import InputError
from kgneo.ingest.values import Spelling
from kgneo.language.fold import key, language, words
from kgneo.language.messages import message
from kgneo.language.words import stem
from kgneo.linking.resolve import resolve
from kgneo.plans.around import card_of
from kgneo.plans.selection import CONDITION, Selection, select
from kgneo.recommend.recommend import recommend
from kgneo.recommend.request import Request, typed_language
from kgneo.results import Card, Critique
from kgneo.store.connection import Store
from kgneo.store.relations import relations

# The limit on the facts that are read of the picked item.
CARD_FACTS = 50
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


def _values(card: Card) -> dict[str, list[tuple[str, str]]]:
    """Each relation or attribute of the item, as the filter writes it, with its values as (id, name)."""
    values: dict[str, list[tuple[str, str]]] = {}
    for name, stored in card.attributes.items():
        listed = stored if isinstance(stored, list) else [stored]
        texts = [value.isoformat() if isinstance(value, datetime.date) else str(value) for value in listed]
        values[name] = [(text, text) for text in texts]
    for fact in card.facts:
        if fact.head == card.id:
            values.setdefault(fact.relation, []).append((fact.tail, fact.tail_name))
        else:
            values.setdefault(f"^{fact.relation}", []).append((fact.head, fact.head_name))
    return values


def _parse(store: Store, remark: str, properties: list[str]) -> tuple[str, str] | None:
    """Which of the item's properties a remark is about, and the operator that it asks for."""
    text = remark.strip(" .。!！")
    wordings = {name: relations(store).keys(name.removeprefix("^")) for name in properties}
    if comparative := _COMPARATIVES.get(key(text).removesuffix("的")):
        operator, usual_names = comparative
        meant = [name for usual in usual_names.split() for name in properties if usual in wordings[name]]
        return (meant[0], operator) if meant else None
    for operator, form in _FORMS:
        if match := form.fullmatch(text):
            asked = key(next(filter(None, match.groups())).removesuffix("的"))
            root = _ROLES.get(asked.removesuffix("s"), stem(asked))
            meant = [name for name in properties if asked in wordings[name]] or [
                name for name in properties if root in map(stem, words(relations(store).name(name.removeprefix("^"))))
            ]
            return (meant[0], operator) if meant else None
    return None


def condition(store: Store, card: Card, remark: str) -> str:
    """A remark on an item as a condition for --where."""
    if CONDITION.fullmatch(remark):
        return remark
    values = _values(card)
    if (parsed := _parse(store, remark, list(values))) is None:
        names = ", ".join(relations(store).name(name.removeprefix("^"), language(remark)) for name in values)
        known = names or message("recommend.nothing")
        raise InputError(message("recommend.unclear_remark", remark=remark, item=card.name, known=known))
    name, operator = parsed
    if operator in ("=", "!="):
        return name + operator + "|".join(value for value, _ in values[name])
    amounts = [(amount, text) for _, text in values[name] if not isinstance(amount := Spelling().parse(text), str)]
    if not amounts:
        raise InputError(message("recommend.not_comparable", remark=remark, name=name, item=card.name))
    extreme = max if operator == ">" else min
    _, bound = extreme(amounts, key=lambda pair: pair[0])
    return name + operator + bound


def merged(earlier: list[str], new: str) -> list[str]:
    """A new condition replaces those on the same property, but exclusions add up, and so do two ends of a range."""

    def property_and_sign(text: str) -> tuple[str, str]:
        match = CONDITION.fullmatch(text)
        return (key(match[1]), match[2][:1]) if match else (text, "")

    def stays(old: str) -> bool:
        (old_name, old_sign), (name, sign) = property_and_sign(old), property_and_sign(new)
        return old != new and (old_name != name or (old_sign, sign) in (("!", "!"), ("<", ">"), (">", "<")))

    return [*filter(stays, earlier), new]


def critique(
    store: Store, entity: str, remarks: list[str], request: Request, k: int, types: list[str], where: list[str]
) -> Critique:
    notes: list[str] = []
    named = resolve(store, entity, notes)
    picked = card_of(store, named, CARD_FACTS, Selection(), language(named.entity.id))
    for remark in remarks:
        before, where = where, merged(where, condition(store, picked, remark))
        notes += [message("recommend.replaces", new=where[-1], old=old) for old in before if old not in where]
    request = replace(request, like=[picked.id], language=request.language or typed_language(entity + "".join(remarks)))
    listed = recommend(store, request, k, select(store, types, where))
    skip = list(dict.fromkeys([*request.skip, picked.id]))
    return Critique(listed.results, listed.fallback, listed.drop, None, where, skip, notes=notes + listed.notes)
