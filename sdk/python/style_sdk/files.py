"""The files that the package's `allow.read` names, by their paths from the project's root.

Asking for any other path stops the plugin. It needs "files" in `uses`, in plugin.toml.
"""

from wit_world.imports.files import list_names, read

from ._text import decode

__all__ = ["list_names", "read", "read_text"]


def read_text(path: str) -> str | None:
    """The file as text, without a byte order mark; `None` if there is no such file."""
    data = read(path)
    return None if data is None else decode(data)
