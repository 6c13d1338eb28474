//! `--changed`, `--base` and `--added-only`.

use super::{added, findings, git, rule, scan, with_rules};
use crate::support::{STYLE, Sandbox, payload};

fn repository() -> Sandbox {
    let sandbox = with_rules(&rule("todo", &added("contains", "TODO"), "action: block"));
    git(&sandbox, "init -q -b main");
    sandbox.write(".gitignore", "ignored\n");
    for path in ["kept", "edited", "deleted", "moved"] {
        sandbox.write(path, format!("{path}\nTODO\n"));
    }
    sandbox
}

fn commit(sandbox: &Sandbox) {
    git(sandbox, "add -A");
    git(sandbox, "commit -q -m x");
}

#[test]
fn a_tracked_file_counts_whatever_the_ignore_rules_say() {
    let sandbox = repository();
    sandbox.write("sub/ignored", "TODO\n");
    assert_eq!(findings(&scan(&sandbox, &["sub"]).ok()), [""; 0]);
    git(&sandbox, "add --force sub/ignored");
    assert_eq!(findings(&scan(&sandbox, &["sub"]).exits(1)), ["sub/ignored:1:1 todo"]);
}

#[test]
fn changes_inside_a_submodule_count() {
    let sandbox = repository();
    sandbox.write("inner/edited", "TODO\n");
    for arguments in ["init -q", "add -A", "commit -q -m x"] {
        git(&sandbox, &format!("-C inner {arguments}"));
    }
    commit(&sandbox);
    sandbox.write("inner/new", "TODO\n");
    assert_eq!(findings(&scan(&sandbox, &["--changed"]).exits(1)), ["inner/new:1:1 todo"]);
    sandbox.write("inner/edited", "TODO\nTODO too\n");
    let added = ["inner/edited:2:1 todo", "inner/new:1:1 todo"];
    assert_eq!(findings(&scan(&sandbox, &["--added-only"]).exits(1)), added);
}

#[test]
fn only_files_that_differ_from_head_are_scanned() {
    let sandbox = repository();
    git(&sandbox, "add kept");
    assert_eq!(findings(&scan(&sandbox, &["--changed"]).exits(1)).len(), 4);
    commit(&sandbox);
    let clean = sandbox.style(&["scan", "--package", "../demo", "--changed"]).ok();
    assert!(clean.stderr.contains("--base"), "{clean:?}");

    sandbox.write("edited", "edited\nTODO\nfine\n  TODO too\n");
    sandbox.write("sub/né w", "TODO\n");
    sandbox.write("ignored", "TODO\n");
    git(&sandbox, "rm -q deleted");
    git(&sandbox, "mv moved there");
    let all = ["edited:2:1 todo", "edited:4:3 todo", "sub/né w:1:1 todo", "there:2:1 todo"];
    assert_eq!(findings(&scan(&sandbox, &["--changed"]).exits(1)), all);
    assert_eq!(findings(&scan(&sandbox, &["--changed", "sub"]).exits(1)), all[2..3]);
    assert_eq!(findings(&scan(&sandbox, &["--added-only"]).exits(1)), all[1..3]);
}

#[test]
fn a_base_takes_in_the_commits_of_the_branch_and_no_others() {
    let sandbox = repository();
    commit(&sandbox);
    git(&sandbox, "branch topic");
    sandbox.write("kept", "changed on main\n");
    commit(&sandbox);
    git(&sandbox, "checkout -q topic");
    sandbox.write("new", "TODO\n");
    commit(&sandbox);
    assert_eq!(findings(&scan(&sandbox, &["--base", "main"]).exits(1)), ["new:1:1 todo"]);
    assert_eq!(scan(&sandbox, &["--base=--all"]).exits(1).codes(), ["bad-base"]);
}

#[test]
fn outside_a_repository_it_fails_rather_than_passes() {
    let sandbox = with_rules(&rule("todo", &added("contains", "TODO"), ""));
    assert_eq!(scan(&sandbox, &["--changed"]).exits(1).codes(), ["not-a-repository"]);
}

#[test]
fn as_a_stop_check_it_sends_the_agent_back_with_the_findings() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(STYLE, sandbox.bin.join("style")).unwrap();
    git(&sandbox, "init -q");
    let gate = "  - {id: gate, target: event, event: stop, action: block, text: '{{check.output}}', \
        when: {conditions: [{fails: style scan --changed}]}}\n";
    let todo = rule("todo", &added("contains", "TODO"), "action: block, paths: '*.rs'");
    sandbox.link(&format!("rules:\n{todo}{gate}"));
    let mut stop = payload("claude-code", "Stop-plain");
    stop["cwd"] = sandbox.project.to_str().into();
    assert_eq!(sandbox.hook("claude-code", &stop).stdout, "");
    sandbox.write("generated.rs", "\n// TODO\n");
    let reply = sandbox.hook("claude-code", &stop).json();
    assert!(reply["reason"].as_str().unwrap().contains("generated.rs:2:4"), "{reply}");
}
