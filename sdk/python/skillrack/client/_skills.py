from __future__ import annotations

import builtins
import os
from collections.abc import Iterable

from .._paths import StrPath
from ..catalog import Catalog
from ..errors import NotFoundError
from ._archive import SKILL_FILE, Source, archive_of
from ._models import Agent, CopyResult, Match, Purge, PushResult, Skill
from ._pages import Pages
from ._route import Route, SkillOrId, identify
from ._wire import decode


class Skills:
    """The skills of the project, or of one agent.

    With `if_match`, a write fails with the status 412 unless that is still the skill's revision. A
    request that is repeated with its `idempotency_key` returns what the first one made.
    """

    def __init__(self, route: Route) -> None:
        self._route = route

    def list(self, *, archived: bool = False, page_size: int | None = None) -> Pages[Skill]:
        """The active skills, or else the archived ones."""
        return Pages(self._route.query(archived=archived), Skill, page_size)

    def search(self, query: str, *, limit: int | None = None) -> builtins.list[Match]:
        """Ranks the project's skills, or all that the agent sees."""
        return (self._route / "search").query(query=query, limit=limit).send("GET").many(Match)

    def get(self, skill: SkillOrId, *, revision: int | None = None) -> Skill:
        """A skill with its files."""
        route = self._route / skill
        return (route if revision is None else route / "revisions" / revision).send("GET").one(Skill)

    def create(self, content: str, *, idempotency_key: str | None = None) -> Skill:
        """Creates a skill from the text of its `SKILL.md`."""
        route = self._route.guarded(idempotency_key=idempotency_key)
        return route.send("POST", {"path": SKILL_FILE, "content": content}).one(Skill)

    def upload(self, source: Source, *, idempotency_key: str | None = None) -> Skill:
        """Creates a skill from its folder, or from the path or the bytes of a zip, tar or tar.gz."""
        route = (self._route / "upload").guarded(idempotency_key=idempotency_key)
        return route.send("POST", archive_of(source), is_upload=True).one(Skill)

    def replace(self, skill: SkillOrId, source: Source, *, if_match: int | None = None) -> Skill:
        """Replaces every file, as one revision. `source` is as for `upload`."""
        route = (self._route / skill / "upload").guarded(if_match)
        return route.send("PUT", archive_of(source), is_upload=True).one(Skill)

    def download(self, skill: SkillOrId, *, revision: int | None = None) -> bytes:
        """The skill as a zip."""
        return (self._route / skill / "download").query(revision=revision).send("GET").read()

    def get_file(self, skill: SkillOrId, path: str, *, revision: int | None = None) -> bytes:
        """One file's content."""
        return (self._route / skill / "files").query(path=path, revision=revision).send("GET").read()

    def put_file(
        self,
        skill: SkillOrId,
        path: str,
        content: str | bytes,
        *,
        executable: bool | None = None,
        if_match: int | None = None,
    ) -> Skill:
        """Creates or replaces a file, as a new revision. By default its executable bit stays as it is."""
        route = (self._route / skill / "files").query(path=path, executable=executable).guarded(if_match)
        return route.send("PUT", content.encode() if isinstance(content, str) else content).one(Skill)

    def delete_file(self, skill: SkillOrId, path: str, *, if_match: int | None = None) -> Skill:
        """Removes a file, as a new revision."""
        return (self._route / skill / "files").query(path=path).guarded(if_match).send("DELETE").one(Skill)

    def copy(
        self,
        skill: SkillOrId,
        to: str | Agent | Iterable[str | Agent],
        *,
        if_match: int | None = None,
        idempotency_key: str | None = None,
    ) -> builtins.list[CopyResult]:
        """Copies a skill to agents. Each copy succeeds or fails alone."""
        agents = [to] if isinstance(to, str | Agent) else to
        route = (self._route / skill / "copies").guarded(if_match, idempotency_key)
        return route.send("POST", {"agent_ids": [identify(agent) for agent in agents]}).many(CopyResult)

    def clone(
        self, skill: SkillOrId, name: str, *, if_match: int | None = None, idempotency_key: str | None = None
    ) -> Skill:
        """Copies a skill under another name, for the same owner."""
        route = (self._route / skill / "clone").guarded(if_match, idempotency_key)
        return route.send("POST", {"name": name}).one(Skill)

    def archive(self, skill: SkillOrId, *, if_match: int | None = None) -> Skill:
        """Hides a skill from agents and lists."""
        return (self._route / skill / "archive").guarded(if_match).send("POST").one(Skill)

    def unarchive(self, skill: SkillOrId, *, if_match: int | None = None) -> Skill:
        """Brings an archived skill back."""
        return (self._route / skill / "unarchive").guarded(if_match).send("POST").one(Skill)

    def revisions(self, skill: SkillOrId, *, page_size: int | None = None) -> Pages[Skill]:
        """The skill as it was at each save."""
        return Pages(self._route / skill / "revisions", Skill, page_size)

    def restore(self, skill: SkillOrId, revision: int, *, if_match: int | None = None) -> Skill:
        """Saves an earlier revision's files as a new one."""
        route = (self._route / skill / "revisions" / revision / "restore").guarded(if_match)
        return route.send("POST").one(Skill)

    def purge(self, skill: SkillOrId, revision: int, *, if_match: int | None = None) -> Purge:
        """Destroys a revision that is neither current nor pinned, and its text in runs."""
        return (self._route / skill / "revisions" / revision).guarded(if_match).send("DELETE").one(Purge)

    def delete(self, skill: SkillOrId, *, if_match: int | None = None) -> None:
        """Deletes a skill with all its revisions."""
        (self._route / skill).guarded(if_match).send("DELETE").read()


class ProjectSkills(Skills):
    """The project's skills, which can also follow a folder."""

    def push(self, path: StrPath, *, force: bool = False) -> list[PushResult]:
        """Creates and updates skills by name from a skill or a folder of skills, sending what changed.

        One that was changed on the server is a `conflict` and is left alone, unless `force` is set.
        """
        catalog = Catalog(path)
        unloaded = [
            PushResult(name=str(skipped.path), status="failed", message=skipped.cause)
            for skipped in catalog.skipped
            if skipped.is_problem
        ]
        if not unloaded and len(catalog) == 0:
            raise NotFoundError(f"There are no skills in `{os.fspath(path)}`")
        pushed = self._route.connection.push(catalog._native, force)
        return [decode(PushResult, result) for result in pushed] + unloaded
