"""Tells the user which tool the agent has used."""

from style_sdk.hook import Call, Reply, hook, parse_json


def handle(call: Call) -> Reply:
    tool = parse_json(call.payload).get("tool_name")
    if not tool:
        return Reply()
    return Reply.json({"systemMessage": f"{call.harness} used {tool}"})


Handler = hook(handle)
