"""A model in OpenAI's streaming format: `scripted_model.py WORDS SECONDS_PER_WORD`.

Prints its URL and serves until its input is closed. Its last word tells whether it was offered skills.
"""

import asyncio
import json
import sys
from contextlib import closing, suppress
from functools import partial

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
WORD = "word "
LAST_WORD = {True: "skilled", False: "plain"}


def event(data: str) -> bytes:
    line = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(line), line)


def delta(text: str, finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish_reason}
    return event(json.dumps({"id": "c", "object": "chat.completion.chunk", "choices": [choice]}))


async def answer(
    words: int, pause: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    word = delta(WORD)
    usage = {"prompt_tokens": 1, "completion_tokens": words, "total_tokens": words + 1}
    end = event(json.dumps({"choices": [], "usage": usage})) + event("[DONE]") + b"0\r\n\r\n"
    endings = {offered: delta(last) + delta("", "stop") + end for offered, last in LAST_WORD.items()}
    with closing(writer), suppress(EOFError, ConnectionError):
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            body = await reader.readexactly(int(head.partition(b"\r\ncontent-length:")[2].split()[0]))
            ending = endings[b'"name":"skill"' in body]
            if not pause:
                writer.write(HEAD + word * words + ending)
                continue
            writer.write(HEAD)
            for _ in range(words):
                writer.write(word)
                await writer.drain()
                await asyncio.sleep(pause)
            writer.write(ending)


async def serve(words: int, pause: float) -> None:
    server = await asyncio.start_server(partial(answer, words, pause), "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), float(sys.argv[2])))
