//! A task follows its checkout, and no copy can take it.

use std::fs;

use super::table::{Reply, Table, assert_says, open_plan, plan};

fn assert_free(table: &Table) {
    assert_eq!(table.write("a.txt").refusal, "");
    assert_eq!(table.run(&["cancel", "--json"]).exits(1).codes(), ["no-task"]);
}

#[test]
fn a_task_follows_its_checkout() {
    let mut table = Table::new("codex");
    table.run(&["snapshot", "first"]).ok();
    table = table.running(&plan(3));
    table.session = "two";
    for (script, place) in [
        ("mv 'my project' renamed", "renamed"),
        ("mkdir far; mv renamed far/away; ln -s far/away renamed", "renamed"),
        ("ln -s far/away link", "link"),
        ("mv far farther", "farther/away"),
    ] {
        table.outside(script);
        table.enter(place);
        assert_says(&table.write("a.txt").refusal, &["not among this step's `files`"]);
        assert_eq!(table.write("src/1.txt"), Reply::default(), "{script}");
    }
    table.put("src/1.txt", "");
    assert_says(&table.stop().notice, &["is finished", "src/1.txt"]);
    table.run(&["cancel"]).ok();

    table.outside("mv farther/away back");
    table.enter("back");
    assert_eq!(table.history().len(), 5);
    table.run(&["rollback", "first", "--yes"]).ok();
    assert_eq!(table.file("src/1.txt"), None);
}

#[test]
fn a_copy_has_no_task_even_at_the_old_path() {
    let mut table = Table::new("codex").running(&plan(3));
    table.session = "two";
    table.outside("cp -a 'my project' copy; mv 'my project' renamed; cp -a renamed 'my project'");
    for copy in ["copy", "my project"] {
        table.enter(copy);
        assert_free(&table);
        assert_says(&table.write("../renamed/a.txt").refusal, &["belongs to that task"]);
        table.run(&["init", "--harness", "codex", "--yes"]).ok();
        table = table.start();
        table.run(&["cancel"]).ok();
    }
    table.enter("renamed");
    assert_says(&table.stop().notice, &["step 1 of 3 is finished"]);
}

#[test]
fn a_copy_that_may_be_the_original_gets_a_task_of_its_own() {
    let mut table = Table::new("codex").running(&plan(3));
    table.outside("cp -a 'my project' copy; mkdir far; mv 'my project' far/away");
    table.enter("copy");
    assert_says(&table.stop().notice, &["step 1 of 3 is finished"]);
    table.say("CANCEL_TASK");
    assert_free(&table);

    // As a move to another file system does.
    table.outside("cp -a copy again");
    fs::remove_dir_all(&table.cwd).unwrap();
    table.enter("again");
    assert_free(&table);

    table.enter("far/away");
    table.assert_at("running", Some(1));
    assert_ne!(table.write("a.txt").refusal, "");
}

#[test]
fn a_worktree_keeps_its_task_and_leaves_it_to_no_other() {
    let mut table = Table::new("codex");
    table.git(&["add", "."]);
    table.git(&["commit", "-m", "First"]);
    table.git(&["worktree", "add", "../second"]);
    table.enter("second");
    table = table.running(&open_plan());
    table.session = "two";
    table.outside("mkdir far; git -C 'my project' worktree move ../second ../far/away");
    table.enter("my project");
    assert_free(&table);
    table = table.start();

    table.enter("far/away");
    table.put("work", "");
    assert_says(&table.stop().notice, &["step 1 of 3 is finished", "work"]);
}

#[test]
fn a_fresh_clone_can_start_a_task_of_its_own() {
    let mut table = Table::new("codex");
    table.git(&["add", "."]);
    table.git(&["commit", "-m", "First"]);
    table = table.running(&open_plan());
    table.outside("git clone 'my project' clone");
    table.session = "two";
    table.enter("clone");
    assert_free(&table);
    table = table.start();
    assert_says(&table.write("a.txt").refusal, &["`planning`"]);
}

#[test]
fn a_damaged_task_follows_its_checkout_too() {
    let mut table = Table::new("codex").start();
    fs::write(table.task_file(), "{").unwrap();
    table.outside("mv 'my project' renamed");
    table.enter("renamed");
    assert_says(&table.write("a.txt").refusal, &["damaged"]);
}
