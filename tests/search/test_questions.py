"""Whole questions: each gets the right values, or no answer and the reason."""

import pytest

SILENT = None


def answered(graph, text):
    answer = graph.search(text).answer
    return answer and {str(getattr(value, "name", value)) for value in answer.values}


def check(graph, expected):
    wanted = {text: values and set(values.split("|")) - {"-"} for text, values in expected.items()}
    assert {text: answered(graph, text) for text in expected} == wanted


def test_questions_on_the_demo(demo):
    check(
        demo,
        {
            "who made Inception": "Christopher Nolan",
            "盗梦空间是谁拍的": "克里斯托弗·诺兰",
            "movies released in 1999": "The Matrix",
            "where was the director of Inception born": "London",
            "what else did the director of Titanic direct": "Avatar",
            "films by Nolan or Cameron without DiCaprio after 2009": "Interstellar|Dunkirk",
            "how many films did Nolan direct": "5",
            "诺兰导演了几部电影": "5",
            "who directed more than two films": "Christopher Nolan",
            "哪部电影最长": "泰坦尼克号",
            "which is older, Titanic or Avatar": "Titanic",
            "films longer than Interstellar": "Titanic",
            "did Cameron direct Avatar": "True",
            "阿凡达是诺兰导演的吗": "False",
            "which films did Nolan direct in the 1980s": "-",
            "曹雪芹的妻子是谁": SILENT,
            "what is Nolan's favourite film": SILENT,
            "who directed Inception: The Cobol Job": SILENT,
            "why did Nolan direct Inception": SILENT,
        },
    )


def test_a_negation_is_the_complement_within_the_kind(demo):
    others = answered(demo, "films not directed by Nolan")
    assert others | answered(demo, "films directed by Nolan") == answered(demo, "list all films")
    assert len(others) == 11


def test_an_answer_says_how_it_was_understood(demo, cypher):
    answer = demo.search("where was the director of Inception born").answer
    assert answer.text == "The birthplace of the director of Inception is London."
    assert [fact.relation for fact in answer.facts] == ["director", "birthplace"]
    assert demo.query(answer.plan).answer.values == answer.values
    assert cypher(answer.cypher) == [[1, [["london", "London"]]]]
    assert demo.search("红楼梦是谁写的").answer.text == "红楼梦的作者是曹雪芹。"
    assert "graph" in demo.search("did Cameron direct Inception").answer.text


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("曹雪芹的妻子是谁", ["妻子"]),
        ("what is Nolan's favourite film", ["favourite"]),
        ("who directed Jaws", ["Jaws"]),
    ],
)
def test_no_answer_comes_with_its_words_and_with_questions_that_have_one(demo, text, unused):
    declined = demo.search(text).unanswered
    assert (declined.cause, declined.unused) == ("unused_words", unused)
    assert unused[0] in declined.why
    assert 0 < len(declined.near) <= 3
    assert all(answered(demo, question) for question in declined.near)


def test_a_name_or_keywords_are_no_question(demo):
    assert [demo.search(text).unanswered for text in ("Inception", "wormhole voyage", "红楼梦")] == [None] * 3


def test_the_command_marks_loose_matches(demo, run):
    printed = run("search", "who is Nolan's wife").stdout
    assert printed.startswith("No answer. These words could not be used: wife.")
    assert printed.index("The graph can answer") < printed.index("Loose matches") < printed.index("the query names it")


def test_direction(graph, triples):
    graph.load(
        triples=triples(
            "Ashco paid Beechco", "Beechco paid Cherryco", "红杉公司 收购 黄杨公司", "黄杨公司 收购 绿柳公司"
        )
    )
    check(
        graph,
        {
            "who paid Beechco": "Ashco",
            "who did Beechco pay": "Cherryco",
            "who was Beechco paid by": "Ashco",
            "黄杨公司被谁收购了": "红杉公司",
            "谁收购了黄杨公司": "红杉公司",
            "黄杨公司收购了谁": "绿柳公司",
        },
    )
    assert not answered(graph, "who paid Ashco")
    assert graph.search("who paid Beechco").answer.text == "Ashco paid Beechco."


def test_polarity(graph, triples):
    facts = triples("白叶症 宜吃 燕麦", "白叶症 忌吃 冰糖", "白叶症 忌吃 咸鱼", "黑尾病 宜吃 冰糖", "黑尾病 忌吃 燕麦")
    facts += [
        {"head": "Moss fever", "relation": f"should {verb}", "tail": food}
        for verb, food in (("eat", "oats"), ("not eat", "figs"))
    ]
    graph.load(triples=facts)
    check(
        graph,
        {
            "白叶症不宜吃什么": "冰糖|咸鱼",
            "白叶症不能吃什么": "冰糖|咸鱼",
            "白叶症可以吃什么": "燕麦",
            "what should you not eat with Moss fever": "figs",
            "白叶症能吃燕麦吗": "True",
            "白叶症能吃咸鱼吗": "False",
        },
    )
    graph.load(triples=triples("黑尾病 忌吃 冰糖"))
    assert [graph.search(f"黑尾病能吃{food}吗").unanswered.cause for food in ("冰糖", "咸鱼")] == [
        "conflict",
        "no_fact",
    ]


