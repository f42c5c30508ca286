from __future__ import annotations

from typing import Literal

from ._models import Agent, Run
from ._pages import Pages
from ._route import Route, SkillOrId, identify


class Runs:
    """What the project's agents did."""

    def __init__(self, route: Route) -> None:
        self._route = route

    def list(
        self,
        *,
        agent: str | Agent | None = None,
        skill: SkillOrId | None = None,
        status: Literal["completed", "failed", "cancelled"] | None = None,
        page_size: int | None = None,
    ) -> Pages[Run]:
        """The runs that pass every filter. `skill` keeps those that loaded it."""
        route = self._route.query(
            agent_id=None if agent is None else identify(agent),
            skill_id=None if skill is None else identify(skill),
            status=status,
        )
        return Pages(route, Run, page_size)

    def get(self, run: str | Run) -> Run:
        """A run with its messages."""
        return (self._route / run).send("GET").one(Run)

    def delete(self, run: str | Run) -> None:
        """Deletes a run with its messages."""
        (self._route / run).send("DELETE").read()
