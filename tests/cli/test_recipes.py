"""The recipes of the manual, run as written on generated exports."""

import json
import random
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from kgneo.cli import cli

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text("utf-8")
SHELVES = {
    "camping": ["tent", "pegs", "stove", "gas", "lamp"],
    "baking": ["whisk", "bowl", "tin", "scales", "sieve"],
    "garden": ["spade", "seeds", "gloves", "hose", "rake"],
}
SECTIONS = ["sport", "weather", "politics", "sponsored"]


def write_export(name, rows):
    """Under the headings that the page gives."""
    (heading,) = (line.split()[1] for line in PAGE.splitlines() if line.startswith(name))
    Path(name).write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]), "utf-8")


@pytest.fixture
def follow(graph, credentials, tmp_path, monkeypatch):
    """Run a recipe's commands on the suite's server, and give the answers of each command in order."""
    monkeypatch.chdir(tmp_path)
    for name in ("uri", "username", "password"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(credentials, name))

    def run(site):
        answers = {}
        for line in PAGE.splitlines():
            if line.startswith("kgneo ") and line.endswith(f" --graph {site}"):
                words = shlex.split(line)[1:-2]
                result = CliRunner().invoke(cli, [*words, "--json"], catch_exceptions=False)
                assert result.exit_code == 0, (line, result.output)
                answers.setdefault(words[0], []).append(json.loads(result.stdout))
        return answers

    return run


def ids(answer, kind=None):
    return [result["id"] for result in answer["results"] if kind in (None, result["reasons"][0]["kind"])]


def test_the_shop(follow, graph):
    chance = random.Random(1)
    products = [
        (f"{name.upper()}-{number}", f"{colour} {name.title()}", shelf, 9.5, name != "lamp", name == "rake", name)
        for shelf, names in SHELVES.items()
        for name in names
        for number, colour in ((1, "Red"), (2, "Blue"))
    ]
    orders = [("o-first", "c1", "TENT-1", 1, "2025-03-01 09:00")]
    for order in range(120):
        shelf = chance.choice(list(SHELVES))
        for sku, *_ in chance.sample([product for product in products if product[2] == shelf], 5):
            orders.append(
                (f"o{order}", f"c{2 + order % 50}", sku, 2, f"2025-03-{1 + order // 5:02} 10:{order % 60:02}")
            )
    orders.append(("r1", *orders[-1][1:3], -2, "2025-03-25 10:00"))
    write_export("products.csv", products)
    write_export("orders.csv", orders)

    answers = follow("shop")
    assert [built["counts"]["purchases undone"] for built in answers["build"]] == [1, 2]
    home, with_new = answers["recommend"]
    assert set(ids(home, "boosted")) == {"RAKE-1", "RAKE-2"}
    assert ids(with_new)[2] == "MAT-9"
    assert not {"GAS-1", "LAMP-1"} & set(ids(with_new))
    assert sorted(sku.partition("-")[0] for sku in ids(answers["complements"][1])[:2]) == ["GAS", "PEGS"]
    assert answers["load"][-1]["counts"]["events added"] == 0
    # The night's export has the last word.
    assert graph.store.read("MATCH (n:KgEntity {kg_id: 'MAT-9'}) RETURN n") == []
    assert graph.store.value("MATCH (n:KgEntity {kg_id: 'GAS-1'}) RETURN n.in_stock") is True
    assert not graph.status().stale


def test_the_news_site(follow, graph):
    chance = random.Random(1)
    articles = [
        (f"a{number}", f"{SECTIONS[number % 4].title()} story {number}", SECTIONS[number % 4], day)
        for number in range(40)
        for day in [f"2025-03-{1 + number // 4:02}"]
    ]
    views = [
        (f"r{reader}", article, f"{day} {chance.randrange(8, 22):02}:{reader:02}", chance.choice([2, 40, 60, 90]))
        for number, (article, _, _, day) in enumerate(articles[:39])
        for reader in range(2, 40)
        if chance.random() < (0.7 if reader % 4 == number % 4 else 0.1)
    ]
    write_export("articles.csv", articles)
    write_export("views.csv", [*views, ("r1", "a1", "2025-03-04 09:00", 60), ("r1", "a5", "2025-03-04 09:05", 60)])
    batch = [{"user": f"r{reader}", "item": "a100", "time": "2025-03-11 08:00"} for reader in range(2, 30)]
    Path("batch.jsonl").write_text("\n".join(map(json.dumps, batch)), "utf-8")

    answers = follow("news")
    own, next_reads, front = answers["recommend"]
    assert len(ids(own)) == len(ids(next_reads)) == 10
    assert not [article for article in ids(own) if int(article[1:]) % 4 == 3 or int(article[1:]) < 16]
    assert (ids(front, "pinned"), ids(front, "new")) == (["a39"], ["a100"])
    assert answers["record"][0]["counts"] == {"events added": len(batch)}
    assert answers["forget"][0]["counts"]["events forgotten"] == sum(view[2] < "2025-03-03" for view in views)
    assert not graph.status().stale
