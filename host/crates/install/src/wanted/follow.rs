//! What `sync`, `update` and `restore` want: the packages that the scope already has.

use std::path::PathBuf;

use anyhow::Result;
use style_store::project::ListedPackage;
use style_store::{GitSource, InstalledPackage, OverrideFile, PackageContents, PackageSource};
use style_text::diagnostic::{Code, Diagnostic};

use super::take::Candidate;
use super::{Choices, DesiredState};
use crate::{OpenedSource, Workspace, compile, drift};

impl DesiredState {
    /// Rereads the linked sources of the chosen packages, and follows the project's file.
    pub fn sync(&mut self, workspace: &Workspace, only: &[String], given: &Choices) -> Result<()> {
        let tuning = workspace.tuning()?;
        for name in self.chosen(workspace, only)? {
            let Some((source, choices)) = self.recorded(workspace, &name, given) else {
                self.forget(&name);
                continue;
            };
            let earlier = self.before.package(&name);
            self.diagnostics.extend(earlier.and_then(|earlier| stale_pin(earlier, &source)));
            let stays = earlier.is_some_and(|one| {
                // A commit would only give the same bytes again.
                let is_of_use = || source.commit().is_some() || is_valid(one, workspace);
                !one.is_reread() && one.source == source && is_of_use()
            });
            let taken = self.follow(workspace, &name, (!stays).then_some(source), choices, &tuning);
            taken.iter().for_each(|name| self.trust_source(name));
        }
        let is_whole = only.is_empty() && !self.diagnostics.iter().any(Diagnostic::is_error);
        self.settled.take_if(|_| is_whole);
        self.diagnostics.extend(tuning.unknown_packages(&self.names()));
        self.mend_copies(workspace, |_| true);
        Ok(())
    }

    /// Takes what the recorded sources hold now, those in git at `reference` if there is one.
    pub fn update(
        &mut self,
        workspace: &Workspace,
        only: &[String],
        reference: Option<&str>,
    ) -> Result<()> {
        let tuning = workspace.tuning()?;
        for name in self.chosen(workspace, only)? {
            let Some((source, choices)) = self.recorded(workspace, &name, &Choices::default())
            else {
                continue;
            };
            let source = match source {
                PackageSource::Git(git) => PackageSource::Git(unpinned(git, reference)?),
                _ if reference.is_some() && !only.is_empty() => {
                    let message = format!("`{name}` is not from git, so it has no other --ref");
                    return Err(Diagnostic::error(Code::SourceUnsupported, message).into());
                }
                other => other,
            };
            self.follow(workspace, &name, Some(source), choices, &tuning);
        }
        Ok(())
    }

    /// Keeps what the lock has, and asks no repository for anything.
    pub fn restore(&mut self, workspace: &Workspace) {
        self.mend_copies(workspace, |source| !matches!(source, PackageSource::Git(_)));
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
        let (source, settings, harnesses) = match self.listing_of(name) {
            Some(listed) => (&listed.source, &listed.settings, &listed.harnesses),
            None => earlier
                .filter(|one| workspace.project.is_none() || ListedPackage::of(one).is_none())
                .map(|one| (&one.source, &one.settings, &one.harnesses))?,
        };
        let is_pinned = matches!(source, PackageSource::Git(_))
            || earlier.is_some_and(|one| one.is_pinned && one.source == *source);
        let source = source.clone().with_credential_of(earlier.map(|one| &one.source));
        Some((source, Choices { is_pinned, ..given.clone().over(settings, harnesses) }))
    }

    /// Takes the package again, from `source` or else from its approved copy. Returns what it is
    /// called now, or nothing if it stays as it was.
    fn follow(
        &mut self,
        workspace: &Workspace,
        name: &str,
        source: Option<PackageSource>,
        choices: Choices,
        tuning: &OverrideFile,
    ) -> Option<String> {
        let taken = self.reread(workspace, name, source, choices, tuning);
        match &taken {
            Some(now_called) if now_called != name => self.forget(name),
            None if self.before.package(name).is_some_and(|one| is_valid(one, workspace)) => {
                let kept = format!("the last good rules of `{name}` stay in force");
                self.diagnostics.push(Diagnostic::warning(Code::LastGoodKept, kept));
            }
            _ => {}
        }
        taken
    }

