"""Drive the real Neo4j Browser on the demo graph, and save what it shows of the written-back scores."""

import shutil
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

import kgneo

QUERY = """MATCH (film:Film {name: 'Inception'})-[similar:KG_SIMILAR]->(other:Film)
RETURN other.name, other.`name@zh`, round(similar.kg_score, 3) AS jaccard,
       round(other.kg_pagerank, 5) AS pagerank, other.kg_degree ORDER BY jaccard DESC LIMIT 5"""

with kgneo.connect().demo() as graph, sync_playwright() as playwright:
    credentials = graph.db.credentials()
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    page = browser.new_page(viewport={"width": 1200, "height": 640})
    page.goto(f"{credentials.browser}&cmd=edit&arg={quote(QUERY)}")
    page.get_by_test_id("password").fill(credentials.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").wait_for()
    page.get_by_test_id("editor-Run").click()
    page.get_by_text("Interstellar").wait_for()
    page.screenshot(path=Path(__file__).parent.parent / "docs" / "browser.png")
