spec: style/v0.3
name: unknown-script
version: 1.0.0
description: Tells the model which npm scripts there are when it makes one up.

plugins:
  - { id: unknown-script, path: unknown-script.wasm, allow: { read: [package.json] } }

rules:
  - id: known-scripts
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - { command: [npm, pnpm] }
        - { predicate: unknown-script }
    text: "The project's package.json has no such script. It has: {{predicate.message}}"
    tests:
      fires:
        - shell: npm run build && CI=1 npm run lint -- --fix
          given: &project
            files:
              package.json: '{"description": "café ☕", "scripts": {"build": "tsc", "check": "biome ci"}}'
      quiet:
        - { shell: npm run check, given: *project }
        - { shell: npm run lint --if-present, given: *project }
        - { shell: cd web && npm run lint, given: *project }
        - npm run lint
