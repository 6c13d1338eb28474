//! Cursor's events, and where it keeps its hooks.

use hook_dialect::Events;
use style_sdk::codec::{
    Access, Answer, Entry, Harness, Hook, HookFile, Layout, Manifest, Question, Site, Step,
};
use style_sdk::json;

use crate::{Cursor, wire};

/// Only what its documentation is definite about. `ask` is not enforced. If it ignored a new
/// input the model's own call would run, so a rewrite is a refusal until that has been seen to work.
pub const EVENTS: Events = &[
    ["sessionStart", "session.start", "add-context", "model"],
    ["beforeSubmitPrompt", "prompt.submitted", "deny", "model"],
    // The context is held until a call ends.
    ["preToolUse", "tool.pre", "add-context deny", "model"],
    ["postToolUse", "tool.post", "add-context", "model exit_code"],
    ["postToolUseFailure", "tool.error", "add-context", "model"],
    ["subagentStop", "subagent.stop", "deny", "agent"],
    ["stop", "stop", "deny", "model"],
    ["preCompact", "compact.pre", "system-message", "model"],
    ["sessionEnd", "session.end", "", "model"],
    ["subagentStart", "other", "", ""],
    ["beforeShellExecution", "other", "", ""],
    ["afterShellExecution", "other", "", ""],
    ["beforeMCPExecution", "other", "", ""],
    ["afterMCPExecution", "other", "", ""],
    ["beforeReadFile", "other", "", ""],
    ["afterFileEdit", "other", "", ""],
    ["afterAgentResponse", "other", "", ""],
    ["afterAgentThought", "other", "", ""],
];

impl Harness for Cursor {
    fn describe() -> Manifest {
        let (events, access) =
            (hook_dialect::native_events(EVENTS), Access::new("~/.cursor ./.cursor"));
        let manifest = Manifest {
            start_dir_variable: Some("CURSOR_PROJECT_DIR".into()),
            remembers: true,
            ..Manifest::new("cursor", "Cursor", "cursor", events, access)
        };
        let caveat = "this codec follows Cursor's documentation, and has not yet been run on the real program";
        // A call names no MCP server, so no `mcp` rule could be judged.
        hook_dialect::tools::listed_in(manifest, wire::TOOLS, "other")
            .with_extension("caveat", caveat)
    }

    fn locate(site: Site) -> Layout {
        let top = site.project.as_ref().unwrap_or(&site.home);
        let hooks = HookFile::new(format!("{top}/.cursor/hooks.json"));
        let hooks = hooks.with_extension("members", r#"{"version":1}"#);
        Layout::new(format!("{}/.cursor", site.home), vec![hooks])
    }

    fn spell(hook: Hook) -> Entry {
        let mut handler = json!({"command": hook.command, "timeout": hook.timeout_seconds});
        // `max_blocks` ends a loop of refusals.
        if hook.native.to_lowercase().ends_with("stop") {
            handler["loop_limit"] = json!(null);
        }
        hook_dialect::spell_flat(hook, handler)
    }

    fn inquire(_question: Question, _answers: Vec<Answer>) -> Step {
        Step::value(None)
    }
}
