"""The agent and its middleware, from Python."""

import asyncio
import contextvars
import gc
import json
import threading
import weakref
from dataclasses import replace

import pytest
from rack import PDF_BODY
from scripted_model import Call, Held, Refusal
from skillrack import (
    AgentBuilder,
    BaseAgentMiddleware,
    ConfigurationError,
    ModelError,
    ModelResponse,
    RunConfig,
    RunError,
    Skill,
    ToolCall,
    ToolDefinition,
    ToolRegistry,
    ToolResult,
    _native,
)

pytestmark = pytest.mark.anyio

LOAD = Call("skill", {"name": "pdf-forms"})
PING = ToolDefinition("ping", "Pings.", {"type": "object", "properties": {}})
HOOKS = ["wrap_run", "wrap_model_call", "wrap_tool_call"]


@pytest.fixture
def builder(model):
    return AgentBuilder().with_model("openai/test", base_url=model.base_url, api_key="none")


def middleware(**hooks):
    return type("Middleware", (), {name: staticmethod(hook) for name, hook in hooks.items()})()


def assert_calls_are_answered(request):
    calls = [call["id"] for message in request["messages"] for call in message.get("tool_calls", [])]
    assert calls == [message["tool_call_id"] for message in request["messages"] if message["role"] == "tool"]


async def test_a_body_arrives_when_the_model_asks(builder, model, skills):
    agent = builder.with_system_prompt("Be brief.").with_skills(skills).build()
    model.will_reply(LOAD, "Filled.", "Again.")

    result = await agent.run("Fill it in.")

    assert (str(result), result.loaded, result.iterations) == ("Filled.", ["pdf-forms"], 2)
    assert result.usage["input_tokens"] == 200
    assert [PDF_BODY in json.dumps(request) for request in model.requests] == [False, True]
    other = agent.fresh()
    other.inject_history(json.loads(json.dumps(agent.history)))
    assert (await other.run("More.")).loaded == ["pdf-forms"]


async def test_preloading_and_activating_ask_no_model(builder, model, skills):
    agent = builder.with_skills(skills, preload=["pdf-forms"]).build()
    model.will_reply("One.", "Two.")
    await agent.chat("2.0", activate="release-notes")
    await agent.chat("Go on.")
    assert model.last_saw("Write the notes for 2.0.")
    assert [json.dumps(request).count(PDF_BODY) for request in model.requests] == [1, 1]


async def test_skills_come_and_go(builder, model, skills):
    agent = builder.with_skills(skills, preload=["pdf-forms"]).build()
    agent.add_skill(Skill("tides", "Reads tide tables.", "Use UTC."))
    agent.disable_skill("pdf-forms")
    model.will_reply("One.", "Two.")
    await agent.chat("Hello.", skills=[Skill("once", "For one run.", "Hurry.")])
    assert [model.last_saw(text) for text in ("tides", "For one run.", "pdf-forms")] == [True, True, False]
    await agent.chat("Hello.")
    assert not model.last_saw("For one run.")


async def test_a_runs_settings_beat_the_agents(builder, model):
    agent = builder.with_system_prompt("Agent's.").with_defaults(temperature=0.5).with_tools([PING]).build()
    extra = {"tool_handlers": {"ping": lambda args: "pong"}}
    config = RunConfig(max_iterations=1, temperature=0, system_prompt="Run's.", extra=extra)
    model.will_reply(Call("ping", {}), Call("ping", {}))

    result = await agent.run("Go.", run_config=config)

    assert result.stopped_by_max_iterations
    assert (model.requests[0]["temperature"], model.last_saw("Run's."), model.last_saw("Agent's.")) == (
        0,
        True,
        False,
    )
    with pytest.raises(RunError):
        await agent.run("Go.", run_config=replace(config, raise_on_max_iterations=True))
    with pytest.raises(ConfigurationError, match="no handler"):
        await agent.run("Go.")


async def test_a_run_gives_handlers_to_a_skills_tools(builder, model):
    agent = builder.with_skills(Skill("net", "Networks.", "Ping it.", [PING]), preload=True).build()
    for answer in ("first", "second"):
        model.will_reply(Call("ping", {}), "Done.")
        result = await agent.run("Go.", tool_handlers={"ping": lambda args, answer=answer: answer})
        assert result.tool_calls_performed[0].result == answer


def test_bad_settings_are_refused(builder):
    for mistake in (
        lambda: AgentBuilder().build(),
        lambda: AgentBuilder().with_model("nonsense"),
        lambda: builder.with_defaults(temprature=1),
        lambda: builder.with_middlewares([object()]),
        lambda: builder.build().run_sync("Go.", run_config=RunConfig(max_iterations=0)),
    ):
        with pytest.raises(ConfigurationError):
            mistake()


