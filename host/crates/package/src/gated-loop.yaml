spec: style/v0.3
name: gated-loop
version: 1.0.0
description: Wires the hooks that `style loop` needs. With no task, it does nothing.

rules:
  # During a task the gate itself refuses this. Switch the rule on to refuse it between tasks too.
  - id: keep-settings
    enabled: false
    target: file
    action: block
    paths: [/.style/loop.yaml]
    text: This file names commands that run outside your sandbox, so only the user may change it.
    tests:
      fires:
        - {write: .style/loop.yaml, text: "verify: {}"}
      quiet:
        - {read: .style/loop.yaml}
