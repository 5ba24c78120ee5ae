"""Terms as reasons, in Chinese or English."""

from collections.abc import Iterable, Mapping, Sequence

from kgneo.language.wording import sentence
from kgneo.recommend.catalogue import LINK, TAG, WORDS
from kgneo.recommend.terms import Term
from kgneo.results import Fact, Reason, Result
from kgneo.store.neighbourhood import Slot
from kgneo.store.relations import Relations

_TEXTS = {
    "behaviour": ("people who liked {source} like it too", "喜欢《{source}》的人也喜欢它"),
    "order": ("people often choose it after {source}", "人们常在《{source}》之后选择它"),
    "dislike": ("it is like {source}, which you disliked", "与你不喜欢的《{source}》相似"),
    "dislikes": ("it is like what you disliked", "与你不喜欢的条目相似"),
    "unlike": ("it is unlike {source}, which you disliked", "与你不喜欢的《{source}》不同"),
    "similar": ("it is close to {source}", "与《{source}》相近"),
    "popularity": ("its popularity", "受欢迎的程度"),
    "recency": ("how hot it is now", "近期的热度"),
    "other facts": ("other facts that it shares with your items", "与你的条目共有的其他事实"),
    "taste": ("its facts suit people with your taste", "它的特点符合与你口味相近的人"),
    "across": ("people with your taste in other things like it", "在其他领域与你口味相近的人喜欢它"),
    "diversity": ("it is like one higher in the list", "与排在前面的条目相似"),
    "rest": ("the rest of your history", "你的其他记录"),
    "walk": ("a walk from your likes reaches it", "从你喜欢的条目出发能走到它"),
    "factors": ("it suits your factors", "符合你的隐含偏好"),
    "facts": ("it is well connected", "关联的事实较多"),
}
_SAME = {
    WORDS: ("its name has “{value}”, like {source}", "名称和《{source}》一样含有“{value}”"),
    TAG: ("people search for it as “{value}”, like {source}", "和《{source}》一样被搜索为“{value}”"),
    "kind": ("same kind as {source}: {value}", "与《{source}》同属{value}"),
    "": ("same {name} as {source}: {value}", "与《{source}》的{name}相同：{value}"),
}
# What a relation's value is called after "same".
_ROLES = {"starring": "star", "directed by": "director", "written by": "writer", "produced by": "producer"}
_ROLES |= {"directed": "director", "acted in": "actor", "wrote": "writer", "based on": "source"}


def mentioned(lists: Iterable[Sequence[Term]], history: Sequence[str]) -> set[str]:
    """The ids whose names the reasons need."""
    terms = [term for own in lists for term in own]
    values = {term.shared[1] for term in terms if term.shared and term.shared[0][0] in "<>"}
    return values | {history[term.source] for term in terms if term.source >= 0}


class Wording:
    def __init__(self, relations: Relations, names: Mapping[str, str], language: str) -> None:
        self._relations, self._names, self._language = relations, names, language

    def _named(self, one: str) -> tuple[str, str]:
        return one, self._names.get(one, one)

    def result(self, item: str, terms: Sequence[Term], history: Sequence[str]) -> Result:
        """Facts come first, since they say most to a person; then the rest by size."""
        ordered = sorted(terms, key=lambda term: (term.kind != "fact", term.kind != "fact" and -term.value))
        reasons = [self._reason(item, term, history[term.source] if term.source >= 0 else "") for term in ordered]
        return Result(*self._named(item), sum(one.value for one in reasons), reasons)

    def _reason(self, item: str, term: Term, source: str) -> Reason:
        chinese, words = self._language == "zh", {"source": self._named(source)[1]}
        if term.shared is None:
            return Reason(term.kind, _TEXTS[term.kind][chinese].format(**words), term.value)
        (mark, relation), value = (term.shared[0][0], term.shared[0][1:]), term.shared[1]
        facts: list[Fact] = []
        if mark == LINK:
            head, tail = map(self._named, value.split("\0"))
            facts = [self._relations.fact(head, Slot(relation), tail, self._language)]
            text = sentence(facts[0], self._language)
        elif mark in "<>" and value in (item, source):
            holder = self._named(source if value == item else item)
            facts = [self._relations.fact(holder, Slot(relation, mark == "<"), self._named(value), self._language)]
            text = sentence(facts[0], self._language)
        else:
            if mark in "<>":
                slot, far = Slot(relation, mark == "<"), self._named(value)
                facts = [self._relations.fact(self._named(one), slot, far, self._language) for one in (item, source)]
            name = self._relations.name(relation, self._language) if relation else ""
            shown = self._named(value)[1] if mark in "<>" else value
            form = "kind" if mark == ">" and self._relations.is_isa(relation) else term.shared[0]
            text = _SAME.get(form, _SAME[""])[chinese].format(name=_ROLES.get(name, name), value=shown, **words)
        if term.kind == "dislike":
            text += "（你不喜欢它）" if chinese else " (which you disliked)"
        return Reason(term.kind, text, term.value, facts)
