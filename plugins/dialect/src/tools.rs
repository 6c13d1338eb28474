//! Tool calls, for a harness that lists its tools' names by category.

use style_sdk::codec::{Manifest, words};
use style_sdk::{FileOperation, McpTool, Payload, ToolCall};

use crate::decode::with_range;

/// Each category, with its tools' names.
pub type Names = &'static [(&'static str, &'static str)];

pub fn category(names: Names, tool: &str) -> Option<&'static str> {
    let found = names.iter().find(|(_, tools)| tools.split(' ').any(|name| name == tool));
    found.map(|(category, _)| *category)
}

/// `unnamed` has the categories whose tools have no fixed names.
pub fn listed_in(manifest: Manifest, names: Names, unnamed: &str) -> Manifest {
    let categories = names.iter().map(|(category, _)| (*category).into());
    Manifest {
        tool_categories: categories.chain(words(unnamed)).collect(),
        tool_names: names.iter().flat_map(|(_, tools)| words(tools)).collect(),
        ..manifest
    }
}

/// For a name such as `SERVER_TOOL`, either half of which may hold the separator too.
pub fn set_unsplit_mcp(call: &mut ToolCall, separator: char) {
    if let Some((server, tool)) = call.name.split_once(separator) {
        call.mcp = Some(McpTool { server: server.into(), tool: tool.into() });
        call.categories = words("mcp");
        call.extensions.push(("mcp-name".into(), "unsplit".into()));
    }
}

/// Makes the call an `apply_patch` of this text.
pub fn set_patch(call: &mut ToolCall, patch: String) {
    call.categories = words("file.edit");
    // Adding a file is that tool's only way to write one.
    if patch.lines().any(|line| line.trim_start().starts_with("*** Add File: ")) {
        call.categories.push("file.write".into());
    }
    call.files.push(FileOperation::new("patch", String::new(), None, Some(patch)));
}

/// `range_keys` are those of the input that ask for a part of the file.
pub fn read(path: String, input: &Payload, range_keys: &str) -> FileOperation {
    with_range(FileOperation::new("read", path, None, None), input, range_keys)
}

pub fn write(path: String, text: Option<String>) -> FileOperation {
    FileOperation::new("write", path, None, text)
}

pub fn edit(path: String, old: Option<String>, new: Option<String>, all: bool) -> FileOperation {
    FileOperation::new(if all { "edit-all" } else { "edit" }, path, old, new)
}

/// A search of a file or a folder, perhaps only for some names.
pub fn search(path: Option<String>, glob: Option<String>) -> Option<FileOperation> {
    let path = path.or(glob.as_ref().map(|_| ".".into()))?;
    let search = FileOperation::new("read", path, None, None);
    Some(match glob {
        Some(glob) => search.with_extension("glob", &glob),
        None => search,
    })
}

/// For a tool that expands a leading `~`.
pub fn from_home(operation: FileOperation) -> FileOperation {
    if operation.path == "~" || operation.path.starts_with("~/") {
        return operation.with_extension("path", "from-home");
    }
    operation
}

/// The absolute form of a path that the model wrote.
pub fn resolve(cwd: &str, path: &str) -> String {
    match path.starts_with('/') {
        true => path.into(),
        false => format!("{}/{path}", cwd.trim_end_matches('/')),
    }
}

/// `None` if an escape is malformed.
pub fn percent_decoded(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
