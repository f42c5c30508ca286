"""The Python package: finding skills beside `kneo-agent`, importing it, and a `Toolkit` call."""

import statistics
from collections.abc import Iterator

from bench.launcher import TrialError
from bench.measure import Figure
from bench.programs import KNEO_PYTHON
from bench.racks import Racks

FASTER = 20
IMPORT_MILLISECONDS = 30
CALL_MICROSECONDS = 50

# Each script prints seconds, and how many skills it found or loaded.
DISCOVER = """
import importlib, logging, sys, time
logging.disable()
discover_skills = importlib.import_module(sys.argv[1]).discover_skills
started = time.perf_counter()
entries = [(entry.name, entry.description, entry.path) for entry in discover_skills([sys.argv[2]])]
print(time.perf_counter() - started, len(entries))
"""

IMPORT = """
import sys, time
started = time.perf_counter()
exec(sys.argv[1])
seconds = time.perf_counter() - started
from skillrack import Catalog, Skill
print(seconds, len(Catalog(Skill("one"))))
"""

# A skill in memory leaves Rust little to do, so the whole call bounds what Python adds to it.
CALL = """
import statistics, time
from skillrack import Skill, Toolkit
first, times = Toolkit(Skill("one", "Does a thing.", "Do the thing. " * 400)), []
for toolkit in [first.fresh() for _ in range(2000)]:
    started = time.perf_counter()
    toolkit.call("skill", '{"name": "one"}')
    times.append(time.perf_counter() - started)
print(statistics.median(times), len(toolkit.loaded))
"""


def figures(racks: Racks, runs: int) -> Iterator[Figure]:
    def median(script: str, *arguments: str) -> tuple[float, int]:
        command = [str(KNEO_PYTHON), "-c", script, *arguments]
        # The first run warms the file cache and writes bytecode.
        _, *outputs = (racks.launcher.run(command)[1].split() for _ in range(runs + 1))
        count = min(int(count) for _, count in outputs)
        if not count:
            raise TrialError("Python found no skill")
        return statistics.median(float(seconds) for seconds, _ in outputs), count

    rack = racks.whole
    (ours, found), (peer, peer_found) = (
        median(DISCOVER, module, str(rack.folder)) for module in ("skillrack", "kneo_agent")
    )
    yield Figure(
        f"Python: `discover_skills`, {rack}, with each name, description and path",
        f"{ours * 1000:,.0f} ms",
        f"{FASTER}× faster than `kneo-agent`",
        peer / ours >= FASTER,
        f"{peer / ours:.1f}×; it takes {peer * 1000:,.0f} ms and finds {peer_found:,} to our {found:,}",
    )
    milliseconds, ready = (
        median(IMPORT, code)[0] * 1e3 for code in ("import skillrack", "from skillrack import Toolkit")
    )
    yield Figure(
        "Python: `import skillrack`",
        f"{milliseconds:.1f} ms",
        f"under {IMPORT_MILLISECONDS} ms",
        milliseconds < IMPORT_MILLISECONDS,
        f"{ready:.1f} ms with `Toolkit`, which needs `typing` and `pathlib`",
    )
    microseconds = median(CALL)[0] * 1e6
    yield Figure(
        "Python: a `Toolkit` call",
        f"{microseconds:.1f} µs",
        f"adds under {CALL_MICROSECONDS} µs",
        microseconds < CALL_MICROSECONDS,
        "The whole load of a 5.6 KB skill from memory, Rust's part included",
    )
