"""Type hints as JSON Schema, and JSON as values of those types."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import json
import types
from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints
from uuid import UUID

from .errors import ConfigurationError

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_FROM_TEXT: dict[type, tuple[dict[str, str], Callable[[str], object]]] = {
    Path: ({}, Path),
    UUID: ({"format": "uuid"}, UUID),
    date: ({"format": "date"}, date.fromisoformat),
    datetime: ({"format": "date-time"}, lambda text: datetime.fromisoformat(text.replace("Z", "+00:00"))),
}


def object_schema(
    hints: Mapping[str, Any], required: Collection[str], definitions: dict[str, Any], within: tuple[Any, ...]
) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: schema(hint, definitions, within) for name, hint in hints.items()},
        "required": [name for name in hints if name in required],
    }


def schema(hint: Any, definitions: dict[str, Any], within: tuple[Any, ...] = ()) -> dict[str, Any]:
    """`definitions` gathers what belongs in the outermost schema's `$defs`."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)

    def inner(hint: Any) -> dict[str, Any]:
        return schema(hint, definitions, within)

    if hint in (Any, object, inspect.Parameter.empty):
        return {}
    if _is_qualifier(origin):
        return inner(arguments[0])
    if origin is Annotated:
        notes = [note for note in arguments[1:] if isinstance(note, str)]
        return inner(arguments[0]) | ({"description": notes[0]} if notes else {})
    if origin in (Union, types.UnionType):
        return {"anyOf": [inner(option) for option in arguments]}
    if origin is Literal:
        return _choice(list(arguments))
    if origin in _SCALARS:
        return {"type": _SCALARS[origin]}
    if origin in _FROM_TEXT:
        return {"type": "string", **_FROM_TEXT[origin][0]}
    if hasattr(hint, "model_json_schema"):
        model: dict[str, Any] = hint.model_json_schema()
        definitions.update(model.pop("$defs", {}))
        return model
    if _is_record(hint):
        if hint in within:
            return {"type": "object"}
        return object_schema(_fields(hint), _required(hint), definitions, (*within, hint))
    if is_subclass(origin, enum.Enum):
        return _choice([member.value for member in origin])
    if is_subclass(origin, Mapping):
        return {"type": "object", **({"additionalProperties": inner(arguments[1])} if arguments else {})}
    if _is_fixed_tuple(origin, arguments):
        size = len(arguments)
        items = {"anyOf": [inner(item) for item in dict.fromkeys(arguments)]}
        return {"type": "array", "items": items, "minItems": size, "maxItems": size}
    if is_subclass(origin, Collection) and origin is not bytes:
        return {"type": "array", "items": inner(arguments[0]) if arguments else {}}
    raise ConfigurationError(f"`{hint}` has no JSON Schema; pass `parameters` yourself")


