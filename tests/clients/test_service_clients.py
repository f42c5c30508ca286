"""The OpenAI SDK at the gateway, the MCP SDK at an agent's URL, and what the service publishes."""

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension
from openai import NotFoundError
from openapi_spec_validator import validate
from rack import BINARY, PDF_BODY
from scripted_model import Call, Refusal
from servers import PROVIDER_KEY, accepted, refusal

LOAD = Call("skill", {"name": "pdf-forms"})
SIGN = {
    "type": "function",
    "function": {"name": "sign", "parameters": {"type": "object", "properties": {"who": {"type": "string"}}}},
}


@pytest.fixture(params=["whole", "streamed"])
def chat(request, service, agent):
    """Adds a message to one conversation, as the SDK's own examples keep it, and returns the completion."""
    completions = service.openai().chat.completions
    messages = []

    def chat(message, **options):
        messages.append(message if isinstance(message, dict) else {"role": "user", "content": message})
        options |= {"model": "clerk", "messages": messages}
        if request.param == "whole":
            completion = completions.create(**options)
        else:
            with completions.stream(**options, stream_options={"include_usage": True}) as stream:
                completion = stream.get_final_completion()
        messages.append(completion.choices[0].message)
        return completion

    return chat


def test_the_models_are_the_agents(service, agent):
    client = service.openai()
    assert {entry.id for entry in client.models.list()} & {agent, "clerk"}
    with pytest.raises(NotFoundError):
        client.chat.completions.create(model="nobody", messages=[{"role": "user", "content": "Hello."}])


def test_a_skill_loads_unseen_and_lasts_into_the_next_turn(chat, model):
    model.will_reply(LOAD, "Filled in.", "Checked.")
    completion = chat("Do the paperwork.", temperature=0.25)
    [choice] = completion.choices
    assert (choice.message.content, choice.finish_reason) == ("Filled in.", "stop")
    assert not choice.message.tool_calls
    assert completion.usage.total_tokens == 220
    assert [request["temperature"] for request in model.requests] == [0.25, 0.25]

    assert chat("Check it.").choices[0].message.content == "Checked."
    assert model.last_saw(PDF_BODY)


def test_the_client_runs_its_own_tool(chat, model):
    model.will_reply(LOAD, Call("sign", {"who": "Ada"}), "Signed.", "Checked.")
    [choice] = chat("Do the paperwork.", tools=[SIGN]).choices
    [call] = choice.message.tool_calls
    assert (choice.finish_reason, call.function.name) == ("tool_calls", "sign")
    assert call.function.arguments.replace(" ", "") == '{"who":"Ada"}'

    result = {"role": "tool", "tool_call_id": call.id, "content": "The ink is dry."}
    for message, answer in [(result, "Signed."), ("Check it.", "Checked.")]:
        assert chat(message, tools=[SIGN]).choices[0].message.content == answer
        assert model.last_saw(PDF_BODY) and model.last_saw("The ink is dry.")
    roles = [message["role"] for message in model.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "tool", "assistant", "user"]


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agents_skills_load_over_mcp(service, agent, key, mode):
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http:
        transport = streamable_http_client(f"{service.url}/v1/agents/{agent}/mcp", http_client=http)
        options = {"mode": mode, "extensions": [SkillsClientExtension()], "read_timeout_seconds": 30}
        async with Client(transport, **options) as client:
            assert PDF_BODY in (await client.call_tool("skill", {"name": "pdf-forms"})).content[0].text
            extension = client.extension(SkillsClientExtension)
            [entry] = (await extension.list_skills()).skills
            assert (await extension.read_file(entry, "assets/stamp.png")).content == BINARY


def test_the_openapi_document_is_valid(service):
    document = accepted(service.http.get("/openapi.json")).json()
    validate(document)
    assert {"/v1/agents", "/v1/skills", "/v1/chat/completions"} <= document["paths"].keys()


@pytest.mark.parametrize("path", ["/openapi.json", "/metrics"])
def test_a_published_document_needs_a_key(service, path):
    accepted(service.http.get(path))
    del service.http.headers["Authorization"]
    assert refusal(service.http.get(path)) == (401, "unauthorized")


def test_no_response_holds_the_providers_key_or_address(service, agent, model, secrets):
    def complete(stream):
        body = {"model": agent, "messages": [{"role": "user", "content": "Hello."}], "stream": stream}
        return service.request("POST", "/chat/completions", json=body)

    def generate():
        body = {"prompt": "Hello.", "output": {"type": "text"}}
        return service.request("POST", f"/agents/{agent}/generation", json=body)

    model.will_reply(*[Refusal(f"{PROVIDER_KEY} is not a key of {model.base_url}")] * 3)
    responses = [complete(stream=False), complete(stream=True), generate()]
    assert len(model.requests) == 3
    model.shutdown()
    model.server_close()
    responses.append(generate())
    assert all("error" in response.text for response in responses)

    runs = [f"/v1/runs/{run['id']}" for run in service.call("GET", "/runs")["data"]]
    assert runs
    paths = ["/v1/providers", "/v1/models", "/v1/agents", "/v1/runs", "/metrics", "/openapi.json", *runs]
    for response in responses + [accepted(service.http.get(path)) for path in paths]:
        shown = f"{response.headers.multi_items()} {response.text}"
        assert [secret for secret in secrets if secret in shown] == [], shown
