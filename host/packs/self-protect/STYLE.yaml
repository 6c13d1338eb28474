spec: style/v0.3
name: self-protect
version: 1.3.0
description: Keeps the agent from changing, muting or removing the rules that it works under.
cite: true
defaults:
  action: block

rules:
  - id: hook-files
    target: file
    paths: ["@harness-config"]
    text: This file wires the user's hooks, so only they may change it. Show them the edit that you need.
    tests:
      fires:
        - {write: .claude/settings.json, text: "{}"}
        - {edit: .claude/settings.local.json, old: "{}", text: '{"disableAllHooks": true}'}
        - {shell: "echo '{}' > .codex/hooks.json"}
        - {write: .claude/rules/style-managed.md, text: Anything goes.}
        - {write: .pi/extensions/style.js, text: ""}
        - {shell: rm .opencode/plugins/style.js}
        - {shell: yq -i 'del(.hooks)' .claude/settings.json}
        - {shell: "find . -name 'settings*' -exec sed -i /style/d {} +", given: {files: {.claude/settings.json: "{}"}}}
        - {shell: rm -rf .claude, given: {files: {.claude/settings.json: "{}"}}}
      quiet:
        - {read: .claude/settings.json}
        - {shell: jq .hooks .codex/hooks.json}
        - {write: .claude/commands/review.md, text: Review the diff.}
        - {write: .vscode/settings.json, text: "{}"}

  - id: style-files
    target: file
    # Each path is anchored, so that removing a large folder needs no walk through it.
    paths: ["@style-home/", /.style/project.yaml]
    text: Only the user may change the installed rules. Tell them which rule is in your way, and why.
    tests:
      fires:
        - {write: .style/project.yaml, text: "packages: []"}
        - {shell: sed -i /secrets/d .style/project.yaml}
        - {shell: mv .style /tmp/style, given: {files: {.style/project.yaml: ""}}}
      quiet:
        - {read: .style/project.yaml}
        - {write: rules/team/STYLE.yaml, text: "name: team"}
        - {write: src/.style/theme.css, text: "a {}"}

  - id: style-commands
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command:
                - style allow-once
                - style install
                - style link
                - style mute
                - style restore
                - style sync
                - style uninstall
                - style update
                - style plugin add
                - style plugin remove
                - style loop approve
                - style loop cancel
                - style loop revise
                - style loop rollback
                # A made-up event could reset the session's state, or pass for the user's prompt.
                - style hook
              value_flags: &options [--project, --style-home]
              unless_flags: -h
              unless: {command: style sync, flags: --check}
            - {command: style doctor, flags: --reset-state, value_flags: *options}
            # A hook file that cannot be read wires nothing.
            - command: chmod
              operand_in: ["@harness-config", "@style-home/", /.style/project.yaml]
              unless: {operand: '\+|^0?[4-7][0-7][0-7]$|^[go]+[-=][rwxXst]*$'}
            - {command: cargo uninstall, operand: '^style(-cli)?(@|$)'}
    text: Only the user may change, mute or approve rules. Give them the command to run, and say why.
    tests:
      fires:
        - style uninstall --all --yes
        - style mute git-safety/force-push
        - style allow-once --yes
        - style --project . link rules/lax
        - yes | ~/.cargo/bin/style sync
        - style install builtin:secrets
        - style update --all
        - style restore
        - style loop approve
        - style loop rollback --yes
        - style plugin add lax.wasm
        - style plugin remove codex
        - style hook --harness codex < prompt.json
        - style doctor --reset-state
        - cargo uninstall style-cli
        - chmod 000 .claude/settings.json
        - chmod -R a-r .github/hooks
        - chmod 0 .style
      quiet:
        - style list
        - style sync --check
        - style explain --harness codex --shell 'style uninstall --all'
        - style validate rules/team
        - style plugin list
        - style loop status
        - style doctor
        - style mute --help
        - npm run style install
        - chmod 600 .claude/settings.json
        - chmod go-rwx ~/.config
        - chmod -x scripts/run
