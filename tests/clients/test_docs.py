"""Runs each shell example of the docs in an empty home, and follows each relative link.

An example runs as written, but for the stand-ins of `Reader`. What cannot run is in `NOT_RUN`.
"""

import json
import re
import shlex
import shutil
import subprocess
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest
from doc_examples import ROOT
from rack import skill
from servers import Postgres, Server, eventually

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("sdk/*/README.md")])
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# How a command begins, and why it is left out.
NOT_RUN = {
    "(cd sdk/typescript && npm ": "needs a registry",
    "bench/run": "installs its peers from registries",
    "cargo install": "needs a registry",
    "cargo test": "needs a registry; `.ci/run` runs it",
    "claude ": "needs Claude Code",
    "docker ": "needs Docker and a registry",
    "npm ": "needs a registry",
    "pip ": "needs a registry",
}
ANSWER = "The scripted answer."
QUERIES = [{"query": "Tag and publish version 2.1", "should_trigger": False}]


@dataclass(frozen=True)
class Example:
    page: Path
    line: int
    commands: tuple[str, ...]
    output: str
    """What a `console` block shows after its command."""

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    def has(self, text):
        return any(text in command for command in self.commands)


def examples():
    for page in PAGES:
        text = page.read_text()
        for block in FENCE.finditer(text):
            lines, output = block[2].replace("\\\n", "").splitlines(), ""
            if block[1] == "console":
                lines, output = [lines[0].removeprefix("$ ")], "\n".join(lines[1:])
            if block[1] in ("sh", "bash", "shell", "console"):
                commands = [re.sub(r"(^|\s+)# .*", "", line) for line in lines]
                yield Example(
                    page, text.count("\n", 0, block.start()) + 1, (*filter(None, commands),), output
                )


def is_run(command):
    return not command.startswith(tuple(NOT_RUN))


class Reader:
    """Someone at a shell, in a folder with the example skills."""

    def __init__(self, environment, folder, disk, servers):
        self.environment, self.folder, self.disk, self.servers = environment, folder, disk, servers
        self.stand_ins = {
            "cargo run --": "skillrack",
            "ollama/qwen3": "openai/test",
            "127.0.0.1:8700": "127.0.0.1:0",
            "0.0.0.0:8700": "127.0.0.1:0",
            "_TOKEN=…": "_TOKEN=a-token-that-is-long-enough-for-it",
            "_PASSWORD=…": "_PASSWORD=unused",
        }

    def type(self, command):
        """Returns what the command printed. A server keeps running, on a free port."""
        for written, actual in self.stand_ins.items():
            command = command.replace(written, actual)
        if command.startswith("skillrack serve"):
            server, url = self.start(f"{command.removesuffix('&')} --listen 127.0.0.1:0", r'"url":"([^"]+)"')
            self.stand_ins["http://127.0.0.1:8750"] = url
            self.stand_ins["https://skills.example.com"] = self.environment["URL"] = url
            eventually(lambda: server.output.read_text().endswith("\n"), "No sign-in link came")
            return server.output.read_text().replace(url, "http://127.0.0.1:8750")
        if "--listen" in command:
            return self.start(command, r" at (http://\S+)\n")[1]
        if command.startswith("export "):
            variables = self.shell(f"{command} && env -0").split("\0")[:-1]
            self.environment.update(variable.split("=", 1) for variable in variables)
            return ""
        return self.shell(command)

    def shell(self, command):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            env=self.environment,
            cwd=self.folder,
            input="Hello\n" if command.startswith("skillrack chat") else "",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        # `check` fails if it has errors to show.
        status = 1 if ": error[" in done.stdout and command == "skillrack check" else 0
        assert done.returncode == status, f"$ {command}\n{done.stdout}"
        return done.stdout

    def start(self, command, announcement):
        log = self.folder.with_name("stderr")
        server = Server(["bash", "-c", f"exec env {command}"], self.environment, self.folder, log)
        self.servers.callback(server.kill)
        return server, server.start(announcement)

    def write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)

    def publish(self, body):
        """Commits the skill `pdf` to the repository that stands for `owner/repo`."""
        self.write("../upstream/skills/pdf/SKILL.md", skill("pdf", "Fill in PDF forms.", body))
        git = "git -C ../upstream -c user.name=Test -c user.email=test@example.com"
        self.shell(f"{git} init --quiet && {git} add . && {git} commit --quiet --message Edit")
        self.stand_ins["owner/repo"] = shlex.quote(self.folder.with_name("upstream").as_uri())


