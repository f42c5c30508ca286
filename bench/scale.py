"""Times each interface on generated inputs of growing size, so that work that outgrows its input shows.

Every request to a model holds the whole conversation, so a turn's cost must grow with the turns before it.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import scale_hosted as hosted
from bench import scale_local as local
from bench.launcher import Launcher, TrialError
from bench.scale_inputs import MAKERS, Input, many_skills
from bench.scale_meter import Meter, Reading

Sizes = dict[str, list[int]]

SIZES: Sizes = {
    "skills": [1, 100, 10_000, 100_000],
    "files": [200, 2_000],
    "body": [100, 1_024],
    "archive": [6, 60],
    "turns": [50, 500],
}
# What a size counts, and one of them.
UNITS = {
    "skills": ("skills", "skill"),
    "files": ("files", "file"),
    "body": ("KiB of body", "KiB"),
    "archive": ("MiB of archive", "MiB"),
    "turns": ("turns", "turn"),
}
# Larger racks are only read, and only locally.
MOST_WRITTEN = 20_000
# The time per unit may grow this much from one size to the next, or below this many seconds, unremarked.
GROWTH, NOISE_SECONDS = 1.5, 0.05


def sizes(text: str) -> tuple[str, list[int]]:
    """Reads `skills=1,100`."""
    kind, _, numbers = text.partition("=")
    if kind not in SIZES:
        raise argparse.ArgumentTypeError(f"no input is called `{kind}`; choose from {', '.join(SIZES)}")
    if not numbers:
        return kind, SIZES[kind]
    if not all(number.isdecimal() and int(number) for number in numbers.split(",")):
        raise argparse.ArgumentTypeError(f"`{numbers}` is not a list of positive numbers")
    return kind, sorted({int(number) for number in numbers.split(",")})


def jobs(kind: str, size: int) -> dict[str, Callable[[Meter, Input], None]]:
    if kind == "turns":
        return {
            "chatting": partial(local.chatting, turns=size),
            "conversing": partial(hosted.conversing, turns=size),
        }
    chosen = [local.reading, local.checking, local.mcp, local.python]
    if kind != "skills":
        chosen.append(local.packing)
    if size <= MOST_WRITTEN:
        chosen += [local.installing, hosted.hosting]
    return {job.__name__: job for job in chosen}


def measure(kind: str, size: int, parent: Path) -> Meter:
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        meter, folder = Meter(Launcher(Path(scratch))), Path(scratch, "skills")
        given = many_skills(folder, 1) if kind == "turns" else MAKERS[kind](folder, size)
        for label, job in jobs(kind, size).items():
            with meter.apart(label):
                job(meter, given)
        return meter


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def table(kind: str, meters: dict[int, Meter]) -> Iterator[str]:
    plural, unit = UNITS[kind]
    yield f"\n| Time (per {unit}), peak memory | {' | '.join(f'{size:,} {plural}' for size in meters)} |"
    yield f"| --- |{' ---: |' * len(meters)}"
    for work in dict.fromkeys(work for meter in meters.values() for work in meter.readings):
        cells, before = [], float("inf")
        for size, meter in meters.items():
            reading = meter.readings.get(work)
            cells.append(cell(reading, size, before) if reading else "")
            before = reading.seconds / size if reading else before
        yield f"| {work} | {' | '.join(cells)} |"


def cell(reading: Reading, size: int, before: float) -> str:
    """Bold if the time per unit has grown."""
    each = reading.seconds / size
    mark = "**" if each > before * GROWTH and reading.seconds > NOISE_SECONDS else ""
    return f"{duration(reading.seconds)} ({mark}{duration(each)}{mark}), {reading.megabytes:.0f} MB"


def lines(chosen: Sizes, scratch: Path) -> Iterator[str]:
    """Yields a table for each kind of input, and only then fails if any work did."""
    failures = []
    for kind, numbers in chosen.items():
        meters = {size: measure(kind, size, scratch) for size in numbers}
        yield from table(kind, meters)
        for size, meter in meters.items():
            failures += [f"{size:,} {UNITS[kind][0]}, {job}: {why}" for job, why in meter.failures.items()]
    if failures:
        raise TrialError("\n".join(failures))
