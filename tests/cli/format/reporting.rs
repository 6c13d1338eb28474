//! How problems are told: places, the piped form, the JSON envelope and exit codes.

use serde_json::json;

use super::table::assert_cases;
use super::{ONE_RULE, validate};
use crate::support::{Sandbox, manifest};

const MANY_PROBLEMS: &str = r#"spec: style/v0.3
name: Demo
version: "1"
description: Many problems.
rules:
  - id: first
    target: tool
    tool: shell
    acton: block
    text: |
      Fine so far.
      But {{weather}} is not.
  - {text: 日本語, id: BAD, target: system}
  - from: rules/a.md
"#;

#[test]
fn one_run_reports_every_problem_with_its_file_line_and_column() {
    let keys = "target: tool\ntool: shell\naction: block\nrepeat: turn";
    let rule_file = format!("---\n{keys}\n---\n\nNo {{{{prompt}}}}.\n");
    let expected = "\
style validate: bad-name demo/STYLE.yaml:2:7: expected up to 64 lower-case letters, digits and hyphens, found `Demo`
style validate: bad-version demo/STYLE.yaml:3:10: expected a version such as `1.0.0`, found `1`
style validate: invalid-schema demo/STYLE.yaml:9:5: unknown key `acton`; did you mean `action`?
style validate: undeclared-var demo/STYLE.yaml:12:11: unknown variable `weather`
style validate: bad-id demo/STYLE.yaml:13:21: `BAD` is not a valid id
style validate: warning block-repeat demo/rules/a.md:5:9: `repeat` has no effect
style validate: event-var-in-template demo/rules/a.md:8:4: `prompt` is event content";
    let sandbox = Sandbox::new();
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let spelled = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        sandbox.write("demo/STYLE.yaml", spelled(MANY_PROBLEMS));
        sandbox.write("demo/rules/a.md", spelled(&rule_file));
        let run = sandbox.style(&["validate", "demo"]).exits(1);
        assert_eq!(run.stdout, "");
        assert_eq!(run.stderr.lines().count(), 7, "{}", run.stderr);
        for (line, start) in run.stderr.lines().zip(expected.lines()) {
            assert!(line.starts_with(start), "{line}\n{start}");
        }
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_reported_at_the_fault() {
    let sandbox = Sandbox::new();
    let cases = [
        (&b"a: 1\nb: 2\na: 3\n"[..], "invalid-yaml demo/STYLE.yaml:3:1"),
        (b"a: 1\nb: c: d\n", "invalid-yaml demo/STYLE.yaml:2:5"),
        (b"a: 1\nb: caf\xe9\n", "bad-encoding demo/STYLE.yaml:2:7"),
    ];
    assert_cases(&cases, |bytes| {
        sandbox.write("demo/STYLE.yaml", bytes);
        let run = sandbox.style(&["validate", "demo"]).exits(1);
        run.stderr.split(": ").nth(1).unwrap().into()
    });
}

#[test]
fn a_packages_own_text_cannot_add_lines_or_escapes_to_a_diagnostic() {
    let sandbox = Sandbox::new();
    let name = r#""a\nvalid\e[2J\u202e""#;
    sandbox.write("demo/STYLE.yaml", manifest(name, ONE_RULE));
    let run = sandbox.style(&["validate", "demo"]).exits(1);
    let line = run.stderr.strip_suffix('\n').unwrap();
    assert!(!line.contains(['\n', '\u{1b}', '\u{202e}']), "{line:?}");
}

#[test]
fn a_valid_package_is_called_valid_even_with_warnings() {
    let sandbox = Sandbox::new();
    sandbox.write("STYLE.yaml", manifest("demo", ONE_RULE));
    let run = sandbox.style(&["validate"]).ok();
    assert_eq!((&*run.stdout, &*run.stderr), ("valid\n", ""));

    sandbox.package("rules: [{id: a, target: system, text: A., model_text: B.}]");
    let run = sandbox.style(&["validate", "demo"]).ok();
    assert_eq!(run.stdout, "valid\n");
    let start = "style validate: warning model-text-unused demo/STYLE.yaml:5:55: ";
    assert!(run.stderr.starts_with(start), "{run:#?}");
}

#[test]
fn a_json_diagnostic_names_its_place_and_rule() {
    let sandbox = Sandbox::new();
    sandbox.package("rules:\n  - {id: a, target: system, text: ''}");
    let found = validate(&sandbox, "demo");
    let keys = ["code", "severity", "message", "path", "line", "rule"];
    let expected =
        json!(["empty-body", "error", "the rule has no text", "demo/STYLE.yaml", 6, "a"]);
    assert_eq!(json!(keys.map(|key| &found[0][key])), expected);
}

#[test]
fn the_json_envelope_and_the_exit_code_agree() {
    let sandbox = Sandbox::new();
    let refused = "rules: [{id: a, target: tool, tool: fetch, fallback: error, text: A.}]";
    for (name, rest) in [("good", ONE_RULE), ("bad", ""), ("refused", refused)] {
        sandbox.write(format!("{name}/STYLE.yaml"), manifest(name, rest));
    }
    let cases = [
        ("validate good", "0 ok"),
        ("validate bad", "1 error"),
        ("validate refused", "0 ok"),
        ("plan good --harness codex", "0 ok"),
        ("plan bad --harness codex", "1 error"),
        ("plan good --harness ed", "2 error"),
        ("plan refused --harness claude", "0 ok"),
        ("plan refused --harness claude,codex", "4 blocked"),
        ("link refused --harness codex --yes", "4 blocked"),
        ("explain --package good --harness codex --shell ls", "0 ok"),
        ("explain --package bad --harness codex --shell ls", "1 error"),
    ];
    assert_cases(&cases, |line| {
        let args: Vec<_> = line.split(' ').chain(["--json"]).collect();
        let run = sandbox.style(&args);
        let envelope = run.json();
        let keys: Vec<_> = envelope.as_object().unwrap().keys().cloned().collect();
        let expected_keys = "format command status scope diagnostics result";
        assert_eq!(keys.join(" "), expected_keys);
        assert_eq!(envelope["format"], 2);
        assert_eq!(envelope["command"], args[0]);
        assert_eq!(envelope["scope"]["kind"], "user");
        assert_eq!(envelope["scope"]["home"], json!(sandbox.style_home));
        format!("{} {}", run.code, envelope["status"].as_str().unwrap())
    });
    assert!(sandbox.files_under(&sandbox.codex_dir).is_empty());
}

#[test]
fn wrong_usage_exits_2_with_nothing_on_stdout() {
    let sandbox = Sandbox::new();
    sandbox.package(ONE_RULE);
    let cases = [
        "frobnicate",
        "validate demo --frobnicate",
        "validate demo again",
        "validate demo --set no-equals-sign",
        "plan demo --harness",
        "explain --package demo --harness codex",
        "explain --package demo --harness codex --shell ls --prompt hi",
        "explain --package demo --harness codex --write a.txt",
        "explain --harness codex --shell ls --set a=b",
    ];
    assert_cases(&cases.map(|line| (line, "2")), |line| {
        let run = sandbox.style(&line.split(' ').collect::<Vec<_>>());
        assert_ne!(run.stderr, "", "{line}");
        format!("{}{}", run.code, run.stdout)
    });
}
