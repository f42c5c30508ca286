"""Skills for LangChain's `create_agent`."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage
from langchain_core.tools import StructuredTool, ToolException

from ..toolkit import Toolkit
from ._shared import with_matches, with_section

__all__ = ["SkillsMiddleware"]


class SkillsMiddleware(AgentMiddleware[Any, Any, Any]):
    """Adds the catalog, the skill tools and an over-budget catalog's matches."""

    def __init__(self, toolkit: Toolkit) -> None:
        super().__init__()
        self._toolkit = toolkit
        self._section = toolkit.prompt_section()
        self.tools = [self._tool(tool.name, tool.description, tool.parameters) for tool in toolkit.tools()]

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_skills(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_skills, request))

    def _tool(self, name: str, description: str, parameters: dict[str, Any]) -> StructuredTool:
        # LangChain runs this on a thread when the agent is asynchronous.
        def call(**arguments: Any) -> str:
            result = self._toolkit.fresh().call(name, arguments)
            if result.is_error:
                raise ToolException(result.text)
            return result.text

        return StructuredTool(
            name=name, description=description, args_schema=parameters, func=call, handle_tool_error=True
        )

    def _with_skills(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if not self._section:
            return request
        system = request.system_message or SystemMessage("")
        # Blocks stay blocks, since they may carry cache markers.
        content = (
            with_section(system.content, self._section)
            if isinstance(system.content, str)
            else [*system.content, {"type": "text", "text": self._section}]
        )
        return request.override(
            system_message=system.model_copy(update={"content": content}),
            messages=with_matches(self._toolkit, request.messages, _user_text, HumanMessage),
        )


def _user_text(message: AnyMessage) -> str:
    return str(message.text) if isinstance(message, HumanMessage) else ""
