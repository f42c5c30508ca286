"""What a function tells about itself, and how to call it with a model's arguments."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, get_origin, get_type_hints

from . import _hints
from .errors import ConfigurationError

_SECTION = re.compile(r"^(?:(?:Args|Arguments|Parameters|Returns|Raises):$|:param )", re.MULTILINE)
_NOTE = r"^(?P<indent> +){name}(?: \(.*?\))?:(?P<text>.*(?:\n(?P=indent) +.*)*)"
_SPHINX_NOTE = r"^:param (?:\S+ )?{name}:(?P<text>.*(?:\n +.*)*)"


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise ConfigurationError(f"A tool's handler must be a function, not `{function!r}`")
        inner = function.func if isinstance(function, partial) else function
        self.name: str = getattr(inner, "__name__", type(inner).__name__)
        self._docstring = inspect.getdoc(inner) or ""
        every = inspect.signature(function).parameters.values()
        # What `partial` has filled in, such as a key, is not the model's to see or to change.
        self._fixed = set(function.keywords) if isinstance(function, partial) else set()
        self._parameters = [
            it
            for it in every
            if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD) and it.name not in self._fixed
        ]
        self._takes_any = any(it.kind is it.VAR_KEYWORD for it in every)
        scope = getattr(inspect.unwrap(inner), "__globals__", None) or vars(
            inspect.getmodule(inner) or inspect
        )
        self._hints = {it.name: _resolve(it, scope) for it in self._parameters}

    @property
    def description(self) -> str:
        return _SECTION.split(self._docstring)[0].strip()

    def schema(self) -> dict[str, Any]:
        definitions: dict[str, Any] = {}
        required = [it.name for it in self._parameters if it.default is it.empty]
        schema = _hints.object_schema(self._hints, required, definitions, ())
        for name, field in schema["properties"].items():
            for pattern in (_NOTE, _SPHINX_NOTE):
                if note := re.search(pattern.format(name=name), self._docstring, re.MULTILINE):
                    field.setdefault("description", " ".join(note["text"].split()))
        return schema | ({"$defs": definitions} if definitions else {})

    def bind(self, schema: Mapping[str, Any], arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        if self._takes_one_dict(schema):
            return [arguments], {}
        keywords = {
            name: _hints.convert(self._hints.get(name), value)
            for name, value in arguments.items()
            if name in self._hints or (self._takes_any and name not in self._fixed)
        }
        by_place = [it for it in self._parameters if it.kind is it.POSITIONAL_ONLY]
        return [keywords.pop(it.name, it.default) for it in by_place], keywords

    def _takes_one_dict(self, schema: Mapping[str, Any]) -> bool:
        """As Kneo's handlers do: the first parameter is none of the schema's, and no other needs a value."""
        if not self._parameters:
            return False
        first, *rest = self._parameters
        hint = self._hints[first.name]
        kind = get_origin(hint) or hint
        may_be_dict = (
            kind in (Parameter.empty, Any) or isinstance(kind, str) or _hints.is_subclass(kind, Mapping)
        )
        is_named = first.name in schema.get("properties", {})
        return may_be_dict and not is_named and all(it.default is not it.empty for it in rest)


def _resolve(parameter: Parameter, scope: dict[str, Any]) -> Any:
    """One at a time, since a hint that only a type checker can resolve must not spoil the others."""
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    try:
        return get_type_hints(holder, scope, include_extras=True)["hint"]
    except NameError:
        return parameter.annotation
