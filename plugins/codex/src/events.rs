//! Codex's hook events, and what each one can carry.

use hook_dialect::capabilities::{CONTEXT, EITHER, NOTICE, REFUSAL};
use style_sdk::codec::NativeEvent;

const FACTS: &str = "model provider thinking_effort permission_mode agent";
const AFTER_WORDS: &str =
    "model provider thinking_effort permission_mode agent assistant.text assistant.thinking";

/// Name, kind, capabilities and facts.
const EVENTS: &[[&str; 4]] = &[
    ["SessionStart", "session.start", CONTEXT, FACTS],
    ["UserPromptSubmit", "prompt.submitted", EITHER, FACTS],
    ["PreToolUse", "tool.pre", "system-message add-context deny rewrite", AFTER_WORDS],
    [
        "PostToolUse",
        "tool.post",
        "system-message add-context redact",
        "model provider thinking_effort permission_mode agent exit_code",
    ],
    // This approval also overrides the user's ask rules, and lets a call leave the sandbox.
    ["PermissionRequest", "permission.request", "system-message deny escalate", FACTS],
    ["SubagentStart", "subagent.start", CONTEXT, FACTS],
    ["SubagentStop", "subagent.stop", REFUSAL, AFTER_WORDS],
    ["Stop", "stop", REFUSAL, AFTER_WORDS],
    ["PreCompact", "compact.pre", NOTICE, "model provider thinking_effort agent"],
    ["SessionEnd", "session.end", "", "provider thinking_effort"],
    ["PostCompact", "other", NOTICE, ""],
    ["Interrupt", "other", NOTICE, ""],
    ["PreModelRequest", "other", "", ""],
    ["PostModelRequest", "other", "", ""],
];

const WITHOUT_MATCHER: &str = "UserPromptSubmit Stop Interrupt";

pub fn kind_of(native: &str) -> Option<&'static str> {
    EVENTS.iter().find(|row| row[0] == native).map(|row| row[1])
}

pub fn all() -> Vec<NativeEvent> {
    let event = |&[name, kind, capabilities, facts]: &[&str; 4]| NativeEvent {
        takes_matcher: !WITHOUT_MATCHER.split(' ').any(|listed| listed == name),
        ..NativeEvent::new(name, kind, capabilities, facts)
    };
    EVENTS.iter().map(event).collect()
}

/// Codex warns in every session about a longer timeout on these events.
pub fn longest_timeout(native: &str) -> Option<u32> {
    matches!(native, "SessionEnd" | "Interrupt").then_some(3)
}
