"""The parts of the Python SDK that need no component. scripts/check-plugins runs this."""

import json
import re
import unittest
from dataclasses import dataclass, field
from typing import Literal

from style_sdk._arguments import read
from style_sdk._shape import check
from style_sdk._text import parse_json


@dataclass
class Limit:
    share: float


@dataclass
class Arguments:
    is_: str | list[str]
    count: int = 1
    mode: Literal["all", "any"] = "all"
    limits: dict[str, Limit | None] = field(default_factory=dict)


class ReadingArguments(unittest.TestCase):
    def test_values_take_their_types_and_defaults(self) -> None:
        given = {"is": ["a"], "limits": {"x": {"share": 1}, "y": None}}
        expected = Arguments(["a"], limits={"x": Limit(1), "y": None})
        self.assertEqual(read(Arguments, given, "with"), expected)

    def test_an_error_names_the_place(self) -> None:
        for given, message in [
            ({}, "`with.is` is required"),
            ({"is": 1}, "`with.is` must be a string or a list"),
            ({"is": ["a", 1]}, "`with.is[1]` must be a string"),
            ({"is": "a", "count": True}, "`with.count` must be a whole number"),
            ({"is": "a", "mode": "some"}, "must be `all` or `any`"),
            ({"is": "a", "limits": {"x": {"shar": 1}}}, "unknown key `shar`; expected: share"),
        ]:
            with self.assertRaisesRegex(ValueError, re.escape(message)):
                read(Arguments, given, "with")


class ParsingJson(unittest.TestCase):
    def test_broken_text_is_repaired_and_sound_text_is_kept(self) -> None:
        data = b'\xef\xbb\xbf["\xff", "\\ud800", "\\ud83d\\ude00", "\\\\ud800"]'
        self.assertEqual(parse_json(data), ["\ufffd", "\ufffd", "\U0001f600", "\\ud800"])

    def test_depths_are_dropped_and_the_rest_is_kept(self) -> None:
        brackets = '\\"' + "[" * 200 + "\\"
        text = f"[{json.dumps(brackets)}, {'[' * 5000}{']' * 5000}, 1]"
        first, deep, last = parse_json(text.encode())
        self.assertEqual(
            (first, json.dumps(deep), last), (brackets, f"{'[' * 99}null{']' * 99}", 1)
        )


class CheckingAnswers(unittest.TestCase):
    def test_a_mistyped_value_is_named(self) -> None:
        check("`holds`", None, bool | None)
        with self.assertRaisesRegex(TypeError, re.escape("`holds` must be bool | None, not Match")):
            check("`holds`", re.match("a", "a"), bool | None)
