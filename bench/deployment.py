"""Starts `skillrack serve` on SQLite, and a scripted model for it, both on loopback."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from bench import scripted_model
from bench.launcher import Launcher, TrialError
from bench.programs import SKILLRACK
from bench.racks import Rack
from bench.wire import PATIENCE_SECONDS, complete, dial

AGENT = "bench"


@dataclass(frozen=True)
class Script:
    words: int = 20
    seconds_per_word: float = 0


@dataclass(frozen=True)
class Server:
    pid: int
    url: str
    model_url: str

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


class Deployment:
    """A database that holds a rack, and an agent with all its skills."""

    def __init__(self, launcher: Launcher, rack: Rack) -> None:
        self.launcher, self.rack = launcher, rack
        self.file = Path(tempfile.mkdtemp(dir=launcher.scratch), "skillrack.db")
        self.database = f"sqlite://{self.file}"
        self.key = launcher.run([SKILLRACK, "key", "create", "--database", self.database])[1].strip()
        with self.serve(Script()) as server:
            self.push_seconds = self.push(server, "created")
            self.ids = complete(self._furnish(server))

    def __str__(self) -> str:
        return f"{len(self.ids):,}"

    def push(self, server: Server, status: str) -> float:
        """Returns the seconds of a push, in which nearly every skill must get this status."""
        launcher = replace(
            self.launcher,
            wrapper=["timeout", str(2 * PATIENCE_SECONDS)],
            variables={"SKILLRACK_API_KEY": self.key},
            statuses=(0, 1),  # With 1, some skills were skipped.
        )
        seconds, output = launcher.run(
            [SKILLRACK, "push", self.rack.folder, "--server", server.url, "--json"]
        )
        counts = Counter(skill["status"] for skill in json.loads(output or "{}").get("skills", []))
        # Broken skills are skipped, and skills that share a name count once.
        if counts[status] < max(1, len(self.rack.names) * 9 // 10):
            errors = (launcher.scratch / launcher.log).read_text()[-2000:]
            raise TrialError(f"Only {counts[status]:,} of {self.rack} skills were {status}\n{errors}")
        return seconds

    @contextmanager
    def serve(self, script: Script, has_model: bool = True) -> Iterator[Server]:
        """A fresh server, so that no row inherits the caches or the memory of another."""
        command = ["serve", "--listen", "127.0.0.1:0", "--database", self.database]
        command += ["--model", "openai/test"] if has_model else []
        with model(self.launcher, script) as model_url:
            launcher = replace(self.launcher, log="serve", variables={"OPENAI_BASE_URL": f"{model_url}/v1"})
            with launcher.start([SKILLRACK, *command], subprocess.DEVNULL) as (process, _):
                try:
                    yield Server(process.pid, announced(process, launcher.scratch / launcher.log), model_url)
                finally:
                    stop(process)

    async def _furnish(self, server: Server) -> dict[str, str]:
        """Creates the agent, and returns each skill's id by its name."""
        async with dial(server.url, self.key) as client:
            await client.fetch("/v1/agents", {"name": AGENT, "skills": {"all": True}})
            pages = [json.loads(await client.fetch("/v1/skills?limit=100"))]
            while cursor := pages[-1]["nextCursor"]:
                pages.append(json.loads(await client.fetch(f"/v1/skills?limit=100&cursor={quote(cursor)}")))
        return {skill["name"]: skill["id"] for page in pages for skill in page["data"]}


@contextmanager
def model(launcher: Launcher, script: Script) -> Iterator[str]:
    command = [sys.executable, "-P", scripted_model.__file__, str(script.words), str(script.seconds_per_word)]
    with replace(launcher, log="model").start(command, subprocess.PIPE) as (process, _):
        assert process.stdout
        yield process.stdout.readline().decode().strip()


def announced(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if line := re.search(r'^(.*"message":"Serving".*)\n', log.read_text(), re.MULTILINE):
            return line[1].partition('"url":"')[2].partition('"')[0]
        time.sleep(0.02)
    raise TrialError("The server did not start")


def stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
