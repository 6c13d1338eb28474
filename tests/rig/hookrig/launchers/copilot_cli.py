"""GitHub Copilot CLI, in its documented mode for one's own model, which needs no login."""

import json

from ..script import Action
from ..wire import ToolCall, Wire, anthropic, openai
from . import MCP_SERVER, Launch, find_binary, merge_into, patch

DEFAULT_MODEL = "claude-sonnet-4.5"


def wire(model: str) -> Wire:
    return openai if model.startswith("gpt") else anthropic


def isolate() -> None:
    """Copilot CLI keeps everything under its config home."""


def prepare(launch: Launch) -> dict[str, str]:
    if launch.trust:
        merge_into(launch.config_home / "config.json", {"trustedFolders": [str(launch.project)]})
    provider = {"TYPE": "anthropic", "BASE_URL": launch.base_url}
    if wire(launch.model) is openai:
        provider = {"TYPE": "openai", "WIRE_API": "responses", "BASE_URL": f"{launch.base_url}/v1"}
    return {
        "COPILOT_HOME": str(launch.config_home),
        "COPILOT_OFFLINE": "true",
        "COPILOT_MODEL": launch.model,
        # It unpacks itself there, which takes seconds.
        "XDG_CACHE_HOME": str(launch.node_modules.parent / "cache"),
        **{f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()},
    }


def command(launch: Launch, prompt: str, resume: bool) -> list[str]:
    argv = [find_binary(launch.node_modules, "@github/copilot-linux-*/copilot")]
    argv += ["--output-format", "json"]
    if not launch.ask:
        argv.append("--allow-all-tools")
    if launch.mcp:
        server = {**MCP_SERVER, "type": "local", "tools": ["*"]}
        argv += ["--additional-mcp-config", json.dumps({"mcpServers": {"demo": server}})]
    if resume:
        argv.append("--continue")
    return [*argv, *launch.extra_args, f"--prompt={prompt}"]


def tool_call(model: str, action: Action) -> ToolCall:
    value = action.value
    match action.kind:
        case "shell":
            return ToolCall("bash", {"command": value, "description": "Run a command"})
        case "write" | "edit" if wire(model) is openai:
            return ToolCall("apply_patch", patch(action))
        case "write":
            return ToolCall("create", {"path": value["path"], "file_text": value["content"]})
        case "edit":
            change = {"old_str": value["old"], "new_str": value["new"]}
            return ToolCall("edit", {"path": value["path"], **change})
        case "read":
            return ToolCall("view", {"path": value})
        case _:
            return ToolCall("demo-echo", {"text": value})
