"""A codec for a made-up harness. wit/codec.wit documents every function and field."""

import json
from typing import Any

from style_sdk.cases import Case, cases
from style_sdk.codec import Entry, Hook, Reply, Site, Unreadable, Verdict, harness, parse_json, wire
from style_sdk.records import (
    Access,
    Decoded,
    Encoded,
    Event,
    FileOperation,
    HookFile,
    Layout,
    Manifest,
    NativeEvent,
    Prompt,
    Script,
    ToolCall,
)

ID = "PLUGIN_NAME"

# The harness's name for an event, its kind, and what a reply to it can do.
EVENTS = [
    ("SessionStart", "session.start", "add-context system-message"),
    ("UserPromptSubmit", "prompt.submitted", "add-context deny system-message"),
    ("PreToolUse", "tool.pre", "add-context ask deny system-message"),
    ("PostToolUse", "tool.post", "add-context system-message"),
    ("Stop", "stop", "deny system-message"),
]

MANIFEST = Manifest(
    id=ID,
    title=ID,
    program=ID,
    events=[NativeEvent(name, kind, can.split()) for name, kind, can in EVENTS],
    access=Access([f"~/.{ID}", f"./.{ID}"]),
    tool_categories=["shell", "file.read", "file.write"],
    tool_names=["shell", "read", "write"],
)


def locate(site: Site) -> Layout:
    hooks = HookFile(f"{site.project or site.home}/.{ID}/hooks.json")
    return Layout(f"{site.home}/.{ID}", [hooks])


def spell(hook: Hook) -> Entry:
    entry = {"command": hook.command, "timeout": hook.timeout_seconds}
    return Entry(["hooks", hook.native], json.dumps(entry))


def text_in(members: Any, key: str) -> str | None:
    value = members.get(key) if isinstance(members, dict) else None
    return value if isinstance(value, str) else None


def decode(data: bytes, wired_for: str | None, memory: str | None) -> Decoded:
    payload = parse_json(data)
    native = text_in(payload, "hook_event_name") or wired_for
    if not native or not isinstance(payload, dict):
        raise Unreadable("it is not an object that names its event")
    kind = next((kind for name, kind, _ in EVENTS if name == native), "other")
    prompt = text_in(payload, "prompt")
    event = Event(
        kind,
        native,
        session_id=text_in(payload, "session_id"),
        cwd=text_in(payload, "cwd"),
        source=text_in(payload, "source"),
        prompt=None if prompt is None else Prompt(prompt, from_user=True),
        tool=tool_call(payload, native) if kind.startswith("tool.") else None,
    )
    return Decoded(event)


def tool_call(payload: dict[str, Any], native: str) -> ToolCall:
    """A call that cannot be read is an error, since no rule could see what it does."""

    def text(members: Any, key: str) -> str:
        if (value := text_in(members, key)) is None:
            raise Unreadable(f"`{key}` is not a string", native)
        return value

    name, given = text(payload, "tool_name"), payload.get("tool_input", {})
    output = text_in(payload, "tool_response")
    call = ToolCall(name, ["other"], input=json.dumps(given), output=output)
    if name == "shell":
        call.categories = ["shell"]
        call.script = Script("posix", text(given, "command"))
    elif name in ("read", "write"):
        content = text(given, "content") if name == "write" else None
        call.categories = [f"file.{name}"]
        call.files = [FileOperation(name, text(given, "path"), text=content)]
    return call


def encode(native: str, hint: str, verdict: Verdict, memory: str | None) -> Encoded:
    members = {
        # A pass says nothing: an approval would skip the harness's own permission check.
        "decision": None if verdict.decision == "pass" else verdict.decision,
        "reason": verdict.reason,
        "context": verdict.context,
        "notice": verdict.notice,
    }
    said = {key: text for key, text in members.items() if text is not None}
    return Encoded(Reply.json(said) if said else Reply())


def make_payload(case: Case) -> str:
    """The reverse of `decode`, for `style explain`, `style test` and `style plugin test`."""

    def call(**given: str | None) -> dict[str, Any]:
        return {"tool_name": case.kind, "tool_input": given, "tool_response": case.output}

    shapes: dict[str, tuple[str, dict[str, Any]]] = {
        "shell": ("PreToolUse", call(command=case.subject)),
        "read": ("PreToolUse", call(path=case.subject)),
        "write": ("PreToolUse", call(path=case.subject, content=case.text)),
        "prompt": ("UserPromptSubmit", {"prompt": case.subject}),
        "stop": ("Stop", {}),
        "event": ("SessionStart", {"source": "startup"}),
    }
    if case.kind not in shapes:
        raise ValueError(f"there is no payload for the case `{case.kind}`")
    first, members = shapes[case.kind]
    common = {"hook_event_name": case.native or first, "session_id": "session-1", "cwd": case.cwd}
    return json.dumps(common | members)


Wire = wire(decode, encode)
Harness = harness(MANIFEST, locate, spell)
Cases = cases(make_payload)
