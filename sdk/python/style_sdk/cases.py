"""A codec's made-up payloads. The plugin's module sets `Cases = cases(make_payload)`."""

from collections.abc import Callable

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.cases import Case, Made

from ._errors import explain

__all__ = ["Case", "Made", "cases"]


def cases(make_payload: Callable[[Case], str | Made]) -> type[exports.Cases]:
    """`make_payload` raises `ValueError` for a case that the harness has no payload for."""

    class Cases(exports.Cases):
        def make_payload(self, case: Case) -> Made:
            try:
                made = make_payload(case)
            except Exception as error:
                raise Err(explain(error)) from None
            return Made(made, None, []) if isinstance(made, str) else made

    return Cases
