"""Turns what is given to an upload into an archive."""

from __future__ import annotations

import os
from pathlib import Path

from .. import _native
from .._paths import StrPath, existing

SKILL_FILE = "SKILL.md"

Source = StrPath | bytes


def archive_of(source: Source) -> bytes:
    if isinstance(source, bytes):
        return source
    path = existing(source)
    is_skill = path.is_dir() or path.name.lower() == SKILL_FILE.lower()
    return _pack(path) if is_skill else path.read_bytes()


def _pack(path: Path) -> bytes:
    # The engine packs, so what is no part of a skill never leaves this machine, and a retry under
    # one idempotency key sends the same bytes. The folder names a skill that gives no name.
    folder = Path(os.path.abspath(path if path.is_dir() else path.parent))
    return _native.Skill.load(path).zip(folder.name)
