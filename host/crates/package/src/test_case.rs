//! A rule's `tests`: made-up events on which it should fire, or keep quiet.

use std::fmt;

use style_engine::Kind;
use style_text::diagnostic::Span;
use style_text::{excerpt, vocabulary};

vocabulary! {
    pub enum Expectation {
        Fires = "fires",
        Quiet = "quiet",
    }
}

pub type Tests = Vec<(Expectation, TestCase)>;

#[derive(Debug, Clone)]
pub struct TestCase {
    pub input: Input,
    /// What the tool returns.
    pub output: Option<String>,
    /// How a shell call ends.
    pub exit: Option<u8>,
    pub given: Given,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum Input {
    Shell(String),
    Write {
        path: String,
        text: String,
    },
    Edit {
        path: String,
        text: String,
        old: Option<String>,
    },
    Read(String),
    /// `input` is the text of a JSON object.
    Mcp {
        tool: String,
        input: String,
    },
    Skill(String),
    Prompt(String),
    Say(String),
    Think(String),
    /// An event that is about no call or prompt.
    Event(Kind),
    Payload {
        harness: String,
        text: String,
    },
}

/// What has happened before the case, and what is true around it.
#[derive(Debug, Clone, Default)]
pub struct Given {
    /// The cases that came before, in order.
    pub earlier: Vec<TestCase>,
    /// The one that is checked out at the start.
    pub branch: Option<String>,
    /// Paths and contents.
    pub files: Vec<(String, String)>,
    pub turn_files: Vec<String>,
    pub turn_commands: Vec<String>,
    pub check_exit: Option<u32>,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub thinking_effort: Option<String>,
}

/// One short line, for a report.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(command) => write!(f, "shell {}", excerpt(command)),
            Self::Write { path, text } => write!(f, "write {path} {}", excerpt(text)),
            Self::Edit { path, text, .. } => write!(f, "edit {path} {}", excerpt(text)),
            Self::Read(path) => write!(f, "read {path}"),
            Self::Mcp { tool, input } => write!(f, "mcp {tool} {}", excerpt(input)),
            Self::Skill(name) => write!(f, "skill {name}"),
            Self::Prompt(text) => write!(f, "prompt {}", excerpt(text)),
            Self::Say(text) => write!(f, "say {}", excerpt(text)),
            Self::Think(text) => write!(f, "think {}", excerpt(text)),
            Self::Event(kind) => kind.fmt(f),
            Self::Payload { text, .. } => write!(f, "payload {}", excerpt(text)),
        }
    }
}
