"""Download Neo4j's published jars into the cache, each checked against a pinned SHA-256."""

import hashlib
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from kgneo.errors import ServerError
from kgneo.language.messages import message
from kgneo.progress import log, progress

LOCK = Path(__file__).with_name("jars.lock")
BROWSER = "neo4j-browser"


class Jar(NamedTuple):
    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    @property
    def filename(self) -> str:
        return "-".join(filter(None, (self.group, self.artifact, self.version, self.classifier))) + ".jar"


def read_lock(lock: Path) -> list[Jar]:
    """Parse lines of `group:artifact:version:classifier size sha256`."""
    jars = []
    for line in lock.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            coordinates, size, digest = line.split()
            group, artifact, version, classifier = coordinates.split(":")
            jars.append(Jar(group, artifact, version, classifier, int(size), digest))
    return jars


def install(lock: Path = LOCK) -> Path:
    """Return a folder whose `lib` holds every jar of the lock, downloading those that it lacks."""
    cache = Path(os.environ.get("KGNEO_CACHE") or user_cache_path("kgneo")).absolute()
    folder = cache / f"jars-{hashlib.sha256(lock.read_bytes()).hexdigest()[:12]}"
    lib = folder / "lib"
    lib.mkdir(parents=True, exist_ok=True)
    jars = read_lock(lock)
    with FileLock(folder / "install.lock"):
        missing = [jar for jar in jars if not _is_whole(lib / jar.filename, jar)]
        if missing:
            _download(missing, folder)
        for jar in jars:
            # Served from the jar, Browser gives 404 under a path with Chinese characters.
            if jar.artifact == BROWSER and not (folder / "browser").exists():
                with zipfile.ZipFile(lib / jar.filename) as archive:
                    archive.extractall(folder / "browser.part")
                (folder / "browser.part").rename(folder / "browser")
    return folder


def _is_whole(path: Path, jar: Jar) -> bool:
    return path.exists() and path.stat().st_size == jar.size


def _download(jars: list[Jar], folder: Path) -> None:
    from jgo.maven import MavenContext

    # jgo reuses a truncated file, so whatever an interrupted run left there has to go.
    scratch = folder / "downloads"
    shutil.rmtree(scratch, ignore_errors=True)
    mirror = os.environ.get("KGNEO_MAVEN_URL")
    repositories = {"mirror": mirror.rstrip("/")} if mirror else None
    maven = MavenContext(repo_cache=scratch, remote_repos=repositories, timeout=120)

    def fetch(jar: Jar) -> int:
        component = maven.project(jar.group, jar.artifact).at_version(jar.version)
        try:
            path = Path(component.artifact(classifier=jar.classifier).resolve())
        except (OSError, RuntimeError) as error:
            raise ServerError(message("server.download_failed", filename=jar.filename, cause=error)) from error
        if hashlib.sha256(path.read_bytes()).hexdigest() != jar.sha256:
            raise ServerError(message("server.bad_checksum", filename=jar.filename))
        path.replace(folder / "lib" / jar.filename)
        return jar.size

    total = sum(jar.size for jar in jars)
    log.info(message("progress.download", megabytes=total // 10**6, folder=folder))
    with progress(message("progress.downloading"), total) as advance, ThreadPoolExecutor(8) as pool:
        for size in pool.map(fetch, jars):
            advance(size)
    shutil.rmtree(scratch, ignore_errors=True)
