"""Tiny generated stand-ins for the public data sets, with the file names and columns that the benchmarks read.

They show that a benchmark still runs. A figure measured on them means nothing.
"""

import datetime
import gzip
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
from datasets import rows

ENTITIES = 600
LOG_DAYS = 10
THINGS = ["手机", "汽车", "电影", "小说", "相机", "游戏", "耳机", "电脑", "歌曲", "水果"]
QUALITIES = ["便宜", "好看", "省电", "耐用", "经典", "热门", "轻便", "好用", "国产", "安静", "小众", "高端"]


def put(path, table):
    """Write dicts as TSV or as JSON Lines, gzipped or not, by the path's suffixes."""
    if ".jsonl" in path.suffixes:
        lines = [json.dumps(row, ensure_ascii=False) for row in table]
    else:
        lines = ["\t".join(table[0]), *("\t".join(map(str, row.values())) for row in table)]
    content = "".join(line + "\n" for line in lines).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


class World:
    """One generated graph with its log, from which every stand-in is cut."""

    def __init__(self):
        self.rng = random.Random(0)
        with TemporaryDirectory() as folder:
            generated.write(Path(folder), ENTITIES)
            entities, facts, events = (rows(Path(folder, f"{kind}.tsv")) for kind in ("entities", "triples", "events"))
        self.names = {row["id"]: row["name"] for row in entities}
        self.facts = list({tuple(row.values()): row for row in facts if row["head"] != row["tail"]}.values())
        self.rng.shuffle(self.facts)
        self.first_facts = {row["head"]: row for row in self.facts}
        self.entities = [row | {"aliases": "", "description": self.sentence(row["id"])} for row in entities]
        self.relations = [{"id": name, "name": name} for name in generated.RELATIONS]
        self.films = [row["id"] for row in entities if row["types"] == "Film"]
        squeeze = LOG_DAYS * 86_400 / generated.YEAR
        for row in events:
            row["time"] = generated.START + int((int(row["time"]) - generated.START) * squeeze)
        self.events = sorted(events, key=lambda row: row["time"])

    def sentence(self, entity):
        fact = self.first_facts.get(entity)
        return f"The {fact['relation']} of {self.names[entity]} is {self.names[fact['tail']]}." if fact else ""

    def ratings(self):
        latest = {(row["user"], row["item"]): row["time"] for row in self.events}
        return [
            {"user": user, "item": item, "action": "rate", "time": time, "value": self.rng.choice((2, 4, 5, 5))}
            for (user, item), time in latest.items()
        ]


def graphs(data, world):
    test, valid, train = world.facts[:100], world.facts[100:200], world.facts[200:]
    wrong = [row | {"tail": world.rng.choice(world.films)} for row in test]
    for name in ("fb15k-237", "codex-s", "codex-m", "nell-995"):
        typed = [row | {"types": row["types"].replace("Film", "/film/film")} for row in world.entities]
        put(data / name / "entities.tsv.gz", typed)
        put(data / name / "relations.tsv", world.relations)
        put(data / name / "train.tsv.gz", train)
        suffix = ".tsv" if name == "codex-s" else ".tsv.gz"
        put(data / name / f"valid{suffix}", valid)
        put(data / name / f"test{suffix}", test)
    put(data / "codex-s" / "test_negatives.tsv", wrong)
    judged = [row | {"label": label, "source_split": "test"} for label, own in enumerate((wrong, test)) for row in own]
    put(data / "fb15k-237-judged" / "judged.tsv", judged)


def logs(data, world):
    visits = [{name: row[name] for name in ("user", "item", "action", "time")} for row in world.events]
    for name in ("globo-news", "tmall-brands", "wikispeedia"):
        put(data / name / "events.tsv.gz", visits)
    put(data / "sogouq-sample" / "events.tsv.gz", world.events)
    put(data / "wikispeedia" / "entities.tsv", world.entities)
    ratings = world.ratings()
    for name in ("wikispeedia", "ml-100k-kg", "dbbook-kg"):
        put(data / name / "triples.tsv.gz", world.facts)
    for name in ("ml-100k-kg", "dbbook-kg"):
        put(data / name / "entities.tsv.gz", world.entities)
    put(data / "ml-100k-kg" / "events.tsv.gz", ratings)
    test, train = ratings[::5], [row for at, row in enumerate(ratings) if at % 5]
    for part, own in (("train", train), ("test", test)):
        put(data / "ml-100k-kg" / f"irgan-{part}.tsv.gz", own)
        likes = [row | {"action": "like" if row["value"] >= 4 else "dislike", "value": 1} for row in own]
        put(data / "dbbook-kg" / f"events-{part}.tsv.gz", likes)
    domains = {item: ("book", "music")[at % 2] for at, item in enumerate(world.films)}
    across = [
        row | {"item": f"{domains[row['item']]}:{row['item']}", "domain": domains[row["item"]]} for row in ratings
    ]
    put(data / "douban-book-music" / "events.tsv.gz", across)


