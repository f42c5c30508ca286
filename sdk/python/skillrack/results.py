"""What a run gives back, whole or in pieces."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass
class ToolCall:
    """A model's request to run a tool."""

    id: str
    name: str
    arguments: Any
    """A `dict`, unless the model wrote broken JSON."""


@dataclass
class ToolResult:
    """What the model reads in answer to a call."""

    tool_call_id: str
    name: str
    result: str
    is_error: bool = False


@dataclass
class ModelResponse:
    """One reply of the model."""

    text: str
    tool_calls: list[ToolCall] = field(default_factory=list)
    usage: dict[str, int] | None = None
    cut_short: str | None = None
    reasoning: Any = field(default=None, repr=False)
    """Signed reasoning that the provider wants back unchanged."""


@dataclass
class RunResult:
    """A finished turn."""

    final_message: str
    messages: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """The whole conversation, ready for JSON and for `Agent.inject_history`."""
    iterations: int = 0
    """How many model calls the provider answered."""
    tool_calls_performed: list[ToolResult] = field(default_factory=list, repr=False)
    duration_ms: float = 0
    metadata: dict[str, Any] = field(default_factory=dict)
    """What middleware put in its context's `metadata`."""
    usage: dict[str, int] = field(default_factory=dict)
    loaded: list[str] = field(default_factory=list)
    """The skills in the conversation."""
    stopped_by_max_iterations: bool = False
    cut_short: str | None = None
    """Why the provider cut the last reply short, if it did."""

    def __str__(self) -> str:
        return self.final_message


@dataclass
class StreamChunk:
    """A piece of a turn. Its `type` says which field is set."""

    type: Literal["text", "tool_call", "tool_result", "done"]
    content: str | None = None
    tool_call: ToolCall | None = None
    tool_result: ToolResult | None = None
    result: RunResult | None = None
