"""The work of the `scale` row that needs no service: the command line, MCP and Python."""

import json
import shutil
from functools import partial

from bench.connection import connect
from bench.deployment import Script, model
from bench.programs import KNEO_PYTHON, SKILLRACK
from bench.scale_inputs import EDIT, NAME, QUERY, WORD, Input
from bench.scale_meter import Meter, Reading, expect, peak_megabytes
from bench.scripted_model import LAST_WORD, cue

# The first turn of every conversation loads a skill.
FIRST_MESSAGE = QUERY + cue([("skill", {"name": NAME})])

TOOLKIT = """
import sys
from skillrack import Toolkit, discover_skills
folder, name, query, file = sys.argv[1:]
catalog = discover_skills([folder])
toolkit = Toolkit(catalog)
toolkit.prompt_section()
assert catalog.search(query, 5)
assert not toolkit.call("skill", {"name": name}).is_error
assert catalog[name].read_bytes(file)
print(len(catalog), "skills", toolkit.loaded)
"""

AGENT = """
import sys
from skillrack import AgentBuilder
builder = AgentBuilder().with_model("openai/test", base_url=sys.argv[2], api_key="none")
agent = builder.with_skills(sys.argv[1]).build()
for line in sys.stdin:
    print(agent.chat_sync(line.strip()))
"""


def messages(turns: int) -> list[str]:
    return [FIRST_MESSAGE, *(f"Now go on to step {turn} of the notes." for turn in range(1, turns))]


def reading(meter: Meter, given: Input) -> None:
    def run(work: str, *arguments: str, again: bool = True) -> str:
        return meter.command(work, [SKILLRACK, *arguments, "--skills", given.folder], again=again)

    expect("skill-", run("`list`", "list"), given.skills)
    expect(NAME, run("`search`, first", "search", QUERY, again=False))
    expect(NAME, run("`search`, again", "search", QUERY))
    expect(NAME, run("`show`", "show", NAME))
    expect("skill", run("`prompt`", "prompt"))


def checking(meter: Meter, given: Input) -> None:
    meter.command("`check`", [SKILLRACK, "check", given.folder], again=True)
    expect(f"Checked {given.skills} skill", (meter.launcher.scratch / "stderr").read_text().replace(",", ""))


def mcp(meter: Meter, given: Input) -> None:
    with connect(meter.launcher, [SKILLRACK, "mcp", "--skills", given.folder]) as connection:
        pid = connection.process.pid
        expect("skill", json.dumps(connection.request("tools/list", {})))
        seconds = connection.answered - connection.started
        meter.readings["MCP: start to `tools/list`"] = Reading(seconds, peak_megabytes(pid))
        for work, method, params in (
            ("search, first", "tools/call", {"name": "search_skills", "arguments": {"query": QUERY}}),
            ("load", "tools/call", {"name": "skill", "arguments": {"name": NAME}}),
            ("`prompts/list`", "prompts/list", {}),
            ("`prompts/get`", "prompts/get", {"name": NAME}),
        ):
            # A small rack is listed whole, and has no search tool.
            if not work.startswith("search") or given.skills >= 100:
                answer = meter.served(f"MCP: {work}", pid, partial(connection.request, method, params))
                expect(NAME, json.dumps(answer))
        # The extension leaves out the largest skills, so its page may be empty.
        page = meter.served("MCP: `skills/list`", pid, partial(connection.request, "skills/list", {}))
        expect('"skills"', json.dumps(page))


def python(meter: Meter, given: Input) -> None:
    command = [str(KNEO_PYTHON), "-c", TOOLKIT, str(given.folder), NAME, QUERY, given.file]
    output = meter.command("Python: discover, search and load", command, again=True)
    expect(f"{given.skills} skills", output)


def installing(meter: Meter, given: Input) -> None:
    """Works on a copy, since an update needs its source to change."""
    scratch = meter.launcher.scratch
    source, project = Input(scratch / "source"), scratch / "project"
    shutil.copytree(given.folder, source.folder)
    project.mkdir()
    installed = project / ".agents/skills"

    def run(work: str, *arguments: str, again: bool = False) -> None:
        meter.command(work, [SKILLRACK, *arguments], cwd=project, again=again)
        expect("skill-", " ".join(path.name for path in installed.iterdir()), given.skills)

    run("`add`, a folder", "add", str(source.folder), "--yes", "--agent", "claude-code")
    run("`sync`, nothing to do", "sync", again=True)
    shutil.rmtree(installed)
    run("`sync`, restoring all", "sync")
    run("`update`, nothing to do", "update", "--yes", again=True)
    source.edit()
    run("`update`, one edit", "update", "--yes")
    expect(EDIT, (installed / NAME / "SKILL.md").read_text())


def packing(meter: Meter, given: Input) -> None:
    archive, project = meter.launcher.scratch / "packed.zip", meter.launcher.scratch / "unpacked"
    project.mkdir()
    meter.command("`pack`", [SKILLRACK, "pack", given.skill, "--output", archive])
    command = [str(SKILLRACK), "add", str(archive), "--yes", "--agent", "claude-code"]
    meter.command("`add`, a zip", command, cwd=project)
    expect(WORD, (project / ".agents/skills" / NAME / "SKILL.md").read_text())


def chatting(meter: Meter, given: Input, turns: int) -> None:
    typed, answer = "".join(f"{message}\n" for message in messages(turns)), LAST_WORD[True]
    with model(meter.launcher, Script()) as url:
        command = [str(SKILLRACK), "chat", "--model", "openai/test", "--skills", str(given.folder)]
        chat = partial(meter.command, variables={"OPENAI_BASE_URL": f"{url}/v1"})
        expect(answer, chat("`chat`, piped", command, typed=typed), turns)
        expect(answer, chat("`chat --resume`, one turn", [*command, "--resume"], typed="Go on.\n"))
        command = [str(KNEO_PYTHON), "-c", AGENT, str(given.folder), f"{url}/v1"]
        expect(answer, meter.command("Python: an agent's chat", command, typed=typed), turns)
