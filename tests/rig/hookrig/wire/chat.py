"""OpenAI Chat Completions API."""

import json

from ..script import Json
from . import Block, Text, Thinking, ToolCall, sse


def is_stream(path: str, body: Json) -> bool:
    return path.endswith("/chat/completions") and bool(body.get("stream"))


def is_agent_step(body: Json) -> bool:
    return bool(body.get("tools"))


def user_texts(body: Json) -> list[str]:
    return [json.dumps(m["content"]) for m in body["messages"] if m["role"] == "user"]


def stream(body: Json, blocks: list[Block], serial: int) -> list[bytes]:
    def chunk(delta: Json, reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return sse({"id": f"chat_{serial:04}", "model": body["model"], "choices": [choice]})

    chunks = [chunk(_delta(block, serial, index)) for index, block in enumerate(blocks)]
    reason = "tool_calls" if any(isinstance(b, ToolCall) for b in blocks) else "stop"
    return [chunk({"role": "assistant"}), *chunks, chunk({}, reason), b"data: [DONE]\n\n"]


def plain(path: str) -> Json | None:
    return None


def _delta(block: Block, serial: int, index: int) -> Json:
    if isinstance(block, Text):
        return {"content": block.text}
    if isinstance(block, Thinking):
        return {"reasoning_content": block.text}
    function = {"name": block.name, "arguments": json.dumps(block.input)}
    call = {"id": f"call_{serial:04}_{index}", "type": "function", "function": function}
    return {"tool_calls": [{"index": index, **call}]}
