"""The settings of a run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .definition import ToolDefinition
from .skill import HANDLERS
from .tool import Tool


@dataclass
class RunConfig:
    """What is set here beats the agent's defaults and any skill's. `None` leaves a setting to them."""

    max_iterations: int | None = None
    """The most model calls in one turn."""
    temperature: float | None = None
    system_prompt: str | None = None
    """Replaces the agent's. The list of skills still follows it."""
    tools: Sequence[ToolDefinition | Tool | Callable[..., Any]] | None = None
    """Replace the agent's own."""
    middlewares: Sequence[object] = ()
    """They run inside the agent's."""
    extra: dict[str, Any] = field(default_factory=dict)
    """JSON for middleware, and functions by their tools' names under `tool_handlers`."""
    raise_on_max_iterations: bool | None = None

    def _for_engine(self) -> dict[str, Any]:
        return {
            "max_iterations": self.max_iterations,
            "temperature": self.temperature,
            "raise_on_max_iterations": self.raise_on_max_iterations,
            "extra": {key: value for key, value in self.extra.items() if key != HANDLERS},
        }
