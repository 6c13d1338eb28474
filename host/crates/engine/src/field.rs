//! The names under which conditions and templates reach an event's content.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Kind;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    Cwd,
    Prompt,
    ToolName,
    ToolCanonical,
    ToolInput,
    /// A dotted path into the tool's input.
    ToolInputAt(String),
    ToolAdded,
    ToolOutput,
    McpServer,
    McpTool,
    SkillName,
    FilePath,
    FileInProject,
    FileAdded,
    FileRemoved,
    TurnFiles,
    TurnCommands,
    AssistantText,
    AssistantThinking,
}

const NAMED: [(&str, Field); 18] = [
    ("cwd", Field::Cwd),
    ("prompt", Field::Prompt),
    ("tool.name", Field::ToolName),
    ("tool.canonical", Field::ToolCanonical),
    ("tool.input", Field::ToolInput),
    ("tool.added", Field::ToolAdded),
    ("tool.output", Field::ToolOutput),
    ("mcp.server", Field::McpServer),
    ("mcp.tool", Field::McpTool),
    ("skill.name", Field::SkillName),
    ("file.path", Field::FilePath),
    ("file.in_project", Field::FileInProject),
    ("file.added", Field::FileAdded),
    ("file.removed", Field::FileRemoved),
    ("turn.files", Field::TurnFiles),
    ("turn.commands", Field::TurnCommands),
    ("assistant.text", Field::AssistantText),
    ("assistant.thinking", Field::AssistantThinking),
];

impl Field {
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(path) = name.strip_prefix("tool.input.") {
            let is_key = |key: &str| !key.is_empty() && !key.contains(char::is_whitespace);
            return path.split('.').all(is_key).then(|| Self::ToolInputAt(path.into()));
        }
        NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, field)| field)
    }

    pub fn names() -> Vec<&'static str> {
        let names = NAMED.into_iter().map(|(name, _)| name);
        names.chain(["tool.input.PATH"]).collect()
    }

    pub fn exists_at(&self, kind: Kind) -> bool {
        use Field::*;
        match self {
            Cwd | TurnFiles | TurnCommands => true,
            Prompt => matches!(kind, Kind::PromptSubmitted | Kind::SkillExplicit),
            ToolAdded => matches!(kind, Kind::ToolPre | Kind::ToolPost),
            AssistantText | AssistantThinking => matches!(kind, Kind::ToolPre | Kind::Stop),
            ToolOutput => kind.is_after_call(),
            SkillName => kind.has_tool() || kind == Kind::SkillExplicit,
            _ => kind.has_tool(),
        }
    }

    pub fn is_of_file(&self) -> bool {
        use Field::*;
        matches!(self, FilePath | FileInProject | FileAdded | FileRemoved)
    }

    pub fn is_of_assistant(&self) -> bool {
        matches!(self, Self::AssistantText | Self::AssistantThinking)
    }

    pub fn is_of_turn(&self) -> bool {
        matches!(self, Self::TurnFiles | Self::TurnCommands)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::ToolInputAt(path) = self {
            return write!(f, "tool.input.{path}");
        }
        let named = NAMED.into_iter().find(|(_, field)| field == self);
        f.write_str(named.map_or("", |(name, _)| name))
    }
}
