"""Each adapter, with its real framework and a scripted model over HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from doc_examples import ROOT, python_blocks
from frameworks import FRAMEWORKS, INSTRUCTIONS, QUIET, LangChain, OpenAIAgents
from rack import PDF_BODY, skill
from scripted_model import Call
from skillrack import Catalog, Toolkit
from skillrack.client import Client

LOAD = Call("skill", {"name": "pdf-forms"})


@pytest.fixture(autouse=True)
def index_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(params=FRAMEWORKS)
def framework(request, model, monkeypatch):
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)
    return request.param(model.base_url)


@pytest.fixture
def toolkit(skills):
    # Some frameworks read braces in instructions as a template.
    (skills / "greeter").mkdir()
    (skills / "greeter/SKILL.md").write_bytes(skill("greeter", "Greets {customer} by name.", "Say hello."))
    return Toolkit(Catalog(skills))


@pytest.fixture
def crowded(skills):
    """A toolkit that is over its budget."""
    for number in range(100):
        name = f"filler-{number}"
        (skills / name).mkdir()
        (skills / name / "SKILL.md").write_bytes(skill(name, f"Tunes engine {number} of the fleet.", "Tune."))
    return Toolkit(Catalog(skills), budget=600)


def texts(request, *roles):
    found = []
    for message in request["messages"]:
        if message["role"] in roles:
            content = message["content"]
            found += [content] if isinstance(content, str) else [part["text"] for part in content]
    return found


def system_prompt(request):
    return "\n\n".join(texts(request, "system", "developer"))


def tool_results(request):
    """Google ADK wraps each in an object."""
    results = texts(request, "tool")
    return [next(iter(json.loads(text).values())) if text.startswith("{") else text for text in results]


def bodies_seen(model):
    return [json.dumps(request).count(PDF_BODY) for request in model.requests]


@pytest.mark.anyio
async def test_the_body_arrives_only_after_the_model_asks(framework, toolkit, model):
    framework.equip(toolkit)
    model.will_reply(LOAD, "Filled in.")
    assert await framework.chat()("Fill in this form") == "Filled in."

    first, second = model.requests
    assert bodies_seen(model) == [0, 1]
    assert system_prompt(first).startswith(INSTRUCTIONS)
    assert system_prompt(first).count(toolkit.prompt_section().strip()) == 1
    assert system_prompt(second) == system_prompt(first)
    assert texts(first, "user") == ["Fill in this form"]
    assert tool_results(second) == [toolkit.call(LOAD.name, LOAD.arguments).text]


@pytest.mark.anyio
async def test_the_tools_are_the_toolkits_own(framework, crowded, model):
    framework.equip(crowded)
    model.will_reply("Hello.")
    await framework.chat()("Hello")

    offered = [tool["function"] for tool in model.requests[0]["tools"]]
    assert {tool["name"]: (tool["description"], tool["parameters"]) for tool in offered} == {
        tool.name: (tool.description, tool.parameters) for tool in crowded.tools()
    }
    assert [tool["name"] for tool in offered if tool.get("strict")] == []


@pytest.mark.anyio
async def test_a_second_conversation_gets_the_body_again(framework, toolkit, model):
    toolkit.call(LOAD.name, LOAD.arguments)
    framework.equip(toolkit)
    model.will_reply(LOAD, "One.", LOAD, "Two.")
    assert [await framework.chat()("Fill in this form") for _ in range(2)] == ["One.", "Two."]
    assert bodies_seen(model) == [0, 1, 0, 1]


@pytest.mark.anyio
async def test_the_model_recovers_from_wrong_calls(framework, toolkit, model):
    wrong = [{"name": "pdf-form"}, {"name": "pdf-forms", "path": "references/field.md"}, {}]
    framework.equip(toolkit)
    model.will_reply(*(Call("skill", arguments) for arguments in wrong), LOAD, "Filled in.")
    assert await framework.chat()("Fill in this form") == "Filled in."
    assert tool_results(model.requests[3]) == [toolkit.call("skill", arguments).text for arguments in wrong]
    assert bodies_seen(model) == [0, 0, 0, 0, 1]


@pytest.mark.anyio
async def test_over_budget_matches_follow_each_message(framework, crowded, model):
    questions = ["Fill in PDF forms", "Draft release notes"]
    reference = crowded.fresh()
    pdf, notes = (reference.matches(question) for question in questions)
    assert "pdf-forms" in pdf and "release-notes" in notes

    framework.equip(crowded)
    model.will_reply(Call("search_skills", {"query": "PDF"}), LOAD, "One.", "Two.", "Three.")
    say = framework.chat()
    assert [await say(question) for question in questions] == ["One.", "Two."]
    await framework.chat()(questions[0])

    one, two = [questions[0], pdf], [questions[0], pdf, questions[1], notes]
    assert [texts(request, "user") for request in model.requests] == [one, one, one, two, one]
    assert "pdf-forms" not in system_prompt(model.requests[0])
    assert "pdf-forms" in tool_results(model.requests[1])[0]
    assert bodies_seen(model) == [0, 0, 1, 1, 0]
    # Each request extends the one before, so a provider can cache it.
    earlier, later = (request["messages"] for request in model.requests[2:4])
    assert later[: len(earlier)] == earlier


@pytest.mark.anyio
async def test_an_empty_catalog_adds_nothing(framework, home, model):
    framework.equip(Toolkit(Catalog(home)))
    model.will_reply("Hello.")
    assert await framework.chat()("Hello") == "Hello."
    assert not model.requests[0].get("tools")
    assert "skill" not in json.dumps(model.requests[0])


@pytest.mark.anyio
async def test_one_hosted_skill_reads_the_same_here_and_through_the_gateway(framework, service, agent, model):
    framework.equip(Toolkit(Client(service.url, service.key).catalog("clerk")))
    model.will_reply(LOAD, "Here.", LOAD, "There.")
    assert await framework.chat()("Fill in this form") == "Here."
    messages = [{"role": "user", "content": "Fill in this form"}]
    reply = service.openai().chat.completions.create(model="clerk", messages=messages)

    assert reply.choices[0].message.content == "There."
    assert bodies_seen(model) == [0, 1, 0, 1]
    assert tool_results(model.requests[1]) == tool_results(model.requests[3])


@pytest.mark.anyio
@pytest.mark.parametrize("framework", [OpenAIAgents], indirect=True)
async def test_computed_instructions_are_kept(framework, toolkit, model):
    framework.equip(toolkit, lambda _context, agent: f"You are {agent.name}.")
    model.will_reply("Hello.")
    await framework.chat()("Hello")
    assert system_prompt(model.requests[0]) == f"You are clerk.\n\n{toolkit.prompt_section()}"


@pytest.mark.anyio
@pytest.mark.parametrize("framework", [LangChain], indirect=True)
async def test_a_system_message_keeps_its_blocks(framework, toolkit, model):
    from langchain_core.messages import SystemMessage

    framework.equip(toolkit, SystemMessage([{"type": "text", "text": INSTRUCTIONS}]))
    model.will_reply("Hello.")
    await framework.chat()("Hello")
    assert texts(model.requests[0], "system") == [INSTRUCTIONS, toolkit.prompt_section()]


def test_the_documented_example_runs(framework, model, monkeypatch, capsys):
    start, *examples = python_blocks("python-adapters.md")
    [example] = [code for code in examples if f"skillrack.adapters.{framework.module} " in code]
    monkeypatch.chdir(ROOT)
    model.will_reply(Call("skill", {"name": "release-notes"}), "Dark mode is here.")
    # On a thread, since `run_sync` leaves its event loop behind.
    with ThreadPoolExecutor() as threads:
        threads.submit(exec, start + example, {"model": framework.model}).result()

    assert capsys.readouterr().out == "Dark mode is here.\n"
    assert tool_results(model.requests[1])[0].startswith('<skill name="release-notes"')
