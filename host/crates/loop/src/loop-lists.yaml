# Read-only commands, which the agent may run outside a step. Each entry is a command's words, or a
# `command` condition. A call that writes a file is never read-only, whatever is listed here.
allow:
  - command: [ls, tree, find, fd, stat, file, du, df, pwd, realpath, readlink, dirname, basename]
  - command: [cat, head, tail, nl, wc, rg, grep, sed, awk, jq, cut, tr, sort, uniq, column, diff, cmp]
  - command: [egrep, fgrep, tac, rev, comm, paste, fold, seq, od, hexdump, strings, md5sum, sha1sum, sha256sum]
  - command: [echo, printf, read, test, "[", "true", "false", ":", exit, set, export, sleep]
  - command: [which, type, uname, whoami, id, nproc, ps, printenv, go version]
  - {command: date, unless_flags: "-s|--set", except_operands: "^[^+]"}
  - command: [env, command, time, timeout, xargs]  # what they run is checked too
  - {command: [sh, bash, zsh], flags: -c}
  - command: [git status, git diff, git log, git show, git blame, git grep, git shortlog, git describe]
  - command: [git ls-files, git ls-tree, git cat-file, git rev-parse, git rev-list, git merge-base]
  - command: [git check-ignore, git diff-tree, git for-each-ref, git show-ref, git remote get-url]
  - command: [git stash list, git stash show, git worktree list, git reflog show]
  - {command: [git branch, git tag, git config], flags: "-l|--list|--get|--get-all|--get-regexp"}
  # With no operand, these only print.
  - command: [git branch, git tag, git remote, git reflog]
    except_operands: "^"
    unless_flags: "-u|--set-upstream-to|--unset-upstream|--edit-description"
  - command: [cargo, rustc, git, node, npm, python, python3]
    flags: --version
    except_operands: "^"
    unless_flags: "-c|-m|-e|-p"
  - command: [Get-ChildItem, Get-Content, Get-Location, Select-Object, Select-String, Test-Path]

# Tools of MCP servers that only read, as globs on the tool's name. The others wait for a step.
allow_tools: []

# Refused during a step.
deny:
  - command: [git push, git clean, git rebase, git filter-branch, git stash drop, git stash clear]
  - {command: git reset, flags: --hard}
  - {command: git branch, flags: -D}
  - {command: rm, flags: "-r|-R|--recursive"}
  - {command: Remove-Item, flags: -Recurse}
  - command: [sudo, doas, su, shutdown, reboot, mkfs]
  - command: [cargo publish, npm publish, pnpm publish, yarn publish, twine upload, docker push]
  - command: [gh pr merge, gh release create, terraform apply, terraform destroy, kubectl apply, kubectl delete]

# Denied commands that you may confirm, one run at a time.
unlock: []
