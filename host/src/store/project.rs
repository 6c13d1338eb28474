//! `.style/project.yaml`: the committed file that gives a project its id and lists its packages.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;

use super::{Format, Installed, Source, check_format};
use crate::diagnostic::Diagnostic;
use crate::package::{Settings, decode_text, yaml};
use crate::text::{json_string, list};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectFile {
    format: u32,
    pub id: String,
    #[serde(default)]
    pub packages: Vec<Listed>,
}

/// A package that every clone can get.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listed {
    pub name: String,
    source: String,
    pub harnesses: BTreeSet<String>,
    #[serde(default)]
    pub settings: Settings,
}

pub fn path_in(root: &Path) -> PathBuf {
    root.join(".style/project.yaml")
}

pub fn is_id(text: &str) -> bool {
    crate::package::is_package_name(text)
}

/// The nearest directory at or above `start` that has a project file.
pub fn enclosing(start: &Path) -> Option<&Path> {
    start.ancestors().find(|dir| path_in(dir).is_file())
}

/// Whether `root` is a checkout of this project. A hook asks, so the file is searched, not parsed.
pub fn has_id(root: &Path, id: &str) -> bool {
    let text = std::fs::read_to_string(path_in(root)).unwrap_or_default();
    let mut values =
        text.lines().filter_map(|line| line.trim_start_matches('\u{feff}').strip_prefix("id:"));
    values.any(|value| value.split([' ', '\t', '"', '\'']).any(|word| word == id))
}

impl ProjectFile {
    pub fn new() -> Self {
        Self {
            format: FORMAT,
            id: format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now())),
            packages: Vec::new(),
        }
    }

    pub fn read(root: &Path) -> Result<Option<Self>, Diagnostic> {
        let path = path_in(root);
        let read =
            || crate::disk::read_if_present(&path)?.map(|bytes| Self::parse(&bytes)).transpose();
        read().map_err(|error| {
            Diagnostic::error(
                "project-file-invalid",
                format!("cannot read {}: {error:#}", path.display()),
            )
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes).map_err(|(why, _)| anyhow!(why))?;
        let located = |(message, at): (String, Option<serde_saphyr::Location>)| {
            anyhow!("line {}: {message}", at.map_or(1, |at| at.line()))
        };
        check_format(yaml::from_str::<Format>(&text).map_err(located)?.format, FORMAT)?;
        let file: Self = yaml::from_str(&text).map_err(located)?;
        ensure!(is_id(&file.id), "the id must be lower-case letters, digits and hyphens");
        for package in &file.packages {
            let stays_inside = Path::new(&package.source)
                .components()
                .all(|step| matches!(step, Component::Normal(_) | Component::CurDir));
            ensure!(stays_inside, "the source of `{}` is outside the project", package.name);
        }
        Ok(file)
    }

    pub fn to_yaml(&self) -> String {
        let quoted = |text: &String| json_string(text, &[]);
        let mut text = format!(
            "# Commit this file. `style link` and `style uninstall` rewrite it; after a clone or a\n\
             # pull, `style sync` puts it in force.\nformat: {FORMAT}\nid: {}\npackages:{}\n",
            quoted(&self.id),
            if self.packages.is_empty() { " []" } else { "" },
        );
        for package in &self.packages {
            text += &format!(
                "  - name: {}\n    source: {}\n",
                quoted(&package.name),
                quoted(&package.source)
            );
            text += &format!("    harnesses: [{}]\n", list(package.harnesses.iter().map(quoted)));
            if !package.settings.is_empty() {
                text += "    settings:\n";
            }
            for (name, value) in &package.settings {
                text += &format!("      {}: {}\n", quoted(name), quoted(value));
            }
        }
        text
    }
}

impl Listed {
    /// `None` for a source elsewhere on this machine, which only the home records.
    pub fn of(package: &Installed) -> Option<Self> {
        (!matches!(package.source, Source::Path(_))).then(|| Self {
            name: package.name.clone(),
            source: package.source.to_string(),
            harnesses: package.harnesses.clone(),
            settings: package.settings.clone(),
        })
    }

    pub fn source(&self) -> Source {
        match self.source.strip_prefix("builtin:") {
            Some(name) => Source::Builtin(name.into()),
            None => Source::InProject(self.source.clone().into()),
        }
    }
}
