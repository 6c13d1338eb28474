//! Gemini CLI's hook events, and what each one can carry.

use hook_dialect::capabilities::{CONTEXT, EITHER, NOTICE, REFUSAL};
use style_sdk::codec::NativeEvent;

const AFTER_TOOL: &str = "system-message add-context redact";

/// Name, kind and capabilities.
const EVENTS: &[[&str; 3]] = &[
    ["SessionStart", "session.start", CONTEXT],
    ["BeforeAgent", "prompt.submitted", EITHER],
    // The context is held until the call ends. There is no `ask`: it hangs a headless run.
    ["BeforeTool", "tool.pre", "system-message add-context deny rewrite"],
    ["AfterTool", "tool.post", AFTER_TOOL],
    ["AfterTool", "tool.error", AFTER_TOOL],
    ["AfterAgent", "stop", REFUSAL],
    ["SessionEnd", "session.end", ""],
    // It precedes every model request, whether or not anything is compressed.
    ["PreCompress", "other", NOTICE],
    // It tells of a permission request, but names no call and takes no answer.
    ["Notification", "other", NOTICE],
    ["BeforeModel", "other", NOTICE],
    ["BeforeToolSelection", "other", NOTICE],
    ["AfterModel", "other", NOTICE],
];

const WITH_MATCHER: &str = "BeforeTool AfterTool SessionStart SessionEnd PreCompress";

pub fn kind_of(native: &str) -> Option<&'static str> {
    EVENTS.iter().find(|row| row[0] == native).map(|row| row[1])
}

pub fn all() -> Vec<NativeEvent> {
    let event = |&[name, kind, capabilities]: &[&str; 3]| {
        let is_among = |names: &str| names.split(' ').any(|listed| listed == name);
        // By these events the transcript holds a reply, which names its model.
        let facts = match name {
            "BeforeTool" | "AfterAgent" => "model assistant.text assistant.thinking",
            "AfterTool" => "model exit_code",
            _ => "",
        };
        NativeEvent {
            takes_matcher: is_among(WITH_MATCHER),
            ..NativeEvent::new(name, kind, capabilities, facts)
        }
    };
    EVENTS.iter().map(event).collect()
}
