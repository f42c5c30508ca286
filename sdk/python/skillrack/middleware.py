"""Code around runs, streams, model calls and tool calls.

Middleware is any object with some of the four methods of `BaseAgentMiddleware`. Each may change its
context, call `next(context)` any number of times, and change the result. The first listed is outermost.
A plain method runs on a thread, and its `next` blocks.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from .config import RunConfig
from .definition import ToolDefinition
from .results import ModelResponse, RunResult, StreamChunk, ToolCall, ToolResult
from .stream import Stream


@dataclass
class AgentRunContext:
    """A turn that is about to start."""

    agent_name: str
    user_message: str
    run_config: RunConfig
    metadata: dict[str, Any]
    """For notes of your own. All the contexts of a run share it."""


class StreamContext(AgentRunContext):
    """A streamed turn that is about to start."""


@dataclass
class ModelCallContext:
    """A request to the model. Changes last for this call only."""

    iteration: int
    system_prompt: str
    messages: list[dict[str, Any]]
    tools: list[ToolDefinition]
    temperature: float | None
    max_tokens: int | None
    spent: int
    """The turn's tokens so far."""
    extra: dict[str, Any]
    """Merged from the agent, the loaded skills and the run."""
    metadata: dict[str, Any]


@dataclass
class ToolCallContext:
    """A call that the model made."""

    iteration: int
    tool_call: ToolCall
    concerns: list[str]
    """Why the call needs approval. It is refused unless middleware empties this."""
    extra: dict[str, Any]
    """Merged from the agent, the loaded skills and the run."""
    metadata: dict[str, Any]


class BaseAgentMiddleware:
    """Passes everything on. Override what you need."""

    async def wrap_run(
        self, context: AgentRunContext, next: Callable[[AgentRunContext], Awaitable[RunResult]], /
    ) -> RunResult:
        return await next(context)

    def wrap_stream(
        self, context: StreamContext, next: Callable[[StreamContext], Stream], /
    ) -> AsyncIterator[StreamChunk] | Awaitable[AsyncIterator[StreamChunk]]:
        """An override is a generator, or returns an iterator."""
        return next(context)

    async def wrap_model_call(
        self, context: ModelCallContext, next: Callable[[ModelCallContext], Awaitable[ModelResponse]], /
    ) -> ModelResponse:
        return await next(context)

    async def wrap_tool_call(
        self, context: ToolCallContext, next: Callable[[ToolCallContext], Awaitable[ToolResult]], /
    ) -> ToolResult:
        return await next(context)
