"""Paths as people write them."""

import os
from pathlib import Path
from typing import TypeAlias

from .errors import SkillError

StrPath: TypeAlias = str | os.PathLike[str]


def expand(path: StrPath) -> Path:
    """Absolute, so that a later `chdir` cannot move a skill whose files are yet to be read."""
    return Path(os.path.expanduser(path)).absolute()


def existing(path: StrPath) -> Path:
    expanded = expand(path)
    if not expanded.exists():
        raise SkillError(f"`{expanded}` does not exist", path=expanded, cause="It does not exist")
    return expanded


def cache_folder() -> Path | None:
    """Where the command line keeps its search indexes too."""
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.cache")
    return Path(base, "skillrack") if os.path.isabs(base) else None
