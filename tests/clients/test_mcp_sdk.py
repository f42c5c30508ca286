"""The official Python SDK, over both transports and in both protocol eras."""

from contextlib import AsyncExitStack

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.types import PromptListChangedNotification, ToolListChangedNotification
from rack import LOADED, PDF_FILES, STANDARD, skill

pytestmark = pytest.mark.anyio

MODERN = "2026-07-28"


@pytest.fixture(params=["stdio", "http"])
def server(request, binary, skills, environment, home):
    if request.param == "http":
        return request.getfixturevalue("mcp_url")
    arguments = ["mcp", "--skills", str(skills)]
    return StdioServerParameters(command=binary, args=arguments, env=environment, cwd=home)


@pytest.fixture
def notifications():
    return []


@pytest.fixture(params=["modern", "legacy"])
async def client(request, server, notifications):
    async def record(message):
        notifications.append(type(message))

    modern = request.param == "modern"
    async with Client(
        server,
        mode="auto" if modern else "legacy",
        extensions=[SkillsClientExtension()],
        message_handler=record,
        read_timeout_seconds=30,
    ) as client:
        # `auto` would fall back to the handshake without a word.
        assert (client.protocol_version == MODERN) == modern
        yield client


async def call_skill(client, **arguments):
    result = await client.call_tool("skill", arguments)
    assert not result.is_error, result
    return result.content[0].text


async def test_the_extension_lists_the_skills_that_meet_the_standard(client):
    listing = await client.extension(SkillsClientExtension).list_skills()
    assert {entry.uri for entry in listing.skills} == {f"skill://{name}/SKILL.md" for name in STANDARD}


async def test_every_file_arrives_byte_for_byte(client):
    extension = client.extension(SkillsClientExtension)
    entry = (await extension.get_skill("skill://pdf-forms/SKILL.md")).skill
    for path, content in PDF_FILES.items():
        assert (await extension.read_file(entry, path)).content == content


async def test_a_directory_lists_its_direct_children(client):
    listing = await client.extension(SkillsClientExtension).read_directory("skill://pdf-forms/references")
    assert {child.uri.removeprefix("skill://pdf-forms/references/") for child in listing.resources} == {
        "caf%C3%A9%20menu.md",
        "fields.md",
        "tax",
    }


async def test_both_tools_are_read_only(client):
    tools = (await client.list_tools()).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "skill": True,
        "search_skills": True,
    }


async def test_search_ranks_the_matching_skill_first(client):
    result = await client.call_tool("search_skills", {"query": "fill in a PDF form"})
    assert result.structured_content["skills"][0] == {
        "name": "pdf-forms",
        "description": "Fill in PDF forms.",
    }


async def test_an_empty_query_pages_through_every_skill(client):
    names = []
    for offset in range(0, len(LOADED) + 2, 2):
        page = await client.call_tool("search_skills", {"query": "", "limit": 2, "offset": offset})
        names += [entry["name"] for entry in page.structured_content["skills"]]
    assert sorted(names) == sorted(LOADED)


async def test_loading_returns_the_whole_body_every_time(client):
    text = await call_skill(client, name="pdf-forms")
    assert text.startswith('<skill name="pdf-forms">\n')
    assert "Read references/fields.md first." in text
    assert await call_skill(client, name="pdf-forms") == text


async def test_the_tool_reads_a_supporting_file(client):
    assert "Crème brûlée" in await call_skill(client, name="pdf-forms", path="references/café menu.md")


async def test_the_tool_reaches_a_skill_that_the_extension_leaves_out(client):
    assert "Start with the soil." in await call_skill(client, name="Bad_Name")


async def test_asking_for_a_broken_skill_fails_only_that_call(client):
    assert (await client.call_tool("skill", {"name": "broken"})).is_error
    await call_skill(client, name="pdf-forms")


async def test_a_prompt_takes_arguments(client):
    prompts = {prompt.name: prompt for prompt in (await client.list_prompts()).prompts}
    assert prompts.keys() == LOADED
    [argument] = prompts["release-notes"].arguments
    assert (argument.name, bool(argument.required)) == ("arguments", False)

    prompt = await client.get_prompt("release-notes", {"arguments": "version 2"})
    assert "Write the notes for version 2." in prompt.messages[0].content.text


async def test_an_edit_is_announced_and_served(client, skills, notifications):
    await call_skill(client, name="pdf-forms")
    async with AsyncExitStack() as stack:
        if client.protocol_version == MODERN:
            await stack.enter_async_context(client.listen(tools_list_changed=True, prompts_list_changed=True))
        (skills / "pdf-forms/SKILL.md").write_bytes(skill("pdf-forms", "Sign PDF forms.", "Sign in ink."))
        with anyio.fail_after(10):
            while not {ToolListChangedNotification, PromptListChangedNotification} <= set(notifications):
                await anyio.sleep(0.01)
    assert "Sign in ink." in await call_skill(client, name="pdf-forms")
