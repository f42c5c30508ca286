"""A bare HTTP client on one keep-alive connection, since the cost of a library would hide the server's."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

from bench.connection import Json
from bench.launcher import TrialError

T = TypeVar("T")

PATIENCE_SECONDS = 60


@dataclass
class Client:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    headers: str

    async def pieces(self, path: str, body: Json | None = None) -> AsyncIterator[bytes]:
        """Sends a GET, or a POST if there is a body, and yields the answer as it arrives."""
        request, content = f"GET {path} HTTP/1.1\r\n", ""
        if body is not None:
            content = json.dumps(body)
            request = f"POST {path} HTTP/1.1\r\nContent-Type: application/json\r\n"
            request += f"Content-Length: {len(content)}\r\n"
        self.writer.write(f"{request}{self.headers}\r\n{content}".encode())
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        length = head.partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]
        if not head.startswith(b"http/1.1 2"):
            reason = await self.reader.readexactly(int(length or 0))
            raise TrialError(f"`{path}` answered {head[9:12].decode()}: {reason[:500]!r}")
        if length:
            yield await self.reader.readexactly(int(length))
            return
        while size := int(await self.reader.readuntil(b"\r\n"), 16):
            yield (await self.reader.readexactly(size + 2))[:-2]
        await self.reader.readexactly(2)

    async def fetch(self, path: str, body: Json | None = None) -> bytes:
        return b"".join([piece async for piece in self.pieces(path, body)])


@asynccontextmanager
async def dial(url: str, key: str = "none") -> AsyncIterator[Client]:
    address = urlsplit(url)
    # `asyncio` sets TCP_NODELAY on every connection.
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    with closing(writer):
        yield Client(reader, writer, f"Host: {address.netloc}\r\nAuthorization: Bearer {key}\r\n")


async def timed(work: Coroutine[Any, Any, T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = await work
    return time.perf_counter() - started, result


def complete(work: Coroutine[Any, Any, T]) -> T:
    """Runs an exchange with a server, for a bounded time."""
    try:
        return asyncio.run(asyncio.wait_for(work, PATIENCE_SECONDS))
    except (OSError, EOFError) as error:
        raise TrialError(f"The server stopped answering: {error!r}") from error
