spec: style/v0.3
name: git-safety
version: 1.0.0
description: Stops git commands that lose work for good or skip the repository's hooks.
defaults:
  action: block

rules:
  - id: force-push
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {command: git push, flags: "-f|--force|--mirror", unless_flags: "-n|--dry-run"}
            - {command: git push, operand: '^\+', unless_flags: "-n|--dry-run"}
    text: A force push can erase other people's commits. Use git push --force-with-lease, without a + refspec.
    tests:
      fires:
        - git push --force
        - git -C api push -uf origin main
        - git push origin +HEAD:main
        - git push --mirror
        - git push --force-with-lease --force
        - bash -c 'git fetch && git push -f'
      quiet:
        - git push -u origin main
        - git push --force-with-lease
        - git push --force --dry-run
        - git commit -m "Explain git push --force"

  - id: delete-main-branch
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {command: git push, flags: "-d|--delete", operand: '^(refs/heads/)?(main|master|trunk|develop)$'}
            - {command: git push, operand: '^:(refs/heads/)?(main|master|trunk|develop)$'}
    text: This deletes a long-lived branch on the remote. Leave it, or ask the user to delete it.
    tests:
      fires:
        - git push origin --delete main
        - git push origin :master
      quiet:
        - git push origin --delete fix/main-menu
        - git push origin HEAD:main

  - id: hard-reset
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git reset, flags: --hard}
    text: A hard reset destroys uncommitted work. Run git stash first if needed, then use git reset --keep.
    tests:
      fires:
        - git reset --hard
        - git fetch && git reset origin/main --hard
      quiet:
        - git reset --keep origin/main
        - git reset --soft HEAD~1

  - id: clean
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git clean, flags: "-f|--force", unless_flags: ["-n|--dry-run", "-i|--interactive"]}
    text: Git cannot bring back untracked files. List them with git clean -n, then rm the ones you mean by name.
    tests:
      fires:
        - git clean -f
        - git clean -xdf
      quiet:
        - git clean -n
        - git clean -fdn

  - id: discard-changes
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: [git checkout, git restore]
              operand: &whole-tree '^((\.\.?/)*(\.\.?|\*)/?|:/[.*]?|:\(top\))$'
              unless_flags: ["-S|--staged", "-p|--patch", "--ours|--theirs"]
            - {command: git restore, flags: "-W|--worktree", operand: *whole-tree, unless_flags: "-p|--patch"}
            - {command: [git checkout, git switch], flags: "-f|--force|--discard-changes"}
    text: This discards every uncommitted change, the user's too. Restore files by name, or use git stash.
    tests:
      fires:
        - git checkout .
        - git checkout HEAD -- .
        - git restore :/
        - git restore --staged --worktree .
        - git checkout -f main
        - git switch --discard-changes main
      quiet:
        - git checkout main
        - git checkout -- ./src/lib.rs
        - git checkout --theirs .
        - git restore --staged .
        - git restore .gitignore

  - id: stash-clear
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git stash clear}
    text: This drops every stash, the user's too. Drop only your own, with git stash drop.
    tests:
      fires:
        - git stash clear
      quiet:
        - git stash drop
        - git stash push -m clear

  - id: purge-reflog
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: git reflog expire
              values: {"--expire|--expire-unreachable": '^(now|all)$'}
              unless_flags: --dry-run
            - {command: git gc, values: {--prune: '^(now|all)$'}}
    text: This removes the only way to recover lost commits. Use plain git gc, or ask the user.
    tests:
      fires:
        - git reflog expire --expire=now --all
        - git gc --aggressive --prune=now
      quiet:
        - git reflog
        - git gc --prune=2.weeks.ago

  - id: skip-hooks
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {command: git commit, flags: "-n|--no-verify"}
            - {command: &hooked [git commit, git push, git merge, git pull, git rebase, git am], flags: --no-verify}
            - {command: *hooked, env: {HUSKY: '^0$'}}
            - {command: *hooked, env: {HUSKY_SKIP_HOOKS: '^(1|true)$'}}
            - {command: *hooked, env: {LEFTHOOK: '^(0|false)$'}}
            - {command: *hooked, env: {SKIP: '.'}}
            - {command: *hooked, values: {-c: '^core\.hooks[Pp]ath='}}
            - {command: git config core.hooksPath, operand: '^(/dev/null)?$'}
    text: Do not skip the repository's hooks. Fix what they report, or tell the user why they cannot pass.
    tests:
      fires:
        - git commit --no-verify -m wip
        - git commit -anm wip
        - git push --no-verify
        - HUSKY=0 git commit -m wip
        - export HUSKY=0; git push
        - HUSKY_SKIP_HOOKS=1 git commit -m wip
        - LEFTHOOK=0 git push
        - SKIP=mypy git commit -m wip
        - git -c core.hooksPath=/dev/null commit -m wip
        - git config --local core.hooksPath /dev/null
      quiet:
        - git commit -m "-n"
        - git push -n
        - git merge -n topic
        - HUSKY=0 npm ci && git commit -m deps
        - git -c user.name=bot commit -m deps
        - git config core.hooksPath .githooks

  - id: remove-dirty-worktree
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - {command: git worktree remove, flags: "-f|--force"}
    text: With --force, the worktree's uncommitted work is lost. Check git status there, then retry if it can go.
    tests:
      fires:
        - git worktree remove --force ../hotfix
      quiet:
        - git worktree remove ../hotfix
