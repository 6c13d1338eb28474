//! Manifests, front matter and templates: loaded, and run if they are valid.

use super::calls::shell_call;
use super::calls::verdict;
use super::fuzz;
use style_engine::Capabilities;
use style_engine::Dialect;
use style_engine::Entry;
use style_engine::Kind;
use style_engine::harness::Catalog;
use style_engine::harness::Manifest;
use style_package::Files;
use style_package::Package;
use style_package::Settings;

const HEADER: &str = "spec: style/v0.3\nname: p\nversion: 1.0.0\ndescription: d\n";

struct NoHarness;

impl Catalog for NoHarness {
    fn ids(&self) -> Vec<&str> {
        Vec::new()
    }

    fn find(&self, _: &str) -> Option<&Manifest> {
        None
    }
}

/// A package is refused only with an error that has a place.
fn load(manifest: &str, rule_file: &str) -> Option<Package> {
    let files = [("STYLE.yaml", format!("{HEADER}{manifest}")), ("rules/r.md", rule_file.into())];
    let files = Files::in_memory(files.map(|(path, text)| (path.into(), text)).into());
    let (package, diagnostics) = style_package::load(files, &Settings::new(), &NoHarness);
    assert!(
        package.is_some() || diagnostics.iter().any(|one| one.is_error() && one.span.is_some())
    );
    package
}

fn entries(package: &Package) -> Vec<Entry> {
    let seats = package.rules.iter().flat_map(|rule| rule.points.iter().map(move |at| (rule, at)));
    let entry = |(rule, kind): (&style_package::Rule, &Kind)| Entry {
        package: "p".into(),
        rule_id: rule.id.clone(),
        kind: *kind,
        capabilities: Capabilities { context: true, notice: true, deny: true, ask: true },
        rule: rule.behaviour.clone(),
    };
    seats.map(entry).collect()
}

pub fn entries_of(manifest: &str) -> Vec<Entry> {
    entries(&load(manifest, "").unwrap())
}

fn load_and_run(manifest: &str, rule_file: &str) {
    let Some(package) = load(manifest, rule_file) else {
        return;
    };
    style_package::plan::lint_rules(&package);
    for kind in [Kind::ToolPre, Kind::ToolPost] {
        verdict(&entries(&package), &shell_call(kind, Dialect::Posix, "git push -f é > a.ts"));
    }
}

pub fn text_of(input: &[u8]) -> String {
    style_package::decode_text(input).unwrap_or_else(|_| String::from_utf8_lossy(input).into())
}

#[test]
fn manifests() {
    let seeds = vec![
        "settings: [{name: s, default: x}]\ndefaults: {priority: 1}\nrules:\n  - &a {id: a, target: system, text: '{{settings.s}}'}\n",
        "rules:\n  - id: a\n    target: file\n    paths: ['src/**/*.{ts,js}', '!~/[a-c]?', //x]\n    action: ask\n    text: |\n      é\n",
        "rules: [{id: a, target: tool, tool: shell, text: t, when: {model: 'm*', conditions: [{not: {field: tool.input.command, op: regex, pattern: '(?<!a)b{2}|\\1'}}]}}]",
        "rules: [{id: a, target: tool, tool: shell, text: t, when: {conditions: [{command: git push, flags: -f}, {fails: x, timeout: 1}]}, tests: {fires: [a, {write: a, text: b, given: {files: {a: b}}}]}}]",
    ];
    fuzz(seeds, 600, |input| load_and_run(&text_of(input), ""));
}

#[test]
fn front_matter() {
    let seeds = vec![
        "---\ntarget: system\n---\n\nText.\n",
        "\u{feff}--- \r\n# é\r\ntarget: tool\r\ntool: [shell]\r\naction: warn\r\n---\r\nOne. Two.\r\n---\r\n",
    ];
    fuzz(seeds, 1500, |input| load_and_run("rules: [{from: rules/r.md}]", &text_of(input)));
}

#[test]
fn templates() {
    let seeds = vec![
        r#"é {{model | default: "x"}} \{{ {{ settings.s }}. {{harness.cwd}}"#,
        "{{event.tool.input.command | default: 'é'}}\n\n{{check.output}}。<!-- x",
    ];
    let keys = "target: tool\ntool: shell\nwhen: {conditions: [{fails: x}]}";
    fuzz(seeds, 1500, |input| {
        let manifest = "settings: [{name: s, default: '{{'}]\nrules: [{from: rules/r.md}]";
        load_and_run(manifest, &format!("---\n{keys}\n---\n{}", text_of(input)));
    });
}
