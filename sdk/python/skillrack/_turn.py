"""Python's part in one turn of the engine: handlers, middleware and events."""

from __future__ import annotations

import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import asdict
from typing import Any, TypeAlias

from . import _chain, _jobs, _native
from .definition import ToolDefinition
from .errors import RunError
from .middleware import ModelCallContext, ToolCallContext
from .results import ModelResponse, RunResult, StreamChunk, ToolCall, ToolResult
from .tool import Function

Json: TypeAlias = dict[str, Any]
Next: TypeAlias = Callable[[Json], Awaitable[Json]]

_logger = logging.getLogger("skillrack")


class Turn:
    def __init__(
        self, middlewares: Sequence[object], handlers: Mapping[str, Callable[..., Any]], metadata: Json
    ) -> None:
        self.model_hooks = _chain.hooks(middlewares, "wrap_model_call")
        self.tool_hooks = _chain.hooks(middlewares, "wrap_tool_call")
        self._handlers, self._metadata = handlers, metadata
        self._iterations = 0

    async def chunks(
        self, start: Callable[[_jobs.Deliver], _native.Job], on_end: Callable[[], None]
    ) -> AsyncGenerator[StreamChunk, None]:
        started, results = time.perf_counter(), list[ToolResult]()
        responders = {
            "function": self._call_function,
            "model_call": _responder(self._call_model),
            "tool_call": _responder(self._call_tool),
        }
        async with aclosing(_jobs.follow(start, responders, on_end)) as letters:
            async for kind, data in letters:
                match data["type"] if kind == "event" else kind:
                    case "text":
                        yield StreamChunk("text", data["text"])
                    case "tool_call":
                        call = ToolCall(data["id"], data["name"], data["arguments"])
                        yield StreamChunk("tool_call", tool_call=call)
                    case "tool_result":
                        results.append(ToolResult(data["id"], data["name"], data["text"], data["is_error"]))
                        yield StreamChunk("tool_result", tool_result=results[-1])
                    case "usage" if not self.model_hooks:
                        self._iterations += 1
                    case "notice":
                        _logger.warning("%s", data["message"])
                    case "done":
                        yield StreamChunk("done", result=self._result(data, results, started))

    def _result(self, outcome: Json, results: list[ToolResult], started: float) -> RunResult:
        return RunResult(
            final_message=outcome["text"],
            messages=outcome["messages"],
            iterations=self._iterations,
            tool_calls_performed=results,
            duration_ms=(time.perf_counter() - started) * 1000,
            metadata=self._metadata,
            usage=outcome["usage"],
            loaded=outcome["loaded"],
            stopped_by_max_iterations=outcome["stopped_by_max_iterations"],
            cut_short=outcome["cut_short"],
        )

    async def _call_function(self, question: tuple[Function, Json], answer: _native.Answer) -> None:
        function, arguments = question
        try:
            if (handler := self._handlers.get(function.definition.name)) is not None:
                function = function.with_handler(handler)
            answer.finish(await function.call(arguments))
        except Exception as error:
            _logger.info("The tool `%s` failed", function.definition.name, exc_info=True)
            answer.fail(f"{type(error).__name__}: {error}")

    async def _call_model(self, request: Json, next: Next) -> Json:
        async def last(context: ModelCallContext) -> ModelResponse:
            reply = await next(
                {
                    "system": context.system_prompt,
                    "messages": context.messages,
                    "tools": [tool._asdict() for tool in context.tools],
                    "temperature": context.temperature,
                    "max_tokens": context.max_tokens,
                }
            )
            return ModelResponse(tool_calls=[ToolCall(**call) for call in reply.pop("calls")], **reply)

        context = ModelCallContext(
            iteration=self._iterations + 1,
            system_prompt=request["system"],
            messages=request["messages"],
            tools=[ToolDefinition(**tool) for tool in request["tools"]],
            temperature=request["temperature"],
            max_tokens=request["max_tokens"],
            spent=request["spent"],
            extra=request["extra"],
            metadata=self._metadata,
        )
        reply = asdict(await _chain.around(self.model_hooks, context, last, ModelResponse))
        # Middleware may have asked the model any number of times, or not at all.
        self._iterations += 1
        usage = {"input_tokens": 0, "cached_tokens": 0, "output_tokens": 0, **(reply["usage"] or {})}
        return {"calls": reply.pop("tool_calls"), **reply, "usage": usage}

    async def _call_tool(self, request: Json, next: Next) -> Json:
        notes: Json = {}

        async def last(context: ToolCallContext) -> ToolResult:
            call = context.tool_call
            output = await next(
                {"name": call.name, "arguments": call.arguments, "concerns": context.concerns}
            )
            text, is_error = output.pop("text"), output.pop("is_error", False)
            notes.update(output)
            return ToolResult(call.id, call.name, text, is_error)

        call = ToolCall(request["id"], request["name"], request["arguments"])
        context = ToolCallContext(
            self._iterations, call, request["concerns"], request["extra"], self._metadata
        )
        result = await _chain.around(self.tool_hooks, context, last, ToolResult)
        # A skill counts as loaded even if middleware rewrote its text, but not if it refused it.
        return {**({} if result.is_error else notes), "text": result.result, "is_error": result.is_error}


def _responder(wrap: Callable[[Json, Next], Awaitable[Json]]) -> _jobs.Responder:
    async def respond(request: Json, answer: _native.Answer) -> None:
        failures: list[Exception] = []

        async def next(value: Json) -> Json:
            try:
                return dict(await _jobs.finish(lambda deliver: answer.next(value, deliver)))
            except RunError as error:
                failures.append(error)
                raise

        try:
            answer.finish(await wrap(request, next))
        except RunError as error:
            if error not in failures[-1:]:
                raise
            # The engine's own failure goes back to it, since it recovers from some, such as an overflow.
            answer.fail(str(error))

    return respond
