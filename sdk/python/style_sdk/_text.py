"""Text as it crosses the boundary, where it must be valid Unicode."""

import json
import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)


def decode(data: bytes) -> str:
    return data.decode(errors="replace").removeprefix("\ufeff")


def parse_json(data: bytes) -> Any:
    """Invalid UTF-8 and lone surrogate escapes, which JavaScript harnesses write, become U+FFFD."""
    text = decode(data)
    value = json.loads(text)
    if not _SURROGATE_ESCAPE.search(text):
        return value
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
