"""What the service returns. Each `repr` keeps to the fields that tell one result from another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class SkillFile:
    """One file of a revision."""

    path: str
    size_bytes: int
    executable: bool
    digest: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Skill:
    """A hosted skill, at one of its revisions."""

    id: str
    name: str
    revision: int
    description: str = field(repr=False)
    agent_id: str | None = field(repr=False)
    """The agent that it belongs to, or `None` if it is the project's."""
    tags: list[str] = field(repr=False)
    metadata: dict[str, str] = field(default_factory=dict, repr=False)
    archived: bool = field(repr=False)
    digest: str = field(repr=False)
    body_tokens: int = field(repr=False)
    created_at: datetime = field(repr=False)
    updated_at: datetime = field(repr=False)
    revision_created_at: datetime = field(repr=False)
    files: list[SkillFile] | None = field(default=None, repr=False)
    """Lists leave them out."""
    left_out: list[str] = field(default_factory=list, repr=False)
    """After an upload, what the archive held that is no part of a skill."""


@dataclass(frozen=True, kw_only=True)
class Match:
    """A skill that a search found."""

    id: str
    name: str
    description: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Why one part of a request failed."""

    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class CopyResult:
    """What became of one copy."""

    agent_id: str
    status: Literal["created", "failed"]
    skill: Skill | None = None
    error: Problem | None = None


@dataclass(frozen=True, kw_only=True)
class PushResult:
    """What became of one pushed skill. One that did not load has its path as its name."""

    name: str
    status: Literal["created", "updated", "unchanged", "conflict", "failed"]
    message: str | None = None


@dataclass(frozen=True, kw_only=True)
class Purge:
    """What purging a revision did."""

    redacted_runs: int
    kept_files: dict[str, list[int]]
    """Its files that other revisions still hold, each with their numbers."""


@dataclass(frozen=True)
class NamedSkill:
    """A project skill by its id or name, which follows the latest revision unless it is given one."""

    skill: str
    revision: int | None = None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which project skills an agent sees: any that one of these parts selects."""

    all: bool = False
    tags: Sequence[str] = field(default_factory=list)
    named: Sequence[NamedSkill] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Agent:
    """A hosted agent, at one of its versions."""

    id: str
    name: str
    version: int
    status: Literal["active", "disabled"]
    model: str | None = field(repr=False)
    provider_id: str | None = field(repr=False)
    instructions: str = field(repr=False)
    tools: list[str] = field(repr=False)
    skills: Selection = field(repr=False)
    user_id: str = field(repr=False)
    metadata: dict[str, Any] = field(repr=False)
    created_at: datetime = field(repr=False)
    updated_at: datetime = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class SkillUse:
    """A revision that a run showed or loaded, under the name that it had then."""

    id: str
    name: str
    revision: int


@dataclass(frozen=True, kw_only=True)
class Run:
    """One request's work."""

    id: str
    agent_id: str
    status: Literal["completed", "failed", "cancelled"]
    agent_version: int = field(repr=False)
    model: str = field(repr=False)
    error: str | None = field(repr=False)
    input_tokens: int = field(repr=False)
    output_tokens: int = field(repr=False)
    skills_shown: list[SkillUse] = field(repr=False)
    skills_loaded: list[SkillUse] = field(repr=False)
    metadata: dict[str, Any] = field(repr=False)
    created_at: datetime = field(repr=False)
    finished_at: datetime = field(repr=False)
    messages: list[dict[str, Any]] | None = field(default=None, repr=False)
    """Lists leave them out."""


@dataclass(frozen=True, kw_only=True)
class Completion:
    """An agent's whole answer."""

    text: str
    run_id: str

    def __str__(self) -> str:
        return self.text
