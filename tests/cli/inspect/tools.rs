//! `count`, `schema` and `completions`.

use std::fs;

use serde_json::Value;

use crate::install::site::{assert_contains, read};
use crate::support::{Run, Sandbox, repo};

#[test]
fn count_agrees_with_plan_however_the_file_is_saved() {
    let sandbox = Sandbox::new();
    let text = "Keep functions short.\n関数は短く。";
    sandbox.write("demo/body.md", text);
    sandbox.package("rules: [{id: a, target: tool, tool: shell, file: body.md}]");
    let plan = sandbox.style(&["plan", "demo", "--harness", "codex", "--json"]).ok().json();
    let expected = format!("{}\n", plan["result"]["harnesses"][0]["rules"][0]["tokens"]);
    assert_eq!(expected, "13\n");
    for saved in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        sandbox.write("a b.md", &saved);
        assert_eq!(sandbox.style(&["count", "a b.md"]).ok().stdout, expected);
        assert_eq!(sandbox.style_with_input(&["count", "-"], saved).ok().stdout, expected);
    }
    sandbox.write("wide.md", b"\xff\xfeA\0");
    for (file, why) in [("wide.md", "UTF-16"), ("gone.md", "No such file"), ("demo", "directory")] {
        assert_contains(&sandbox.style(&["count", file]).exits(1).stderr, why);
    }
}

#[test]
fn schema_prints_what_init_writes() {
    let sandbox = Sandbox::new();
    sandbox.style(&["init"]).ok();
    sandbox.write(".style/project.yaml", "[broken");
    let printed = sandbox.style(&["schema"]).ok();
    assert_eq!(printed.stdout, read(sandbox.project.join("style.schema.json")));
    let wrapped: Value = sandbox.style(&["schema", "--json"]).ok().json();
    assert_eq!(wrapped["result"], printed.json());
}

/// `scripts/check-schema.py` holds the schema to the same file.
#[test]
fn the_loader_refuses_every_package_that_the_schema_must() {
    let sandbox = Sandbox::new();
    let fixtures = fs::read_to_string(repo("fixtures/schema/misshapen.txt")).unwrap();
    let validate = |keys: &str| {
        let keys = keys.replace("RULE", "id: a, target: tool, tool: shell, text: A.");
        let header = "spec: style/v0.3, name: demo, version: 1.0.0, description: A package.";
        sandbox.write("STYLE.yaml", format!("{{{header}, {keys}}}"));
        sandbox.style(&["validate"]).code
    };
    assert_eq!(validate("rules: [{RULE}]"), 0);
    let lines = fixtures.lines().filter(|line| !line.starts_with('#'));
    assert_eq!(lines.filter(|line| validate(line) != 1).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn completions_work_in_bash_and_exist_for_the_other_shells() {
    let sandbox = Sandbox::new();
    let script = sandbox.style(&["completions", "bash"]).ok().stdout;
    let typed = "COMP_WORDS=(style doctor --li); COMP_CWORD=2; _style style --li doctor; printf %s \"$COMPREPLY\"";
    assert_eq!(Run::of(&mut sandbox.command("bash"), script + typed).ok().stdout, "--live");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_contains(&sandbox.style(&["completions", shell]).ok().stdout, "reset-state");
    }
    sandbox.style(&["completions", "csh"]).exits(2);
}
