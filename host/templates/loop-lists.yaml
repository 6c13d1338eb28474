# Read-only commands, which the agent may run outside a step. Each entry is a command's words, or a
# `command` condition. A call that writes a file is never read-only, whatever is listed here.
allow:
  - command: [ls, tree, find, fd, stat, file, du, df, pwd, realpath, readlink, dirname, basename]
  - command: [cat, head, tail, nl, wc, rg, grep, sed, awk, jq, cut, tr, sort, uniq, column, diff, cmp]
  - command: [echo, printf, read, test, "[", "true", "false", ":", exit, set, sleep, which, type, uname, whoami]
  - command: [env, command, time, timeout, xargs]  # what they run is checked too
  - {command: [sh, bash, zsh], flags: -c}
  - command: [git status, git diff, git log, git show, git blame, git grep, git shortlog, git describe]
  - command: [git ls-files, git ls-tree, git cat-file, git rev-parse, git rev-list, git merge-base]
  - command: [git stash list, git worktree list]
  - {command: git branch, flags: "--show-current|--list"}
  - command: [style list, style loop status, style loop history, style loop diff]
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
