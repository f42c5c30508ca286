"""Times every page of the web app, from the request to its last byte, over a long history of runs.

A page meets the target only if its slowest answer does, and its first answer counts too.
"""

import html
import re
import sqlite3
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException, HTTPMessage
from urllib.parse import urlencode, urlsplit

from bench import history
from bench.deployment import AGENT, Deployment, Script, Server
from bench.history import NONSENSE
from bench.launcher import TrialError
from bench.measure import Figure
from bench.programs import SKILLRACK
from bench.service import TASKS, Deployments
from bench.wire import PATIENCE_SECONDS

TARGET_MILLISECONDS = 100
REQUESTS = 11
# Enough for a second page.
FEWEST_RUNS = 100
DEEP_PAGE = 100
HOME = "/p/default/"
NOTES, REFERENCE = "bench-notes", "references/steps.md"
SKILL_ROW, RUN_ROW, CHOICE = '<td class="main"><a href="skills/', '<a href="runs/run_', 'class="choice"'
NO_RUN = "No run matches"

Form = dict[str, str | list[str]]


@dataclass(frozen=True)
class Page:
    work: str
    path: str
    """Within the project, unless it starts with `/`."""
    expected: str
    form: Form | None = None
    """Makes the request a POST."""


@dataclass
class Browser:
    connection: HTTPConnection
    cookie: str = ""

    def send(self, path: str, form: Form | None, status: int) -> tuple[HTTPMessage, str]:
        method, body = ("GET", None) if form is None else ("POST", urlencode(form, doseq=True))
        headers = {"Cookie": self.cookie, "Content-Type": "application/x-www-form-urlencoded"}
        try:
            self.connection.request(method, path if path.startswith("/") else HOME + path, body, headers)
            answer = self.connection.getresponse()
            text = answer.read().decode(errors="replace")
        except (OSError, HTTPException) as error:
            raise TrialError(f"The server stopped answering: {error!r}") from error
        if answer.status != status:
            raise TrialError(f"`{path}` answered {answer.status}: {text.partition('<main')[2][:500]!r}")
        return answer.headers, text

    def save(self, path: str, form: Form) -> str:
        """Returns the page that the browser is sent on to."""
        return self.send(path, form, 303)[0]["Location"].removeprefix(HOME)

    def milliseconds(self, page: Page) -> float:
        started = time.perf_counter()
        _, text = self.send(page.path, page.form, 200)
        seconds = time.perf_counter() - started
        if page.expected not in text:
            raise TrialError(f"{page.work}: `{page.path}` does not have `{page.expected}`")
        return seconds * 1000

    def wait_for_index(self) -> float:
        started = time.perf_counter()
        while "still being built" in self.send("skills?q=a", None, 200)[1]:
            if time.perf_counter() - started > 300:
                raise TrialError("the search index was not built within five minutes")
            time.sleep(0.2)
        return time.perf_counter() - started

    def deep(self, path: str) -> str:
        """Follows "Next page" to the page `DEEP_PAGE`, or to the last."""
        for _ in range(DEEP_PAGE - 1):
            if not (link := re.search(r'rel="next" href="([^"]+)"', self.send(path, None, 200)[1])):
                break
            path = html.unescape(link[1])
        return path


@contextmanager
def sign_in(deployment: Deployment, server: Server) -> Iterator[Browser]:
    command = ["key", "link", "--server", server.url, "--database", deployment.database]
    link = deployment.launcher.run([SKILLRACK, *command])[1].strip()
    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE_SECONDS)) as connection:
        browser = Browser(connection)
        headers, _ = browser.send(link.removeprefix(server.url), None, 303)
        browser.cookie = headers["Set-Cookie"].partition(";")[0]
        yield browser


@dataclass
class Notes:
    """A skill to edit, with a reference file."""

    browser: Browser
    path: str = ""
    revision: int = 0

    def create(self) -> None:
        self.path = self.browser.save("skills/new", self.fields())
        self.browser.save(f"{self.path}/file", {"expected": "1", "path": REFERENCE, "text": "# The steps\n"})
        self.revision = 2

    def edit(self) -> None:
        """Changes the description, and so the catalog and its index."""
        self.browser.save(f"{self.path}/edit", {**self.fields(), "expected": str(self.revision)})
        self.revision += 1

    def fields(self) -> Form:
        steps = "".join(f"- Take step {self.revision + step}.\n" for step in range(200))
        description = f"Keeps xylographic notes. Use when asked for edition {self.revision}."
        return {"name": NOTES, "description": description, "instructions": steps}


@dataclass(frozen=True)
class Samples:
    """The ids of what the pages show."""

    agent: str
    popular_skill: str
    popular_name: str
    longest_skill: str
    fullest_skill: str
    run: str
    longest_run: str


