"""Trials that time a whole command."""

import re
from dataclasses import replace
from pathlib import Path

from bench.launcher import Command, Launcher, TrialError
from bench.measure import Trial
from bench.racks import Rack


def naming(command: Command, rack: Rack, at_least: int | None = None, cwd: Path | None = None) -> Trial:
    """A command whose output must name skills of the rack: by default, nearly all."""
    # Programs differ on broken skills, and on a name that is not the folder's.
    expected = at_least or max(1, len(rack.names) * 9 // 10)

    def trial(launcher: Launcher) -> float:
        seconds, output = launcher.run(command, cwd)
        named = len(set(re.split(r"[\s/]+", output)).intersection(rack.names))
        if named < expected:
            raise TrialError(f"`{command[0]}` named {named} skills, not at least {expected}")
        return seconds

    return trial


def checking(command: Command, rack: Rack) -> Trial:
    """A checker, which names only the skills that it finds fault with, and may then exit with 1."""
    trial = naming(command, rack, at_least=max(1, len(rack.names) // 10))
    return lambda launcher: trial(replace(launcher, statuses=(0, 1)))
