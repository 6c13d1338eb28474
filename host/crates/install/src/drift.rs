//! What has changed since the user approved it. Only bytes are compared: nothing is loaded or run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use style_engine::plugin::PluginCode;
use style_package::Files;
use style_store::project::{ListedPackage, ProjectFile};
use style_store::{
    Home, InstalledPackage, Lock, OverrideFile, PackageContents, PackageSource, project,
};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::list;

/// How the sources and the project's file differ from the rules in force.
#[derive(Clone, Default)]
pub struct Drift {
    /// Whether the project's file is unreadable, or asks for something other than what is in force.
    pub project_file: bool,
    /// The packages that `sync` would read differently.
    pub packages: Vec<String>,
    /// Those of them that are in the project.
    pub in_project: Vec<String>,
    /// The pinned packages whose source on this machine has moved on.
    pub updatable: Vec<String>,
    /// The refusals that the checkout has dropped or changed, and that hold all the same.
    pub kept: BTreeSet<String>,
    /// The project's own packages that are committed in a form that is not valid, or not at all.
    pub invalid: Vec<String>,
    /// Whether the checkout has rules in force, and no project file.
    pub is_lost: bool,
    /// The project's files and directories that this rests on.
    pub watched: Vec<PathBuf>,
}

impl Drift {
    /// Whether the checkout asks for something that waits for `sync`.
    pub fn is_in_project(&self) -> bool {
        self.project_file || !self.in_project.is_empty() || !self.kept.is_empty()
    }

    /// For a package of the project's.
    pub(crate) fn set_changed(&mut self, name: &str, has_changed: bool) {
        for names in [&mut self.packages, &mut self.in_project] {
            names.retain(|other| other != name);
            if has_changed {
                names.push(name.into());
            }
        }
    }

    /// One for each difference, with the command that ends it.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if self.project_file {
            let message = "the project's file differs from what is in force";
            let help = "run `style sync` to review it";
            warnings.push(Diagnostic::warning(Code::NotApproved, message).help(help));
        }
        for name in &self.packages {
            warnings.push(source_changed(name).help("run `style sync`"));
        }
        for name in &self.updatable {
            warnings.push(source_changed(name).help(format!("`style update {name}` takes it")));
        }
        if !self.kept.is_empty() {
            let names = list(&self.kept);
            let message = format!(
                "this checkout drops or changes {names}, but the refusals stay as they were"
            );
            let help = "run `style sync` to follow it";
            warnings.push(Diagnostic::warning(Code::RefusalKept, message).help(help));
        }
        if self.is_lost {
            let message = "the project's file is gone, and its approved rules stay in force";
            let help = "`style restore` writes it again, and `style uninstall --all` ends them";
            warnings.push(Diagnostic::warning(Code::NotApproved, message).help(help));
        }
        warnings
    }
}

fn source_changed(name: &str) -> Diagnostic {
    let message = format!("the source of `{name}` differs from what is in force");
    Diagnostic::warning(Code::SourceChanged, message)
}

/// Compares a lock with its packages' sources, and with the file of the project at `root`.
pub fn drift(lock: &Lock, root: Option<&Path>) -> Drift {
    let mut drift = Drift::default();
    // A worktree or branch from before the project's file has none of its sources either.
    let mut has_project_file = false;
    if let Some(root) = root {
        drift.watched.push(project::path_in(root));
        (has_project_file, drift.project_file) = match ProjectFile::read(root) {
            Ok(Some(file)) => (true, !is_approved(&file, lock)),
            Ok(None) => (false, false),
            Err(_) => (true, true),
        };
    }
    for installed in &lock.packages {
        let name = installed.name.clone();
        match installed.source {
            PackageSource::InProject(_) => {
                if has_project_file && has_changed(installed, root, &mut drift.watched) {
                    drift.in_project.push(name.clone());
                    drift.packages.push(name);
                }
            }
            PackageSource::Path(_) | PackageSource::Builtin(_) => {
                if !has_changed(installed, None, &mut Vec::new()) {
                    continue;
                }
                if !installed.is_pinned {
                    drift.packages.push(name);
                } else if installed.source.path(None).is_none_or(|path| path.exists()) {
                    drift.updatable.push(name);
                }
            }
            PackageSource::Git(_) => {}
        }
    }
    drift
}

fn is_approved(file: &ProjectFile, lock: &Lock) -> bool {
    let approved: Vec<ListedPackage> = lock.packages.iter().filter_map(ListedPackage::of).collect();
    approved.len() == file.packages.len()
        && file.packages.iter().all(|listed| approved.contains(listed))
        && has_overrides(lock, &file.overrides)
}

/// Whether each package in the lock has just the overrides that the file gives it.
pub(crate) fn has_overrides(lock: &Lock, overrides: &OverrideFile) -> bool {
    lock.packages.iter().all(|installed| installed.overrides == overrides.of(&installed.name))
}

/// Adds the paths that it looks at to `watched`.
fn has_changed(
    installed: &InstalledPackage,
    root: Option<&Path>,
    watched: &mut Vec<PathBuf>,
) -> bool {
    if let PackageSource::Builtin(name) = &installed.source {
        let Ok(files) = Files::builtin(name) else { return true };
        return files.into_snapshot() != installed.snapshot;
    }
    let dir = installed.source.dir(root.unwrap_or(Path::new("")));
    let (Some(approved), Some(dir)) = (&installed.inventory, dir) else {
        return false;
    };
    let named = approved.selection.sources.iter().chain(&approved.selection.named);
    let paths: BTreeSet<&PathBuf> = named.chain(approved.digests.keys()).collect();
    watched.extend(paths.into_iter().map(|path| dir.join(path)));
    let Ok(now) = PackageContents::read(&dir, approved.selection.clone()) else {
        return true;
    };
    let has_changed = now.inventory() != *approved;
    watched.extend(now.dirs);
    has_changed
}

/// The packages that have lost a stored script or plugin, or have one with other content.
pub fn damaged_copies(home: &Home, lock: &Lock) -> Vec<Diagnostic> {
    lock.packages.iter().filter_map(|installed| damage_to(installed, home)).collect()
}

pub(crate) fn damage_to(installed: &InstalledPackage, home: &Home) -> Option<Diagnostic> {
    let file = match damaged_script(installed, home) {
        Some(script) => script,
        None => lost_plugin(installed, home)?,
    };
    let name = &installed.name;
    let message = format!("the stored copy of `{name}` no longer has the approved {file}");
    Some(Diagnostic::error(Code::CopyDamaged, message).help(format!(
        "run `style sync` while its source can be reached, or `style update {name}` if that has changed"
    )))
}

fn damaged_script(installed: &InstalledPackage, home: &Home) -> Option<String> {
    let script = installed.inventory.as_ref()?.damaged_script(&installed.copy_dir(home)?)?;
    Some(script.display().to_string())
}

fn lost_plugin(installed: &InstalledPackage, home: &Home) -> Option<String> {
    for (path, digest) in installed.snapshot.digests() {
        let library = style_wasm::Library::new(&home.plugin_dirs(), false);
        if !library.has(&PluginCode::Sha256(digest.clone())) {
            return Some(path.clone());
        }
    }
    None
}
