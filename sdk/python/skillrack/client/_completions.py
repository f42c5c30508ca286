from __future__ import annotations

import codecs
from collections.abc import Iterator, Mapping
from typing import Any

from .. import _native
from ..errors import TransportError
from ._models import Agent, Completion
from ._route import Route


class CompletionStream(Iterator[str]):
    """An answer's text as it comes. Closing it early cancels the run.

    If the answer breaks off, iterating raises `TransportError`, and the run at `run_id` says why.
    """

    def __init__(self, response: _native.Response) -> None:
        self.run_id = response.header("x-run-id") or ""
        self._response = response
        # A piece may end within a character.
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def __next__(self) -> str:
        try:
            while piece := self._response.read():
                if text := self._decoder.decode(piece):
                    return text
            self._decoder.decode(b"", final=True)
        except (TransportError, UnicodeDecodeError) as error:
            self.close()
            raise TransportError(f"The answer broke off: see the run `{self.run_id}`") from error
        raise StopIteration

    def close(self) -> None:
        """Hangs up."""
        self._response.close()

    def __enter__(self) -> CompletionStream:  # noqa: PYI034 (`Self` needs Python 3.11)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"CompletionStream(run_id={self.run_id!r})"


class Completions:
    """Asks an agent, given by its id or name, for one answer.

    With a JSON `schema`, the text is JSON that follows it. `user_id` and `metadata` are kept with the run.
    """

    def __init__(self, agents: Route) -> None:
        self._agents = agents

    def create(
        self,
        agent: str | Agent,
        prompt: str,
        *,
        schema: Mapping[str, Any] | None = None,
        user_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Completion:
        """Waits for the whole answer."""
        with self.stream(agent, prompt, schema=schema, user_id=user_id, metadata=metadata) as stream:
            return Completion(text="".join(stream), run_id=stream.run_id)

    def stream(
        self,
        agent: str | Agent,
        prompt: str,
        *,
        schema: Mapping[str, Any] | None = None,
        user_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> CompletionStream:
        """Returns once the run has begun."""
        body = {
            "prompt": prompt,
            "output": None if schema is None else {"type": "object", "schema": dict(schema)},
            "user_id": user_id,
            "metadata": dict(metadata or {}),
        }
        return CompletionStream((self._agents / agent / "generation").send("POST", body).response)
