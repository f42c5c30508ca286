"""Crossing between plain code and an event loop, in both directions."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

SIGNAL_CHECK_SECONDS = 0.05
"""A signal does not end a wait on Windows, nor if another thread received it."""

_END: Any = object()


def is_async(function: Callable[..., object]) -> bool:
    candidates = (function, type(function).__call__)
    return any(inspect.iscoroutinefunction(it) or inspect.isasyncgenfunction(it) for it in candidates)


async def call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Calls a plain or `async` function without blocking the loop."""
    if is_async(function):
        result = function(*arguments, **keywords)
    else:
        result = await in_thread(lambda: function(*arguments, **keywords))
    return await result if inspect.isawaitable(result) else result


async def in_thread(function: Callable[[], T]) -> T:
    # A pool would queue calls behind the middleware that waits for them, and hold up exit after Ctrl-C.
    future: Future[T] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except StopIteration as error:
                # An asyncio future refuses this one, and would never finish.
                future.set_exception(RuntimeError(repr(error)))
            except BaseException as error:  # noqa: BLE001 (it is raised where the caller waits)
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return await asyncio.wrap_future(future)


async def iterate_in_thread(items: Iterator[T]) -> AsyncIterator[T]:
    while (item := await in_thread(lambda: next(items, _END))) is not _END:
        yield item


class Portal:
    """Lets other threads wait for work on a loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_closed = False

    @property
    def is_inside(self) -> bool:
        try:
            return asyncio.get_running_loop() is self._loop
        except RuntimeError:
            return False

    def run(self, start: Callable[[], Awaitable[T]]) -> T:
        """Ctrl-C cancels the work, and waits until it has cleaned up."""
        if self.is_inside:
            raise RuntimeError("This call would block its own event loop; await the `async` form instead")
        future: Future[T] = Future()

        async def work() -> None:
            try:
                if self._is_closed:
                    raise asyncio.CancelledError
                future.set_result(await start())
            except BaseException as error:  # noqa: BLE001 (it is raised where the caller waits)
                future.set_exception(error)

        def begin() -> None:
            task = self._loop.create_task(work())
            self._tasks.add(task)
            task.add_done_callback(end)

        def end(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not future.done():
                future.set_exception(asyncio.CancelledError())

        self._loop.call_soon_threadsafe(begin)
        try:
            _wait_for(future)
        except BaseException:
            self._loop.call_soon_threadsafe(self.cancel)
            _wait_for(future)
            raise
        return future.result()

    def iterate(self, items: AsyncIterator[T]) -> Generator[T, None, None]:
        try:
            while (item := self.run(lambda: anext(items, _END))) is not _END:
                yield item
        finally:
            # A generator may be collected on any thread, or at exit, so this must not wait.
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(lambda: self._loop.create_task(close(items)))

    def cancel(self) -> None:
        """Ends all work, now and later. Call it on the loop."""
        self._is_closed = True
        for task in self._tasks:
            task.cancel()


async def close(items: object) -> None:
    if aclose := getattr(items, "aclose", None):
        await aclose()


def _wait_for(future: Future[T]) -> None:
    while not future.done():
        wait([future], SIGNAL_CHECK_SECONDS)


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"skillrack-{process}", daemon=True).start()
    return loop


def background() -> Portal:
    """The loop of the `_sync` methods.

    Unlike `asyncio.run`, it works inside a notebook's loop, and outlives a call, as the connections of
    `async` handlers need. A forked worker starts its own.
    """
    return Portal(_loop_of(os.getpid()))
