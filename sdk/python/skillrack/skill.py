"""One skill, from a folder or from code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native as engine
from ._paths import StrPath, existing
from .definition import ToolDefinition

if TYPE_CHECKING:
    from .tool import Tool

HANDLERS = "tool_handlers"
"""The key of `extra` that holds functions, which stay in Python."""


class Skill:
    """Instructions, with the files, tools and settings that go with them. It never changes.

    `system_prompt` is the body of `SKILL.md`, and `files` are the others by their paths. Each of `tools`
    is a function, a `Tool`, or a definition that waits for `with_tool_handlers`.
    """

    _native: engine.Skill
    _handlers: Mapping[str, Callable[..., Any]]

    def __init__(
        self,
        name: str,
        description: str = "",
        system_prompt: str | None = None,
        tools: Iterable[ToolDefinition | Tool | Callable[..., Any]] = (),
        defaults: Mapping[str, Any] | None = None,
        extra: Mapping[str, Any] | None = None,
        tags: Iterable[str] = (),
        license: str | None = None,
        compatibility: str | None = None,
        metadata: Mapping[str, str] | None = None,
        allowed_tools: str | None = None,
        *,
        files: Mapping[str, str | bytes] | None = None,
    ) -> None:
        tools, extra = list(tools), dict(extra or {})
        handlers = extra.pop(HANDLERS, {})
        optional = {
            "license": license,
            "compatibility": compatibility,
            "metadata": dict(metadata or {}),
            "allowed-tools": allowed_tools,
            "tools": [tool._asdict() for tool in tools if isinstance(tool, ToolDefinition)],
            "defaults": dict(defaults or {}),
            "extra": extra,
            "tags": [tags] if isinstance(tags, str) else list(tags),
        }
        frontmatter = {"name": name, "description": description or name}
        self._native = engine.Skill(
            frontmatter | {key: value for key, value in optional.items() if value},
            system_prompt or "",
            {path: data.encode() if isinstance(data, str) else data for path, data in (files or {}).items()},
        )
        self._handlers = {}
        if functions := [tool for tool in tools if not isinstance(tool, ToolDefinition)]:
            from .tool import to_tool

            self._native = self._native.with_tools([to_tool(function)._native for function in functions])
        if handlers:
            self._native, self._handlers = self.with_tool_handlers(handlers)._native, dict(handlers)

    @classmethod
    def _wrap(cls, native: engine.Skill, handlers: Mapping[str, Callable[..., Any]] | None = None) -> Skill:
        skill = cls.__new__(cls)
        skill._native, skill._handlers = native, handlers or {}
        return skill

    @classmethod
    def from_path(cls, path: StrPath) -> Skill:
        """Reads a skill's folder, or its `SKILL.md`."""
        return cls._wrap(engine.Skill.load(existing(path)))

    @cached_property
    def _details(self) -> dict[str, Any]:
        return self._native.details()

    def _detail(self, key: str) -> Any:
        from copy import deepcopy

        return deepcopy(self._details[key])

    @property
    def name(self) -> str:
        return self._native.name

    @property
    def description(self) -> str:
        return self._native.description

    @property
    def path(self) -> Path | None:
        """Its `SKILL.md`, if that is on disk."""
        return self._native.path

    @property
    def source_path(self) -> Path | None:
        """The same as `path`."""
        return self.path

    @property
    def system_prompt(self) -> str:
        """The body of `SKILL.md`, which is read when it is asked for."""
        return self._native.body().strip()

    @property
    def revision(self) -> str:
        """The digest of all its files."""
        return self._native.revision()

    @property
    def tools(self) -> list[ToolDefinition]:
        """Those that it declares, and those that code gave it."""
        every = [*self._detail("tools"), *(tool.definition for tool in self._native.tools)]
        return list({tool["name"]: ToolDefinition(**tool) for tool in every}.values())

    @property
    def defaults(self) -> dict[str, Any]:
        return dict(self._detail("defaults"))

    @property
    def extra(self) -> dict[str, Any]:
        """Data for middleware. Bound handlers are under `tool_handlers`."""
        return {**self._detail("extra"), **({HANDLERS: dict(self._handlers)} if self._handlers else {})}

    @property
    def tags(self) -> list[str]:
        return list(self._details["tags"])

    @property
    def license(self) -> str | None:
        return self._text("license")

    @property
    def compatibility(self) -> str | None:
        return self._text("compatibility")

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._details["metadata"])

    @property
    def allowed_tools(self) -> str | None:
        return self._text("allowed_tools")

    @property
    def frontmatter(self) -> dict[str, Any]:
        """Every key, whether or not skillrack knows it."""
        return dict(self._detail("frontmatter"))

    def _text(self, key: str) -> str | None:
        value: str | list[str] | None = self._details[key]
        return (" ".join(value) or None) if isinstance(value, list) else value

    def with_tool_handlers(self, handlers: Mapping[str, Callable[..., Any]]) -> Skill:
        """A copy whose tools call these functions, by name. Other names have no effect."""
        from .tool import Tool

        bound = [Tool(handlers[tool.name], *tool)._native for tool in self.tools if tool.name in handlers]
        return self._wrap(self._native.with_tools(bound), {**self._handlers, **handlers})

    def with_extra(self, extra: Mapping[str, Any]) -> Skill:
        """A copy with this merged deeply into `extra`."""
        data = dict(extra)
        handlers = data.pop(HANDLERS, None)
        skill = self._wrap(self._native.with_extra(data), self._handlers)
        return skill.with_tool_handlers(handlers) if handlers else skill

    def resource_paths(self) -> list[str]:
        """Its files besides `SKILL.md`, relative to its folder."""
        return self._native.files()

    def read_resource(self, path: StrPath) -> str:
        """The text of one of its files. No path leads outside the skill."""
        return self._native.read_text(Path(path).as_posix())

    def read_bytes(self, path: StrPath) -> bytes:
        """One of its files, as it is."""
        return self._native.read_bytes(Path(path).as_posix())

    def activation_prompt(self) -> str:
        """What a model reads on loading it: the body, the folder and a list of the files."""
        return self._native.activation_prompt()

    def __repr__(self) -> str:
        return f"<Skill {self.name!r}{f' at {self.path}' if self.path else ''}>"


def load_skill(path: StrPath) -> Skill:
    """Reads a skill's folder, or its `SKILL.md`."""
    return Skill.from_path(path)
