//! Packages from text, and tables of cases.

use std::fmt::{Debug, Display};

use style_engine::harness::Catalog;
use style_package::plan::{Plan, Setup};
use style_package::{Files, Package, Settings, plan};
use style_text::diagnostic::{Diagnostic, Severity};

pub(crate) use crate::harnesses::Harnesses;

pub(crate) const ONE_RULE: &str = "rules: [{id: a, target: system, text: A.}]";
/// The line of a package's first key after the header that [`manifest`] writes.
pub(crate) const FIRST_LINE: usize = 5;

pub(crate) fn manifest(name: &str, rest: &str) -> String {
    format!("spec: style/v0.3\nname: {name}\nversion: 1.0.0\ndescription: A test package.\n{rest}")
}

/// Texts by their paths.
pub(crate) fn in_memory(files: &[(&str, &str)]) -> Files {
    Files::in_memory(files.iter().map(|&(path, text)| (path.into(), text.into())).collect())
}

/// The package `demo`, with these keys after its header.
pub(crate) fn demo(rest: &str) -> Files {
    in_memory(&[(Files::MANIFEST, &manifest("demo", rest))])
}

/// As [`demo`], with the file `rules/a.md`.
pub(crate) fn demo_with_rule_file(rest: &str, rule_file: &str) -> Files {
    in_memory(&[(Files::MANIFEST, &manifest("demo", rest)), ("rules/a.md", rule_file)])
}

#[track_caller]
pub(crate) fn load(rest: &str) -> Package {
    load_files(demo(rest))
}

#[track_caller]
pub(crate) fn load_files(files: Files) -> Package {
    let (package, diagnostics) = style_package::load(files, &Settings::new(), &Harnesses::new());
    package.unwrap_or_else(|| panic!("{}", summary(&diagnostics)))
}

/// What `style validate` reports. There must be a package exactly if there is no error.
pub(crate) fn validate(files: Files) -> Vec<Diagnostic> {
    let harnesses = Harnesses::new();
    let (package, mut found) = style_package::load(files, &Settings::new(), &harnesses);
    assert_eq!(package.is_none(), found.iter().any(Diagnostic::is_error));
    if let Some(package) = package {
        found.extend(plan::lint_rules(&package));
        found.extend(plan::never_firing(&package, &harnesses));
    }
    found
}

/// With the diagnostics that `style plan` reports.
pub(crate) fn plan_for(harness: &str, version: Option<&str>, package: &Package) -> Plan {
    let catalog = Harnesses::new();
    let manifest = catalog.find(harness).unwrap();
    let setup = Setup { manifest, catalog: &catalog, version, may_replace: &[] };
    let mut plan = plan::plan(&[package], &setup);
    plan.diagnostics.splice(..0, plan::lint_rules(package));
    plan
}

/// Such as `bad-id, warning block-repeat`.
pub(crate) fn summary(diagnostics: &[Diagnostic]) -> String {
    style_text::list(diagnostics.iter().map(|diagnostic| match diagnostic.severity {
        Severity::Error => diagnostic.code.to_string(),
        Severity::Warning => format!("warning {}", diagnostic.code),
    }))
}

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
