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

use super::Workspace;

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
    pub(super) fn set_changed(&mut self, name: &str, has_changed: bool) {
        for names in [&mut self.packages, &mut self.in_project] {
            names.retain(|known| known != name);
            names.extend(has_changed.then(|| name.into()));
        }
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let changed = |name: &String| {
            let message = format!("the source of `{name}` differs from what is in force");
            Diagnostic::warning(Code::SourceChanged, message)
        };
        let unapproved = Diagnostic::warning(
            Code::NotApproved,
            "the project's file differs from what is in force",
        );
        let file = self.project_file.then(|| unapproved.help("run `style sync` to review it"));
        let linked = self.packages.iter().map(|name| changed(name).help("run `style sync`"));
        let pinned = self.updatable.iter();
        let pinned =
            pinned.map(|name| changed(name).help(format!("`style update {name}` takes it")));
        let kept = (!self.kept.is_empty()).then(|| {
            let names = list(&self.kept);
            let message = format!(
                "this checkout drops or changes {names}, but the refusals stay as they were"
            );
            Diagnostic::warning(Code::RefusalKept, message).help("run `style sync` to follow it")
        });
        let lost = self.is_lost.then(|| {
            Diagnostic::warning(
                Code::NotApproved,
                "the project's file is gone, and its approved rules stay in force",
            )
            .help("`style restore` writes it again, and `style uninstall --all` ends them")
        });
        file.into_iter().chain(linked).chain(pinned).chain(kept).chain(lost).collect()
    }
}

pub fn drift(lock: &Lock, root: Option<&Path>) -> Drift {
    let mut drift =
        Drift { watched: Vec::from_iter(root.map(project::path_in)), ..Drift::default() };
    let file = root.map_or(Ok(None), ProjectFile::read);
    drift.project_file = match &file {
        Ok(file) => file.as_ref().is_some_and(|file| !is_in_force(file, lock)),
        Err(_) => true,
    };
    // A worktree or branch from before the project's file has none of its sources either.
    let has_project = !matches!(file, Ok(None));
    for installed in &lock.packages {
        let name = installed.name.clone();
        match installed.source {
            PackageSource::InProject(_) if !has_project => {}
            PackageSource::InProject(_) if has_changed(installed, root, &mut drift.watched) => {
                drift.in_project.push(name.clone());
                drift.packages.push(name);
            }
            PackageSource::Path(_) | PackageSource::Builtin(_)
                if has_changed(installed, None, &mut Vec::new()) =>
            {
                let is_there = installed.source.path(None).is_none_or(|path| path.exists());
                match installed.is_pinned {
                    true => drift.updatable.extend(is_there.then_some(name)),
                    false => drift.packages.push(name),
                }
            }
            _ => {}
        }
    }
    drift
}

fn is_in_force(file: &ProjectFile, lock: &Lock) -> bool {
    let approved: Vec<ListedPackage> = lock.packages.iter().filter_map(ListedPackage::of).collect();
    approved.len() == file.packages.len()
        && file.packages.iter().all(|listed| approved.contains(listed))
        && is_tuned_by(&file.overrides, lock)
}

/// In user scope, what `sync` would make of the home's overrides. A project's are in its file.
pub fn unapproved_overrides(workspace: &Workspace, lock: &Lock) -> Option<Diagnostic> {
    let file = workspace.project.is_none().then(|| workspace.home.overrides_file())?;
    let message = format!("{} differs from what is in force", file.display());
    let unapproved = Diagnostic::warning(Code::NotApproved, message).help("run `style sync`");
    (!workspace.tuning().is_ok_and(|tuning| is_tuned_by(&tuning, lock))).then_some(unapproved)
}

fn is_tuned_by(tuning: &OverrideFile, lock: &Lock) -> bool {
    lock.packages.iter().all(|installed| installed.overrides == tuning.of(&installed.name))
}

fn has_changed(
    installed: &InstalledPackage,
    root: Option<&Path>,
    watched: &mut Vec<PathBuf>,
) -> bool {
    if let PackageSource::Builtin(name) = &installed.source {
        return !Files::builtin(name)
            .is_ok_and(|files| files.into_snapshot() == installed.snapshot);
    }
    let dir = installed.source.dir(root.unwrap_or(Path::new("")));
    let Some((approved, dir)) = installed.inventory.as_ref().zip(dir) else {
        return false;
    };
    let named = approved.selection.sources.iter().chain(&approved.selection.named);
    let mut paths: Vec<&PathBuf> = named.chain(approved.digests.keys()).collect();
    paths.sort();
    paths.dedup();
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

pub(super) fn damage_to(installed: &InstalledPackage, home: &Home) -> Option<Diagnostic> {
    let script = || {
        let script = installed.inventory.as_ref()?.damaged_script(&installed.copy_dir(home)?)?;
        Some(script.display().to_string())
    };
    let is_lost = |(_, digest): &(&String, &String)| {
        !style_wasm::Library::new(&home.plugin_dirs(), false)
            .has(&PluginCode::Sha256((*digest).clone()))
    };
    let plugin = || installed.snapshot.digests().iter().find(is_lost).map(|(path, _)| path.clone());
    let (name, file) = (&installed.name, script().or_else(plugin)?);
    let message = format!("the stored copy of `{name}` no longer has the approved {file}");
    Some(Diagnostic::error(Code::CopyDamaged, message).help(format!(
        "run `style sync` while its source can be reached, or `style update {name}` if that has changed"
    )))
}
