//! The home and scope that a command works in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use style_engine::harness::{HookFile, Layout, Site};
use style_store::checkouts::{CheckoutFinder, ProjectFinder};
use style_store::project::{ListedPackage, ProjectFile};
use style_store::{Home, HookScope, Installation, Lock, OverrideFile, Place, Scope, project};
use style_sys::disk::real_path;
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{LoadedCodec, Registry};

use super::{ActiveRules, hook_file, kin};

pub struct Workspace {
    pub home: Home,
    pub project: Option<Project>,
    pub registry: Registry,
}

pub struct Project {
    pub root: PathBuf,
    /// With a fresh id if the project has no file yet.
    pub file: ProjectFile,
}

impl Project {
    /// `given`, else the project that encloses the current directory.
    pub fn locate(given: Option<&Path>) -> Result<Option<Self>> {
        let root = match given {
            Some(dir) => dir.canonicalize().ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
                invalid_binding(format!("the project {} is not a directory", dir.display()))
            })?,
            None => match std::env::current_dir().ok().as_deref().and_then(project::enclosing) {
                Some(root) => root.into(),
                None => return Ok(None),
            },
        };
        Self::at(root).map(Some)
    }

    /// The checkout whose rules are in force in `dir`, where no project file says so: the file is
    /// gone, or this is a worktree that has never had it.
    pub fn with_active_rules_at(home: &Home, dir: &Path) -> Result<Option<Self>> {
        let scopes = ProjectFinder::new(home).around([dir.to_owned()].into_iter());
        let found = scopes.iter().filter_map(|scope| CheckoutFinder::new(home, scope).nearest(dir));
        let mut known = found.filter_map(|one| Installation::read(home, &one.place).ok()?);
        known.find(Installation::is_in_use).map(|one| Self::at(one.record.root)).transpose()
    }

    /// A checkout that has been deleted, and that the home still has rules for.
    pub fn deleted(home: &Home, dir: &Path) -> Option<Self> {
        let root = real_path(dir);
        let is_known =
            !root.exists() && Installation::all(home).iter().any(|one| one.root() == root);
        is_known.then(|| Self { root, file: ProjectFile::with_new_id() })
    }

    fn at(root: PathBuf) -> Result<Self> {
        let file = ProjectFile::read(&root)?.unwrap_or_else(ProjectFile::with_new_id);
        Ok(Self { root, file })
    }
}

impl Workspace {
    pub fn scope(&self) -> Scope {
        self.project.as_ref().map_or(Scope::User, |project| Scope::Project(project.file.id.clone()))
    }

    pub fn root(&self) -> Option<&Path> {
        self.project.as_ref().map(|project| project.root.as_path())
    }

    pub fn place(&self) -> Place {
        Place { scope: self.scope(), root: self.root().map(PathBuf::from) }
    }

    /// What the user has approved here, or in the checkout that this one comes from.
    pub fn installation(&self) -> Result<Installation> {
        Ok(kin::installation_at(&self.home, &self.place())?)
    }

    pub fn lock(&self) -> Result<Lock> {
        Ok(self.installation()?.lock)
    }

    pub fn active_rules(&self) -> Result<ActiveRules> {
        let mut in_force = ActiveRules::at(&self.home, &self.place(), &self.registry, false)?;
        if self.project.is_none() {
            in_force.drift = super::drift(&in_force.installation.lock, None);
        }
        Ok(in_force)
    }

    /// What the project's file lists.
    pub fn listed(&self) -> &[ListedPackage] {
        self.project.as_ref().map_or(&[], |project| &project.file.packages)
    }

    /// The overrides that this scope asks for, approved or not.
    pub fn tuning(&self) -> Result<OverrideFile> {
        match &self.project {
            Some(project) => Ok(project.file.overrides.clone()),
            None => Ok(OverrideFile::of_user(&self.home)?),
        }
    }

