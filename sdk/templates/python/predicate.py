"""Holds when a shell call runs more than `most` commands."""

from dataclasses import dataclass

from style_sdk.predicate import Answer, Query, predicate


@dataclass
class Arguments:
    """The condition's `with`."""

    most: int = 3

    def __post_init__(self) -> None:
        if self.most < 1:
            raise ValueError("`most` must be at least 1")


def evaluate(query: Query, arguments: Arguments) -> Answer:
    tool = query.event.tool
    if not tool or not tool.script:
        return Answer(None)
    count = len(query.commands)
    return Answer(count > arguments.most, f"{count} commands")


Condition = predicate(Arguments, evaluate)
