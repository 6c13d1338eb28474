"""A transcript reader that scripts/check-plugins adds to the codec template."""

from typing import Any

from style_sdk.codec import parse_json
from style_sdk.records import Event, Script, ToolCall
from style_sdk.transcripts import (
    Batch,
    Chunk,
    Identity,
    Moment,
    Place,
    Site,
    numbered_lines,
    transcripts,
)


def record(line: str) -> dict[str, Any] | None:
    try:
        found = parse_json(line)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def find(site: Site) -> list[Place]:
    return [Place(f"{site.home}/.python-codec/sessions")]


def recognise(head: str) -> Identity | None:
    cwd = (record(head.partition("\n")[0]) or {}).get("began_in")
    return Identity(["tool.pre"], cwd=cwd) if isinstance(cwd, str) else None


def read(chunk: Chunk) -> Batch:
    batch = Batch()
    for line, text in numbered_lines(chunk):
        if (found := record(text)) is None:
            batch.malformed += 1
        elif isinstance(command := found.get("ran"), str):
            tool = ToolCall("shell", ["shell"], script=Script("posix", command))
            batch.entries.append(Moment(line, Event("tool.pre", "PreToolUse", tool=tool)))
    return batch


Transcripts = transcripts(find, recognise, read)
