"""Start, find and stop the Neo4j server of one named graph."""

import json
import os
import re
import secrets
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from platformdirs import user_data_path

from kgneo.errors import InputError, ServerError
from kgneo.language.messages import message
from kgneo.progress import log
from kgneo.server import admin, config
from kgneo.server.address import Credentials, free_ports
from kgneo.server.health import CUT_TORN_LOG, database_fault, has_torn_log
from kgneo.server.swap import DATABASE, Swap, sweep

if TYPE_CHECKING:
    from filelock import BaseFileLock

START_SECONDS = 600
STOP_SECONDS = 120
SERVER_CLASS = "org.neo4j.server.CommunityEntryPoint"


class SwapUndoneError(ServerError):
    """A database that was swapped in did not start. The server runs with the old one again."""

    def __init__(self, cause: str) -> None:
        super().__init__(message("server.swap_undone", cause=cause))
        self.cause = cause


class ManagedServer:
    """The server whose data is in `KGNEO_HOME/NAME`. It outlives the process that starts it."""

    def __init__(self, name: str, home: str | Path | None = None) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            raise InputError(message("server.bad_name", name=name))
        root = Path(home or os.environ.get("KGNEO_HOME") or user_data_path("kgneo"))
        self.name = name
        self.home = root.expanduser().resolve() / name
        self._state_file = self.home / "server.json"
        self._password_file = self.home / "password"
        self._log_file = self.home / "console.log"
        self._local_conf = self.home / "conf" / "local.conf"

    def start(self) -> Credentials:
        """Start the server unless it is running, and wait until it answers."""
        if not self._is_ready():
            with self._lock():
                self._start_anyway()
        return self._credentials()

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
            self.recover()
            try:
                yield
            finally:
                self._start()

    def revive(self) -> None:
        """Start the server again if its database has stopped working, which only a restart mends."""
        with self._lock():
            if not database_fault(self._credentials()):
                return
            # Asked to stop, it would hang on a full disk, or write the rest of a torn transaction after a gap.
            self._stop(seconds=0)
            self._start_anyway()
            if database_fault(self._credentials()) and has_torn_log(self.home):
                log.warning(message("server.torn_log", folder=self.home / "data" / "databases" / DATABASE))
                self._stop(seconds=0)
                self._run(CUT_TORN_LOG)
                self._record(**{**self._state(), "ready": True})

    def recover(self) -> None:
        """Start the server, which recovers its store from a crash, and stop it. The caller holds the lock."""
        self._start_anyway()
        self._stop()

    def process(self) -> psutil.Process | None:
        """The running server. A recorded id that now belongs to another program is not ours."""
        pid = self._state().get("pid")
        return next(self._ours([pid] if pid else []), None)

    def admin(self, *arguments: str) -> None:
        """Run Neo4j's admin tool on this server's files."""
        admin.run(config.java_command(self.installed(), admin.MAIN_CLASS, self._local_conf), self.home, arguments)

    def installed(self) -> list[Path]:
        """The folders of jars that the server runs from."""
        from kgneo.server import jars

        return [jars.install()]

    def settings(self, bolt: int, http: int) -> dict[str, str]:
        """What is written to neo4j.conf before each start."""
        return config.settings(bolt, http)

    def _credentials(self) -> Credentials:
        state = self._state()
        bolt = state["bolt"]
        return Credentials(
            uri=f"bolt://127.0.0.1:{bolt}",
            username="neo4j",
            password=self._password_file.read_text().strip(),
            database=DATABASE,
            browser=f"http://127.0.0.1:{state['http']}/browser/?connectURL=bolt://neo4j@127.0.0.1:{bolt}",
        )

    def _is_ready(self) -> bool:
        return bool(self._state().get("ready") and self.process())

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
            raise ServerError(message("server.cannot_create", home=self.home, cause=error.strerror)) from error
        return FileLock(self.home / "server.lock")

    def _state(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._state_file.read_text()))
        except (OSError, ValueError, TypeError):
            return {}

    def _record(self, **state: Any) -> None:
        _write_private(self._state_file, json.dumps(state))

    def _start_anyway(self) -> None:
        """Start with whichever database answers. The swap of a command that was killed is not this command's fault."""
        try:
            self._start()
        except SwapUndoneError as undone:
            log.warning(undone)

    def _start(self) -> None:
        """Others use the server only once it is recorded as ready, and by then any swap is settled."""
        if self._is_ready():
            return
        self._stop()  # A start that was interrupted may have left a server behind.
        sweep(self.home)
        self._set_password()
        swap = Swap(self.home)
        if swap.is_open and not swap.is_whole:
            swap.undo()
        fault = self._try_out(swap) if swap.is_open else None
        if not self.process():
            self._run()
        self._record(**{**self._state(), "ready": True})
        if fault:
            raise SwapUndoneError(fault)

    def _try_out(self, swap: Swap) -> str | None:
        """Run the new database and keep it; or put the old one back, and tell why."""
        try:
            self._run()
            fault = database_fault(self._credentials())
        except ServerError as error:
            fault = str(error)
        if fault:
            self._stop()
            swap.undo()
        else:
            swap.keep()
        return fault

    def _run(self, once: Mapping[str, str] | None = None) -> None:
        """`once` has settings for this run alone."""
        state = self._state()
        ports = [state.get("bolt", 0), state.get("http", 0)]
        for _ in range(3):
            bolt, http = free_ports(ports)
            process = self._launch(self.settings(bolt, http) | dict(once or {}))
            self._record(pid=process.pid, bolt=bolt, http=http)
            if self._wait_until_started(process):
                return
            output = self._log_file.read_text("utf-8", "replace")
            if "BindException" not in output:
                break
            ports = [0, 0]  # Another program took a port between our check and the server's bind.
        cause = next((line for line in output.splitlines() if "ERROR" in line), output[-300:])
        raise ServerError(message("server.did_not_start", cause=cause.strip()[:400], log_file=self._log_file))

    def _stop(self, seconds: float = STOP_SECONDS) -> bool:
        """Kill the server if it has not stopped after so many seconds."""
        process = self._find()
        if process is None:
            return False
        # Stopping is how a server gets over a full disk, so it must not need any space.
        with suppress(OSError):
            self._record(**{**self._state(), "ready": False})
        with suppress(psutil.NoSuchProcess):
            if seconds:
                process.terminate()
            deadline = time.monotonic() + seconds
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
            raise ServerError(message("server.no_password", password_file=self._password_file, home=self.home))
        # The admin tool parses an @file as arguments, so the password is plain hex digits.
        pending = self.home / "password.new"
        _write_private(pending, secrets.token_hex(16))
        _write_private(self.home / "conf" / "neo4j.conf", "")
        self.admin("dbms", "set-initial-password", f"@{pending.name}")
        if not (self.home / "data" / "dbms" / "auth.ini").exists():
            raise ServerError(message("server.password_not_taken", home=self.home))
        pending.replace(self._password_file)

    def _launch(self, settings: Mapping[str, str]) -> subprocess.Popen[bytes]:
        command = config.java_command(self.installed(), SERVER_CLASS, self._local_conf)
        from kgneo.server import browser

        # Browser may load a guide only from its own server, so ours go among its files.
        browser.write(self.installed()[0] / "browser" / "browser" / "kgneo")
        conf = self.home / "conf"
        _write_private(conf / "neo4j.conf", config.overridden(settings, self._local_conf))
        log.info(message("progress.starting", name=self.name))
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
