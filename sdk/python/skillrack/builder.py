"""Putting an agent together."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, Literal

from . import _chain, _native
from ._paths import StrPath, existing
from .agent import Agent, Setup
from .catalog import Catalog, Sources
from .config import RunConfig
from .definition import ToolDefinition
from .errors import ConfigurationError
from .registry import ToolRegistry
from .tool import Tool, to_tool


class AgentBuilder:
    """Only `with_model` is needed. The methods that take several things add to those before."""

    def __init__(self) -> None:
        self._provider: _native.Provider | None = None
        self._setup = Setup()

    def _with(self, **changes: Any) -> AgentBuilder:
        self._setup = replace(self._setup, **changes)
        return self

    def with_model(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        context_window: int | None = None,
        timeout: float | None = None,
        retries: int | None = None,
    ) -> AgentBuilder:
        """`model` is `PROVIDER/NAME`. The address and the key default to the provider's usual variables."""
        self._provider = _native.Provider(model, base_url, api_key, context_window, timeout, retries)
        return self._with(model=model)

    def with_name(self, name: str) -> AgentBuilder:
        if not name.strip():
            raise ConfigurationError("An agent's name must not be blank")
        return self._with(name=name)

    def with_description(self, description: str) -> AgentBuilder:
        """What another agent is told of this one, by `as_tool`."""
        return self._with(description=description)

    def with_system_prompt(self, prompt: str) -> AgentBuilder:
        return self._with(system_prompt=prompt)

    def with_tools(self, tools: Iterable[ToolDefinition | Tool | Callable[..., Any]]) -> AgentBuilder:
        """Offers these from the first turn on. A bare definition needs `extra["tool_handlers"]`."""
        added = [tool if isinstance(tool, ToolDefinition) else to_tool(tool) for tool in tools]
        return self._with(tools=[*self._setup.tools, *added])

    def with_tool_registry(self, registry: ToolRegistry) -> AgentBuilder:
        """Offers the tools that it has now from the first turn on. `registry.to_skill` defers them."""
        return self.with_tools(registry)

    def with_skills(
        self,
        skills: Sources,
        *,
        preload: bool | Iterable[str] = (),
        pinned: Iterable[str] = (),
        budget: int | None = None,
    ) -> AgentBuilder:
        """Offers skills, which the model loads when it needs them.

        `preload` names those to load before the first message, or is `True` for all of these. `pinned` and
        `budget` are as for `Toolkit`.
        """
        setup, added = self._setup, Catalog(skills)
        is_first = not (setup.catalog or setup.catalog._native.roots())
        catalog = added if is_first else Catalog([setup.catalog, added])
        if isinstance(preload, bool):
            preload = [skill.name for skill in added] if preload else []

        def known(names: Iterable[str]) -> list[str]:
            return [catalog[name].name for name in ([names] if isinstance(names, str) else names)]

        return self._with(
            catalog=catalog,
            preload=[*setup.preload, *known(preload)],
            pinned=[*setup.pinned, *known(pinned)],
            budget=setup.budget if budget is None else budget,
        )

    def with_middlewares(self, middlewares: Iterable[object]) -> AgentBuilder:
        """The first is outermost."""
        every = [*self._setup.middlewares, *middlewares]
        _chain.hooks(every, "wrap_run")
        return self._with(middlewares=every)

    def with_defaults(self, **settings: Any) -> AgentBuilder:
        """Fields of `RunConfig`, which skills and runs may override."""
        names = [field.name for field in fields(RunConfig)]
        if unknown := [name for name in settings if name not in names]:
            raise ConfigurationError(f"No setting is called `{unknown[0]}`; choose from {', '.join(names)}")
        return self._with(defaults=replace(self._setup.defaults, **settings))

    def with_workspace(
        self,
        folder: StrPath,
        tools: Iterable[Literal["read", "write", "grep", "glob", "bash"]] = ("read", "grep", "glob"),
    ) -> AgentBuilder:
        """Gives the model a folder to work in. It can only read, unless `tools` says more."""
        return self._with(workspace=(str(existing(folder)), list(tools)))

    def build(self) -> Agent:
        if self._provider is None:
            raise ConfigurationError("The agent has no model; call `with_model`")
        return Agent(self._provider, self._setup)
