//! The facts about a session that a rule can test or quote.

use style_text::vocabulary;

vocabulary! {
    /// What is known about the session at run time.
    pub enum Fact {
        Model = "model",
        Provider = "provider",
        Effort = "thinking_effort",
        RawEffort = "thinking_effort_raw",
        HarnessName = "harness.name",
        HarnessVersion = "harness.version",
        Cwd = "harness.cwd",
        PermissionMode = "harness.permission_mode",
        Agent = "harness.agent",
        SessionId = "harness.session_id",
        TurnId = "harness.turn_id",
    }
}
