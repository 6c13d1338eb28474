//! The rules that an offline command runs: a named package, or what is installed.

use anyhow::Result;
use style_install::{ActiveRules, OpenedSource, Workspace};
use style_package::{Package, Settings, plan};
use style_store::{Index, ScopeData};
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_wasm::LoadedCodec;

use super::console::Console;

pub(super) enum Rules {
    Named { package: Box<Package>, origin: OpenedSource, harness_version: Option<String> },
    Installed(Box<ActiveRules>),
}

impl Rules {
    /// `None` if the package has errors, which have been reported.
    pub(super) fn load(
        source: Option<&str>,
        settings: &Settings,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<Option<Self>> {
        let Some(source) = source else {
            return Self::installed(workspace, console).map(Some);
        };
        let Some((package, origin)) = super::plan::open(source, settings, workspace, console)?
        else {
            return Ok(None);
        };
        if console.report(package.header.missing_settings()) {
            return Ok(None);
        }
        Ok(Some(Self::Named { package: Box::new(package), origin, harness_version: None }))
    }

    /// No harness is started offline, so a package's `requires` counts only if this is given.
    pub(super) fn assume_harness_version(&mut self, version: Option<String>) {
        if let Self::Named { harness_version, .. } = self {
            *harness_version = version;
        }
    }

    fn installed(workspace: &Workspace, console: &mut Console) -> Result<Self> {
        let in_force = workspace.active_rules()?;
        if in_force.harnesses().is_empty() {
            return Err(not_installed("no rules are installed in this scope".into()));
        }
        if console.is_terminal() {
            console.report(in_force.drift.warnings());
        }
        Ok(Self::Installed(in_force.into()))
    }

    /// The packages in install order, for a command that needs no harness. The scripts of a git
    /// source stay on disk for as long as the `OpenedSource` lives.
    pub(super) fn into_packages(
        self,
        workspace: &Workspace,
    ) -> Result<(Vec<Package>, ScopeData, Option<OpenedSource>)> {
        let Workspace { registry, home, .. } = workspace;
        let (mut scope_data, packages, origin) = match self {
            Self::Named { package, origin, .. } => {
                (scope_data_of(&package, &origin), vec![*package], Some(origin))
            }
            Self::Installed(in_force) => {
                let scope_data = style_install::scope_data_of(&in_force.installation.lock, home);
                (scope_data, in_force.packages(registry)?, None)
            }
        };
        for Package { header, plugins, .. } in &packages {
            scope_data.plugins.extend(plugins.iter().map(|one| (header.name.clone(), one.clone())));
        }
        let mut rules = packages.iter().flat_map(|package| &package.rules);
        if rules.any(|rule| rule.behaviour.names_harness_config()) {
            scope_data.harness_config = style_install::harness_config(registry, home)?;
        }
        Ok((packages, scope_data, origin))
    }

    pub(super) fn is_for(&self, harness: &str) -> bool {
        match self {
            Self::Named { .. } => true,
            Self::Installed(in_force) => in_force.harnesses().contains(harness),
        }
    }

    /// The index that a hook of this harness would read. What keeps a rule out of it is reported.
    pub(super) fn index(
        &self,
        known: &LoadedCodec,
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
            Self::Installed(in_force) => in_force.index(known, registry, home)?,
            Self::Named { package, origin, harness_version } => {
                let plan =
                    plan::alone(package, &known.manifest, registry, harness_version.as_deref());
                let obstacles = (plan.diagnostics.iter())
                    .filter(|one| one.is_error() || one.code == Code::HarnessVersion);
                console.report(obstacles.map(|one| one.clone().with_severity(Severity::Warning)));
                let scope_data = scope_data_of(package, origin);
                style_install::index_of(&plan, scope_data.into(), known, registry, home)?
            }
        };
        Ok(Index::from_bytes(bytes)?)
    }
}

fn scope_data_of(package: &Package, origin: &OpenedSource) -> ScopeData {
    let sources = [(package.header.name.clone(), origin.package_dir())].into();
    ScopeData { sources, ..ScopeData::default() }
}

fn not_installed(message: String) -> anyhow::Error {
    let nothing = Diagnostic::error(Code::NotInstalled, message);
    nothing.help("name a package with --package, or `style link` one").into()
}
