//! The packages that a command wants in force.

mod add;
mod follow;
mod take;

use std::collections::BTreeSet;

use anyhow::Result;
use style_package::{Package, Settings};
use style_store::project::ListedPackage;
use style_store::{Approvals, Installation, InstalledPackage, Lock, PackageContents, Scope};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use super::Workspace;

pub struct DesiredState {
    pub before: Lock,
    /// With `before` as its lock.
    pub(super) stored: Installation,
    /// What has been approved in any checkout of the project. User scope keeps none.
    pub(super) approvals: Approvals,
    /// In install order.
    pub packages: Vec<Member>,
    /// What the project's file should list.
    pub listed: Vec<ListedPackage>,
    /// Why the user must agree, apart from what the edits themselves show.
    pub questions: Vec<String>,
    /// An error here is about a source that is left as it was.
    pub diagnostics: Vec<Diagnostic>,
    pub is_removal: bool,
    /// Whether the user has named the sources, and not only followed a project's file.
    pub(super) is_addition: bool,
    /// Whether the user has asked for the harnesses' trust.
    pub renews_trust: bool,
    /// The packages that the user has had the last word on, or `None` for all of them.
    pub(super) settled: Option<BTreeSet<String>>,
}

pub struct Member {
    pub installed: InstalledPackage,
    /// With none, it is loaded from its approved copy.
    pub package: Option<Package>,
    /// Its directory, if that has just been read.
    pub bundle: Option<PackageContents>,
}

/// What the user chooses about a package.
#[derive(Clone, Default)]
pub struct Choices {
    pub settings: Settings,
    pub harnesses: BTreeSet<String>,
    pub allow_replace: bool,
    /// With none, as before.
    pub fails_closed: Option<bool>,
    pub is_pinned: bool,
}

impl DesiredState {
    /// What is installed now.
    pub fn current(workspace: &Workspace) -> Result<Self> {
        let stored = workspace.installation()?;
        let before = stored.lock.clone();
        let (home, scope) = (&workspace.home, workspace.scope());
        let approvals = match scope {
            Scope::User => Approvals::default(),
            Scope::Project(_) => Approvals::read(home, &scope, &Installation::all_of(home, &scope)),
        };
        let member = |installed| Member { installed, package: None, bundle: None };
        Ok(Self {
            packages: before.packages.iter().cloned().map(member).collect(),
            listed: workspace.listed().to_vec(),
            before,
            stored,
            approvals,
            questions: Vec::new(),
            diagnostics: Vec::new(),
            is_removal: false,
            is_addition: false,
            renews_trust: false,
            settled: Some(BTreeSet::new()),
        })
    }

    /// Takes out these packages, or with no name all of them.
    pub fn remove(&mut self, workspace: &Workspace, only: &[String]) -> Result<()> {
        for name in self.chosen(workspace, only)? {
            self.forget(&name);
        }
        self.settled.take_if(|_| only.is_empty());
        self.is_removal = true;
        Ok(())
    }

    fn settle(&mut self, name: &str) {
        if let Some(names) = &mut self.settled {
            names.insert(name.into());
        }
    }

    fn forget(&mut self, name: &str) {
        self.settle(name);
        self.packages.retain(|member| member.installed.name != name);
        self.listed.retain(|listed| listed.name != name);
    }

    /// Those that are installed, then those that only the project's file has.
    fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.packages.iter().map(|one| &*one.installed.name).collect();
        let listed = self.listed.iter().map(|listed| listed.name.as_str());
        names.extend(listed.filter(|name| !names.contains(name)).collect::<Vec<_>>());
        names
    }

    /// The packages that a command names, or all of them.
    fn chosen(&self, workspace: &Workspace, only: &[String]) -> Result<Vec<String>> {
        let names = self.names();
        let Some(name) = only.iter().find(|name| !names.contains(&name.as_str())) else {
            let all = names.into_iter().map(String::from);
            return Ok(all.filter(|name| only.is_empty() || only.contains(name)).collect());
        };
        let user = Lock::read(&workspace.home.lock_file(&Scope::User)).unwrap_or_default();
        let (message, help) = match user.package(name) {
            Some(_) => ("is installed in user scope, not in this project", "add --user".into()),
            None => ("is not installed in this scope", suggest(name, &names)),
        };
        Err(Diagnostic::error(Code::NotInstalled, format!("`{name}` {message}")).help(help).into())
    }

    fn listing_of(&self, name: &str) -> Option<&ListedPackage> {
        self.listed.iter().find(|listed| listed.name == name)
    }
}

impl Choices {
    /// These choices, laid over earlier ones.
    fn over(mut self, settings: &Settings, harnesses: &BTreeSet<String>) -> Self {
        self.settings = settings.clone().into_iter().chain(self.settings).collect();
        self.harnesses.extend(harnesses.iter().cloned());
        self
    }
}
