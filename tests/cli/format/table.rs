//! Tables of cases.

use std::fmt::{Debug, Display};

/// Runs every case before failing, so that one run shows all that is wrong.
#[track_caller]
pub(crate) fn assert_cases<T: Debug>(cases: &[(T, &str)], mut outcome: impl FnMut(&T) -> String) {
    let mut failures = String::new();
    for (case, expected) in cases {
        let got = outcome(case);
        if got != *expected {
            let case = format!("{case:?}");
            failures += &format!("\n{case:.300}\n  expected: {expected}\n       got: {got}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// A YAML list under `key`, of mappings with these keys and the ids `r0`, `r1` and so on.
pub(crate) fn numbered(key: &str, entries: impl IntoIterator<Item = impl Display>) -> String {
    let lines = entries.into_iter().enumerate();
    let lines = lines.map(|(at, keys)| format!("  - {{id: r{at}, {keys}}}\n"));
    format!("{key}:\n{}", lines.collect::<String>())
}
