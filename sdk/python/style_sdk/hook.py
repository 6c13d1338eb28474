"""A native hook. The plugin's module sets `Handler = hook(handle)`."""

from collections.abc import Callable

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.handler import Call

from . import _shape
from ._errors import explain
from ._reply import Reply
from ._text import parse_json

__all__ = ["Call", "Reply", "hook", "parse_json"]


def hook(handle: Callable[[Call], Reply]) -> type[exports.Handler]:
    """The reply goes to the harness as it is. An exception is shown to the user."""

    class Handler(exports.Handler):
        def handle(self, call: Call) -> Reply:
            try:
                reply = handle(call)
                _shape.check("what a hook returns", reply, Reply)
                _shape.check("`stdout`", reply.stdout, str)
                _shape.check("`stderr`", reply.stderr, str)
                _shape.check("`exit_code`", reply.exit_code, int)
                return reply
            except Exception as error:
                raise Err(explain(error)) from None

    return Handler
