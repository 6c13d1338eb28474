"""Cline CLI, for the example codec."""

import subprocess

from ..script import Action
from ..wire import ToolCall, Wire, chat
from . import DUMMY_KEY, Launch, find_binary

DEFAULT_MODEL = "mock-model"
BINARY = "@cline/cli-linux-*/bin/cline"


def wire(model: str) -> Wire:
    return chat


def isolate() -> None:
    """Cline keeps everything under its config home."""


def prepare(launch: Launch) -> dict[str, str]:
    env = {"CLINE_DIR": str(launch.config_home), "CLINE_NO_AUTO_UPDATE": "1"}
    argv = [find_binary(launch.node_modules, BINARY), "auth", "-p", "openai-compatible"]
    argv += ["-k", DUMMY_KEY, "-m", launch.model, "-b", f"{launch.base_url}/v1"]
    home = {"HOME": str(launch.config_home)}
    subprocess.run(argv, env=env | home, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return env


def command(launch: Launch, prompt: str, resume: bool) -> list[str]:
    argv = [find_binary(launch.node_modules, BINARY), "--json", "--act", "--auto-approve", "true"]
    return [*argv, *launch.extra_args, prompt]


def tool_call(model: str, action: Action) -> ToolCall:
    value = action.value
    match action.kind:
        case "shell":
            return ToolCall("run_commands", {"commands": [value]})
        case "write":
            return ToolCall("editor", {"path": value["path"], "new_text": value["content"]})
        case "edit":
            change = {"old_text": value["old"], "new_text": value["new"]}
            return ToolCall("editor", {"path": value["path"], **change})
        case "read":
            return ToolCall("read_files", {"files": [{"path": value}]})
        case _:
            return ToolCall("demo__echo", {"text": value})
