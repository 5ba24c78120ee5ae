"""What kgneo does when a server is set up, or behaves, otherwise than the managed one."""

from dataclasses import replace

import neo4j
import pytest

from kgneo import ServerError
from kgneo.store import projection
from kgneo.store.connection import Store, explain

TEXT_INDEX = """CREATE FULLTEXT INDEX kg_text FOR (n:KgEntity|KgDocument) ON EACH [n.kg_names, n.kg_words]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: true}}"""


def test_a_failed_index_of_the_user_does_not_stop_adopt(graph, cypher):
    graph.clean(all=True, yes=True)
    cypher("CREATE (:Page {name: 'Home', body: $body})", body="x" * 40_000)
    cypher("CREATE INDEX too_long FOR (n:Page) ON n.body")
    try:
        with pytest.raises(neo4j.exceptions.Neo4jError, match="FAILED"):
            cypher("CALL db.awaitIndexes()")
        assert graph.adopt().counts == {"nodes adopted": 1}
    finally:
        cypher("DROP INDEX too_long")


def test_a_text_index_that_lags_is_made_again(graph, cypher, triples):
    cypher("DROP INDEX kg_text IF EXISTS")
    cypher(TEXT_INDEX)
    graph.load(triples=triples("a r b"))
    ((options,),) = cypher("SHOW INDEXES YIELD name, options WHERE name = 'kg_text' RETURN options")
    assert options["indexConfig"]["fulltext.eventually_consistent"] is False


def test_a_read_that_is_tried_again_keeps_its_timeout(credentials, monkeypatch):
    def lost_leader(*_):
        raise neo4j.exceptions.SessionExpired("the leader is lost")

    # The address of a cluster, which a single server answers too.
    store = Store(replace(credentials, uri=credentials.uri.replace("bolt", "neo4j", 1)))
    store.timeout = 0.1
    monkeypatch.setattr(neo4j.Session, "run", lost_leader)
    assert store.value("RETURN 1") == 1
    with pytest.raises(ServerError, match="timeout"):
        store.read("UNWIND range(1, 1000000) AS a UNWIND range(1, 1000) AS b RETURN sum(a % b)")
    store.close()


def test_a_missing_right_is_named(credentials):
    """Community Edition has no roles, so the error is made here."""

    class ForbiddenError(Exception):
        code = "Neo.ClientError.Security.Forbidden"

    denied = "Schema operation 'create_index' on database 'neo4j' is not allowed for user 'app' with roles [editor]."
    assert "Grant INDEX MANAGEMENT" in explain(ForbiddenError(denied), credentials)
    assert "Creating new node label" in explain(ForbiddenError("Creating new node label is not allowed."), credentials)


def test_scores_are_written_page_by_page_and_a_rerun_finishes(graph, cypher, triples, monkeypatch):
    graph.load(triples=triples("a r b", "c r b"))
    graph.build()
    whole = cypher("MATCH (n:KgEntity) RETURN n.kg_id, n.kg_pagerank ORDER BY n.kg_id")
    pages = projection.score_statements

    def first_page_only(*arguments):
        yield next(pages(*arguments))
        raise ServerError("cut off")

    cypher("MATCH (a {kg_id: 'a'}), (b {kg_id: 'b'}) CREATE (b)-[:extra]->(a)")
    with monkeypatch.context() as patch:
        patch.setattr(projection, "PAGE_NODES", 1)
        patch.setattr(projection, "score_statements", first_page_only)
        with pytest.raises(ServerError, match="cut off"):
            graph.build()
    assert cypher("MATCH (n {kg_id: 'a'}) RETURN n.kg_degree") == [[2]]
    # The graph is now as it was at the last whole build, and its scores are not.
    cypher("MATCH ()-[r:extra]->() DELETE r")
    graph.build()
    assert cypher("MATCH (n:KgEntity) RETURN n.kg_id, n.kg_pagerank ORDER BY n.kg_id") == whole
