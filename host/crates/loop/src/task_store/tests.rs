//! A task's record as it is saved, ended, changed and lost.

use super::*;
use crate::TaskState;

fn saved_in(dir: &Path) -> (TaskStore, Task) {
    let dirs = TaskDirs::of(&Home::stand_in(dir.into(), dir.into()), &Scope::Project("api".into()));
    let task: Task = serde_json::from_str(include_str!("../../samples/task.json")).unwrap();
    let store = TaskStore::new(&dirs, "key", Owner::on_path(&task.root, "key"));
    store.lock().unwrap().save(&task).unwrap();
    (store, task)
}

#[test]
fn a_task_is_open_until_it_ends_and_then_is_the_latest() {
    let dir = tempfile::tempdir().unwrap();
    let (store, task) = saved_in(dir.path());
    assert_eq!(store.open(), Ok(Some(task)));
    store.lock().unwrap().amend(|task| task.progress.state = TaskState::Done).unwrap();
    assert_eq!(store.open(), Ok(None));
    assert_eq!(store.latest().unwrap().unwrap().progress.state, TaskState::Done);
    assert!(!store.dirs.records.join("open").exists());
}

#[test]
fn the_owners_keys_stay() {
    let dir = tempfile::tempdir().unwrap();
    let (store, _) = saved_in(dir.path());
    let expected = r#"{"format":1,"claim":{"root":"/work/api","folder":null,"worktree":null,"snapshots":"key","has_heir":false}}"#;
    assert_eq!(fs::read_to_string(store.owner_file()).unwrap(), expected);
}

#[test]
fn a_changed_or_deleted_record_is_damage_and_not_the_end_of_the_task() {
    let dir = tempfile::tempdir().unwrap();
    let (store, _) = saved_in(dir.path());
    let text = fs::read_to_string(store.open_file()).unwrap();
    for (changed, why) in [
        (text.replace("running", "done"), "something other than style changed it"),
        (text.replace(r#""format":1"#, r#""format":2"#), "a later version of style wrote it"),
        (text[..99].into(), "it is damaged"),
    ] {
        fs::write(store.open_file(), changed).unwrap();
        assert!(store.open().unwrap_err().message.ends_with(why), "{why}");
    }
    fs::remove_file(store.open_file()).unwrap();
    assert!(store.open().unwrap_err().message.ends_with("has been deleted"));
    assert_eq!(store.set_aside().unwrap(), None);
    assert_eq!(store.open(), Ok(None));
}
