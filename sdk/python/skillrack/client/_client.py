from __future__ import annotations

import os
from urllib.parse import urlsplit

from .. import _native
from ..catalog import Catalog
from ..errors import ConfigurationError
from ._agents import Agents
from ._completions import Completions
from ._models import Agent
from ._route import Route, identify
from ._runs import Runs
from ._skills import ProjectSkills

DEFAULT_URL = "http://127.0.0.1:8750"


class Client:
    """One project of a `skillrack serve`. Threads may share it.

    `url` defaults to `SKILLRACK_SERVER`, then to a server on this machine, and `api_key` to
    `SKILLRACK_API_KEY`. A refusal raises `APIError`, and a failed connection `TransportError`.
    """

    def __init__(self, url: str | None = None, api_key: str | None = None) -> None:
        if url is None:
            url = os.environ.get("SKILLRACK_SERVER") or DEFAULT_URL
        if api_key is None:
            api_key = os.environ.get("SKILLRACK_API_KEY")
        if not api_key:
            raise ConfigurationError(
                "There is no API key. Pass `api_key` or set `SKILLRACK_API_KEY`; "
                "`skillrack key create` makes one."
            )
        self._connection = _native.Connection(url, api_key)
        # A URL may hold a password.
        address = urlsplit(url)
        self._shown_url = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()

        root = Route(self._connection)
        self.skills = ProjectSkills(root / "skills")
        self.agents = Agents(root / "agents")
        self.completions = Completions(root / "agents")
        self.runs = Runs(root / "runs")

    def catalog(self, agent: str | Agent | None = None) -> Catalog:
        """A snapshot of what an agent sees, given its id or name, or else of the project's skills.

        Bodies and files are fetched when they are asked for, so search knows the frontmatter alone.
        """
        return Catalog._wrap(self._connection.catalog(None if agent is None else identify(agent)))

    def __repr__(self) -> str:
        return f"Client({self._shown_url!r})"
