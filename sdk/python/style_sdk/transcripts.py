"""A codec's reader of past sessions. The plugin's module sets `Transcripts = transcripts(...)`.

The records' fields are documented in wit/codec.wit.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from wit_world import exports
from wit_world.exports import transcripts as contract
from wit_world.exports.transcripts import Chunk
from wit_world.imports.types import Site

from .records import Pairs

__all__ = ["Batch", "Chunk", "Identity", "Moment", "Place", "Site", "numbered_lines", "transcripts"]


@dataclass(kw_only=True)
class Place(contract.Place):
    prefix: str = ""
    suffix: str = ".jsonl"
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class Identity(contract.Identity):
    cwd: str | None = None
    cwd_sha256: str | None = None
    harness_version: str | None = None
    blind_spots: list[str] = field(default_factory=list)
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class Moment(contract.Entry):
    time: str | None = None


@dataclass(kw_only=True)
class Batch(contract.Batch):
    entries: list[contract.Entry] = field(default_factory=list)
    carry: str | None = None
    malformed: int = 0
    unknown: int = 0
    unseen_calls: int = 0
    extensions: Pairs = field(default_factory=list)


def numbered_lines(chunk: Chunk) -> list[tuple[int, str]]:
    """The chunk's lines that are not blank, each after its number in the file."""
    # `splitlines` would also break at characters that a JSON string may hold, such as U+2028.
    lines = enumerate(chunk.lines.split("\n"), chunk.first_line)
    return [(number, line) for number, line in lines if line.strip()]


def transcripts(
    find: Callable[[Site], list[Place]],
    recognise: Callable[[str], Identity | None],
    read: Callable[[Chunk], Batch],
) -> type[exports.Transcripts]:
    """None of the three may raise: `read` counts a line that it cannot read, and goes on."""

    class Transcripts(exports.Transcripts):
        def find(self, site: Site) -> list[contract.Place]:
            return [*find(site)]

        def recognise(self, head: str) -> Identity | None:
            return recognise(head)

        def read(self, chunk: Chunk) -> Batch:
            return read(chunk)

    return Transcripts
