//! Writes an imported package to the disk, without overwriting anything.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use style_text::Diagnose;
use style_text::diagnostic::{Code, Diagnostic};

use crate::layout::MANIFEST;

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    AlreadyExists(Diagnostic),
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

impl Diagnose for SaveError {
    fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::AlreadyExists(diagnostic) => Some(diagnostic),
            Self::Write { .. } => None,
        }
    }
}

/// Writes all of the files into `dir`, or none.
pub fn save(files: &BTreeMap<String, String>, dir: &Path) -> Result<(), SaveError> {
    // A file that is already under `rules/` would become a rule of this package.
    let top_level = [MANIFEST, "rules", "text"].map(|name| dir.join(name));
    if let Some(taken) = top_level.iter().find(|path| path.symlink_metadata().is_ok()) {
        let exists =
            Diagnostic::error(Code::AlreadyExists, format!("{} already exists", taken.display()));
        return Err(SaveError::AlreadyExists(exists.help("name another directory with --out")));
    }
    let mut created = Vec::new();
    for (name, text) in files {
        let path = dir.join(name);
        if let Err(source) = write_new(&path, text, &mut created) {
            tracing::debug!(files = created.len(), "removing a half-written package");
            remove(&created, &top_level);
            return Err(SaveError::Write { path, source });
        }
    }
    tracing::debug!(dir = %dir.display(), files = files.len(), "wrote the imported package");
    Ok(())
}

/// The path is added to `created` as soon as the file exists, even if writing to it then fails.
fn write_new(path: &Path, text: &str, created: &mut Vec<PathBuf>) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut file = File::create_new(path)?;
    created.push(path.into());
    file.write_all(text.as_bytes())
}

fn remove(files: &[PathBuf], dirs: &[PathBuf]) {
    for file in files {
        fs::remove_file(file).ok();
    }
    for dir in dirs {
        fs::remove_dir(dir).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_save_leaves_nothing_behind() {
        let dir = tempfile::tempdir().unwrap();
        let names = [MANIFEST, "rules/a.md", "rules/a.md/below-a-file.md"];
        let files = BTreeMap::from(names.map(|name| (name.into(), String::new())));
        let told = Diagnostic::from(save(&files, dir.path()).unwrap_err());
        assert_eq!(told.code, Code::Failed);
        assert!(told.message.starts_with("cannot write "), "{}", told.message);
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }
}
