"""Text as it crosses the boundary, where it must be valid Unicode."""

import json
import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)
_MAX_DEPTH = 100


def decode(data: bytes) -> str:
    return data.decode(errors="replace").removeprefix("\ufeff")


def parse_json(data: bytes | str) -> Any:
    """Invalid UTF-8 and lone surrogate escapes, which JavaScript harnesses write, become U+FFFD.

    Whatever is nested more than 100 deep becomes `None`, so that the rest can still be read.
    """
    text = _without_depths(data if isinstance(data, str) else decode(data))
    value = json.loads(text)
    if not _SURROGATE_ESCAPE.search(text):
        return value
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def _without_depths(text: str) -> str:
    """The parser would overflow the guest's stack, which no exception handler survives."""
    kept = []
    depth = start = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            if depth == _MAX_DEPTH:
                kept.append(text[start : token.start()] + "null")
                start = len(text)
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
            if depth == _MAX_DEPTH:
                start = token.end()
    return "".join(kept) + text[start:]
