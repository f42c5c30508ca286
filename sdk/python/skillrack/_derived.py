"""The catalogs that runs derive from an agent's. They are kept, since making one takes time for each skill."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from .catalog import Catalog, Sources, listed, skills_of
from .errors import ConfigurationError
from .skill import Skill

Handlers = Mapping[str, Callable[..., Any]]


class Derived:
    """An agent shares one with its `fresh` copies."""

    def __init__(self) -> None:
        self._joined: WeakKeyDictionary[Catalog, tuple[list[object], Catalog]] = WeakKeyDictionary()
        self._unbound: WeakKeyDictionary[Catalog, set[str]] = WeakKeyDictionary()
        self._bound: WeakKeyDictionary[Catalog, tuple[Handlers, Catalog]] = WeakKeyDictionary()

    def join(self, catalog: Catalog, skills: Sources) -> Catalog:
        """Puts a run's skills first. Folders are scanned each time, so that edits count."""
        parts: list[Skill | Catalog] = []
        key: list[object] = []
        for source in listed(skills):
            if isinstance(source, Skill | Catalog):
                parts.append(source)
                # An entry that held its own catalog would never be dropped.
                key.append(None if source is catalog else source)
            else:
                parts.append(found := Catalog(source))
                key.extend(_stamp(skill) for skill in found)
        if (last := self._joined.get(catalog)) and last[0] == key:
            return last[1]
        added = (skill for part in parts if part is not catalog for skill in skills_of(part))
        if all(catalog.get(skill.name) is skill for skill in added):
            return catalog
        joined = Catalog([*parts, catalog])
        self._joined[catalog] = key, joined
        return joined

    def bind(self, catalog: Catalog, agents: Handlers, runs: Handlers) -> Catalog:
        """Gives handlers to the tools that have none.

        A turn looks up the run's own at each call, so only their names count here.
        """
        if not (agents or runs):
            return catalog
        if (unbound := self._unbound.get(catalog)) is None:
            unbound = self._unbound[catalog] = {name for skill in catalog for name in _unbound(skill)}
        given = {**agents, **{name: _stand_in if callable(it) else it for name, it in runs.items()}}
        handlers = {name: handler for name, handler in given.items() if name in unbound}
        if not handlers:
            return catalog
        if (last := self._bound.get(catalog)) and last[0] == handlers:
            return last[1]
        bound = catalog._holding(_fill(skill, handlers) for skill in catalog)
        self._bound[catalog] = handlers, bound
        return bound


def _stamp(skill: Skill) -> object:
    """Equal for a skill on disk until it changes."""
    try:
        status = skill.path.stat() if skill.path else None
    except OSError:
        status = None
    return (skill.path, status.st_mtime_ns, status.st_ctime_ns, status.st_size) if status else skill


def _stand_in() -> None:
    raise ConfigurationError("This run has no handler for the tool")


def _unbound(skill: Skill) -> set[str]:
    return {tool.name for tool in skill.tools} - {tool.definition["name"] for tool in skill._native.tools}


def _fill(skill: Skill, handlers: Handlers) -> Skill:
    wanted = _unbound(skill) & handlers.keys()
    return skill.with_tool_handlers({name: handlers[name] for name in wanted}) if wanted else skill
