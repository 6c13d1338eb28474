//! The package's own keys.

use crate::support::{ONE_RULE, assert_cases, demo, in_memory, manifest, summary, validate};

#[test]
fn the_four_required_keys_each_have_their_own_code() {
    let longest = format!("name: {}", "a".repeat(64));
    let too_long = format!("{longest}a");
    let cases = [
        (("spec", ""), "invalid-spec"),
        (("spec", "spec: style/v0.2"), "invalid-spec"),
        (("spec", "spec: 3"), "invalid-spec"),
        (("name", ""), "bad-name"),
        (("name", "name: Demo"), "bad-name"),
        (("name", "name: -demo"), "bad-name"),
        (("name", "name: a_b"), "bad-name"),
        (("name", "name: \"demo\\n\""), "bad-name"),
        (("name", too_long.as_str()), "bad-name"),
        (("name", longest.as_str()), ""),
        (("name", "name: 0-a"), ""),
        (("version", ""), "bad-version"),
        (("version", "version: 1.0"), "bad-version"),
        (("version", "version: v1.0.0"), "bad-version"),
        (("version", "version: 1.0.0-rc.1+build"), ""),
        (("description", ""), "invalid-schema"),
        (("description", "description: ' '"), "invalid-schema"),
    ];
    assert_cases(&cases, |(key, replacement)| {
        let valid = manifest("demo", ONE_RULE);
        let line = valid.lines().find(|line| line.starts_with(key)).unwrap();
        summary(&validate(in_memory(&[("STYLE.yaml", &valid.replace(line, replacement))])))
    });
}

#[test]
fn optional_package_keys_are_checked() {
    let cases = [
        ("authors: Ann\npriority: 0.5", ""),
        ("authors: [Ann, Bo]", ""),
        ("authors: [1]", "invalid-schema"),
        ("priority: high", "invalid-schema"),
        ("licence: MIT", "invalid-schema"),
        ("requires: {runtime: soon}", "invalid-schema"),
        ("requires: {runtime: '0.3.*'}", "invalid-schema"),
        ("requires: {harness: {plain: '>=1.0.0 <2'}}", "invalid-schema"),
        ("requires: {os: linux}", "invalid-schema"),
        ("requires: {harness: {ed: 1.0.0}}", "warning unknown-harness"),
        ("recommends: {plain: {model: any, list: [1]}}", ""),
        ("recommends: {ed: {model: any}}", "warning unknown-harness"),
        ("recommends: [plain]", "invalid-schema"),
        ("settings: [{name: a, description: A., default: x}]", ""),
        ("settings: [{name: a, default: 1}]", "invalid-schema"),
        ("settings: [{default: x}]", "invalid-schema"),
        ("settings: [{name: a, default: x}, {name: a, default: y}]", "invalid-schema"),
        ("settings: [{name: a, default: x, sensitive: false}]", "sensitive-reserved"),
        ("budget: {per_rule: 9, per_event: 9, on: error}", ""),
        ("budget: {on: never}", "invalid-schema"),
        ("budget: {always_on: -1}", "invalid-schema"),
        ("budget: {total: 1}", "invalid-schema"),
        ("defaults: {target: tool}", "defaults-field"),
        ("defaults: {when: {agent: any}}", "defaults-field"),
        ("defaults: {enabled: false}", "defaults-field"),
        ("defaults: {action: block}", "action-target"),
        (
            "defaults: {action: inject, at: after, repeat: session, fail: open, refresh: 0, \
             reinject_on_compact: true, sources: startup, fallback: skip, priority: 1, max_tokens: 9}",
            "",
        ),
    ];
    assert_cases(&cases, |keys| {
        let files = demo(&format!("{keys}\n{ONE_RULE}"));
        summary(&validate(files))
    });
}

#[test]
fn a_package_needs_a_list_with_a_rule_or_a_native_hook() {
    let cases = [
        ("", "invalid-package"),
        ("rules: []\nnative_hooks: []", "invalid-package"),
        ("rules: {id: a, target: system, text: A.}", "invalid-package"),
        ("rules: [a]", "invalid-package"),
        ("native_hooks: [[]]", "invalid-package"),
        ("native_hooks: [{id: a, plain: {event: Stop, command: x}}]", ""),
        (
            "rules: [{id: a, target: system, text: A.}]\n\
             native_hooks: [{id: a, plain: {event: Stop, command: x}}]",
            "dup-id",
        ),
    ];
    assert_cases(&cases, |keys| summary(&validate(demo(keys))));
}
