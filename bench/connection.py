"""A bare MCP client over stdio, since the cost of an SDK would hide the server's."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bench.launcher import Command, Launcher, TrialError

Json = dict[str, Any]


@dataclass
class Connection:
    process: subprocess.Popen[bytes]
    started: float
    answered: float = 0.0
    requests: int = 0

    def send(self, message: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdout
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        for line in self.process.stdout:
            self.answered = time.perf_counter()
            message = json.loads(line)
            if message.get("id") == self.requests:
                if "error" in message:
                    raise TrialError(f"`{method}` failed: {message['error']}")
                return dict(message["result"])
        raise TrialError(f"The server ended before it answered `{method}`")


@contextmanager
def connect(launcher: Launcher, command: Command) -> Iterator[Connection]:
    with launcher.start(command, subprocess.PIPE) as (process, started):
        connection = Connection(process, started)
        client = {"name": "bench", "version": "1"}
        connection.request(
            "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        )
        connection.send({"method": "notifications/initialized"})
        yield connection
        # Some servers fail if their output is closed before they have ended.
        process.communicate()
