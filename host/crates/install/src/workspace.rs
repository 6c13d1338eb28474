//! The home and scope that a command works in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use style_engine::harness::{Catalog, Layout, Manifest, Site};
use style_package::plan::Plan;
use style_store::project::{ListedPackage, PinnedCodec, ProjectFile};
use style_store::{Home, HookScope, Installation, Lock, OverrideFile, Place, Scope, project};
use style_sys::disk::real_path;
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{CodecError, LoadedCodec, Registry};

use crate::active_rules::ActiveRules;
use crate::drift::{drift, has_overrides};
use crate::error::InstallError;
use crate::files::hook_file::wired_commands;
use crate::inheritance::installation_at;
use crate::project::Project;

/// The home and scope that a command works in, and the codecs that it has.
pub struct Workspace {
    pub home: Home,
    /// `None` in user scope.
    pub project: Option<Project>,
    pub registry: Registry,
}

impl Workspace {
    pub fn scope(&self) -> Scope {
        match &self.project {
            Some(project) => Scope::Project(project.file.id.clone()),
            None => Scope::User,
        }
    }

    /// The checkout's root, in a project.
    pub fn root(&self) -> Option<&Path> {
        self.project.as_ref().map(|project| project.root.as_path())
    }

    pub fn place(&self) -> Place {
        Place { scope: self.scope(), root: self.root().map(PathBuf::from) }
    }

    /// What the user has approved here, or in the checkout that this one comes from.
    pub fn installation(&self) -> Result<Installation, Diagnostic> {
        installation_at(&self.home, &self.place())
    }

    pub fn lock(&self) -> Result<Lock, Diagnostic> {
        Ok(self.installation()?.lock)
    }

    pub fn active_rules(&self) -> Result<ActiveRules, Diagnostic> {
        let mut active = ActiveRules::at(&self.home, &self.place(), &self.registry, false)?;
        if self.project.is_none() {
            active.drift = drift(&active.installation.lock, None);
        }
        Ok(active)
    }

    /// What the project's file lists.
    pub fn listed(&self) -> &[ListedPackage] {
        match &self.project {
            Some(project) => &project.file.packages,
            None => &[],
        }
    }

    /// The codecs that the project's file pins, and that this home lacks or has another of.
    pub fn unmet_pins(&self) -> Vec<&PinnedCodec> {
        let mut pins = Vec::from_iter(self.project.iter().flat_map(|project| &project.file.codecs));
        pins.retain(|pinned| match self.registry.source(&pinned.id) {
            Ok(Some(source)) => source.sha256().ok().as_ref() != Some(&pinned.sha256),
            Ok(None) | Err(_) => true,
        });
        pins
    }

    /// The overrides that this scope asks for, approved or not.
    pub(crate) fn overrides(&self) -> Result<OverrideFile, Diagnostic> {
        match &self.project {
            Some(project) => Ok(project.file.overrides.clone()),
            None => OverrideFile::of_user(&self.home),
        }
    }

    /// If the project's file is lost, takes it from the lock that knows this checkout.
    pub fn recover_project_file(&mut self) {
        let Some(project) = &mut self.project else { return };
        if project::path_in(&project.root).exists() {
            return;
        }
        for known in Installation::all(&self.home) {
            if known.root() == project.root
                && !known.lock.packages.is_empty()
                && let Scope::Project(id) = known.place.scope
            {
                project.file = ProjectFile::from_lock(id, &known.lock);
            }
        }
    }

    /// Whether the project's file has changed since this command read it.
    pub(crate) fn is_outdated(&self) -> Result<bool, Diagnostic> {
        let Some(project) = &self.project else {
            return Ok(false);
        };
        Ok(matches!(ProjectFile::read(&project.root)?, Some(file) if file != project.file))
    }

    /// Picks up what another command has done to the project since this one started.
    pub fn refresh(&mut self) -> Result<(), Diagnostic> {
        if let Some(project) = self.project.take() {
            self.project = Some(Project::at(project.root)?);
        }
        Ok(())
    }

    /// What a codec needs to find its harness's files in this scope.
    pub fn site(&self, harness: &LoadedCodec) -> Site {
        self.home.site(&harness.manifest.settings, self.root())
    }

    /// The harness's files in this scope.
    pub fn layout(&self, harness: &LoadedCodec) -> Result<Layout, CodecError> {
        harness.codec.locate(&self.site(harness))
    }

    /// The harness's files in user scope, whichever scope this is.
    pub fn user_layout(&self, harness: &LoadedCodec) -> Result<Layout, CodecError> {
        harness.codec.locate(&self.home.site(&harness.manifest.settings, None))
    }

    /// The files of a harness that may not be in use: in user scope, and in this one.
    pub fn layouts_of(&self, manifest: &Manifest) -> Result<[Layout; 2], Diagnostic> {
        let [user, own] = [None, self.root()].map(|root| {
            self.registry.layout(&manifest.id, &self.home.site(&manifest.settings, root))
        });
        Ok([user?, own?])
    }