    /// If the project's file is lost, takes it from the lock that knows this checkout.
    pub fn recover_project_file(&mut self) {
        let is_lost = |project: &&mut Project| !project::path_in(&project.root).exists();
        let Some(project) = self.project.as_mut().filter(is_lost) else {
            return;
        };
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
    pub fn is_outdated(&self) -> Result<bool> {
        let Some(project) = &self.project else {
            return Ok(false);
        };
        Ok(ProjectFile::read(&project.root)?.is_some_and(|file| file != project.file))
    }

    /// Picks up what another command has done to the project since this one started.
    pub fn refresh(&mut self) -> Result<()> {
        self.project = self.project.take().map(|project| Project::at(project.root)).transpose()?;
        Ok(())
    }

    pub fn site(&self, known: &LoadedCodec) -> Site {
        self.home.site(&known.manifest.settings, self.root())
    }

    pub(super) fn user_layout(&self, known: &LoadedCodec) -> Result<Layout> {
        Ok(known.codec.locate(&self.home.site(&known.manifest.settings, None))?)
    }

    /// The ids that `--harness` names. `auto` is those found on this machine or already in use.
    pub fn harnesses(&self, names: &[String]) -> Result<BTreeSet<String>> {
        let mut ids = BTreeSet::new();
        for name in names {
            if !name.trim().eq_ignore_ascii_case("auto") {
                ids.insert(self.registry.get(name)?.manifest.id.clone());
                continue;
            }
            ids.extend(self.lock().unwrap_or_default().harnesses().into_iter().map(String::from));
            let listed = self.listed().iter().flat_map(|listed| &listed.harnesses);
            ids.extend(
                listed.filter_map(|name| Some(self.registry.get(name).ok()?.manifest.id.clone())),
            );
            for known in self.registry.all() {
                if find_program(&known.manifest.program).is_some()
                    || self.user_layout(known)?.user_dir.is_dir()
                {
                    ids.insert(known.manifest.id.clone());
                }
            }
        }
        Ok(ids)
    }

    /// Refuses a project whose files could be mistaken for ours or a harness's, or in which two
    /// homes would answer.
    pub fn check_binding(&self, harnesses: &BTreeSet<&str>) -> Result<()> {
        let Some(root) = self.root() else {
            return Ok(());
        };
        let home = real_path(&self.home.root);
        if home.starts_with(root) || root.starts_with(&home) {
            let overlap = format!(
                "the project {} and the STYLE home {} contain one another",
                root.display(),
                home.display()
            );
            return Err(invalid_binding(overlap)
                .help("keep the home outside every project")
                .into());
        }
        for known in self.registry.all() {
            let user = self.user_layout(known)?;
            let user_dir = real_path(&user.user_dir);
            let is_users = |own: &HookFile| {
                user.hook_files.iter().any(|file| real_path(&file.path) == real_path(&own.path))
            };
            let own_files = known.codec.locate(&self.site(known))?.hook_files;
            if root.starts_with(&user_dir) || own_files.iter().any(is_users) {
                let shared = format!(
                    "the project's files would lie in {}'s user directory, {}",
                    known.manifest.title,
                    user_dir.display()
                );
                return Err(invalid_binding(shared).into());
            }
            if harnesses.contains(known.manifest.id.as_str())
                && let Some(conflict) = self.other_home(&user)
            {
                return Err(invalid_binding(conflict)
                    .help("use that home, or uninstall from it first")
                    .into());
            }
        }
        Ok(())
    }

    /// Says so if these user hooks answer from another STYLE home.
    pub fn other_home(&self, layout: &Layout) -> Option<String> {
        let default = Home::default_root(&self.home.user_home);
        layout.hook_files.iter().find_map(|file| {
            let text = std::fs::read_to_string(&file.path).unwrap_or_default();
            let mut homes = hook_file::wired_commands(&text)
                .into_iter()
                .filter(|wired| wired.scope != HookScope::Projects)
                .map(|wired| wired.home.unwrap_or(default.clone()));
            let other = homes.find(|home| real_path(home) != real_path(&self.home.root))?;
            Some(format!(
                "{} is wired to another STYLE home, {}",
                file.path.display(),
                other.display()
            ))
        })
    }
}

fn invalid_binding(message: String) -> Diagnostic {
    Diagnostic::error(Code::ProjectBindingInvalid, message)
}
