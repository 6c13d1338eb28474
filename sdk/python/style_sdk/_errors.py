"""Exceptions as the contract's errors."""

from wit_world.imports import log


def explain(error: Exception) -> str:
    """A `ValueError` is meant for the user. Anything else is a bug, so its place is logged."""
    if isinstance(error, ValueError):
        return str(error)
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        log.write(f"{code.co_filename.rpartition('/')[2]}:{trace.tb_lineno} in {code.co_name}")
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}"
