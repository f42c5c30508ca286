"""A turn's chunks as they come."""

from __future__ import annotations

from collections.abc import AsyncIterator, Generator
from typing import Any

from . import _threads
from .results import StreamChunk


class Stream:
    """Use it in `async for`. The turn starts with the first chunk, and closing the stream cancels it.

    Awaiting it gives the stream itself, as programs written for Kneo expect.
    """

    def __init__(self, chunks: AsyncIterator[StreamChunk]) -> None:
        self._chunks = chunks

    def __await__(self) -> Generator[Any, None, Stream]:
        return self.__aenter__().__await__()

    def __aiter__(self) -> Stream:
        return self

    async def __anext__(self) -> StreamChunk:
        return await anext(self._chunks)

    async def aclose(self) -> None:
        await _threads.close(self._chunks)

    async def __aenter__(self) -> Stream:  # noqa: PYI034 (3.10 has no `Self`)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
