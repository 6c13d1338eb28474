//! Snapshots, diffs and rollbacks.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::table::{Table, assert_says, open_plan};
use crate::support::{Run, Sandbox};

fn work_tree(table: &Table) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = table.sandbox.files_under(&table.sandbox.project);
    files.retain(|path, _| !path.starts_with(".git"));
    files
}

/// All of the repository but our folder in it.
fn users_git(table: &Table) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = table.sandbox.files_under(&table.sandbox.project.join(".git"));
    files.retain(|path, _| !path.starts_with("style"));
    files
}

#[test]
fn a_rollback_restores_every_kind_of_file_and_can_be_undone() {
    let table = Table::new("codex");
    table.put(".gitignore", "*.log\n");
    table.put(".gitattributes", "* text=auto\n");
    for name in
        ["changed", "deleted", "staged", "becomes-folder", "folder/file", "run.sh", "forced.log"]
    {
        table.put(name, "committed\n");
    }
    table.git(&["add", "--force", "."]);
    table.git(&["commit", "-m", "First"]);
    table.put("changed", "stashed\n");
    table.git(&["stash"]);
    table.put("staged", "staged\n");
    table.git(&["add", "staged"]);
    table.git(&["update-index", "--assume-unchanged", "changed"]);
    table.put("untracked ü\n*.txt", "one\r\ntwo\r\n");
    table.put("private", "secret\n");
    table.put("old.log", "before\n");
    table.set_mode("private", 0o600);
    table.set_mode("run.sh", 0o755);
    let git_before = users_git(&table);
    let table = table.running(&open_plan());
    let mut before = work_tree(&table);

    for name in ["deleted", "becomes-folder", "folder/file", "untracked ü\n*.txt"] {
        table.remove(name);
    }
    fs::remove_dir(table.sandbox.project.join("folder")).unwrap();
    let new = ["becomes-folder/file", "folder", "new/deep/file", "old.log", "new.log"];
    for name in ["changed", "private", "forced.log"].into_iter().chain(new) {
        table.put(name, "by the agent\n");
    }
    symlink("changed", table.sandbox.project.join("link")).unwrap();
    table.set_mode("run.sh", 0o644);
    table.stop();
    let after = work_tree(&table);

    let declined = table.run(&["rollback"]).exits(1);
    assert_says(
        &declined.stdout,
        &["start of step 1", "recreate deleted", "delete   new/deep/file"],
    );
    assert_eq!(work_tree(&table), after);
    let done = table.sandbox.style_with_input(&["loop", "rollback"], "y\n").ok();
    assert_says(&done.stdout, &["style loop rollback undo-1"]);
    before.extend(["old.log", "new.log"].map(|it| (it.into(), "by the agent\n".into())));
    assert_eq!(work_tree(&table), before);
    assert!(!table.sandbox.project.join("new").exists());
    assert_eq!([table.mode("private"), table.mode("run.sh")], [0o600, 0o755]);
    assert_says(&table.run(&["rollback", "s1"]).ok().stdout, &["Nothing to change"]);
    assert_says(&table.say("Hello.").context, &["rolled the files back"]);
    assert_eq!(users_git(&table), git_before);

    table.git(&["prune"]);
    table.run(&["rollback", "undo-1", "--yes"]).ok();
    assert_eq!(work_tree(&table), after);
    assert!(table.sandbox.project.join("link").is_symlink());
}

#[test]
fn a_changed_ignore_file_costs_no_data() {
    let table = Table::new("codex");
    table.put(".gitignore", ".env\n");
    table.put(".env", "KEY=1\n");
    table.put("notes", "first\n");
    table.run(&["snapshot", "before the change"]).ok();
    table.put(".gitignore", "notes\n");
    table.put("notes", "second\n");
    table.put("new", "");
    table.run(&["rollback", "before the change", "--yes"]).ok();
    assert_eq!(
        [".env", "notes", "new"].map(|it| table.file(it)),
        [Some("KEY=1\n".into()), Some("first\n".into()), None]
    );
    table.run(&["rollback", "undo-1", "--yes"]).ok();
    assert_eq!(table.file("notes").unwrap(), "second\n");
}

#[test]
fn an_ignored_file_in_the_way_stops_a_rollback() {
    let table = Table::new("codex");
    table.put(".gitignore", "*.log\n");
    table.put("out", "a file\n");
    table.run(&["snapshot"]).ok();
    table.remove("out");
    table.put("out/run.log", "precious\n");
    let run = table.run(&["rollback", "snapshot-1", "--yes"]).exits(1);
    assert_says(&run.stderr, &["out/run.log is in the way"]);
    assert!(table.file("out/run.log").is_some());
}

#[test]
fn steps_and_labels_name_snapshots() {
    let table = Table::new("codex").running(&open_plan());
    table.put("one", "1\r\n\tü\n");
    table.stop();
    table.say("APPROVE_NEXT");
    table.put("two", "2\n");
    let diff = |args: &[&str]| table.run(&[&["diff"], args].concat()).ok().stdout;
    assert!(diff(&["1"]).ends_with("+++ b/one\n@@ -0,0 +1,2 @@\n+1\r\n+\tü\n"));
    assert!(diff(&[]).contains("+++ b/two") && !diff(&["s2"]).contains("one"));
    assert_eq!(table.run(&["diff", "3", "--json"]).exits(1).codes(), ["unknown-step"]);

    table.run(&["snapshot", "../a.lock"]).ok();
    for label in ["../a.lock", "2", "s3", ""] {
        assert_eq!(table.run(&["snapshot", label, "--json"]).exits(1).codes(), ["bad-label"]);
    }
    assert_says(&table.run(&["rollback", "3"]).exits(1).stderr, &["unknown-snapshot"]);
    let present = |args: &[&str]| {
        table.run(&[&["rollback", "--yes"], args].concat()).ok();
        ["one", "two", ".style/plan.json"].map(|name| table.file(name).is_some())
    };
    assert_eq!(present(&[]), [true, false, true]);
    assert_eq!(present(&["1"]), [false, false, true]);
    assert_eq!(present(&["../a.lock"]), [true, true, true]);
    table.assert_at("running", Some(2));
}

#[test]
fn a_project_inside_a_repository_keeps_to_its_folder() {
    let sandbox = Sandbox::new();
    Run::of(sandbox.command("git").args(["init", "--object-format=sha256"]), "").ok();
    let (inside, outside) = (sandbox.write("app/a", "old"), sandbox.write("b", "old"));
    let run = |args: &[&str]| {
        sandbox.style(&[&["--project", "app", "loop"], args, &["--yes"]].concat()).ok()
    };
    run(&["init", "--harness", "codex"]);
    run(&["snapshot"]);
    [&inside, &outside].iter().for_each(|path| fs::write(path, "new").unwrap());
    run(&["rollback", "snapshot-1"]);
    assert_eq!([inside, outside].map(|path| fs::read_to_string(path).unwrap()), ["old", "new"]);
}

#[test]
fn a_rollback_that_takes_the_wiring_away_says_so() {
    let table = Table::new("codex");
    table.run(&["snapshot"]).ok();
    table.run(&["init", "--harness", "claude", "--yes"]).ok();
    assert_says(&table.run(&["rollback", "snapshot-1", "--yes"]).ok().stderr, &["wiring-missing"]);
}
