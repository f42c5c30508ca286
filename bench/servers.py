"""Trials that time an MCP server over stdio."""

import statistics
import time
from collections.abc import Callable

from bench.connection import Connection, connect
from bench.launcher import Command, Launcher, TrialError
from bench.measure import Trial
from bench.racks import Rack

LOADS = 100


# Fetches a skill by name and returns its text.
Load = Callable[[Connection, str], str]


def by_resource(connection: Connection, name: str) -> str:
    result = connection.request("resources/read", {"uri": f"skill://{name}/SKILL.md"})
    return str(result["contents"][0]["text"])


def by_tool(connection: Connection, name: str) -> str:
    result = connection.request("tools/call", {"name": "skill", "arguments": {"name": name}})
    return str(result["content"][0]["text"])


def timed_load(connection: Connection, load: Load, rack: Rack, name: str) -> float:
    asked = time.perf_counter()
    text = load(connection, name)
    last_word = (rack.folder / name / "SKILL.md").read_text().split()[-1]
    if name not in text or last_word not in text:
        raise TrialError(f"`{name}` did not arrive whole: {text[:200]}")
    return connection.answered - asked


def start(command: Command, rack: Rack, list_tools: bool) -> Trial:
    """From spawning to the answer to `initialize`, or to the first `tools/list`."""

    def trial(launcher: Launcher) -> float:
        with connect(launcher, command) as connection:
            if list_tools:
                connection.request("tools/list", {})
            seconds = connection.answered - connection.started
            timed_load(connection, by_resource, rack, rack.names[0])
        return seconds

    return trial


def loads(command: Command, rack: Rack, load: Load) -> Trial:
    """The median round trip. No skill is asked for twice, so a cache of answers gains nothing."""

    def trial(launcher: Launcher) -> float:
        with connect(launcher, command) as connection:
            return statistics.median(timed_load(connection, load, rack, name) for name in rack.names[:LOADS])

    return trial
