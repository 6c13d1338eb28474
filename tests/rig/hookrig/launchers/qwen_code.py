"""Qwen Code in headless mode."""

from ..script import Action, Json
from ..wire import ToolCall, Wire, anthropic
from . import DUMMY_KEY, MCP_SERVER, Launch, merge_into, node

DEFAULT_MODEL = "claude-sonnet-4-5"
SETTINGS: Json = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "memory": {"enableManagedAutoMemory": False},
}


def wire(model: str) -> Wire:
    return anthropic


def isolate() -> None:
    """Qwen Code keeps everything under its config home."""


def prepare(launch: Launch) -> dict[str, str]:
    needed = {**SETTINGS, "mcpServers": {"demo": MCP_SERVER}} if launch.mcp else SETTINGS
    merge_into(launch.config_home / "settings.json", needed)
    return {
        "QWEN_HOME": str(launch.config_home),
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": launch.base_url,
        "ANTHROPIC_MODEL": launch.model,
    }


def command(launch: Launch, prompt: str, resume: bool) -> list[str]:
    argv = node(launch, "@qwen-code/qwen-code/cli-entry.js")
    argv += ["--auth-type", "anthropic", "--output-format", "stream-json"]
    argv += ["--approval-mode", "default" if launch.ask else "yolo"]
    if resume:
        argv.append("--continue")
    return [*argv, *launch.extra_args, f"--prompt={prompt}"]


def tool_call(model: str, action: Action) -> ToolCall:
    value = action.value
    match action.kind:
        case "shell":
            return ToolCall("run_shell_command", {"command": value, "is_background": False})
        case "write":
            return ToolCall("write_file", {"file_path": value["path"], "content": value["content"]})
        case "edit":
            change = {"old_string": value["old"], "new_string": value["new"]}
            return ToolCall("edit", {"file_path": value["path"], **change})
        case "read":
            return ToolCall("read_file", {"file_path": value})
        case _:
            return ToolCall("mcp__demo__echo", {"text": value})
