"""The service as a registry, for our installer and for `npx skills`."""

import shutil
from hashlib import sha256
from urllib.parse import quote

import httpx
import pytest
from installing import INDEX, Site
from rack import PDF_FILES, skill
from servers import accepted, refusal

NOTES = skill("notes", "Write release notes.", "First.\n\nSecond.\n\nThird.")
BOTH = {"notes": {"SKILL.md": NOTES}, "pdf-forms": PDF_FILES}


@pytest.fixture
def ids(service):
    """The project's skills: a lone `SKILL.md`, and one with files."""
    return {name: accepted(service.upload(files)).json()["id"] for name, files in BOTH.items()}


@pytest.fixture
def member(project, key, ids):
    project.variables["SKILLRACK_API_KEY"] = key
    return project


@pytest.fixture
def create_key(run, binary, database):
    return lambda *options: run(binary, "key", "create", "--database", database.url, *options).strip()


def get(url, key=None):
    return httpx.get(url, headers={"Authorization": f"Bearer {key}"} if key else {}, trust_env=False)


def file_url(service, skill_id, revision, file):
    return f"{service.url}/.well-known/agent-skills/{skill_id}/{revision}/{quote(file)}"


def set_public(service, is_public=True):
    assert service.call("PUT", "/registry", json={"public": is_public}) == {"public": is_public}


def revise(service, ids):
    """Gives both skills a second revision, and returns their files."""
    notes = NOTES.replace(b"Third.", b"Third, revised.")
    accepted(service.put(ids["notes"], "SKILL.md", notes))
    accepted(service.put(ids["pdf-forms"], "new.md", b"New\n"))
    return {"notes": {"SKILL.md": notes}, "pdf-forms": PDF_FILES | {"new.md": b"New\n"}}


def installed(project):
    return {name: project.files(name) for name in BOTH}


def test_it_is_private_by_default(service, ids, project, create_key):
    assert service.call("GET", "/registry") == {"public": False}
    for url in service.url + INDEX, file_url(service, ids["notes"], 1, "SKILL.md"):
        for key in None, "not-a-key", create_key("--role", "use"):
            assert refusal(get(url, key)) == (401, "unauthorized")
        assert get(url, create_key("--role", "read")).status_code == 200

    assert "SKILLRACK_API_KEY" in project.skillrack("add", service.url, "--yes", status=1)
    assert project.is_empty()


def test_a_key_installs_the_same_bytes(service, ids, member, key):
    script = {"path": "run.sh", "executable": "true"}
    service.call("PUT", f"/skills/{ids['pdf-forms']}/files", params=script, content=b"true\n")

    output = member.skillrack("add", service.url, "--yes", "--agent", "claude-code")

    assert installed(member) == BOTH | {"pdf-forms": PDF_FILES | {"run.sh": b"true\n"}}
    assert (member.root / ".claude/skills/pdf-forms/run.sh").stat().st_mode & 0o100
    assert {(entry["kind"], entry["source"]) for entry in member.locked().values()} == {
        ("index", f"{service.url}/")
    }
    assert key not in output + member.lock_file.read_text()


def test_the_index_has_true_digests_on_every_replica(service, ids, key, replicate):
    index = accepted(get(service.url + INDEX, key)).json()
    other = httpx.URL(replicate().url + INDEX)

    assert [entry["type"] for entry in index["skills"]] == ["skill-md", "archive"]
    for entry in index["skills"]:
        content = accepted(get(other.join(entry["url"]), key)).content
        assert entry["digest"] == f"sha256:{sha256(content).hexdigest()}"


def test_the_key_goes_to_the_named_server_alone(service, member):
    member.variables["SKILLRACK_SERVER"] = service.url
    with Site.running() as site:
        site.challenge = get(service.url + INDEX).headers["WWW-Authenticate"]
        member.skillrack("add", site.url, "--list", status=1)

    assert set(site.authorizations) == {None}
    assert member.offered(service.url) == list(BOTH)


def test_a_site_that_is_no_registry_gets_no_key(member):
    with Site.running() as site:
        site.challenge = "Bearer"
        member.skillrack("add", f"{site.url}/notes.zip", status=1)

    assert set(site.authorizations) == {None}


def test_only_an_admin_makes_it_public(service, create_key):
    writer = {"Authorization": f"Bearer {create_key('--role', 'write')}"}

    assert service.request("PUT", "/registry", json={"public": True}, headers=writer).status_code == 403
    assert get(service.url + INDEX).status_code == 401


def test_it_needs_no_key_while_public(service, ids, project):
    set_public(service)
    project.skillrack("add", service.url, "--yes")
    assert installed(project) == BOTH

    set_public(service, False)
    assert "Up to date" not in project.skillrack("update", status=1)


