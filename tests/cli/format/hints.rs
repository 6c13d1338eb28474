//! A common slip is answered with what to write instead.

use super::table::assert_cases;
use super::{plan, rows};
use crate::support::Sandbox;

const QUOTES: &str = "put the value in single quotes";
const IN_CONDITIONS: &str = "it belongs in an item of `when.conditions`";

/// What follows the message of the only diagnostic.
fn help(sandbox: &Sandbox, source: &str) -> String {
    let run = sandbox.style(&["validate", source]).exits(1);
    let (_, help) = run.stderr.split_once("; ").unwrap_or_default();
    help.trim_end().into()
}

#[test]
fn a_slip_in_a_rule_is_told_its_remedy() {
    let sandbox = Sandbox::new();
    let cases = [
        (r#"reason: "a\.b""#, QUOTES),
        ("names: *.rs", QUOTES),
        ("reason: {{model}} said so", QUOTES),
        ("reason: see: this", QUOTES),
        ("reason:\u{a0}Why.\n  at: after", "line 10 has U+00A0 where YAML needs plain ASCII"),
        ("reason：Why.\n  at: after", "line 10 has U+FF1A where YAML needs plain ASCII"),
        ("\n```", "remove the Markdown fence"),
        ("conditions: []", "it belongs under `when`"),
        ("command: rm", IN_CONDITIONS),
        ("when: {command: rm}", IN_CONDITIONS),
        (
            "tool: Bash",
            "a harness's own tool name goes in `names`; the categories are \
             shell, file.read, file.write, file.edit, search, fetch, task, mcp, other, *",
        ),
    ];
    assert_cases(&cases, |line| {
        let selector = if line.starts_with("names") { "tool: shell" } else { "names: a" };
        sandbox.package(&format!(
            "rules:\n- id: a\n  target: tool\n  {selector}\n  text: A.\n  {line}"
        ));
        help(&sandbox, "demo")
    });
}

#[test]
fn a_packs_bare_name_is_told_its_prefix() {
    let help = help(&Sandbox::new(), "git-safety");
    assert_eq!(help, "did you mean `builtin:git-safety`?");
}

#[test]
fn a_file_tool_rule_that_codex_cannot_fire_points_to_the_file_target() {
    let sandbox = Sandbox::new();
    let cases = [
        (
            "file.read",
            "Codex's hooks never see the tool file.read (`target: file` with `access: read` also sees the shell's reads)",
        ),
        (
            "file.edit, when: {conditions: [{field: tool.input.file_path, op: equals, pattern: a}]}",
            "Codex has no `tool.input.file_path` in those calls (`target: file` sees files on every harness)",
        ),
    ];
    assert_cases(&cases, |tool| {
        sandbox.package(&format!("rules: [{{id: a, target: tool, text: A., tool: {tool}}}]"));
        rows(&plan(&sandbox, "codex", &[]))[0]["reason"].as_str().unwrap().into()
    });
}
