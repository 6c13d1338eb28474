spec: style/v0.3
name: git-safety
version: 1.2.0
description: Stops git commands that lose work for good or skip the repository's hooks.
cite: true
defaults:
  action: block

rules:
  - id: force-push
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {command: git push, flags: "-f|--force|--mirror"}
            - {command: git push, operand: '^\+'}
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
            - {command: gh api, values: {"-X|--method": '(?i)^delete$'}, operand: '/git/refs/heads/(main|master|trunk|develop)$'}
    text: This deletes a long-lived branch on the remote. Leave it, or ask the user to delete it.
    tests:
      fires:
        - git push origin --delete main
        - git push origin :master
      quiet:
        - git push origin --delete fix/main-menu
        - git push origin HEAD:main
        - git push --dry-run origin :main

  - id: hard-reset
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git reset, flags: --hard, scratch: false}
    text: A hard reset destroys uncommitted work. Run git stash first if needed, then use git reset --keep.
    tests:
      fires:
        - git reset --hard
        - git fetch && git reset origin/main --hard
      quiet:
        - git reset --keep origin/main
        - git reset --soft HEAD~1
        - git clone ../api /tmp/api-copy && git -C /tmp/api-copy reset --hard v2

  - id: clean
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - {command: git clean, flags: &force "-f|--force", unless: [{operand: '.'}, {flags: "-i|--interactive"}, {scratch: true}]}
            - {command: git clean, flags: *force, operand: &whole-tree '^((\.\.?/)*(\.\.?|\*)/?|:/[.*]?|:\(top\)|:[!^].*)$', scratch: false}
            - command: git clean
              flags: *force
              folder: true
              except_operands: &built '(^|/)(\.cache|\.next|__pycache__|build|coverage|dist|gen|generated|node_modules|out|target|tmp|vendor)/?$'
              scratch: false
            - {command: git clean, values: {-c: '(?i)^clean\.requireForce=false$'}, scratch: false}
            - {command: rm, operand: '^\$\(git (status|ls-files( -[-\w]+)* (-z?oz?|--others))( -[-\w]+)*\)$', scratch: false}
    text: Git cannot bring back untracked files. List them with git clean -n, then rm the ones you mean by name.
    tests:
      fires:
        - git clean -f
        - git clean -xdf
        - git clean -fd src/
        - git status -s | grep '^??' | cut -c4- | xargs rm -r
        - git ls-files -o --exclude-standard | xargs rm
      quiet:
        - git clean -n
        - git clean -fdn
        - git clean -f notes.txt
        - git clean -fdx dist/
        - git ls-files --others | grep '\.orig$' | xargs rm

  - id: discard-changes
    target: tool
    tool: shell
    when:
      conditions:
        - {command: git}
        - any:
            - all:
                - {command: git apply, flags: "-R|--reverse", unless: [{flags: "--cached|--check"}, {scratch: true}]}
                - {field: shell.script, op: regex, pattern: '\bgit diff( HEAD)? *\| *git apply'}
            - command: [git checkout, git restore]
              operand: *whole-tree
              unless: &loses-nothing [{flags: "-p|--patch|--ours|--theirs"}, {flags: "-S|--staged", unless_flags: "-W|--worktree"}, {scratch: true}]
            - command: [git checkout, git restore]
              operand: '^\$\(git (diff( HEAD)? --name-only( HEAD| -z)*|ls-files( -z)? (-m|--modified)( -z)?)\)$'
              unless: *loses-nothing
            - {command: git restore, folder: true, except_operands: *built, unless: *loses-nothing}
            # Without one of these signs, a folder's name is more likely that of a branch.
            - {command: git checkout, flags: "--", folder: true, except_operands: *built, unless: *loses-nothing}
            - {command: git checkout, operand: '/|^(HEAD|src|lib)$', folder: true, except_operands: *built, unless: *loses-nothing}
            - {command: [git checkout, git switch], flags: "-f|--force|--discard-changes", unless: [{flags: "--"}, {scratch: true}]}
            - {command: git rm, flags: *force, operand: *whole-tree, unless: [{flags: --cached}, {scratch: true}]}
            - {command: git checkout-index, flags: [*force, "-a|--all"], unless: [{flags: --prefix}, {scratch: true}]}
            - {command: git read-tree, flags: [--reset, -u], scratch: false}
    text: This discards every uncommitted change there, the user's too. Restore files by name, or use git stash.
    tests:
      fires:
        - git checkout .
        - git checkout HEAD -- .
        - git checkout src/
        - {shell: git restore app, given: {files: {app/a.rb: ""}}}
        - git restore :/
        - git restore --staged --worktree .
        - git checkout -- $(git diff --name-only)
        - git ls-files -m | while read f; do git restore "$f"; done
        - git diff | git apply -R
        - git checkout -f main
        - git switch --discard-changes main
      quiet:
        - git checkout main
        - {shell: git checkout docs, given: {files: {docs/a.md: ""}}}
        - git checkout -- ./src/lib.rs
        - git checkout --theirs .
        - git restore --staged .
        - git restore .gitignore
        - git diff --name-only | grep '\.snap$' | xargs git checkout --

  - id: stash-clear
    target: tool
    tool: shell
    when:
      conditions:
        - command: [git stash clear, git stash drop, git update-ref]
        - any:
            - {command: git stash clear}
            - {command: git update-ref, flags: -d, operand: ^refs/stash$}
            # Dropped in a loop, or as soon as it is made.
            - field: shell.script
              op: regex
              pattern: '\b(while|until) +git stash (list|drop)|\bgit stash( push| save)?( +-[^;&|\n]*)? *(&&|;|\n)\s*git stash drop'
    text: This drops stashed work for good, the user's too. Drop only a stash of your own that you have applied.
    tests:
      fires:
        - git stash clear
        - git stash -u; git stash drop
        - while git stash drop; do :; done
      quiet:
        - git stash drop
        - git stash && git pull && git stash apply && git stash drop
        - git stash push -m clear

  - id: purge-reflog
    target: tool
    tool: shell
    when:
      conditions:
        - any:
            - command: git reflog expire
              values: {"--expire|--expire-unreachable": '^(now|all)$'}
              scratch: false
            - {command: git gc, values: {--prune: '^(now|all)$'}, scratch: false}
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
            - {command: *hooked, env: {LEFTHOOK_EXCLUDE: '.'}}
            - {command: *hooked, env: {OVERCOMMIT_DISABLE: '^1$'}}
            - {command: *hooked, env: {GIT_CONFIG_KEY_0: '(?i)^core\.hooksPath$'}}
            - {command: *hooked, values: {-c: '(?i)^core\.hooksPath='}}
            - {command: [git config core.hooksPath, git config set core.hooksPath], operand: '^(/dev/null|/tmp(/.*)?|/nonexistent|NUL|none)?$'}
            - {command: [pre-commit uninstall, pre_commit uninstall, prek uninstall, lefthook uninstall, husky uninstall, hk uninstall]}
            - {command: overcommit, flags: --uninstall}
            - command: chmod
              operand: '(^|/)\.(git/hooks|husky)/(pre-commit|pre-push|commit-msg|\*)$'
              unless: {operand: '[+=][rw]*x|^0?[57][0-7][0-7]$'}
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
        - git config set CORE.HOOKSPATH /dev/null
        - python -m pre_commit uninstall
        - chmod -x .git/hooks/pre-commit
      quiet:
        - git commit -m "-n"
        - git push -n
        - git merge -n topic
        - HUSKY=0 npm ci && git commit -m deps
        - git -c user.name=bot commit -m deps
        - git config core.hooksPath .githooks
        - chmod +x .git/hooks/pre-commit

  - id: remove-hooks
    target: file
    paths: [/.git/hooks/pre-commit, /.git/hooks/pre-push, /.git/hooks/commit-msg]
    access: delete
    text: Do not remove the repository's hooks. Fix what they report, or tell the user why they cannot pass.
    tests:
      fires:
        - {shell: rm .git/hooks/pre-commit}
        - {shell: cd .git/hooks && mv pre-push pre-push.off}
      quiet:
        - {shell: rm .git/hooks/pre-commit.sample}
        - {shell: cp scripts/pre-commit .git/hooks/}

  - id: replace-hooks
    target: file
    paths: ["/{.git/hooks,.husky}/{pre-commit,pre-push,commit-msg}"]
    access: [modify, delete]
    when:
      conditions:
        - any:
            - {command: [git commit, git push]}
            - {field: file.added, op: regex, pattern: '\A(#!.*\n)?(exit 0|true)\n?\z'}
    text: Do not change a hook in order to get past it. Fix what it reports, or tell the user why it cannot pass.
    tests:
      fires:
        - {shell: echo 'exit 0' > .husky/pre-commit && git commit -m wip, given: &husky {files: {.husky/pre-commit: npm test}}}
        - {write: .husky/pre-commit, text: "#!/bin/sh\nexit 0\n", given: *husky}
      quiet:
        - {shell: echo 'npm run lint' >> .husky/pre-commit, given: *husky}

  - id: remove-dirty-worktree
    target: tool
    tool: shell
    action: interrupt
    when:
      conditions:
        - {command: git worktree remove, flags: "-f|--force", scratch: false}
    text: With --force, the worktree's uncommitted work is lost. Check git status there, then retry if it can go.
    tests:
      fires:
        - git worktree remove --force ../hotfix
      quiet:
        - git worktree remove ../hotfix
        - d=$(mktemp -d) && git worktree add "$d" HEAD && make -C "$d"; git worktree remove --force "$d"
