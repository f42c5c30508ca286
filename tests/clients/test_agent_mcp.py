"""The agent as the host of a server made with the official Python SDK, over both transports."""

import json
import sys
from pathlib import Path

import pytest
from scripted_model import Call

LOAD = Call("skill", {"name": "office"})


@pytest.fixture(params=["stdio", "http"])
def server(request, start, skills):
    """The settings that reach the server."""
    command = [sys.executable, Path(__file__).with_name("sdk_server.py"), request.param, skills / "pdf-forms"]
    if request.param == "http":
        return {"url": start(*command)}
    return {"command": command[0], "args": [str(argument) for argument in command[1:]]}


@pytest.fixture
def converse(run, binary, model, server, environment, tmp_path):
    """Runs a turn in which the model makes these calls, with the server as `office`. Returns the events."""

    def converse(*calls, **settings):
        lines = [f"{key} = {json.dumps(value)}" for key, value in (server | settings).items()]
        config = tmp_path / "config.toml"
        config.write_text("\n".join(["[mcp_servers.office]", *lines]))
        environment["SKILLRACK_CONFIG_PATH"] = str(config)
        model.will_reply(*calls, "All done.")
        output = run(binary, "run", "--json", "--model", "openai/test", "Do the paperwork.")
        events = [json.loads(line) for line in output.splitlines()]
        assert "".join(values(events, "text", "text")) == "All done."
        return events

    return converse


def values(events, kind, field):
    return [event[field] for event in events if event["type"] == kind]


def offered(request):
    return {tool["function"]["name"]: tool["function"] for tool in request["tools"]}


def tool_result(request):
    message = request["messages"][-1]
    assert message["role"] == "tool"
    return message["content"]


def test_the_tools_are_defined_only_once_their_skill_is_loaded(converse, model):
    assert values(converse(LOAD), "skill_loaded", "name") == ["office"]

    before, after = model.requests
    assert "- office: " in before["messages"][0]["content"]
    assert offered(before).keys() == {"skill"}
    assert "dividend" not in json.dumps(before)
    assert offered(after).keys() == {"skill", "office_multiply", "office_divide"}
    divide = offered(after)["office_divide"]
    assert divide["description"] == "Divide one integer by another."
    assert divide["parameters"]["required"] == ["dividend", "divisor"]


@pytest.mark.parametrize(("settings", "tool"), [({}, "office_multiply"), ({"prefix": "do_"}, "do_multiply")])
def test_a_call_returns_the_servers_result(converse, model, settings, tool):
    events = converse(LOAD, Call(tool, {"left": 1234, "right": 5678}), **settings)

    assert values(events, "tool_result", "is_error") == [False, False]
    assert tool_result(model.requests[-1]) == "7006652"


def test_a_tool_cannot_be_called_before_its_skill_is_loaded(converse, model):
    events = converse(Call("office_multiply", {"left": 1234, "right": 5678}))

    assert values(events, "tool_result", "is_error") == [True]
    assert "7006652" not in tool_result(model.requests[-1])


def test_a_tools_failure_goes_to_the_model(converse, model):
    events = converse(LOAD, Call("office_divide", {"dividend": 1, "divisor": 0}))

    assert values(events, "tool_result", "is_error") == [False, True]
    assert "Nothing divides by zero" in tool_result(model.requests[-1])


def test_a_served_skill_loads_under_the_servers_name(converse, model):
    name = "office/pdf-forms"
    events = converse(
        Call("skill", {"name": name}), Call("skill", {"name": name, "path": "references/café menu.md"})
    )

    assert values(events, "skill_loaded", "name") == [name]
    listed, loaded, opened = model.requests
    assert f"- {name}: Fill in PDF forms." in listed["messages"][0]["content"]
    assert "Read references/fields.md first." not in json.dumps(listed)
    assert tool_result(loaded).startswith(f'<skill name="{name}" mcp_server="office">\n')
    assert "Read references/fields.md first." in tool_result(loaded)
    assert "Crème brûlée" in tool_result(opened)
