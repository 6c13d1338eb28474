"""A codec. The plugin's module sets `Wire = wire(...)` and `Harness = harness(...)`."""

from collections.abc import Callable
from dataclasses import dataclass

from componentize_py_types import Err, Result
from wit_world import exports
from wit_world.exports.harness import Entry, Hook, Question, Step, Step_Done
from wit_world.exports.wire import DecodeError, Verdict
from wit_world.imports.types import Site

from ._errors import explain
from ._reply import Reply
from ._text import parse_json
from .records import Decoded, Encoded, Layout, Manifest

__all__ = [
    "Entry",
    "Hook",
    "Question",
    "RedactedOutput",
    "Reply",
    "RewrittenCall",
    "Site",
    "Step",
    "Unreadable",
    "Verdict",
    "harness",
    "parse_json",
    "redacted",
    "rewritten",
    "wire",
]


@dataclass
class RewrittenCall:
    script: str
    input: str
    """The call's whole input with that script, as JSON text."""


@dataclass
class RedactedOutput:
    output: str
    payload: str
    """The payload, with the same things hidden in each of its strings."""


def rewritten(verdict: Verdict) -> RewrittenCall | None:
    """The call that is to run in place of the model's, for the capability `rewrite`."""
    given = dict(verdict.extensions)
    return RewrittenCall(given["script"], given["input"]) if "script" in given else None


def redacted(verdict: Verdict) -> RedactedOutput | None:
    """What the model is to read in place of a tool's output, for the capability `redact`."""
    given = dict(verdict.extensions)
    return RedactedOutput(given["output"], given["payload"]) if "output" in given else None


class Unreadable(ValueError):
    """A payload that cannot be decoded. Given the event's name, the host can fail closed."""

    def __init__(self, message: str, native: str | None = None) -> None:
        super().__init__(message)
        self.native = native


def wire(
    decode: Callable[[bytes, str | None, str | None], Decoded],
    encode: Callable[[str, str, Verdict, str | None], Encoded],
) -> type[exports.Wire]:
    """The two functions take the parameters that wit/codec.wit gives them."""

    class Wire(exports.Wire):
        def decode(self, payload: bytes, native: str | None, memory: str | None) -> Decoded:
            try:
                return decode(payload, native, memory)
            except Exception as error:
                named = error.native if isinstance(error, Unreadable) else None
                raise Err(DecodeError(explain(error), named)) from None

        def encode(
            self, native: str, reply_hint: str, verdict: Verdict, memory: str | None
        ) -> Encoded:
            return encode(native, reply_hint, verdict, memory)

    return Wire


def harness(
    manifest: Manifest,
    locate: Callable[[Site], Layout],
    spell: Callable[[Hook], Entry],
    inquire: Callable[[Question, list[Result[str, str]]], Step] | None = None,
) -> type[exports.Harness]:
    """Without `inquire`, no question has any finding."""

    class Harness(exports.Harness):
        def describe(self) -> Manifest:
            return manifest

        def locate(self, site: Site) -> Layout:
            return locate(site)

        def spell(self, hook: Hook) -> Entry:
            return spell(hook)

        def inquire(self, question: Question, answers: list[Result[str, str]]) -> Step:
            return inquire(question, answers) if inquire else Step_Done([])

    return Harness
