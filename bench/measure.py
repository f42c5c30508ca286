"""What a row compares, and how it is measured."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.launcher import Launcher

# Starts one process, checks that it did the work, and returns the seconds that count.
Trial = Callable[[Launcher], float]


@dataclass(frozen=True)
class Row:
    work: str
    ours: Trial
    peer_name: str
    peer: Trial
    floor: Trial | None = None
    faster: float | None = None
    """The target: at least this many times faster than the peer."""
    at_most: float | None = None
    """The target: at most this many times the peer's time."""
    megabytes: float | None = None
    """The target: our peak memory stays under this."""


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Figure:
    """A measurement that stands beside a target instead of a peer."""

    work: str
    value: str
    target: str
    is_met: bool
    note: str


def measure(row: Row, launcher: Launcher, runs: int) -> list[Result]:
    """Returns our result, the peer's, and the floor's if there is one."""
    trials = [row.ours, row.peer] + ([row.floor] if row.floor else [])
    for trial in trials:
        trial(launcher)  # Warms the file cache and any index.
    # Taking turns spreads the machine's drift evenly.
    rounds = [[trial(launcher) for trial in trials] for _ in range(runs)]
    return [
        Result(statistics.median(times), peak_megabytes(trial, launcher))
        for trial, times in zip(trials, zip(*rounds, strict=True), strict=True)
    ]


def peak_megabytes(trial: Trial, launcher: Launcher) -> float:
    # A child's peak starts at its parent's size, so ask a small parent, in a run that is not timed.
    report = launcher.scratch / "memory"
    trial(replace(launcher, wrapper=["time", "--quiet", "--format=%M", "--output", report]))
    return int(report.read_text()) * 1024 / 1e6
