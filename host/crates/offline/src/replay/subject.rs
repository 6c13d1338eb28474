//! What an event is about, in a line.

use std::path::Path;

use style_engine::{Event, OperationKind, Roots, ToolCall};
use style_shell::patch;
use style_text::{list, shortened};

const MAX_CHARS: usize = 300;

/// Paths are shown from `roots`, if there are any.
pub(super) fn of(event: &Event, roots: Option<&Roots>) -> String {
    if let Some(call) = &event.tool {
        return of_call(call, roots);
    }
    if let Some(prompt) = &event.prompt {
        return excerpt(&prompt.text);
    }
    match &event.assistant_text {
        Some(text) => excerpt(text),
        None => event.kind.to_string(),
    }
}

fn of_call(call: &ToolCall, roots: Option<&Roots>) -> String {
    if let Some(script) = &call.script {
        return excerpt(&script.text);
    }
    let mut paths = Vec::new();
    for file in &call.files {
        if let (OperationKind::Patch, Some(text)) = (file.kind, &file.text) {
            for patched in &patch::parse(text).files {
                paths.push(display(&patched.path, roots));
            }
        } else {
            paths.push(display(&file.path, roots));
        }
    }
    paths.dedup();
    let about = if paths.is_empty() { excerpt(&call.input) } else { list(paths) };
    excerpt(&format!("{} {about}", call.name))
}

fn display(path: &str, roots: Option<&Roots>) -> String {
    match roots {
        Some(roots) => roots.display(Path::new(path)),
        None => path.into(),
    }
}

fn excerpt(text: &str) -> String {
    shortened(text.trim(), MAX_CHARS)
}
