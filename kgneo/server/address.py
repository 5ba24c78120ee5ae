"""Where a server listens."""

import os
import socket
from contextlib import ExitStack
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Credentials:
    """What a Bolt client needs. `browser` is known for a managed server only."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None
    browser: str | None = None


def free_ports(wanted: list[int]) -> list[int]:
    """The wanted ports, so that an address lasts across restarts, with a free one for each that is busy."""
    ports = []
    with ExitStack() as held:
        for port in wanted:
            probe = held.enter_context(socket.socket())
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                probe.bind(("127.0.0.1", 0))
            ports.append(probe.getsockname()[1])
    return ports
