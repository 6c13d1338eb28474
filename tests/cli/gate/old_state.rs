//! Tasks and snapshots as the first release stored them.

use std::fs;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::table::{Table, assert_says, plan};
use crate::support::Run;

/// A task in its first step. Its snapshot, and the label `old`, are a tree in the user's repository.
fn old_task(table: Table) -> Table {
    let table = table.running(&plan(3));
    let file = table.task_file();
    let key = format!("{:016x}", xxh3_64(table.cwd.to_str().unwrap().as_bytes()));
    assert_eq!(file.file_stem().unwrap(), &*key);
    fs::remove_dir_all(table.cwd.join(".git/style")).unwrap();
    fs::remove_dir_all(table.sandbox.style_home.join("loop")).unwrap();

    let git = |args: &[&str]| {
        let mut git = table.sandbox.command("git");
        Run::of(git.env("GIT_INDEX_FILE", table.sandbox.root.join("index")).args(args), "").ok()
    };
    git(&["add", ".", ":!.style/plan.json"]);
    let tree = git(&["write-tree"]).stdout.trim().to_owned();
    for name in [&format!("task/{tree}"), "labels/old"] {
        git(&["update-ref", &format!("refs/style/{key}/{name}"), &tree]);
    }
    let stored: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let mut task = stored["task"].clone();
    task["marks"] = json!([{"start": tree, "end": null}]);
    task["at_rest"] = json!(tree);
    let checksum = format!("{:016x}", xxh3_64(task.to_string().as_bytes()));
    fs::write(file, json!({"format": 1, "checksum": checksum, "task": task}).to_string()).unwrap();
    table
}

#[test]
fn an_old_task_goes_on_and_its_snapshots_leave_the_users_refs() {
    let table = Table::new("codex");
    table.git(&["config", "core.fileMode", "false"]);
    table.put(".git/info/attributes", "*.bat text eol=crlf\nmixed text\n");
    for (path, text) in [("a.bat", "a\r\n"), ("mixed", "a\r\nb\n"), ("run.sh", ""), (".env", "A=1")]
    {
        table.put(path, text);
    }
    table.set_mode("run.sh", 0o755);
    table.set_mode(".env", 0o600);
    let table = old_task(table);
    table.git(&["pack-refs", "--all"]);

    assert_says(&table.send("SessionStart", json!({"source": "startup"})).context, &["`running`"]);
    assert_eq!(table.git(&["for-each-ref"]), "");
    table.git(&["gc", "--prune=now"]);
    table.put("src/1.txt", "");
    assert_says(&table.stop().notice, &["step 1 of 3 is finished"]);

    for name in ["1", "old"] {
        table.remove("a.bat");
        table.put(".env", "A=2");
        table.put("run.sh", "changed");
        table.run(&["rollback", name, "--yes"]).ok();
        let texts = ["a.bat", "mixed", "run.sh", ".env"].map(|path| table.file(path).unwrap());
        assert_eq!(texts, ["a\r\n", "a\r\nb\n", "", "A=1"]);
        assert_eq!([table.mode("run.sh"), table.mode(".env")], [0o755, 0o600]);
        assert_eq!(table.file("src/1.txt"), None);
    }
}

#[test]
fn an_old_task_is_found_after_a_rename_and_not_by_a_copy() {
    let mut table = old_task(Table::new("codex"));
    table.session = "two";
    table.outside("cp -a 'my project' copy");
    table.enter("copy");
    assert_eq!(table.write("a.txt").refusal, "");
    table.run(&["status"]).ok();
    assert_eq!(table.git(&["for-each-ref"]), "");

    table.outside("mv 'my project' renamed");
    table.enter("renamed");
    assert_says(&table.write("a.txt").refusal, &["not among this step's `files`"]);
    table.put("src/1.txt", "");
    table.run(&["rollback", "old", "--yes"]).ok();
    assert_eq!(table.file("src/1.txt"), None);
    table.say("CANCEL_TASK");
    assert_eq!(table.write("a.txt").refusal, "");
}
