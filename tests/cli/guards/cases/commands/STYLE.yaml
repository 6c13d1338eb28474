spec: style/v0.3
name: commands
version: 1.0.0
description: Each key of a command condition.
defaults: {action: block}

rules:
  - id: program-and-subcommand
    target: tool
    tool: shell
    when:
      conditions:
        - {command: [git stash drop, npm publish]}
    text: (program-and-subcommand)
    tests:
      fires:
        - git stash drop
        - /usr/bin/git -C api --no-pager stash drop -q
        - npm --workspace web publish
        - trap 'npm publish' EXIT
      quiet:
        - git stash
        - git -C stash drop
        - npm run publish
        - my-npm publish
        - echo npm publish

  - id: flags
    target: tool
    tool: shell
    when:
      conditions:
        - {command: rm, flags: ["-r|-R|--recursive", "-f|--force"]}
    text: (flags)
    tests:
      fires:
        - rm -vRf out
        - rm --force out -r
        - rm --rec --force out
      quiet:
        - rm -r out
        - rm -r -- -f
        - rm -r a; rm -f b

  - id: a-cluster-is-all-of-its-letters
    target: tool
    tool: shell
    when:
      conditions:
        - {command: rm, flags: -rf}
    text: (a-cluster-is-all-of-its-letters)
    tests:
      fires:
        - rm -rf out
        - rm -fvr out
        - rm -r out -f
      quiet:
        - rm -r out
        - rm -r a; rm -f b

  - id: a-long-option-with-one-dash-is-no-cluster
    target: tool
    tool: shell
    when:
      conditions:
        - {command: find, flags: -delete}
    text: (a-long-option-with-one-dash-is-no-cluster)
    tests:
      fires:
        - find . -delete
      quiet:
        - find . -depth -type l -ls

  - id: a-value-is-no-flag
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git commit, flags: "-n|--fixup"}
    text: (a-value-is-no-flag)
    tests:
      fires:
        - git commit -m wip -n
        - git commit --fixup=HEAD
      quiet:
        - git commit -m "-n"
        - git commit -mn
        - git commit --message --fixup

  - id: unless-flags
    target: tool
    tool: shell
    when:
      conditions:
        - {command: cargo publish, unless_flags: ["-n|--dry-run", --help]}
    text: (unless-flags)
    tests:
      fires:
        - cargo publish
        - cargo publish --dry-run && cargo publish
      quiet:
        - cargo publish -n
        - cargo publish --help

  - id: operand
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git push, operand: '^(main|push)$'}
    text: (operand)
    tests:
      fires:
        - git push origin main
        - branch=main; git push origin "$branch"
      quiet:
        - git push origin maintenance
        - git push -o main origin

  - id: except-operands
    target: tool
    tool: shell
    when:
      conditions:
        - {command: rmdir, except_operands: '^(build|dist)$'}
    text: (except-operands)
    tests:
      fires:
        - rmdir build src
        - rmdir build; rmdir src
        - ls | xargs rmdir build
      quiet:
        - rmdir -p build dist

  - id: values
    target: tool
    tool: shell
    when:
      conditions:
        - {command: kubectl apply, values: {"-n|--namespace": '^prod$'}}
    text: (values)
    tests:
      fires:
        - kubectl apply -n prod -f app.yaml
        - kubectl --namespace=prod apply -f app.yaml
        - kubectl apply -nprod -f app.yaml
      quiet:
        - kubectl apply -n staging -f prod
        - kubectl apply -f app.yaml

  - id: env
    target: tool
    tool: shell
    when:
      conditions:
        - {command: make deploy, env: {STAGE: '^prod$'}}
    text: (env)
    tests:
      fires:
        - STAGE=prod make deploy
        - env STAGE=prod make deploy
        - export STAGE=prod; make deploy
      quiet:
        - STAGE=dev make deploy
        - STAGE=prod make build; make deploy

  - id: value-flags
    target: tool
    tool: shell
    when:
      conditions:
        - {command: shipit release, flags: --now, value_flags: [--site, "-m|--note"]}
    text: (value-flags)
    tests:
      fires:
        - shipit --site eu release --now
      quiet:
        - shipit release --note --now
        - shipit release -m --now
