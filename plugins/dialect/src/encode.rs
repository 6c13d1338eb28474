//! Replies. Codex discards a whole reply over one unknown key and Claude Code over one null, so
//! a key is written only when it has something to say.

use style_sdk::codec::{Encoded, Verdict};
use style_sdk::serde_json::Map;
use style_sdk::{Reply, Value, json};

/// The reply to an event of this kind: compact JSON with sorted keys, or nothing.
pub fn reply(native: &str, kind: &str, verdict: Verdict) -> Encoded {
    let mut top = Map::new();
    let mut specific = Map::new();
    // Codex runs a call that is denied without a reason.
    let reason = verdict.reason.unwrap_or_else(|| "Refused by style.".into());
    match (verdict.decision.as_str(), kind) {
        ("pass", _) => {}
        (decision, "tool.pre") => {
            specific.insert("permissionDecision".into(), decision.into());
            specific.insert("permissionDecisionReason".into(), reason.into());
        }
        (_, "permission.request") => {
            let decision = json!({"behavior": "deny", "message": reason});
            specific.insert("decision".into(), decision);
        }
        _ => {
            top.insert("decision".into(), "block".into());
            top.insert("reason".into(), reason.into());
        }
    }
    if let Some(context) = verdict.context {
        specific.insert("additionalContext".into(), context.into());
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), native.into());
        top.insert("hookSpecificOutput".into(), specific.into());
    }
    if let Some(notice) = verdict.notice {
        top.insert("systemMessage".into(), notice.into());
    }
    let stdout = if top.is_empty() { String::new() } else { Value::Object(top).to_string() };
    Encoded { reply: Reply::stdout(stdout), memory: None }
}
