//! The payloads that Copilot CLI would send for a case.

use hook_dialect::cases::{absolute_path, chosen, exit_code, mcp_input, no_such_call};
use style_sdk::codec::{Case, Cases, Made};
use style_sdk::{Value, json};

use crate::CopilotCli;

impl Cases for CopilotCli {
    fn make_payload(case: Case) -> Result<Made, String> {
        let is_stop = case.native.as_ref().is_some_and(|native| native.ends_with("Stop"));
        let (natives, mut payload): (&[&str], _) = match case.kind.as_str() {
            "prompt" => (&["userPromptSubmitted"], json!({"prompt": case.subject})),
            "event" if !is_stop => (
                &["sessionStart", "subagentStart", "preCompact", "sessionEnd"],
                json!({"source": "new"}),
            ),
            "stop" | "event" => (&["agentStop", "subagentStop"], json!({"stopReason": "end_turn"})),
            _ if case.failed => (&["postToolUseFailure"], call(&case)?),
            _ => (&["preToolUse", "postToolUse"], call(&case)?),
        };
        let (native, output) = (chosen(&case, natives)?, case.output.clone().unwrap_or_default());
        match native {
            "postToolUse" => {
                let ending = exit_code(&case)
                    .map(|code| format!("\n<shellId: 0 completed with exit code {code}>"));
                let text = output + &ending.unwrap_or_default();
                payload["toolResult"] = json!({"resultType": "success", "textResultForLlm": text});
            }
            "postToolUseFailure" => payload["error"] = json!(output),
            "subagentStart" | "subagentStop" => {
                payload["agentId"] = json!("agent-1");
                payload["agentType"] = json!("default");
            }
            _ => {}
        }
        payload["hookName"] = json!(native);
        payload["sessionId"] = json!("session-1");
        payload["cwd"] = json!(case.cwd);
        Ok(payload.to_string().into())
    }
}

fn call(case: &Case) -> Result<Value, String> {
    let (subject, path) = (&case.subject, absolute_path(case));
    let text = case.text.as_deref().unwrap_or_default();
    let old = case.old.as_deref().unwrap_or_default();
    let (name, input) = match case.kind.as_str() {
        "shell" => ("bash", json!({"command": subject})),
        "read" => ("view", json!({"path": path})),
        "write" => ("create", json!({"path": path, "file_text": text})),
        "edit" => ("edit", json!({"path": path, "old_str": old, "new_str": text})),
        "skill" => ("skill", json!({"skill": subject})),
        "mcp" => (&*subject.replacen('/', "-", 1), mcp_input(case)?),
        _ => return no_such_call(case),
    };
    Ok(json!({"toolName": name, "toolArgs": input}))
}
