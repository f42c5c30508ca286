"""Runs middleware, plain or `async`, as one chain."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from . import _threads
from .errors import ConfigurationError
from .middleware import BaseAgentMiddleware, StreamContext
from .results import StreamChunk
from .stream import Stream

C = TypeVar("C")
R = TypeVar("R")

_HOOKS = ("wrap_run", "wrap_stream", "wrap_model_call", "wrap_tool_call")


def hooks(middlewares: Iterable[object], name: str) -> list[Callable[..., Any]]:
    """The methods of that name, without those that only pass the call on."""
    found = []
    for middleware in middlewares:
        if isinstance(middleware, type) or not any(hasattr(middleware, hook) for hook in _HOOKS):
            raise ConfigurationError(f"`{middleware!r}` is not an object with any of {', '.join(_HOOKS)}")
        method = getattr(middleware, name, None)
        if method and getattr(method, "__func__", None) is not getattr(BaseAgentMiddleware, name):
            found.append(method)
    return found


async def around(
    chain: Sequence[Callable[..., Any]], context: C, last: Callable[[C], Awaitable[R]], kind: type[R]
) -> R:
    if not chain:
        return await last(context)
    portal = _threads.Portal(asyncio.get_running_loop())

    def rest(context: C) -> R | Awaitable[R]:
        if portal.is_inside:
            return around(chain[1:], context, last, kind)
        return portal.run(lambda: around(chain[1:], context, last, kind))

    try:
        result = await _threads.call(chain[0], context, rest)
    finally:
        portal.cancel()
    if not isinstance(result, kind):
        raise TypeError(f"`{chain[0]}` must return a `{kind.__name__}`, not `{result!r}`")
    return result


async def around_stream(
    chain: Sequence[Callable[..., Any]],
    context: StreamContext,
    last: Callable[[StreamContext], AsyncIterator[StreamChunk]],
) -> AsyncIterator[StreamChunk]:
    portal, opened = _threads.Portal(asyncio.get_running_loop()), list[object]()

    def rest(context: StreamContext) -> object:
        stream = Stream(around_stream(chain[1:], context, last))
        if not portal.is_inside:
            return portal.iterate(stream)
        opened.append(stream)
        return stream

    try:
        made = await _threads.call(chain[0], context, rest) if chain else last(context)
        chunks = made if isinstance(made, AsyncIterable) else _threads.iterate_in_thread(iter(made))
        opened.append(chunks)
        async for chunk in chunks:
            yield chunk
    finally:
        portal.cancel()
        # A generator that is closed does not close the one that it loops over.
        for stream in reversed(opened):
            await _threads.close(stream)
