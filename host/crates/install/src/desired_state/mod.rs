//! The packages that a command wants in force.

mod add;
mod candidate;
mod sync;

use std::collections::BTreeSet;

use style_package::{Package, Settings};
use style_store::project::ListedPackage;
use style_store::{Approvals, Installation, InstalledPackage, Lock, PackageContents, Scope};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::suggest;

use crate::opened_source::OpenedSource;
use crate::user_exceptions::Exceptions;
use crate::workspace::Workspace;

/// Starts as what is installed. A command changes it, and makes a [`Change`](crate::Change) of it.
pub struct DesiredState {
    pub before: Lock,
    /// With `before` as its lock.
    pub(crate) stored: Installation,
    /// What has been approved in any checkout of the project. User scope keeps none.
    pub(crate) approvals: Approvals,
    /// In install order.
    pub packages: Vec<DesiredPackage>,
    /// What the project's file should list.
    pub listed: Vec<ListedPackage>,
    /// Why the user must agree, apart from what the edits themselves show.
    pub questions: Vec<String>,
    /// An error here is about a source that is left as it was.
    pub diagnostics: Vec<Diagnostic>,
    pub is_removal: bool,
    /// Whether the user has named the sources, and not only followed a project's file.
    pub(crate) is_addition: bool,
    /// Whether the user has asked for the harnesses' trust.
    pub renews_trust: bool,
    pub(crate) reviewed: PackagesToSync,
    /// To the user's rules, which this change approves.
    pub(crate) exceptions: Exceptions,
}

/// The packages that the user has the last word on in this command. Refusals that a commit has put
/// in force for them end.
pub(crate) enum PackagesToSync {
    All,
    Only(BTreeSet<String>),
}

pub struct DesiredPackage {
    pub installed: InstalledPackage,
    /// With none, it is loaded from its approved copy.
    pub package: Option<Package>,
    /// Its directory, if that has just been read.
    pub contents: Option<PackageContents>,
    /// Its source, if that has just been opened.
    pub opened: Option<OpenedSource>,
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
    pub fn current(workspace: &Workspace) -> Result<Self, Diagnostic> {
        let stored = workspace.installation()?;
        let (home, scope) = (&workspace.home, workspace.scope());
        let approvals = match scope {
            Scope::User => Approvals::default(),
            Scope::Project(_) => Approvals::read(home, &scope, &Installation::all_of(home, &scope)),
        };
        let mut packages = Vec::new();
        for installed in stored.lock.packages.iter().cloned() {
            packages.push(DesiredPackage {
                installed,
                package: None,
                contents: None,
                opened: None,
            });
        }
        Ok(Self {
            before: stored.lock.clone(),
            stored,
            approvals,
            packages,
            listed: workspace.listed().to_vec(),
            questions: Vec::new(),
            diagnostics: Vec::new(),
            is_removal: false,
            is_addition: false,
            renews_trust: false,
            exceptions: Vec::new(),
            reviewed: PackagesToSync::Only(BTreeSet::new()),
        })
    }

    /// Takes out these packages, or with no name all of them.
    pub fn remove(&mut self, workspace: &Workspace, only: &[String]) -> Result<(), Diagnostic> {
        for name in self.chosen_names(workspace, only)? {
            self.remove_package(&name);
        }
        if only.is_empty() {
            self.reviewed = PackagesToSync::All;
        }
        self.is_removal = true;
        Ok(())
    }

    fn remove_package(&mut self, name: &str) {
        self.mark_reviewed(name);
        self.packages.retain(|desired| desired.installed.name != name);
        self.listed.retain(|listed| listed.name != name);
    }

    fn mark_reviewed(&mut self, name: &str) {
        if let PackagesToSync::Only(names) = &mut self.reviewed {
            names.insert(name.into());
        }
    }

    /// Those that are installed, then those that only the project's file has.
    fn names(&self) -> Vec<&str> {
        let installed: Vec<&str> =
            self.packages.iter().map(|desired| desired.installed.name.as_str()).collect();
        let listed = self.listed.iter().map(|listed| listed.name.as_str());
        installed.iter().copied().chain(listed.filter(|name| !installed.contains(name))).collect()
    }

    /// The packages that a command names, or all of them.
    fn chosen_names(
        &self,
        workspace: &Workspace,
        only: &[String],
    ) -> Result<Vec<String>, Diagnostic> {
        let names = self.names();
        if let Some(unknown) = only.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(not_installed(unknown, &names, workspace));
        }
        let all = names.into_iter().map(String::from);
        Ok(all.filter(|name| only.is_empty() || only.contains(name)).collect())
    }

    fn listing_of(&self, name: &str) -> Option<&ListedPackage> {
        self.listed.iter().find(|listed| listed.name == name)
    }
}

fn not_installed(name: &str, installed: &[&str], workspace: &Workspace) -> Diagnostic {
    let user_lock = Lock::read(&workspace.home.lock_file(&Scope::User)).unwrap_or_default();
    let (message, help) = match user_lock.package(name) {
        Some(_) => ("is installed in user scope, not in this project", "add --user".into()),
        None => ("is not installed in this scope", suggest(name, installed)),
    };
    Diagnostic::error(Code::NotInstalled, format!("`{name}` {message}")).help(help)
}

impl Choices {
    /// These choices, laid over earlier ones.
    fn laid_over(mut self, settings: &Settings, harnesses: &BTreeSet<String>) -> Self {
        self.settings = settings.clone().into_iter().chain(self.settings).collect();
        self.harnesses.extend(harnesses.iter().cloned());
        self
    }
}
