"""A Chat Completions server on loopback, which gives prepared replies and keeps the requests."""

import json
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass
class Call:
    """A reply that calls a tool. A reply of text is a plain string."""

    name: str
    arguments: dict


@dataclass
class Held:
    """A reply of text whose second half waits for `release`."""

    text: str
    release: threading.Event = field(default_factory=threading.Event)

    def pieces(self):
        first, second = halves(self.text)
        yield first
        self.release.wait(30)
        yield second


@dataclass
class Refusal:
    """A reply with the status 401."""

    message: str


class ScriptedModel(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = deque()
        self.requests = []

    @classmethod
    @contextmanager
    def running(cls):
        with cls() as model:
            threading.Thread(target=model.serve_forever, kwargs={"poll_interval": 0.01}).start()
            try:
                yield model
            finally:
                model.shutdown()

    def will_reply(self, *replies):
        self.replies.extend(replies)

    def last_saw(self, text):
        return text in json.dumps(self.requests[-1], ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        # Client errors, so that they are not retried.
        if self.path != "/v1/chat/completions":
            return self.send_error(400, "Only chat completions are served")
        if not model.replies:
            return self.send_error(400, "The script has no reply left")

        reply = model.replies.popleft()
        if isinstance(reply, Refusal):
            self.begin(401, "application/json")
            return self.wfile.write(json.dumps({"error": {"message": reply.message}}).encode())

        serial = len(model.requests)
        common = {"id": f"chat_{serial}", "object": "chat.completion.chunk", "created": 0, "model": "test"}
        if not request.get("stream"):
            self.begin(200, "application/json")
            return self.wfile.write(json.dumps(common | whole(reply, f"call_{serial}")).encode())

        self.begin(200, "text/event-stream")
        for chunk in chunks(reply, f"call_{serial}"):
            self.wfile.write(f"data: {json.dumps(common | chunk)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()


def whole(reply, call_id):
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        message = {"content": None, "tool_calls": [{"id": call_id, "type": "function", "function": function}]}
    else:
        message = {"content": reply}
    finish_reason = "tool_calls" if isinstance(reply, Call) else "stop"
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return {"object": "chat.completion", "choices": [choice], "usage": USAGE}


def chunks(reply, call_id):
    def choice(delta, finish_reason=None):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield choice({"role": "assistant"})
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": ""}
        yield choice({"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]})
        for piece in halves(json.dumps(reply.arguments)):
            yield choice({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
        yield choice({}, "tool_calls")
    else:
        for piece in reply.pieces() if isinstance(reply, Held) else halves(reply):
            yield choice({"content": piece})
        yield choice({}, "stop")
    yield {"choices": [], "usage": USAGE}


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]
