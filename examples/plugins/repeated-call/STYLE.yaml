spec: style/v0.3
name: repeated-call
version: 1.0.0
description: Tells the model when it is going round in circles.

plugins:
  - { id: repeated-call, path: repeated-call.wasm, allow: { state: true } }

native_hooks:
  - id: repeated-call
    claude-code: { event: PostToolUse, plugin: repeated-call }
    codex: { event: PostToolUse, plugin: repeated-call }
