"""What a hook process hands back to its harness."""

import json
from dataclasses import dataclass
from typing import Self

from wit_world.imports import types


@dataclass
class Reply(types.Reply):
    """`Reply()` is silent, which harnesses take as having no objection."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0

    @classmethod
    def json(cls, value: object) -> Self:
        return cls(json.dumps(value, separators=(",", ":"), ensure_ascii=False))
