"""Skills for Google's Agent Development Kit."""

from __future__ import annotations

import asyncio
from typing import Any

from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.models.llm_request import LlmRequest
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.base_toolset import BaseToolset
from google.adk.tools.tool_context import ToolContext
from google.genai.types import Content, FunctionDeclaration, Part

from ..toolkit import Toolkit
from ._shared import with_matches

__all__ = ["SkillsToolset"]


class SkillsToolset(BaseToolset):
    """Adds the catalog, the skill tools and an over-budget catalog's matches."""

    def __init__(self, toolkit: Toolkit) -> None:
        super().__init__()
        self._toolkit = toolkit
        self._section = toolkit.prompt_section()
        self._tools = [
            _Tool(toolkit, tool.name, tool.description, tool.parameters) for tool in toolkit.tools()
        ]

    async def get_tools(self, readonly_context: ReadonlyContext | None = None) -> list[BaseTool]:
        return list(self._tools)

    async def process_llm_request(self, *, tool_context: ToolContext, llm_request: LlmRequest) -> None:
        # In an agent's `instruction`, a description's `{braces}` would be read as session state.
        if self._section:
            llm_request.append_instructions([self._section])
        llm_request.contents = await asyncio.to_thread(
            with_matches, self._toolkit, llm_request.contents, _user_text, _user_message
        )


class _Tool(BaseTool):
    def __init__(self, toolkit: Toolkit, name: str, description: str, parameters: dict[str, Any]) -> None:
        super().__init__(name=name, description=description)
        self._toolkit = toolkit
        self._parameters = parameters

    def _get_declaration(self) -> FunctionDeclaration:
        return FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=self._parameters
        )

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> dict[str, str]:
        result = await self._toolkit.fresh().acall(self.name, args)
        return {"error" if result.is_error else "output": result.text}


def _user_text(content: Content) -> str:
    if content.role != "user":
        return ""
    return "\n".join(part.text for part in content.parts or [] if part.text)


def _user_message(text: str) -> Content:
    return Content(role="user", parts=[Part(text=text)])
