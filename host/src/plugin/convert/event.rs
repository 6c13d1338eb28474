//! An event, as it comes from a codec and as it goes to a predicate.

use crate::engine::{
    Dialect, Event, FileOperation, Kind, McpTool, OperationKind, Prompt, Script, ToolCall,
};
use crate::plugin::bindings::types;
use crate::vocabulary::Vocabulary;

/// Makes one side's record of the other's: the listed fields are moved, and the rest given.
macro_rules! moved {
    ($from:ident [$($field:ident)+] => $($Record:ident)::+ { $($rest:tt)* }) => {
        $($Record)::+ { $($field: $from.$field,)+ $($rest)* }
    };
}

macro_rules! event {
    ($from:ident => $($record:tt)+) => {
        moved!($from [
            native session_id turn_id cwd agent_id agent_type model provider thinking_effort
            permission_mode transcript_path source skill assistant_text assistant_thinking
            context_lost
        ] => $($record)+)
    };
}

pub fn from_guest(event: types::Event) -> Event {
    event!(event => Event {
        kind: kind(&event.kind),
        prompt: event.prompt.map(|types::Prompt { text, from_user }| Prompt { text, from_user }),
        tool: event.tool.map(call_from_guest),
    })
}

pub fn to_guest(event: Event) -> types::Event {
    event!(event => types::Event {
        kind: event.kind.to_string(),
        prompt: event.prompt.map(|Prompt { text, from_user }| types::Prompt { text, from_user }),
        tool: event.tool.map(call_to_guest),
        extensions: Vec::new(),
    })
}

pub(super) fn kind(word: &str) -> Kind {
    Kind::from_word(word).unwrap_or(Kind::Other)
}

fn call_from_guest(call: types::ToolCall) -> ToolCall {
    let operation = |types::FileOperation { kind, path, old, text, .. }| {
        Some(FileOperation { kind: OperationKind::from_word(&kind)?, path, old, text })
    };
    let script = |types::Script { dialect, text }| Script {
        dialect: Dialect::from_word(&dialect).unwrap_or(Dialect::Posix),
        text,
    };
    moved!(call [name categories id parent_id input output] => ToolCall {
        script: call.script.map(script),
        mcp: call.mcp.map(|types::McpTool { server, tool }| McpTool { server, tool }),
        files: call.files.into_iter().filter_map(operation).collect(),
    })
}

fn call_to_guest(call: ToolCall) -> types::ToolCall {
    let operation = |FileOperation { kind, path, old, text }| types::FileOperation {
        kind: kind.to_string(),
        path,
        old,
        text,
        extensions: Vec::new(),
    };
    let script = |Script { dialect, text }| types::Script { dialect: dialect.to_string(), text };
    moved!(call [name categories id parent_id input output] => types::ToolCall {
        script: call.script.map(script),
        mcp: call.mcp.map(|McpTool { server, tool }| types::McpTool { server, tool }),
        files: call.files.into_iter().map(operation).collect(),
        extensions: Vec::new(),
    })
}