def samples(deployment: Deployment) -> Samples:
    name = history.by_popularity(deployment)[0]
    with closing(sqlite3.connect(deployment.file)) as database:

        def one(query: str) -> str:
            return str(database.execute(f"{query} LIMIT 1").fetchone()[0])

        # The real runs are the first rows.
        real = f"SELECT id FROM runs WHERE rowid <= {history.REAL_RUNS}"
        return Samples(
            agent=one(f"SELECT id FROM agents WHERE name = '{AGENT}'"),
            popular_skill=deployment.ids[name],
            popular_name=name,
            longest_skill=one("SELECT skill_id FROM revisions ORDER BY body_bytes DESC"),
            fullest_skill=one("SELECT skill_id FROM revisions ORDER BY LENGTH(files) DESC"),
            run=one(f"{real} ORDER BY rowid"),
            longest_run=one(f"{real} ORDER BY LENGTH(messages) DESC"),
        )


def skill_pages(browser: Browser, ids: Samples, notes: Notes) -> Iterator[Page]:
    skill, reference = f"skills/{ids.popular_skill}", urlencode({"path": REFERENCE})
    yield Page("Skills", "skills", SKILL_ROW)
    yield Page("Skills, a deep page", browser.deep("skills"), SKILL_ROW)
    yield Page("Skills, a search for a name", f"skills?{urlencode({'q': ids.popular_name})}", skill)
    yield Page("Skills, a search for a sentence", f"skills?{urlencode({'q': TASKS[0]})}", SKILL_ROW)
    yield Page("Skills, a search for one letter", "skills?q=a", SKILL_ROW)
    yield Page("Skills, a deep page of a search", browser.deep("skills?q=a"), SKILL_ROW)
    yield Page("Skills, a search that finds nothing", f"skills?q={NONSENSE}", "No skill matches")
    yield Page("Archived skills", "skills?status=archived", "Nothing is archived")
    yield Page("Archived skills, a search", f"skills?status=archived&q={NONSENSE}", "No skill matches")
    yield Page("New Skill", "skills/new", "<h1>New Skill")
    yield Page("Findings", "skills/findings", "No findings", notes.fields())
    yield Page("The most loaded skill", skill, "<h2>Files")
    yield Page("The most loaded skill's runs", f"{skill}/runs", RUN_ROW)
    yield Page("The longest skill", f"skills/{ids.longest_skill}", "<h2>Files")
    yield Page("The longest skill's editor", f"skills/{ids.longest_skill}/edit", "<h1>Edit skill")
    yield Page("The skill with most files", f"skills/{ids.fullest_skill}", "<h2>Files")
    yield Page("Its first revision's diff", f"skills/{ids.fullest_skill}/revisions/1", "<h2>Revision 1")
    yield Page("A reference file", f"{notes.path}?{reference}", "The steps")
    yield Page("A file's editor", f"{notes.path}/file?{reference}", "# The steps")
    yield Page("Add a file", f"{notes.path}/file", "Add a file")
    yield Page("A file's download", f"{notes.path}/raw?{reference}", "# The steps")
    yield Page("A skill's download", f"{notes.path}/download", REFERENCE)
    yield Page("Revisions", f"{notes.path}/revisions", "Edited SKILL.md")
    yield Page("An edit's diff", f"{notes.path}/revisions/3", "<h2>Revision 3")
    yield Page("An old revision", f"{notes.path}?revision=1", "<strong>revision 1</strong>")


def agent_pages(ids: Samples, chooser: str, chosen: list[str]) -> Iterator[Page]:
    agent = f"agents/{ids.agent}"
    yield Page("Agents", "agents", agent)
    yield Page("New Agent", "agents/new", CHOICE)
    yield Page("An agent with every skill", agent, CHOICE)
    yield Page(f"An agent with {len(chosen)} chosen skills", chooser, f'value="{chosen[-1]}" checked')
    yield Page("An agent's own skills", f"{agent}/skills", "No skills of its own")
    yield Page("An agent's versions", f"{chooser}/versions", "<h2>Version 1")
    yield Page("An agent's snippets", f"{agent}/connect", "The gateway")
    yield Page("The picker, a search", "picker", CHOICE, {"find": TASKS[0], "skill": chosen})
    yield Page("The picker, a search for one letter", "picker", CHOICE, {"find": "a"})
    yield Page("Run", "run", CHOICE)
    yield Page("Run, another agent's picker", f"run/skills?agent={chooser.partition('/')[2]}", CHOICE)


