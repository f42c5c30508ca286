"""Read and validate the events of an incident."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

COLUMNS = ["time", "kind", "summary"]
MILESTONES = ("started", "detected", "mitigated", "resolved")
KINDS = (*MILESTONES, "note")


@dataclass(frozen=True)
class Event:
    """Something that happened, with its time in UTC."""

    time: datetime
    kind: str
    summary: str


def read_events(lines: Iterable[str]) -> list[Event]:
    """Parse CSV into events, oldest first, or raise ValueError with the cause."""
    rows = csv.reader(lines, strict=True, skipinitialspace=True)
    try:
        if next(rows, None) != COLUMNS:
            raise ValueError(f"expected the header {','.join(COLUMNS)}")
        events = [_parse_event(row) for row in rows if row]
    except UnicodeDecodeError as error:
        raise ValueError("the file is not UTF-8") from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"line {max(rows.line_num, 1)}: {error}") from error
    _check_milestones(events)
    return sorted(events, key=lambda event: event.time)


def _parse_event(row: list[str]) -> Event:
    if len(row) != len(COLUMNS):
        raise ValueError(
            f"expected {len(COLUMNS)} fields, found {len(row)}; a summary with a comma needs double quotes"
        )
    stamp, kind, summary = (field.strip() for field in row)
    time = datetime.fromisoformat(stamp)
    if time.tzinfo is None:
        raise ValueError(f"{stamp!r} needs a UTC offset, such as Z or +01:00")
    if kind not in KINDS:
        raise ValueError(f"unknown kind {kind!r}; use one of {', '.join(KINDS)}")
    return Event(time.astimezone(UTC), kind, summary)


def _check_milestones(events: list[Event]) -> None:
    times: dict[str, datetime] = {}
    for event in events:
        if event.kind in times:
            raise ValueError(f"more than one {event.kind!r} event")
        if event.kind in MILESTONES:
            times[event.kind] = event.time
    if "started" not in times:
        raise ValueError("no 'started' event to measure from")
    # Only the start is fixed: a fault can clear before anyone notices it.
    for kind, time in times.items():
        if time < times["started"]:
            raise ValueError(f"{kind!r} comes before 'started'; check the offsets")
