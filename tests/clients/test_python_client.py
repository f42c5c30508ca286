"""The Python package's `Client`, against the real server."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from doc_examples import ROOT, python_blocks
from rack import BINARY, PDF_BODY, PDF_FILES, archive, skill
from scripted_model import Call, Held, Refusal
from servers import eventually
from skillrack import Toolkit
from skillrack.client import Client, NamedSkill, Purge, Selection, SkillUse
from skillrack.errors import APIError, ConfigurationError, NotFoundError, SkillError, TransportError

LOAD = Call("skill", {"name": "pdf-forms"})


@pytest.fixture
def client(service):
    return Client(service.url, service.key)


@pytest.fixture(params=["project", "agent"])
def hosted(request, client):
    """The skills of each kind of owner."""
    return (
        client.skills if request.param == "project" else client.agents.skills(client.agents.create("owner"))
    )


def text(name, body="Do it."):
    return skill(name, f"Handles {name}.", body).decode()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def status_of(method, *arguments, **options):
    with pytest.raises(APIError) as raised:
        method(*arguments, **options)
    return raised.value.status


def test_a_skill_is_created_found_hidden_and_deleted(hosted):
    made = hosted.create(skill("refunds", "Pays back.", "Pay.", "metadata:\n  ownerTeam: shop\n").decode())
    assert repr(made) == f"Skill(id='{made.id}', name='refunds', revision=1)"
    assert made.metadata == {"ownerTeam": "shop"}
    assert abs(datetime.now(UTC) - made.created_at) < timedelta(minutes=1)
    assert hosted.get(made.id) == made
    assert [hosted.get(found) for found in hosted.search("refunds & more", limit=1)] == [made]

    assert hosted.archive(made).archived
    assert (list(hosted.list()), [each.id for each in hosted.list(archived=True)]) == ([], [made.id])
    assert not hosted.unarchive(made).archived
    hosted.delete(made)
    assert status_of(hosted.get, made) == 404


def test_pages_are_fetched_as_they_are_reached(hosted):
    pages = hosted.list(page_size=2)
    made = [hosted.create(text(f"skill-{number}")) for number in range(5)]
    second = pages.page(pages.page().next_cursor)
    assert [each.name for each in second.data] == ["skill-2", "skill-1"]

    listed = iter(pages)
    assert next(listed).name == "skill-4"
    hosted.delete(made[0])
    assert [each.name for each in listed] == ["skill-3", "skill-2", "skill-1"]


@pytest.mark.parametrize("kind", ["folder", "SKILL.md", "zip path", "tar.gz bytes"])
def test_every_kind_of_source_uploads_the_same_files(client, skills, tmp_path, kind):
    (tmp_path / "pdf.zip").write_bytes(archive("zip", PDF_FILES))
    source = {
        "folder": skills / "pdf-forms",
        "SKILL.md": skills / "pdf-forms/SKILL.md",
        "zip path": str(tmp_path / "pdf.zip"),
        "tar.gz bytes": archive("tar.gz", PDF_FILES),
    }[kind]
    assert unzipped(client.skills.download(client.skills.upload(source))) == PDF_FILES


def test_a_folder_keeps_executable_bits_and_sends_only_the_skill(hosted, skills):
    folder = skills / "pdf-forms"
    (folder / "fill.sh").touch(0o755)
    (folder / ".git").mkdir()
    (folder / ".git/config").touch()
    made = hosted.upload(folder)
    assert {file.path: file.executable for file in made.files} == dict.fromkeys(PDF_FILES, False) | {
        "fill.sh": True
    }
    assert made.left_out == []
    with pytest.raises(SkillError):
        hosted.upload(skills / "broken")


def test_files_and_history(hosted):
    made, path = hosted.create(text("notes")), "a b/c+d&e=é#%2F.bin"
    assert hosted.put_file(made, path, BINARY, executable=True).files[1].executable
    hosted.put_file(made, path, "é")
    assert (hosted.get_file(made, path), hosted.get_file(made, path, revision=2)) == ("é".encode(), BINARY)
    assert hosted.delete_file(made, path).files == made.files
    assert hosted.replace(made, archive("zip", PDF_FILES)).name == "pdf-forms"
    assert hosted.restore(made, 3).digest == hosted.get(made, revision=3).digest
    assert unzipped(hosted.download(made, revision=5)) == PDF_FILES
    # The stamp in revision 5 has the same bytes.
    assert hosted.purge(made, 2) == Purge(redacted_runs=0, kept_files={"SKILL.md": [1, 3, 4, 6], path: [5]})
    assert [each.revision for each in hosted.revisions(made, page_size=2)] == [6, 5, 4, 3, 1]


def test_every_change_honours_if_match(hosted, client):
    made, other = hosted.create(text("notes")), client.agents.create("other")
    hosted.put_file(made, "a.md", "A", if_match=1)
    changes = [
        (hosted.put_file, "b.md", "B"),
        (hosted.delete_file, "a.md"),
        (hosted.replace, archive("zip", PDF_FILES)),
        (hosted.copy, other),
        (hosted.clone, "twin"),
        (hosted.restore, 1),
        (hosted.purge, 1),
        (hosted.archive,),
        (hosted.unarchive,),
        (hosted.delete,),
    ]
    assert [status_of(method, made, *rest, if_match=1) for method, *rest in changes] == [412] * len(changes)


def test_a_repeated_key_makes_nothing_new(hosted, client, skills):
    other = client.agents.create("other")

    def make():
        made = hosted.create(text("notes"), idempotency_key="create")
        uploaded = hosted.upload(skills / "pdf-forms", idempotency_key="upload")
        clone = hosted.clone(made, "twin", idempotency_key="clone")
        [copy] = hosted.copy(clone, other.id, idempotency_key="copy")
        return [made.id, uploaded.id, clone.id, copy.skill.id]

    first = make()
    assert make() == first
    assert len(set(first)) == 4


def test_each_copy_succeeds_or_fails_alone(client):
    made, agent = client.skills.create(text("notes")), client.agents.create("clerk")
    created, failed = client.skills.copy(made, [agent, "ag_missing"])
    assert (created.status, created.skill.agent_id, created.error) == ("created", agent.id, None)
    assert (failed.status, failed.skill, failed.error.code) == ("failed", None, "not_found")


def test_push_reports_every_skill(client, skills, home):
    def push(path, **options):
        return {result.name: result.status for result in client.skills.push(path, **options)}

    pushed = push(skills)
    assert (pushed["pdf-forms"], pushed[str(skills / "broken/SKILL.md")]) == ("created", "failed")
    assert push(skills / "pdf-forms") == {"pdf-forms": "unchanged"}
    client.skills.put_file(client.skills.search("pdf-forms")[0], "edit.md", "Edited")
    assert push(skills / "pdf-forms") == {"pdf-forms": "conflict"}
    assert push(skills / "pdf-forms", force=True) == {"pdf-forms": "updated"}
    with pytest.raises(NotFoundError):
        push(home)


def test_an_agent_changes_only_what_is_given(client):
    agents, notes = client.agents, client.skills.create(text("notes"))
    selection = Selection(tags=["shop"], named=[NamedSkill(notes.id, 1)])
    made = agents.create("clerk", model="openai/other", skills=selection, user_id="ann", metadata={"a_b": 1})
    agents.create("other")
    assert (made.skills, made.metadata) == (selection, {"a_b": 1})
    assert list(agents.list(user_id="ann")) == [made]

    changed = agents.update(made, instructions="Be brief.", if_match=1)
    assert (changed.instructions, changed.model, changed.skills) == ("Be brief.", "openai/other", selection)
    assert status_of(agents.update, made, name="late", if_match=1) == 412
    assert agents.update(made, model=None, provider_id=None).model is None
    assert agents.restore(made, 1).instructions == agents.get(made, version=1).instructions == ""
    assert [each.version for each in agents.versions(made)] == [4, 3, 2, 1]
    assert [agents.disable(made).status, agents.enable(made).status] == ["disabled", "active"]
    agents.delete(made)
    assert status_of(agents.get, made) == 404


def test_a_completion_leaves_a_run(client, agent, model):
    model.will_reply(LOAD, "Filled in.", "Hello.")
    completion = client.completions.create("clerk", "Fill in this form", metadata={"order_id": 7})
    other = client.completions.create(agent, "Hello")
    assert str(completion) == "Filled in."

    run, [pdf] = client.runs.get(completion.run_id), client.skills.list()
    assert (run.status, run.input_tokens, run.metadata) == ("completed", 200, {"order_id": 7})
    assert run.skills_loaded == [SkillUse(id=pdf.id, name="pdf-forms", revision=1)]
    assert PDF_BODY in json.dumps(run.messages)
    assert [each.id for each in client.runs.list(skill=pdf)] == [run.id]
    assert list(client.runs.list(status="failed")) == []
    client.runs.delete(run)
    assert [each.id for each in client.runs.list(agent=agent)] == [other.run_id]


def test_a_schema_reaches_the_model(client, agent, model):
    schema = {"type": "object", "properties": {"is_done": {"type": "boolean"}}}
    model.will_reply('{"is_done": true}')
    assert json.loads(client.completions.create(agent, "Done?", schema=schema).text) == {"is_done": True}
    assert list(model.requests[0]["response_format"]["json_schema"]["schema"]["properties"]) == ["is_done"]


def test_text_streams_before_the_answer_ends(client, agent, model):
    reply = Held("Crème brûlée")
    model.will_reply(LOAD, reply)
    with client.completions.stream(agent, "Dessert?") as stream:
        assert next(stream) == "Crème "
        reply.release.set()
        assert list(stream) == ["brûlée"]


def test_leaving_a_stream_cancels_its_run(client, agent, model):
    reply = Held("Crème brûlée")
    model.will_reply(reply)
    with client.completions.stream(agent, "Dessert?") as stream:
        next(stream)
    [run] = eventually(lambda: list(client.runs.list()), "No run was kept")
    reply.release.set()
    assert (run.id, run.status) == (stream.run_id, "cancelled")


def test_a_broken_stream_raises(client, service, agent, model):
    reply = Held("Crème brûlée")
    model.will_reply(reply)
    stream = client.completions.stream(agent, "Dessert?")
    assert next(stream) == "Crème "
    service.kill()
    reply.release.set()
    with pytest.raises(TransportError, match=stream.run_id):
        next(stream)
    with pytest.raises(TransportError):
        client.skills.list().page()


def test_a_run_that_fails_midway_raises(client, agent, model):
    model.will_reply(LOAD, Refusal("No"))
    with pytest.raises((APIError, TransportError)):
        client.completions.create(agent, "Fill in this form")
    assert [run.status for run in client.runs.list()] == ["failed"]


def test_a_model_that_refuses_raises(client, agent, model):
    model.will_reply(Refusal("No"))
    assert status_of(client.completions.create, agent, "Hello") == 502


def test_a_hosted_catalog_is_a_snapshot(client, agent):
    client.agents.skills(agent).create(text("own"))
    before, [pdf] = client.catalog("clerk"), client.skills.list()
    client.skills.put_file(pdf, "SKILL.md", text("pdf-forms", "Something new."))

    assert (len(before), len(client.catalog())) == (2, 1)
    assert PDF_BODY in Toolkit(before).call(LOAD.name, LOAD.arguments).text
    assert "Something new." in Toolkit(client.catalog(agent)).call(LOAD.name, LOAD.arguments).text
    menu = Toolkit(before).call("skill", {"name": "pdf-forms", "path": "references/café menu.md"})
    assert "Crème brûlée" in menu.text


def test_an_id_cannot_name_another_route(client):
    made = client.skills.create(text("notes"))
    for tail in ("?", "#", "/revisions/1"):
        assert status_of(client.skills.get, made.id + tail) == 404
    for identifier in ("", ".", ".."):
        with pytest.raises(ConfigurationError):
            client.agents.skills(identifier)


def test_a_refusal_says_what_was_wrong(client, service):
    with pytest.raises(APIError, match="between 1 and 100") as raised:
        client.skills.list(page_size=0).page()
    assert (raised.value.status, raised.value.code) == (400, "validation_failed")
    assert status_of(Client(service.url, "wrong").agents.create, "clerk") == 401


def test_a_client_needs_a_key_and_shows_no_secret(monkeypatch):
    monkeypatch.delenv("SKILLRACK_API_KEY", raising=False)
    with pytest.raises(ConfigurationError, match="SKILLRACK_API_KEY"):
        Client()
    with pytest.raises(ConfigurationError, match="HTTP URL"):
        Client("skills.test", "key")
    assert repr(Client("https://ann:secret@skills.test", "key")) == "Client('https://skills.test')"


def test_the_documented_examples_run(service, model, monkeypatch, capsys):
    monkeypatch.setenv("SKILLRACK_SERVER", service.url)
    monkeypatch.setenv("SKILLRACK_API_KEY", service.key)
    monkeypatch.chdir(ROOT)
    model.will_reply(Call("skill", {"name": "release-notes"}), "Dark mode is here.\n")
    exec("".join(python_blocks("python-client.md")), {})  # noqa: S102
    assert capsys.readouterr().out.startswith(
        "Dark mode is here.\n['release-notes']\n412\n[2, 1]\n<skill name=\"release-notes\""
    )


@pytest.mark.parametrize("name", ["skill.md", "Skill.MD"])
def test_the_skills_file_may_be_named_in_any_case(client, tmp_path, name):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / name).write_text(text("notes"))
    (folder / "more.md").write_text("More.")
    made = client.skills.upload(folder)
    assert client.skills.replace(made, folder / name).digest == made.digest
    assert sorted(file.path for file in made.files) == ["SKILL.md", "more.md"]
