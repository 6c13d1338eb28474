//! A hook that is told to stop takes what it has started with it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use serde_json::json;

use super::site::{Scope, Site, shell_call};
use crate::support::{Run, STYLE};

/// The pipe reaches its end only when the shell and its `sleep` are both gone.
const SLOW: &str = "{ echo started; sleep 20; echo outlived; } > pipe";

#[test]
fn a_signal_to_the_hook_ends_its_check_or_native_hook() {
    let site = Site::new(Scope::User);
    let when = json!({"conditions": [{"fails": SLOW}]});
    let native = json!({"event": "PreToolUse", "command": SLOW});
    site.package(&format!(
        "rules: [{{id: a, target: tool, tool: shell, action: block, when: {when}, text: A.}}]\n\
         native_hooks: [{{id: n, codex: {native}}}]"
    ));
    let site = site.linked();
    let pipe = site.project.join("pipe");
    Run::of(Command::new("mkfifo").arg(&pipe), "").ok();

    let cases: [(i32, &[&str]); 3] = [(15, &[]), (2, &[]), (1, &["--native", "demo/n"])];
    for (signal, options) in cases {
        let mut hook = site.command(STYLE);
        hook.args(["hook", "--harness", "codex"]).args(options);
        let mut hook = hook.stdin(Stdio::piped()).spawn().unwrap();
        let call = shell_call("codex", &site.project);
        write!(hook.stdin.take().unwrap(), "{call}").unwrap();
        let mut output = BufReader::new(File::open(&pipe).unwrap());
        let mut said = String::new();
        output.read_line(&mut said).unwrap();

        let kill = format!("kill -{signal} {}", hook.id());
        Run::of(site.command("sh").args(["-c", &kill]), "").ok();
        assert_eq!(hook.wait().unwrap().signal(), Some(signal));
        output.read_to_string(&mut said).unwrap();
        assert_eq!(said, "started\n", "signal {signal}");
    }
}
