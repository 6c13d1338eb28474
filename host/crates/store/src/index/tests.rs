//! An index that is whole, damaged, or changed behind valid checksums.

use style_engine::harness::NoHarnesses;
use style_engine::{Cap, Unit};
use style_package::{Files, Settings};

use super::*;

const PACKAGE: &str = r"
spec: style/v0.3
name: p
version: 1.0.0
description: d
rules:
  - {id: a, target: tool, tool: shell, action: block, text: A., when: {conditions: [{command: rm}]}}
  - {id: a2, target: tool, tool: shell, action: warn, text: A., when: {conditions: [{command: mv}]}}
  - {id: b, target: file, paths: ['src/**'], action: warn, text: B.}
  - {id: c, target: system, text: C.}
";

fn entries() -> Vec<Entry> {
    let files = Files::in_memory([("STYLE.yaml".into(), PACKAGE.into())].into());
    let (package, diagnostics) = style_package::load(files, &Settings::new(), &NoHarnesses);
    let mut entries = Vec::new();
    for rule in package.unwrap_or_else(|| panic!("{diagnostics:?}")).rules {
        entries.extend(rule.events.iter().map(|kind| Entry {
            package: "p".into(),
            rule_id: rule.id.clone(),
            kind: *kind,
            capabilities: Capabilities::default(),
            rule: rule.behaviour.clone(),
        }));
    }
    entries.sort_by_key(|entry| entry.kind);
    entries
}

fn contents(entries: &[Entry]) -> IndexContents<'_> {
    let header = IndexHeader {
        build: "build".into(),
        codec_key: "codec".into(),
        revision: "revision".into(),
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
        tracked_state: TrackedState::of(entries),
        wrappers: Vec::new(),
        closed_kinds: BTreeSet::new(),
        fails_asking: false,
    };
    let scope_data = ScopeData { roots: ["/work/api".into()].into(), ..ScopeData::default() };
    IndexContents { header, scope_data, fallbacks: Vec::new(), entries }
}

fn read_all(bytes: Vec<u8>) -> Result<(), IndexError> {
    let index = Index::from_bytes(bytes)?;
    index.scope_data()?;
    index.fallbacks()?;
    index.all_entries()?;
    Ok(())
}

#[test]
fn an_index_gives_back_its_rules_to_the_build_that_made_it() {
    let (entries, file) = (entries(), tempfile::NamedTempFile::new().unwrap());
    let contents = contents(&entries);
    std::fs::write(file.path(), contents.to_bytes().unwrap()).unwrap();
    let index = Index::open(file.path(), "build", "codec").unwrap();
    assert!(entries.len() >= 3);
    assert_eq!(index.all_entries().unwrap(), Vec::from_iter(&entries));
    assert_eq!(index.scope_data().unwrap().roots, contents.scope_data.roots);
    for (build, codec, revision, is_current) in [
        ("build", "codec", "revision", true),
        ("other", "codec", "revision", false),
        ("build", "other", "revision", false),
        ("build", "codec", "other", false),
    ] {
        assert_eq!(Index::verify(file.path(), build, codec, revision).unwrap(), is_current);
    }
}

#[test]
fn any_changed_byte_is_noticed_and_a_cut_already_on_opening() {
    let intact = contents(&entries()).to_bytes().unwrap();
    for at in 0..intact.len() {
        let mut changed = intact.clone();
        changed[at] ^= 1;
        assert!(read_all(changed).is_err(), "byte {at}");
        assert!(Index::from_bytes(intact[..at].into()).is_err(), "cut at {at}");
    }
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    let at = rng.usize(..bytes.len());
    match rng.u8(..5) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.u8(..),
        2 => bytes[at] = rng.u8(..8),
        3 => bytes.insert(at, rng.u8(..)),
        // A huge length or position.
        _ => *bytes = [&bytes[..at], &[0xff; 8], &[0x7f], &bytes[at + 1..]].concat(),
    }
}

#[test]
fn a_changed_section_with_a_valid_checksum_never_panics() {
    let entries = entries();
    let contents = contents(&entries);
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut accepted, mut undecodable) = (0, 0);
    for _ in 0..5000 {
        let bytes = contents.to_altered_bytes(&mut |section| {
            if rng.u8(..6) == 0 {
                mutate(section, &mut rng);
            }
        });
        match read_all(bytes.unwrap()) {
            Ok(()) => accepted += 1,
            Err(IndexError::Encoding(_)) => undecodable += 1,
            Err(_) => {}
        }
    }
    // The changes did get past the checksums.
    assert!(accepted > 500 && undecodable > 500, "{accepted} and {undecodable}");
}
