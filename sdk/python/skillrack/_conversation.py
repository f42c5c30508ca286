"""A conversation that can be read at any time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from . import _native


class Conversation:
    """The engine's is locked during a turn, so a handler that read it would wait for itself."""

    def __init__(self, messages: Iterable[Mapping[str, Any]] = ()) -> None:
        self._known = [dict(message) for message in messages]
        self._native = _native.Conversation(self._known)
        self._turns = 0

    def messages(self) -> list[dict[str, Any]]:
        """During a turn, those from before it."""
        return deepcopy(self._known) if self._turns else self._native.messages()

    @contextmanager
    def turn(self) -> Iterator[tuple[_native.Conversation, list[dict[str, Any]]]]:
        """Yields the engine's conversation, and its messages so far. No other turn may be running."""
        self._known = self._native.messages()
        self._turns += 1
        try:
            yield self._native, self._known
        finally:
            self._turns -= 1
