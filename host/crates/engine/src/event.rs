//! An event, in words that belong to no harness.

use serde::{Serialize, Serializer};
use style_text::vocabulary;

use crate::RewrittenCall;

vocabulary! {
    pub enum Kind {
        SessionStart = "session.start",
        PromptSubmitted = "prompt.submitted",
        SkillExplicit = "skill.explicit",
        ToolPre = "tool.pre",
        ToolPost = "tool.post",
        ToolError = "tool.error",
        PermissionRequest = "permission.request",
        SubagentStart = "subagent.start",
        SubagentStop = "subagent.stop",
        Stop = "stop",
        CompactPre = "compact.pre",
        SessionEnd = "session.end",
        Setup = "setup",
        /// An event that no rule can be placed on.
        Other = "other",
    }
}

impl Kind {
    pub fn has_tool(self) -> bool {
        use Kind::*;
        matches!(self, ToolPre | ToolPost | ToolError | PermissionRequest)
    }

    pub fn is_after_call(self) -> bool {
        matches!(self, Self::ToolPost | Self::ToolError)
    }

    pub fn is_stop(self) -> bool {
        matches!(self, Self::Stop | Self::SubagentStop)
    }

    /// Whether something is still about to happen, so that it can be refused.
    pub fn can_be_refused(self) -> bool {
        use Kind::*;
        self.is_stop()
            || matches!(self, ToolPre | PromptSubmitted | SkillExplicit | PermissionRequest)
    }
}

vocabulary! {
    /// Why a session started.
    pub enum SessionStartReason {
        Startup = "startup",
        Resume = "resume",
        Clear = "clear",
        Compact = "compact",
        Fork = "fork",
    }
}

/// Checks get this as JSON on stdin, so its keys are public API.
#[derive(Debug, Clone, Serialize)]
pub struct Event {
    pub kind: Kind,
    /// The harness's own name for this kind of event.
    pub native: String,
    pub session_id: Option<String>,
    pub turn_id: Option<String>,
    pub cwd: Option<String>,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub thinking_effort: Option<String>,
    pub permission_mode: Option<String>,
    pub transcript_path: Option<String>,
    pub source: Option<String>,
    pub prompt: Option<Prompt>,
    pub skill: Option<String>,
    pub tool: Option<ToolCall>,
    pub assistant_text: Option<String>,
    pub assistant_thinking: Option<String>,
    /// The session goes on, but the model no longer has what it was told.
    #[serde(skip)]
    pub context_lost: bool,
    /// The skills that a prompt names, where they have no event of their own.
    #[serde(skip)]
    pub named_skills: Vec<String>,
    /// The name of a skill's file, where the model uses a skill by reading that.
    #[serde(skip)]
    pub skill_file: Option<String>,
    /// If a relative path of the call names no file, the harness looks for one whose path ends so.
    #[serde(skip)]
    pub completes_paths: bool,
    /// The context may have been compacted before this event, with no other to say so.
    #[serde(skip)]
    pub may_follow_compaction: bool,
    /// The call runs a subagent whose own calls will look like its parent's.
    #[serde(skip)]
    pub runs_unmarked_subagent: bool,
}

impl Event {
    /// An event about which nothing else is known.
    pub fn new(kind: Kind, native: &str) -> Self {
        Self {
            kind,
            native: native.into(),
            session_id: None,
            turn_id: None,
            cwd: None,
            agent_id: None,
            agent_type: None,
            model: None,
            provider: None,
            thinking_effort: None,
            permission_mode: None,
            transcript_path: None,
            source: None,
            prompt: None,
            skill: None,
            tool: None,
            assistant_text: None,
            assistant_thinking: None,
            context_lost: false,
            named_skills: Vec::new(),
            skill_file: None,
            completes_paths: false,
            may_follow_compaction: false,
            runs_unmarked_subagent: false,
        }
    }

    /// The same event, as it would be with the rewritten call.
    pub fn with_call(&self, rewritten: &RewrittenCall) -> Self {
        let mut event = self.clone();
        if let Some(ToolCall { input, script: Some(script), .. }) = &mut event.tool {
            (*input, script.text) = (rewritten.input.clone(), rewritten.script.clone());
        }
        event
    }

    /// Whether the user, and not the harness, has just sent a prompt.
    pub fn is_users_prompt(&self) -> bool {
        self.kind == Kind::PromptSubmitted
            && matches!(self.prompt, Some(Prompt { from_user: true, .. }))
    }

    /// Whether the harness is telling the main agent something, in the form of a prompt.
    pub fn is_harness_message(&self) -> bool {
        self.kind == Kind::PromptSubmitted
            && self.agent_id.is_none()
            && matches!(self.prompt, Some(Prompt { from_user: false, .. }))
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Prompt {
    pub text: String,
    pub from_user: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct ToolCall {
    pub name: String,
    /// The canonical one first.
    pub categories: Vec<String>,
    pub id: Option<String>,
    pub parent_id: Option<String>,
    /// JSON text, parsed only for a rule that looks inside.
    #[serde(serialize_with = "embed_json")]
    pub input: String,
    pub output: Option<String>,
    pub script: Option<Script>,
    pub mcp: Option<McpTool>,
    pub files: Vec<FileOperation>,
    /// Of a shell call that has ended, where the payload shows it.
    #[serde(skip)]
    pub exit_code: Option<i32>,
}

/// As a string if it nests too deeply to be embedded.
fn embed_json<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    match serde_json::from_str::<serde_json::Value>(json) {
        Ok(value) => value.serialize(serializer),
        Err(_) => json.serialize(serializer),
    }
}

vocabulary! {
    pub enum Dialect {
        Posix = "posix",
        PowerShell = "powershell",
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Script {
    pub dialect: Dialect,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct McpTool {
    pub server: String,
    pub tool: String,
    /// Whether the harness gave one joined name, so that the server's may end later than it does here.
    #[serde(skip)]
    pub is_unsplit: bool,
}

vocabulary! {
    pub enum OperationKind {
        Read = "read",
        Write = "write",
        Create = "create",
        Edit = "edit",
        EditAll = "edit-all",
        Delete = "delete",
        Patch = "patch",
    }
}

/// What a file tool was asked to do; `wit/types.wit` says what each kind holds.
#[derive(Debug, Clone, Serialize)]
pub struct FileOperation {
    pub kind: OperationKind,
    pub path: String,
    pub old: Option<String>,
    pub text: Option<String>,
    /// It is a read of some lines or pages only.
    #[serde(skip)]
    pub has_range: bool,
}
