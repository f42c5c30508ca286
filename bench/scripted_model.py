"""A model in OpenAI's streaming format: `scripted_model.py WORDS SECONDS_PER_WORD`.

Prints its URL and serves until its input is closed. Its last word tells whether it was offered skills.
A message that ends in `cue(…)` makes it call tools first, or fail.
"""

import asyncio
import json
import sys
from contextlib import closing, suppress
from functools import partial

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
WORD = "word "
LAST_WORD = {True: "skilled", False: "plain"}
REFUSAL = b"HTTP/1.1 400 Bad Request\r\nContent-Length: 2\r\n\r\n{}"
CUE = " @script "
FAIL = "fail"

# A tool's name, or `FAIL`, and its arguments.
Step = tuple[str, dict[str, str]]


def cue(steps: list[Step]) -> str:
    return f"{CUE}{json.dumps(steps)}"


def event(data: str) -> bytes:
    line = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(line), line)


def delta(text: str, finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish_reason}
    return event(json.dumps({"id": "c", "object": "chat.completion.chunk", "choices": [choice]}))


def next_step(body: bytes) -> bytes | None:
    """The whole reply to a request whose cue has a step left."""
    _, found, after = body.partition(CUE.encode())
    if not found:
        return None
    # The cue is JSON inside a JSON string, whose opening quote came before it.
    text, _ = json.JSONDecoder().raw_decode(f'"{after.decode()}')
    steps, _ = json.JSONDecoder().raw_decode(text)
    done = sum(message["role"] == "tool" for message in json.loads(body)["messages"])
    if done >= len(steps):
        return None
    name, arguments = steps[done]
    if name == FAIL:
        return REFUSAL
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{done}", "type": "function", "function": function}
    choice = {"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": None}
    chunk = event(json.dumps({"id": "c", "object": "chat.completion.chunk", "choices": [choice]}))
    return HEAD + chunk + delta("", "tool_calls") + event("[DONE]") + b"0\r\n\r\n"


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
            if step := next_step(body):
                writer.write(step)
                continue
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
