//! The rules that an offline command runs: a named package, or what is installed.

use std::path::Path;

use anyhow::Result;

use super::console::Console;
use crate::diagnostic::{Diagnostic, Severity};
use crate::install::{self, Workspace};
use crate::package::{self, Package, Settings};
use crate::plan::{self, Plan, Setup};
use crate::plugin::Known;
use crate::store::{Index, Lock, Source, Surroundings};

pub enum Rules {
    Named { package: Box<Package>, source: Option<Source>, harness_version: Option<String> },
    Installed(Lock),
}

impl Rules {
    /// `None` if the package has errors, which have been reported.
    pub fn load(
        source: Option<&str>,
        settings: &Settings,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<Option<Self>> {
        let Some(source) = source else {
            return Self::installed(workspace, console).map(Some);
        };
        let Some(package) = super::plan::load(source, settings, workspace, console)? else {
            return Ok(None);
        };
        if console.report(package.header.missing_settings()) {
            return Ok(None);
        }
        let source = Path::new(source).canonicalize().ok().map(Source::Path);
        Ok(Some(Self::Named { package: Box::new(package), source, harness_version: None }))
    }

    /// No harness is started offline, so a package's `requires` counts only if this is given.
    pub fn assume_harness_version(&mut self, version: Option<String>) {
        if let Self::Named { harness_version, .. } = self {
            *harness_version = version;
        }
    }

    fn installed(workspace: &Workspace, console: &mut Console) -> Result<Self> {
        let lock = workspace.lock()?;
        if lock.packages.is_empty() {
            return Err(not_installed("no rules are installed in this scope".into()));
        }
        let is_watched = console.is_terminal();
        for installed in lock.packages.iter().filter(|_| is_watched) {
            let source = installed.source.open(workspace.root()).ok();
            let current = source
                .and_then(|files| package::load(files, &installed.settings, &workspace.registry).0);
            if current.is_none_or(|current| current.snapshot != installed.snapshot) {
                let stale = Diagnostic::warning(
                    "source-changed",
                    format!("the source of `{}` differs from what is in force", installed.name),
                );
                console.report([stale.help("run `style sync`")]);
            }
        }
        Ok(Self::Installed(lock))
    }

    pub fn is_for(&self, harness: &str) -> bool {
        match self {
            Self::Named { .. } => true,
            Self::Installed(lock) => lock.harnesses().contains(harness),
        }
    }

    /// The index that a hook of this harness would read. What keeps a rule out of it is reported.
    pub fn index(
        &self,
        known: &Known,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<Index> {
        let Workspace { registry, home, .. } = workspace;
        let bytes = match self {
            Self::Installed(_) if !self.is_for(&known.manifest.id) => {
                let title = &known.manifest.title;
                return Err(not_installed(format!(
                    "no rules are installed for {title} in this scope"
                )));
            }
            Self::Installed(lock) => install::index_from_lock(lock, known, registry, home)?,
            Self::Named { package, source, harness_version } => {
                let plan = plan_alone(package, harness_version.as_deref(), known, workspace);
                let obstacles = (plan.diagnostics.iter())
                    .filter(|one| one.is_error() || one.code == "harness-version");
                console.report(obstacles.map(|one| one.clone().with_severity(Severity::Warning)));
                let sources = source.clone().map(|source| (package.header.name.clone(), source));
                let surroundings = Surroundings {
                    sources: sources.into_iter().collect(),
                    ..Surroundings::default()
                };
                install::index_of(&plan, None, surroundings, known, registry, home)?
            }
        };
        Index::from_bytes(bytes, known.source.key())
    }
}

/// The package's plan as if it were the only one, and allowed everything.
pub fn plan_alone(
    package: &Package,
    version: Option<&str>,
    known: &Known,
    workspace: &Workspace,
) -> Plan {
    let setup = Setup {
        manifest: &known.manifest,
        catalog: &workspace.registry,
        version,
        may_replace: std::slice::from_ref(&package.header.name),
    };
    plan::offline(package, &setup)
}

fn not_installed(message: String) -> anyhow::Error {
    let nothing = Diagnostic::error("not-installed", message);
    nothing.help("name a package with --package, or `style link` one").into()
}
