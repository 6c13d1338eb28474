use tempfile::TempDir;

use super::recovery::recover_under_lock;
use super::*;

/// A folder with the files `a` and `b`, and the journal of a change to both, not yet renamed.
fn begun() -> (TempDir, Journal) {
    let dir = TempDir::new().unwrap();
    let writes = ["a", "b"].map(|name| {
        let path = dir.path().join(name);
        fs::write(&path, "old").unwrap();
        let (before, after) = (Some("old".into()), Some("new".into()));
        FileWrite { path, before, after, owner: FileOwner::User }
    });
    let cleanup = Cleanup { removed_packages: vec!["demo".into()], ..Cleanup::default() };
    let journal = Journal::begin(dir.path(), &writes, cleanup).unwrap();
    (dir, journal)
}

/// The text of every file in the folder, in the order of their names.
fn texts(dir: &TempDir) -> Vec<String> {
    let mut paths = Vec::from_iter(fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn the_stored_format_is_stable() {
    let stored = concat!(
        r#"{"format":1,"steps":[{"path":"/a","draft":"/.a","before":"0f","owner":"user-alone"},"#,
        r#"{"path":"/b","draft":null,"before":null,"owner":"cache"}],"new_dirs":["/c"],"#,
        r#""aftermath":{"vacated_dirs":["/d"],"removed_packages":["demo"]}}"#
    );
    let journal: Journal = style_store::from_json(stored.as_bytes(), FORMAT).unwrap();
    assert_eq!(serde_json::to_string(&journal).unwrap(), stored);
}

#[test]
fn a_change_cut_off_after_any_step_is_finished() {
    for done in 0..=2 {
        let (dir, journal) = begun();
        journal.steps[..done].iter().try_for_each(Step::perform).unwrap();
        assert_eq!(recover_under_lock(dir.path()).removed_packages, ["demo"]);
        assert_eq!(texts(&dir), ["new", "new"]);
    }
}

#[test]
fn a_change_cut_off_while_drafting_is_dropped() {
    let (dir, _) = begun();
    fs::rename(dir.path().join(RENAMING), dir.path().join(DRAFTING)).unwrap();
    assert!(recover_under_lock(dir.path()).removed_packages.is_empty());
    assert_eq!(texts(&dir), ["old", "old"]);
}

#[test]
fn a_file_edited_since_the_kill_is_not_overwritten() {
    let (dir, _) = begun();
    fs::write(dir.path().join("b"), "mine").unwrap();
    let recovery = recover_under_lock(dir.path());
    assert!(recovery.diagnostics[0].message.ends_with("b has been edited since"));
    assert_eq!(texts(&dir), ["new", "mine"]);
}

#[test]
fn a_journal_of_a_later_format_is_left_for_the_user() {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join(RENAMING), r#"{"format":2}"#).unwrap();
    assert!(recover_under_lock(dir.path()).is_stuck);
}
