"""Reads a condition's `with` into a dataclass, checking it against the annotations."""

from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_NAMES = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a map",
    NoneType: "null",
}


def read(kind: Any, value: Any, place: str) -> Any:
    """Raises `ValueError`, naming `place`, if `value` is not of that type."""
    origin, parameters = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return _read_union(parameters, value, place)
    if not _has_shape(kind, value):
        raise ValueError(f"`{place}` must be {_describe(kind)}")
    if is_dataclass(kind):
        return _read_record(kind, value, place)
    if origin is list and parameters:
        return [read(parameters[0], item, f"{place}[{at}]") for at, item in enumerate(value)]
    if origin is dict and parameters:
        return {key: read(parameters[1], item, f"{place}.{key}") for key, item in value.items()}
    return value


def _has_shape(kind: Any, value: Any) -> bool:
    origin = get_origin(kind) or kind
    if origin is Literal:
        return value in get_args(kind)
    if origin is float:
        return type(value) in (int, float)
    return kind is Any or type(value) is (dict if is_dataclass(kind) else origin)


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return " or ".join(f"`{word}`" for word in get_args(kind))
    return "a map" if is_dataclass(kind) else _NAMES.get(get_origin(kind) or kind, str(kind))


def _read_union(kinds: tuple[Any, ...], value: Any, place: str) -> Any:
    for kind in kinds:
        if _has_shape(kind, value):
            return read(kind, value, place)
    raise ValueError(f"`{place}` must be {' or '.join(map(_describe, kinds))}")


def _read_record(kind: Any, given: dict[str, Any], place: str) -> Any:
    hints = get_type_hints(kind)
    # A key that is a Python keyword is a field with a trailing underscore.
    known = {field.name.removesuffix("_"): field for field in fields(kind) if field.init}
    if unknown := given.keys() - known.keys():
        raise ValueError(f"unknown key `{min(unknown)}`; expected: {', '.join(known) or 'none'}")
    values = {}
    for key, field in known.items():
        if key in given:
            values[field.name] = read(hints[field.name], given[key], f"{place}.{key}")
        elif field.default is MISSING and field.default_factory is MISSING:
            raise ValueError(f"`{place}.{key}` is required")
    return kind(**values)