def test_the_public_gets_only_the_latest_of_active_project_skills(service, ids, key, project):
    revise(service, ids)
    service.call("POST", f"/skills/{ids['pdf-forms']}/archive")
    agent = service.call("POST", "/agents", json={"name": "clerk"})["id"]
    own = {"path": "SKILL.md", "content": skill("own", "An agent's own.", "Private.").decode()}
    own_id = service.call("POST", f"/agents/{agent}/skills", json=own)["id"]
    set_public(service)

    assert project.offered(service.url) == ["notes"]
    assert get(file_url(service, ids["notes"], 2, "SKILL.md")).status_code == 200
    for name, skill_id, revision in ("notes", ids["notes"], 1), ("pdf-forms", ids["pdf-forms"], 2):
        for file in "SKILL.md", f"{name}.zip":
            assert get(file_url(service, skill_id, revision, file)).status_code == 401
            assert get(file_url(service, skill_id, revision, file), key).status_code == 200
    for file in "SKILL.md", "own.zip":
        assert get(file_url(service, own_id, 1, file)).status_code in (401, 404)


def test_each_project_has_its_own_index(service, ids, member, new_project, create_key):
    shop_key, shop = create_key("--project", "shop", "--role", "admin"), f"{service.url}/p/shop"
    as_shop = {"Authorization": f"Bearer {shop_key}"}
    refunds = skill("refunds", "Handle refunds.", "Be kind.")
    service.call("POST", "/skills", json={"path": "SKILL.md", "content": refunds.decode()}, headers=as_shop)
    clerk, stranger = new_project(), new_project()
    clerk.variables["SKILLRACK_API_KEY"] = shop_key

    assert clerk.offered(shop) == clerk.offered(service.url) == ["refunds"]
    member.skillrack("add", shop, "--list", status=1)
    assert get(shop + INDEX).json() == get(f"{service.url}/p/none{INDEX}").json()

    service.call("PUT", "/registry", json={"public": True}, headers=as_shop)
    stranger.skillrack("add", shop)
    assert stranger.files("refunds") == {"SKILL.md": refunds}
    assert get(service.url + INDEX).status_code == 401
    assert get(f"{shop}/.well-known/agent-skills/{ids['notes']}/1/SKILL.md").status_code == 404


def test_a_key_finds_its_project_at_the_root_beside_a_public_default(service, ids, project, create_key):
    shop_key = create_key("--project", "shop")
    refunds = {"path": "SKILL.md", "content": skill("refunds", "Handle refunds.", "Be kind.").decode()}
    service.call("POST", "/skills", json=refunds, headers={"Authorization": f"Bearer {shop_key}"})
    project.variables |= {"SKILLRACK_API_KEY": shop_key, "SKILLRACK_SERVER": service.url}
    project.skillrack("add", service.url)

    set_public(service)

    assert "Up to date" in project.skillrack("update")


def test_sync_restores_an_earlier_revision_with_an_empty_cache(service, ids, member, new_project, key):
    member.skillrack("add", service.url, "--yes")
    revise(service, ids)
    set_public(service)
    teammate = new_project()
    shutil.copy(member.lock_file, teammate.lock_file)

    assert "SKILLRACK_API_KEY" in teammate.skillrack("sync", status=1)
    assert not teammate.folder("notes").exists()

    teammate.variables["SKILLRACK_API_KEY"] = key
    teammate.skillrack("sync")
    assert installed(teammate) == BOTH
    assert teammate.lock_file.read_bytes() == member.lock_file.read_bytes()


def test_sync_needs_only_the_cache(service, member):
    member.skillrack("add", service.url, "--yes")
    service.kill()
    shutil.rmtree(member.root / ".agents")

    member.skillrack("sync")

    assert installed(member) == BOTH


def test_update_merges_a_new_revision_with_an_edit(service, ids, member):
    member.skillrack("add", service.url, "--yes")
    (member.folder("notes") / "SKILL.md").write_bytes(NOTES.replace(b"First.", b"Mine."))
    latest, before = revise(service, ids), installed(member)

    assert "+Third, revised." in member.skillrack("update", "--dry-run")
    assert installed(member) == before

    member.skillrack("update")
    merged = latest["notes"]["SKILL.md"].replace(b"First.", b"Mine.")
    assert installed(member) == latest | {"notes": {"SKILL.md": merged}}
    assert "Up to date" in member.skillrack("update")


def test_update_keeps_a_skill_that_was_archived(service, ids, member):
    member.skillrack("add", service.url, "--yes")
    service.call("POST", f"/skills/{ids['notes']}/archive")

    assert "no skill `notes`" in member.skillrack("update", status=1)
    assert installed(member) == BOTH


@pytest.mark.parametrize("path", ["", "/p/default"])
def test_npx_skills_installs_from_a_public_index(service, ids, project, path):
    set_public(service)

    project.run("skills", "add", service.url + path, "--skill", *BOTH, "--agent", "codex", "--yes")

    assert installed(project) == BOTH


def test_what_npx_skills_took_from_an_index_is_imported_and_updated(service, ids, project):
    set_public(service)
    project.run("skills", "add", service.url, "--skill", *BOTH, "--agent", "codex", "--yes")
    latest = revise(service, ids)

    project.skillrack("update")

    assert installed(project) == latest
