//! Escape sequences in a package or payload cannot reach the terminal.

use serde_json::json;

use super::shell;
use crate::install::site::{Scope, Site, assert_contains, notice};
use crate::support::{Run, STYLE};

/// A title change, a one-byte CSI, a carriage return and a change of direction, as YAML spells them.
const ESCAPED: &str = r"\e]0;title\a\x9b2J\r\u202e";
const RAW: &str = "\u{1b}]0;title\u{7}\u{9b}2J\r\u{202e}";

const PACKAGE: &str = r#"spec: style/v0.3
name: demo
version: 1.0.0
description: "A§"
authors: "A§"
settings: [{name: s, description: "A§", default: "A§"}]
recommends: {codex: {"a§": "A§"}}
rules:
  - {id: standing, target: system, text: "A§"}
  - {id: warn, target: tool, tool: shell, at: before, action: warn, text: "A§ {{settings.s}}", reason: "A§",
     tests: {quiet: ["ls §"]}}
  - {id: check, target: tool, tool: shell, at: before, text: "A§", when: {conditions: [{fails: "missing §x"}]}}
  - {id: file, target: file, paths: "*.txt", text: "A§ {{event.file.path}}"}
"#;

#[track_caller]
fn assert_inert(text: &str, case: &str) {
    let is_raw = text.contains("\u{1b}]") || text.contains(['\u{7}', '\u{9b}', '\r', '\u{202e}']);
    assert!(!is_raw, "{case}: {text:?}");
}

#[test]
fn no_command_passes_one_on() {
    let site = Site::new(Scope::Project);
    site.write("demo/STYLE.yaml", PACKAGE.replace('§', ESCAPED));
    site.write(
        "bad/STYLE.yaml",
        format!("{}# {RAW}\n", PACKAGE.replace("rules:", "\"§\":").replace('§', ESCAPED)),
    );
    site.write(format!("{RAW}.txt"), RAW);
    let mut payload = shell(&site, "claude-code", RAW, &format!("echo '{RAW}' > '{RAW}.txt'"));
    payload["permission_mode"] = json!(RAW);
    site.write("payload.json", payload.to_string());
    let run = |line: &str, stdin: &str| {
        let mut command = site.command(STYLE);
        // Else the stream would drop escape sequences by itself, as it is no terminal.
        command.args(site.scope.args()).args(line.split(' ')).env("CLICOLOR_FORCE", "1");
        let run = Run::of(&mut command, stdin);
        assert_ne!(run.code, 2, "{run:#?}");
        assert_inert(&format!("{}{}", run.stdout, run.stderr), line);
        run
    };

    let approval = run("install demo --harness claude,codex", "y\n").ok();
    assert_contains(&approval.stdout, r"missing \u{1b}]0;title");
    run("record start trace", "").ok();
    // The harness prints a notice on its own terminal.
    let told = notice(&site.hook("claude-code", &payload)).unwrap();
    assert_contains(&told, "0;title");
    assert_inert(&told, "the notice");
    site.write("demo/STYLE.yaml", PACKAGE.replace('§', &ESCAPED.repeat(2)));
    for line in [
        "validate bad",
        "plan demo --harness claude,codex",
        "explain --harness claude --payload payload.json",
        "test demo",
        "scan",
        "replay trace",
        "list",
        "doctor",
        "log",
        "stats --by session",
        "update demo",
        "uninstall demo",
    ] {
        run(line, "n\n");
        run(&format!("{line} --json"), "n\n");
    }
}
