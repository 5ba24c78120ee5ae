"""What a public page may do, and what needs the admin token."""

import hmac

PAGE, ADMIN = "the-token-of-any-page", "the-token-of-the-servers"
CHANGES = {
    "update": {"id": "hero", "set": {"in_stock": False}},
    "merge": {"visitor": "guest", "account": "ann"},
    "retract": {"user": "ann", "event_id": "first"},
    "forget": {"user": ["ann"]},
}


def test_a_page_asks_about_its_own_user_and_changes_nothing(serving, own_demo):
    page, admin = ({"Authorization": f"Bearer {token}"} for token in (PAGE, ADMIN))
    ann = page | {"Kgneo-User-Key": hmac.new(ADMIN.encode(), b"ann", "sha256").hexdigest()}
    with serving(KGNEO_TOKEN=PAGE, KGNEO_ADMIN_TOKEN=ADMIN) as api:
        assert api("api/recommend", like="Hero", pin="Titanic", headers=page)[1]["results"][0]["id"] == "titanic"
        assert api("api/complements", entity=["three-body", "hero", "SKU-404"], headers=page)[1]["results"]
        for command in ("recommend", "profile", "push"):
            statuses = [api(f"api/{command}", user="ann", headers=sent)[0] for sent in ({}, page, ann, admin)]
            assert statuses == [401, 403, 200, 200]
            assert api(f"api/{command}", user="bo", headers=ann)[0] == 403
        assert api("api/judge", {"head": "a", "relation": "r", "tail": "b", "right": True}, page)[0] == 403

        batch = [{"item": "hero", "event_id": "first"}, *({"item": "hero", "query": 40 * "q"} for _ in range(500))]
        assert api("api/record", {"user": "guest", "events": batch}, page)[1]["counts"] == {"events added": 501}
        assert api("api/record", {"events": "events.jsonl"}, page)[0] == 422
        for command, body in CHANGES.items():
            assert [api(f"api/{command}", body, sent)[0] for sent in (page, ann, admin)] == [403, 403, 200], command
        assert api("api/profile", user="ann", headers=admin)[0] == 404
        assert api("api/recommend", where="in_stock=false", headers=page)[1]["results"][0]["id"] == "hero"


def test_with_no_admin_token_nothing_is_changed(api, demo):
    assert {api(f"api/{command}", body)[0] for command, body in CHANGES.items()} == {403}


def test_the_two_tokens_must_differ(run):
    assert "must differ" in run("serve", status=1, KGNEO_TOKEN=PAGE, KGNEO_ADMIN_TOKEN=PAGE).stderr
