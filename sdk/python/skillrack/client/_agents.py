from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypedDict

from ._models import Agent, Selection
from ._pages import Pages
from ._route import Route
from ._skills import Skills

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Settings(TypedDict, total=False):
    instructions: str
    model: str | None
    provider_id: str | None
    tools: Sequence[str]
    skills: Selection
    user_id: str
    metadata: dict[str, Any]


class _Changes(_Settings, total=False):
    name: str


def _body(settings: Mapping[str, object]) -> dict[str, Any]:
    return {
        name: asdict(value) if isinstance(value, Selection) else value for name, value in settings.items()
    }


class Agents:
    """The project's agents.

    With `if_match`, a write fails with the status 412 unless that is still the agent's version.
    """

    def __init__(self, route: Route) -> None:
        self._route = route

    def list(self, *, user_id: str | None = None, page_size: int | None = None) -> Pages[Agent]:
        """Every agent, or those of one user."""
        return Pages(self._route.query(user_id=user_id), Agent, page_size)

    def get(self, agent: str | Agent, *, version: int | None = None) -> Agent:
        """An agent, as it is or as it was."""
        route = self._route / agent
        return (route if version is None else route / "versions" / version).send("GET").one(Agent)

    def create(self, name: str, **settings: Unpack[_Settings]) -> Agent:
        """Creates an agent, which sees no project skill unless `skills` selects some."""
        return self._route.send("POST", {"name": name, **_body(settings)}).one(Agent)

    def update(
        self, agent: str | Agent, *, if_match: int | None = None, **changes: Unpack[_Changes]
    ) -> Agent:
        """Changes the given settings, as a new version. `model=None` goes back to the server's."""
        return (self._route / agent).guarded(if_match).send("PUT", _body(changes)).one(Agent)

    def disable(self, agent: str | Agent, *, if_match: int | None = None) -> Agent:
        """Stops an agent from running."""
        return (self._route / agent / "disable").guarded(if_match).send("POST").one(Agent)

    def enable(self, agent: str | Agent, *, if_match: int | None = None) -> Agent:
        """Lets it run again."""
        return (self._route / agent / "enable").guarded(if_match).send("POST").one(Agent)

    def versions(self, agent: str | Agent, *, page_size: int | None = None) -> Pages[Agent]:
        """The agent as it was at each save."""
        return Pages(self._route / agent / "versions", Agent, page_size)

    def restore(self, agent: str | Agent, version: int, *, if_match: int | None = None) -> Agent:
        """Saves an earlier version as a new one. Skills keep their current content."""
        route = (self._route / agent / "versions" / version / "restore").guarded(if_match)
        return route.send("POST").one(Agent)

    def delete(self, agent: str | Agent, *, if_match: int | None = None) -> None:
        """Deletes an agent with its own skills."""
        (self._route / agent).guarded(if_match).send("DELETE").read()

    def skills(self, agent: str | Agent) -> Skills:
        """The agent's own skills."""
        return Skills(self._route / agent / "skills")