    fn reread(
        &mut self,
        workspace: &Workspace,
        name: &str,
        source: Option<PackageSource>,
        choices: Choices,
        tuning: &OverrideFile,
    ) -> Option<String> {
        let (origin, mut files) =
            match source.map(|source| OpenedSource::open(source, workspace.root())) {
                Some(Ok((origin, files))) => (Some(origin), files),
                Some(Err(problem)) => {
                    self.diagnostics.push(problem);
                    return None;
                }
                None => (None, self.before.package(name)?.approved_files()),
            };
        let now_called = style_package::name_of(&mut files).unwrap_or_default();
        let package = self.load(workspace, &now_called, files, &choices, tuning)?;
        // A setting that a new version has dropped goes quietly; one that is new here is a typo.
        let mut new = choices.settings.clone();
        let earlier = self.before.package(name);
        new.retain(|key, _| earlier.is_none_or(|earlier| !earlier.settings.contains_key(key)));
        self.passes(Vec::from_iter(package.header.check_setting_names(&new).err())).then_some(())?;
        self.take(workspace, Candidate { package, choices, origin }, tuning)?;
        Some(now_called)
    }

    /// A link's first sync asks whether later ones need not.
    fn trust_source(&mut self, name: &str) {
        let Some(member) = self.packages.iter_mut().find(|member| member.installed.name == name)
        else {
            return;
        };
        let installed = &mut member.installed;
        if installed.follows_source || installed.is_pinned || installed.inventory.is_none() {
            return;
        }
        // What comes approved from another checkout draws no question at all.
        let is_as_linked =
            self.stored.record.is_synced && self.before.package(name) == Some(installed);
        let is_known = self.approvals.has_content(installed) && !is_as_linked;
        installed.follows_source = true;
        if is_known || self.approvals.follows_source(installed) {
            return;
        }
        self.questions.push(format!(
            "From now on, `style sync` takes edits to the rules in {} without asking, unless they run something.",
            installed.source
        ));
    }

    /// Looks for the approved bytes of lost scripts and plugins, in the sources that `may_open`.
    fn mend_copies(&mut self, workspace: &Workspace, may_open: impl Fn(&PackageSource) -> bool) {
        let home = &workspace.home;
        for member in self.packages.iter_mut().filter(|member| member.bundle.is_none()) {
            let installed = &member.installed;
            let damage = drift::damage_to(installed, home);
            let Some((damage, approved)) = damage.zip(installed.inventory.as_ref()) else {
                continue;
            };
            let if_approved = |dir: PathBuf| {
                let bundle = PackageContents::read(&dir, approved.selection.clone()).ok();
                bundle.filter(|bundle| bundle.inventory() == *approved)
            };
            let from_source = || {
                let source = Some(installed.source.clone()).filter(&may_open)?;
                let (origin, _) = OpenedSource::open(source, workspace.root()).ok()?;
                if_approved(origin.dir()?)
            };
            member.bundle = installed.copy_dir(home).and_then(if_approved).or_else(from_source);
            self.diagnostics.extend(member.bundle.is_none().then_some(damage));
        }
    }
}

fn is_valid(installed: &InstalledPackage, workspace: &Workspace) -> bool {
    compile::approved(installed, &workspace.registry).is_ok()
}

/// Someone has changed a `ref` in the project's file, and may expect the commit to follow.
fn stale_pin(earlier: &InstalledPackage, listed: &PackageSource) -> Option<Diagnostic> {
    let (PackageSource::Git(old), PackageSource::Git(new)) = (&earlier.source, listed) else {
        return None;
    };
    let name = &earlier.name;
    let message = format!("`{name}` has a new ref, but it is still pinned to the same commit");
    (old.commit == new.commit && old.reference != new.reference).then(|| {
        Diagnostic::warning(Code::PinUnchanged, message)
            .help(format!("`style update {name}` moves the pin"))
    })
}

fn unpinned(git: GitSource, reference: Option<&str>) -> Result<GitSource, Diagnostic> {
    match reference.map(String::from).or(git.reference.clone()) {
        Some(reference) => git.at(&reference),
        None => Ok(GitSource { commit: None, ..git }),
    }
}
