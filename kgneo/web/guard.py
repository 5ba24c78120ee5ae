"""Who may ask, and how much: checked before a request reaches the API."""

import json
from typing import Any
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgneo.language.messages import message, translate
from kgneo.language.preference import preferred_language
from kgneo.web.tokens import Tokens

LOOPBACK = ("127.0.0.1", "localhost", "::1")
ADDRESS_BYTES, BODY_BYTES = 16_384, 16_384
# The routes that take a batch, and the size of its body.
BATCH_PATHS, BATCH_BYTES = ("/api/record", "/api/update"), 1_048_576
HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def refusal(scope: Scope, tokens: Tokens) -> tuple[int, str] | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    host = headers.get("host", "")
    try:
        name, origin = urlsplit(f"//{host}").hostname, urlsplit(headers.get("origin", f"//{host}")).netloc
    except ValueError:
        return 400, message("web.bad_header")
    # A page elsewhere can point its own name at this machine, and would then count as the same origin.
    if tokens.page is None and name not in LOOPBACK:
        return 403, message("web.loopback_only")
    if len(scope["query_string"]) + len(scope["path"]) > ADDRESS_BYTES:
        return 414, message("web.long_address", limit=ADDRESS_BYTES)
    if not scope["path"].startswith("/api/") and scope["method"] in ("GET", "HEAD"):
        return None
    if origin != host or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return 403, message("web.other_site")
    if not tokens.admits(headers.get("authorization", "")):
        return 401, message("web.send_token")
    if scope["method"] == "POST":
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return 415, message("web.send_json")
        most = BATCH_BYTES if scope["path"] in BATCH_PATHS else BODY_BYTES
        length = headers.get("content-length", "")
        if "transfer-encoding" in headers or not (length.isdecimal() and len(length) < 9 and int(length) <= most):
            return 413, message("web.long_body", limit=most)
    return None


class Guard:
    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(event: Message) -> None:
            if event["type"] == "http.response.start":
                event["headers"] = [*event["headers"], *HEADERS]
            await send(event)

        refused: Any = scope["type"] == "http" and refusal(scope, self._tokens)
        if not refused:
            await self._app(scope, receive, with_headers)
            return
        await with_headers(
            {"type": "http.response.start", "status": refused[0], "headers": [(b"content-type", b"application/json")]}
        )
        language = preferred_language(dict(scope["headers"]).get(b"accept-language", b"").decode("latin-1"))
        body = json.dumps({"error": translate(refused[1], language)})
        await send({"type": "http.response.body", "body": body.encode()})
