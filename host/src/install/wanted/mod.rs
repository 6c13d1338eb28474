//! The packages that a command wants in force.

mod add;
mod follow;
mod take;

use std::collections::BTreeSet;

use anyhow::Result;

use super::Workspace;
use crate::diagnostic::Diagnostic;
use crate::package::{Package, Settings};
use crate::store::project::Listed;
use crate::store::{Bundle, Installed, Lock, Scope};
use crate::text::suggest;

pub struct Wanted {
    pub before: Lock,
    /// In install order.
    pub members: Vec<Member>,
    /// What the project's file should list.
    pub listed: Vec<Listed>,
    /// Why the user must agree, apart from what the edits themselves show.
    pub questions: Vec<String>,
    /// An error here is about a source that is left as it was.
    pub diagnostics: Vec<Diagnostic>,
    pub is_removal: bool,
}

pub struct Member {
    pub installed: Installed,
    /// With none, it is loaded from its approved copy.
    pub package: Option<Package>,
    /// Its directory, if that has just been read.
    pub bundle: Option<Bundle>,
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

impl Wanted {
    /// What is installed now.
    pub fn current(workspace: &Workspace) -> Result<Self> {
        let before = workspace.lock()?;
        let member = |installed| Member { installed, package: None, bundle: None };
        Ok(Self {
            members: before.packages.iter().cloned().map(member).collect(),
            listed: workspace.listed().to_vec(),
            before,
            questions: Vec::new(),
            diagnostics: Vec::new(),
            is_removal: false,
        })
    }

    /// Takes out these packages, or with no name all of them.
    pub fn remove(&mut self, workspace: &Workspace, only: &[String]) -> Result<()> {
        for name in self.chosen(workspace, only)? {
            self.forget(&name);
        }
        self.is_removal = true;
        Ok(())
    }

    fn forget(&mut self, name: &str) {
        self.members.retain(|member| member.installed.name != name);
        self.listed.retain(|listed| listed.name != name);
    }

    /// Those that are installed, then those that only the project's file has.
    fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.members.iter().map(|one| &*one.installed.name).collect();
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
        Err(Diagnostic::error("not-installed", format!("`{name}` {message}")).help(help).into())
    }

    fn listing_of(&self, name: &str) -> Option<&Listed> {
        self.listed.iter().find(|listed| listed.name == name)
    }

    fn member_mut(&mut self, name: &str) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.installed.name == name)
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
