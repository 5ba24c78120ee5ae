import json
import time
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest


class Client:
    def __init__(self, address):
        self.address = address

    def __call__(self, name, body=None, headers=(), **values):
        """The status and the JSON of one request."""
        own = {"Content-Type": "application/json"} | dict(headers)
        request = Request(f"{self.address}/{name}?{urlencode(values, True)}", body and json.dumps(body).encode(), own)
        try:
            with urlopen(request, timeout=60) as response:
                return response.status, json.load(response)
        except HTTPError as error:
            with error:
                return error.code, json.load(error)


@pytest.fixture(scope="session")
def serving(launch):
    @contextmanager
    def serve(*arguments, **environment):
        with launch("serve", "--port", 0, "--workers", 1, *arguments, **environment) as server:
            try:
                client = Client(
                    next(line for line in server.stderr if line.startswith("Serving"))
                    .split()[-1]
                    .partition("/#")[0]
                    .rstrip("/")
                )
                for _ in range(300):
                    with suppress(OSError):
                        client("openapi.json")
                        break
                    time.sleep(0.1)
                yield client
            finally:
                server.terminate()

    return serve


@pytest.fixture(scope="session")
def api(serving):
    with serving() as client:
        yield client
