"""Gives a deployment a long history: a few hundred real runs, multiplied in SQLite while no server runs.

A copy has its own id, time and skills, with the rows that saving it would have added to `loads`,
`skill_counts` and `missed_searches`. Its messages stay those of the real run.
"""

import itertools
import json
import random
import sqlite3
import string
import time
from collections import Counter
from contextlib import closing, suppress

from bench.deployment import Deployment, Script, Server
from bench.launcher import TrialError
from bench.scripted_model import FAIL, Step, cue
from bench.service import CHAT, MESSAGES, chat
from bench.wire import complete, dial

REAL_RUNS = 300
DAYS = 90
DAY = 86_400_000_000
LOADED_SKILLS = 3000
MISSED_QUERIES = 2000
# No skill has a word that starts so.
NONSENSE = "zqxv"


def by_popularity(deployment: Deployment) -> list[str]:
    """The names of the skills that runs load, the most loaded first. Half or more are never loaded."""
    names = [name for name in deployment.rack.names if name in deployment.ids]
    return names[: min(LOADED_SKILLS, (len(names) + 1) // 2)]


def zipf(size: int) -> list[float]:
    """Cumulative weights by which the nth item is chosen 1/n as often as the first."""
    return list(itertools.accumulate(1 / rank for rank in range(1, size + 1)))


def make(deployment: Deployment, runs: int) -> None:
    real = min(REAL_RUNS, runs)
    with deployment.serve(Script(words=100)) as server:
        for number in range(real):
            complete(run(deployment, server, number))
    with closing(sqlite3.connect(deployment.file)) as database:
        statuses = dict(database.execute("SELECT status, COUNT(*) FROM runs GROUP BY status"))
        if statuses != {"completed": real - real // 10, "failed": real // 10}:
            raise TrialError(f"The {real} real runs ended as {statuses}")
        for table in "loads", "missed_searches":
            if not database.execute(f"SELECT 1 FROM {table}").fetchone():
                raise TrialError(f"No real run added to `{table}`; a rack that is listed whole has no search")
        database.execute("PRAGMA cache_size = -200000")
        with database:
            multiply(database, deployment, runs - real)


async def run(deployment: Deployment, server: Server, number: int) -> None:
    """In ten runs, one fails, two search in vain, and they load from none to three skills."""
    names, place = by_popularity(deployment), number % 10
    steps: list[Step] = [("search_skills", {"query": f"{NONSENSE}{number}"})] if place in (2, 7) else []
    loads = (1, 1, 0, 2, 1, 3, 1, 1, 2, 1)[place]
    steps += [("skill", {"name": names[(number + load) % len(names)]}) for load in range(loads)]
    steps += [(FAIL, {})] if place == 9 else []
    async with dial(server.url, deployment.key) as client:
        # How each one ended is checked in the database.
        with suppress(TrialError):
            await client.fetch(CHAT, chat(MESSAGES[number % len(MESSAGES)] + cue(steps)))


def multiply(database: sqlite3.Connection, deployment: Deployment, copies: int) -> None:
    chance, now = random.Random(0), time.time_ns() // 1000
    uses = {name: {"id": id, "revision": 1, "name": name} for name, id in deployment.ids.items()}
    everything, popular = list(uses), by_popularity(deployment)
    skill_weights, query_weights = zipf(len(popular)), zipf(MISSED_QUERIES)
    originals = database.execute(
        "SELECT id, project_id, summary, id IN (SELECT run_id FROM missed_searches) FROM runs "
        "ORDER BY created_at"
    ).fetchall()
    offers: Counter[str] = Counter()
    loads: Counter[str] = Counter()
    times = sorted(now - chance.randrange(DAYS * DAY) for _ in range(copies))
    for started, (original, project, text, has_missed) in zip(times, itertools.cycle(originals)):
        id, day = f"run_{''.join(chance.choices(string.ascii_letters, k=16))}", started // DAY
        summary = json.loads(text)
        loaded = sorted(set(chance.choices(popular, cum_weights=skill_weights, k=len(summary["loaded"]))))
        shown = sorted({*loaded, *chance.sample(everything, len(summary["shown"]))})
        summary |= {
            "id": id,
            "created_at": started,
            "finished_at": started + summary["finished_at"] - summary["created_at"],
            "shown": [uses[name] for name in shown],
            "loaded": [uses[name] for name in loaded],
        }
        database.execute(
            "INSERT INTO runs SELECT ?, project_id, agent_id, ?, history_length, ?, ?, messages, status, "
            "task FROM runs WHERE id = ?",
            (id, chance.randbytes(32).hex(), started, json.dumps(summary, separators=(",", ":")), original),
        )
        rows = [(id, project, deployment.ids[name], day, started) for name in loaded]
        database.executemany("INSERT INTO loads VALUES (?, ?, ?, ?, ?)", rows)
        if has_missed:
            query = f"{NONSENSE}{chance.choices(range(MISSED_QUERIES), cum_weights=query_weights)[0]}"
            database.execute("INSERT INTO missed_searches VALUES (?, ?, ?, ?)", (id, project, query, day))
        offers.update(shown)
        loads.update(loaded)
    database.executemany(
        "INSERT INTO skill_counts SELECT id, project_id, ?, ? FROM skills WHERE id = ? ON CONFLICT "
        "(skill_id) DO UPDATE SET offers = offers + excluded.offers, loads = loads + excluded.loads",
        [(count, loads[name], deployment.ids[name]) for name, count in offers.items()],
    )
