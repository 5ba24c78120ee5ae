"""Drive the real Neo4j Browser and kgneo's page on the demo, and save what they show in a folder."""

import shutil
import sys
from pathlib import Path

from datasets import serving
from playwright.sync_api import sync_playwright

import kgneo
from kgneo.server.browser import GUIDE

VIEWS = {
    "start": "search",
    "page": "search?q=who directed inception",
    "chinese": "search?q=红楼梦是谁写的",
    "paths": "paths?from=Nolan&to=Kate Winslet",
    "recommend": "recommend?like=Inception",
    "topics": "topics",
    "audit": "audit",
    "error": "entity?id=zzyzx",
}


def neo4j_browser(page, credentials, folder):
    page.goto(credentials.browser)
    page.get_by_test_id("password").fill(credentials.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("kgneo: neighbourhood").wait_for()
    for name in GUIDE:
        page.locator("pre.runnable").first.click()
        page.get_by_test_id("editor-Run").click()
        page.wait_for_timeout(2_500)
        page.screenshot(path=folder / f"browser-{name}.png")
        page.get_by_test_id("frame").first.get_by_title("Close", exact=True).click()
        if name != GUIDE[-1]:
            page.get_by_test_id("nextSlide").click()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with kgneo.connect().demo() as graph, serving(graph) as (address, _), sync_playwright() as playwright:
        graph.clean()
        graph.build()
        graph.recommend(all=True)
        graph.paths("Nolan", "Kate Winslet", write=True)
        graph.audit()
        graph.propose()
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        for suffix, width, locale in (("", 1_100, "en"), ("-phone", 380, "zh-CN")):
            page = browser.new_page(viewport={"width": width, "height": 760}, locale=locale)
            for name, view in VIEWS.items():
                page.goto(f"{address}/#/{view}")
                page.wait_for_timeout(200)
                page.locator(".loading").first.wait_for(state="detached")
                page.screenshot(path=folder / f"{name}{suffix}.png")
        neo4j_browser(browser.new_page(viewport={"width": 1_100, "height": 760}), graph.db.credentials(), folder)
