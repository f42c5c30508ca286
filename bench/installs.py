"""Trials that install a rack from a local git repository."""

import shutil
from dataclasses import replace
from pathlib import Path

from bench.launcher import Command, Launcher, TrialError
from bench.measure import Trial
from bench.programs import SKILLRACK
from bench.racks import Rack

FOLDERS = [".agents/skills", ".claude/skills"]
EVERYTHING = ["--skill", "*", "--agent", "codex", "claude-code", "--yes"]


def repository(rack: Rack, launcher: Launcher) -> str:
    """The URL of a packed repository that has the rack as `skills/`."""
    folder = launcher.scratch / f"repository-{len(rack.names)}"
    if not folder.exists():
        shutil.copytree(rack.folder, folder / "skills")
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
        for step in "init", "add --all --force", "commit --message Skills", "gc":
            launcher.run([*git, *step.split()], folder)
    return folder.as_uri()


def new_machine(launcher: Launcher, label: str) -> tuple[Launcher, Path]:
    """An empty project, and a launcher whose home folder holds no cache."""
    folder = launcher.scratch / label
    if folder.exists():
        shutil.rmtree(folder)
    for name in "home", "project":
        (folder / name).mkdir(parents=True)
    return replace(launcher, variables={"HOME": str(folder / "home")}), folder / "project"


def expect_all(rack: Rack, folder: Path) -> None:
    found = sum(file.name.lower() == "skill.md" for skill in folder.glob("*") for file in skill.glob("*"))
    if found != len(rack.names):
        raise TrialError(f"`{folder}` has {found} skills, not {len(rack.names)}")


def cold(command: Command, rack: Rack, folders: list[str]) -> Trial:
    """A command that must fill those folders of an empty project with the rack."""

    def trial(launcher: Launcher) -> float:
        launcher, project = new_machine(launcher, "cold")
        seconds, _ = launcher.run(command, project)
        for folder in folders:
            expect_all(rack, project / folder)
        return seconds

    return trial


def idle_sync(rack: Rack, launcher: Launcher) -> tuple[Trial, Rack]:
    """A `sync` with nothing to do, and the skills as it finds them installed."""
    machine, project = new_machine(launcher, "installed")
    machine.run([SKILLRACK, "add", repository(rack, launcher), *EVERYTHING], project)
    expect_all(rack, project / FOLDERS[0])

    def trial(launcher: Launcher) -> float:
        seconds, changes = replace(launcher, variables=machine.variables).run([SKILLRACK, "sync"], project)
        if changes.strip():
            raise TrialError(f"`sync` had work to do:\n{changes}")
        return seconds

    return trial, Rack(project / FOLDERS[0], rack.names)
