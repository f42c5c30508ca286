#!/usr/bin/env python3
"""Print an incident's UTC timeline and response times as Markdown."""

import argparse
import sys
from datetime import timedelta
from pathlib import Path

from incident_events import MILESTONES, Event, read_events


def format_duration(duration: timedelta) -> str:
    """Format a duration as, for example, "1h 19m"."""
    minutes, seconds = divmod(int(duration.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "m"), (seconds, "s"))
    return " ".join(f"{count}{unit}" for count, unit in parts if count) or "0s"


def render(events: list[Event]) -> str:
    """Render validated events as two sections of a postmortem."""
    lines = ["## Timeline", "", "| Time (UTC) | Kind | Event |", "| --- | --- | --- |"]
    for event in events:
        summary = " ".join(event.summary.split()).replace("|", r"\|")
        lines.append(f"| {event.time:%Y-%m-%d %H:%M:%S} | {event.kind} | {summary} |")

    lines += ["", "## Response times", ""]
    times = {event.kind: event.time for event in events}
    for kind in MILESTONES[1:]:
        if kind in times:
            elapsed = format_duration(times[kind] - times["started"])
            lines.append(f"- {kind.capitalize()}: {elapsed} after the start")
        else:
            lines.append(f"- {kind.capitalize()}: not recorded")
    return "\n".join(lines)


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="CSV with columns time,kind,summary")
    path: Path = parser.parse_args().events
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            events = read_events(file)
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")
    except ValueError as error:
        sys.exit(f"{path}: {error}")
    print(render(events))


if __name__ == "__main__":
    main()
