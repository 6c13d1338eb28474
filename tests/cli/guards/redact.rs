//! `action: redact`.

use serde_json::{Value, json};

use super::agent::Call::{Read, Shell};
use super::agent::{Agent, each_agent, linked};
use super::reply::{Reply, silence};
use super::scopes::TwoScopes;
use crate::support::Sandbox;

const TOKEN: &str = concat!("gh", "p_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi");

fn hiding(pattern: &str) -> String {
    format!(
        "rules:\n  - {{id: hide, target: tool, tool: '*', action: redact, redact: {pattern}}}\n"
    )
}

fn after_printing(agent: &Agent, stdout: &str) -> Value {
    let response = if agent.is_codex() {
        json!(stdout)
    } else {
        json!({"stdout": stdout, "stderr": "", "interrupted": false})
    };
    agent.payload(
        "PostToolUse",
        &[agent.tool(Shell("printenv")), json!({"tool_response": response})],
    )
}

fn shown(agent: &Agent, stdout: &str) -> Option<String> {
    let reply =
        Reply::parse(&agent.sandbox.hook(agent.harness, &after_printing(agent, stdout)).stdout);
    reply.refusal.or(reply.redacted.map(|response| response["stdout"].as_str().unwrap().into()))
}

#[test]
fn the_secrets_pack_hides_known_formats_and_the_values_of_env_files() {
    each_agent(&linked(&["builtin:secrets"]), |agent| {
        agent.put("api/.env", "\u{feff}PORT=3000\r\nDB_PASSWORD=\"tr0ub4dor&3\"\r\n");
        let output = format!(
            "é {TOKEN}\nPORT=3000\n{{'pw': 'tr0ub4dor&3'}}\nVENDOR_KEY=Zr7XbN1cVe8KmY3d4hT9qLw2\n"
        );
        assert_eq!(
            shown(agent, &output).unwrap(),
            "é [redacted]\nPORT=3000\n{'pw': '[redacted]'}\nVENDOR_KEY=[redacted]\n"
        );
        assert_eq!(shown(agent, "PORT=3000"), None);
    });
}

#[test]
fn a_response_keeps_its_shape() {
    let sandbox = Sandbox::new();
    sandbox.link(&hiding("['te\\w+', 'file', 'x*']"));
    let agent = Agent::new(&sandbox, "claude-code");
    let response = |content| json!({"type": "text", "file": {"content": content, "numLines": 1}});
    let reply = agent.send(
        "PostToolUse",
        &[agent.tool(Read("a")), json!({"tool_response": response("\"text\" \\file")})],
    );
    assert_eq!(reply.redacted, Some(response("\"[redacted]\" \\[redacted]")));
}

#[test]
fn the_user_is_told_where_the_harness_cannot_redact() {
    let sandbox = linked(&["builtin:secrets"]);
    let agent = Agent::new(&sandbox, "claude-code");
    let fail = |error: String| {
        agent.send("PostToolUseFailure", &[agent.tool(Shell("make")), json!({"error": error})])
    };
    let notice = fail(format!("Exit code 1\n{TOKEN}")).notice.unwrap();
    assert!(notice.contains("a secret was shown") && !notice.contains(TOKEN), "{notice}");
    assert_eq!(fail("Exit code 1".into()), silence());
}

#[test]
fn each_hook_hides_what_either_scope_would_and_no_text_quotes_it() {
    let sandbox = Sandbox::new();
    let quoting = "  - {id: quote, target: tool, tool: shell, text: 'Saw {{event.tool.output}}'}\n";
    let scopes = TwoScopes::new(&sandbox, &(hiding("one") + quoting), &hiding("two"));
    for reply in scopes.send(["user", "projects"], &after_printing(&scopes.agent, "one two three"))
    {
        assert!(!reply.says("two"), "{reply:?}");
        assert_eq!(reply.redacted.unwrap()["stdout"], "[redacted] [redacted] three");
    }
}

#[test]
fn a_pattern_that_runs_out_of_steps_hides_everything() {
    let sandbox = Sandbox::new();
    sandbox.link(&hiding(r"'(a|aa)+\1(?=b)'"));
    let output = "a".repeat(100_000) + "xb c";
    assert_eq!(shown(&Agent::new(&sandbox, "claude-code"), &output).unwrap(), "[redacted]");
}
