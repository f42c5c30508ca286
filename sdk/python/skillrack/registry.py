"""Functions, agents and MCP servers' tools, gathered under their names."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _jobs, _native, _threads
from .definition import ToolDefinition
from .errors import ConfigurationError, NotFoundError
from .mcp import MCPServerConfig
from .results import ToolCall
from .skill import Skill
from .tool import Tool, to_tool

if TYPE_CHECKING:
    from .agent import Agent

F = TypeVar("F", bound=Callable[..., Any])


class ToolRegistry:
    """Tools to offer at once, by `AgentBuilder.with_tool_registry`, or on demand, by `to_skill`."""

    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}
        self.skills: list[Skill] = []
        """Those that its servers offer through the Skills extension."""

    def register(
        self, tool: ToolDefinition | Tool | Callable[..., Any], handler: Callable[..., Any] | None = None
    ) -> Tool:
        """Adds a function, a `Tool`, or a definition with its handler, in place of any with that name."""
        if isinstance(tool, ToolDefinition):
            if handler is None:
                raise ConfigurationError(f"The definition of `{tool.name}` needs a handler")
            tool = Tool(handler, *tool)
        elif handler is not None:
            raise ConfigurationError("Only a `ToolDefinition` takes a handler")
        tool = to_tool(tool)
        if tool.name in self._tools:
            logging.getLogger("skillrack").warning("The tool `%s` replaces an earlier one", tool.name)
        self._tools[tool.name] = tool
        return tool

    @overload
    def tool(self, name: F, /) -> F: ...
    @overload
    def tool(
        self,
        name: str | None = None,
        description: str | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> Callable[[F], F]: ...
    def tool(
        self, name: Any = None, description: str | None = None, parameters: Mapping[str, Any] | None = None
    ) -> Any:
        """Registers a function, as `@registry.tool` or with the arguments of `Tool`."""

        def decorate(function: F) -> F:
            self.register(Tool(function, None if callable(name) else name, description, parameters))
            return function

        return decorate(name) if callable(name) else decorate

    def add_agent(self, agent: Agent, **options: Any) -> Tool:
        """Registers `agent.as_tool(**options)`."""
        return self.register(agent.as_tool(**options))

    async def register_mcp_server(
        self, server: MCPServerConfig, *, prefix: str | None = None
    ) -> list[ToolDefinition]:
        """Connects, and adds the server's tools. Their names begin with `prefix`, by default `NAME_`."""
        settings = {**server.settings, **({} if prefix is None else {"prefix": prefix})}
        tools, skills = await _jobs.finish(
            lambda deliver: _native.connect_mcp(deliver, server.name, settings)
        )
        self.skills += map(Skill._wrap, skills)
        return [self.register(Tool._wrap(tool)).definition for tool in tools]

    def register_mcp_server_sync(
        self, server: MCPServerConfig, *, prefix: str | None = None
    ) -> list[ToolDefinition]:
        return _threads.background().run(lambda: self.register_mcp_server(server, prefix=prefix))

    async def call(self, tool: ToolCall | str, arguments: Mapping[str, Any] | None = None) -> str:
        """Runs a model's call, or a tool by its name."""
        if isinstance(tool, ToolCall):
            return await self.call(tool.name, tool.arguments)
        if tool not in self._tools:
            raise NotFoundError(f"No tool is called `{tool}`; the registry has {self.names}")
        return await self._tools[tool].call(arguments or {})

    def call_sync(self, tool: ToolCall | str, arguments: Mapping[str, Any] | None = None) -> str:
        return _threads.background().run(lambda: self.call(tool, arguments))

    def to_skill(
        self,
        name: str,
        *,
        description: str | None = None,
        system_prompt: str | None = None,
        defaults: Mapping[str, Any] | None = None,
        extra: Mapping[str, Any] | None = None,
        tags: Iterable[str] = (),
    ) -> Skill:
        """A skill that brings these tools when it loads. Its texts are made from theirs by default."""
        made = _native.Skill.of_tools(name, description or None, [tool._native for tool in self])
        return Skill(name, made.description, system_prompt or made.body(), self, defaults, extra, tags)

    @property
    def names(self) -> list[str]:
        return list(self._tools)

    @property
    def definitions(self) -> list[ToolDefinition]:
        return [tool.definition for tool in self]

    def close(self) -> None:
        """Lets go of its servers. Each ends once no skill or agent holds its tools either."""
        self._tools = {name: tool for name, tool in self._tools.items() if tool._function}
        self.skills = []

    async def aclose(self) -> None:
        self.close()

    async def __aenter__(self) -> ToolRegistry:  # noqa: PYI034 (3.10 has no `Self`)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def __contains__(self, name: object) -> bool:
        return name in self._tools

    def __repr__(self) -> str:
        return f"<ToolRegistry of {self.names}>"
