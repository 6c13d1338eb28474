//! Replies. Codex discards a whole reply over one unknown key and Claude Code over one null, so
//! a key is written only when it has something to say.

use style_sdk::codec::{Encoded, Verdict};
use style_sdk::serde_json::Map;
use style_sdk::{Reply, Value, json};

/// The reply to an event of this kind: compact JSON with sorted keys, or nothing.
/// `specific` has the codec's own members of `hookSpecificOutput`.
pub fn reply(
    native: &str,
    kind: &str,
    verdict: Verdict,
    mut specific: Map<String, Value>,
) -> Encoded {
    let mut top = Map::new();
    let reason = reason(&verdict).to_owned();
    match (verdict.decision.as_str(), kind) {
        ("pass", _) => {}
        ("allow", "permission.request") => {
            specific.insert("decision".into(), json!({"behavior": "allow"}));
        }
        ("allow", _) => _ = specific.insert("permissionDecision".into(), "allow".into()),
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
    if let Some(input) = rewritten_input(&verdict) {
        specific.insert("updatedInput".into(), input);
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
    Encoded { reply: json_or_nothing(top), memory: None }
}

pub fn json_or_nothing(members: Map<String, Value>) -> Reply {
    if members.is_empty() { Reply::silent() } else { Reply::json(&members.into()) }
}

pub fn rewritten_input(verdict: &Verdict) -> Option<Value> {
    style_sdk::serde_json::from_str(verdict.rewritten()?.input).ok()
}

/// Whether this is a refusal whose JSON a line from the hook's shell may void, and whose exit code
/// will reach the harness.
pub fn needs_exit_code(verdict: &Verdict) -> bool {
    let extension = |name| crate::extension(&verdict.extensions, name);
    verdict.decision == "deny"
        && extension("exit-code") == Some("kept")
        && extension("stdout") != Some("untouched")
}

/// A refusal that holds whatever else is on stdout. Its one text carries the notice too.
pub fn refusal_by_exit_code(verdict: &Verdict) -> Reply {
    let mut stderr = reason(verdict).to_owned();
    if let Some(notice) = &verdict.notice {
        stderr.extend(["\n", notice]);
    }
    Reply { stdout: String::new(), stderr, exit_code: 2 }
}

/// Codex runs a call that is denied without a reason.
pub fn reason(verdict: &Verdict) -> &str {
    let reason = verdict.reason.as_deref().filter(|reason| !reason.trim().is_empty());
    reason.unwrap_or("Refused by style.")
}