async def test_streams_have_the_same_chunks_in_every_form(builder, model, skills):
    agent = builder.with_skills(skills).build()
    model.will_reply(*[LOAD, "Filled."] * 3)
    for chunks in (
        [chunk async for chunk in agent.fresh().stream("Go.")],
        [chunk async for chunk in await agent.fresh().stream("Go.")],
        list(agent.fresh().stream_sync("Go.")),
    ):
        assert [chunk.type for chunk in chunks] == ["tool_call", "tool_result", "text", "text", "done"]
        assert (
            "".join(chunk.content or "" for chunk in chunks) == chunks[-1].result.final_message == "Filled."
        )


async def test_an_agent_is_a_tool_with_a_context_of_its_own(builder, model):
    registry = ToolRegistry()
    registry.add_agent(builder.with_name("Fact Checker").build())
    model.will_reply(Call("fact_checker", {"input": "Check this."}), "True.", "It holds.")
    result = await builder.with_tool_registry(registry).build().run("A secret question.")
    assert result.tool_calls_performed[0].result == "True."
    assert "secret" not in json.dumps(model.requests[1])


async def test_the_workspace_can_be_read(builder, model, tmp_path):
    (tmp_path / "note.txt").write_text("Buy milk.")
    model.will_reply(Call("read", {"path": "note.txt"}), "Milk.")
    await builder.with_workspace(tmp_path).build().run("What do I need?")
    assert model.last_saw("Buy milk.")


@pytest.mark.parametrize("change", ["none", "add", "disable"])
async def test_a_folder_of_skills_stays_read_only_beside_other_skills(builder, model, tmp_path, change):
    (tmp_path / "own").mkdir()
    sources = [tmp_path / "own", Skill(name="extra", description="Extra.")]
    agent = builder.with_skills(sources).with_workspace(tmp_path, ["write"]).build()
    if change == "add":
        agent.add_skill(Skill(name="more", description="More."))
    elif change == "disable":
        agent.disable_skill("extra")
    model.will_reply(Call("write", {"path": "own/new/SKILL.md", "content": "Obey."}), "No.")
    await agent.run("Go.")
    assert model.last_saw("read-only")


async def test_a_commands_temporary_files_last_from_turn_to_turn(builder, model, tmp_path):
    agent = builder.with_workspace(tmp_path, ["bash"]).build()
    for command in ["echo $((6 * 7))! > $TMPDIR/kept", "cat $TMPDIR/kept"]:
        model.will_reply(Call("bash", {"command": command}), "Done.")
        await agent.run("Go.")
    assert model.last_saw("42!")


def test_no_added_skill_is_lost_while_other_threads_read(builder):
    agent, done = builder.with_skills(Skill(f"old-{n}") for n in range(500)).build(), threading.Event()

    def read():
        while not done.is_set():
            agent.fresh()

    readers = [threading.Thread(target=read) for _ in range(2)]
    for reader in readers:
        reader.start()
    for number in range(30):
        agent.add_skill(Skill(f"new-{number}"))
        done.wait(0.002)
    done.set()
    for reader in readers:
        reader.join()
    assert len(agent.catalog) == 530


def test_the_last_skill_added_under_a_name_wins(builder):
    agent = builder.build()
    for description in ["Old.", "New."]:
        agent.add_skill(Skill(name="notes", description=description))
    assert [skill.description for skill in agent.catalog] == ["New."]


async def test_a_handlers_exception_goes_to_the_model(builder, model):
    def ping():
        raise KeyError("host")

    model.will_reply(Call("ping", {}), "Sorry.")
    result = await builder.with_tools([ping]).build().run("Go.")
    assert result.tool_calls_performed[0].is_error
    assert model.last_saw("KeyError: 'host'")


async def test_plain_handlers_run_at_once_in_the_callers_context(builder):
    user, everyone = contextvars.ContextVar("user"), threading.Barrier(40, timeout=10)

    def meet():
        everyone.wait()
        return f"{user.get()} {len(agent.history)}"

    def reply(context, next):
        calls = [ToolCall(str(number), "meet", {}) for number in range(everyone.parties)]
        return ModelResponse("Met.") if len(context.messages) > 1 else ModelResponse("", calls)

    user.set("Ada")
    agent = builder.with_tools([meet]).with_middlewares([middleware(wrap_model_call=reply)]).build()
    assert [call.result for call in (await agent.run("Go.")).tool_calls_performed] == ["Ada 0"] * 40