@pytest.fixture
def reader(binary, environment, model, disk, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/skillrack").symlink_to(binary)
    environment |= {"PATH": f"{tmp_path / 'bin'}:{environment['PATH']}", "SKILLRACK_MODEL": "openai/test"}
    model.will_reply(*[ANSWER] * 200)
    (tmp_path / "project").mkdir()
    with ExitStack() as servers:
        yield Reader(environment, tmp_path / "project", disk, servers)


def prepare(reader, example):
    """Makes what the example takes for granted."""
    if example.commands == ("skillrack check",):
        return reader.write("demo/SKILL.md", skill("demo", "Writes notes. Use when: asked", "Write them."))
    for folder in "examples/skills", "skills":
        shutil.copytree(ROOT / "examples/skills", reader.folder / folder)
    if example.has("skillrack new"):
        # A new skill's evals are placeholders, for its author to fill in before a model sees them.
        del reader.environment["SKILLRACK_MODEL"]
    elif example.has("eval release-notes"):
        reader.write("skills/release-notes/evals/queries.json", json.dumps(QUERIES).encode())
        shutil.copytree(reader.folder / "skills/release-notes", reader.folder / "release-notes")
    if example.has("aws-*"):
        reader.write("../home/.claude/skills/aws-s3/SKILL.md", skill("aws-s3", "Use S3.", "List first."))
    if example.has("owner/repo") or example.has("update pdf"):
        reader.publish("Read the form.")
    if example.has("update pdf"):
        reader.type("skillrack add owner/repo")
        reader.write(".agents/skills/pdf/SKILL.md", skill("pdf", "Fill in PDF forms.", "Read it twice."))
        reader.publish("Skim the form.")
    if example.has("key_…"):
        reader.shell("skillrack key create --project shop")
        reader.stand_ins["key_…"] = re.search(r"key_\w+", reader.shell("skillrack key list --project shop"))[
            0
        ]
    if example.has("://skills.example.com") or example.has("$URL"):
        project = "shop" if example.has("/p/shop") else "default"
        key = reader.shell(f"skillrack key create --project {project} 2>/dev/null").strip()
        reader.environment["SKILLRACK_API_KEY"] = key
        reader.stand_ins["_API_KEY=…"] = f"_API_KEY={key}"
        reader.type("skillrack serve")
        reader.shell('skillrack push skills/code-review --server "$URL"')
    if example.has("pg_dump"):
        database = Postgres(reader.disk)
        database.start()
        reader.servers.callback(database.stop)
        reader.environment["SKILLRACK_DATABASE"] = database.url
        reader.shell("skillrack key create && skillrack key create --database skillrack.db")


@pytest.mark.parametrize("example", [*examples()], ids=str)
def test_an_example_works(example, reader):
    commands = [*filter(is_run, example.commands)]
    if all(command.startswith("export ") for command in commands):
        pytest.skip(next(why for start, why in NOT_RUN.items() if example.commands[-1].startswith(start)))
    prepare(reader, example)
    for command in commands:
        printed = reader.type(command)
        if command.startswith(("skillrack run", "skillrack chat", "curl")):
            assert ANSWER in printed
        if example.output:
            assert re.fullmatch(re.escape(example.output).replace("…", ".*"), printed.strip()), printed


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{number}" if number else slug for slug in counts for number in range(counts[slug])}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_lead_somewhere(page):
    def is_broken(link):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        return not target.exists() or bool(
            anchor and target.suffix == ".md" and anchor not in anchors(target)
        )

    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not re.match(r"\w+:", link) and is_broken(link)] == []
