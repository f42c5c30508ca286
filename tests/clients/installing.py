"""A project to install skills into, and a web site to install them from."""

import json
import os
import subprocess
import tomllib
from base64 import b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

INDEX = "/.well-known/agent-skills/index.json"
SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


class Project:
    """A folder on a machine of its own: it shares no home folder, and so no cache."""

    def __init__(self, binary, environment, folder):
        self.binary, self.root, self.home = binary, folder / "project", folder / "home"
        self.root.mkdir()
        self.home.mkdir()
        self.variables = environment | {"HOME": str(self.home)}
        self.lock_file = self.root / "skillrack.lock"

    def run(self, *command, status=0):
        """Returns all that a program printed."""
        done = subprocess.run(
            command,
            env=self.variables,
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def skillrack(self, *arguments, status=0):
        return self.run(self.binary, *arguments, status=status)

    def offered(self, source):
        return [
            skill["name"] for skill in json.loads(self.skillrack("add", source, "-l", "--json"))["skills"]
        ]

    def folder(self, name):
        return self.root / ".agents/skills" / name

    def files(self, name):
        return files_in(self.folder(name))

    def locked(self):
        return tomllib.loads(self.lock_file.read_text())["skills"]

    def is_empty(self):
        return os.listdir(self.root) == []


class Site(ThreadingHTTPServer):
    """Serves `files` by path, and notes each request's `Authorization`."""

    @classmethod
    @contextmanager
    def running(cls):
        with cls(("127.0.0.1", 0), Handler) as site:
            site.url = f"http://127.0.0.1:{site.server_port}"
            site.files, site.authorizations = {}, []
            site.login = site.challenge = None
            Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
            yield site
            site.shutdown()

    def publish(self, artifacts, schema=SCHEMA):
        """A 0.2.0 index of files that are named after their skills."""
        entries = [
            {
                "name": file.split(".")[0],
                "type": "skill-md" if file.endswith(".md") else "archive",
                "description": "A skill.",
                "url": f"/files/{file}",
                "digest": f"sha256:{sha256(content).hexdigest()}",
            }
            for file, content in artifacts.items()
        ]
        self.files |= {f"/files/{file}": content for file, content in artifacts.items()}
        self.files[INDEX] = json.dumps({"$schema": schema, "skills": entries}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, authorization = self.server, self.headers["Authorization"]
        site.authorizations.append(authorization)
        body = site.files.get(self.path)
        if site.challenge or (site.login and authorization != f"Basic {b64encode(site.login).decode()}"):
            body = None
            self.send_response(401)
            self.send_header("WWW-Authenticate", site.challenge or "Basic")
        else:
            self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass
