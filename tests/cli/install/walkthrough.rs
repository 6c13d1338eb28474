//! A rule's life, from `validate` to an edit that is synced.

use serde_json::json;

use super::site::{LINK, Site, asked, assert_same};
use crate::support::HARNESSES;

fn rules(reason: &str) -> String {
    format!(
        r"
rules:
  - id: guard-rm
    target: tool
    tool: shell
    action: block
    when: {{conditions: [{{field: tool.input.command, op: shell_regex, pattern: '^rm -rf'}}]}}
    text: {reason}
  - {{id: hint, target: tool, tool: shell, text: Read the output.}}
"
    )
}

fn explain(site: &Site, harness: &str, event: &str, command: &str) -> String {
    let payload = json!({
        "hook_event_name": event,
        "session_id": "one",
        "cwd": site.project,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    let args = ["explain", "--harness", harness, "--payload", "-"];
    site.answering(&args, &payload.to_string()).ok().stdout
}

fn trace(entry: &str, reply: &str) -> String {
    let reply = json!(reply);
    format!("entry {entry}\nwire stdout={reply}\nwire stderr=\"\"\nwire exit_code=0\n")
}

#[track_caller]
fn assert_explained(site: &Site, reason: &str) {
    let blocked = trace(
        r#""demo/guard-rm@tool.pre" selector=pass sources=pass when=pass render=pass block=blocked repeat=repeat-bypass output=blocked"#,
        &r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"TEXT"}}"#.replace("TEXT", reason),
    );
    let passed = trace(
        r#""demo/guard-rm@tool.pre" selector=pass sources=pass when=predicate-false render=not-evaluated block=not-evaluated repeat=not-evaluated output=not-evaluated"#,
        "",
    );
    let injected = trace(
        r#""demo/hint@tool.post" selector=pass sources=pass when=pass render=pass block=pass repeat=claimed output=output"#,
        r#"{"hookSpecificOutput":{"additionalContext":"Read the output.","hookEventName":"PostToolUse"}}"#,
    );
    for harness in HARNESSES {
        assert_eq!(explain(site, harness, "PreToolUse", "rm -rf build"), blocked);
        assert_eq!(explain(site, harness, "PreToolUse", "ls"), passed);
        assert_eq!(explain(site, harness, "PostToolUse", "ls"), injected);
    }
}

#[test]
fn an_edited_rule_is_synced_unasked_and_the_harness_files_stay_the_same() {
    for site in Site::both() {
        site.package(&rules("Use the trash."));
        assert_eq!(site.answering(&["validate", "demo"], "").ok().stdout, "valid\n");

        let plan = site.run(&["plan", "demo", "--harness", "claude,codex"]);
        let plan = plan.ok().json();
        for (index, harness) in HARNESSES.iter().enumerate() {
            let planned = &plan["result"]["harnesses"][index];
            assert_eq!(planned["id"], *harness);
            assert_eq!([0, 1].map(|rule| &planned["rules"][rule]["status"]), ["native"; 2]);
        }

        assert!(asked(&site.answering(&LINK, "y\n").ok()));
        assert_explained(&site, "Use the trash.");
        assert!(asked(&site.answering(&["sync"], "y\n").ok()));
        assert_explained(&site, "Use the trash.");

        site.package(&rules("Ask the user."));
        let before = site.users_files();
        assert!(!asked(&site.answering(&["sync"], "").ok()));
        assert_explained(&site, "Ask the user.");
        assert_same(&site.users_files(), &before, site.scope);
    }
}
