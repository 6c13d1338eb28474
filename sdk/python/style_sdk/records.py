"""The records that a codec builds, with a default for whatever may be left out.

Their fields are documented in wit/types.wit and wit/codec.wit.
"""

from dataclasses import dataclass, field

from wit_world.exports import harness, wire
from wit_world.imports import types
from wit_world.imports.types import McpTool, Prompt, Script

__all__ = [
    "Access",
    "Decoded",
    "Encoded",
    "Event",
    "FileOperation",
    "HookFile",
    "Layout",
    "Manifest",
    "McpTool",
    "NativeEvent",
    "Prompt",
    "Script",
    "ToolCall",
]

Pairs = list[tuple[str, str]]


@dataclass(kw_only=True)
class Event(types.Event):
    session_id: str | None = None
    turn_id: str | None = None
    cwd: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    model: str | None = None
    provider: str | None = None
    thinking_effort: str | None = None
    permission_mode: str | None = None
    transcript_path: str | None = None
    source: str | None = None
    context_lost: bool = False
    prompt: Prompt | None = None
    skill: str | None = None
    tool: types.ToolCall | None = None
    assistant_text: str | None = None
    assistant_thinking: str | None = None
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class ToolCall(types.ToolCall):
    id: str | None = None
    parent_id: str | None = None
    input: str = "{}"
    output: str | None = None
    script: Script | None = None
    mcp: McpTool | None = None
    files: list[types.FileOperation] = field(default_factory=list)
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class FileOperation(types.FileOperation):
    old: str | None = None
    text: str | None = None
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class Decoded(wire.Decoded):
    reply_hint: str = ""


@dataclass(kw_only=True)
class Encoded(wire.Encoded):
    memory: str | None = None


@dataclass(kw_only=True)
class NativeEvent(harness.NativeEvent):
    facts: list[str] = field(default_factory=list)
    takes_matcher: bool = False
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class Access(harness.Access):
    reads: list[str] = field(default_factory=list)
    runs: list[harness.DeclaredRun] = field(default_factory=list)
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class Manifest(harness.Manifest):
    aliases: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    start_dir_variable: str | None = None
    tool_categories: list[str] = field(default_factory=list)
    tool_names: list[str] = field(default_factory=list)
    input_keys: list[tuple[str, list[str]]] = field(default_factory=list)
    efforts: Pairs = field(default_factory=list)
    context_cap: int = 10_000
    context_unit: str = "bytes"
    has_instructions: bool = False
    has_replacement: bool = False
    remembers: bool = False
    transcript_lag_ms: int = 0
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class HookFile(harness.HookFile):
    shared: bool = True
    tolerates: list[str] = field(default_factory=list)
    only_keys: list[str] | None = None
    placeholder: str | None = None
    extensions: Pairs = field(default_factory=list)


@dataclass(kw_only=True)
class Layout(harness.Layout):
    instructions: str | None = None
    replacement: harness.ReplacementSlot | None = None
    other_config: list[str] = field(default_factory=list)
    trust: list[harness.Setting] = field(default_factory=list)
    extensions: Pairs = field(default_factory=list)
