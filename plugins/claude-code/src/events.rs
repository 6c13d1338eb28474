//! Claude Code's hook events, and what each one can carry.

use hook_dialect::capabilities::{CONTEXT, EITHER, NOTICE, REFUSAL};
use style_sdk::codec::NativeEvent;

const BEFORE_TOOL: &str = "system-message add-context deny ask allow rewrite";
const AFTER_SUCCESS: &str = "system-message add-context redact";

const IN_TURN: &str = "model provider thinking_effort permission_mode agent";
const AFTER_WORDS: &str =
    "model provider thinking_effort permission_mode agent assistant.text assistant.thinking";
const AFTER_TOOL: &str = "model provider thinking_effort permission_mode agent exit_code";
const AT_PROMPT: &str = "provider permission_mode";

/// Name, kind, capabilities and facts.
const WITH_RULES: &[[&str; 4]] = &[
    ["SessionStart", "session.start", CONTEXT, "model provider"],
    ["UserPromptSubmit", "prompt.submitted", EITHER, AT_PROMPT],
    ["UserPromptExpansion", "skill.explicit", EITHER, AT_PROMPT],
    ["PreToolUse", "tool.pre", BEFORE_TOOL, AFTER_WORDS],
    // A skill's inline shell command never reaches PreToolUse.
    ["PreSkillShellCommand", "tool.pre", REFUSAL, IN_TURN],
    ["PostToolUse", "tool.post", AFTER_SUCCESS, AFTER_TOOL],
    ["PostToolUseFailure", "tool.error", CONTEXT, AFTER_TOOL],
    ["PermissionRequest", "permission.request", REFUSAL, IN_TURN],
    ["SubagentStart", "subagent.start", CONTEXT, "provider agent"],
    // Context given at a stop would send the agent back to work.
    ["SubagentStop", "subagent.stop", REFUSAL, AFTER_WORDS],
    ["Stop", "stop", REFUSAL, AFTER_WORDS],
    ["PreCompact", "compact.pre", NOTICE, "provider"],
    ["SessionEnd", "session.end", "", "provider"],
    ["Setup", "setup", NOTICE, "provider"],
];

const OTHER: &str = "PostToolBatch MessageDisplay InstructionsLoaded CwdChanged Interrupt \
    PostCompact Notification StopFailure PreModelSwitch PostModelSwitch PermissionDenied \
    TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange \
    WorktreeCreate WorktreeRemove FileChanged DirectoryAdded";

const WITHOUT_MATCHER: &str = "UserPromptSubmit Stop Interrupt PostToolBatch MessageDisplay \
    CwdChanged TeammateIdle TaskCreated TaskCompleted WorktreeCreate WorktreeRemove";

fn rows() -> impl Iterator<Item = [&'static str; 4]> {
    let other = OTHER.split(' ').map(|name| [name, "other", NOTICE, ""]);
    WITH_RULES.iter().copied().chain(other)
}

pub fn kind_of(native: &str) -> Option<&'static str> {
    rows().find(|row| row[0] == native).map(|row| row[1])
}

pub fn all() -> Vec<NativeEvent> {
    let event = |[name, kind, capabilities, facts]: [&str; 4]| NativeEvent {
        takes_matcher: !WITHOUT_MATCHER.split(' ').any(|listed| listed == name),
        ..NativeEvent::new(name, kind, capabilities, facts)
    };
    rows().map(event).collect()
}
