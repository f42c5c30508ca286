"""Skills for the OpenAI Agents SDK."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from agents import Agent, FunctionTool, RunContextWrapper, TResponseInputItem
from agents.run import CallModelData, ModelInputData

from ..toolkit import Toolkit
from ._shared import with_matches, with_section

__all__ = ["skill_matches", "with_skills"]

Context = TypeVar("Context")


def with_skills(agent: Agent[Context], toolkit: Toolkit) -> Agent[Context]:
    """A copy of the agent with the skill tools, and the catalog after its instructions."""
    section = toolkit.prompt_section()

    async def instructions(context: RunContextWrapper[Context], _running: Agent[Context]) -> str:
        return with_section(await agent.get_system_prompt(context), section)

    tools = [
        # A strict schema would make every optional argument a required one.
        FunctionTool(
            tool.name,
            tool.description,
            tool.parameters,
            _handler(toolkit, tool.name),
            strict_json_schema=False,
        )
        for tool in toolkit.tools()
    ]
    return agent.clone(
        instructions=instructions
        if callable(agent.instructions)
        else with_section(agent.instructions, section),
        tools=[*agent.tools, *tools],
    )


def skill_matches(toolkit: Toolkit) -> Callable[[CallModelData[Any]], Awaitable[ModelInputData]]:
    """A `RunConfig.call_model_input_filter` that adds an over-budget catalog's matches."""

    async def add_matches(call: CallModelData[Any]) -> ModelInputData:
        items = await asyncio.to_thread(
            with_matches, toolkit, call.model_data.input, _user_text, _user_message
        )
        return ModelInputData(input=items, instructions=call.model_data.instructions)

    return add_matches


def _handler(toolkit: Toolkit, name: str) -> Callable[[object, str], Awaitable[str]]:
    async def call(_context: object, arguments: str) -> str:
        return (await toolkit.fresh().acall(name, arguments)).text

    return call


def _user_text(item: TResponseInputItem) -> str:
    if item.get("role") != "user":
        return ""
    content: Any = item.get("content", "")
    return (
        content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)
    )


def _user_message(text: str) -> TResponseInputItem:
    return {"role": "user", "content": text}
