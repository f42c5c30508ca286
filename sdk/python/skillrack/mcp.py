"""How to reach an MCP server."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ._paths import StrPath


@dataclass(frozen=True)
class MCPServerConfig:
    """Make one with `stdio` or `http`. Its `repr` shows only the name, since the rest may hold secrets."""

    name: str
    settings: Mapping[str, Any] = field(repr=False)
    """As under `[mcp_servers]` in the configuration file."""

    @classmethod
    def stdio(
        cls,
        *,
        name: str,
        command: StrPath,
        args: Iterable[StrPath] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> MCPServerConfig:
        """A child process. It inherits only `PATH`, `HOME` and a few like them, besides `env`."""
        arguments = [os.fspath(argument) for argument in args or ()]
        return cls(name, {"command": os.fspath(command), "args": arguments, "env": dict(env or {})})

    @classmethod
    def http(cls, *, name: str, url: str, headers: Mapping[str, str] | None = None) -> MCPServerConfig:
        """A Streamable HTTP endpoint."""
        return cls(name, {"url": url, "headers": dict(headers or {})})
