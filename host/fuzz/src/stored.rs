//! Indexes and session files, damaged in every way.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use style_engine::harness::HarnessSettings;
use style_engine::{Entry, Event, EventContext, Kind, Prompt, Session, TrackedState};
use style_store::{Index, IndexContents, IndexHeader, Scope, ScopeData, SessionFile};

use crate::Check;
use crate::pipeline::{CAP, PROBING_RULES, decide, entries_of, sample_call};
use crate::world::FakeWorld;

pub(crate) const DAMAGED_INDEX: Check =
    Check { seeds: || vec![index_of(&PLAIN_RULES).to_bytes().unwrap()], run: check_damaged_index };

pub(crate) const RESEALED_INDEX: Check = Check { seeds: section_seeds, run: check_resealed_index };

pub(crate) const SESSION: Check = Check { seeds: session_seeds, run: check_session };

/// They have no patterns, so that writing their index builds no automaton.
static PLAIN_RULES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    entries_of(
        "rules: [{id: a, target: tool, tool: shell, action: block, text: A., when: {conditions: [{command: rm}]}}, {id: b, target: system, text: B.}]",
    )
});

/// They read and change the session.
static STATEFUL_RULES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    entries_of(
        r"
rules:
  - {id: a, target: tool, tool: shell, repeat: turn, text: A.}
  - {id: b, target: tool, tool: shell, action: interrupt, text: B., when: {conditions: [{command: git}]}}
  - {id: c, target: event, event: stop, action: block, text: C., when: {conditions: [{field: turn.files, op: contains, pattern: a}]}}
",
    )
});

/// A damaged index is refused, or gives the same rules.
fn check_damaged_index(input: &[u8]) {
    let Ok(index) = Index::from_bytes(input.into()) else { return };
    if let Ok(entries) = index.all_entries() {
        assert_eq!(entries.len(), PLAIN_RULES.len());
        assert!(PLAIN_RULES.iter().all(|entry| entries.contains(&entry)));
    }
}

/// The first byte picks a section, and the rest takes its place under a valid checksum. So the
/// decoder sees it, which it never does in a damaged index.
fn check_resealed_index(input: &[u8]) {
    let [chosen, replacement @ ..] = input else { return };
    let mut position = 0;
    let mut is_changed = false;
    let bytes = index_of(&PLAIN_RULES).to_altered_bytes(&mut |section| {
        if position == *chosen {
            is_changed = section != replacement;
            *section = replacement.into();
        }
        position += 1;
    });
    let is_readable = read_whole_index(bytes.unwrap()).is_some();
    assert!(is_readable || is_changed);
}

fn read_whole_index(bytes: Vec<u8>) -> Option<()> {
    let index = Index::from_bytes(bytes).ok()?;
    index.scope_data().ok()?;
    index.fallbacks().ok()?;
    let all = index.all_entries().ok()?;

    // What can be read whole can be read in part.
    let (call, world) = (sample_call(Kind::ToolPre), FakeWorld::new());
    let selected = index.entries(call.kind, Some(&EventContext::new(&call, &world, true))).unwrap();
    assert!(selected.iter().all(|entry| all.contains(entry)));
    Some(())
}

/// Every section of the plain index, and entries with patterns for the place of its first.
fn section_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (position, section) in (0..=u8::MAX).zip(sections(&PLAIN_RULES)) {
        seeds.push([vec![position], section].concat());
    }
    for entry in PROBING_RULES.chunks(1).chain(STATEFUL_RULES.chunks(1)) {
        seeds.push([vec![0], sections(entry).remove(0)].concat());
    }
    seeds
}

fn sections(entries: &[Entry]) -> Vec<Vec<u8>> {
    let mut sections = Vec::new();
    index_of(entries).to_altered_bytes(&mut |section| sections.push(section.clone())).unwrap();
    sections
}

fn index_of(entries: &[Entry]) -> IndexContents<'_> {
    let header = IndexHeader {
        build: "build".into(),
        codec_key: "key".into(),
        revision: String::new(),
        harness: "any".into(),
        harness_version: None,
        settings: HarnessSettings {
            variables: Vec::new(),
            start_dir_variable: None,
            efforts: Vec::new(),
            cap: CAP,
            remembers: false,
        },
        events: Vec::new(),
        tracked_state: TrackedState::of(entries),
        wrappers: Vec::new(),
        closed_kinds: BTreeSet::new(),
        fails_asking: false,
    };
    IndexContents { header, scope_data: ScopeData::default(), fallbacks: Vec::new(), entries }
}

/// A damaged session fails at most once. It has no checksum, so whatever parses reaches the rules.
fn check_session(input: &[u8]) {
    let dir = tempfile::tempdir().unwrap();
    let (file, path) = stored_session(dir.path(), &busy_session());
    fs::write(path, input).unwrap();
    if let Ok(session) = file.peek() {
        run_turn(session);
    }
    file.update(&mut |_| {}).ok();
    file.update(&mut |session| *session = busy_session()).unwrap();
    assert_eq!(file.peek().unwrap(), busy_session());
}

/// The session after a call, a stop, a prompt and another call.
fn run_turn(session: Session) -> Session {
    let world = FakeWorld::new();
    world.session.replace(session);
    let prompt = Some(Prompt { text: "go".into(), from_user: true });
    for event in [
        sample_call(Kind::ToolPre),
        Event::new(Kind::Stop, ""),
        Event { prompt, ..Event::new(Kind::PromptSubmitted, "") },
        sample_call(Kind::ToolPost),
    ] {
        decide(&STATEFUL_RULES, &EventContext::new(&event, &world, true));
    }
    world.session.into_inner()
}

fn session_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for session in [busy_session(), run_turn(busy_session())] {
        let dir = tempfile::tempdir().unwrap();
        let (_, path) = stored_session(dir.path(), &session);
        seeds.push(fs::read(path).unwrap());
    }
    seeds
}

fn busy_session() -> Session {
    Session::with_turn(vec!["a.rs".into()], vec!["make é".into()])
}

/// Stores the session in an empty directory, and finds its path.
fn stored_session(state_dir: &Path, session: &Session) -> (SessionFile, PathBuf) {
    let file = SessionFile::new(state_dir, &Scope::User, "any", "id");
    file.update(&mut |stored| stored.clone_from(session)).unwrap();
    let mut listing = fs::read_dir(state_dir.join("sessions")).unwrap();
    (file, listing.next().unwrap().unwrap().path())
}
