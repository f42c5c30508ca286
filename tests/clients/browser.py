"""The web app in headless Chromium, used as a person would, with every page audited on the way."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import expect, sync_playwright
from rack import archive

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
PATIENCE_MS = 10_000

# Each kind of element on show, with its parent's kind.
PARTS = """() => {
  const kind = (element) => `${element.tagName}.${element.classList}`;
  const shown = [...document.querySelectorAll("body *")].filter((element) => element.checkVisibility());
  return shown.map((element) => `${kind(element.parentElement)} ${kind(element)}`);
}"""
VIOLATIONS = """async (options) => {
  for (const change of document.getAnimations()) if (change instanceof CSSTransition) change.finish();
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"], preload: false });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes: [node] }) => `${id} at ${node.target}: ${node.failureSummary}`);
}"""
# The default rules that depend on the theme.
COLOR_RULES = ["color-contrast", "link-in-text-block"]
HAS_LIVE_MARKUP = "!!document.querySelector('[data-injected], [href^=javascript i], img:not(.brand img)')"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"

# The parts seen on each route. axe is slow, so it skips a page that has no new one.
AUDITED = {}


@contextmanager
def chromium(home):
    program = shutil.which("chromium")
    assert program, "There is no `chromium` on PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
        yield playwright.chromium.launch(executable_path=program, args=FLAGS, env=environment)


def route(url):
    """A URL's path within its project, without ids."""
    return re.sub(r"/([a-z]+_\w+|\d+)", "/…", re.sub(r"^/p/[^/]+", "", urlsplit(url).path))


class Tab:
    def __init__(self, context, url):
        self.origin, self.faults, self.expected_error = urljoin(url, "/"), [], None
        context.set_default_timeout(PATIENCE_MS)
        self.page = page = context.new_page()
        page.set_viewport_size(WIDE)
        page.on("console", self.on_console)
        page.on("pageerror", lambda error: self.fault(f"uncaught {error}"))
        page.on("request", lambda it: it.url.startswith(self.origin) or self.fault(f"asked for {it.url}"))
        page.on("dialog", self.on_dialog)
        self.main = page.locator("main")
        self.scope = page.locator("dialog[open], body:not(:has(dialog[open]))")
        self.alert = page.get_by_role("alert")
        self.rows = page.locator("main tbody td.main > :first-child")
        self.open(url)

    def fault(self, text):
        self.faults.append(f"{route(self.page.url)}: {text}")

    def on_console(self, message):
        if message.type == "error" and not (self.expected_error and self.expected_error in message.text):
            self.fault(f"console: {message.text}")

    def on_dialog(self, dialog):
        self.fault(f"{dialog.type} dialog: {dialog.message}")
        dialog.accept()

    @contextmanager
    def expecting(self, error):
        """Allows the console error that Chromium itself logs for a request that fails."""
        self.expected_error = str(error)
        yield
        self.expected_error = None

    def audit(self):
        """Notes live markup, serious axe violations in either theme, and overflow on a phone."""
        page = self.page
        if page.evaluate(HAS_LIVE_MARKUP):
            self.fault("markup from a field is live")
        parts, seen = set(page.evaluate(PARTS)), AUDITED.setdefault(route(page.url), set())
        if not parts <= seen:
            seen |= parts
            if page.evaluate("typeof axe === 'undefined'"):
                # Unlike a script element, this needs no exception from the content security policy.
                page.evaluate(Path(os.environ["AXE_SCRIPT"]).read_text() + ";null")
            for scheme, options in [("dark", {"runOnly": COLOR_RULES}), ("light", {})]:
                page.emulate_media(color_scheme=scheme)
                for violation in page.evaluate(VIOLATIONS, options):
                    self.fault(f"{scheme}: {violation}")
        page.set_viewport_size(PHONE)
        if overflow := page.evaluate(OVERFLOW):
            self.fault(f"{overflow} px too wide for a phone")
        page.set_viewport_size(WIDE)

    def open(self, address):
        """Goes to a URL, or to an address within the project."""
        response = self.page.goto(urljoin(self.page.evaluate("document.baseURI"), address))
        self.audit()
        return response

    def control(self, name):
        """The first link, button or summary of that name, in the open dialog if there is one."""
        scope = self.scope
        link, button = (scope.get_by_role(role, name=name, exact=True) for role in ["link", "button"])
        return link.or_(button).or_(scope.locator("summary").filter(has_text=name)).first

    def press(self, *names):
        for name in names:
            self.control(name).click()

    @contextmanager
    def leaving(self):
        with self.page.expect_navigation():
            yield
        self.audit()

    def follow(self, *names):
        """Presses controls that each lead to another page."""
        for name in names:
            with self.leaving():
                self.press(name)

    def ask(self, *names):
        """Presses controls that together open a dialog."""
        self.press(*names)
        expect(self.page.get_by_role("dialog")).to_be_visible()
        self.audit()

    def field(self, label):
        return self.scope.get_by_role("textbox", name=label, exact=True)

    def fill(self, **fields):
        for label, text in fields.items():
            self.field(label).fill(text)

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).select_option(label=option)

    def box(self, name):
        return self.scope.get_by_role("checkbox", name=name)

    def shows(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text, use_inner_text=True)

    def refuses(self, name, reason):
        self.press(name)
        expect(self.alert).to_contain_text(reason)
        self.audit()

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value

    def upload(self, kind, files):
        file = {"name": f"skill.{kind}", "mimeType": "application/octet-stream"}
        self.page.get_by_label("Drop a zip").set_input_files(file | {"buffer": archive(kind, files)})

    def create_skill(self, name, description="Use when testing.", instructions="Be brief."):
        self.follow("New Skill")
        self.fill(Name=name, Description=description, Instructions=instructions)
        self.follow("Create")

    def add_file(self, path, content):
        self.follow("Add a file")
        self.fill(Path=path, Content=content)
        self.follow("Save")

    def create_agent(self, name, instructions=""):
        self.open("agents/new")
        self.fill(Name=name, Instructions=instructions)
        self.follow("Create")

    def create_key(self, name, role):
        self.open("keys")
        self.fill(Name=name)
        self.page.get_by_role("combobox", name="Role").select_option(role)
        self.press("Create key")
        secret = self.page.locator("#keys pre").inner_text()
        self.audit()
        return secret

    def create_project(self, name):
        self.ask("Project", "New project…")
        self.field("Project name").fill(name)
        self.follow("Create project")

    def sign_in(self, key):
        self.page.get_by_label("Key").fill(key)
        self.follow("Sign in")

    def start(self, task):
        self.fill(Task=task)
        self.main.get_by_role("button", name="Run", exact=True).click()

    def run(self, task):
        self.start(task)
        expect(self.control("View the trace")).to_be_visible()
        self.audit()
