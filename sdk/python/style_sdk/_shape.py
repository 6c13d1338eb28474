"""A mistyped answer would crash the interpreter, or be coerced, with no word of what was wrong."""

from types import UnionType


def check(what: str, value: object, wanted: type | UnionType) -> None:
    if not isinstance(value, wanted):
        name = wanted.__name__ if isinstance(wanted, type) else wanted
        raise TypeError(f"{what} must be {name}, not {type(value).__name__}")
