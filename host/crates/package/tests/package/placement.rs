//! Where `plan` puts each rule on harnesses that can do little.

use style_engine::harness::Catalog;
use style_package::plan::{Plan, Row, Setup, Status, plan};
use style_text::diagnostic::Code;

use crate::support::{
    Harnesses, assert_cases, in_memory, load, load_files, manifest, numbered, plan_for,
};

/// Such as `native tool.pre`.
fn describe(row: &Row) -> String {
    let needs_reason = !matches!(row.status, Status::Native | Status::NativeHook);
    assert_eq!(row.reason.is_some(), needs_reason, "{row:?}");
    format!("{} {}", row.status, row.placement.join(" ")).trim_end().into()
}

#[track_caller]
fn assert_rows(harness: &str, keys: &str, cases: &[(&str, &str)]) {
    let plan = plan_for(harness, None, &load(keys));
    let mut rows = plan.rows.iter();
    assert_cases(cases, |_| describe(rows.next().unwrap()));
    let refusals = cases.iter().filter(|(_, expected)| *expected == "install-error").count();
    let errors = plan.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let codes: Vec<_> = errors.map(|error| error.code.clone()).collect();
    assert_eq!(codes, vec![Code::InstallError; refusals]);
}

/// Each case starts with its rule's target.
#[track_caller]
fn assert_placed(harness: &str, cases: &[(&str, &str)]) {
    let rules = cases.iter().map(|(rule, _)| {
        let text = if rule.contains(" text:") { "" } else { ", text: A." };
        format!("target: {rule}{text}")
    });
    assert_rows(harness, &numbered("rules", rules), cases);
}

fn on_mute(rule: &str) -> Plan {
    plan_for("mute", None, &load(&numbered("rules", [rule])))
}

#[test]
fn a_weak_harness_gets_what_the_rules_fallback_allows() {
    let cases = [
        ("tool, tool: shell", "native tool.post"),
        ("tool, tool: shell, action: block", "degraded tool.pre"),
        ("tool, tool: shell, action: block, fallback: skip", "skipped"),
        ("tool, names: sh, action: block, fallback: error", "install-error"),
        ("tool, names: sh, action: block, fail: closed", "install-error"),
        ("tool, tool: shell, action: block, fail: closed, fallback: skip", "install-error"),
        (
            "tool, tool: shell, action: warn, at: before, model_text: '', fail: closed",
            "install-error",
        ),
        ("tool, tool: shell, action: warn", "partial tool.post"),
        ("tool, names: sh, action: warn, at: before", "partial tool.pre"),
        ("tool, tool: shell, action: warn, fallback: skip", "skipped"),
        ("tool, tool: shell, at: before", "degraded tool.post"),
        ("tool, tool: shell, action: warn, model_text: ''", "degraded tool.pre"),
        ("tool, names: sh, action: warn, model_text: '', text: '{{event.tool.output}}'", "skipped"),
        ("event, event: tool.pre", "skipped"),
        ("event, event: session.start", "skipped"),
        ("system", "degraded prompt.submitted"),
        ("system, fallback: skip", "skipped"),
        ("system, refresh: 2", "partial prompt.submitted"),
        ("mcp, mcp: a/b", "never-trigger"),
        ("tool, tool: shell, when: {model: a}", "never-trigger"),
        ("tool, tool: shell, when: {agent: Explore}", "never-trigger"),
        ("tool, tool: shell, when: {model: unknown}", "native tool.post"),
    ];
    assert_placed("weak", &cases);
}

#[test]
fn a_native_hook_is_placed_only_where_it_is_mapped() {
    let cases = [
        ("plain: *stop", "native-hook Stop"),
        ("plain: *stop, enabled: false", "skipped"),
        ("full: *stop", "skipped"),
        ("full: *stop, fallback: error", "install-error"),
    ];
    let hooks = cases.map(|(hook, _)| hook.replace("*stop", "{event: Stop, command: x}"));
    let defaults = "defaults: {fallback: error}";
    let keys = format!("{defaults}\n{}", numbered("native_hooks", hooks));
    assert_rows("plain", &keys, &cases);
}

#[test]
fn constant_guidance_with_no_event_becomes_a_standing_instruction() {
    for action in ["inject", "warn", "block"] {
        let plan =
            on_mute(&format!("target: tool, tool: shell, action: {action}, text: Quote paths."));
        assert_eq!(plan.rows[0].status, Status::Degraded);
        assert_eq!(plan.instructions[0].text, "When using the tool shell: Quote paths.");
    }
}

#[test]
fn a_rule_that_needs_an_event_cannot_become_an_instruction() {
    for (rule, status) in [
        ("target: tool, tool: shell, text: 'In {{harness.cwd}}.'", Status::Skipped),
        ("target: system, text: 'In {{harness.cwd}}.'", Status::InstallError),
        ("target: system, fallback: skip, text: 'In {{harness.cwd}}.'", Status::Skipped),
    ] {
        let plan = on_mute(rule);
        assert_eq!(plan.rows[0].status, status, "{rule}");
        assert!(plan.instructions.is_empty() && plan.entries.is_empty());
    }
}

#[test]
fn rules_go_by_priority_and_one_that_two_packages_share_goes_once() {
    let packages = [
        ("a", "{id: late, target: system, text: B., priority: 60}"),
        ("b", "{id: early, target: system, text: C., priority: 1}"),
    ]
    .map(|(name, rule)| {
        let rules = format!("rules: [{rule}, {{id: shared, target: system, text: A.}}]");
        load_files(in_memory(&[("STYLE.yaml", &manifest(name, &rules))]))
    });
    let catalog = Harnesses::new();
    let manifest = catalog.find("full").unwrap();
    let setup = Setup { manifest, catalog: &catalog, version: None, may_replace: &[] };
    let plan = plan(&packages.each_ref(), &setup);
    let names: Vec<_> = plan.instructions.iter().map(|standing| &standing.name).collect();
    assert_eq!(names, ["b/early", "a/shared", "a/late"]);
}
