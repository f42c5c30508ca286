"""Turns the service's camelCase JSON into dataclasses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ..errors import TransportError

T = TypeVar("T")


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def decode(model: type[T], value: object) -> T:
    """Unknown fields are ignored, so that a newer server works with this client."""
    try:
        decoded: T = _convert(model, value)
    except (AttributeError, TypeError, ValueError) as error:
        raise TransportError(f"The server's answer is not a `{model.__name__}`: {error}") from error
    return decoded


@cache
def _fields(model: type) -> list[tuple[str, str, Any]]:
    return [(name, camel_case(name), hint) for name, hint in get_type_hints(model).items()]


def _convert(hint: Any, value: Any) -> Any:
    if isinstance(hint, UnionType):
        return None if value is None else _convert(get_args(hint)[0], value)
    if get_origin(hint) in (list, Sequence):
        return [_convert(get_args(hint)[0], item) for item in value]
    if hint is datetime:
        # Python 3.10 does not read the `Z`.
        return datetime.fromisoformat(value.replace("Z", "+00:00"))
    if isinstance(hint, type) and is_dataclass(hint):
        return hint(**{name: _convert(kind, value[key]) for name, key, kind in _fields(hint) if key in value})
    return value
