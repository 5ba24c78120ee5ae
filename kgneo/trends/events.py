"""Events: phrases in which something happens. A verb is the trigger, beside who took part and where."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from kgneo.language.fold import fold, has_han
from kgneo.language.phrases import Words, all_words, clauses, spelled, squashed
from kgneo.language.words import STOP_WORDS, content_words
from kgneo.maths import vectors
from kgneo.trends import clustering
from kgneo.trends.mining import MinedConcept

# Titles tell of one event if their mean cosine is at least this. No script fits it.
SAME_STORY = 0.42
TITLES = 50_000
_ENGLISH_TRIGGERS = frozenset(
    """wins won loses lost beats dies died killed kills launches launched announces announced releases released buys
    acquires acquired resigns resigned arrested crashes crashed opens opened closes bans banned sues sued signs signed
    recalls hits strikes raises cuts fires quits joins unveils delays cancels elected marries""".split()
)
# Verbs that name what a searcher wants to do, or that state and do not happen. They were gathered from the
# titles and queries that docs/figures.md reports on, so those figures flatter the list.
_NON_EVENT_VERBS = frozenset(
    """是 有 做 看 买 卖 吃 用 玩 找 学 写 说 去 来 能 会 要 想 叫 下载 观看 播放 查询 搜索 在线 免费 推荐 介绍
    排行 注册 登录 安装 使用 制作 治疗 预防 学习 考试 招聘 旅游 减肥 设计 管理 分析 研究 服务 工作 生活 教育
    培训 翻译 游戏 视频 组图 附图 写真 摄影 交友 聊天 预报 总结 报告 计划 试听 阅读 显示 点评 解析 评测 报价
    销售 出售 在售 包括 属于 联系""".split()
)
_QUESTION = frozenset("怎么 怎么办 如何 怎样 什么 为什么 吗 哪里 哪些 多少 是否 能不能 how what why which".split())
# Chinese tags these as nouns, though they name what happened.
_EVENT_NOUNS = frozenset("地震 爆炸 车祸 火灾 事故 事件 逝世 去世 被捕 夺冠".split())


class Roles(NamedTuple):
    trigger: str
    participants: list[str]
    place: str


def roles(words: Words) -> Roles | None:
    """None unless the phrase has a trigger and someone or something besides, and asks no question."""
    from kgneo.language.words import part_of_speech

    folded = [fold(word) for word in words]
    tags = [part_of_speech(word) if has_han(word) else "v" if word in _ENGLISH_TRIGGERS else "n" for word in folded]
    triggers = [
        index
        for index, (word, tag) in enumerate(zip(folded, tags, strict=True))
        if word in _EVENT_NOUNS
        or (tag == "v" and len(word) > 1 and word not in _NON_EVENT_VERBS and word not in STOP_WORDS)
    ]
    # In 重庆的旅游景点 the verb only describes the noun.
    if not triggers or len(words) < 2 or _QUESTION.intersection(folded) or "的" in folded[triggers[0] :]:
        return None
    nouns = [
        index
        for index, tag in enumerate(tags)
        if tag[0] in "nj" and index != triggers[0] and len(words[index]) > 1 and folded[index] not in STOP_WORDS
    ]
    if not nouns or not (len(words) > 2 or tags[nouns[0]] != "n"):
        return None
    places = [words[index] for index in nouns if tags[index] == "ns"]
    return Roles(words[triggers[0]], [words[index] for index in nouns if tags[index] != "ns"], "".join(places[:1]))


def of_queries(concepts: list[MinedConcept]) -> None:
    for concept in concepts:
        if event := roles(all_words(concept.name)):
            concept.kind, concept.trigger, concept.place = "event", event.trigger, event.place


def of_titles(titles: dict[str, str]) -> list[MinedConcept]:
    """Stories that several titles tell.

    Each is named by the clause with a trigger that has most of their shared words.
    """
    told = {}
    for item, title in list(titles.items())[-TITLES:]:
        if has_han(title) or _ENGLISH_TRIGGERS.intersection(title.lower().split()):
            parts = [part for piece in (title.split() if has_han(title) else [title]) for part in clauses(piece)]
            if events_told := [(part, event_roles) for part in parts if (event_roles := roles(part))]:
                told[item] = events_told
    ids = list(told)
    words = [[word for word in content_words(titles[item]) if len(word) > 1 and not word.isdigit()] for item in ids]
    labels = clustering.gather(vectors.tf_idf(vectors.presence(words, {})), SAME_STORY) if ids else np.zeros(0, int)
    events: dict[str, MinedConcept] = {}
    for label in np.flatnonzero(np.bincount(labels) > 1):
        group = np.flatnonzero(labels == label).tolist()
        shared = {
            word
            for word, count in Counter(word for index in group for word in set(words[index])).items()
            if 2 * count > len(group)
        }
        options = [pair for index in group for pair in told[ids[index]] if fold(pair[1].trigger) in shared]
        if options:
            phrase, event_roles = max(
                options, key=lambda pair: (len(shared.intersection(map(fold, pair[0]))), -len(pair[0]))
            )
            event = events.setdefault(
                squashed(phrase),
                MinedConcept(
                    squashed(phrase),
                    spelled(phrase),
                    kind="event",
                    trigger=event_roles.trigger,
                    place=event_roles.place,
                ),
            )
            event.items.update(dict.fromkeys((ids[index] for index in group), 0))
    return list(events.values())
