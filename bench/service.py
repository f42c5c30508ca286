"""The rows for `skillrack serve`, which have targets of their own instead of a peer."""

import asyncio
import itertools
import json
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from bench.connection import Json
from bench.deployment import AGENT, Deployment, Script, Server
from bench.launcher import TrialError
from bench.measure import Figure
from bench.racks import Racks
from bench.scripted_model import LAST_WORD, WORD
from bench.wire import complete, dial, timed

CHAT = "/v1/chat/completions"
READ_SKILLS, READ_CONNECTIONS, READ_SECONDS = 1000, 16, 3
WARM_UP_CALLS, CALL_SECONDS = 10, 10
STREAMS = 200

TASKS = [
    "Review this pull request for security problems",
    "Turn these quarterly sales figures into a spreadsheet with a chart",
    "Work out why my React component renders twice",
    "Write a migration that adds an index to a large PostgreSQL table",
    "Draft a launch announcement for our new pricing plan",
    "Extract the tables from this scanned PDF",
    "Set up a pipeline that builds and deploys a Docker image",
    "Summarize the risks in this supplier contract",
    "Find the differentially expressed genes in my RNA-seq data",
    "Make a slide deck out of the customer interviews",
    "Add unit tests to the Python payment module",
    "Explain why the Kubernetes pods keep restarting",
    "Improve the search ranking of our landing page",
    "Design a REST API for booking meeting rooms",
    "Check the signup form for accessibility problems",
    "Build a cash flow forecast for the next twelve months",
    "Fine-tune a small model to classify support tickets",
    "Plan the onboarding of a new engineer",
    "Cut the cost of our AWS account with Terraform",
    "Translate the user guide into Spanish",
]
MANNERS = [
    "",
    " before Friday's release",
    " and tell me what you would do first",
    ", keeping it simple enough for a beginner",
    " so that I can show it to my manager",
    " without adding any new tools",
    ", and list the assumptions that you make",
    " in the way that our team usually does",
    ", because the last attempt went badly",
    " and give me a checklist for next time",
    " as quickly as you can",
    ", then write a short report for the client",
]
# No message is sent twice, so a cache of searches gains nothing.
MESSAGES = [f"{task}{manner}." for manner in MANNERS for task in TASKS]


@dataclass
class Deployments:
    """Each rack is pushed once, when first needed."""

    racks: Racks

    @cached_property
    def ten(self) -> Deployment:
        return Deployment(self.racks.launcher, self.racks.sample(10))

    @cached_property
    def whole(self) -> Deployment:
        return Deployment(self.racks.launcher, self.racks.whole)


def push(deployment: Deployment) -> Iterator[Figure]:
    with deployment.serve(Script()) as server:
        again = deployment.push(server, "unchanged")
    for work, seconds in ("Push", deployment.push_seconds), ("Push again, unchanged,", again):
        note = f"{deployment} stored"
        yield Figure(f"{work} {deployment.rack}", f"{seconds:.1f} s", "under 30 s", seconds < 30, note)


def read(deployment: Deployment) -> Iterator[Figure]:
    with deployment.serve(Script()) as server:
        details, files = complete(readings(deployment, server))
        for what, answers in ("a skill", details), ("a skill's `SKILL.md`", files):
            rate = complete(read_rate(deployment, server, answers))
            note = f"{len(answers):,} skills in turn, {READ_CONNECTIONS} connections"
            work = f"Read {what}, {deployment}"
            yield Figure(work, f"{rate:,.0f} a second", "at least 3,000", rate >= 3000, note)


