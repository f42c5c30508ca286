"""The service's client, and what it returns."""

from ._agents import Agents
from ._client import Client
from ._completions import Completions, CompletionStream
from ._models import (
    Agent,
    Completion,
    CopyResult,
    Match,
    NamedSkill,
    Problem,
    Purge,
    PushResult,
    Run,
    Selection,
    Skill,
    SkillFile,
    SkillUse,
)
from ._pages import Page, Pages
from ._runs import Runs
from ._skills import ProjectSkills, Skills

__all__ = [
    "Agent",
    "Agents",
    "Client",
    "Completion",
    "CompletionStream",
    "Completions",
    "CopyResult",
    "Match",
    "NamedSkill",
    "Page",
    "Pages",
    "Problem",
    "ProjectSkills",
    "Purge",
    "PushResult",
    "Run",
    "Runs",
    "Selection",
    "Skill",
    "SkillFile",
    "SkillUse",
    "Skills",
]
