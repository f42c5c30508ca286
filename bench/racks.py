"""The folders of skills that the rows work on, each made when first needed."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.connection import connect
from bench.launcher import Launcher, TrialError
from bench.programs import FASTMCP, SKILLRACK


@dataclass(frozen=True)
class Rack:
    folder: Path
    names: list[str]

    def __str__(self) -> str:
        return f"{len(self.names):,}"


@dataclass
class Racks:
    source: Path
    launcher: Launcher

    @cached_property
    def whole(self) -> Rack:
        names = [file.parent.name for file in self.source.glob("*/*") if file.name.lower() == "skill.md"]
        if not names:
            raise TrialError(f"`{self.source}` holds no skill folders")
        # In hash order, any prefix is a fair sample and always the same one.
        return Rack(self.source, sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest()))

    @cached_property
    def detached(self) -> Rack:
        return self._copy("detached", self.whole.names)

    @cached_property
    def twenty(self) -> Rack:
        return self.sample(20)

    @cached_property
    def thousand(self) -> Rack:
        """Only skills that both servers offer as resources; one invalid skill keeps FastMCP from starting."""
        _, output = self.launcher.run([*FASTMCP, "accepted", self.source])
        accepted = self._in_our_extension().intersection(output.splitlines())
        if not accepted:
            raise TrialError("No skill is valid for both servers")
        return self._copy("thousand", [name for name in self.whole.names if name in accepted][:1000])

    def sample(self, size: int) -> Rack:
        return self._copy(f"sample-{size}", self.whole.names[:size])

    def project(self, rack: Rack) -> Path:
        """A working directory that has the rack as its skills, for a peer that takes no folder."""
        project = self.launcher.scratch / f"project-{len(rack.names)}"
        if not project.exists():
            (project / ".claude").mkdir(parents=True)
            (project / ".claude/skills").symlink_to(rack.folder)
        return project

    def _in_our_extension(self) -> set[str]:
        with connect(self.launcher, [SKILLRACK, "mcp", "--skills", self.source]) as connection:
            pages = [connection.request("skills/list", {})]
            while cursor := pages[-1].get("nextCursor"):
                pages.append(connection.request("skills/list", {"cursor": cursor}))
        return {skill["frontmatter"]["name"] for page in pages for skill in page["skills"]}

    def _copy(self, label: str, names: list[str]) -> Rack:
        folder = self.launcher.scratch / label
        for name in names:
            shutil.copytree(self.source / name, folder / name)
        return Rack(folder, names)
