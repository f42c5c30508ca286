from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from ._route import Route

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    """Part of a list. `next_cursor` is `None` on the last."""

    data: list[T]
    next_cursor: str | None


class Pages(Generic[T]):
    """A list, newest first. Iterating fetches each page as it is reached, and starts anew every time."""

    def __init__(self, route: Route, model: type[T], page_size: int | None) -> None:
        self._route = route.query(limit=page_size)
        self._model = model

    def page(self, cursor: str | None = None) -> Page[T]:
        """The first page, or the one at another's `next_cursor`."""
        return Page(*self._route.query(cursor=cursor).send("GET").page(self._model))

    def __iter__(self) -> Iterator[T]:
        page = self.page()
        yield from page.data
        while page.next_cursor is not None:
            page = self.page(page.next_cursor)
            yield from page.data

    def __repr__(self) -> str:
        return f"<Pages of {self._model.__name__} at /v1{self._route.path}>"