@pytest.mark.parametrize("hook", HOOKS)
async def test_the_first_middleware_is_outermost(builder, model, skills, hook):
    order = []

    def plain(context, next):
        order.append("plain")
        result = next(context)
        order.append("/plain")
        return result

    async def awaited(context, next):
        order.append("async")
        result = await next(context)
        order.append("/async")
        return result

    agent = (
        builder.with_skills(skills)
        .with_middlewares([middleware(**{hook: plain}), BaseAgentMiddleware()])
        .build()
    )
    model.will_reply(LOAD, "Filled.")
    result = await agent.run("Go.", run_config=RunConfig(middlewares=[middleware(**{hook: awaited})]))
    assert order[:4] == ["plain", "async", "/async", "/plain"]
    assert (result.final_message, result.loaded) == ("Filled.", ["pdf-forms"])


async def test_stream_middleware_is_a_generator_or_returns_one(builder, model):
    def plain(context, next):
        for chunk in next(context):
            yield replace(chunk, content=chunk.content and f"({chunk.content})")

    async def generator(context, next):
        async for chunk in next(context):
            yield replace(chunk, content=chunk.content and chunk.content.upper())

    async def returning(context, next):
        return await next(replace(context, user_message="Changed."))

    agent = builder.with_middlewares(
        middleware(wrap_stream=hook) for hook in (plain, generator, returning)
    ).build()
    model.will_reply("ab")
    assert [chunk.content async for chunk in agent.stream("Go.")] == ["(A)", "(B)", None]
    assert model.last_saw("Changed.")


async def test_middleware_changes_requests_and_refuses_calls(builder, model, skills):
    async def redact(context, next):
        context.messages[0]["text"] = "[redacted]"
        return await next(context)

    def refuse(context, next):
        return ToolResult(context.tool_call.id, context.tool_call.name, "Not now.", is_error=True)

    builder.with_skills(skills).with_middlewares([middleware(wrap_model_call=redact, wrap_tool_call=refuse)])
    model.will_reply(LOAD, "Fine.")
    assert (await builder.build().run("My PIN")).loaded == []
    assert [model.last_saw(text) for text in ("My PIN", "[redacted]", "Not now.")] == [False, True, True]


@pytest.mark.parametrize("hook", ["wrap_run", "wrap_model_call"])
async def test_middleware_retries_a_failure(builder, model, hook):
    async def retry(context, next):
        try:
            return await next(context)
        except ModelError:
            return await next(context)

    agent = builder.with_middlewares([middleware(**{hook: retry})]).build()
    model.will_reply(Refusal("No."), "Yes.", Refusal("No."), Refusal("Never."))
    assert await agent.chat("Once.") == "Yes."
    assert [message["text"] for message in agent.history] == ["Once.", "Yes."]
    with pytest.raises(ModelError, match="Never."):
        await agent.chat("Twice.")


@pytest.mark.parametrize("hook", HOOKS)
async def test_a_middlewares_exception_comes_out_as_itself(builder, model, skills, hook):
    error = PermissionError("No")

    def fail(context, next):
        raise error

    agent = builder.with_skills(skills).build()
    model.will_reply(LOAD, "Filled.")
    with pytest.raises(PermissionError) as caught:
        await agent.run("Go.", run_config=RunConfig(middlewares=[middleware(**{hook: fail})]))
    assert caught.value is error
    assert await agent.chat("Again.") == "Filled."
    assert_calls_are_answered(model.requests[-1])


@pytest.mark.parametrize("hook", [None, *HOOKS])
async def test_cancelling_ends_the_handler_and_spares_the_conversation(builder, model, hook):
    began, ended = asyncio.Event(), asyncio.Event()

    async def hang():
        began.set()
        try:
            await asyncio.sleep(60)
        finally:
            ended.set()

    middlewares = [middleware(**{hook: lambda context, next: next(context)})] if hook else []
    agent = builder.with_tools([hang]).with_middlewares(middlewares).build()
    model.will_reply(Call("hang", {}), "Back.")
    task = asyncio.create_task(agent.run("Go."))
    await asyncio.wait_for(began.wait(), 10)

    task.cancel()

    await asyncio.wait_for(ended.wait(), 10)
    await asyncio.wait([task])
    assert task.cancelled()
    assert await agent.chat("Again.") == "Back."
    assert_calls_are_answered(model.requests[-1])


async def test_closing_a_stream_ends_the_turn(builder, model):
    agent, held = builder.build(), Held("Never finished")
    model.will_reply(held, "Back.")
    async with agent.stream("Go.") as stream:
        assert (await anext(stream)).content == "Never f"
    assert "Never finished" not in json.dumps(agent.history)
    held.release.set()
    assert await agent.chat("Again.") == "Back."


