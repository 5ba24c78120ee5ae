"""The page and Neo4j Browser, in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

NASTY = "<script>alert(1)</script><img src=x onerror=alert(2)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, api):
    page, faults = browser.new_page(viewport={"width": 380, "height": 700}, base_url=api.address), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda request: request.url.startswith(api.address) or faults.append(request.url))
    yield page
    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.close()


def test_search_by_keyboard(page, demo):
    page.goto("/")
    page.keyboard.type("incep")
    expect(page.get_by_role("option")).to_have_text(["Inception"])
    page.keyboard.press("ArrowDown")
    page.keyboard.type(" director")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_have_text("Christopher Nolan")
    expect(page.locator("mark")).to_have_text("Inception")
    page.get_by_role("button", name="Tom Hardy").press("Enter")
    expect(page.get_by_role("button", name="The Revenant")).to_be_visible()
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_role("heading", name="盗梦空间", exact=True)).to_be_visible()


def test_every_view_has_an_address(page, demo):
    for view, text in [
        ("paths?from=Nolan&to=DiCaprio", "Inception's director is"),
        ("topics", "↓ falling"),
        ("recommend?where=year>2030", "Try without"),
        ("search?q=zzyzx", "Nothing was found"),
        ("audit", "has not been audited"),
        ("recommend?like=Inception", "same director as Inception"),
    ]:
        page.goto(f"/#/{view}")
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("button", name="Like this, but…").first.click()
    page.keyboard.type("not this director")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="director!=nolan ×")).to_be_visible()


def test_names_stay_text_and_a_verdict_is_kept(page, own_demo, cypher):
    own_demo.load(
        entities=[{"id": "nasty", "name": NASTY}], triples=[{"head": "nasty", "relation": NASTY, "tail": "nolan"}]
    )
    page.goto("/#/entity?id=nasty")
    expect(page.get_by_role("heading", level=1)).to_have_text(NASTY)
    own_demo.audit()
    page.goto("/#/audit")
    page.get_by_role("button", name="Wrong").first.click()
    expect(page.locator("main")).to_contain_text("Saved: Wrong")
    assert cypher("MATCH (j:KgJudgement) RETURN j.kg_right") == [[False]]


def test_neo4j_browser_opens_with_the_guide(browser, credentials, demo):
    if not credentials.browser:
        pytest.skip("Only a managed server has the guide")
    page = browser.new_page()
    page.goto(credentials.browser)
    page.get_by_test_id("password").fill(credentials.password)
    page.get_by_test_id("connect").click()
    page.locator("pre.runnable", has_text="kg_heat").click()
    page.get_by_test_id("editor-Run").click()
    expect(page.get_by_test_id("frame").first).to_contain_text("director (1)")
    expect(page.get_by_test_id("frame").first).not_to_contain_text("KG_SIMILAR")
    page.close()


def test_a_question_with_no_answer_says_so_and_offers_one_that_has(page, demo):
    page.goto("/")
    page.keyboard.type("who is Nolan's wife")
    page.keyboard.press("Enter")
    expect(page.locator("#unanswered")).to_contain_text("could not be used: wife")
    expect(page.get_by_text("Loose matches, which are not an answer")).to_be_visible()
    page.get_by_role("link", name="Christopher Nolan?").first.click()
    expect(page.locator("#answer")).to_be_visible()
