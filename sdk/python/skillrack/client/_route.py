"""Builds requests. The native connection sends them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from .. import _native
from ..errors import ConfigurationError, TransportError
from ._models import Agent, Match, Run, Skill, SkillUse
from ._wire import camel_case, decode

T = TypeVar("T")

SkillOrId = str | Skill | Match | SkillUse
Identified = SkillOrId | Agent | Run


def identify(thing: Identified) -> str:
    identifier = thing if isinstance(thing, str) else thing.id
    # URLs resolve these even when they are escaped, which would send the request to another route.
    if identifier in ("", ".", ".."):
        raise ConfigurationError(f"`{identifier}` is not an id" if identifier else "The id is empty")
    return identifier


@dataclass(frozen=True)
class Route:
    """A path below `/v1`, with the query and the conditions of a request to it."""

    connection: _native.Connection
    path: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    headers: tuple[tuple[str, str], ...] = ()

    def __truediv__(self, segment: Identified | int) -> Route:
        text = str(segment) if isinstance(segment, int) else identify(segment)
        return replace(self, path=f"{self.path}/{quote(text, safe='')}")

    def query(self, **parameters: str | int | None) -> Route:
        """Adds those that are not `None`."""
        given = {
            camel_case(name): value if isinstance(value, str) else json.dumps(value)
            for name, value in parameters.items()
            if value is not None
        }
        return replace(self, parameters=self.parameters | given)

    def guarded(self, if_match: int | None = None, idempotency_key: str | None = None) -> Route:
        headers = self.headers
        if if_match is not None:
            headers += (("If-Match", f'"{if_match}"'),)
        if idempotency_key is not None:
            headers += (("Idempotency-Key", idempotency_key),)
        return replace(self, headers=headers)

    def send(
        self, method: str, body: bytes | dict[str, Any] | None = None, *, is_upload: bool = False
    ) -> Reply:
        """A dictionary goes as JSON, with its own keys in camelCase and those within it as they are."""
        headers = self.headers
        if isinstance(body, dict):
            body = json.dumps({camel_case(name): value for name, value in body.items()}).encode()
            headers += (("Content-Type", "application/json"),)
        target = f"{self.path}?{urlencode(self.parameters)}" if self.parameters else self.path
        return Reply(self.connection.send(method, target, headers, body, is_upload))


@dataclass(frozen=True)
class Reply:
    response: _native.Response

    def read(self) -> bytes:
        try:
            return b"".join(iter(self.response.read, b""))
        finally:
            self.response.close()

    def one(self, model: type[T]) -> T:
        return decode(model, self._json())

    def page(self, model: type[T]) -> tuple[list[T], str | None]:
        """The items, and the cursor of the rest."""
        page = decode(_Envelope, self._json())
        return [decode(model, item) for item in page.data], page.next_cursor

    def many(self, model: type[T]) -> list[T]:
        """A list that always comes whole."""
        return self.page(model)[0]

    def _json(self) -> object:
        content = self.read()
        try:
            return json.loads(content)
        except ValueError as error:
            raise TransportError("The server's answer is not JSON") from error


@dataclass(frozen=True)
class _Envelope:
    data: list[object]
    next_cursor: str | None