def test_an_invented_medical_graph(graph, triples):
    kinds = {"疾病": "赤脉症 赤脉症足 青肺炎 寒咳", "药品": "甲宁片 乙安胶囊", "科室": "内科 外科", "症状": "头晕 咳嗽"}
    graph.load(
        entities=[{"id": name, "types": kind} for kind, names in kinds.items() for name in names.split()],
        triples=triples(
            "赤脉症 常用药品 甲宁片", "青肺炎 常用药品 乙安胶囊", "赤脉症足 所属科室 外科", "青肺炎 所属科室 内科",
            "寒咳 所属科室 内科", "赤脉症 症状 头晕", "青肺炎 症状 咳嗽", "青肺炎 症状 头晕", "寒咳 症状 咳嗽",
            "寒咳 并发症 青肺炎",
        ),
        attributes=triples(
            "青肺炎 治愈率 95%", "寒咳 治愈率 80%", "青肺炎 是否医保 医保疾病", "寒咳 是否医保 非医保疾病"
        ),
    )  # fmt: skip
    check(
        graph,
        {
            "赤脉症吃什么药": "甲宁片",
            "青肺炎挂什么科": "内科",
            "头晕咳嗽是什么病": "青肺炎",
            "寒咳的并发症有哪些症状": "咳嗽|头晕",
            "治愈率超过90%的内科疾病": "青肺炎",
            "哪个科室的病最多": "内科",
            "寒咳能走医保吗": "False",
            "赤脉症禁用哪些药品": SILENT,
            "孕妇青肺炎能吃什么药": SILENT,
        },
    )
    assert not answered(graph, "赤脉症挂什么科")


def test_an_adopted_graph_with_properties_on_its_facts(graph, cypher):
    cypher("""CREATE (ada:Person {name: 'Ada Quill', born: 1961}), (bo:Person {name: 'Bo Marsh', born: 1975}),
        (cy:Person {name: 'Cy Fenwick', born: 1949}),
        (tide:Movie {title: 'Low Tide', released: 1999, tagline: 'The speed of water'}),
        (ash:Movie {title: 'Ash Road', released: 2004, tagline: 'Nobody comes back'}),
        (ada)-[:ACTED_IN {roles: ['Captain Orr']}]->(tide), (bo)-[:ACTED_IN {roles: ['Pilot']}]->(tide),
        (bo)-[:ACTED_IN {roles: ['Wren']}]->(ash), (ada)-[:DIRECTED]->(tide), (cy)-[:DIRECTED]->(ash),
        (cy)-[:REVIEWED {rating: 85}]->(tide), (ada)-[:REVIEWED {rating: 40}]->(ash)""")
    graph.adopt()
    check(
        graph,
        {
            "who played Captain Orr": "Ada Quill",
            "what role did Bo Marsh play in Ash Road": "Wren",
            "which movies have a rating above 80": "Low Tide",
            "who directed and acted in the same movie": "Ada Quill",
            "movies with a tagline that mentions 'speed'": "Low Tide",
            "who acted with Ada Quill": "Bo Marsh",
            "people who have not acted in any movie": "Cy Fenwick",
            "who is the youngest actor": "Bo Marsh",
            "when was the director of Ash Road born": "1949",
            "who composed the music for Low Tide": SILENT,
        },
    )


def test_training_from_answers_alone(graph):
    people = [f"{first} {last}" for first in ("Arlo", "Bex", "Cato", "Dov") for last in ("Hale", "Imre", "Joss")]
    patron = {name: people[(at + 5) % len(people)] for at, name in enumerate(people)}
    town = {name: f"Port {name.replace(' ', '').lower()}" for name in people}
    graph.load(
        triples=[
            {"head": name, "relation": code, "tail": ends[name]}
            for code, ends in (("P1", patron), ("P2", town))
            for name in people
        ]
    )
    rows = [{"text": f"who is the godparent of {name}", "answer": patron[name]} for name in people]
    rows += [{"text": f"what is {name}'s godparent's anchorage", "answer": town[patron[name]]} for name in people]
    unseen = [*rows[::3], {"text": "what is Bex Hale's shoe size", "answer": "NONE"}]
    assert graph.evaluate("search", labels=unseen).counts["silent"] > 0.8
    assert graph.train("search", labels=[row for row in rows if row not in unseen]).counts["questions"] == 16
    figures = graph.evaluate("search", labels=unseen).counts
    assert (figures["right"], figures["wrong"]) == (1, 0)


def test_kinship_words_heed_the_recorded_sex(graph):
    sexes = {"Ivo Ash": "M", "Una Ash": "F", "Pia Ash": "F", "Rex Ash": "M", "Odo Ash": "M"}
    pairs = [("Ivo", "Pia"), ("Una", "Pia"), ("Ivo", "Rex"), ("Una", "Rex"), ("Pia", "Odo")]
    graph.load(
        entities=[{"id": name, "types": "Person", "sex": sex} for name, sex in sexes.items()],
        triples=[{"head": f"{head} Ash", "relation": "PARENT_OF", "tail": f"{tail} Ash"} for head, tail in pairs],
    )
    expected = {"who is Pia Ash's mother": "Una Ash", "sons of Ivo Ash": "Rex Ash", "Odo Ash's grandfather": "Ivo Ash"}
    check(graph, expected | {"who are the parents of Rex Ash": "Ivo Ash|Una Ash"})
