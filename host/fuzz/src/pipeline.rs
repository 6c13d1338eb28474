//! The steps that the checks share: load a package, make an event, and run the one on the other.

use std::sync::LazyLock;

use style_engine::harness::NoHarnesses;
use style_engine::{
    Cap, Capabilities, Decision, Dialect, Entry, Event, EventContext, Kind, Prefilter, Script,
    ToolCall, TrackedState, Unit,
};
use style_package::{Files, Package, Settings};

use crate::world::PROJECT;

const HEADER: &str = "spec: style/v0.3\nname: p\nversion: 1.0.0\ndescription: d\n";

const CAPABILITIES: Capabilities =
    Capabilities { context: true, notice: true, deny: true, ask: true, ..Capabilities::NONE };

pub(crate) const CAP: Cap = Cap { limit: 10_000, unit: Unit::Utf16 };

/// Together they ask for all that can be derived from a call: options, lines, files and diffs.
pub(crate) static PROBING_RULES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    entries_of(
        r"
rules:
  - {id: a, target: tool, tool: shell, action: block, text: A., when: {conditions: [{command: git push, flags: '-f|--force', values: {-o: x}, env: {A: b}}]}}
  - {id: b, target: tool, tool: shell, action: block, text: B., when: {conditions: [{command: rm, except_operands: tmp}]}}
  - {id: c, target: tool, tool: shell, action: block, text: C., when: {conditions: [{field: tool.input.command, op: shell_regex, pattern: '^halt'}]}}
  - {id: d, target: file, paths: ['**', '!*.md'], access: [read, write], action: block, text: '{{event.file.path}}', when: {conditions: [{any: [{field: file.added, op: contains, pattern: x}, {field: file.removed, op: contains, pattern: y}]}]}}
",
    )
});

/// Checks that a package is refused only with an error that has a place.
pub(crate) fn load(manifest: &str, rule_file: &str) -> Option<Package> {
    let files = Files::in_memory(
        [
            ("STYLE.yaml".into(), format!("{HEADER}{manifest}")),
            ("rules/r.md".into(), rule_file.into()),
        ]
        .into(),
    );
    let (package, diagnostics) = style_package::load(files, &Settings::new(), &NoHarnesses);
    let has_placed_error =
        diagnostics.iter().any(|diagnostic| diagnostic.is_error() && diagnostic.span.is_some());
    assert!(package.is_some() || has_placed_error, "{diagnostics:?}");
    package
}

pub(crate) fn entries(package: &Package) -> Vec<Entry> {
    let mut entries = Vec::new();
    for rule in &package.rules {
        entries.extend(rule.events.iter().map(|kind| Entry {
            package: "p".into(),
            rule_id: rule.id.clone(),
            kind: *kind,
            capabilities: CAPABILITIES,
            rule: rule.behaviour.clone(),
        }));
    }
    entries
}

/// For a manifest that is known to be valid.
pub(crate) fn entries_of(manifest: &str) -> Vec<Entry> {
    entries(&load(manifest, "").unwrap())
}

pub(crate) fn shell_call(kind: Kind, dialect: Dialect, text: &str) -> Event {
    let call = ToolCall {
        exit_code: None,
        name: "shell".into(),
        categories: vec!["shell".into()],
        id: Some("1".into()),
        parent_id: None,
        input: serde_json::json!({"command": text}).to_string(),
        output: None,
        script: Some(Script { dialect, text: text.into() }),
        mcp: None,
        files: Vec::new(),
    };
    Event { cwd: Some(PROJECT.into()), tool: Some(call), ..Event::new(kind, "") }
}

/// A call with a command, an option and a file, for when the input is not the call.
pub(crate) fn sample_call(kind: Kind) -> Event {
    shell_call(kind, Dialect::Posix, "git push -f é > a.ts")
}

/// Runs the entries that are on the event's kind. Checks that no rule fires which a hook would have
/// skipped for its prefilter.
pub(crate) fn decide(entries: &[Entry], cx: &EventContext) -> Decision {
    let placed = Vec::from_iter(entries.iter().filter(|entry| entry.kind == cx.event.kind));
    let evaluation = style_engine::run(&placed, cx, CAPABILITIES, CAP, &TrackedState::of(entries));
    for (entry, trace) in placed.iter().zip(&evaluation.traces) {
        if trace.fired()
            && let Some(prefilter) = Prefilter::of(&entry.rule)
            && let Some(text) = prefilter.source.text(cx)
        {
            let passes = prefilter.literals.iter().any(|literal| text.contains(literal));
            assert!(passes, "{} fired, but {prefilter:?} rules out {text:?}", entry.id());
        }
    }
    evaluation.verdict.decision
}