def purchases(data, world):
    """The last day is the one after the cut of the basket benchmark."""
    first, table = datetime.datetime(2011, 11, 11) - datetime.timedelta(LOG_DAYS), []
    for row in world.events:
        time = first + datetime.timedelta(seconds=row["time"] - generated.START)
        basket = f"{row['user']} {time:%d %H}"
        table.append({"user": row["user"], "item": row["item"], "action": "purchase", "time": time, "session": basket})
    put(data / "online-retail" / "events.tsv.gz", table)
    put(data / "online-retail" / "entities.tsv", world.entities)


def chinese_texts(data, world):
    phrases = [(quality, thing) for quality in QUALITIES for thing in THINGS]
    samples = [
        {
            "query": f"{quality} 的 {thing} 有 哪些",
            "titles": [f"{quality} 的 {thing} 排行榜", f"十大 {quality} 的 {thing} 推荐"],
            "concept": f"{quality}的{thing}",
        }
        for quality, thing in phrases
    ]
    put(data / "uccm-concepts" / "samples.jsonl.gz", samples)
    titles = [
        {"id": at, "title": f"{quality}的{thing}发布", "category": thing} for at, (quality, thing) in enumerate(phrases)
    ]
    for name in ("medical-titles-zh", "thucnews-titles"):
        put(data / name / "titles.tsv.gz", titles)
    judged = [
        {"query": f"{quality}的{thing}", "title": f"{other}的{thing}发布", "label": 3 if other == quality else 0}
        for quality, thing in phrases
        for other in sorted({quality, *world.rng.sample(QUALITIES, 2)})
    ]
    put(data / "kuake-qtr" / "train.tsv.gz", judged)


def descriptions(data, world):
    described = [row for row in world.entities if row["description"]][:200]
    put(data / "codex-s" / "extracts.jsonl.gz", [{"id": row["id"], "text": row["description"]} for row in described])
    sets, entities, facts = [], [], []
    for row in described:
        fact = world.first_facts[row["id"]]
        tail, thing = world.names[fact["tail"]], world.rng.choice(THINGS)
        triple = [row["name"], fact["relation"], tail]
        sets.append({"id": row["id"], "triples": [triple], "texts": [{"text": row["description"]}]})
        entities.append(row | {"description": f"{row['name']}是一位喜欢{thing}的著名作家和演员。"})
        facts.append({"head": row["id"], "relation": "爱好", "tail": thing, "tail_is_entity": 0})
        facts.append({"head": row["id"], "relation": "朋友", "tail": described[0]["id"], "tail_is_entity": 1})
    put(data / "webnlg-en" / "train.jsonl.gz", sets)
    put(data / "kdconv-zh" / "entities.tsv.gz", entities)
    put(data / "kdconv-zh" / "triples.tsv.gz", facts)


def taxonomies(data, _):
    kinds, qualities = ["bread", "cheese", "soup", "tea", "sauce"], "red white green sweet sour hot cold dark".split()
    edges = [{"child": kind, "parent": "food"} for kind in kinds]
    edges += [{"child": f"{quality} {kind}", "parent": kind} for kind in kinds for quality in qualities]
    terms = [{"id": name, "name": name} for name in ("food", *(edge["child"] for edge in edges))]
    for name in ("science", "food"):
        folder = data / "semeval2016-taxonomy"
        put(folder / f"{name}_taxonomy.tsv", edges)
        put(folder / f"{name}_terms.tsv", terms)
        put(folder / f"{name}_queries.tsv", [{"text": f"fresh {kind}", "parent": kind} for kind in kinds])


