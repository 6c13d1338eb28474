//! Our own types as those of WIT 1.0, for a predicate to look at.

use super::bindings::{condition, types};
use crate::engine::{Event, FileOperation, PredicateRun, ToolCall, Touch, World};
use crate::shell::Command;

pub fn query(event: &Event, run: &PredicateRun, world: &dyn World) -> condition::Query {
    condition::Query {
        event: self::event(event.clone()),
        file: run.file.map(|file| touched_file(file, world)),
        commands: run.commands.iter().map(words).collect(),
        arguments: run.predicate.arguments.clone(),
        extensions: Vec::new(),
    }
}

fn words(command: &Command) -> Vec<String> {
    command.words().iter().map(|word| word.text().into()).collect()
}

fn touched_file(file: &Touch, world: &dyn World) -> condition::TouchedFile {
    condition::TouchedFile {
        path: world.roots().display(&file.path),
        in_project: file.is_in_project(world.roots()),
        access: file.access.iter().map(ToString::to_string).collect(),
        added: file.added(world.disk()).map(String::from),
        removed: file.removed(world.disk()).map(String::from),
        extensions: Vec::new(),
    }
}

fn event(event: Event) -> types::Event {
    types::Event {
        kind: event.kind.to_string(),
        native: event.native,
        session_id: event.session_id,
        turn_id: event.turn_id,
        cwd: event.cwd,
        agent_id: event.agent_id,
        agent_type: event.agent_type,
        model: event.model,
        provider: event.provider,
        thinking_effort: event.thinking_effort,
        permission_mode: event.permission_mode,
        transcript_path: event.transcript_path,
        source: event.source,
        prompt: event.prompt.map(|own| types::Prompt { text: own.text, from_user: own.from_user }),
        skill: event.skill,
        tool: event.tool.map(tool_call),
        assistant_text: event.assistant_text,
        assistant_thinking: event.assistant_thinking,
        context_lost: event.context_lost,
        extensions: Vec::new(),
    }
}

fn tool_call(call: ToolCall) -> types::ToolCall {
    let operation = |FileOperation { kind, path, old, text }| types::FileOperation {
        kind: kind.to_string(),
        path,
        old,
        text,
        extensions: Vec::new(),
    };
    types::ToolCall {
        name: call.name,
        categories: call.categories,
        id: call.id,
        parent_id: call.parent_id,
        input: call.input,
        output: call.output,
        script: (call.script)
            .map(|own| types::Script { dialect: own.dialect.to_string(), text: own.text }),
        mcp: call.mcp.map(|own| types::McpTool { server: own.server, tool: own.tool }),
        files: call.files.into_iter().map(operation).collect(),
        extensions: Vec::new(),
    }
}
