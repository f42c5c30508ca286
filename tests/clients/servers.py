"""The processes that tests run against: servers, their databases, and the disks that hold those."""

import os
import re
import subprocess
import time
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from openai import OpenAI
from rack import archive

PROVIDER_KEY = "sk-for-the-server-alone"


def eventually(attempt, failure):
    """Repeats an attempt until it gives something, and returns that."""
    deadline = time.monotonic() + 30
    while not (result := attempt()):
        assert time.monotonic() < deadline, failure
        time.sleep(0.01)
    return result


class Server:
    """A program that announces its URL on stderr."""

    def __init__(self, command, environment, folder, log):
        self.command, self.environment, self.folder, self.log = command, environment, folder, log
        self.output = log.with_name("stdout")

    def start(self, announcement):
        # A file, because a pipe that nobody reads would stall a talkative server.
        with self.log.open("ab") as stderr, self.output.open("wb") as stdout:
            earlier = stderr.tell()
            self.process = subprocess.Popen(
                self.command, env=self.environment, cwd=self.folder, stdout=stdout, stderr=stderr
            )

        def announced():
            assert self.process.poll() is None, "The server ended before it announced a URL"
            return re.search(announcement, self.log.read_bytes()[earlier:].decode(errors="replace"))

        return eventually(announced, "The server announced no URL")[1]

    def kill(self):
        self.process.kill()
        self.process.wait()


class Replica(Server):
    """A `skillrack serve`, and clients for it. A skill here is one of the project's."""

    def __init__(self, key, *server):
        super().__init__(*server)
        self.key = key
        self.http = httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False)

    def start(self):
        self.url = super().start(r'"url":"(http://[^"]+)"')
        self.http.base_url = self.url

    def sign_in_link(self):
        printed = eventually(lambda: re.search(r"(http://\S+)\n", self.output.read_text()), "No link came")
        return printed[1]

    def openai(self):
        return OpenAI(api_key=self.key, base_url=f"{self.url}/v1", max_retries=0, timeout=60)

    def request(self, method, path, **options):
        return self.http.request(method, f"/v1{path}", **options)

    def call(self, method, path, **options):
        return accepted(self.request(method, path, **options)).json()

    def upload(self, files):
        return self.request(
            "POST", "/skills/upload", data={"type": "tar"}, files={"file": archive("tar", files)}
        )

    def put(self, skill_id, path, content):
        return self.request("PUT", f"/skills/{skill_id}/files", params={"path": path}, content=content)

    def skills(self):
        """Every skill's id, by name."""
        page = self.call("GET", "/skills")
        listed = page["data"]
        while page["nextCursor"]:
            page = self.call("GET", "/skills", params={"cursor": page["nextCursor"]})
            listed += page["data"]
        return {skill["name"]: skill["id"] for skill in listed}

    def files(self, skill_id):
        """A skill's files, each checked against its digest."""
        files = {}
        for file in self.call("GET", f"/skills/{skill_id}")["files"]:
            response = self.request("GET", f"/skills/{skill_id}/files", params={"path": file["path"]})
            files[file["path"]] = accepted(response).content
            assert file["digest"] == f"sha256:{sha256(response.content).hexdigest()}"
        return files


def accepted(response):
    assert response.is_success, f"{response.request.url}: {response.status_code} {response.text}"
    return response


def refusal(response):
    assert response.is_error, response.text
    return response.status_code, response.json()["error"]["code"]


class Disk:
    """A folder, and what a command must begin with to see it."""

    def __init__(self, folder):
        self.folder = folder
        self.enter = []

    def run(self, *command, check=True):
        return subprocess.run([*self.enter, *command], stdout=subprocess.PIPE, text=True, check=check)

    @contextmanager
    def limited(self, size):
        """Mounts a tmpfs of that size, if any, in a private namespace that ends with its processes."""
        self.size = size
        if not size:
            yield self
            return
        is_root = os.geteuid() == 0
        unshare = ["unshare", "--mount", *([] if is_root else ["--map-current-user", "--keep-caps"])]
        script = f'mount -t tmpfs -o size={size} tmpfs "$0" && echo mounted && exec cat'
        command = [*unshare, "sh", "-c", script, self.folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            assert holder.stdout.readline(), "A small disk needs root, or user namespaces"
            self.enter = ["nsenter", "--target", str(holder.pid), "--mount"]
            self.enter += [] if is_root else ["--user", "--preserve-credentials"]
            yield self

    @contextmanager
    def full(self):
        ballast = f"{self.folder}/ballast"
        filled = self.run("dd", "if=/dev/zero", f"of={ballast}", f"bs={self.size}", "count=1", check=False)
        assert filled.returncode != 0, "The disk did not fill up"
        yield
        self.run("rm", ballast)


class Sqlite:
    def __init__(self, disk):
        self.url = f"sqlite://{disk.folder}/skillrack.db"

    def start(self):
        pass

    def stop(self):
        pass


class Postgres:
    SCRIPT = Path(__file__).resolve().parents[2] / ".ci/postgres.sh"

    def __init__(self, disk):
        self.disk = disk

    def start(self):
        self.url = self.disk.run(self.SCRIPT, "start", self.disk.folder).stdout.strip()
        self.password = urlsplit(self.url).password

    def stop(self):
        self.disk.run(self.SCRIPT, "stop", self.disk.folder)
