"""Lets an agent's runs take turns, whichever threads and event loops they are on."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from . import _threads

T = TypeVar("T")

_enclosing: ContextVar[tuple[Place, ...]] = ContextVar("enclosing", default=())
"""The runs whose middleware the current code is in, innermost first."""


class Queue:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.places: list[Place] = []
        self.running: Place | None = None


class Place:
    """One run's place, from its first attempt on. If it `may_retry`, it keeps that until `close`."""

    def __init__(self, queue: Queue, *, may_retry: bool) -> None:
        self._queue, self._may_retry = queue, may_retry
        self._attempts: list[Future[None]] = []

    async def wait(self) -> Callable[[], None]:
        """Waits for an attempt's turn. Gives what ends it, which any thread may call, and more than once."""
        queue, attempt = self._queue, Future[None]()

        def end() -> None:
            with queue.lock:
                if attempt in self._attempts:
                    self._attempts.remove(attempt)
                    self._advance()

        with queue.lock:
            if self not in queue.places:
                # A run that middleware starts goes ahead of the run that waits for it.
                outer = next((place for place in _enclosing.get() if place in queue.places), None)
                queue.places.insert(queue.places.index(outer) if outer else len(queue.places), self)
            self._attempts.append(attempt)
            self._advance()
        try:
            await asyncio.wrap_future(attempt)
        except BaseException:
            end()
            raise
        return end

    def close(self) -> None:
        with self._queue.lock:
            self._may_retry = False
            self._advance()

    def _advance(self) -> None:
        queue = self._queue
        if not self._attempts:
            if queue.running is self:
                queue.running = None
            if not self._may_retry and self in queue.places:
                queue.places.remove(self)
        if queue.places and (first := queue.running or queue.places[0])._attempts:
            queue.running = first
            for attempt in first._attempts:
                if not attempt.done() and attempt.set_running_or_notify_cancel():
                    attempt.set_result(None)


@contextmanager
def inside(place: Place | None) -> Iterator[None]:
    """Marks code as this run's middleware or, with `None`, as no run's."""
    token = _enclosing.set((place, *_enclosing.get()) if place else ())
    try:
        yield
    finally:
        _enclosing.reset(token)


async def iterate_inside(place: Place | None, items: AsyncIterator[T]) -> AsyncGenerator[T, None]:
    """A generator shares its reader's context, so the mark is lifted for each `yield`."""
    try:
        while True:
            with inside(place):
                try:
                    item = await anext(items)
                except StopAsyncIteration:
                    return
            yield item
    finally:
        with inside(place):
            await _threads.close(items)
