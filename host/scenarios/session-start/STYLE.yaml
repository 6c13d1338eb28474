spec: style/v0.3
name: session-start
version: 1.0.0
description: A session starts with context.

rules:
  - id: welcome
    target: event
    event: session.start
    text: Read the contributing guide.
