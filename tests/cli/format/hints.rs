//! A common slip is answered with what to write instead.

use super::table::assert_cases;
use super::{plan, rows};
use crate::support::Sandbox;

#[test]
fn a_packs_bare_name_is_told_its_prefix() {
    let run = Sandbox::new().style(&["validate", "git-safety"]).exits(1);
    assert_eq!(run.stderr.split_once("; ").unwrap().1, "did you mean `builtin:git-safety`?\n");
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