def run_pages(browser: Browser, ids: Samples) -> Iterator[Page]:
    skill, agent = urlencode({"skill": ids.popular_name}), f"agent={ids.agent}"
    yield Page("Runs", "runs", RUN_ROW)
    yield Page("Runs, a deep page", browser.deep("runs"), RUN_ROW)
    yield Page("Runs, text that all have", "runs?q=e", RUN_ROW)
    yield Page("Runs, text that none has", f"runs?q={NONSENSE}x", NO_RUN)
    yield Page("Runs, a status that none has", "runs?status=cancelled", NO_RUN)
    yield Page("Runs of an agent", f"runs?{agent}", RUN_ROW)
    yield Page("Runs of an agent that failed", f"runs?{agent}&status=failed", RUN_ROW)
    yield Page("Runs of an agent, a status that none has", f"runs?{agent}&status=cancelled", NO_RUN)
    yield Page("Runs of the most loaded skill", f"runs?{skill}", RUN_ROW)
    yield Page("Runs of that skill, text that none has", f"runs?{skill}&q={NONSENSE}x", NO_RUN)
    yield Page("Runs of a skill that none loaded", f"runs?skill={NOTES}", NO_RUN)
    yield Page("A trace", f"runs/{ids.run}", f"{ids.popular_name}, revision 1")
    yield Page("The longest trace", f"runs/{ids.longest_run}", "All Messages")
    for days in 7, 30, 90:
        yield Page(f"Usage, {days} days", f"usage?days={days}", "Most loaded")
    yield Page("Keys", "keys", "Revoke")
    yield Page("Sign in", "/sign-in", "<h1>Sign in")


def catalog_pages(ids: Samples, notes: Notes) -> Iterator[Page]:
    """Those that show the catalog, which an edit makes stale."""
    yield Page("A search", f"skills?q={NOTES}", notes.path)
    yield Page("The picker's search", "picker", NOTES, {"find": NOTES})
    yield Page("Run", "run", CHOICE)
    yield Page("New Agent", "agents/new", CHOICE)
    yield Page("An agent", f"agents/{ids.agent}", CHOICE)
    yield Page("An agent's versions", f"agents/{ids.agent}/versions", "<h2>Version 1")


def task_pages(ids: Samples, chosen: list[str], work: str, expected: str) -> Iterator[Page]:
    task: Form = {"task": TASKS[0], "scope": "all"}
    yield Page(f"{work}, an agent", "run", expected, {**task, "agent": ids.agent})
    yield Page(f"{work}, no agent", "run", expected, task)
    yield Page(f"{work}, chosen skills", "run", expected, {**task, "scope": "chosen", "skill": chosen})


def figure(work: str, times: list[float]) -> Figure:
    value, worst = f"{statistics.median(times):.1f} ms", max(times)
    note = f"median of {len(times)}; worst {worst:.1f} ms" if len(times) > 1 else "once"
    return Figure(work, value, f"under {TARGET_MILLISECONDS} ms", worst < TARGET_MILLISECONDS, note)


def measure(browser: Browser, page: Page, before: Callable[[], None] = lambda: None) -> list[float]:
    times = []
    for _ in range(REQUESTS):
        before()
        times.append(browser.milliseconds(page))
    return times


def pages(deployments: Deployments, runs: int) -> Iterator[Figure]:
    # One of its own, so that no other row meets these runs and edits.
    deployment = Deployment(deployments.racks.launcher, deployments.racks.whole)
    history.make(deployment, runs)
    ids = samples(deployment)
    chosen = [deployment.ids[name] for name in history.by_popularity(deployment)[:100]]
    first = Page("", "skills?q=a", SKILL_ROW)
    with deployment.serve(Script()) as server, sign_in(deployment, server) as browser:
        work = f"The first search after a start, with {deployment} skills and {runs:,} runs"
        yield figure(work, [browser.milliseconds(first)])
        yield Figure("Until searches are ranked", f"{browser.wait_for_index():.1f} s", "", True, "once")
        notes = Notes(browser)
        notes.create()
        chooser = browser.save("agents/new", {"name": "chooser", "skill": chosen})
        for page in catalog_pages(ids, notes):
            yield figure(f"{page.work}, right after an edit", measure(browser, page, notes.edit))
        for page in (
            *skill_pages(browser, ids, notes),
            *agent_pages(ids, chooser, chosen),
            *run_pages(browser, ids),
        ):
            yield figure(page.work, measure(browser, page))
        # A run is no page: it waits for the catalog, and for the model.
        for page in task_pages(ids, chosen, "A whole run", "Completed"):
            yield replace(figure(page.work, measure(browser, page)), target="")
    with deployment.serve(Script(), has_model=False) as server, sign_in(deployment, server) as browser:
        # The cost of a start has its own figure.
        browser.wait_for_index()
        for page in task_pages(ids, chosen, "A run with no model", "What a model would be sent"):
            yield figure(page.work, measure(browser, page))
