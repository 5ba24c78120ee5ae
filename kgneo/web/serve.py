"""Start the HTTP server."""

import json
import os
import socket

import uvicorn

from kgneo.errors import InputError
from kgneo.language.messages import message
from kgneo.progress import log
from kgneo.server.database import Database
from kgneo.web.guard import LOOPBACK

TOKEN_LENGTH = 16
MOST_WORKERS = 4


def serve(
    database: Database, host: str, port: int, token: str | None, admin_token: str | None, workers: int | None
) -> None:
    token = token or os.environ.get("KGNEO_TOKEN") or None
    admin_token = admin_token or os.environ.get("KGNEO_ADMIN_TOKEN") or None
    if token is None and host not in LOOPBACK:
        raise InputError(f"Others can reach {host}, so it needs a token. Set KGNEO_TOKEN to a long random text.")
    for secret in filter(None, (token, admin_token)):
        if len(secret) < TOKEN_LENGTH or not (secret.isascii() and secret.isprintable()):
            raise InputError(f"The token must have at least {TOKEN_LENGTH} ASCII characters.")
    if token is not None and token == admin_token:
        raise InputError(message("site.tokens_equal"))
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            port = probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen at {host}:{port}: {error}. Choose another --port.") from error
    database.credentials()
    os.environ["KGNEO_SERVE"] = json.dumps({"target": database.arguments, "token": token, "admin_token": admin_token})
    log.info("Serving at http://%s:%d/%s", f"[{host}]" if ":" in host else host, port, "#token=…" * bool(token))
    uvicorn.run(
        "kgneo.web.app:from_environment",
        factory=True,
        host=host,
        port=port,
        workers=workers or min(os.cpu_count() or 1, MOST_WORKERS),
        log_level="warning",
        server_header=False,
        proxy_headers=False,
    )
