//! `plugin.toml`, which says what a project builds.

use std::path::{Path, PathBuf};

use style_engine::plugin::Role;
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, is_package_name, list, vocabulary};
use toml_edit::{DocumentMut, Item, TomlError};

use crate::errors::cannot;

pub(super) const FILE: &str = "plugin.toml";
const FORMAT: i64 = 1;
const KEYS: [&str; 5] = ["format", "name", "kind", "language", "uses"];

vocabulary! {
    pub enum Language {
        Rust = "rust",
        Python = "python",
        Js = "js",
    }
}

impl Language {
    /// The file that holds the plugin's code.
    pub(crate) fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Python => "plugin.py",
            Self::Js => "plugin.js",
        }
    }
}

pub(crate) struct PluginProject {
    pub dir: PathBuf,
    pub name: String,
    pub kind: Role,
    pub language: Language,
    /// The optional interfaces. A Rust project has no need to list them: its linker knows.
    pub uses: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
enum ProjectFileError {
    #[error("it is not UTF-8")]
    NotUtf8,
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("it needs a newer style")]
    NewerFormat,
    #[error("`format` must be {FORMAT}")]
    WrongFormat,
    #[error("unknown key `{0}`; expected one of: {keys}", keys = list(KEYS))]
    UnknownKey(String),
    #[error("`name` must be up to 64 lower-case letters, digits and hyphens")]
    BadName,
    #[error("`{key}` must be one of: {choices}")]
    UnknownWord { key: &'static str, choices: String },
    #[error("`uses` must be a list of: {}", list(optional_interfaces(*.0)))]
    BadUses(Role),
}

impl PluginProject {
    pub(crate) fn read(dir: &Path) -> Result<Self, Diagnostic> {
        let path = dir.join(FILE);
        let bytes = disk::read_if_present(&path).map_err(|error| cannot("read", &path, &error))?;
        let Some(bytes) = bytes else {
            let message = format!("{} has no {FILE}", dir.display());
            return Err(Diagnostic::error(Code::PluginProjectInvalid, message)
                .help("`style plugin new` makes a project"));
        };
        tracing::debug!(?path, "read a plugin project");
        Self::parse(dir, &bytes).map_err(|error| {
            Diagnostic::error(Code::PluginProjectInvalid, format!("{}: {error}", path.display()))
        })
    }

    fn parse(dir: &Path, bytes: &[u8]) -> Result<Self, ProjectFileError> {
        let text = str::from_utf8(bytes).map_err(|_| ProjectFileError::NotUtf8)?;
        let file: DocumentMut = text.parse().map_err(|error| syntax_error(text, &error))?;
        match file.get("format").and_then(Item::as_integer) {
            Some(FORMAT) => {}
            Some(format) if format > FORMAT => return Err(ProjectFileError::NewerFormat),
            _ => return Err(ProjectFileError::WrongFormat),
        }
        if let Some((key, _)) = file.iter().find(|(key, _)| !KEYS.contains(key)) {
            return Err(ProjectFileError::UnknownKey(key.into()));
        }
        let name = text_at(&file, "name").filter(|name| is_package_name(name));
        let name = name.ok_or(ProjectFileError::BadName)?;
        let kind = word_at(&file, "kind")?;
        let uses = read_uses(&file, kind).ok_or(ProjectFileError::BadUses(kind))?;
        let language = word_at(&file, "language")?;
        Ok(Self { dir: dir.into(), name: name.into(), kind, language, uses })
    }

    pub(crate) fn to_toml(&self) -> String {
        let Self { name, kind, language, uses, .. } = self;
        let mut text = format!(
            "format = {FORMAT}\nname = \"{name}\"\nkind = \"{kind}\"\nlanguage = \"{language}\"\n"
        );
        if *language != Language::Rust {
            let choices = list(optional_interfaces(*kind));
            text += &format!("\n# The optional interfaces that the code uses, of: {choices}.\n");
            text += &format!("uses = {}\n", toml_edit::Array::from_iter(uses));
        }
        text
    }

    pub(crate) fn source(&self) -> PathBuf {
        self.dir.join(self.language.source())
    }

    /// Where a build leaves the component.
    pub(crate) fn component(&self) -> PathBuf {
        self.dir.join(format!("{}.wasm", self.name))
    }
}

fn syntax_error(text: &str, error: &TomlError) -> ProjectFileError {
    let before = &text[..error.span().unwrap_or_default().start];
    let line = before.matches('\n').count() + 1;
    ProjectFileError::Syntax { line, message: error.message().into() }
}

fn text_at<'a>(file: &'a DocumentMut, key: &str) -> Option<&'a str> {
    file.get(key)?.as_str()
}

fn word_at<T: Vocabulary>(file: &DocumentMut, key: &'static str) -> Result<T, ProjectFileError> {
    let word = text_at(file, key).and_then(T::from_word);
    word.ok_or_else(|| ProjectFileError::UnknownWord { key, choices: list(T::words()) })
}

/// `None` if `uses` is there, and is not a list of this kind's optional interfaces.
fn read_uses(file: &DocumentMut, kind: Role) -> Option<Vec<String>> {
    let mut uses = Vec::new();
    let Some(item) = file.get("uses") else {
        return Some(uses);
    };
    for value in item.as_array()? {
        let name = value.as_str()?;
        if !optional_interfaces(kind).contains(&name) {
            return None;
        }
        uses.push(name.into());
    }
    Some(uses)
}

fn optional_interfaces(kind: Role) -> [&'static str; 2] {
    match kind {
        Role::Codec => ["cases", "transcripts"],
        Role::Predicate | Role::Hook => ["files", "state"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "format = 1\nname = \"demo\"\nkind = \"hook\"\nlanguage = \"js\"\n\n\
        # The optional interfaces that the code uses, of: files, state.\nuses = [\"state\"]\n";

    fn parse(text: &str) -> Result<PluginProject, ProjectFileError> {
        PluginProject::parse(Path::new("demo"), text.as_bytes())
    }

    #[test]
    fn a_file_is_written_as_it_was_read() {
        assert_eq!(parse(FILE).unwrap().to_toml(), FILE);
    }

    #[test]
    fn each_mistake_is_named() {
        for (right, wrong, message) in [
            ("= \"hook\"", "hook", "line 3: "),
            ("= 1", "= 2", "it needs a newer style"),
            ("= 1", "= 0", "`format` must be 1"),
            ("kind", "role", "unknown key `role`; expected one of: format, name, "),
            ("demo", "Demo", "`name` must be up to 64 "),
            ("js", "go", "`language` must be one of: rust, python, js"),
            ("\"state\"", "\"cases\"", "`uses` must be a list of: files, state"),
        ] {
            let error = parse(&FILE.replace(right, wrong)).err().unwrap().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