    /// The ids that `--harness` names. `auto` is those found on this machine or already in use.
    pub fn harnesses(&self, names: &[String]) -> Result<BTreeSet<String>, InstallError> {
        let mut ids = BTreeSet::new();
        for name in names {
            if name.trim().eq_ignore_ascii_case("auto") {
                ids.extend(self.detect_harnesses()?);
            } else {
                ids.insert(self.registry.manifest(name)?.id.clone());
            }
        }
        Ok(ids)
    }

    fn detect_harnesses(&self) -> Result<Vec<String>, Diagnostic> {
        let lock = self.lock().unwrap_or_default();
        let mut ids: Vec<String> = lock.harnesses().into_iter().map(String::from).collect();
        for name in self.listed().iter().flat_map(|listed| &listed.harnesses) {
            ids.extend(self.registry.find(name).map(|manifest| manifest.id.clone()));
        }
        for manifest in self.registry.manifests() {
            let [user_layout, _] = self.layouts_of(manifest)?;
            if find_program(&manifest.program).is_some() || user_layout.user_dir.is_dir() {
                ids.push(manifest.id.clone());
            }
        }
        tracing::debug!(?ids, "detected harnesses");
        Ok(ids)
    }

    /// Refuses a project whose files could be mistaken for ours or a harness's, or in which two
    /// homes would answer.
    pub fn check_binding(&self, harness_ids: &BTreeSet<&str>) -> Result<(), InstallError> {
        let Some(root) = self.root() else {
            return Ok(());
        };
        let home = real_path(&self.home.root);
        if home.starts_with(root) || root.starts_with(&home) {
            let (root, home) = (root.display(), home.display());
            let message =
                format!("the project {root} and the STYLE home {home} contain one another");
            let help = "keep the home outside every project";
            return Err(invalid_binding(message).help(help).into());
        }
        for manifest in self.registry.manifests() {
            let [user_layout, project_layout] = self.layouts_of(manifest)?;
            let user_dir = real_path(&user_layout.user_dir);
            if root.starts_with(&user_dir) || share_a_hook_file(&user_layout, &project_layout) {
                let (title, dir) = (&manifest.title, user_dir.display());
                let message =
                    format!("the project's files would lie in {title}'s user directory, {dir}");
                return Err(invalid_binding(message).into());
            }
            if harness_ids.contains(manifest.id.as_str())
                && let Some(conflict) = self.conflict_with_other_home(&user_layout)
            {
                let help = "use that home, or uninstall from it first";
                return Err(invalid_binding(conflict).help(help).into());
            }
        }
        Ok(())
    }

    /// Says so if these user hooks answer from another STYLE home.
    pub(crate) fn conflict_with_other_home(&self, layout: &Layout) -> Option<String> {
        for file in &layout.hook_files {
            for wired in wired_commands(&std::fs::read_to_string(&file.path).unwrap_or_default()) {
                if wired.scope != HookScope::Projects && !wired.is_of(&self.home) {
                    return Some(format!(
                        "{} is wired to another STYLE home, {}",
                        file.path.display(),
                        wired.home_root(&self.home).display()
                    ));
                }
            }
        }
        None
    }
}

/// The rules in force as each harness has them, by its id.
pub fn plans(workspace: &Workspace) -> Result<BTreeMap<String, Plan>, Diagnostic> {
    let (active, registry) = (workspace.active_rules()?, &workspace.registry);
    let mut plans = BTreeMap::new();
    for manifest in active.harnesses().into_iter().filter_map(|id| registry.find(id)) {
        plans.insert(manifest.id.clone(), active.plan(manifest, registry)?);
    }
    Ok(plans)
}

/// A warning if `sync` would change the overrides of the user's rules. A project's own rules have
/// theirs in its file.
pub fn unapproved_overrides(workspace: &Workspace, lock: &Lock) -> Option<Diagnostic> {
    if workspace.project.is_some() {
        let (rule, _) = crate::user_exceptions::unapproved(workspace).into_iter().next()?;
        let message = format!("the project's exception to {rule} is not in force");
        return Some(Diagnostic::warning(Code::NotApproved, message).help("run `style sync`"));
    }
    if let Ok(overrides) = workspace.overrides()
        && has_overrides(lock, &overrides)
    {
        return None;
    }
    let file = workspace.home.overrides_file();
    let message = format!("{} differs from what is in force", file.display());
    Some(Diagnostic::warning(Code::NotApproved, message).help("run `style sync`"))
}

fn share_a_hook_file(first: &Layout, second: &Layout) -> bool {
    let real_paths = Vec::from_iter(first.hook_files.iter().map(|file| real_path(&file.path)));
    second.hook_files.iter().any(|file| real_paths.contains(&real_path(&file.path)))
}

fn invalid_binding(message: String) -> Diagnostic {
    Diagnostic::error(Code::ProjectBindingInvalid, message)
}
