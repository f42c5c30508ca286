"""What every real-client test needs: the binary on an empty machine, skills, and a server."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from browser import Tab, chromium
from installing import Project
from rack import FILES
from scripted_model import ScriptedModel
from servers import PROVIDER_KEY, Disk, Postgres, Replica, Server, Sqlite


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def binary():
    return str(Path(os.environ["SKILLRACK"]).resolve(strict=True))


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def environment(home):
    """Keeps the developer's skills, settings, keys and keychain from every program under test."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "DO_NOT_TRACK": "1",
        "DISABLE_TELEMETRY": "1",
        "MCP_INSPECTOR_SECRET_STORE": "memory",
        "NO_COLOR": "1",
    }


@pytest.fixture
def skills(tmp_path):
    folder = tmp_path / "skills"
    for path, content in FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


@pytest.fixture
def run(environment, home):
    """Runs a program that must succeed, and returns what it printed."""

    def run(*command):
        done = subprocess.run(
            command, env=environment, cwd=home, capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def new_project(binary, environment, tmp_path_factory):
    return lambda: Project(binary, environment, tmp_path_factory.mktemp("machine"))


@pytest.fixture
def project(new_project):
    """An empty folder to install skills into."""
    return new_project()


@pytest.fixture
def start(environment, home, tmp_path_factory):
    """Runs a server until the test ends, and returns the URL that it announces on stderr."""

    def stop(server):
        survived = server.process.poll() is None
        server.kill()
        print(server.log.read_text())
        assert survived, "The server ended by itself"

    def start(*command):
        server = Server(command, environment, home, tmp_path_factory.mktemp("server") / "stderr")
        servers.callback(stop, server)
        return server.start(r" at (http://\S+)\n")

    with ExitStack() as servers:
        yield start


@pytest.fixture
def serve(start, binary):
    """Starts a subcommand on a free port, and returns its URL."""
    return lambda *arguments: start(binary, *arguments, "--listen", "127.0.0.1:0")


@pytest.fixture
def mcp_url(serve, skills):
    return serve("mcp", "--skills", skills)


@pytest.fixture
def model(environment):
    """A scripted model, which every program started afterwards reaches as `openai/test`."""
    with ScriptedModel.running() as model:
        environment["OPENAI_BASE_URL"] = model.base_url
        yield model


@pytest.fixture
def disk(request):
    """Where the database lives. A test that gives it a size as a parameter gets a disk of its own."""
    # PostgreSQL may run as another user, who cannot enter pytest's folders.
    with TemporaryDirectory() as folder, Disk(folder).limited(getattr(request, "param", None)) as disk:
        yield disk


@pytest.fixture
def database(request, disk):
    """An empty database: SQLite, unless the test gives another kind as a parameter."""
    database = getattr(request, "param", Sqlite)(disk)
    database.start()
    yield database
    database.stop()


@pytest.fixture
def key(run, binary, disk, database):
    return run(*disk.enter, binary, "key", "create", "--role", "admin", "--database", database.url).strip()


@pytest.fixture
def secrets(model, database):
    """What no response and no log may hold."""
    address = model.base_url.split("/")[2]
    return [PROVIDER_KEY, address, *([database.password] if isinstance(database, Postgres) else [])]


@pytest.fixture
def replicate(binary, disk, database, key, secrets, environment, home, tmp_path_factory):
    """Starts one more `skillrack serve` on the database. Its log is searched for secrets at the end."""
    environment["OPENAI_API_KEY"] = PROVIDER_KEY
    command = [*disk.enter, binary, "serve", "--listen", "127.0.0.1:0", "--database", database.url]
    replicas = []

    def replicate(options=("--model", "openai/test")):
        log = tmp_path_factory.mktemp("server") / "stderr"
        replicas.append(Replica(key, [*command, *options], environment, home, log))
        replicas[-1].start()
        return replicas[-1]

    yield replicate
    for replica in replicas:
        replica.kill()
    log = "".join(replica.log.read_text() for replica in replicas)
    print(log[-5000:])
    assert [secret for secret in secrets if secret in log] == []


@pytest.fixture
def service(replicate):
    return replicate()


@pytest.fixture
def agent(service, run, binary, skills, key, environment):
    """The id of the agent `clerk`, which sees the project's one skill, `pdf-forms`."""
    environment["SKILLRACK_API_KEY"] = key
    run(binary, "push", skills / "pdf-forms", "--server", service.url)
    return service.call("POST", "/agents", json={"name": "clerk", "skills": {"all": True}})["id"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    # One for each module, since Playwright's event loop would keep asynchronous tests from starting.
    with chromium(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a URL with no cookies. Whatever was wrong with a page fails the test at its end."""
    tabs = []

    def visit(url):
        tabs.append(Tab(browser.new_context(), url))
        return tabs[-1]

    yield visit
    for tab in tabs:
        tab.page.context.close()
    faults = dict.fromkeys(fault for tab in tabs for fault in tab.faults)
    assert not faults, "\n".join(faults)


@pytest.fixture
def tab(service, visit):
    """The web app, signed in by the link that the server printed."""
    return visit(service.sign_in_link())
