//! `plugin.toml`, which says what a project builds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use style_engine::plugin::Role;
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, is_package_name, list, vocabulary};
use toml_edit::{DocumentMut, Item};

pub(super) const FILE: &str = "plugin.toml";
const FORMAT: i64 = 1;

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

pub(crate) struct Project {
    pub dir: PathBuf,
    pub name: String,
    pub kind: Role,
    pub language: Language,
    /// The optional interfaces. A Rust project has no need to list them: its linker knows.
    pub uses: Vec<String>,
}

impl Project {
    pub(crate) fn read(dir: &Path) -> Result<Self> {
        let path = dir.join(FILE);
        let bytes = disk::read_if_present(&path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let Some(bytes) = bytes else {
            let absent = format!("{} has no {FILE}", dir.display());
            let absent = Diagnostic::error(Code::PluginProjectInvalid, absent);
            return Err(absent.help("`style plugin new` makes a project").into());
        };
        Self::parse(dir, &bytes).map_err(|why| {
            Diagnostic::error(Code::PluginProjectInvalid, format!("{}: {why}", path.display()))
                .into()
        })
    }

    fn parse(dir: &Path, bytes: &[u8]) -> Result<Self, String> {
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
        let file: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            format!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        match file.get("format").and_then(Item::as_integer) {
            Some(FORMAT) => {}
            Some(newer) if newer > FORMAT => return Err("it needs a newer style".into()),
            _ => return Err(format!("`format` must be {FORMAT}")),
        }
        let keys = ["format", "name", "kind", "language", "uses"];
        if let Some((key, _)) = file.iter().find(|(key, _)| !keys.contains(key)) {
            return Err(format!("unknown key `{key}`; expected one of: {}", list(keys)));
        }
        let name = file.get("name").and_then(Item::as_str).filter(|name| is_package_name(name));
        let name = name.ok_or("`name` must be up to 64 lower-case letters, digits and hyphens")?;
        let kind = word(&file, "kind")?;
        let uses = file.get("uses").map_or(Some(Vec::new()), |uses| {
            let known = |word: &&str| optional_interfaces(kind).contains(word);
            uses.as_array()?.iter().map(|one| Some(one.as_str().filter(known)?.into())).collect()
        });
        let uses = uses.ok_or_else(|| {
            format!("`uses` must be a list of: {}", list(optional_interfaces(kind)))
        })?;
        let language = word(&file, "language")?;
        Ok(Self { dir: dir.into(), name: name.into(), kind, language, uses })
    }

    pub(crate) fn to_toml(&self) -> String {
        let Self { name, kind, language, uses, .. } = self;
        let head = format!(
            "format = {FORMAT}\nname = \"{name}\"\nkind = \"{kind}\"\nlanguage = \"{language}\"\n"
        );
        if *language == Language::Rust {
            return head;
        }
        let (choices, uses) = (list(optional_interfaces(*kind)), toml_edit::Array::from_iter(uses));
        format!(
            "{head}\n# The optional interfaces that the code uses, of: {choices}.\nuses = {uses}\n"
        )
    }

    pub(crate) fn source(&self) -> PathBuf {
        self.dir.join(self.language.source())
    }

    /// Where a build leaves the component.
    pub(crate) fn component(&self) -> PathBuf {
        self.dir.join(format!("{}.wasm", self.name))
    }
}

fn word<T: Vocabulary>(file: &DocumentMut, key: &str) -> Result<T, String> {
    let known = file.get(key).and_then(Item::as_str).and_then(T::from_word);
    known.ok_or_else(|| format!("`{key}` must be one of: {}", list(T::words())))
}

fn optional_interfaces(kind: Role) -> [&'static str; 2] {
    match kind {
        Role::Codec => ["cases", "transcripts"],
        Role::Predicate | Role::Hook => ["files", "state"],
    }
}
