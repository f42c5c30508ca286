"""The npm package, packed and installed outside the checkout, against the real server."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from rack import PDF_BODY, PDF_FILES, archive
from scripted_model import Call, Held, Refusal

PACKAGE = Path(__file__).resolve().parents[2] / "sdk/typescript"


def npm(folder, *arguments):
    """Runs with the developer's own settings, which may name a registry."""
    subprocess.run(["npm", "--no-update-notifier", *arguments], cwd=folder, timeout=300, check=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's project, with the tarball and the locked versions of what the examples need."""
    folder = tmp_path_factory.mktemp("project")
    npm(PACKAGE, "pack", "--pack-destination", folder)
    tools = json.loads((PACKAGE / "package.json").read_text())["devDependencies"]
    (folder / "package.json").write_text(json.dumps({"type": "module", "devDependencies": tools}))
    for name in [".npmrc", "package-lock.json"]:
        shutil.copy(PACKAGE / name, folder)
    npm(folder, "install", "--prefer-offline", "--ignore-scripts", *folder.glob("*.tgz"))
    shutil.copytree(PACKAGE / "test", folder / "test")
    # Node strips no types under `node_modules`.
    shutil.copytree(folder / "node_modules/skillrack/examples", folder / "examples")
    return folder


@pytest.fixture
def connect(replicate, key, environment):
    """Starts a server, which `new Skillrack()` then finds."""

    def connect(*options):
        service = replicate(["--model", "openai/test", *options])
        reader = service.call("POST", "/keys", json={"name": "reader", "role": "read"})["secret"]
        environment.update(SKILLRACK_SERVER=service.url, SKILLRACK_API_KEY=key, READ_KEY=reader)

    return connect


@pytest.fixture
def passes(run, project):
    """Runs a file of Node tests, and returns how many passed."""

    def passes(name, *options):
        report = run("node", "--test", "--test-reporter=tap", *options, project / f"test/{name}.test.ts")
        return len(re.findall(r"^ *ok \d+ - (?!.*(# SKIP|\.test\.ts))", report, re.MULTILINE))

    return passes


def test_the_generated_types_are_current(run, binary, environment):
    environment["SKILLRACK"] = binary
    assert run("node", PACKAGE / "scripts/generate.ts", "--check") == ""


def test_the_lockfile_names_no_registry():
    assert '"resolved"' not in (PACKAGE / "package-lock.json").read_text()


@pytest.mark.parametrize("name", ["agents", "errors", "skills"])
def test_the_client(name, connect, passes):
    connect()
    assert passes(name) > 0


@pytest.mark.parametrize(
    ("name", "replies", "options"),
    [
        ("an answer is read in pieces", [Call("skill", {"name": "baking"}), "Crème brûlée 🍮"], []),
        ("a failure before the answer", [Refusal("No credit")], []),
        ("a broken stream throws", [Held("Half way")], ["--run-timeout", "3"]),
        ("an abort cancels the run", [Held("Half way")], []),
        ("leaving the loop cancels the run", [Held("Half way")], []),
    ],
)
def test_completions(name, replies, options, model, connect, passes):
    connect(*options)
    model.will_reply(*replies)
    try:
        assert passes("completions", f"--test-name-pattern={name}") == 1
    finally:
        if isinstance(replies[-1], Held):
            replies[-1].release.set()


def test_the_readme_examples_compile_and_run(project, model, connect, run, home):
    readme = (project / "node_modules/skillrack/README.md").read_text()
    program = project / "readme.ts"
    program.write_text("\n".join(re.findall(r"```ts\n(.*?)```", readme, re.DOTALL)))
    types = ["--typeRoots", project / "node_modules/@types", "--lib", "es2023"]
    run(project / "node_modules/.bin/tsc", "--strict", "--noEmit", "--module", "nodenext", *types, program)

    connect()
    (home / "pdf-forms.zip").write_bytes(archive("zip", PDF_FILES))
    model.will_reply(Call("skill", {"name": "release-notes"}), "RELEASE NOTES READY")
    model.will_reply(Call("skill", {"name": "pdf-forms"}), "Filled in.")
    assert run("node", program).splitlines() == [
        "RELEASE NOTES READY",
        "pdf-forms",
        "release-notes",
        "Filled in.",
        "completed, with pdf-forms",
        "412 precondition_failed",
    ]
    assert ["group the changes" in json.dumps(request) for request in model.requests[:2]] == [False, True]


def test_a_vercel_agent_gets_a_body_only_after_asking(project, model, skills, binary, environment, run, home):
    (home / "skillrack").symlink_to(binary)
    environment["PATH"] = f"{home}{os.pathsep}{environment['PATH']}"
    model.will_reply(
        Call("skill", {"name": "pdf-forms"}),
        Call("skill", {"name": "pdf-forms", "path": "references/tax/us/w9.md"}),
        "Filled in.",
    )
    assert run("node", project / "examples/vercel-ai.ts", skills, "Fill in my form") == "Filled in.\n"
    texts = ["Fill in PDF forms.", PDF_BODY, "# W-9", "Write the notes for"]
    assert [[text in json.dumps(request) for text in texts] for request in model.requests] == [
        [True, False, False, False],
        [True, True, False, False],
        [True, True, True, False],
    ]
