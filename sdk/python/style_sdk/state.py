"""A small private store that lasts for one session.

It needs the package's `allow.state`, and "state" in `uses`, in plugin.toml.
"""

from wit_world.imports.state import get, set

__all__ = ["get", "remove", "set"]


def remove(key: str) -> None:
    set(key, None)
