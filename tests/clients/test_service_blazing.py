"""The Blazing Agents SDK, which validates every response strictly."""

from contextlib import contextmanager

import pytest
from blazing_agents import APIStatusError, BlazingAgents
from rack import BINARY, PDF_BODY, PDF_FILES, archive, skill
from scripted_model import Call

LOAD = Call("skill", {"name": "pdf-forms"})


@pytest.fixture
def client(service, key):
    with BlazingAgents(api_key=key, base_url=service.url) as client:
        yield client


@pytest.fixture
def agent(client):
    return client.agents.create(name="clerk").id


@pytest.fixture
def own(client, agent):
    """The agent's own skills."""
    return client.agent(agent).skills


@contextmanager
def refused(status, code):
    with pytest.raises(APIStatusError) as raised:
        yield
    assert (raised.value.status_code, raised.value.code) == (status, code)


def create(own, name="pdf-forms", body=PDF_BODY, extra="", **options):
    return own.create(path="SKILL.md", content=skill(name, "Fill in forms.", body, extra).decode(), **options)


def upload(own, kind="zip", files=PDF_FILES, **options):
    return own.upload(archive_type=kind, file=archive(kind, files), **options)


def files_of(own, skill_id):
    listed = own.get(skill_id=skill_id).files
    files = {file.path: own.read_file(skill_id=skill_id, path=file.path) for file in listed}
    assert [file.size_bytes for file in listed] == [len(content) for content in files.values()]
    return files


def test_an_agent_takes_a_listed_provider(client, model):
    [provider] = [entry for entry in client.providers.list().providers if entry.provider_type == "openai"]
    agent = client.agents.create(name="poet", model="openai/other", provider_id=provider.id)
    assert (agent.model, agent.provider_id) == ("openai/other", provider.id)

    model.will_reply("A verse.")
    assert client.completion(agent_id=agent.id, prompt="Write.") == "A verse."
    assert model.requests[-1]["model"] == "other"


def test_an_agent_is_updated_disabled_and_enabled(client, agent, model):
    updated = client.agents.update(agent, instructions="Answer in French.")
    assert (updated.name, updated.instructions) == ("clerk", "Answer in French.")
    assert [entry.id for entry in client.agents.list().data] == [agent]

    assert client.agents.disable(agent).status == client.agents.get(agent).status == "disabled"
    with refused(409, "agent_disabled"):
        client.completion(agent_id=agent, prompt="Hello.")

    assert client.agents.enable(agent).status == "active"
    model.will_reply("Très bien.")
    assert "".join(client.completion_stream(agent_id=agent, prompt="Hello.")) == "Très bien."
    assert model.last_saw("Answer in French.")


def test_a_skill_is_created_once_from_text(own, agent):
    created = create(own, extra="metadata:\n  team: docs\n")
    assert (created.agent_id, created.name, created.metadata) == (agent, "pdf-forms", {"team": "docs"})
    assert [file.path for file in created.files] == ["SKILL.md"]
    with refused(409, "skill_name_conflict"):
        create(own)
    with refused(400, "skill_invalid_markdown"):
        create(own, "Bad_Name")


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz"])
def test_an_archive_is_saved_whole_or_not_at_all(own, kind):
    with refused(400, "skill_invalid_markdown"):
        upload(own, kind, PDF_FILES | {"SKILL.md": b"---\nname: pdf-forms\n"})
    with refused(400, "skill_invalid_archive"):
        upload(own, kind, PDF_FILES | {"../outside.md": b"Out."})
    assert own.list().data == []

    assert files_of(own, upload(own, kind).id) == PDF_FILES


def test_skills_are_paged_newest_first(own):
    names = [create(own, f"form-{number}").name for number in range(5)]
    assert len(own.list(limit=2).data) == 2
    assert [entry.name for entry in own.iter(limit=2)] == names[::-1]


def test_single_files_are_replaced_and_deleted(own):
    skill_id = create(own).id
    path, renamed = "assets/a + b.png", skill("tax-forms", "File taxes.", "Add it up.")
    own.replace_file(skill_id=skill_id, path=path, content=BINARY)
    edited = own.replace_file(skill_id=skill_id, path="SKILL.md", content=renamed)
    assert (edited.id, edited.name, edited.description) == (skill_id, "tax-forms", "File taxes.")
    assert files_of(own, skill_id) == {"SKILL.md": renamed, path: BINARY}

    for _ in range(2):
        assert [file.path for file in own.delete_file(skill_id=skill_id, path=path).files] == ["SKILL.md"]
    with pytest.raises(APIStatusError, match="SKILL.md"):
        own.delete_file(skill_id=skill_id, path="SKILL.md")


def test_copies_are_independent_and_fail_alone(client, own):
    taken, free = (client.agents.create(name=name).id for name in ["taken", "free"])
    create(client.agent(taken).skills)
    original = upload(own).id

    failed, created = own.copy(skill_id=original, destination_agent_ids=[taken, free])
    assert (failed.agent_id, failed.error.code) == (taken, "skill_name_conflict")
    own.replace_file(skill_id=original, path="references/fields.md", content=b"Changed.")
    own.delete(skill_id=original)
    assert files_of(client.agent(free).skills, created.skill.id) == PDF_FILES


def test_a_skill_is_deleted_alone_or_with_its_agent(client, agent, own):
    alone, with_agent = upload(own).id, create(own, "tax-forms").id
    own.delete(skill_id=alone)
    with refused(404, "not_found"):
        own.read_file(skill_id=alone, path="SKILL.md")
    assert [entry.id for entry in own.list().data] == [with_agent]

    client.agents.delete(agent, include_artifacts=True)
    with refused(404, "not_found"):
        own.get(skill_id=with_agent)


def test_a_repeated_request_gives_its_first_result(client, own):
    def keyed(key):
        return {"extra_headers": {"Idempotency-Key": key}}

    created, again = (create(own, "tax-forms", **keyed("create")) for _ in range(2))
    assert created.id == again.id
    with refused(409, "idempotency_conflict"):
        create(own, "tax-forms", "Another body.", **keyed("create"))

    packed = archive("zip", PDF_FILES)
    assert len({own.upload(archive_type="zip", file=packed, **keyed("upload")).id for _ in range(2)}) == 1

    copy = {"skill_id": created.id, "destination_agent_ids": [client.agents.create(name="other").id]}
    assert len({own.copy(**copy, **keyed("copy"))[0].skill.id for _ in range(2)}) == 1


def test_a_completion_loads_a_skill_and_opens_its_file(client, agent, own, model):
    upload(own)
    model.will_reply(LOAD, Call("skill", {"name": "pdf-forms", "path": "references/café menu.md"}), "Filled.")
    assert client.completion(agent_id=agent, prompt="Do the paperwork.") == "Filled."

    listed, loaded, opened = (request["messages"] for request in model.requests)
    assert "Fill in PDF forms." in str(listed) and PDF_BODY not in str(listed)
    assert PDF_BODY in loaded[-1]["content"]
    assert "Crème brûlée" in opened[-1]["content"]
