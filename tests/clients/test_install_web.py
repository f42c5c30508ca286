"""Installing from other people's sites: well-known indexes and plain downloads."""

import json
import shutil

import pytest
from installing import INDEX, Site, files_in
from rack import PDF_FILES, archive, skill

NOTES = skill("notes", "Write release notes.", "Use headings.")
SECRET = "s3cret-for-the-site"


@pytest.fixture
def site():
    with Site.running() as site:
        yield site


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
@pytest.mark.parametrize("path", ["", "/docs", INDEX])
def test_an_index_gives_archives_and_lone_files(site, project, kind, path):
    site.publish({"notes.md": NOTES, f"pdf-forms.{kind}": archive(kind, PDF_FILES)})

    project.skillrack("add", site.url + path, "--yes")

    assert project.files("notes") == {"SKILL.md": NOTES}
    assert project.files("pdf-forms") == PDF_FILES


def test_an_index_of_the_first_version_gives_files_one_by_one(site, project, new_project):
    entry = {"name": "notes", "description": "A skill.", "files": ["SKILL.md", "references/a b.md"]}
    site.files = {
        "/.well-known/skills/index.json": json.dumps({"skills": [entry]}).encode(),
        "/.well-known/skills/notes/SKILL.md": NOTES,
        "/.well-known/skills/notes/references/a%20b.md": b"A\n",
    }
    project.skillrack("add", site.url)
    teammate = new_project()
    shutil.copy(project.lock_file, teammate.lock_file)
    teammate.skillrack("sync")
    assert (
        project.files("notes") == teammate.files("notes") == {"SKILL.md": NOTES, "references/a b.md": b"A\n"}
    )

    site.files["/.well-known/skills/notes/references/a%20b.md"] = b"B\n"
    project.skillrack("update")
    assert project.files("notes")["references/a b.md"] == b"B\n"


def test_a_wrong_digest_installs_nothing(site, project):
    site.publish({"notes.md": NOTES})
    site.files["/files/notes.md"] += b"More.\n"

    assert "digest" in project.skillrack("add", site.url, status=1)
    assert project.is_empty()


def test_an_unknown_schema_installs_nothing(site, project):
    site.publish({"notes.md": NOTES}, schema="urn:discovery:9")

    assert "unknown schema urn:discovery:9" in project.skillrack("add", site.url, status=1)
    assert project.is_empty()


def test_an_entry_of_an_unknown_type_is_skipped(site, project):
    site.publish({"notes.md": NOTES})
    index = json.loads(site.files[INDEX])
    index["skills"].append({"name": "later", "type": "container", "url": {"image": "later"}})
    site.files[INDEX] = json.dumps(index).encode()

    assert project.offered(site.url) == ["notes"]


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz"])
@pytest.mark.parametrize("wrapper", ["", "repo-main/skills/pdf-forms/"])
def test_an_archive_is_installed_from_its_url(site, project, kind, wrapper):
    site.files[f"/a.{kind}"] = archive(kind, {wrapper + path: data for path, data in PDF_FILES.items()})

    project.skillrack("add", f"{site.url}/a.{kind}")

    assert project.files("pdf-forms") == PDF_FILES
    assert project.locked()["pdf-forms"]["kind"] == "download"


def test_a_download_that_changed_is_taken_by_update_but_not_by_sync(site, project, new_project):
    site.files["/notes/SKILL.md"] = NOTES
    project.skillrack("add", f"{site.url}/notes/SKILL.md")
    assert project.files("notes") == {"SKILL.md": NOTES}
    site.files["/notes/SKILL.md"] += b"More.\n"
    teammate = new_project()
    shutil.copy(project.lock_file, teammate.lock_file)

    assert "locked digest" in teammate.skillrack("sync", status=1)
    assert not teammate.folder("notes").exists()

    teammate.skillrack("update")
    assert teammate.files("notes") == {"SKILL.md": NOTES + b"More.\n"}


@pytest.mark.parametrize("path", ["", "/files/notes.md"])
def test_a_password_is_used_and_not_kept(site, project, path):
    site.publish({"notes.md": NOTES})
    site.login = f"ada:{SECRET}".encode()
    url = site.url.replace("//", f"//ada:{SECRET}@") + path

    output = project.skillrack("add", url, "--list", "--json") + project.skillrack("add", url)

    assert project.files("notes") == {"SKILL.md": NOTES}
    assert SECRET not in output
    kept = files_in(project.root) | files_in(project.home)
    assert [path for path, content in kept.items() if SECRET.encode() in content] == []


def test_a_token_in_the_query_is_used_and_not_kept(site, project):
    site.files[f"/notes.md?v=2&token={SECRET}"] = NOTES

    output = project.skillrack("add", f"{site.url}/notes.md?v=2&token={SECRET}")

    assert project.locked()["notes"]["source"] == f"{site.url}/notes.md?v=2"
    assert SECRET not in output + project.lock_file.read_text()


@pytest.mark.parametrize("path", ["", "/a.zip", "/a.git"])
@pytest.mark.parametrize("login", [None, b"someone:else"])
def test_a_failure_repeats_no_credential(site, project, path, login):
    site.login = login
    url = site.url.replace("//", f"//ada:{SECRET}@") + f"{path}?token={SECRET}"

    output = project.skillrack("add", url, status=1)

    assert site.url in output
    assert SECRET not in output
