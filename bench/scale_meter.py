"""Takes the time and peak memory of one piece of work, in a command or in a server."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from bench.launcher import Command, Launcher, TrialError

T = TypeVar("T")

PATIENCE_SECONDS = 180
# Work that can be repeated gets the best of this many tries, unless one is slow.
TRIES, SLOW_SECONDS = 3, 0.5


@dataclass(frozen=True)
class Reading:
    seconds: float
    megabytes: float


def expect(text: str, found: str | bytes, times: int = 1) -> None:
    count = found.count(text) if isinstance(found, str) else found.count(text.encode())
    if count < times:
        raise TrialError(f"The answer has {json.dumps(text)} {count} times, not {times}: {found[:300]!r}")


def best(attempt: Callable[[], tuple[Reading, T]], again: bool) -> tuple[Reading, T]:
    tries = [attempt()]
    while again and len(tries) < TRIES and tries[-1][0].seconds < SLOW_SECONDS:
        tries.append(attempt())
    return min(tries, key=lambda tried: tried[0].seconds)


@dataclass
class Meter:
    launcher: Launcher
    readings: dict[str, Reading] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def apart(self, label: str) -> Iterator[None]:
        """A failure here is recorded, and the rest is still measured."""
        try:
            yield
        except (TrialError, OSError) as error:
            self.failures[label] = str(error)

    def command(
        self,
        work: str,
        command: Command,
        *,
        again: bool = False,
        cwd: Path | None = None,
        typed: str = "",
        variables: dict[str, str] | None = None,
    ) -> str:
        """Returns what the command printed. Its time includes the start of `time` and `timeout`."""
        report, output = self.launcher.scratch / "memory", self.launcher.scratch / "stdout"
        wrapper: Command = ["time", "--quiet", "--format=%M", "--output", report]
        wrapper = [*wrapper, "timeout", str(PATIENCE_SECONDS)]
        launcher = replace(self.launcher, wrapper=wrapper, variables=variables or {})

        def attempt() -> tuple[Reading, None]:
            with output.open("wb") as stdout, launcher.start(command, stdout, cwd) as (process, started):
                process.communicate(typed.encode())
                seconds = time.perf_counter() - started
            return Reading(seconds, int(report.read_text()) * 1024 / 1e6), None

        self.readings[work], _ = best(attempt, again)
        return output.read_text(errors="replace")

    def served(self, work: str, pid: int, request: Callable[[], T], again: bool = False) -> T:
        """The memory is the server's peak during the request, with all that it held before."""

        def attempt() -> tuple[Reading, T]:
            Path(f"/proc/{pid}/clear_refs").write_text("5")
            started = time.perf_counter()
            answer = request()
            return Reading(time.perf_counter() - started, peak_megabytes(pid)), answer

        self.readings[work], answer = best(attempt, again)
        return answer


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