def convert(hint: Any, value: Any) -> Any:
    """Makes the objects that JSON cannot hold. A value of any other type passes as it is."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if value is None:
        return None
    if origin is Annotated or _is_qualifier(origin):
        return convert(arguments[0], value)
    if origin in (Union, types.UnionType):
        return _convert_union([option for option in arguments if option is not type(None)], value)
    if origin in _FROM_TEXT:
        return _FROM_TEXT[origin][1](value)
    if hasattr(hint, "model_validate"):
        return hint.model_validate(value)
    if is_subclass(origin, enum.Enum):
        return origin(value)
    if isinstance(value, dict) and _is_record(hint):
        fields = _fields(hint)
        return hint(**{name: convert(fields.get(name), item) for name, item in value.items()})
    if isinstance(value, list) and _is_named_tuple(hint):
        kinds = iter(_fields(hint).values())
        return hint(*(convert(next(kinds, Any), item) for item in value))
    if isinstance(value, dict) and is_subclass(origin, Mapping) and arguments:
        keys = arguments[0]
        return {convert(keys, _key(keys, key)): convert(arguments[1], item) for key, item in value.items()}
    if isinstance(value, list) and _is_fixed_tuple(origin, arguments):
        return tuple(convert(kind, item) for kind, item in zip(arguments, value, strict=True))
    if isinstance(value, list) and is_subclass(origin, Collection):
        items = [convert(arguments[0], item) for item in value] if arguments else value
        return origin(items) if origin in (tuple, set, frozenset) else items
    return value


def _convert_union(options: list[Any], value: Any) -> Any:
    """An option that names the value or its very type wins, and then the first that can make it."""
    fitting = [option for option in options if _fits(option, value)]
    if any(_is_exact(option, value) for option in fitting):
        return value
    errors = []
    for option in fitting or options:
        try:
            converted = convert(option, value)
        except (TypeError, ValueError, AttributeError) as error:
            errors.append(error)
        else:
            if fitting or converted is not value:
                return converted
    if errors:
        raise errors[0]
    return value


def _is_exact(hint: Any, value: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _is_exact(arguments[0], value)
    if origin in (Union, types.UnionType):
        return any(_is_exact(option, value) for option in arguments)
    return _is_among(value, arguments) if origin is Literal else hint is type(value)


def _is_among(value: Any, choices: Collection[Any]) -> bool:
    """To Python, though not to JSON, `True` is 1."""
    return any(value == it and isinstance(value, bool) == isinstance(it, bool) for it in choices)


def _fits(hint: Any, value: Any) -> bool:
    """Whether the JSON has the hint's shape and choices, at every depth."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated or _is_qualifier(origin):
        return _fits(arguments[0], value)
    if origin in (Union, types.UnionType):
        return any(_fits(option, value) for option in arguments)
    if origin is Literal:
        return _is_among(value, arguments)
    if origin in _SCALARS:
        return type(value) is origin or (origin is float and type(value) is int)
    if origin in _FROM_TEXT:
        return isinstance(value, str)
    if is_subclass(origin, enum.Enum):
        return _is_among(value, [member.value for member in origin])
    if isinstance(value, list) and _is_named_tuple(hint):
        return all(map(_fits, _fields(hint).values(), value))
    if _is_record(hint):
        fields = _fields(hint)
        return (
            isinstance(value, dict)
            and set(_required(hint)) <= value.keys() <= fields.keys()
            and all(_fits(fields[name], item) for name, item in value.items())
        )
    if is_subclass(origin, Mapping):
        keys, items = arguments if len(arguments) == 2 else (Any, Any)
        return isinstance(value, dict) and all(
            _fits(keys, _key(keys, key)) and _fits(items, item) for key, item in value.items()
        )
    if _is_fixed_tuple(origin, arguments):
        return isinstance(value, list) and len(value) == len(arguments) and all(map(_fits, arguments, value))
    if is_subclass(origin, Collection) and not hasattr(hint, "model_validate"):
        return isinstance(value, list) and all(_fits(arguments[0], item) for item in value if arguments)
    return True


def _key(hint: Any, key: Any) -> Any:
    """JSON's keys are text, even those that stand for numbers or booleans."""
    if not isinstance(key, str):
        return key
    try:
        parsed = json.loads(key)
    except ValueError:
        return key
    is_meant = not isinstance(parsed, str | list | dict) and _fits(hint, parsed) and not _fits(hint, key)
    return parsed if is_meant else key


def _choice(values: list[Any]) -> dict[str, Any]:
    kinds = {_SCALARS.get(type(value)) for value in values}
    return {"enum": values, **({"type": kinds.pop()} if len(kinds) == 1 and None not in kinds else {})}


def is_subclass(origin: Any, base: type) -> bool:
    return isinstance(origin, type) and issubclass(origin, base)


def _is_fixed_tuple(origin: Any, arguments: tuple[Any, ...]) -> bool:
    return origin is tuple and bool(arguments) and arguments[-1] is not ...


def _is_qualifier(origin: Any) -> bool:
    """By name, since Python 3.10 has them only in `typing_extensions`."""
    return getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly")


def _is_named_tuple(hint: Any) -> bool:
    return get_origin(hint) is None and is_subclass(hint, tuple) and hasattr(hint, "_fields")


def _is_record(hint: Any) -> bool:
    """A dataclass, a named tuple or a `TypedDict`."""
    return dataclasses.is_dataclass(hint) or _is_named_tuple(hint) or hasattr(hint, "__required_keys__")


def _fields(record: Any) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    if _is_named_tuple(record):
        return {name: hints.get(name, Any) for name in record._fields}
    if dataclasses.is_dataclass(record):
        return {field.name: hints[field.name] for field in dataclasses.fields(record) if field.init}
    return hints


def _required(record: Any) -> Collection[str]:
    if _is_named_tuple(record):
        return [name for name in record._fields if name not in record._field_defaults]
    if dataclasses.is_dataclass(record):
        parameters = inspect.signature(record).parameters.values()  # type: ignore[arg-type]
        return [parameter.name for parameter in parameters if parameter.default is parameter.empty]
    return [
        name for name, hint in _fields(record).items() if _is_required(hint, name in record.__required_keys__)
    ]


def _is_required(hint: Any, by_default: bool) -> bool:
    """A `TypedDict` cannot see the qualifier in an annotation that is still text."""
    origin = get_origin(hint)
    if _is_qualifier(origin) and origin._name != "ReadOnly":
        return bool(origin._name == "Required")
    is_wrapped = origin is Annotated or _is_qualifier(origin)
    return _is_required(get_args(hint)[0], by_default) if is_wrapped else by_default
