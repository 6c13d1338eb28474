//! An event, as it comes from a codec and as it goes to a predicate.

use style_engine::{
    Dialect, Event, FileOperation, Kind, McpTool, OperationKind, Prompt, Script, ToolCall,
};
use style_text::Vocabulary;

use super::{extension, extensions_named};
use crate::bindings::types;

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

pub(crate) fn from_guest(event: types::Event) -> Event {
    event!(event => Event {
        named_skills: extensions_named(&event.extensions, "named-skill").collect(),
        skill_file: extension(&event.extensions, "skill-file").map(String::from),
        completes_paths: extension(&event.extensions, "paths") == Some("completed"),
        may_follow_compaction: extension(&event.extensions, "compaction") == Some("possible"),
        runs_unmarked_subagent: extension(&event.extensions, "subagent") == Some("unmarked"),
        kind: kind(&event.kind),
        prompt: event.prompt.map(|types::Prompt { text, from_user }| Prompt { text, from_user }),
        tool: event.tool.map(call_from_guest),
    })
}

pub(crate) fn to_guest(event: Event) -> types::Event {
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
    let is_unsplit = extension(&call.extensions, "mcp-name") == Some("unsplit");
    moved!(call [name categories id parent_id input output] => ToolCall {
        exit_code: extension(&call.extensions, "exit-code").and_then(|code| code.parse().ok()),
        script: call.script.map(script_from_guest),
        mcp: call.mcp.map(|types::McpTool { server, tool }| McpTool { server, tool, is_unsplit }),
        files: call.files.into_iter().flat_map(operations_from_guest).collect(),
    })
}

fn script_from_guest(types::Script { dialect, text }: types::Script) -> Script {
    Script { dialect: Dialect::from_word(&dialect).unwrap_or(Dialect::Posix), text }
}

/// A search with a filter on names is also an operation on the files that the filter names.
fn operations_from_guest(operation: types::FileOperation) -> Vec<FileOperation> {
    let names = extension(&operation.extensions, "glob").map(style_shell::names_in_glob);
    let Some(whole) = operation_from_guest(operation) else { return Vec::new() };
    let named = names.into_iter().flatten().map(|name| {
        let path = format!("{}/{name}", whole.path.trim_end_matches('/'));
        FileOperation { path, ..whole.clone() }
    });
    [whole.clone()].into_iter().chain(named).collect()
}

fn operation_from_guest(operation: types::FileOperation) -> Option<FileOperation> {
    let types::FileOperation { kind, mut path, old, text, extensions } = operation;
    // A hook has its harness's environment, and so the same home.
    if extension(&extensions, "path") == Some("from-home")
        && let Some(home) = std::env::home_dir()
    {
        path = path.replacen('~', &home.to_string_lossy(), 1);
    }
    Some(FileOperation {
        kind: OperationKind::from_word(&kind)?,
        path,
        old,
        text,
        has_range: extension(&extensions, "range").is_some(),
    })
}

fn call_to_guest(call: ToolCall) -> types::ToolCall {
    moved!(call [name categories id parent_id input output] => types::ToolCall {
        script: call.script.map(script_to_guest),
        mcp: call.mcp.map(|McpTool { server, tool, .. }| types::McpTool { server, tool }),
        files: call.files.into_iter().map(operation_to_guest).collect(),
        extensions: Vec::new(),
    })
}

fn script_to_guest(Script { dialect, text }: Script) -> types::Script {
    types::Script { dialect: dialect.to_string(), text }
}

fn operation_to_guest(operation: FileOperation) -> types::FileOperation {
    let FileOperation { kind, path, old, text, .. } = operation;
    types::FileOperation { kind: kind.to_string(), path, old, text, extensions: Vec::new() }
}
