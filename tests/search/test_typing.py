"""Search and completion for queries as people type them."""

import pytest

import kgneo

PRODUCTS = {
    "85123A": "White hanging heart T-light holder",
    "p1": "Spaceboy lunch box",
    "p2": "Union flag doormat",
    "p3": "Door hanger",
    "p4": "Table mat",
    "p5": "Christmas gift bag",
    "p6": "Jumbo bag",
    "p7": "Bunting, spotty",
    "p8": "Party bunting",
    "p9": "Paisley bunting",
    "300": "Oak stool",
    "film": "300",
    "book": "红楼梦",
    "tomato": "新鲜西红柿",
    "page": "Plate tectonics",
}


def ids(results):
    return [result.id for result in results]


def test_a_shop_is_searched_as_shoppers_type(graph):
    events = [
        {"user": f"u{n}", "item": item} for item, count in (("p8", 9), ("p9", 4), ("p7", 1)) for n in range(count)
    ]
    events += [{"user": f"u{n}", "item": "page", "query": "汶川地震原因"} for n in range(3)]
    events += [{"user": f"u{n}", "item": "page", "query": "汶川的张三"} for n in range(2)]
    graph.load(entities=[{"id": code, "name": name} for code, name in PRODUCTS.items()], events=events)
    graph.build()
    searches = {
        "lunchbox": "p1",
        "door mats": "p2",
        "xmas bags": "p5",
        "tealights": "85123A",
        "85123a": "85123A",
        "hongloumeng": "book",
        "xi hong shi": "tomato",
        "汶川地震": "page",
    }
    for text, expected in searches.items():
        first = graph.search(text)[0]
        assert (text, first.id) == (text, expected)
        assert first.score == pytest.approx(sum(reason.value for reason in first.reasons))
    assert ids(graph.search("300")) == ["film", "300"]
    assert not graph.search("汶川旅游").results

    assert ids(graph.complete("bunt")) == ["p8", "p9", "p7"]
    for text, expected in {
        "lunchb": "p1",
        "door ma": "p2",
        "honglou": "book",
        "红柿": "tomato",
        "bag gi": "p5",
    }.items():
        assert ids(graph.complete(text)) == [expected]
    assert graph.complete("汶川").queries == ["汶川地震原因"]
    for text in ("c++", "a/b", "*", '"', "1.5 OR", "\\"):
        assert not graph.complete(text).results

    assert "85123A" not in ids(graph.search("votive"))
    graph.synonyms(add=["votive, t-light", "番茄，西红柿"])
    assert (graph.search("votives")[0].id, graph.search("番茄")[0].id) == ("85123A", "tomato")
    assert ids(graph.synonyms(remove="Votive")) == ["番茄"]
    assert "85123A" not in ids(graph.search("votive"))
    for bad in ({"add": "sofa"}, {"remove": "sofa"}):
        with pytest.raises(kgneo.KgneoError, match="sofa"):
            graph.synonyms(**bad)


def test_a_new_article_is_similar_to_others_by_its_text(graph):
    titles = {"a": "Volcano erupts in Iceland", "b": "Tennis final goes to five sets", "c": "Bank raises rates"}
    graph.load(entities=[{"id": article, "name": title} for article, title in titles.items()])
    graph.load(entities=[{"id": "new", "name": "Flights stop as the volcano spreads ash"}])
    assert ids(graph.similar("new")) == ["a"]
