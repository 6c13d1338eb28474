//! Opens a source, and tells which of the files there belong to its package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use style_package::{Files, Package};
use style_store::{FileSelection, GitSource, OtherFiles, PackageDir, PackageSource, stays_inside};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};
use tempfile::TempDir;

use crate::fetch;

const DIR_VARIABLE: &str = "STYLE_PACKAGE_DIR";
/// Stands for that variable's value while a command is read.
const DIR_MARK: &str = "/@package";

/// A source whose files are at hand for as long as this lives.
pub struct OpenedSource {
    /// A git source now has its commit.
    pub source: PackageSource,
    /// The package's directory or single file.
    path: Option<PathBuf>,
    _checkout: Option<TempDir>,
}

impl OpenedSource {
    /// What a SOURCE on the command line names.
    pub fn named(argument: &str, project: Option<&Path>) -> Result<(Self, Files), Diagnostic> {
        if let Some(source) = PackageSource::of_scheme(argument)? {
            return Self::open(source, project);
        }
        let files = Files::open(Path::new(argument)).map_err(|missing| {
            if argument.contains("://") || argument.starts_with("git@") {
                missing.help("put `git+` before a repository's URL")
            } else if argument.contains(".git//") {
                missing.help("put `git+file://` before the full path of a repository")
            } else {
                missing
            }
        })?;
        let path = package_path(Path::new(argument));
        let source = match project.map(|root| path.strip_prefix(root)) {
            Some(Ok(inside)) => PackageSource::in_project(inside),
            _ => PackageSource::Path(path.clone()),
        };
        Ok((Self { source, path: Some(path), _checkout: None }, files))
    }

    /// Fetches the source, if it is in git.
    pub fn open(
        source: PackageSource,
        project: Option<&Path>,
    ) -> Result<(Self, Files), Diagnostic> {
        let path = source.path(project);
        let files = match &source {
            PackageSource::Builtin(name) => Files::builtin(name)?,
            PackageSource::Path(_) => Files::open(&path.clone().unwrap_or_default())?,
            PackageSource::InProject(_) => {
                Files::open(&path.clone().unwrap_or_default()).map_err(|missing| {
                    missing.help(format!(
                        "if it has moved, change its `source` in {}",
                        style_store::project::FILE
                    ))
                })?
            }
            PackageSource::Git(git) => return Self::fetch(git, &source.to_string()),
        };
        Ok((Self { source, path, _checkout: None }, files))
    }

    fn fetch(git: &GitSource, shown_as: &str) -> Result<(Self, Files), Diagnostic> {
        let (checkout, commit) = fetch::checkout(git)?;
        let subdir = Path::new(git.subdir.as_deref().unwrap_or_default());
        let path = package_in(checkout.path(), subdir, shown_as)?;
        let folder = match subdir.parent() {
            Some(parent) if path.is_file() => parent,
            _ => subdir,
        };
        let files = Files::open(&path)?.shown_as(format!("git+{}//{}", git.url, folder.display()));
        let source = PackageSource::Git(GitSource { commit: Some(commit), ..git.clone() });
        Ok((Self { source, path: Some(path), _checkout: Some(checkout) }, files))
    }

    /// `None` for a built-in pack.
    pub fn dir(&self) -> Option<PathBuf> {
        PackageSource::Path(real_path(self.path.as_ref()?)).dir(Path::new(""))
    }

    /// Where the package's commands find their files, if it is used without being installed.
    pub fn package_dir(&self) -> PackageDir {
        match &self.path {
            Some(path) => PackageSource::Path(path.clone()).into(),
            None => self.source.clone().into(),
        }
    }

    /// A pinned package has its whole directory; a linked one too, if its commands reach into it.
    /// A single file, or a package at the project's root, has only what its commands name.
    pub(crate) fn file_selection(&self, package: &Package, is_pinned: bool) -> FileSelection {
        let is_dir = self.path.as_deref().is_some_and(Path::is_dir);
        let owns_dir = is_dir && self.source != PackageSource::InProject(".".into());
        let dir_in_project = match &self.source {
            PackageSource::InProject(path) if owns_dir => Some(path.as_path()),
            _ => None,
        };
        let commands = package.shell_commands();
        let named: BTreeSet<PathBuf> =
            commands.flat_map(|command| paths_named_in(command, dir_in_project)).collect();
        let reaches_in = !named.is_empty()
            || package.shell_commands().any(|command| command.contains(DIR_VARIABLE));
        let rest = if owns_dir && matches!(self.source, PackageSource::Git(_)) {
            OtherFiles::Everything
        } else if owns_dir && (is_pinned || reaches_in) {
            OtherFiles::Unignored
        } else {
            OtherFiles::Nothing
        };
        let mut sources: Vec<&str> = package.snapshot.paths().collect();
        if is_dir {
            sources.push("rules");
        }
        FileSelection { sources: sources.into_iter().map(PathBuf::from).collect(), named, rest }
    }
}

/// The package's real directory or single file. Its manifest stands for its directory.
fn package_path(named: &Path) -> PathBuf {
    let mut path = real_path(named);
    if path.ends_with(Files::MANIFEST) {
        path.pop();
    }
    path
}

fn package_in(checkout: &Path, subdir: &Path, shown_as: &str) -> Result<PathBuf, Diagnostic> {
    let path = package_path(&checkout.join(subdir));
    let is_single = path.is_file() && path.to_string_lossy().ends_with(".style.md");
    if path.starts_with(real_path(checkout)) && (is_single || path.join(Files::MANIFEST).exists()) {
        return Ok(path);
    }
    let message = format!("{shown_as}: there is no {} here", Files::MANIFEST);
    let help = "name the package's folder after two slashes: git+URL//FOLDER";
    Err(Diagnostic::error(Code::FileNotFound, message).help(help))
}

/// The paths in the package that a command spells out, by the variable or from the project's root.
fn paths_named_in(command: &str, dir_in_project: Option<&Path>) -> Vec<PathBuf> {
    let marked = command
        .replace(&format!("${{{DIR_VARIABLE}}}"), DIR_MARK)
        .replace(&format!("${DIR_VARIABLE}"), DIR_MARK);
    let analysis = style_shell::analyze(&marked);
    let words = analysis.commands.iter().flat_map(|command| command.words());
    words.filter_map(|word| path_in_package(word.text(), dir_in_project)).collect()
}

fn path_in_package(word: &str, dir_in_project: Option<&Path>) -> Option<PathBuf> {
    let path = match word.split_once(DIR_MARK) {
        Some((_, rest)) => Path::new(rest.strip_prefix('/')?),
        None => Path::new(word.trim_start_matches("./")).strip_prefix(dir_in_project?).ok()?,
    };
    if path.file_name().is_none() || !stays_inside(path) {
        return None;
    }
    Some(path.iter().filter(|component| *component != ".").collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_names_only_paths_inside_its_package() {
        for (command, paths) in [
            (r#"sh "$STYLE_PACKAGE_DIR/a b.sh" ${STYLE_PACKAGE_DIR}/c"#, &["a b.sh", "c"][..]),
            ("./rules/demo/check --with=$STYLE_PACKAGE_DIR/d/./e", &["check", "d/e"]),
            ("cd $STYLE_PACKAGE_DIR; cat $STYLE_PACKAGE_DIR/../a rules/demo rules/other/b", &[]),
        ] {
            let expected: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
            assert_eq!(paths_named_in(command, Some(Path::new("rules/demo"))), expected);
        }
    }
}
