//! A refusal goes by exit code only where the hook's shell may have voided its JSON.

use super::assert_cases;
use crate::install::site::commands;
use crate::support::Sandbox;
use crate::support::{Run, payload};

#[test]
fn after_a_print_each_refusal_has_exit_code_2_and_its_reason() {
    let sandbox = Sandbox::new();
    let events = "[tool.pre, prompt.submitted, permission.request, stop]";
    sandbox.package(&format!(
        "rules: [{{id: a, target: event, event: {events}, action: block, text: No.}}]"
    ));
    sandbox.style(&["link", "demo", "--harness", "claude,codex,gemini", "--yes"]).ok();
    let cases = [
        (("codex", "PreToolUse-shell", "echo hi"), "2 No."),
        (("codex", "UserPromptSubmit-plain", "echo hi"), "2 No."),
        (("codex", "PermissionRequest-shell", "echo hi"), "2 No."),
        (("codex", "Stop-plain", "sh -c 'echo hi'"), "2 No."),
        (("codex", "PostToolUse-shell", "echo hi"), "0"),
        (("gemini-cli", "BeforeTool-shell", "echo hi"), "2 No. in JSON"),
        (("gemini-cli", "AfterAgent-plain", "echo hi"), "2 No. in JSON"),
        (("claude-code", "PreToolUse-shell", "echo hi"), "0 in JSON"),
        #[cfg(target_os = "linux")]
        (("codex", "PreToolUse-shell", ":"), "0 in JSON"),
        #[cfg(target_os = "linux")]
        (("gemini-cli", "BeforeTool-shell", ":"), "0 in JSON"),
    ];
    assert_cases(&cases, |(harness, name, start_up)| {
        let file = match *harness {
            "codex" => sandbox.codex_dir.join("hooks.json"),
            "gemini-cli" => sandbox.home.join(".gemini/settings.json"),
            _ => sandbox.claude_dir.join("settings.json"),
        };
        let line = &commands(&file, name.split('-').next().unwrap())[0];
        let mut shell = sandbox.command("bash");
        shell.env("BASH_ENV", sandbox.write("start-up", start_up)).args(["-c", line]);
        let run = Run::of(&mut shell, payload(harness, name).to_string());
        let json = if run.stdout.contains(r#":"No.""#) { " in JSON" } else { "" };
        format!("{} {}", run.code, run.stderr).trim_end().to_owned() + json
    });
}
