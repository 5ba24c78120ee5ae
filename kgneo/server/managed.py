"""Start, find and stop the Neo4j server of one named graph."""

import json
import os
import re
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from platformdirs import user_data_path

from kgneo.errors import InputError, ServerError
from kgneo.progress import log
from kgneo.server import config

if TYPE_CHECKING:
    from filelock import BaseFileLock

START_SECONDS = 600
STOP_SECONDS = 120
SERVER_CLASS = "org.neo4j.server.CommunityEntryPoint"


@dataclass(frozen=True)
class Credentials:
    """What a Bolt client needs. `browser` is known for a managed server only."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None
    browser: str | None = None


class ManagedServer:
    """The server whose data is in `KGNEO_HOME/NAME`. It outlives the process that starts it."""

    def __init__(self, name: str, home: str | Path | None = None) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            raise InputError(f"{name!r} cannot name a graph. Use up to 64 letters, digits, '_', '-' or '.'.")
        root = Path(home or os.environ.get("KGNEO_HOME") or user_data_path("kgneo"))
        self.name = name
        self.home = root.expanduser().resolve() / name
        self._state_file = self.home / "server.json"
        self._password_file = self.home / "password"
        self._log_file = self.home / "console.log"

    def start(self) -> Credentials:
        """Start the server unless it is running, and wait until it answers."""
        state = self._state()
        if not (state.get("ready") and self.process()):
            with self._lock():
                state = self._start()
        bolt = state["bolt"]
        return Credentials(
            uri=f"bolt://127.0.0.1:{bolt}",
            username="neo4j",
            password=self._password_file.read_text().strip(),
            database="neo4j",
            browser=f"http://127.0.0.1:{state['http']}/browser/?connectURL=bolt://neo4j@127.0.0.1:{bolt}",
        )

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        if not self.home.exists():
            return False
        with self._lock():
            return self._stop()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Keep the server down for the block, and start it again afterwards."""
        with self._lock():
            self._start()  # The admin tool refuses a store that has not recovered from a crash.
            self._stop()
            try:
                yield
            finally:
                self._start()

    def process(self) -> psutil.Process | None:
        """The running server. A recorded id that now belongs to another program is not ours."""
        pid = self._state().get("pid")
        return next(self._ours([pid] if pid else []), None)

    def admin(self, *arguments: str) -> None:
        """Run Neo4j's admin tool on this server's files."""
        command = config.java_command(self.installed(), "org.neo4j.cli.AdminTool")
        done = subprocess.run(
            [*command, *arguments],
            env=config.java_environment(self.home),
            cwd=self.home,
            umask=0o077,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise ServerError(f"neo4j-admin {' '.join(arguments[:2])} failed: {done.stderr.strip()[-600:]}")

    def installed(self) -> list[Path]:
        """The folders of jars that the server runs from."""
        from kgneo.server import jars

        return [jars.install()]

    def settings(self, bolt: int, http: int) -> dict[str, str]:
        """What is written to neo4j.conf before each start."""
        return config.settings(bolt, http)

    def _ours(self, pids: list[int]) -> Iterator[psutil.Process]:
        for pid in pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if {SERVER_CLASS, f"--home-dir={self.home}"} <= set(process.cmdline()):
                    yield process

    def _find(self) -> psutil.Process | None:
        """Also finds a server whose id was never recorded, because its starter was killed."""
        return self.process() or next(self._ours(psutil.pids()), None)

    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ServerError(f"Cannot create {self.home}: {error.strerror}. Set KGNEO_HOME.") from error
        return FileLock(self.home / "server.lock")

    def _state(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._state_file.read_text()))
        except (OSError, ValueError, TypeError):
            return {}

    def _record(self, **state: Any) -> dict[str, Any]:
        _write_private(self._state_file, json.dumps(state))
        return state

    def _start(self) -> dict[str, Any]:
        state = self._state()
        if state.get("ready") and self.process():
            return state
        self._stop()  # A start that was interrupted may have left a server behind.
        self._set_password()
        ports = [state.get("bolt", 0), state.get("http", 0)]
        for _ in range(3):
            bolt, http = _free_ports(ports)
            process = self._launch(bolt, http)
            self._record(pid=process.pid, bolt=bolt, http=http)
            if self._wait_until_started(process):
                return self._record(pid=process.pid, bolt=bolt, http=http, ready=True)
            output = self._log_file.read_text("utf-8", "replace")
            if "BindException" not in output:
                break
            ports = [0, 0]  # Another program took a port between our check and the server's bind.
        cause = next((line for line in output.splitlines() if "ERROR" in line), output[-300:])
        raise ServerError(f"Neo4j did not start: {cause.strip()[:400]} See {self._log_file}.")

    def _stop(self) -> bool:
        process = self._find()
        if process is None:
            return False
        self._record(**{**self._state(), "ready": False})
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            # Its parent may never reap it; the files are free once only the main thread's entry is left.
            while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
        return True

    def _set_password(self) -> None:
        if self._password_file.exists():
            return
        if (self.home / "data" / "databases").exists():
            raise ServerError(
                f"{self._password_file} is missing. Put the graph's password back in that file, or move "
                f"{self.home} away to start afresh."
            )
        # The admin tool parses an @file as arguments, so the password is plain hex digits.
        pending = self.home / "password.new"
        _write_private(pending, secrets.token_hex(16))
        _write_private(self.home / "conf" / "neo4j.conf", "")
        self.admin("dbms", "set-initial-password", f"@{pending.name}")
        if not (self.home / "data" / "dbms" / "auth.ini").exists():
            raise ServerError(f"Neo4j did not take its new password. Remove {self.home} and try again.")
        pending.replace(self._password_file)

    def _launch(self, bolt: int, http: int) -> subprocess.Popen[bytes]:
        command = config.java_command(self.installed(), SERVER_CLASS)
        from kgneo.server import browser

        # Browser may load a guide only from its own server, so ours go among its files.
        browser.write(self.installed()[0] / "browser" / "browser" / "kgneo")
        conf = self.home / "conf"
        lines = [f"{name}={value}\n" for name, value in self.settings(bolt, http).items()]
        if (own := conf / "local.conf").exists():
            overrides = own.read_text("utf-8").splitlines(keepends=True)
            names = {line.partition("=")[0].strip() for line in overrides}
            lines = [line for line in lines if line.partition("=")[0] not in names] + overrides
        _write_private(conf / "neo4j.conf", "".join(lines))
        log.info("Starting Neo4j for graph %r", self.name)
        with self._log_file.open("wb") as output:
            return subprocess.Popen(
                [*command, f"--home-dir={self.home}", f"--config-dir={conf}", "--console-mode"],
                env=config.java_environment(self.home),
                cwd=self.home,
                umask=0o077,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def _wait_until_started(self, process: subprocess.Popen[bytes]) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None:
            if b" Started." in self._log_file.read_bytes():
                return True
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.05)
        return False


def _write_private(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    scratch = path.with_name(path.name + ".part")
    scratch.touch(mode=0o600)
    scratch.write_text(text, "utf-8")
    scratch.replace(path)


def _free_ports(wanted: list[int]) -> list[int]:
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