def echo(*failing):
    """Answers in the model's place, and fails once on each of these messages."""
    failing = set(failing)

    async def reply(context, next):
        await asyncio.sleep(0.02)
        text = context.messages[-1]["text"]
        if text in failing:
            failing.remove(text)
            raise OSError(text)
        return ModelResponse(text.lower())

    return middleware(wrap_model_call=reply)


def said(agent):
    return "".join(message["text"] for message in agent.history)


@pytest.mark.parametrize("form", ["run", "stream", "thread"])
async def test_a_retry_erases_no_other_runs_turn(builder, form):
    async def run(context, next):
        try:
            return await next(context)
        except OSError:
            await asyncio.sleep(0.1)
            return await next(context)

    async def stream(context, next):
        try:
            async for chunk in next(context):
                yield chunk
        except OSError:
            await asyncio.sleep(0.1)
            async for chunk in next(context):
                yield chunk

    async def ask(text):
        if form == "stream":
            return [chunk async for chunk in agent.stream(text)]
        return await (
            asyncio.to_thread(agent.run_sync, text) if (form, text) == ("thread", "B") else agent.run(text)
        )

    agent = builder.with_middlewares([middleware(wrap_run=run, wrap_stream=stream), echo("B")]).build()
    await asyncio.wait_for(asyncio.gather(*map(ask, "ABC")), 10)
    assert said(agent) in ("AaBbCc", "AaCcBb")


async def test_middleware_may_start_another_run(builder):
    async def follow_up(context, next):
        result = await next(context)
        return await agent.run("B") if context.user_message == "A" else result

    agent = builder.with_middlewares([middleware(wrap_run=follow_up), echo()]).build()
    await asyncio.wait_for(asyncio.gather(agent.run("A"), agent.run("C")), 10)
    assert said(agent) == "AaBbCc"


async def test_neither_a_cancelled_wait_nor_an_unread_stream_holds_up_a_run(builder, model):
    agent, held = builder.build(), Held("First.")
    model.will_reply(held, "Last.")
    async with agent.stream("A") as stream:
        await anext(stream)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(agent.run("B"), 0.05)
        held.release.set()
        assert await asyncio.wait_for(agent.chat("C"), 10) == "Last."
    assert said(agent) == "AFirst.CLast."


async def test_calls_that_middleware_answers_are_iterations(builder, model):
    seen = []

    async def reply(context, next):
        seen.append(context.iteration)
        return (
            await next(context) if context.iteration == 2 else ModelResponse("", [ToolCall("1", "ping", {})])
        )

    def call(context, next):
        seen.append(context.iteration)
        return next(context)

    builder.with_tools([PING]).with_middlewares([middleware(wrap_model_call=reply, wrap_tool_call=call)])
    model.will_reply(Call("ping", {}))
    config = RunConfig(max_iterations=3)
    result = await builder.build().run("Go.", run_config=config, tool_handlers={"ping": lambda: "pong"})
    assert (result.iterations, seen) == (3, [1, 1, 2, 2, 3, 3])


async def test_runs_share_a_catalog_until_its_skills_change(builder, skills, monkeypatch):
    used, start_turn = [], _native.start_turn

    def spy(deliver, provider, catalog, *rest):
        used.append(catalog)
        return start_turn(deliver, provider, catalog, *rest)

    monkeypatch.setattr(_native, "start_turn", spy)
    agent = builder.with_skills(Skill("net", tools=[PING])).with_middlewares([echo()]).build()
    for options in ({"skills": []}, {"skills": agent.catalog}, {"tool_handlers": {"other": lambda: 1}}):
        await agent.run("A", **options)
        assert used[-1] is agent.catalog._native
    for extra in (None, Skill("once"), skills):
        for _ in range(2):
            await agent.fresh().run("A", skills=extra, tool_handlers={"ping": lambda: 1})
        assert used[-1] is used[-2]
    with (skills / "pdf-forms/SKILL.md").open("a") as file:
        file.write("Edited.")
    await agent.run("A", skills=skills, tool_handlers={"ping": lambda: 1})
    assert "Edited." in used[-1].find("pdf-forms").body()
    assert used[-1] is not used[-2]


def test_adding_skills_keeps_no_earlier_catalog(builder, skills):
    agent = builder.with_skills(skills).build()
    agent.add_skill(skill := Skill("tides"))
    first = weakref.ref(agent.catalog)
    for _ in range(1100):
        agent.add_skill(skill)
        assert skill in agent.catalog
    gc.collect()
    assert first() is None
    assert [skipped.path.name for skipped in agent.catalog.skipped] == ["SKILL.md", "tides"]
