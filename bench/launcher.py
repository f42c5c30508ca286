"""Starts every program under the same conditions: an empty home folder and no calls to its vendor."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

Command = Sequence[str | Path]

QUIET = {
    "AGNIX_TELEMETRY": "0",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_TELEMETRY_MODE": "off",
    "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_TELEMETRY": "false",
}


class TrialError(Exception):
    """A program failed or left work undone, so its time means nothing."""


@dataclass(frozen=True)
class Launcher:
    scratch: Path
    wrapper: Command = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    statuses: Sequence[int] = (0,)
    """The exit statuses that count as success."""
    log: str = "stderr"
    """The file in `scratch` for errors; programs that run at once need one each."""

    @contextmanager
    def start(
        self, command: Command, stdout: int | IO[bytes], cwd: Path | None = None
    ) -> Iterator[tuple[subprocess.Popen[bytes], float]]:
        """Yields the process and when it was started; then closes its input and waits for success."""
        home, log = self.scratch / "home", self.scratch / self.log
        home.mkdir(exist_ok=True)
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), **QUIET, **self.variables}
        with log.open("wb") as stderr:
            started = time.perf_counter()
            with subprocess.Popen(
                [*self.wrapper, *command],
                cwd=cwd or home,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
            ) as process:
                try:
                    yield process, started
                except TrialError as error:
                    raise TrialError(f"{error}\n{log.read_text()[-2000:]}") from error
        if process.returncode not in self.statuses:
            raise TrialError(f"`{command[0]}` exited with {process.returncode}\n{log.read_text()[-2000:]}")

    def run(self, command: Command, cwd: Path | None = None) -> tuple[float, str]:
        """Returns the seconds that a command took and what it printed."""
        # A file, because draining a pipe would time this program too.
        output = self.scratch / "stdout"
        with output.open("wb") as stdout, self.start(command, stdout, cwd) as (process, started):
            process.wait()
            seconds = time.perf_counter() - started
        return seconds, output.read_text(errors="replace")
