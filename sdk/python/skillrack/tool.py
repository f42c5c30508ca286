"""A function that a model can call."""

from __future__ import annotations

import dataclasses
import enum
import json
from collections.abc import Callable, Mapping
from typing import Any

from . import _jobs, _threads
from . import _native as engine
from ._signature import Signature
from .definition import ToolDefinition


class Tool:
    """A plain or `async` function, with its definition. What is left out comes from the function's
    name, docstring and type hints.

    The function takes the arguments by name, or all of them as one `dict`. It returns text, or anything
    that can be written as JSON.
    """

    _native: engine.Tool
    _function: Function | None
    """A server's tool has none."""

    def __init__(
        self,
        handler: Callable[..., Any],
        name: str | None = None,
        description: str | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        signature = Signature(handler)
        definition = ToolDefinition(
            name or signature.name,
            signature.description if description is None else description,
            signature.schema() if parameters is None else dict(parameters),
        )
        self._function = Function(handler, definition, signature)
        self._native = engine.Tool(definition._asdict(), self._function)

    @classmethod
    def _wrap(cls, native: engine.Tool) -> Tool:
        tool = cls.__new__(cls)
        tool._native, tool._function = native, None
        return tool

    @property
    def definition(self) -> ToolDefinition:
        return ToolDefinition(**self._native.definition)

    @property
    def name(self) -> str:
        return self.definition.name

    async def call(self, arguments: Mapping[str, Any]) -> str:
        """Gives the text that a model would read. A function's exception is raised as it is."""
        if self._function:
            return await self._function.call(dict(arguments))
        return str(await _jobs.finish(lambda deliver: self._native.call(deliver, dict(arguments))))

    def __repr__(self) -> str:
        return f"<Tool {self.name!r}>"


@dataclasses.dataclass(frozen=True)
class Function:
    """What the engine holds for a tool, and hands back when the model calls it."""

    handler: Callable[..., Any]
    definition: ToolDefinition
    signature: Signature

    def with_handler(self, handler: Callable[..., Any]) -> Function:
        return Function(handler, self.definition, Signature(handler))

    async def call(self, arguments: dict[str, Any]) -> str:
        by_place, by_name = self.signature.bind(self.definition.parameters, arguments)
        result = await _threads.call(self.handler, *by_place, **by_name)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=_plain)


def to_tool(tool: Tool | Callable[..., Any]) -> Tool:
    return tool if isinstance(tool, Tool) else Tool(tool)


def _plain(value: Any) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, enum.Enum):
        return value.value
    return list(value) if isinstance(value, set | frozenset) else str(value)
