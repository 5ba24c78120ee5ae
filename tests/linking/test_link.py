import pytest
from pytest import approx

from kgneo import InputError, NotFoundError, limits


@pytest.mark.parametrize(
    ("text", "entity"),
    [
        ("红楼梦是谁写的", "red-chamber"),
        ("红楼梦的导演", "red-chamber-series"),
        ("紅樓夢的作者", "red-chamber"),
        ("Michael Jordan machine learning", "jordan-scientist"),
        ("Michael Jordan bulls", "jordan-player"),
        ("叔本华", "schopenhauer"),
        ("dicaprio", "dicaprio"),
        ("ＩＮＡＲＲＩＴＵ", "inarritu"),
        ("brasilia", "brasilia"),
        ("小李子", "dicaprio"),
        ("Intersteller", "interstellar"),
        ("kate  winslett", "winslet"),
        ("apple pie", "apple-fruit"),
    ],
)
def test_links(demo, text, entity):
    assert entity in [one.id for one in demo.link(text)]


def test_coherence_settles_two_ambiguous_mentions(demo):
    text = "when did Steve leave apple"
    links = {one.id: one for one in demo.link(text)}
    assert set(links) == {"jobs", "apple"}
    for one in links.values():
        assert text[one.start : one.end] == one.mention
        assert {reason.kind: reason.value for reason in one.reasons}["coherence"] > 0
        for candidate in (one, *one.runners_up):
            assert sum(reason.value for reason in candidate.reasons) == approx(candidate.score)
    assert "wozniak" in [one.id for one in links["jobs"].runners_up]
    assert "apple-fruit" in [one.id for one in links["apple"].runners_up]


@pytest.mark.parametrize("text", ["how to boil an egg", "今天天气怎么样", "", "  ", "*", "the of and"])
def test_nothing_is_linked_when_nothing_fits(demo, text):
    assert not demo.link(text).results


def test_a_given_mention(demo):
    assert [one.id for one in demo.link("Michael Jordan machine learning", "michael jordan")] == ["jordan-scientist"]
    with pytest.raises(InputError, match="not in the text"):
        demo.link("Inception", "Titanic")


def test_the_filter_comes_before_the_choice(demo):
    assert demo.link("红楼梦是谁写的", type="series")[0].id == "red-chamber-series"


def test_a_long_query_is_refused_and_one_at_the_limit_is_answered(demo):
    with pytest.raises(InputError, match="limit is 1,000"):
        demo.search("x" * (limits.QUERY_LENGTH + 1))
    for words in ("Tom Hardy, China and apple in London; ", "红楼梦和西游记在北京的英雄"):
        assert demo.search((words * 100)[: limits.QUERY_LENGTH]).links


def test_an_entity_is_given_by_id_name_or_short_form(demo):
    assert demo.show("nolan").notes == demo.show("Christopher Nolan").notes == []
    assert "for Kate Winslet" in demo.show("Winslett").notes[0]
    assert "Others of that name" in demo.show("红楼梦").notes[0]
    with pytest.raises(NotFoundError, match="No entity"):
        demo.show("Zzyzx")


def films(graph, **condition):
    return {one.id for one in graph.search("film", k=100, **condition)} - {"Film"}


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["director=Nolan", "year>=2010"], {"inception", "interstellar", "dunkirk"}),
        (["导演=诺兰", "year<2008"], {"memento"}),
        (["Director = James Cameron|Ang Lee", "runtime>125"], {"titanic", "avatar", "life-of-pi"}),
        (["director=Nolan", "genre!=thriller|sci-fi"], {"dunkirk"}),
        (["year=1997"], {"titanic"}),
    ],
)
def test_where(demo, where, expected):
    assert films(demo, type="Film", where=where) == expected


def test_where_on_dates(demo):
    def actors(*where):
        return {one.id for one in demo.search("actor", k=100, type="person", where=where)}

    assert actors("born>=1974-11-11", "born<1976") == {"dicaprio"} | actors("born=1975-10")
    assert actors("born=1956") == {"hanks"}


def test_a_type_takes_in_its_subtypes_and_isa_members(demo):
    assert {one.id for one in demo.search("红楼梦", type="作品", k=2)} == {"red-chamber", "red-chamber-series"}
    assert {one.id for one in demo.search("country", type="BRIC")} == {"china", "india", "brazil", "russia"}


def test_the_filter_comes_before_the_top_k(graph):
    graph.load(entities=[{"id": f"w{at}", "name": "widget" + " extra" * (at == 999), "size": at} for at in range(1000)])
    assert [one.id for one in graph.search("widget", k=1, where="size>998")] == ["w999"]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"type": "Flim"}, "no type 'Flim'. The nearest are: Film"),
        ({"where": "directer=Nolan"}, "director"),
        ({"where": "director"}, "RELATION OP VALUE"),
        ({"where": "year>recent"}, "needs a number or a date"),
        ({"where": "born>03/04/1970"}, "YYYY-MM-DD"),
        ({"where": "director=Zzyzx"}, "No entity"),
    ],
)
def test_a_bad_filter_is_explained(demo, condition, message):
    with pytest.raises(InputError, match=message):
        demo.search("film", **condition)


def test_a_whole_word_of_one_name_is_no_abbreviation_of_another(graph):
    graph.load(entities=[{"id": name} for name in ("长城越野汽车", "长长的城墙", "北京外国语大学")])
    assert [graph.link(text)[0].id for text in ("长城", "北外")] == ["长城越野汽车", "北京外国语大学"]
