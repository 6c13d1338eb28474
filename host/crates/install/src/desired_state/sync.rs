//! What `sync`, `update` and `restore` want: the packages that the scope already has.

use std::path::Path;

use style_package::yaml_writer::YamlStyle;
use style_store::project::ListedPackage;
use style_store::{
    GitSource, InstalledPackage, Inventory, OverrideFile, PackageContents, PackageSource,
};
use style_text::diagnostic::{Code, Diagnostic};

use super::candidate::Candidate;
use super::{Choices, DesiredState, PackagesToSync};
use crate::opened_source::OpenedSource;
use crate::workspace::Workspace;
use crate::{approved, drift, user_exceptions};

impl DesiredState {
    /// Rereads the linked sources of the chosen packages, and follows the project's file.
    pub fn sync(
        &mut self,
        workspace: &Workspace,
        only: &[String],
        given: &Choices,
    ) -> Result<(), Diagnostic> {
        let overrides = workspace.overrides()?;
        for name in self.chosen_names(workspace, only)? {
            let Some((source, choices)) = self.recorded(workspace, &name, given) else {
                self.remove_package(&name);
                continue;
            };
            let mut uses_approved_copy = false;
            if let Some(earlier) = self.before.package(&name) {
                self.diagnostics.extend(stale_pin(earlier, &source));
                uses_approved_copy = approved_copy_serves(earlier, &source, workspace);
            }
            let source = if uses_approved_copy { None } else { Some(source) };
            if let Some(new_name) = self.renew(workspace, &name, source, choices, &overrides) {
                self.start_following_source(&new_name);
            }
        }
        if only.is_empty() && !self.diagnostics.iter().any(Diagnostic::is_error) {
            self.reviewed = PackagesToSync::All;
        }
        self.follow_exceptions(workspace, &overrides);
        self.repair_copies(workspace, true);
        Ok(())
    }

    /// A project may make exceptions to the user's packages, and change them in no other way.
    fn follow_exceptions(&mut self, workspace: &Workspace, overrides: &OverrideFile) {
        let lock = workspace
            .project
            .as_ref()
            .map(|_| user_exceptions::user_lock(workspace))
            .unwrap_or_default();
        let of_user = Vec::from_iter(lock.packages.iter().map(|package| package.name.as_str()));
        self.diagnostics
            .extend(overrides.without_exceptions_to(&of_user).unknown_packages(&self.names()));
        let exceptions = user_exceptions::unapproved(workspace);
        if self.report(user_exceptions::problems(&exceptions, workspace)) {
            return;
        }
        for (rule, changes) in &exceptions {
            let except = YamlStyle::Compact.flow(&changes.except.clone().unwrap_or_default());
            self.questions
                .push(format!("In this project, your own {rule} will not apply to {except}."));
        }
        self.exceptions = exceptions;
    }

    /// Takes what the recorded sources hold now, those in git at `reference` if there is one.
    pub fn update(
        &mut self,
        workspace: &Workspace,
        only: &[String],
        reference: Option<&str>,
    ) -> Result<(), Diagnostic> {
        let overrides = workspace.overrides()?;
        for name in self.chosen_names(workspace, only)? {
            let Some((source, choices)) = self.recorded(workspace, &name, &Choices::default())
            else {
                continue;
            };
            let source = match source {
                PackageSource::Git(git) => PackageSource::Git(unpinned(git, reference)?),
                _ if reference.is_some() && !only.is_empty() => {
                    let message = format!("`{name}` is not from git, so it has no other --ref");
                    return Err(Diagnostic::error(Code::SourceUnsupported, message));
                }
                other => other,
            };
            self.renew(workspace, &name, Some(source), choices, &overrides);
        }
        Ok(())
    }

    /// Keeps what the lock has, and asks no repository for anything.
    pub fn restore(&mut self, workspace: &Workspace) {
        self.repair_copies(workspace, false);
    }

    /// The source and choices that the project's file has, else those in the lock. `None` if the
    /// project has dropped the package.
    fn recorded(
        &self,
        workspace: &Workspace,
        name: &str,
        given: &Choices,
    ) -> Option<(PackageSource, Choices)> {
        let earlier = self.before.package(name);
        let (source, settings, harnesses) = if let Some(listed) = self.listing_of(name) {
            (&listed.source, &listed.settings, &listed.harnesses)
        } else {
            let earlier = earlier?;
            if workspace.project.is_some() && ListedPackage::of(earlier).is_some() {
                return None;
            }
            (&earlier.source, &earlier.settings, &earlier.harnesses)
        };
        let is_pinned = matches!(source, PackageSource::Git(_))
            || earlier.is_some_and(|earlier| earlier.is_pinned && earlier.source == *source);
        let source = source.clone().with_credential_of(earlier.map(|earlier| &earlier.source));
        Some((source, Choices { is_pinned, ..given.clone().laid_over(settings, harnesses) }))
    }

    /// Takes the package again, from `source` or else from its approved copy. Returns what it is
    /// called now, or nothing if it stays as it was.
    fn renew(
        &mut self,
        workspace: &Workspace,
        name: &str,
        source: Option<PackageSource>,
        choices: Choices,
        overrides: &OverrideFile,
    ) -> Option<String> {
        tracing::debug!(package = name, from_source = source.is_some(), "reading a package again");
        let Some(new_name) = self.reread(workspace, name, source, choices, overrides) else {
            if is_valid(self.before.package(name)?, workspace) {
                let message = format!("the last good rules of `{name}` stay in force");
                self.diagnostics.push(Diagnostic::warning(Code::LastGoodKept, message));
            }
            return None;
        };
        if new_name != name {
            self.remove_package(name);
        }
        Some(new_name)
    }

