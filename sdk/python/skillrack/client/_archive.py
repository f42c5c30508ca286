"""Turns what is given to an upload into an archive."""

from __future__ import annotations

import io
import os
import stat
import zipfile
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
    # The engine lists the files, so what is no part of a skill never leaves this machine.
    skill = _native.Skill.load(path)
    folder = Path(os.path.abspath(path if path.is_dir() else path.parent))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted({SKILL_FILE, *skill.files()}):
            # The folder names a skill that gives no name. Entries keep the default date, so that a
            # retry under one idempotency key sends the same bytes.
            entry = zipfile.ZipInfo(f"{folder.name}/{name}")
            # On disk, the skill's own file may be named in any case.
            on_disk = skill.path if name == SKILL_FILE and skill.path else folder / name
            is_executable = on_disk.stat().st_mode & stat.S_IXUSR
            entry.create_system = 3  # Unix, for the mode to count.
            entry.external_attr = (stat.S_IFREG | (0o755 if is_executable else 0o644)) << 16
            archive.writestr(entry, skill.read_bytes(name), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
