"""`Toolkit` in loops on the providers' own SDKs, and the README's examples."""

import asyncio
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from anthropic import Anthropic
from rack import PDF_BODY
from scripted_model import Call
from skillrack import ConfigurationError, NotFoundError, Skill, Toolkit

ROOT = Path(__file__).parents[2]
FINDING, *WITH_A_MODEL = re.findall(
    r"```python\n(.*?)```", (ROOT / "sdk/python/README.md").read_text(), re.DOTALL
)


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, home):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))


@pytest.fixture
def run_example(run, home, environment):
    (home / "examples").symlink_to(ROOT / "examples")
    environment["OPENAI_API_KEY"] = "none"
    return lambda code: run(sys.executable, "-c", code)


def test_the_readme_finds_a_skill(run_example):
    assert run_example(FINDING) == "release-notes ['references/style-guide.md']\n"


@pytest.mark.parametrize("code", WITH_A_MODEL, ids=["openai-sdk", "our-loop"])
def test_the_readme_loads_a_skill_on_demand(run_example, model, code):
    model.will_reply(Call("skill", {"name": "release-notes"}), "The notes.")
    assert run_example(code) == "The notes.\n"
    assert ["style-guide.md" in json.dumps(request) for request in model.requests] == [False, True]


@pytest.fixture
def messages_api():
    """Asks for `pdf-forms`, then answers. It yields its address and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            use = {"type": "tool_use", "id": "use_1", "name": "skill", "input": {"name": "pdf-forms"}}
            block = use if len(requests) == 1 else {"type": "text", "text": "Filled."}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"type": "message", "role": "assistant", "content": [block]}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_a_loop_on_the_anthropic_sdk(skills, messages_api):
    url, requests = messages_api
    client, toolkit = Anthropic(base_url=url, api_key="none"), Toolkit(skills)
    messages = [{"role": "user", "content": "Fill in this form."}]
    options = {"model": "test", "max_tokens": 99, "system": toolkit.prompt_section()}
    while True:
        [block] = client.messages.create(
            messages=messages, tools=toolkit.tools("anthropic"), **options
        ).content
        if block.type == "text":
            break
        text, is_error = toolkit.call(block.name, block.input)
        result = {"type": "tool_result", "tool_use_id": block.id, "content": text, "is_error": is_error}
        messages += [{"role": "assistant", "content": [block]}, {"role": "user", "content": [result]}]

    assert block.text == "Filled."
    assert requests[0]["tools"][0]["input_schema"] == toolkit.tools()[0].parameters
    assert [PDF_BODY in json.dumps(request) for request in requests] == [False, True]


@pytest.mark.parametrize(
    ("name", "arguments"), [("skill", '{"name": '), ("skill", {}), ("skill", {"name": "pdf"}), ("other", {})]
)
def test_a_models_mistake_is_a_result(skills, name, arguments):
    toolkit = Toolkit(skills)
    assert (toolkit.call(name, arguments).is_error, toolkit.loaded) == (True, [])


def test_a_programs_mistake_is_an_exception(skills):
    with pytest.raises(NotFoundError):
        Toolkit(skills, pinned=["pdf"])
    with pytest.raises(ConfigurationError):
        Toolkit(skills).tools("other")


def test_state_moves_between_workers_as_json(skills):
    first = Toolkit(skills)
    assert PDF_BODY in asyncio.run(first.acall("skill", {"name": "pdf-forms"})).text
    assert "Write the notes for 2.0." in first.activate("release-notes", "2.0")

    second = Toolkit.resume(skills, json.loads(json.dumps(first.messages)))

    assert sorted(second.loaded) == ["pdf-forms", "release-notes"]
    assert PDF_BODY not in second.call("skill", {"name": "pdf-forms"}).text
    assert PDF_BODY in second.fresh().call("skill", {"name": "pdf-forms"}).text


def test_over_the_budget_a_match_is_shown_once(skills):
    filler = [Skill(f"filler-{number}", "Does nothing of note. " * 10, "Rest.") for number in range(50)]
    toolkit, task = Toolkit([skills, *filler], budget=1000), "Fill in PDF forms"
    assert [tool.name for tool in toolkit.tools()] == ["skill", "search_skills"]
    assert "pdf-forms" in toolkit.matches(task)
    assert "pdf-forms" not in (
        Toolkit.resume(toolkit.catalog, toolkit.messages, budget=1000).matches(task) or ""
    )
    assert "pdf-forms" in toolkit.fresh().matches(task)
    assert Toolkit(skills).matches(task) is None
