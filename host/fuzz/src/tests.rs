//! Each check on its seeds, and on the same few edits of them in every run.

use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::{Check, TARGETS, imports, packages, patches, scripts, stored};

/// As much as the hook has on its main thread.
const STACK_BYTES: usize = 8 << 20;

/// What parsers trip over, between spaces.
const TRAPS: &str = "\0 \r\n \n \t \\ \" ' ` $ $( ${ $(( ( ) { } {{ }} [ ] [[ < << <<- > | & ; # * ? ! \
    - -- --- : , . .. / ~ = @ % ^ + \u{feff} é 世 \u{1f600} \u{202e} 0 -1 255 4294967295 4294967296 \
    18446744073709551615 99999999999999999999 1e999 \\u \\x \\c";

/// Puts `inserted` in the place of up to `removed` bytes.
#[derive(Debug, Clone)]
struct Edit {
    start: Index,
    removed: usize,
    inserted: Vec<u8>,
}

fn edited(mut input: Vec<u8>, edits: Vec<Edit>) -> Vec<u8> {
    for edit in edits {
        let start = edit.start.index(input.len() + 1);
        let end = start.saturating_add(edit.removed).min(input.len());
        input.splice(start..end, edit.inserted);
    }
    input
}

fn inputs(seeds: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let traps = Vec::from_iter(TRAPS.split(' ').map(Vec::from));
    let piece_of_seed =
        (select(seeds.clone()), any::<Index>(), 0..24_usize, select(&[1, 1, 2, 70])).prop_map(
            |(seed, start, length, times)| {
                let rest = &seed[start.index(seed.len() + 1)..];
                rest[..length.min(rest.len())].repeat(times)
            },
        );
    let inserted = prop_oneof![select(traps), vec(any::<u8>(), 0..2), piece_of_seed];
    let removed = select(&[0, 0, 0, 1, 1, 2, 7, 40, usize::MAX]);
    let edit = (any::<Index>(), removed, inserted).prop_map(|(start, removed, inserted)| Edit {
        start,
        removed,
        inserted,
    });
    (select(seeds), vec(edit, 1..4)).prop_map(|(seed, edits)| edited(seed, edits))
}

fn run_cases(check: &Check, cases: u32) {
    let seeds = (check.seeds)();
    for seed in &seeds {
        (check.run)(seed);
    }
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&inputs(seeds), |input| {
        (check.run)(&input);
        Ok(())
    });
    match result {
        Ok(()) => {}
        Err(TestError::Fail(why, input)) => {
            panic!("{why}\nthe input was \"{}\"", input.escape_ascii())
        }
        Err(error) => panic!("{error}"),
    }
}

fn quick_run(check: Check, cases: u32) {
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || run_cases(&check, cases)).unwrap().join().unwrap();
}

#[test]
fn posix_scripts() {
    quick_run(scripts::POSIX, 600);
}

#[test]
fn powershell_scripts() {
    quick_run(scripts::POWERSHELL, 500);
}

#[test]
fn apply_patch_envelopes() {
    quick_run(patches::APPLY_PATCH, 600);
}

#[test]
fn unified_diffs() {
    quick_run(patches::UNIFIED_DIFF, 300);
}

#[test]
fn manifests() {
    quick_run(packages::MANIFEST, 300);
}

#[test]
fn front_matter() {
    quick_run(packages::FRONT_MATTER, 400);
}

#[test]
fn templates() {
    quick_run(packages::TEMPLATE, 300);
}

#[test]
fn ttsr_files() {
    quick_run(imports::TTSR, 100);
}

#[test]
fn hookify_files() {
    quick_run(imports::HOOKIFY, 100);
}

#[test]
fn a_damaged_index_is_refused_or_gives_the_same_rules() {
    quick_run(stored::DAMAGED_INDEX, 3000);
}

#[test]
fn a_changed_section_with_a_valid_checksum_is_refused_or_can_be_read() {
    quick_run(stored::RESEALED_INDEX, 2000);
}

#[test]
fn a_damaged_session_fails_at_most_once() {
    quick_run(stored::SESSION, 300);
}

#[test]
fn every_target_has_its_example_and_is_run_by_the_script() {
    let names = TARGETS.map(|target| target.name);
    let list = format!("targets=({})", names.join(" "));
    assert!(include_str!("../../../scripts/fuzz").contains(&list));
    for name in names {
        assert!(include_str!("../Cargo.toml").contains(&format!("name = \"{name}\"")));
    }
}
