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
        raise InputError(message("web.needs_token", host=host))
    for secret in filter(None, (token, admin_token)):
        if len(secret) < TOKEN_LENGTH or not (secret.isascii() and secret.isprintable()):
            raise InputError(message("web.short_token", least=TOKEN_LENGTH))
    if token is not None and token == admin_token:
        raise InputError(message("site.tokens_equal"))
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            port = probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise InputError(message("web.cannot_listen", host=host, port=port, cause=error)) from error
    database.credentials()
    os.environ["KGNEO_SERVE"] = json.dumps({"target": database.arguments, "token": token, "admin_token": admin_token})
    address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    log.info(message("web.serving", address=f"{address}#token=…" if token else address))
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
