"""The queries for apps, from Neo4j's JavaScript driver, which sends every number as a float."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kgneo.queries import FOLDER

# `npm install --prefix .venv neo4j-driver` puts it there.
MODULES = Path(sys.prefix, "node_modules")
SCRIPT = """
const neo4j = require("neo4j-driver");
const {uri, username, password, text} = JSON.parse(require("fs").readFileSync(0, "utf8"));
const driver = neo4j.driver(uri, neo4j.auth.basic(username, password), {disableLosslessIntegers: true});
driver.executeQuery(text, PARAMETERS)
  .then(result => result.records.map(record => record.toObject()), error => error.message)
  .then(outcome => console.log(JSON.stringify(outcome)))
  .finally(() => driver.close());
"""
pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (MODULES / "neo4j-driver").is_dir()), reason="needs Node.js and neo4j-driver"
)


@pytest.fixture
def javascript(credentials):
    """Run a query with parameters that are written in JavaScript. Its rows, or the message of its error."""

    def run(name, parameters):
        given = vars(credentials) | {"text": (FOLDER / "app" / f"{name}.cypher").read_text("utf-8")}
        command = ["node", "-e", SCRIPT.replace("PARAMETERS", parameters)]
        environment = os.environ | {"NODE_PATH": str(MODULES)}
        return json.loads(subprocess.check_output(command, input=json.dumps(given).encode(), env=environment))

    return run


def test_numbers_are_the_ids_that_files_give(graph, javascript, cypher, triples):
    graph.load(triples=triples("12345678 r 007"))
    for event in (
        "user: 42, item: 12345678, session: 7, event_id: 9007199254740991, time: 1700000000000, value: 4, query: 1984",
        "user: 9007199254740993n, item: '007', session: '1.0', event_id: 2.5, target_user: neo4j.int(42)",
    ):
        assert javascript("record_event", f"{{event: {{{event}}}}}") == []
    stored = "MATCH (e:KgEvent) RETURN e.kg_user, e.kg_item, e.kg_session, e.kg_event_id, e.kg_query, e.kg_target_user"
    assert sorted(cypher(stored)) == [
        ["42", "12345678", "7", "9007199254740991", "1984", None],
        ["9007199254740993", "007", "1.0", "2.5", None, "42"],
    ]
    assert javascript("card", "{id: 12345678}")[0]["name"] == "12345678"
    assert javascript("card", "{id: '007'}")[0]["name"] == "007"


def test_a_number_that_has_lost_digits_is_refused(graph, javascript, cypher):
    assert "must be sent as text" in javascript("record_event", "{event: {user: 1, item: 9007199254740993}}")
    assert cypher("MATCH (n:KgEvent|KgUser) RETURN count(n)") == [[0]]
