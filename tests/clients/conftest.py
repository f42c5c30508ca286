"""What every real-client test needs: the binary on an empty machine, skills, and a server."""

import os
import re
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from rack import FILES
from scripted_model import ScriptedModel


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
def start(environment, home, tmp_path_factory):
    """Runs a server until the test ends, and returns the URL that it announces on stderr."""

    def stop(server, log):
        survived = server.poll() is None
        server.kill()
        server.wait()
        print(log.read_text())
        assert survived, "The server ended by itself"

    def start(*command):
        # A file, because a pipe that nobody reads would stall a talkative server.
        log = tmp_path_factory.mktemp("server") / "stderr"
        with log.open("wb") as stderr:
            server = subprocess.Popen(command, env=environment, cwd=home, stderr=stderr)
        servers.callback(stop, server, log)
        deadline = time.monotonic() + 30
        while not (announced := re.search(r" at (http://\S+)\n", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, "The server announced no URL"
            time.sleep(0.01)
        return announced[1]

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
