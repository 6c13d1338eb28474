"""OpenCode, by `opencode run` or through its server."""

import json
import sys
from pathlib import Path

from ..script import Action, Json
from ..wire import ToolCall, Wire, anthropic
from . import DUMMY_KEY, MCP_SERVER, Launch, find_binary, patch

DEFAULT_MODEL = "claude-sonnet-4-5"


def wire(model: str) -> Wire:
    return anthropic


def isolate() -> None:
    """OpenCode keeps everything under its config home and HOME."""


def prepare(launch: Launch) -> dict[str, str]:
    options = {"baseURL": f"{launch.base_url}/v1", "apiKey": DUMMY_KEY}
    provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {launch.model: {}}}
    config: Json = {
        "autoupdate": False,
        "share": "disabled",
        "model": f"mock/{launch.model}",
        "provider": {"mock": provider},
    }
    if launch.mcp:
        argv = [MCP_SERVER["command"], *MCP_SERVER["args"]]
        config["mcp"] = {"demo": {"type": "local", "command": argv}}
    return {
        "XDG_CONFIG_HOME": str(launch.config_home),
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
        "PWD": str(launch.project),
    }


def command(launch: Launch, prompt: str, resume: bool) -> list[str]:
    binary = find_binary(launch.node_modules, "opencode-linux-*/bin/opencode")
    if launch.server:
        client = Path(__file__).parent.parent / "opencode_client.py"
        return [sys.executable, str(client), binary, prompt]
    argv = [binary, "run", "--format", "json"]
    if resume:
        argv.append("--continue")
    return [*argv, *launch.extra_args, prompt]


def tool_call(model: str, action: Action) -> ToolCall:
    value = action.value
    match action.kind:
        case "shell":
            return ToolCall("bash", {"command": value, "description": "Run a command"})
        case "write" | "edit" if model.startswith("gpt"):
            return ToolCall("apply_patch", {"patchText": patch(action)})
        case "write":
            return ToolCall("write", {"filePath": value["path"], "content": value["content"]})
        case "edit":
            change = {"oldString": value["old"], "newString": value["new"]}
            return ToolCall("edit", {"filePath": value["path"], **change})
        case "read":
            return ToolCall("read", {"filePath": value})
        case _:
            return ToolCall("demo_echo", {"text": value})
