spec: style/v0.3
name: "PLUGIN_NAME"
version: 0.1.0
description: A rule that uses the PLUGIN_NAME predicate.

plugins:
  - { id: "PLUGIN_NAME", path: PLUGIN_NAME.wasm }

rules:
  - id: short-chains
    target: tool
    tool: shell
    action: block
    when:
      conditions:
        - { predicate: "PLUGIN_NAME", with: { most: 3 } }
    text: "Run fewer commands at once: {{predicate.message}}"
    tests:
      fires:
        - cd api && make && make test && make install
      quiet:
        - make && make test
        - echo "a && b && c && d"
