import datetime
import random

import pytest

from kgneo.language.phrases import aligned, all_words, bootstrap
from kgneo.trends import events
from kgneo.trends.clustering import METHODS
from kgneo.trends.themes import themes

THEMES = {
    "sport": "goal striker league referee stadium coach",
    "money": "shares bank inflation bond market profit",
    "health": "vaccine doctor fever clinic patient virus",
}


def titles(count=90):
    rng = random.Random(0)
    return [
        {"id": f"{name}{n}", "name": " ".join(rng.sample(words.split(), 3))}
        for n in range(count // 3)
        for name, words in THEMES.items()
    ]


@pytest.mark.parametrize(
    ("query", "clicked", "expected"),
    [
        ("省油的车有哪些", ["省油的车排行榜_汽车网"], "省油的车"),
        ("桂林 附近 好玩 景点", ["桂林景点大全，桂林景点推荐"], "桂林景点"),
        ("top ten quiet dishwashers", [], "quiet dishwashers"),
        ("的", [], None),
        ("", [], None),
    ],
)
def test_concept_needs_no_training(demo, query, clicked, expected):
    assert demo.concept(query, clicked).concept == expected


def test_a_concept_links_to_entities(demo):
    assert "zhang-yimou" in [one.id for one in demo.concept("张艺谋的电影有哪些").entities]


def test_alignment_and_bootstrapping():
    assert ("cheap", "red", "shoes") in aligned(all_words("cheap shoes"), all_words("buy cheap red shoes now"))
    things = [f"kind{n} lamps" for n in range(9)]
    queries = [f"best {one}" for one in things[:4]] + [f"{one} roundup" for one in things]
    assert bootstrap(list(map(all_words, queries))).extract(all_words("oak desks roundup")) == ("oak", "desks")


@pytest.mark.parametrize("method", ["default", "giant"])
def test_training_learns_a_sites_own_wording(graph, method):
    rng = random.Random(0)
    names = [" ".join(rng.sample(" ".join(THEMES.values()).split(), 2)) for _ in range(200)]
    rows = [{"query": f"{one} pronto", "titles": [f"all on {one} here"], "concept": one} for one in names]
    before = graph.evaluate("concept", labels=rows[160:]).counts["exact"]
    graph.train("concept", labels=rows[:160], method=method)
    assert before < 0.5 < 0.9 < graph.evaluate("concept", labels=rows[160:], method=method).counts["exact"]


def test_titles_form_topics_that_keep_their_ids(graph, cypher):
    graph.load(entities=titles())
    graph.build()
    for method in METHODS:
        found = graph.topics(method=method, count=None if method == "default" else 3)
        kinds = [[one.id.rstrip("0123456789") for one in topic.items] for topic in found]
        assert sum(max(map(own.count, own)) for own in kinds) >= (90 if method == "default" else 60)
    before = {topic.id: topic.items[0].id[:5] for topic in graph.topics()}
    assert len(before) == 3
    graph.load(entities=titles(120))
    graph.build()
    assert {topic.id: topic.items[0].id[:5] for topic in graph.topics()} == before
    assert [topic.items[0].id[:5] for topic in graph.topics("a fever")] == ["healt"]
    assert not graph.topics("pokemon go").results
    assert not graph.topics("saturday night fever soundtrack").results
    assert cypher("MATCH (:KgEntity)-[:KG_IN_TOPIC]->(:KgTopic) RETURN count(*)") == [[120]]


def test_titles_that_tell_nothing_are_grouped_by_their_values(graph):
    rng, genres = random.Random(0), ["western", "musical", "horror", "cartoon"]
    films = {f"film{n}": genres[n % 4] for n in range(120)}
    graph.load(
        entities=[{"id": one, "name": "".join(rng.sample("abcdefghijklmnopqrstuvwxyz", 7))} for one in films],
        triples=[{"head": one, "relation": "genre", "tail": genre} for one, genre in films.items()],
        events=[{"user": f"u{n % 9}", "item": one} for n, one in enumerate(films)],
    )
    graph.build()
    assert sorted(topic.name for topic in graph.topics()) == sorted(genres)
    found = graph.topics(count=4)
    assert sorted(topic.name.split(",")[0] for topic in found) == sorted(genres)
    assert all(len({films.get(one.id, one.id) for one in topic.items}) == 1 for topic in found)


def test_the_demos_topic_flares_and_fades(demo):
    trends = {concept: topic.trend for topic in demo.topics() for concept in topic.concepts}
    assert (trends["四大名著"], trends["刘慈欣科幻"]) == ("falling", "rising")
    assert "刘慈欣科幻" in demo.search("科幻", with_="topics").topics[0].concepts


def test_search_puts_this_years_notice_first_unless_the_old_year_is_named(graph):
    notices = [
        {"id": str(year), "name": f"{year}年江苏省高级职称评审通知", "published": f"{year}-05-01"}
        for year in (2021, 2024)
    ]
    asked = {"2021": ("江苏省高级职称", 200), "2024": ("江苏省高级职称", 12), "tax": ("个税退税", 5)}
    clicks = [
        {
            "user": f"u{n}",
            "item": item,
            "query": text,
            "time": datetime.datetime(2024 if item == "2024" else 2021, 6, 1 + n % 5),
        }
        for item, (text, count) in asked.items()
        for n in range(count)
    ]
    clicks.append({"user": "u1", "item": "2024", "query": "张三的私人电话", "time": datetime.datetime(2024, 6, 5)})
    graph.load(entities=[*notices, {"id": "tax", "name": "个税退税指南", "published": "2021-03-01"}], events=clicks)
    graph.build()
    assert [one.id for one in graph.search("江苏省高级职称")][:2] == ["2024", "2021"]
    assert graph.search("2021 江苏省高级职称")[0].id == "2021"
    assert not graph.topics("个税退税").results
    assert "张三" not in str(graph.topics().to_dict())


def test_rank_learns_from_clicks(graph):
    kinds = [f"widget{n}" for n in range(40)]
    named = [
        {"id": f"{one}{at}", "name": one + ending}
        for one in kinds
        for at, ending in enumerate((" case", " user manual pdf edition"))
    ]
    graph.load(
        entities=named, events=[{"user": f"u{n}", "item": f"{one}1", "query": one} for one in kinds for n in range(3)]
    )
    counts = graph.train("rank").counts
    assert counts["trained_ndcg"] > counts["untrained_ndcg"]


def test_events_are_mined_from_titles():
    told = {
        "1": "苹果公司收购皮克斯工作室 股价大涨",
        "2": "快讯：苹果公司收购皮克斯工作室",
        "3": "重庆的旅游景点",
        "4": "重庆的旅游景点大全",
    }
    assert [(one.name, one.trigger, set(one.items)) for one in events.of_titles(told)] == [
        ("苹果公司收购皮克斯工作室", "收购", {"1", "2"})
    ]


def named(names):
    return {name: [names[row] for row in rows] for name, rows in themes(names, names, [()] * len(names))}


def test_a_few_titles_give_one_topic_to_a_theme_in_their_own_script():
    stories = {
        "颱風": "逼近東部 警報解除 造成農損 路徑北移 豪雨成災",
        "棒球": "選手轉隊 開幕戰門票 教練請辭 投手受傷 決賽延長",
        "股市": "開盤大漲 量縮整理 外資賣超 創新高 融資增加",
    }
    found = named([f"【即時】{theme}{story} - 海灣新聞網" for theme, told in stories.items() for story in told.split()])
    assert {name: len(items) for name, items in found.items()} == dict.fromkeys(stories, 5)


def test_function_words_of_any_language_name_no_topic():
    names = [
        f"{start} {theme} {end}"
        for theme in ("Bitcoin", "Amazônia", "Copa do Mundo")
        for start, end in (("Tudo sobre", "para todos"), ("Uma vida de", "em casa"), ("Quem fala de", "com medo"))
    ]
    names += ["Receitas para o inverno", "Um dia de chuva", "Cartas de um viajante", "Viagem para o sul"]
    names += [f"{theme}: que fazer" for theme in ("Bitcoin", "Amazônia", "Copa do Mundo")]
    found = named(names)
    assert sorted(found) == ["Amazônia", "Bitcoin", "Copa do Mundo"]
    assert all(name in title for name, items in found.items() for title in items)
    assert named([]) == named(["Only one title"]) == {}
