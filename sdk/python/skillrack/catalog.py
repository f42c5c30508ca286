"""Finding skills, and holding many."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias, overload

from . import _native as engine
from ._paths import StrPath, cache_folder, existing, expand
from .errors import ConfigurationError
from .skill import Skill

Sources: TypeAlias = "StrPath | Skill | Iterable[StrPath | Skill | Catalog]"


class Skipped(NamedTuple):
    """A skill that was found and left out."""

    path: Path
    line: int | None
    cause: str
    is_problem: bool
    """False if that is as it should be, as when another skill has its name."""


class Catalog:
    """Skills by name, from any mix of folders, skills and catalogs. The first with a name wins.

    It reads frontmatter only, and never changes. A broken skill goes to `skipped`, while a folder that
    does not exist raises `SkillError`.
    """

    _native: engine.Catalog
    _given: dict[str, Skill]
    """The caller's own objects, which know their handlers."""
    _inherited: list[Skipped]
    """What its parts skipped. The parts themselves are not kept."""

    def __init__(self, paths_or_skills: Sources = ()) -> None:
        sources = listed(paths_or_skills)
        folders = [existing(source) for source in sources if not isinstance(source, Skill | Catalog)]
        self._given, self._inherited = {}, []
        if len(folders) == len(sources):
            self._native = engine.Catalog(folders, cache_folder())
        elif len(sources) == 1 and isinstance(only := sources[0], Catalog):
            self._native, self._given, self._inherited = only._native, only._given, only._inherited
        else:
            found = [source if isinstance(source, Skill) else Catalog(source) for source in sources]
            skills = [skill for source in found for skill in skills_of(source)]
            self._assemble(skills, [source for source in found if isinstance(source, Catalog)])

    def _assemble(self, skills: list[Skill], parts: list[Catalog]) -> None:
        self._given = {skill.name: skill for skill in reversed(skills)}
        self._inherited = [skipped for part in parts for skipped in part.skipped]
        self._native = engine.Catalog.from_parts([it._native for it in skills], [it._native for it in parts])

    def _holding(self, skills: Iterable[Skill]) -> Catalog:
        """Other skills, with this catalog's folders and index."""
        catalog = Catalog.__new__(Catalog)
        catalog._assemble(list(skills), [self])
        return catalog

    @classmethod
    def _wrap(cls, native: engine.Catalog) -> Catalog:
        catalog = cls.__new__(cls)
        catalog._native, catalog._given, catalog._inherited = native, {}, []
        return catalog

    def _skill(self, native: engine.Skill) -> Skill:
        return self._given.get(native.name) or Skill._wrap(native)

    @cached_property
    def _skills(self) -> list[Skill]:
        return [self._skill(native) for native in self._native.skills()]

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[Skill]:
        return iter(self._skills)

    def __contains__(self, item: object) -> bool:
        name = item.name if isinstance(item, Skill) else item
        return isinstance(name, str) and self._native.get(name) is not None

    @overload
    def __getitem__(self, key: str | int) -> Skill: ...
    @overload
    def __getitem__(self, key: slice) -> list[Skill]: ...
    def __getitem__(self, key: str | int | slice) -> Skill | list[Skill]:
        """By name or by place. An unknown name raises `NotFoundError`, which offers the nearest."""
        return self._skill(self._native.find(key)) if isinstance(key, str) else self._skills[key]

    def get(self, name: str) -> Skill | None:
        native = self._native.get(name)
        return None if native is None else self._skill(native)

    def search(self, query: str, limit: int = 10) -> list[Skill]:
        """The best matches, best first. The first search builds an index."""
        if limit < 1:
            raise ConfigurationError("`limit` must be at least 1")
        return [self._skill(native) for native in self._native.search(query, limit)]

    @property
    def skipped(self) -> list[Skipped]:
        own = [Skipped(*skipped) for skipped in self._native.skipped()]
        return list(dict.fromkeys(self._inherited + own))

    def __repr__(self) -> str:
        count, skipped = len(self), len(self.skipped)
        return f"<Catalog of {count:,} skill{'s' * (count != 1)}{f', {skipped:,} skipped' * bool(skipped)}>"


def skills_of(source: Skill | Catalog) -> Iterable[Skill]:
    return [source] if isinstance(source, Skill) else source


def listed(sources: Sources) -> list[StrPath | Skill | Catalog]:
    is_single = isinstance(sources, str | os.PathLike | Skill | Catalog)
    return [sources] if is_single else [*sources]  # type: ignore[list-item, misc]


def discover_skills(paths: StrPath | Iterable[StrPath]) -> Catalog:
    """The skills in and below these folders."""
    return Catalog(paths)


def discover_default_skills(
    *, project_root: StrPath | None = None, user_home: StrPath | None = None
) -> Catalog:
    """The skills in `.agents/skills`, `.claude/skills` and the other usual places.

    Naming `project_root` trusts it, and its skills beat the user's. Without it, those of the working
    directory are only listed in `skipped`.
    """
    project = Path.cwd() if project_root is None else existing(project_root)
    home = expand("~") if user_home is None else existing(user_home)
    is_trusted = project_root is not None
    return Catalog._wrap(engine.Catalog.in_default_places(project, home, is_trusted, cache_folder()))