    fn reread(
        &mut self,
        workspace: &Workspace,
        name: &str,
        source: Option<PackageSource>,
        choices: Choices,
        overrides: &OverrideFile,
    ) -> Option<String> {
        let opened = source.map(|source| OpenedSource::open(source, workspace.root()));
        let (opened, mut files) = match opened {
            Some(Ok((opened, files))) => (Some(opened), files),
            Some(Err(problem)) => {
                self.diagnostics.push(problem);
                return None;
            }
            None => (None, self.before.package(name)?.approved_files()),
        };
        let new_name = style_package::name_of(&mut files).unwrap_or_default();
        let package = self.load(workspace, &new_name, files, &choices, overrides)?;
        // A setting that a new version has dropped goes quietly; one that is new here is a typo.
        let mut new_settings = choices.settings.clone();
        if let Some(earlier) = self.before.package(name) {
            new_settings.retain(|key, _| !earlier.settings.contains_key(key));
        }
        if let Err(unknown_setting) = package.header.check_setting_names(&new_settings) {
            self.diagnostics.push(unknown_setting);
            return None;
        }
        if !self.accept(workspace, Candidate { package, choices, opened }, overrides) {
            return None;
        }
        Some(new_name)
    }

    /// A link's first sync asks whether later ones need not.
    fn start_following_source(&mut self, name: &str) {
        let mut all = self.packages.iter_mut().map(|desired| &mut desired.installed);
        let Some(installed) = all.find(|installed| installed.name == name) else {
            return;
        };
        if installed.follows_source || installed.is_pinned || installed.inventory.is_none() {
            return;
        }
        // What comes approved from another checkout draws no question at all.
        let is_as_linked =
            self.stored.record.is_synced && self.before.package(name) == Some(installed);
        let is_approved_elsewhere = self.approvals.has_content(installed) && !is_as_linked;
        installed.follows_source = true;
        if is_approved_elsewhere || self.approvals.follows_source(installed) {
            return;
        }
        self.questions.push(format!(
            "From now on, `style sync` takes edits to the rules in {} without asking, unless they run something.",
            installed.source
        ));
    }

    /// Looks for the approved bytes of the scripts and plugins that the home has lost.
    fn repair_copies(&mut self, workspace: &Workspace, may_fetch: bool) {
        for desired in self.packages.iter_mut().filter(|desired| desired.contents.is_none()) {
            let installed = &desired.installed;
            if let Some(damage) = drift::damage_to(installed, &workspace.home)
                && let Some(inventory) = &installed.inventory
            {
                desired.contents =
                    find_approved_contents(installed, inventory, workspace, may_fetch);
                let is_found = desired.contents.is_some();
                tracing::debug!(package = installed.name, is_found, "the stored copy is damaged");
                if !is_found {
                    self.diagnostics.push(damage);
                }
            }
        }
    }
}

/// In the stored copy, which may still have a plugin that the library has lost; else in the source.
fn find_approved_contents(
    installed: &InstalledPackage,
    inventory: &Inventory,
    workspace: &Workspace,
    may_fetch: bool,
) -> Option<PackageContents> {
    if let Some(copy_dir) = installed.copy_dir(&workspace.home)
        && let Some(contents) = read_if_approved(&copy_dir, inventory)
    {
        return Some(contents);
    }
    if !may_fetch && matches!(installed.source, PackageSource::Git(_)) {
        return None;
    }
    let (opened, _) = OpenedSource::open(installed.source.clone(), workspace.root()).ok()?;
    read_if_approved(&opened.dir()?, inventory)
}

fn read_if_approved(dir: &Path, approved: &Inventory) -> Option<PackageContents> {
    let contents = PackageContents::read(dir, approved.selection.clone()).ok();
    contents.filter(|contents| contents.inventory() == *approved)
}

/// Whether `sync` has no need to open the source.
fn approved_copy_serves(
    earlier: &InstalledPackage,
    source: &PackageSource,
    workspace: &Workspace,
) -> bool {
    // Even if the copy is not valid, a commit would only give the same bytes again.
    !earlier.is_reread()
        && earlier.source == *source
        && (source.commit().is_some() || is_valid(earlier, workspace))
}

fn is_valid(installed: &InstalledPackage, workspace: &Workspace) -> bool {
    approved::load(installed, &workspace.registry).is_ok()
}

/// Someone has changed a `ref` in the project's file, and may expect the commit to follow.
fn stale_pin(earlier: &InstalledPackage, listed: &PackageSource) -> Option<Diagnostic> {
    let (PackageSource::Git(old), PackageSource::Git(new)) = (&earlier.source, listed) else {
        return None;
    };
    if old.commit != new.commit || old.reference == new.reference {
        return None;
    }
    let name = &earlier.name;
    let message = format!("`{name}` has a new ref, but it is still pinned to the same commit");
    let help = format!("`style update {name}` moves the pin");
    Some(Diagnostic::warning(Code::PinUnchanged, message).help(help))
}

fn unpinned(git: GitSource, reference: Option<&str>) -> Result<GitSource, Diagnostic> {
    match reference.map(String::from).or(git.reference.clone()) {
        Some(reference) => git.at(&reference),
        None => Ok(GitSource { commit: None, ..git }),
    }
}
