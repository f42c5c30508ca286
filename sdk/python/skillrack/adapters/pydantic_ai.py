"""Skills for Pydantic AI."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from pydantic_ai import FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessage, ModelRequest, TextContent, UserPromptPart
from pydantic_ai.models import ModelRequestContext

from ..toolkit import Toolkit
from ._shared import with_matches

__all__ = ["SkillsCapability"]


@dataclass
class SkillsCapability(AbstractCapability[Any]):
    """Adds the catalog, the skill tools and an over-budget catalog's matches."""

    toolkit: Toolkit

    @classmethod
    def get_serialization_name(cls) -> None:
        """A toolkit cannot be written in an agent spec."""

    def get_instructions(self) -> str | None:
        return self.toolkit.prompt_section() or None

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset(
            [self._tool(tool.name, tool.description, tool.parameters) for tool in self.toolkit.tools()]
        )

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = await asyncio.to_thread(
            with_matches, self.toolkit, request_context.messages, _user_text, _user_message
        )
        return replace(request_context, messages=messages)

    def _tool(self, name: str, description: str, parameters: dict[str, Any]) -> Tool[Any]:
        async def call(**arguments: Any) -> str:
            result = await self.toolkit.fresh().acall(name, arguments)
            if result.is_error:
                # `ModelRetry` would end the run at the second wrong name.
                raise ToolFailed(result.text)
            return result.text

        return Tool.from_schema(call, name, description, parameters, strict=False)


def _user_text(message: ModelMessage) -> str:
    texts = []
    for part in message.parts:
        if isinstance(part, UserPromptPart):
            for item in [part.content] if isinstance(part.content, str) else part.content:
                if isinstance(item, str | TextContent):
                    texts.append(item if isinstance(item, str) else item.content)
    return "\n".join(texts)


def _user_message(text: str) -> ModelMessage:
    return ModelRequest(parts=[UserPromptPart(text)])
