//! Other tools' rule files: each becomes a valid package, or is reported.

use style_engine::harness::NoHarnesses;
use style_import::{Format, Status};
use style_package::{Files, Settings};

use crate::{Check, file_text, to_seeds};

pub(crate) const TTSR: Check =
    Check { seeds: ttsr_seeds, run: |input| check_import(Format::Ttsr, input) };

pub(crate) const HOOKIFY: Check =
    Check { seeds: hookify_seeds, run: |input| check_import(Format::Hookify, input) };

const MAX_FILE_BYTES: usize = 256 * 1024;

fn check_import(format: Format, input: &[u8]) {
    let import =
        style_import::convert_text(format, "demo", &file_text(input), &NoHarnesses).unwrap();
    assert_eq!(import.outcomes.len(), 1);
    let outcome = &import.outcomes[0];
    let is_left_out = outcome.status == Status::LeftOut;
    assert_eq!(outcome.ids.is_empty(), is_left_out, "{outcome:?}");
    assert_eq!(import.files.is_empty(), is_left_out, "{outcome:?}");
    assert!(outcome.status == Status::Exact || !outcome.notes.is_empty(), "{outcome:?}");
    if is_left_out {
        return;
    }

    assert!(import.files.values().all(|text| text.len() <= MAX_FILE_BYTES));
    let files = Files::in_memory(import.files);
    let (package, diagnostics) = style_package::load(files, &Settings::new(), &NoHarnesses);
    let Some(package) = package else { panic!("{diagnostics:?}") };
    assert_eq!(Vec::from_iter(package.rules.into_iter().map(|rule| rule.id)), outcome.ids);
}

fn ttsr_seeds() -> Vec<Vec<u8>> {
    to_seeds(&[
        "---\ndescription: d\ncondition: '(?i)\\bfoo(?<!a)[^\\]é]{1,2}\\u{41}'\nscope: \"tool:edit(*.{ts,js}), text\"\n---\nText {{x}}.\n",
        "---\r\nastCondition:\r\n  - f($A, $$$B)\r\nglobs: ['src/**/*.rs']\r\ninterruptMode: never\r\nagents: main\r\n---\r\nText.\r\n",
        "---\ncondition:\n  - '*.go'\n  - a\\k<n>(?<n>b)\nscope: [bash, thinking]\nalwaysApply: true\n---\nText.\n",
    ])
}

fn hookify_seeds() -> Vec<Vec<u8>> {
    to_seeds(&[
        "---\nname: a\nenabled: true\nevent: bash\naction: block\npattern: \"(?P<n>git)\\s+[a-z]{,2}\\Z\"\n---\nText.\n",
        "---\nname: é\nevent: file\ntool_matcher: Edit|Write\nconditions:\n  - field: file_path\n    operator: ends_with\n    pattern: .env\n  - field: new_text, operator: regex_match, pattern: K=\n---\nText.\n",
        "---\nname: b\nevent: stop\nconditions:\n- field: transcript\n  operator: not_contains\n  pattern: a|b\n---\nText.\n",
    ])
}
