"""pi in print mode."""

from ..script import Action
from ..wire import ToolCall, Wire, anthropic
from . import DUMMY_KEY, MCP_SERVER, Launch, merge_into, node

DEFAULT_MODEL = "mock-model"


def wire(model: str) -> Wire:
    return anthropic


def isolate() -> None:
    """pi keeps everything under its config home."""


def prepare(launch: Launch) -> dict[str, str]:
    provider = {
        "baseUrl": launch.base_url,
        "api": "anthropic-messages",
        "apiKey": DUMMY_KEY,
        "models": [{"id": launch.model}],
    }
    merge_into(launch.config_home / "models.json", {"providers": {"mock": provider}})
    if launch.mcp:
        server = {**MCP_SERVER, "exposure": "direct"}
        merge_into(launch.config_home / "mcp.json", {"mcpServers": {"demo": server}})
    return {"PI_CODING_AGENT_DIR": str(launch.config_home), "PI_OFFLINE": "1"}


def command(launch: Launch, prompt: str, resume: bool) -> list[str]:
    argv = node(launch, "@earendil-works/pi-coding-agent/dist/bundle/cli.js")
    argv += ["--provider", "mock", "--model", launch.model, "--mode", "json"]
    if launch.trust:
        argv.append("--approve")
    if resume:
        argv.append("--continue")
    return [*argv, *launch.extra_args, "-p", prompt]


def tool_call(model: str, action: Action) -> ToolCall:
    value = action.value
    match action.kind:
        case "shell":
            return ToolCall("bash", {"command": value})
        case "write":
            return ToolCall("write", {"path": value["path"], "content": value["content"]})
        case "edit":
            change = {"oldText": value["old"], "newText": value["new"]}
            return ToolCall("edit", {"path": value["path"], "edits": [change]})
        case "read":
            return ToolCall("read", {"path": value})
        case _:
            return ToolCall("mcp__demo__echo", {"text": value})
