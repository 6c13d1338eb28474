//! Crashes, damage and sessions that run side by side.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::json;

use super::table::{Reply, Table, assert_says, open_plan, plan};
use crate::support::STYLE;

/// Puts a git on `PATH` that counts its calls down, and at zero kills its caller: just before or
/// just after doing its work. Every write of ours lies between two such points, or after the last.
fn install_deadly_git(table: &Table) {
    let git = table.sandbox.bin.join("git");
    let real = fs::read_link(&git).unwrap();
    let fuse = table.sandbox.root.join("fuse");
    let script = format!(
        "#!/bin/sh\nburn() {{ read n < '{0}'; echo $((n - 1)) > '{0}'; [ $n != 0 ] || {{ kill -9 $PPID; exit; }}; }}\n\
         burn; '{1}' \"$@\"; code=$?; burn; exit $code\n",
        fuse.display(),
        real.display()
    );
    fs::remove_file(&git).unwrap();
    fs::write(&git, script).unwrap();
    fs::set_permissions(git, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Runs `style` again and again, killing it one point later each time, until it gets through.
fn despite_kills(table: &Table, args: &[&str], stdin: &str) {
    let standing = || {
        let status = table.run(&["status", "--json"]).ok().json();
        [status["result"]["state"].clone(), status["result"]["step"].clone()]
    };
    let before = standing();
    for point in 0.. {
        table.put("../fuse", format!("{point}\n"));
        let mut command = table.sandbox.command(STYLE);
        let mut child =
            command.args(args).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).ok();
        let status = child.wait().unwrap();
        table.put("../fuse", "-1\n");
        // A kill after the last write leaves the move made.
        if status.signal().is_none() || standing() != before {
            assert!(point > 3 && status.code().is_none_or(|code| code == 0), "{args:?}: {status}");
            return;
        }
    }
}

#[test]
fn a_task_goes_on_after_a_kill_at_any_point() {
    let table = Table::new("codex");
    install_deadly_git(&table);
    despite_kills(&table, &["loop", "start", "Survive"], "");
    table.put(".style/plan.json", open_plan());
    table.stop();
    let approval = table.payload("UserPromptSubmit", json!({"prompt": "APPROVE_PLAN"}));
    despite_kills(&table, &table.hook_args(), &approval);
    table.assert_at("running", Some(1));
    table.put("work", "done\n");
    despite_kills(&table, &table.hook_args(), &table.payload("Stop", json!({})));
    table.assert_at("awaiting-next", Some(1));
    assert_eq!(table.history().len(), 4);

    despite_kills(&table, &["loop", "rollback", "--yes"], "");
    assert_eq!(table.file("work"), None);
    table.run(&["rollback", "undo-1", "--yes"]).ok();
    assert_eq!(table.file("work").unwrap(), "done\n");
}

#[test]
fn what_a_kill_inside_a_write_leaves_is_harmless() {
    let table = Table::new("codex").propose(&plan(3));
    let task = table.task_file();
    let key = task.file_stem().unwrap().to_str().unwrap();
    let own_dir = task.parent().unwrap().with_file_name(key);
    // Half a draft, half an index, and git's lock on a ref.
    fs::write(task.with_file_name(".style-draft"), &fs::read(&task).unwrap()[..40]).unwrap();
    fs::write(own_dir.join("cache/archive-index"), "DIRC").unwrap();
    let name = table.git(&["--git-dir=.git/style", "for-each-ref", "--format=%(refname)"]);
    table.put(&format!(".git/style/{}.lock", name.trim()), "");
    table.say("APPROVE_PLAN");
    table.assert_at("running", Some(1));

    // The task is over, but its file has not been moved yet.
    table.run(&["cancel"]).ok();
    fs::rename(own_dir.join("ended.json"), &task).unwrap();
    table.assert_at("cancelled", None);
    assert_eq!(table.write("anything"), Reply::default());
    table.start().assert_at("planning", None);
}

#[test]
fn damaged_state_refuses_writes_and_names_the_way_out() {
    let mut table = Table::new("codex");
    let damages: [fn(String) -> String; 4] = [
        |text| text[..text.len() / 2].into(),
        |_| String::new(),
        |text| text.replace("\"planning\"", "\"done\""),
        |text| text.replace("{\"format\":1", "{\"format\":2"),
    ];
    for (round, damage) in damages.into_iter().enumerate() {
        table = table.start();
        let file = table.task_file();
        fs::write(&file, damage(fs::read_to_string(&file).unwrap())).unwrap();
        assert_says(&table.write("a.txt").refusal, &["damaged", "style loop cancel"]);
        table.expect(&["style loop cancel"], &["git status"]);
        for reply in [table.say("APPROVE_PLAN"), table.stop()] {
            assert_eq!(reply.refusal, "");
            assert_says(&reply.notice, &["damaged"]);
        }
        assert_eq!(table.run(&["status", "--json"]).exits(1).codes(), ["task-damaged"]);
        let way_out = if round % 2 == 0 {
            table.say("CANCEL_TASK").notice
        } else {
            table.run(&["cancel"]).ok().stdout
        };
        assert_says(&way_out, &["is cancelled"]);
        assert_eq!(table.write("a.txt"), Reply::default());
    }
}

#[test]
fn without_a_snapshot_nothing_is_approved_and_nobody_is_trapped() {
    let table = Table::new("codex").running(&plan(3));
    table.stop();
    table.remove("../the bin/git");
    let reply = table.say("APPROVE_NEXT");
    assert_says(&reply.notice, &["has not moved", "git"]);
    assert_says(&reply.context, &["`awaiting-next`"]);
    table.say("CANCEL_TASK");
    table.assert_at("cancelled", None);
}

#[test]
fn a_task_whose_state_is_deleted_stays_shut_until_it_is_cancelled() {
    let table = Table::new("codex").running(&plan(3));
    fs::remove_dir_all(table.sandbox.style_home.join("state/loop")).unwrap();
    assert_says(&table.write("src/1.txt").refusal, &["has been deleted", "CANCEL_TASK"]);
    assert_says(&table.stop().notice, &["has been deleted"]);
    assert_says(&table.say("CANCEL_TASK").notice, &["is cancelled"]);
    assert_eq!(table.write("a.txt"), Reply::default());
    table.start().assert_at("planning", None);
}

#[test]
fn a_damaged_index_does_not_make_a_move_twice() {
    let config = "verify: {unit: echo run >> ../runs; false}";
    let table = Table::new("codex").with_config(config).running(&plan(3));
    let files = table.sandbox.files_under(&table.sandbox.style_home).into_iter();
    for (path, mut bytes) in files.filter(|(path, _)| path.ends_with("codex.index")) {
        let at = memchr::memmem::rfind(&bytes, b"my project").unwrap();
        bytes[at] ^= 1;
        fs::write(table.sandbox.style_home.join(path), bytes).unwrap();
    }
    assert_says(&table.stop().refusal, &["exit 1"]);
    assert_eq!(table.file("../runs").unwrap(), "run\n");
}

#[test]
fn sessions_side_by_side_make_each_move_once() {
    let table = Table::new("codex").propose(&plan(3));
    let all_at_once = |deed: &(dyn Fn() -> Reply + Sync)| {
        std::thread::scope(|threads| (0..5).for_each(|_| drop(threads.spawn(deed))));
    };
    all_at_once(&|| table.say("APPROVE_PLAN"));
    all_at_once(&|| table.stop());
    all_at_once(&|| table.say("APPROVE_NEXT"));
    table.assert_at("running", Some(2));
    let verbs = Vec::from_iter(table.history().iter().map(|entry| entry["verb"].clone()));
    assert_eq!(verbs, ["start", "plan", "APPROVE_PLAN", "step-passed", "APPROVE_NEXT"]);
}
