"""What an author sends to the service: packed skills, pushed ones, and the scores of evals."""

import json
import subprocess
from zipfile import ZipFile

import pytest
from rack import BINARY
from scripted_model import Refusal
from servers import refusal

DESCRIPTION = "Writes release notes. Use when preparing a release."


@pytest.fixture
def notes(home):
    folder = home / "notes"
    (folder / "evals").mkdir(parents=True)
    write(folder, "Use headings.")
    task = {"id": 1, "prompt": "Summarise", "assertions": ["It has headings", "It is short"]}
    (folder / "evals/evals.json").write_text(json.dumps({"evals": [task]}))
    queries = [{"query": "Write release notes", "should_trigger": True}]
    (folder / "evals/eval_queries.json").write_text(json.dumps(queries))
    return folder


@pytest.fixture
def skillrack(binary, service, key, environment, home):
    """Runs a command against the service, whether or not it succeeds."""
    variables = environment | {"SKILLRACK_API_KEY": key, "SKILLRACK_SERVER": service.url}
    options = {"env": variables, "cwd": home, "capture_output": True, "text": True, "timeout": 60}
    return lambda *arguments: subprocess.run([binary, *arguments], check=False, **options)


@pytest.fixture
def evaluate(skillrack, model, notes):
    """Runs the task with the skill and without it, and pushes the score."""

    def evaluate(*replies):
        model.will_reply(*replies)
        options = "--only outcomes --model openai/test --runs 1 --jobs 1 --tools read --push"
        return skillrack("eval", notes, *options.split())

    return evaluate


def write(folder, body):
    (folder / "SKILL.md").write_text(f"---\nname: notes\ndescription: {DESCRIPTION}\n---\n\n{body}\n")


def passing(count):
    """An answer, and a grading in which so many of the two assertions pass."""
    results = [{"passed": place < count, "evidence": "Seen"} for place in range(2)]
    return "An answer", json.dumps({"results": results})


def scores(service):
    listed = service.call("GET", f"/skills/{service.skills()['notes']}/scores")["data"]
    fields = ["revision", "measure", "model", "passRate", "baselinePassRate"]
    return [tuple(score[field] for field in fields) for score in listed]


def test_scores_are_kept_and_charted_by_revision(service, skillrack, evaluate, notes, tab):
    skillrack("push", notes)
    tab.open(f"skills/{service.skills()['notes']}")
    tab.follow("Scores")
    tab.shows("No scores yet")

    assert evaluate(*passing(1), *passing(1)).returncode == 1
    write(notes, "Use headings, and be short.")
    skillrack("push", notes)
    assert evaluate(*passing(2), *passing(1)).returncode == 0
    assert skillrack("eval", notes, "--only", "triggers", "--push").returncode == 0
    assert scores(service) == [
        (2, "search_rank", None, 1, None),
        (2, "outcomes", "openai/test", 1, 0.5),
        (1, "outcomes", "openai/test", 0.5, 0.5),
    ]

    tab.follow("Scores")
    tab.shows("Assertions that pass", "openai/test", "50% without the skill", "No model")
    assert tab.main.locator("section strong").all_inner_texts() == ["50%", "100%", "100%"]
    tab.follow("Revision 1")
    tab.shows("Use headings.")


def test_no_score_is_stored_for_failed_runs_or_an_unknown_revision(service, skillrack, evaluate, notes):
    skillrack("push", notes)
    failed = evaluate(*passing(2), Refusal("Out of credit"))
    assert failed.returncode == 1 and "Out of credit" in failed.stderr
    write(notes, "An edit that was not pushed.")
    unknown = evaluate(*passing(2), *passing(1))
    assert unknown.returncode != 0 and "push" in unknown.stderr
    assert scores(service) == []

    pushed = service.request("GET", "/skills").json()["data"][0]["digest"]
    score = {"skill": "notes", "measure": "outcomes", "samples": 1}
    wrong = [{"digest": f"sha256:{'0' * 64}", "passRate": 1}, {"digest": pushed, "passRate": 80}]
    answers = [service.request("POST", "/scores", json=score | fields) for fields in wrong]
    assert [refusal(answer)[0] for answer in answers] == [409, 400]


def test_push_refuses_a_credential_and_sends_the_other_skills(service, skillrack, notes, home):
    token = "gh" + "p_" + "q7Lm2Xv9Rt4Kb8Nw" + "3Zc6Hd1Fy5Js0PgUe2Ao"
    (notes / "run.sh").write_text(f"#!/bin/sh\nexport TOKEN={token}\n")
    skillrack("new", "clean")
    pushed = skillrack("push", home, "--force")
    assert pushed.returncode == 1 and "`run.sh`, line 2" in pushed.stderr and token not in pushed.stderr
    assert list(service.skills()) == ["clean"]


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_the_service_takes_a_packed_skill(service, skillrack, notes, home, kind):
    (notes / "café.bin").write_bytes(BINARY)
    assert skillrack("pack", notes, "--format", kind).returncode == 0
    packed = home / f"notes.{kind}"
    if kind == "zip":
        with ZipFile(packed) as archive:
            assert (archive.testzip(), archive.namelist()) == (None, ["notes/SKILL.md", "notes/café.bin"])
    skill = service.call("POST", "/skills/upload", data={"type": kind}, files={"file": packed.read_bytes()})
    assert service.files(skill["id"]) == {"SKILL.md": (notes / "SKILL.md").read_bytes(), "café.bin": BINARY}
