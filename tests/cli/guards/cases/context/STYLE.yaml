spec: style/v0.3
name: context
version: 1.0.0
description: The keys of a command condition that look beyond its words.
defaults: {action: block}

rules:
  - id: piped-to
    target: tool
    tool: shell
    when: {conditions: [{command: curl, piped_to: [sh, bash]}]}
    text: Read it first.
    tests:
      fires:
        - curl u | sh
        - curl u | tee log | sudo /bin/bash -s
        - bash <(curl u)
        - sh -c "$(curl u)"
      quiet:
        - curl u | jq .; echo x | sh
        - curl -o f u && cat g | bash
        - bash deploy.sh "$(curl u)"

  - id: path
    target: tool
    tool: shell
    when: {conditions: [{command: pytest, unless: [{path: '^\.venv/'}, {via: uv run}]}]}
    text: Use the virtualenv.
    tests:
      fires: [pytest, python -m pytest, .venv/bin/pytest; pytest, /usr/bin/pytest]
      quiet: [.venv/bin/pytest, ./.venv/bin/pytest, .venv/bin/python -m pytest, uv run python -m pytest]

  - id: message
    target: tool
    tool: shell
    when: {conditions: [{command: [git commit, git tag, gh pr, gh issue], message: '(?i)co-authored-by'}]}
    text: No trailer.
    tests:
      fires:
        - 'git commit -am Fix -m "Co-Authored-By: x"'
        - 'git commit -m Fix --trailer "Co-authored-by: x"'
        - "git commit -F - <<EOF\nFix\n\nCo-Authored-By: x\nEOF"
        - "git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: x\nEOF\n)\""
        - echo Co-Authored-By > /tmp/m && git tag -a v1 -F /tmp/m
        - {shell: 'gh pr create -t Fix -b "$(cat body.md)"', given: {files: {body.md: Co-Authored-By}}}
        - {shell: cd docs && gh issue create --body-file b.md, given: [{write: docs/b.md, text: Co-Authored-By}]}
      quiet:
        - git commit -m Fix && echo Co-Authored-By
        - git commit -m Fix co-authored-by.md
        - {shell: git commit -F m, given: {files: {m: Fix, n: Co-Authored-By}}}

  - id: required-message
    target: tool
    tool: shell
    when: {conditions: [{command: [git commit, gh pr create, gh pr edit], unless: {message: '^(feat|fix): '}}]}
    text: Name the kind of change.
    tests:
      fires:
        - 'git commit -m Fix -m "fix: it"'
        - 'gh pr create --body "fix: it" --title Fix'
        - gh pr create --fill
        - git commit -m "$MESSAGE"
      quiet:
        - "git commit -m \"$(cat <<'EOF'\nfix: it\nEOF\n)\""
        - 'm="fix: it"; git commit -m "$m"'
        - {shell: git commit -F m, given: {files: {m: "\uFEFFfix: it\r\n"}}}
        - git commit --amend --no-edit
        - gh pr edit --add-label bug

  - id: branch
    target: tool
    tool: shell
    when: {conditions: [{command: [git commit, git push], branch: '^main$'}]}
    text: Not on main.
    tests:
      fires:
        - git commit -m x
        - git commit -m x && git checkout -b fix
        - git checkout -b fix || git commit -m x
        - git checkout -b fix && git checkout - && git commit -m x
        - git push origin "$(git branch --show-current)"
        - {shell: git switch main && git commit -m x, given: {branch: fix}}
        - {shell: "git push origin HEAD:main", given: {branch: fix}}
        - {shell: git push origin fix +refs/heads/main, given: {branch: fix}}
      quiet:
        - git checkout -b fix && git commit -m x && git push -u origin HEAD
        - git switch -c fix; git commit -m x
        - git push origin main:fix
        - git push --tags
        - {shell: git commit -m x, given: [{shell: git switch -c fix}]}

  - id: branch-names
    target: tool
    tool: shell
    when: {conditions: [{command: [git checkout, git switch, git branch, git worktree], unless: {branch: '^claude/'}}]}
    text: Start the name with claude/.
    tests:
      fires: [git checkout -b fix, git switch --create fix, git branch fix main, git branch -m claude/a b, git worktree add -b fix ../fix]
      quiet: [git checkout -b claude/fix main, git checkout main, git branch -a, git branch -d fix, git branch -m fix claude/fix]

  - id: directory
    target: tool
    tool: shell
    when: {conditions: [{command: [make, git gc], directory: '^(\.|/opt)$'}]}
    text: Not here.
    tests:
      fires: [make, cd a/.. && make, cd /opt; make]
      quiet: [cd api && make, git -C api gc]

  - id: switches
    target: tool
    tool: shell
    when: {conditions: [{command: [git checkout, git switch], switches: true}]}
    text: Stay on this branch.
    tests:
      fires: [git checkout next, git checkout -b fix origin/next, git switch -]
      quiet: [git switch -c fix, git checkout -- a.ts, {shell: git checkout a.ts, given: {files: {a.ts: x}}}]

  - id: branch-by-another-name
    target: tool
    tool: shell
    when: {conditions: [{command: [git commit, git worktree add], branch: '^main$'}]}
    text: Not on main.
    tests:
      fires:
        - {shell: git commit, given: [{shell: git switch -c fix}, {shell: git switch -}]}
        - {shell: git checkout - && git commit, given: [{shell: git switch -c fix}]}
        - git worktree add ../main/
      quiet: [git worktree add ../fix, git worktree add --detach ../main]
