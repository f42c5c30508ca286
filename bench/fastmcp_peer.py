"""Runs in FastMCP's environment: `serve FOLDER` over stdio, or print the skills that are `accepted`."""

import sys
from contextlib import suppress
from pathlib import Path

from fastmcp import FastMCP
from fastmcp.skills import Skill
from fastmcp.skills.provider import SkillsDirectoryProvider


def serve(folder: Path) -> None:
    server = FastMCP("skills")
    server.add_provider(SkillsDirectoryProvider(folder))
    server.run(show_banner=False)


def accepted(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(OSError, ValueError):
            if Skill.from_directory(path).name == path.name:
                print(path.name)


if __name__ == "__main__":
    {"serve": serve, "accepted": accepted}[sys.argv[1]](Path(sys.argv[2]))
