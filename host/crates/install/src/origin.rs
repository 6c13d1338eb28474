//! Opens a source, and tells which of the files there belong to its package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use style_package::{Files, Package};
use style_store::{FileSelection, OtherFiles, PackageDir, PackageSource, stays_inside};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};
use tempfile::TempDir;

use super::fetch;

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
            let is_url = argument.contains("://") || argument.starts_with("git@");
            if is_url { missing.help("put `git+` before a repository's URL") } else { missing }
        })?;
        let mut real = real_path(Path::new(argument));
        if real.ends_with(Files::MANIFEST) {
            real.pop();
        }
        let source = match project.and_then(|root| real.strip_prefix(root).ok()) {
            Some(inside) => PackageSource::in_project(inside),
            None => PackageSource::Path(real.clone()),
        };
        Ok((Self { source, path: Some(real), _checkout: None }, files))
    }

    pub fn open(
        mut source: PackageSource,
        project: Option<&Path>,
    ) -> Result<(Self, Files), Diagnostic> {
        let (mut path, mut checkout) = (source.path(project), None);
        let shown = source.to_string();
        let files = match &mut source {
            PackageSource::Builtin(name) => Files::builtin(name)?,
            PackageSource::Path(_) | PackageSource::InProject(_) => {
                Files::open(&path.clone().unwrap_or_default())?
            }
            PackageSource::Git(git) => {
                let (dir, commit) = fetch::checkout(git)?;
                let inside = package_in(dir.path(), git.subdir.as_deref(), &shown)?;
                let subdir = Path::new(git.subdir.as_deref().unwrap_or_default());
                let folder = subdir.parent().filter(|_| inside.is_file()).unwrap_or(subdir);
                let files = Files::open(&inside)?.shown_as(format!(
                    "git+{}//{}",
                    git.url,
                    folder.display()
                ));
                git.commit = Some(commit);
                (path, checkout) = (Some(inside), Some(dir));
                files
            }
        };
        Ok((Self { source, path, _checkout: checkout }, files))
    }

    /// `None` for a built-in pack.
    pub fn dir(&self) -> Option<PathBuf> {
        PackageSource::Path(real_path(self.path.as_ref()?)).dir(Path::new(""))
    }

    /// Where the package's commands find their files, if it is used without being installed.
    pub fn package_dir(&self) -> PackageDir {
        self.path.clone().map_or(self.source.clone(), PackageSource::Path).into()
    }

    /// A pinned package has its whole directory; a linked one too, if its commands reach into it.
    /// A single file, or a package at the project's root, has only what its commands name.
    pub(super) fn extent(&self, package: &Package, is_pinned: bool) -> FileSelection {
        let is_dir = self.path.as_ref().is_some_and(|path| path.is_dir());
        let owns_dir = is_dir && self.source != PackageSource::InProject(".".into());
        let from_root = match &self.source {
            PackageSource::InProject(path) if owns_dir => Some(path.as_path()),
            _ => None,
        };
        let named: BTreeSet<PathBuf> =
            package.shell_commands().flat_map(|command| named_in(command, from_root)).collect();
        let reaches_in = !named.is_empty()
            || package.shell_commands().any(|command| command.contains(DIR_VARIABLE));
        let rest = match self.source {
            _ if !owns_dir => OtherFiles::Nothing,
            PackageSource::Git(_) => OtherFiles::Everything,
            _ if is_pinned || reaches_in => OtherFiles::Unignored,
            _ => OtherFiles::Nothing,
        };
        let sources = package.snapshot.paths().chain(is_dir.then_some("rules"));
        FileSelection { sources: sources.map(PathBuf::from).collect(), named, rest }
    }
}

fn package_in(checkout: &Path, subdir: Option<&str>, shown: &str) -> Result<PathBuf, Diagnostic> {
    let mut path = real_path(&checkout.join(subdir.unwrap_or_default()));
    if path.ends_with(Files::MANIFEST) {
        path.pop();
    }
    let is_single = path.is_file() && path.to_string_lossy().ends_with(".style.md");
    if path.starts_with(real_path(checkout)) && (is_single || path.join(Files::MANIFEST).exists()) {
        return Ok(path);
    }
    Err(Diagnostic::error(
        Code::FileNotFound,
        format!("{shown}: there is no {} here", Files::MANIFEST),
    )
    .help("name the package's folder after two slashes: git+URL//FOLDER"))
}

/// The paths in the package that a command spells out, by the variable or from the project's root.
fn named_in(command: &str, from_root: Option<&Path>) -> Vec<PathBuf> {
    let marked = command.replace(&format!("${{{DIR_VARIABLE}}}"), DIR_MARK);
    let analysis = style_shell::analyze(&marked.replace(&format!("${DIR_VARIABLE}"), DIR_MARK));
    let words =
        analysis.commands.iter().flat_map(|command| command.words()).map(style_shell::Word::text);
    let inside = |word: &str| -> Option<PathBuf> {
        let path = match word.split_once(DIR_MARK) {
            Some((_, rest)) => Path::new(rest.strip_prefix('/')?),
            None => Path::new(word.trim_start_matches("./")).strip_prefix(from_root?).ok()?,
        };
        let names_something = path.file_name().is_some() && stays_inside(path);
        names_something.then(|| path.iter().filter(|step| *step != ".").collect())
    };
    words.filter_map(inside).collect()
}
