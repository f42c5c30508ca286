"""Skills for a program that owns its loop."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, overload

from . import _native
from .catalog import Catalog, Sources
from .definition import ToolDefinition
from .errors import ConfigurationError


class ToolOutput(NamedTuple):
    """What a tool returned. After an error, the text tells the model how to recover."""

    text: str
    is_error: bool = False

    def __str__(self) -> str:
        return self.text


class Toolkit:
    """The prompt section and the tools that give one conversation a catalog's skills.

    `budget` is the tokens that listing skills may cost, and `pinned` skills are always listed. Set
    `shows_folders` if the model has tools of yours that can reach a skill's folder.
    """

    def __init__(
        self,
        catalog: Sources,
        *,
        budget: int | None = None,
        pinned: Iterable[str] = (),
        shows_folders: bool = False,
    ) -> None:
        if budget is not None and budget < 0:
            raise ConfigurationError("`budget` must not be negative")
        self.catalog = catalog if isinstance(catalog, Catalog) else Catalog(catalog)
        self._budget, self._shows_folders = budget, shows_folders
        self._pinned = [pinned] if isinstance(pinned, str) else list(pinned)
        self._start([])

    def _start(self, messages: list[dict[str, Any]]) -> None:
        self._messages = messages
        self._native = _native.Toolkit(
            self.catalog._native, messages, self._budget, self._pinned, self._shows_folders
        )

    @classmethod
    def resume(
        cls,
        catalog: Sources,
        messages: Iterable[Mapping[str, Any]],
        *,
        budget: int | None = None,
        pinned: Iterable[str] = (),
        shows_folders: bool = False,
    ) -> Toolkit:
        """Goes on from another toolkit's `messages`, in any process."""
        toolkit = cls(catalog, budget=budget, pinned=pinned, shows_folders=shows_folders)
        toolkit._start([dict(message) for message in messages])
        return toolkit

    def fresh(self) -> Toolkit:
        """One for another conversation: the same catalog and options, with nothing loaded."""
        return type(self)(
            self.catalog, budget=self._budget, pinned=self._pinned, shows_folders=self._shows_folders
        )

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The record of what was loaded and shown, ready for JSON and for `resume`."""
        return list(self._messages)

    @property
    def loaded(self) -> list[str]:
        """The skills whose instructions the model has been given."""
        return self._native.loaded()

    @property
    def is_within_budget(self) -> bool:
        """Whether the prompt section lists every skill. If not, the model searches."""
        return self._native.is_within_budget()

    def prompt_section(self) -> str:
        """The end of the system prompt. It is the same on every turn."""
        return self._native.prompt_section()

    @overload
    def tools(self, format: None = None) -> list[ToolDefinition]: ...
    @overload
    def tools(self, format: Literal["openai", "anthropic"]) -> list[Any]: ...
    def tools(self, format: Literal["openai", "anthropic"] | None = None) -> list[Any]:
        """The tools to offer, as definitions or as that provider's SDK takes them."""
        if format is None:
            return [ToolDefinition(**tool) for tool in self._native.tools()]
        return [_native.Toolkit.for_provider(tool, format) for tool in self._native.tools()]

    def call(self, name: str, arguments: Mapping[str, object] | str) -> ToolOutput:
        """Answers a call of one of `tools()`. The model's mistakes are results, not exceptions."""
        output = self._native.call(name, arguments)
        if output.get("loaded") or output.get("shown"):
            self._messages.append({"role": "tool", "id": "", "name": name, **output})
        return ToolOutput(output["text"], output.get("is_error", False))

    async def acall(self, name: str, arguments: Mapping[str, object] | str) -> ToolOutput:
        """The same as `call`, leaving the event loop free while a file or the service is read."""
        import asyncio

        return await asyncio.to_thread(self.call, name, arguments)

    def matches(self, text: str) -> str | None:
        """Candidates to append after a user's message. There are none within the budget."""
        message = self._native.matches(text)
        if message is None:
            return None
        self._messages.append(message)
        return str(message["text"])

    def activate(self, name: str, text: str = "") -> str:
        """Loads a skill without asking the model. Send the result in place of the user's `text`."""
        messages = self._native.activate(name, text)
        self._messages.extend(message for message in messages if message["role"] == "skill")
        return "\n\n".join(message["text"] for message in messages)

    def __repr__(self) -> str:
        return f"<Toolkit of {len(self.catalog):,} skills, loaded {self.loaded}>"
