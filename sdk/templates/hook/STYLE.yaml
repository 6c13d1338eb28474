spec: style/v0.3
name: "PLUGIN_NAME"
version: 0.1.0
description: Runs the PLUGIN_NAME hook after each tool call.

plugins:
  - { id: "PLUGIN_NAME", path: PLUGIN_NAME.wasm }

native_hooks:
  - id: "PLUGIN_NAME"
    claude-code: { event: PostToolUse, plugin: "PLUGIN_NAME" }
    codex: { event: PostToolUse, plugin: "PLUGIN_NAME" }
