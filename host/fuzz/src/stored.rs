//! Indexes and session files, damaged in every way.

use std::fs;

use super::fuzz;
use super::packages::entries_of;
use style_engine::Cap;
use style_engine::TrackedState;
use style_engine::Session;
use style_engine::Unit;
use style_engine::harness::HarnessSettings;
use style_store::IndexContents;
use style_store::IndexHeader;
use style_store::Index;
use style_store::Scope;
use style_store::SessionFile;
use style_store::ScopeData;

#[test]
fn a_damaged_index_is_refused_or_gives_the_same_rules() {
    let entries = entries_of(
        "rules: [{id: a, target: tool, tool: shell, action: block, text: A., when: {conditions: [{command: rm}]}}, {id: b, target: system, text: B.}]",
    );
    let header = IndexHeader {
        revision: String::new(),
        fails_asking: false,
        codec_key: "key".into(),
        harness: "any".into(),
        harness_version: None,
        settings: HarnessSettings {
            variables: Vec::new(),
            start_dir_variable: None,
            efforts: Vec::new(),
            cap: Cap { limit: 1, unit: Unit::Bytes },
            remembers: false,
        },
        events: Vec::new(),
        tracked_state: TrackedState::of(&entries),
        closed_kinds: Default::default(),
    };
    let contents = IndexContents {
        header,
        scope_data: ScopeData::default(),
        fallbacks: Vec::new(),
        entries: &entries,
    };
    fuzz(vec![contents.to_bytes().unwrap()], 3000, move |input| {
        let Ok(index) = Index::from_bytes(input.into(), "key") else {
            return;
        };
        if let Ok(read) = index.all_entries() {
            assert_eq!(read.len(), entries.len());
            assert!(entries.iter().all(|entry| read.contains(&entry)));
        }
    });
}

#[test]
fn a_damaged_session_fails_at_most_once() {
    let dir = tempfile::tempdir().unwrap();
    let file = SessionFile::new(dir.path(), &Scope::User, "any", "id");
    let busy = Session::with_turn(vec!["a.rs".into()], vec!["make é".into()]);
    file.update(&mut |session| *session = busy.clone()).unwrap();
    let path = fs::read_dir(dir.path().join("sessions")).unwrap().next().unwrap().unwrap().path();
    fuzz(vec![fs::read(&path).unwrap()], 1000, |input| {
        fs::write(&path, input).unwrap();
        file.update(&mut |_| {}).ok();
        file.update(&mut |session| *session = busy.clone()).unwrap();
        assert_eq!(file.peek().unwrap(), busy);
    });
}
