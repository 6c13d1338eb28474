//! Rules see the path that a harness will use, rather than the one that the model wrote.

use serde_json::json;

use super::assert_cases;
use crate::support::Sandbox;

#[test]
fn a_path_is_judged_as_the_harness_resolves_it() {
    let sandbox = Sandbox::new();
    let paths = "['/private.txt', '~/.netrc', '/db/migrations/']";
    sandbox.package(&format!(
        "rules: [{{id: a, target: file, paths: {paths}, access: [read, write], action: block, text: No.}}]"
    ));
    sandbox.style(&["link", "demo", "--harness", "claude,gemini", "--yes"]).ok();
    for file in ["private.txt", "db/migrations/1.sql", "db/migrations/2.sql", "2.sql"] {
        sandbox.write(file, "a");
    }
    let absolute = format!("{}/%70rivate.txt", sandbox.project.display());
    let cases = [
        (("Grep", "~/.netrc"), "refused"),
        (("Grep", " ~/a/../.netrc\n"), "refused"),
        (("Grep", " private.txt "), "refused"),
        (("Grep", "~.netrc"), ""),
        (("Grep", "private%2Etxt"), ""),
        (("write_file", "private%2Etxt"), "refused"),
        (("write_file", "db%2fmigrations%2F3.sql"), "refused"),
        (("write_file", "%2Fprivate.txt"), "refused"),
        (("write_file", "a/%2e%2e/private.txt"), "refused"),
        (("write_file", "100%/../private%2Etxt"), "refused"),
        (("write_file", "private%252Etxt"), ""),
        (("write_file", "db%2Fmigrations/100%"), ""),
        (("write_file", "~/.netrc"), ""),
        (("read_file", "@private%2Etxt"), "refused"),
        (("read_file", &absolute), "refused"),
        (("grep_search", "private%2Etxt"), "refused"),
        (("replace", "private%252Etxt"), "refused"),
        (("replace", "1.sql"), "refused"),
        (("replace", "ions/1.sql"), "refused"),
        (("replace", "2.sql"), ""),
        (("write_file", "1.sql"), ""),
    ];
    assert_cases(&cases, |(tool, path)| {
        let (harness, event, key) = match *tool {
            "Grep" => ("claude-code", "PreToolUse", "path"),
            "grep_search" => ("gemini-cli", "BeforeTool", "dir_path"),
            _ => ("gemini-cli", "BeforeTool", "file_path"),
        };
        let call = json!({
            "hook_event_name": event,
            "session_id": "s",
            "cwd": sandbox.project,
            "tool_name": tool,
            "tool_input": {key: path, "old_string": "a"},
        });
        if sandbox.hook(harness, &call).stdout.contains("deny") { "refused" } else { "" }.into()
    });
}
