"""What every adapter does to a request."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from ..toolkit import Toolkit

Message = TypeVar("Message")


def with_section(instructions: str | None, section: str) -> str:
    return "\n\n".join(part for part in (instructions, section) if part)


def with_matches(
    toolkit: Toolkit,
    messages: Iterable[Message],
    user_text: Callable[[Message], str],
    user_message: Callable[[str], Message],
) -> list[Message]:
    """Puts an over-budget catalog's matches after each message that has `user_text`.

    Earlier messages get theirs again, so that each request extends the last and providers can cache it.
    This blocks while the search index is first built.
    """
    conversation = toolkit.fresh()
    extended = []
    for message in messages:
        extended.append(message)
        if (text := user_text(message)) and (matches := conversation.matches(text)):
            extended.append(user_message(matches))
    return extended
