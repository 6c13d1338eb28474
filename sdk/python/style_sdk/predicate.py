"""A custom condition. The plugin's module sets `Condition = predicate(Arguments, evaluate)`."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TypeVar

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports import condition
from wit_world.exports.condition import Query, TouchedFile

from . import _arguments, _shape
from ._errors import explain

__all__ = ["Answer", "Command", "Query", "TouchedFile", "command_details", "predicate"]

Arguments = TypeVar("Arguments")


@dataclass
class Answer(condition.Answer):
    """`holds` is `None` if the event lacks what it takes to tell."""

    message: str | None = None
    extensions: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Command:
    """One of `query.commands`, as a `command` condition reads it."""

    words: list[str]
    program: str
    directory: str | None
    via: list[list[str]]
    unknown: list[int]
    runs: bool


def command_details(query: Query) -> list[Command]:
    """Raises on a host that is too old to say."""
    text = dict(query.extensions).get("commands")
    if text is None:
        raise ValueError("this version of style gives no details of commands")
    names = [known.name for known in fields(Command)]
    return [Command(*(command[name] for name in names)) for command in json.loads(text)]


def predicate(
    arguments_class: type[Arguments], evaluate: Callable[[Query, Arguments], Answer]
) -> type[exports.Condition]:
    """`arguments_class` is a dataclass for `with`; its `__post_init__` may raise `ValueError`.

    An exception from `evaluate` is a failure of the rule, which the rule's `fail` decides on.
    """

    def parse(text: str) -> Arguments:
        parsed: Arguments = _arguments.read(arguments_class, json.loads(text), "with")
        return parsed

    class Condition(exports.Condition):
        def check(self, arguments: str) -> None:
            try:
                parse(arguments)
            except Exception as error:
                raise Err(explain(error)) from None

        def evaluate(self, query: Query) -> condition.Answer:
            try:
                answer = evaluate(query, parse(query.arguments))
                _shape.check("what `evaluate` returns", answer, condition.Answer)
                _shape.check("`holds`", answer.holds, bool | None)
                _shape.check("`message`", answer.message, str | None)
                return answer
            except Exception as error:
                raise Err(explain(error)) from None

    return Condition
