"""The Rust agent, with Python's tools and middleware."""

from __future__ import annotations

import re
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, field, replace
from typing import Any

from . import _chain, _native, _queue, _threads
from ._conversation import Conversation
from ._derived import Derived
from ._turn import Turn
from .catalog import Catalog, Sources
from .config import RunConfig
from .definition import ToolDefinition
from .errors import ConfigurationError
from .middleware import AgentRunContext, StreamContext
from .results import RunResult, StreamChunk
from .skill import HANDLERS, Skill
from .stream import Stream
from .tool import Tool, to_tool


@dataclass(frozen=True)
class Setup:
    """What `AgentBuilder` gathers."""

    name: str = "agent"
    description: str = ""
    model: str = ""
    system_prompt: str = ""
    tools: Sequence[ToolDefinition | Tool] = ()
    middlewares: Sequence[object] = ()
    catalog: Catalog = field(default_factory=Catalog)
    preload: Sequence[str] = ()
    pinned: Sequence[str] = ()
    budget: int | None = None
    defaults: RunConfig = field(default_factory=RunConfig)
    workspace: tuple[str, list[str]] | None = None


class Agent:
    """One conversation with a model that loads skills on demand. Make it with `AgentBuilder`.

    Its turns run one at a time; `fresh` gives an agent for another conversation. A turn that fails or is
    cancelled leaves the conversation usable.
    """

    def __init__(self, provider: _native.Provider, setup: Setup) -> None:
        self._provider, self._settled = provider, setup
        self._added: list[Skill] = []
        self._changing = threading.RLock()
        self._conversation = Conversation()
        self._queue, self._derived = _queue.Queue(), Derived()

    @property
    def _setup(self) -> Setup:
        """Added skills join the catalog together, since each joining takes time for all that it holds."""
        with self._changing:
            if self._added:
                catalog = Catalog([*reversed(self._added), self._settled.catalog])
                self._settled, self._added = replace(self._settled, catalog=catalog), []
            return self._settled

    @property
    def name(self) -> str:
        return self._setup.name

    @property
    def catalog(self) -> Catalog:
        return self._setup.catalog

    @property
    def history(self) -> list[dict[str, Any]]:
        """The conversation, ready for JSON."""
        return self._conversation.messages()

    def inject_history(self, messages: Iterable[Mapping[str, Any]]) -> None:
        """Goes on from a `history`, with the skills that it had loaded."""
        self._conversation = Conversation(messages)

    def clear_history(self) -> None:
        self._conversation = Conversation()

    def fresh(self) -> Agent:
        """The same agent, with an empty conversation."""
        agent = Agent(self._provider, self._setup)
        agent._derived = self._derived
        return agent

    def add_skill(self, skill: Skill) -> None:
        """Offers a skill from the next turn on, in place of any with its name."""
        if not isinstance(skill, Skill):
            raise ConfigurationError("`add_skill` takes a `Skill`")
        with self._changing:
            self._added.append(skill)

    def disable_skill(self, name: str) -> None:
        """Withdraws a skill and its tools. What the model has read of it stays in the conversation."""
        with self._changing:
            gone = self.catalog[name].name
            self._settled = replace(
                self._setup,
                catalog=self.catalog._holding(skill for skill in self.catalog if skill.name != gone),
                preload=[name for name in self._setup.preload if name != gone],
                pinned=[name for name in self._setup.pinned if name != gone],
            )

    async def run(
        self,
        user_message: str,
        *,
        run_config: RunConfig | None = None,
        skills: Sources | None = None,
        activate: str | None = None,
        images: Iterable[str] = (),
        **extra: Any,
    ) -> RunResult:
        """Answers a message, running tools until the model is done.

        `skills` are offered for this run too. `activate` loads a skill with the message as its arguments.
        `images` are URLs. Any other keyword is a key of the run's `extra`.
        """
        context = AgentRunContext(self.name, user_message, _with_extra(run_config, extra), {})
        hooks = _chain.hooks(self._middlewares(context), "wrap_run")
        place = _queue.Place(self._queue, may_retry=bool(hooks))
        attempt = self._attempts(place, skills, activate, images)

        async def last(context: AgentRunContext) -> RunResult:
            async with aclosing(attempt(context)) as chunks:
                return [chunk.result async for chunk in chunks if chunk.result][-1]

        with closing(place), _queue.inside(place):
            return await _chain.around(hooks, context, last, RunResult)

    def stream(
        self,
        user_message: str,
        *,
        run_config: RunConfig | None = None,
        skills: Sources | None = None,
        activate: str | None = None,
        images: Iterable[str] = (),
        **extra: Any,
    ) -> Stream:
        """The same as `run`, in chunks. The last is `done`, and has the result."""
        context = StreamContext(self.name, user_message, _with_extra(run_config, extra), {})
        hooks = _chain.hooks(self._middlewares(context), "wrap_stream")
        place = _queue.Place(self._queue, may_retry=bool(hooks))
        chain = _chain.around_stream(hooks, context, self._attempts(place, skills, activate, images))

        async def follow() -> AsyncGenerator[StreamChunk, None]:
            with closing(place):
                async with aclosing(_queue.iterate_inside(place, chain)) as chunks:
                    async for chunk in chunks:
                        if chunk.type == "done":
                            # The reader may stop here without closing the stream.
                            place.close()
                        yield chunk

        return Stream(follow())

    async def chat(self, user_message: str, **options: Any) -> str:
        """The same as `run`, giving only the answer."""
        return (await self.run(user_message, **options)).final_message

    def run_sync(self, user_message: str, **options: Any) -> RunResult:
        return _threads.background().run(lambda: self.run(user_message, **options))

    def stream_sync(self, user_message: str, **options: Any) -> Generator[StreamChunk, None, None]:
        return _threads.background().iterate(self.stream(user_message, **options))

    def chat_sync(self, user_message: str, **options: Any) -> str:
        return self.run_sync(user_message, **options).final_message

    def as_tool(
        self,
        *,
        name: str | None = None,
        description: str | None = None,
        arg_name: str = "input",
        run_config: RunConfig | None = None,
        skills: Sources | None = None,
    ) -> Tool:
        """A tool for another agent. Each call is a new conversation, of which only the answer returns."""

        async def delegate(**arguments: str) -> str:
            return await self.fresh().chat(arguments[arg_name], run_config=run_config, skills=skills)

        task = {"type": "string", "description": "The whole task, with all that is needed to do it."}
        return Tool(
            delegate,
            name or re.sub(r"[^a-z0-9_-]+", "_", self.name.lower()),
            description or self._setup.description or f"Hands a task to the agent `{self.name}`.",
            {"type": "object", "properties": {arg_name: task}, "required": [arg_name]},
        )

    def __repr__(self) -> str:
        return f"<Agent {self.name!r} on {self._setup.model}, with {len(self.catalog):,} skills>"

    def _middlewares(self, context: AgentRunContext) -> list[object]:
        return [*self._setup.middlewares, *self._setup.defaults.middlewares, *context.run_config.middlewares]

    def _attempts(
        self, place: _queue.Place, skills: Sources | None, activate: str | None, images: Iterable[str]
    ) -> Callable[[AgentRunContext], AsyncGenerator[StreamChunk, None]]:
        """If middleware tries a turn again, it starts from the conversation as it first was."""
        catalog = self.catalog if skills is None else self._derived.join(self.catalog, skills)
        settings = {"skill": activate, "images": list(images)}
        before: list[dict[str, Any]] | None = None

        async def attempt(context: AgentRunContext) -> AsyncGenerator[StreamChunk, None]:
            nonlocal before
            end = await place.wait()
            try:
                if before is not None:
                    self.inject_history(before)
                with self._conversation.turn() as (conversation, before):
                    turn = self._turn(context, conversation, catalog, settings, end)
                    async with aclosing(_queue.iterate_inside(None, turn)) as chunks:
                        async for chunk in chunks:
                            yield chunk
            finally:
                end()

        return attempt

    def _turn(
        self,
        context: AgentRunContext,
        conversation: _native.Conversation,
        catalog: Catalog,
        settings: dict[str, Any],
        end: Callable[[], None],
    ) -> AsyncGenerator[StreamChunk, None]:
        setup, config = self._setup, context.run_config
        agents, runs = setup.defaults.extra.get(HANDLERS, {}), config.extra.get(HANDLERS, {})
        turn = Turn(self._middlewares(context), runs, context.metadata)
        offered = _first(config.tools, setup.defaults.tools, setup.tools)
        tools = [_bind(tool, {**agents, **runs})._native for tool in offered]
        skills = self._derived.bind(catalog, agents, runs)._native
        settings = settings | {
            "text": context.user_message,
            "system_prompt": _first(config.system_prompt, setup.defaults.system_prompt, setup.system_prompt),
            "defaults": setup.defaults._for_engine(),
            "config": config._for_engine(),
            "preload": setup.preload,
            "pinned": setup.pinned,
            "budget": setup.budget,
            "workspace": setup.workspace,
            "wraps_model": bool(turn.model_hooks),
            "wraps_tools": bool(turn.tool_hooks),
        }
        return turn.chunks(
            lambda deliver: _native.start_turn(
                deliver, self._provider, skills, tools, conversation, settings
            ),
            end,
        )


def _bind(
    tool: ToolDefinition | Tool | Callable[..., Any], handlers: Mapping[str, Callable[..., Any]]
) -> Tool:
    if not isinstance(tool, ToolDefinition):
        return to_tool(tool)
    if tool.name not in handlers:
        raise ConfigurationError(f"The tool `{tool.name}` has no handler in `extra[{HANDLERS!r}]`")
    return Tool(handlers[tool.name], *tool)


def _with_extra(config: RunConfig | None, extra: Mapping[str, Any]) -> RunConfig:
    """A copy, which middleware is free to change."""
    config = config or RunConfig()
    return replace(config, extra={**config.extra, **extra})


def _first(*layers: Any) -> Any:
    return next(layer for layer in layers if layer is not None)
