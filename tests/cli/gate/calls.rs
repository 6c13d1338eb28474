//! What the agent may do in each state.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::table::{CONFIG, Reply, Table, assert_says, open_plan, plan};

const READS: &[&str] = &[
    "cd src && ls -la | head -5",
    "git -C . --no-pager log --oneline -5 2>/dev/null || true",
    "GIT_PAGER=cat git diff HEAD~1 -- 'a b.txt'",
    "git -c color.ui=never log -c",
    "sed -n '1,200p;/fn [a-z]*/,/^}/p' src/lib.rs; nl -ba x | sed -e 's/[[:space:]]*$//g' -e 's|^./||'",
    "rg -n 'APPROVE_PLAN|style loop approve' docs ~/notes",
    "find . -name '*.rs' -exec wc -l {} + | sort -n | awk '{print $1}' | uniq -c",
    "for f in a b; do cat $f; done",
    "bash -lc 'git status --short'",
    "timeout 5 /usr/bin/grep -r x .",
    "cat .style/plan.json .style/loop.yaml",
    "style --project . loop status; style loop --help",
    "git branch -a; git remote -v; git tag -l 'v*'; git config --get user.name; git reflog -5",
    "git diff $(git merge-base HEAD main)..HEAD",
    "for f in $(git ls-files); do sed -n 1,5p -- \"$f\"; awk 'NR == 1' \"$f\"; done",
    "git ls-files | xargs sed -n 1p --",
    "awk 'NR >= 10 || /a|b/ {print $1}' x",
    "sed -E 's/[^/]*$//; s#a/##' x",
    "export LC_ALL=C; date +%F; python3 --version; printenv PATH",
];

const NOT_READS: &[&str] = &[
    "cargo build",
    "ls; make",
    "echo $(touch x)",
    "cat a > b",
    "ls 2> errors",
    "ls 'unclosed",
    "git commit -m x",
    "git branch new",
    "git diff --output=x",
    "git -c core.pager=make log",
    "git grep -Omake x",
    "GIT_EXTERNAL_DIFF=make git diff",
    "PATH=.:$PATH; ls",
    "./ls",
    "$TOOL x",
    "bash",
    "bash script.sh",
    "bash -c \"$(cat script.sh)\"",
    "cat script.sh | sh",
    "env make",
    "ls | xargs rm",
    "cat options | xargs sed p",
    "find . -empty -delete",
    "find . -exec make \\;",
    "find . $(cat options)",
    "rg --pre make x",
    "sed -i s/a/b/ x",
    "sed -n 'w out' x",
    "sed 's/a/make/e' x",
    "sed -n '/[]/s/]/w out/' x",
    "awk '{print > \"out\"}' x",
    "sort -o x y",
    "uniq a b",
    "mkdir src",
    "git branch --unset-upstream",
    "git tag v1",
    "git remote add a b",
    "git config a.b c",
    "git config a.b c --get",
    "git reflog expire --all",
    "git diff $(git describe; cat options)",
    "rg -e -- $(cat options)",
    "find -- . $(cat options)",
    "cat script | xargs sed --",
    "awk 'BEGIN { \"make\" | getline }'",
    "awk \"{ $(cat program) }\" x",
    "python3 -c 'x()' --version",
    "date -s tomorrow",
    "read PATH; ls",
    "export PATH=.; ls",
];

#[test]
fn outside_a_step_only_reading_passes() {
    let table = Table::new("claude-code").propose(&plan(3));
    table.expect(NOT_READS, READS);
    for tool in ["Read", "Grep", "Glob", "WebFetch", "TodoWrite", "Agent"] {
        assert_eq!(table.call(tool, json!({"file_path": "a"})), Reply::default(), "{tool}");
    }
    for tool in ["Edit", "NotebookEdit", "Bash", "mcp__files__write"] {
        assert_ne!(table.call(tool, json!({})).refusal, "", "{tool}");
    }
}

#[test]
fn the_allow_lists_are_the_users() {
    let config = "allow: [ls, {command: make, flags: -n}]\nallow_tools: ['mcp__docs__*']";
    let table = Table::new("codex").with_config(config).start();
    table.put(".style/loop.yaml", "allow: [cat]");
    table.expect(
        &["cat a", "make", "make -n > out"],
        &["cd src && ls", "make -n all", "style loop status"],
    );
    assert_eq!(table.call("mcp__docs__search", json!({})), Reply::default());
    assert_says(&table.call("mcp__db__query", json!({})).refusal, &["`allow_tools`"]);
}

#[test]
fn a_listed_command_is_told_why_it_is_not_read_only() {
    let table = Table::new("codex").start();
    assert_says(&table.shell("sed -n 1p $(ls)").refusal, &["put `--` first"]);
    assert_says(&table.shell("git diff --output=x").refusal, &["an option that writes"]);
}

