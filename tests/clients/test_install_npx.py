"""Our own skill, and taking over a project from the real `npx skills`."""

import re
from pathlib import Path

import pytest
from installing import files_in, write
from rack import skill

REPOSITORY = Path(__file__).resolve().parents[2]
OURS = REPOSITORY / "skills/skillrack"
NOTES = skill("notes", "Write release notes.", "First.\n\nSecond.\n\nThird.")
# Their hash sorts these names otherwise than bytes do.
FORMS = {"SKILL.md": skill("forms", "Fill in forms.", "Sign."), "a_b.md": b"1\n", "a-b.md": b"2\n"}


def our_text():
    return "".join(path.read_text() for path in sorted(OURS.rglob("*.md")))


def test_our_skill_passes_a_strict_check(project):
    assert "1 skill" in project.skillrack("check", "--strict", OURS)


def test_our_skill_names_real_commands_and_flags(project):
    uses = re.findall(r"(?:^|[`(])skillrack ((?:key )?[a-z]+)([^`#\n]*)", our_text(), re.MULTILINE)

    assert len(uses) > 20
    for command, rest in uses:
        flags = set(re.findall(r"--[a-z-]+", project.skillrack(*command.split(), "--help")))
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags, command + rest


def test_our_skill_names_real_routes(service):
    paths = service.http.get("/openapi.json").json()["paths"]
    routes = re.findall(r"`(GET|POST|PUT) (/v1/[^`?]+)", our_text())

    assert routes
    assert [(method, path) for method, path in routes if method.lower() not in paths.get(path, {})] == []


def test_npx_skills_installs_our_skill(project):
    project.run("skills", "add", REPOSITORY, "--skill", "skillrack", "--agent", "codex", "--yes")

    assert project.files("skillrack") == files_in(OURS)


@pytest.fixture
def upstream(tmp_path):
    return tmp_path / "upstream"


@pytest.fixture
def commit(run, upstream):
    """Commits files to the upstream repository, and returns the commit's id."""
    run("git", "init", "--quiet", upstream)
    git = ["git", "-C", upstream, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]

    def commit(files):
        write(upstream / "skills", files)
        run(*git, "add", "--all")
        run(*git, "commit", "--quiet", "--message", "Change")
        return run(*git, "rev-parse", "HEAD").strip()

    return commit


@pytest.fixture
def take_over(project, upstream, commit):
    """`npx skills` installs two skills, both move on, and one is edited. Returns their commit."""

    def take_over(source, *agents):
        first = commit({"notes/SKILL.md": NOTES} | {f"forms/{path}": data for path, data in FORMS.items()})
        project.run("skills", "add", source, "--skill", "*", "--agent", *agents, "--yes")
        commit({"notes/SKILL.md": NOTES.replace(b"Third.", b"Theirs.")})
        commit({"forms/new.md": b"New\n"})
        (project.root / ".claude/skills/notes/SKILL.md").write_bytes(NOTES.replace(b"First.", b"Mine."))
        return first

    return take_over


def assert_merged(project):
    merged = NOTES.replace(b"First.", b"Mine.").replace(b"Third.", b"Theirs.")
    for name, files in ("notes", {"SKILL.md": merged}), ("forms", FORMS | {"new.md": b"New\n"}):
        assert project.files(name) == files_in(project.root / ".claude/skills" / name) == files


def test_the_import_finds_the_old_commit_and_update_merges(project, upstream, take_over):
    first = take_over(upstream.as_uri(), "codex", "claude-code")
    theirs = (project.root / "skills-lock.json").read_bytes()

    output = project.skillrack("sync", status=1)

    assert re.findall(r"`(\S+)` differs from the lock", output) == [".agents/skills/notes"]
    assert [entry["commit"] for entry in project.locked().values()] == [first, first]
    assert project.files("forms") == FORMS

    project.skillrack("update")

    assert_merged(project)
    assert (project.root / "skills-lock.json").read_bytes() == theirs


def test_update_takes_over_by_itself(project, upstream, take_over):
    take_over(upstream.as_uri(), "codex", "claude-code")

    project.skillrack("update")

    assert_merged(project)


def test_the_copies_of_a_lone_agent_are_taken_over(project, upstream, take_over):
    take_over(upstream.as_uri(), "claude-code")

    project.skillrack("update")

    assert_merged(project)


def test_an_unedited_skill_from_a_folder_that_moved_on_is_updated(project, upstream, take_over):
    take_over(upstream, "codex", "claude-code")

    project.skillrack("update", "forms")

    assert project.files("forms") == FORMS | {"new.md": b"New\n"}
