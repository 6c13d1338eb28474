//! What Gemini CLI makes of a path, after its hooks have seen it as the model wrote it.

use style_sdk::FileOperation;

/// The operation on each file that the tool may come to use.
pub fn readings(operation: &FileOperation, tool: &str, cwd: &str) -> Vec<FileOperation> {
    let written = operation.path.replace('\0', "");
    // A leading `@` is dropped unless a file has that name.
    let bare = written.strip_prefix('@').map(|path| path.trim_start_matches(['/', '\\']).into());
    let mut paths: Vec<String> = Vec::new();
    for path in bare.into_iter().chain([written]) {
        match tool {
            "read_many_files" => paths.push(path.replace('\\', "/")),
            // It decodes not at all, once or twice, by which of those files exists.
            "replace" => {
                let once = decoded(&path, cwd);
                paths.extend([decoded(&once, cwd), once, path]);
            }
            _ => paths.push(decoded(&path, cwd)),
        }
    }
    paths.dedup();
    paths.into_iter().map(|path| FileOperation { path, ..operation.clone() }).collect()
}

/// Gemini CLI resolves a path, and then decodes it as a URL, unless any escape in it is malformed.
fn decoded(path: &str, cwd: &str) -> String {
    if !path.contains('%') {
        return path.into();
    }
    let folded = without_parents(path);
    let is_sound =
        path.starts_with('/') || path.starts_with("..") || percent_decoded(cwd).is_some();
    percent_decoded(&folded).filter(|_| is_sound).unwrap_or_else(|| path.into())
}

fn without_parents(path: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in path.split('/') {
        match (name, names.last()) {
            ("." | "", Some(_)) => {}
            ("..", Some(last)) if !matches!(*last, "" | "." | "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}

fn percent_decoded(text: &str) -> Option<String> {
    // What is decoded was already resolved, so it cannot become absolute.
    let dot = if text.starts_with("%2f") || text.starts_with("%2F") { "." } else { "" };
    Some(format!("{dot}{}", hook_dialect::tools::percent_decoded(text)?))
}