async def readings(deployment: Deployment, server: Server) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The right answer to each path, for skills and for their files."""
    details, files = {}, {}
    names = [name for name in deployment.rack.names if name in deployment.ids][:READ_SKILLS]
    async with dial(server.url, deployment.key) as client:
        for name in names:
            path = f"/v1/skills/{deployment.ids[name]}"
            details[path] = await client.fetch(path)
            if json.loads(details[path])["name"] != name:
                raise TrialError(f"`{path}` is not `{name}`")
            path, source = f"{path}/files?path=SKILL.md", deployment.rack.folder / name / "SKILL.md"
            if source.exists() and await client.fetch(path) == source.read_bytes():
                files[path] = source.read_bytes()
    # A few skills take the name of another's folder.
    if len(files) < max(1, len(names) * 9 // 10):
        raise TrialError(f"Only {len(files)} of {len(names)} files came back as they were pushed")
    return details, files


async def read_rate(deployment: Deployment, server: Server, answers: dict[str, bytes]) -> float:
    turns, started = itertools.cycle(answers.items()), time.perf_counter()

    async def reader() -> int:
        count = 0
        async with dial(server.url, deployment.key) as client:
            while time.perf_counter() - started < READ_SECONDS:
                path, expected = next(turns)
                if await client.fetch(path) != expected:
                    raise TrialError(f"`{path}` gave a wrong answer")
                count += 1
        return count

    counts = await asyncio.gather(*(reader() for _ in range(READ_CONNECTIONS)))
    return sum(counts) / (time.perf_counter() - started)


def chat(message: str) -> Json:
    return {"model": AGENT, "stream": True, "messages": [{"role": "user", "content": message}]}


def check_reply(stream: bytes, script: Script, with_skills: bool) -> None:
    events = [line.removeprefix(b"data:").strip() for line in stream.splitlines() if line[:5] == b"data:"]
    choices = [choice for event in events[:-1] for choice in json.loads(event).get("choices", [])]
    text = "".join(choice["delta"].get("content") or "" for choice in choices)
    if events[-1:] != [b"[DONE]"] or text != WORD * script.words + LAST_WORD[with_skills]:
        raise TrialError(f"The reply is not the script's: {stream[-600:]!r}")


def gateway(deployment: Deployment) -> Iterator[Figure]:
    script = Script()
    with deployment.serve(script) as server:
        direct, through = complete(call_milliseconds(deployment, server, script))
    base = statistics.median(direct)
    added, slow = statistics.median(through) - base, sorted(through)[len(through) * 95 // 100] - base
    note = f"median of {len(through)} calls; 95th percentile {slow:.2f} ms; the model alone {base:.2f} ms"
    yield Figure(f"Added by the gateway, {deployment}", f"{added:.2f} ms", "under 5 ms", added < 5, note)


async def call_milliseconds(
    deployment: Deployment, server: Server, script: Script
) -> tuple[list[float], list[float]]:
    """From the request to the end of the stream: to the model itself, and through the gateway."""
    direct: list[float] = []
    through: list[float] = []
    async with dial(server.model_url) as model, dial(server.url, deployment.key) as agent:
        for message in MESSAGES:
            # Taking turns spreads the machine's drift evenly.
            for client, times in (model, direct), (agent, through):
                seconds, stream = await timed(client.fetch(CHAT, chat(message)))
                check_reply(stream, script, with_skills=client is agent)
                times.append(seconds * 1000)
            if sum(through[WARM_UP_CALLS:]) > CALL_SECONDS * 1000:
                break
    return direct[WARM_UP_CALLS:], through[WARM_UP_CALLS:]


def streams(deployment: Deployment) -> Iterator[Figure]:
    script = Script(words=100, seconds_per_word=0.05)
    with deployment.serve(script) as server:
        before = server.peak_megabytes()
        complete(hold_streams(deployment, server, script))
        peak = server.peak_megabytes()
    work = f"Peak memory with {STREAMS} streams, {deployment}"
    yield Figure(work, f"{peak:.0f} MB", "under 200 MB", peak < 200, f"{before:.0f} MB before the first")


async def hold_streams(deployment: Deployment, server: Server, script: Script) -> None:
    speaking = set()

    async def listen(message: str) -> None:
        stream = b""
        async with dial(server.url, deployment.key) as client:
            async for piece in client.pieces(CHAT, chat(message)):
                stream += piece
                if WORD.encode() in piece:
                    speaking.add(message)
        check_reply(stream, script, with_skills=True)
        if len(speaking) < STREAMS:
            raise TrialError(f"A stream ended when only {len(speaking)} of {STREAMS} had begun")

    await asyncio.gather(*map(listen, MESSAGES[:STREAMS]))


SERVICE_ROWS: dict[str, Callable[[Deployments], Iterator[Figure]]] = {
    "serve-push": lambda deployments: push(deployments.whole),
    "serve-read": lambda deployments: read(deployments.whole),
    "gateway-10": lambda deployments: gateway(deployments.ten),
    "gateway-all": lambda deployments: gateway(deployments.whole),
    "gateway-streams": lambda deployments: streams(deployments.ten),
}