#[test]
fn while_planning_only_the_plan_may_be_written() {
    let table = Table::new("codex").with_config("allow: [ls]").start();
    let patch =
        |files| format!("apply_patch <<'EOF'\n*** Begin Patch\n{files}\n*** End Patch\nEOF");
    let own = "*** Add File: .style/plan.json\n+{}";
    table.expect(
        &[
            &patch(format!("{own}\n*** Add File: a.txt\n+a")),
            "echo {} | tee .style/plan.json a.txt",
            "make > .style/plan.json",
            "ln -s ../a.txt .style/plan.json",
            "echo {} > src/.style/plan.json",
        ],
        &[
            &patch(own.into()),
            "mkdir -p .style && cat > .style/plan.json <<'EOF'\n{\"note\": \"wait for APPROVE_PLAN\"}\nEOF",
            "cd .style; printf '%s' '{}' | tee plan.json",
        ],
    );
    symlink("../a.txt", table.sandbox.project.join(".style/plan.json")).unwrap();
    assert_ne!(table.write(".style/plan.json").refusal, "");
}

#[test]
fn a_step_writes_only_its_files() {
    let table = Table::new("codex").with_config(&format!("{CONFIG}deny: []")).running(&plan(3));
    table.put("shared/old/a.txt", "");
    table.put("src/kept.txt", "");
    symlink("../src", table.sandbox.project.join("shared/link")).unwrap();
    table.expect(
        &[
            "echo x > src/2.txt",
            "cd shared && touch ../src/2.txt",
            "touch ../outside.txt",
            "touch shared/link/2.txt",
            "mv src/kept.txt shared/",
            "rm -r src",
            "git restore src",
        ],
        &[
            "cargo build",
            "echo x >> src/1.txt 2>/dev/null",
            "cp src/kept.txt shared/a/b",
            "rm -r shared/old",
            "git restore shared",
            "t=$(mktemp); sort src/1.txt > $t; mv $t src/1.txt",
        ],
    );
}

#[test]
fn files_can_exclude_or_be_empty() {
    let mut plan = plan(3);
    plan["steps"][0]["files"] = json!(["!docs/"]);
    plan["steps"][1]["files"] = json!([]);
    let table = Table::new("codex").running(&plan);
    table.expect(&["touch docs/a.md", "touch ../outside"], &["touch src/a.rs"]);
    table.stop();
    table.say("APPROVE_NEXT");
    table.expect(&["touch src/a.rs"], &["cargo test"]);
}

#[test]
fn the_deny_list_holds_during_a_step() {
    let table = Table::new("codex").running(&open_plan());
    let too_deep = format!("{}git push{}", "( ".repeat(100), " )".repeat(100));
    table.expect(
        &[
            "git push",
            "make && git -C . push",
            "sh -c 'rm -fr build'",
            "git reset --hard",
            &too_deep,
        ],
        &["git commit -m 'then git push'", "rm a.txt", "touch ../outside"],
    );
}

#[test]
fn a_script_of_too_many_commands_is_refused() {
    let table = Table::new("codex").running(&open_plan());
    let long_way = format!("cd {}; chmod +x {}", "a/".repeat(100_000), "b ".repeat(10_000));
    table.expect(&[&"ls;".repeat(5001)], &[&"ls;".repeat(5000), &long_way]);
}

const UNLOCKED: &str = "verify: {unit: 'true'}\ndeny: [git push, sudo]\nunlock: [git push]";

#[test]
fn an_unlocked_command_is_put_to_the_user_each_time() {
    let table = Table::new("claude-code").with_config(UNLOCKED).running(&open_plan());
    for _ in 0..2 {
        assert_says(&table.shell("git push").question, &["git push", "needs the user's yes"]);
    }
    assert_ne!(table.shell("git push && sudo ls").refusal, "");
    // With nobody to answer the question, the agent stops, and the user answers then.
    assert_says(&table.stop().notice, &["is finished", "APPROVE_COMMAND"]);
    table.say("APPROVE_COMMAND");
    table.expect(&["touch a.txt"], &["git push"]);
    table.expect(&["git push"], &[]);
}

#[test]
fn where_a_harness_cannot_ask_the_prompt_approves_one_run() {
    let table = Table::new("codex").with_config(UNLOCKED).running(&open_plan());
    assert_says(&table.say("APPROVE_COMMAND").notice, &["means nothing"]);
    assert_says(&table.shell("git push origin a").refusal, &["APPROVE_COMMAND"]);
    assert_says(&table.stop().notice, &["waiting for you", "git push origin a"]);
    table.assert_at("running", Some(1));
    assert_says(&table.say("APPROVE_COMMAND").context, &["once: git push origin a"]);
    assert_eq!(table.shell("git push origin a"), Reply::default());
    assert_ne!(table.shell("git push origin a").refusal, "");

    table.run(&["approve"]).ok();
    table.say("Go on.");
    assert_eq!(table.shell("git push origin a"), Reply::default());
    table.shell("git push origin a");
    table.say("APPROVE_COMMAND");
    assert_ne!(table.shell("git push --force origin a").refusal, "");
    table.say("No, leave it.");
    assert_says(&table.stop().notice, &["is finished"]);
}
