//! Manifests, front matter and templates: loaded, and run if they are valid.

use style_engine::{EventContext, Kind};

use crate::pipeline::{decide, entries, load, sample_call};
use crate::world::FakeWorld;
use crate::{Check, file_text, to_seeds};

pub(crate) const MANIFEST: Check = Check { seeds: manifest_seeds, run: check_manifest };

pub(crate) const FRONT_MATTER: Check = Check { seeds: front_matter_seeds, run: check_front_matter };

pub(crate) const TEMPLATE: Check = Check { seeds: template_seeds, run: check_template };

fn check_manifest(input: &[u8]) {
    load_and_run(&file_text(input), "");
}

fn check_front_matter(input: &[u8]) {
    load_and_run("rules: [{from: rules/r.md}]", &file_text(input));
}

fn check_template(input: &[u8]) {
    let manifest = "settings: [{name: s, default: '{{'}]\nrules: [{from: rules/r.md}]";
    let keys = "target: tool\ntool: shell\nwhen: {conditions: [{fails: x}]}";
    load_and_run(manifest, &format!("---\n{keys}\n---\n{}", file_text(input)));
}

fn load_and_run(manifest: &str, rule_file: &str) {
    let Some(package) = load(manifest, rule_file) else { return };
    style_package::plan::lint_rules(&package);
    let entries = entries(&package);
    for kind in [Kind::ToolPre, Kind::ToolPost] {
        decide(&entries, &EventContext::new(&sample_call(kind), &FakeWorld::new(), true));
    }
}

fn manifest_seeds() -> Vec<Vec<u8>> {
    to_seeds(&[
        "settings: [{name: s, default: x}]\ndefaults: {priority: 1}\nrules:\n  - &a {id: a, target: system, text: '{{settings.s}}'}\n",
        "rules:\n  - id: a\n    target: file\n    paths: ['src/**/*.{ts,js}', '!~/[a-c]?', //x]\n    action: ask\n    text: |\n      é\n",
        "rules: [{id: a, target: tool, tool: shell, text: t, when: {model: 'm*', conditions: [{not: {field: tool.input.command, op: regex, pattern: '(?<!a)b{2}|\\1'}}]}}]",
        "rules: [{id: a, target: tool, tool: shell, text: t, when: {conditions: [{command: git push, flags: -f}, {fails: x, timeout: 1}]}, tests: {fires: [a, {write: a, text: b, given: {files: {a: b}}}]}}]",
    ])
}

fn front_matter_seeds() -> Vec<Vec<u8>> {
    to_seeds(&[
        "---\ntarget: system\n---\n\nText.\n",
        "\u{feff}--- \r\n# é\r\ntarget: tool\r\ntool: [shell]\r\naction: warn\r\n---\r\nOne. Two.\r\n---\r\n",
    ])
}

fn template_seeds() -> Vec<Vec<u8>> {
    to_seeds(&[
        r#"é {{model | default: "x"}} \{{ {{ settings.s }}. {{harness.cwd}}"#,
        "{{event.tool.input.command | default: 'é'}}\n\n{{check.output}}。<!-- x",
    ])
}
