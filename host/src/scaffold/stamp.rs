//! What we add to each component that we build: the digest of its sources, and a mark.

use std::fs;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use style_engine::plugin::Binary;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{shell_word, without_bom};

use super::project::{Language, PluginProject};

/// An empty custom section: its id, its size, and its name's size, then the name. It ends each
/// component that we build, and we replace no other file.
const MARK: &[u8] = b"\x00\x0f\x0ebuilt-by-style";
/// The start of the custom section before that, which holds the digest's 64 characters.
const SOURCES: &[u8] = b"\x00\x48\x07sources";
/// What a toolchain or the author's tests have in a project, besides hidden folders.
const NOT_SOURCES: [&str; 8] =
    ["__pycache__", "node_modules", "sdk", "target", "test", "tests", "venv", "wit"];

pub(super) fn is_on(component: &[u8]) -> bool {
    component.ends_with(MARK)
}

pub(super) fn of(project: &PluginProject) -> Vec<u8> {
    [SOURCES, digest_of_sources(project).as_bytes(), MARK].concat()
}

/// An error if the component is in the project that built it, whose sources have changed since.
pub(crate) fn check_fresh(path: &Path, component: &[u8]) -> Result<(), Diagnostic> {
    let dir = path.parent().filter(|dir| *dir != Path::new("")).unwrap_or(Path::new("."));
    let Ok(project) = PluginProject::read(dir) else { return Ok(()) };
    let before_digest = component.len().saturating_sub(64 + MARK.len());
    if project.component().file_name() != path.file_name()
        || !component[..before_digest].ends_with(SOURCES)
        || component.ends_with(&of(&project))
    {
        return Ok(());
    }
    let message = format!("{} was built from other sources than are there now", path.display());
    let help = format!("run `style plugin build {}`", shell_word(&dir.to_string_lossy()));
    Err(Diagnostic::error(Code::PluginStale, message).help(help))
}

/// The same in any checkout, whatever line ends git has given it.
fn digest_of_sources(project: &PluginProject) -> String {
    let mut walk = WalkBuilder::new(&project.dir);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| {
        entry.depth() != 1 || !NOT_SOURCES.iter().any(|name| entry.file_name() == *name)
    });
    let mut all = String::new();
    for file in walk.build().flatten().filter(|file| is_source(file, project.language)) {
        let name = file.path().strip_prefix(&project.dir).unwrap_or(file.path());
        let text = fs::read_to_string(file.path()).unwrap_or_default();
        all += &format!("{}\0{}\0", name.display(), without_bom(&text).replace("\r\n", "\n"));
    }
    Binary::new("sources", all.into()).digest
}

fn is_source(file: &DirEntry, language: Language) -> bool {
    let name = file.file_name().to_string_lossy();
    let endings: &[&str] = match language {
        Language::Rust => &[".rs", "Cargo.toml"],
        Language::Python => &[".py", "plugin.toml"],
        Language::Js => &[".js", ".mjs", "plugin.toml"],
    };
    endings.iter().any(|ending| name.ends_with(ending))
        && !name.starts_with("test_")
        && !name.contains(".test.")
}