def questions(data, world):
    asked = [
        {
            "text": f"what is the {fact['relation']} of {world.names[fact['head']]}",
            "entity": fact["head"],
            "relation": fact["relation"],
            "mention": world.names[fact["head"]],
            "status": "answerable",
            "candidates": 2,
            "n_relations": 3,
        }
        for fact in world.facts[:80]
    ]
    nothing = {"entity": "", "relation": "", "mention": "", "status": "nil"}
    unanswered = [asked[0] | nothing | {"text": f"how tall is tower number {number}"} for number in range(12)]
    for name in ("simplequestions", "webquestions", "y-erd"):
        put(data / f"{name}-fb15k237" / "queries.tsv", asked + unanswered)
    for name in ("ccks2019-ckbqa", "nlpcc2016-kbqa", "cndbpedia-short-text-el"):
        put(data / name / "entities.tsv", world.entities)
        put(data / name / "queries.tsv", [row | {"status": "linked"} for row in asked])
        facts = [row | {"tail_is_entity": int(row["relation"] != "office")} for row in world.facts]
        put(data / name / "triples.tsv.gz", facts)


def whole_questions(data, world):
    only = Counter((fact["head"], fact["relation"]) for fact in world.facts)
    asked = [
        {"text": f"what is the {fact['relation']} of {world.names[fact['head']]}", "answer": fact["tail"]}
        for fact in world.facts
        if only[fact["head"], fact["relation"]] == 1
    ][:20]
    put(data / "everyday-questions" / "questions.tsv", [{"graph": "codex-m", **row} for row in asked])
    for name in ("neo4j-movies", "pathquestion", "nlpcc-mh"):
        put(data / name / "questions.tsv", asked)
    for name in ("pathquestion", "nlpcc-mh"):
        put(data / name / "entities.tsv", world.entities)
        put(data / name / "triples.tsv.gz", world.facts)
    nodes = "id,label,name,born,released,tagline\na,Person,Ann Orr,1970,,\nb,Movie,Low Tide,,1999,Wet\n"
    (data / "neo4j-movies" / "nodes.csv").write_text(nodes)
    (data / "neo4j-movies" / "relationships.csv").write_text(
        "head,relation,tail,roles,rating,summary\na,ACTED_IN,b,Wren,,\n"
    )


def judgements(data, world):
    pairs = [
        {"title1": fact["head"], "title2": fact["tail"], "fb1": fact["head"], "fb2": fact["tail"], "score": at}
        for at, fact in enumerate(world.facts[:30])
    ]
    put(data / "entity-relatedness" / "wikisrs_relatedness.tsv", pairs)
    staff = defaultdict(list)
    for fact in world.facts:
        if fact["relation"] == "employer":
            staff[fact["tail"]].append(fact["head"])
    lists = dict([(company, people[:8]) for company, people in staff.items() if len(people) >= 5][:10])
    put(data / "egoset-lists" / "lists.tsv", [{"name": key, "entities": "|".join(own)} for key, own in lists.items()])
    folder = data / "dbpedia-entity-lists"
    put(folder / "queries.tsv", [{"id": key, "text": f"employer {world.names[key]}"} for key in lists])
    put(folder / "qrels.tsv", [{"query": key, "entity": person, "grade": 1} for key in lists for person in lists[key]])
    for fold in range(1, 6):
        table = [
            {"query": query, "label": grade}
            | {f"f{at}": round(world.rng.random() + grade / 4, 3) for at in range(1, 47)}
            for query in range(6)
            for grade in (0, 0, 0, 1, 2)
        ]
        put(data / "letor-mq2008" / f"S{fold}.tsv.gz", table)


def published_files(data, _):
    fact, base = "<http://a.example/s> <http://a.example/p> <http://a.example/o> .\n", "http://a.example/"
    cases = [
        {"id": "whole", "kind": "eval", "base": base, "input": fact, "expected": fact},
        {"id": "cut", "kind": "negative", "base": base, "input": fact[:30], "expected": None},
    ]
    for name in ("ntriples", "turtle"):
        put(data / "w3c-rdf-tests" / f"{name}.jsonl", cases)
    files = {
        "u.item": "1|First Film (1995)|01-Jan-1995\n2|Second Film (1996)|01-Jan-1996\n",
        "u.data": "1\t2\t3\t880000000\n2\t1\t5\t880000060\n",
        "SogouQ.sample": "00:00:00\t1\t[手机]\t1 1\ta.example/1\n00:00:01\t2\t[汽车]\t2 1\ta.example/2\n",
        "UCCM dataset.txt": "query|concept_in|labeled_concept\n便宜 的 手机 有 哪些|query|便宜的手机\n",
    }
    (data / "as-published").mkdir()
    for name, text in files.items():
        (data / "as-published" / name).write_text(text, "utf-8")


def write(data):
    world = World()
    parts = graphs, logs, purchases, chinese_texts, descriptions, taxonomies, questions, judgements, published_files
    for part in (*parts, whole_questions):
        part(data, world)
