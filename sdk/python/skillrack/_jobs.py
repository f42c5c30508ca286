"""Acts on the letters of a native job, on the event loop that started it."""

from __future__ import annotations

import asyncio
import atexit
import contextvars
import os
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any, TypeAlias

from . import _native

Letter: TypeAlias = tuple[str, Any, _native.Answer | None]
Deliver: TypeAlias = Callable[[Letter], object]
Responder: TypeAlias = Callable[[Any, _native.Answer], Awaitable[None]]


class _Door:
    """Makes exit wait for Rust threads that are in Python code, where finalizing would crash them."""

    def __init__(self) -> None:
        self._inside: list[None] = []
        atexit.register(self._wait)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._inside.clear)

    def guard(self, deliver: Deliver) -> Deliver:
        def guarded(letter: Letter) -> None:
            self._inside.append(None)
            try:
                deliver(letter)
            finally:
                self._inside.pop()

        return guarded

    def _wait(self) -> None:
        while self._inside:
            time.sleep(0.001)


_door = _Door()


async def follow(
    start: Callable[[Deliver], _native.Job | None],
    responders: Mapping[str, Responder],
    on_end: Callable[[], None] = lambda: None,
) -> AsyncGenerator[tuple[str, Any], None]:
    """Yields each `event`, and then `done`. Closing it cancels the job, as does a responder's exception.

    `on_end` is called, on any thread, when the job ends of itself, even if nobody is reading.
    """
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()
    letters: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
    tasks: set[asyncio.Task[None]] = set()
    is_over = False

    async def respond(kind: str, payload: Any, answer: _native.Answer) -> None:
        try:
            await responders[kind](payload, answer)
        except BaseException as error:  # noqa: BLE001 (it is raised where the caller waits)
            # Before `answer` is dropped, from which the engine would go on.
            stop()
            letters.put_nowait(("error", error))

    def receive(letter: Letter) -> None:
        kind, payload, answer = letter
        if answer is None:
            letters.put_nowait((kind, payload))
        elif not is_over:
            task = loop.create_task(respond(kind, payload, answer))
            tasks.add(task)
            task.add_done_callback(tasks.discard)

    def stop() -> None:
        nonlocal is_over
        is_over = True
        if job is not None:
            job.cancel()

    def deliver(letter: Letter) -> None:
        if letter[0] in ("done", "error"):
            on_end()
        loop.call_soon_threadsafe(receive, letter, context=context)

    job = start(_door.guard(deliver))
    try:
        kind = ""
        while kind != "done":
            kind, payload = await letters.get()
            if kind == "error":
                raise payload
            yield kind, payload
    finally:
        stop()
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks)


async def finish(start: Callable[[Deliver], _native.Job | None]) -> Any:
    """The result of a job that asks no questions."""
    async with aclosing(follow(start, {})) as letters:
        return [payload async for _, payload in letters][-1]
