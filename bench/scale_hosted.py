"""The work of the `scale` row that goes through the service: REST, the gateway and the web app."""

import io
import json
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, OpenerDirector, ProxyHandler, Request, build_opener

from bench.deployment import AGENT, Script, announced, model, stop
from bench.launcher import TrialError
from bench.programs import SKILLRACK
from bench.scale_inputs import EDIT, NAME, QUERY, WORD, Input
from bench.scale_local import FIRST_MESSAGE, messages
from bench.scale_meter import PATIENCE_SECONDS, Meter, Reading, expect, peak_megabytes
from bench.scripted_model import LAST_WORD
from bench.service import CHAT
from bench.web import HOME

BOUNDARY = "skillrack-bench-boundary"


@dataclass(frozen=True)
class Host:
    """A fresh server, and a client that has both its key and a browser's session."""

    meter: Meter
    pid: int
    url: str
    key: str
    opener: OpenerDirector

    def send(self, path: str, body: bytes | None = None, method: str | None = None, kind: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": kind or "application/json"}
        request = Request(self.url + path, body, headers, method=method)
        try:
            with self.opener.open(request, timeout=PATIENCE_SECONDS) as answer:
                return bytes(answer.read())
        except HTTPError as error:
            raise TrialError(f"`{path}` answered {error.code}: {error.read(300)!r}") from error
        except HTTPException as error:
            raise TrialError(f"The server stopped answering: {error!r}") from error

    def json(self, path: str, body: object = None) -> Any:
        return json.loads(self.send(path, None if body is None else json.dumps(body).encode()))

    def get(self, work: str, path: str, again: bool = True) -> bytes:
        return self.meter.served(work, self.pid, lambda: self.send(path), again)

    def push(self, work: str, given: Input, status: str) -> None:
        command = [str(SKILLRACK), "push", str(given.folder), "--server", self.url, "--json"]
        output = self.meter.command(work, command, variables={"SKILLRACK_API_KEY": self.key})
        expect(f'"{status}"', output, given.skills)
        seconds = self.meter.readings[work].seconds
        self.meter.readings[f"{work}: the server"] = Reading(seconds, peak_megabytes(self.pid))

    def complete(self, history: list[dict[str, str]]) -> dict[str, str]:
        text = self.json(CHAT, {"model": AGENT, "messages": history})["choices"][0]["message"]["content"]
        expect(LAST_WORD[True], text)
        return {"role": "assistant", "content": text}

    def last_run(self) -> None:
        run = self.json("/v1/runs?limit=1")["data"][0]["id"]
        expect(run, self.get("REST: a run", f"/v1/runs/{run}"))
        expect("All Messages", self.get("Web: a trace", f"{HOME}runs/{run}"))


@contextmanager
def host(meter: Meter) -> Iterator[Host]:
    launcher = meter.launcher
    database = ["--database", str(launcher.scratch / "skillrack.db")]
    key = launcher.run([SKILLRACK, "key", "create", *database])[1].strip()
    command = [str(SKILLRACK), "serve", "--listen", "127.0.0.1:0", "--model", "openai/test", *database]
    with model(launcher, Script()) as model_url:
        serving = replace(launcher, log="serve", variables={"OPENAI_BASE_URL": f"{model_url}/v1"})
        with serving.start(command, subprocess.DEVNULL) as (process, _):
            try:
                url = announced(process, launcher.scratch / serving.log)
                opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
                opener.open(launcher.run([SKILLRACK, "key", "link", "--server", url, *database])[1]).close()
                server = Host(meter, process.pid, url, key, opener)
                server.json("/v1/agents", {"name": AGENT, "skills": {"all": True}})
                yield server
            finally:
                stop(process)


def form(given: Input) -> bytes:
    """An upload of the skill `NAME` with one edit."""
    with io.BytesIO() as buffer:
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(given.skill.rglob("*.*")):
                data = path.read_bytes()
                if path.name == "SKILL.md":
                    data = data[: -len(EDIT) - 2] + f"\n{EDIT}\n".encode()
                archive.writestr(path.relative_to(given.skill).as_posix(), data)
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="skill.zip"\r\n\r\n'
        return head.encode() + buffer.getvalue() + f"\r\n--{BOUNDARY}--\r\n".encode()


def hosting(meter: Meter, given: Input) -> None:
    with host(meter) as server:
        server.push("`push`", given, "created")
        server.push("`push`, unchanged", given, "unchanged")
        server.get("REST: the catalog, first", "/v1/catalog", again=False)
        catalog = json.loads(server.get("REST: the catalog, again", "/v1/catalog"))["data"]
        expect("skill-", " ".join(entry["frontmatter"] for entry in catalog), given.skills)
        chosen = next(entry["id"] for entry in catalog if WORD in entry["frontmatter"])
        skill, index = f"skills/{chosen}", "/.well-known/agent-skills/index.json"
        expect("skill-", server.get("REST: the registry index, first", index, again=False), given.skills)
        expect("skill-", server.get("REST: the registry index, again", index), given.skills)
        search = f"/v1/skills/search?{urlencode({'query': QUERY})}"
        expect(NAME, server.get("REST: a search", search))
        expect(given.file, server.get("REST: a skill", f"/v1/{skill}"))
        file = server.get("REST: a file", f"/v1/{skill}/files?{urlencode({'path': given.file})}")
        if file != (given.skill / given.file).read_bytes():
            raise TrialError(f"`{given.file}` did not arrive whole")
        expect(given.file, server.get("REST: a download", f"/v1/{skill}/download"))
        body, kind = form(given), f"multipart/form-data; boundary={BOUNDARY}"
        meter.served(
            "REST: an upload", server.pid, lambda: server.send(f"/v1/{skill}/upload", body, "PUT", kind)
        )
        history = [{"role": "user", "content": FIRST_MESSAGE}]
        meter.served("Gateway: a load, after an edit", server.pid, lambda: server.complete(history))
        meter.served("Gateway: a load, again", server.pid, lambda: server.complete(history), again=True)
        expect("skill-", server.get("Web: the skills", f"{HOME}skills"))
        expect(WORD, server.get("Web: a skill", HOME + skill))
        expect("Revision 1", server.get("Web: the first revision's diff", f"{HOME}{skill}/revisions/1"))
        expect("added later", server.get("Web: an edit's diff", f"{HOME}{skill}/revisions/2"))
        server.last_run()


def conversing(meter: Meter, given: Input, turns: int) -> None:
    with host(meter) as server:
        server.json("/v1/skills", {"path": "SKILL.md", "content": (given.skill / "SKILL.md").read_text()})
        history: list[dict[str, str]] = []

        def converse() -> None:
            for message in messages(turns):
                history.append({"role": "user", "content": message})
                history.append(server.complete(history))

        meter.served("Gateway: every turn", server.pid, converse)
        history.append({"role": "user", "content": "Go on."})
        meter.served("Gateway: one more turn", server.pid, lambda: server.complete(history))
        server.last_run()
