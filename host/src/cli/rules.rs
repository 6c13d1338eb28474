//! The rules that an offline command runs: a named package, or what is installed.

use std::collections::BTreeSet;

use style_engine::harness::Catalog;
use style_install::{ActiveRules, OpenedSource, Workspace};
use style_package::{Package, Settings, plan};
use style_store::{Index, PackageSource, ScopeData};
use style_text::diagnostic::{Code, Diagnostic, Severity};
use style_wasm::LoadedCodec;

use super::console::Console;
use crate::scaffold::check_fresh;

pub(super) enum Rules {
    Named { package: Box<Package>, source: OpenedSource, harness_version: Option<String> },
    Installed(Box<ActiveRules>),
}

impl Rules {
    /// `None` if the package has errors, which have been reported.
    pub(super) fn load(
        source: Option<&str>,
        settings: &Settings,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(source) = source else {
            return Self::installed(workspace, console).map(Some);
        };
        let Some((package, source)) = open_package(source, settings, workspace, console)? else {
            return Ok(None);
        };
        if console.report(package.header.missing_settings()) {
            return Ok(None);
        }
        Ok(Some(Self::Named { package: Box::new(package), source, harness_version: None }))
    }

    fn installed(workspace: &Workspace, console: &mut Console) -> Result<Self, Diagnostic> {
        let active = workspace.active_rules()?;
        if active.harnesses().is_empty() {
            return Err(not_installed("no rules are installed in this scope"));
        }
        tracing::debug!(harnesses = ?active.harnesses(), "using the installed rules");
        if console.is_terminal() {
            console.report(active.drift.warnings());
            let lock = &active.installation.lock;
            console.report(style_install::unapproved_overrides(workspace, lock));
        }
        Ok(Self::Installed(active.into()))
    }

    /// No harness is started offline, so a package's `requires` counts only if this is given.
    pub(super) fn assume_harness_version(&mut self, version: Option<String>) {
        if let Self::Named { harness_version, .. } = self {
            *harness_version = version;
        }
    }

    /// The packages in install order, for a command that needs no harness. The scripts of a git
    /// source stay on disk for as long as the `OpenedSource` lives.
    pub(super) fn into_packages(
        self,
        workspace: &Workspace,
    ) -> Result<(Vec<Package>, ScopeData, Option<OpenedSource>), Diagnostic> {
        let Workspace { registry, home, .. } = workspace;
        let (mut scope_data, packages, source) = match self {
            Self::Named { package, source, .. } => {
                (scope_data_of(&package, &source), vec![*package], Some(source))
            }
            Self::Installed(active) => {
                let scope_data = style_install::scope_data_of(&active.installation.lock, home);
                (scope_data, active.packages(registry)?, None)
            }
        };
        for Package { header, plugins, .. } in &packages {
            let named = plugins.iter().map(|plugin| (header.name.clone(), plugin.clone()));
            scope_data.plugins.extend(named);
        }
        let mut rules = packages.iter().flat_map(|package| &package.rules);
        if rules.any(|rule| rule.behaviour.names_harness_config()) {
            scope_data.harness_config = style_install::harness_config(registry, home)?;
        }
        Ok((packages, scope_data, source))
    }

    pub(super) fn is_for(&self, harness: &str) -> bool {
        match self {
            Self::Named { .. } => true,
            Self::Installed(active) => active.harnesses().contains(harness),
        }
    }

    /// The index that a hook of this harness would read. What keeps a rule out of it is reported.
    pub(super) fn index(
        &self,
        harness: &LoadedCodec,
        workspace: &Workspace,
        console: &mut Console,
    ) -> Result<Index, Diagnostic> {
        let Workspace { registry, home, .. } = workspace;
        let manifest = &harness.manifest;
        if !self.is_for(&manifest.id) {
            let message = format!("no rules are installed for {} in this scope", manifest.title);
            return Err(not_installed(&message));
        }
        let bytes = match self {
            Self::Installed(active) => active.index(harness, registry, home)?,
            Self::Named { package, source, harness_version } => {
                let plan = plan::alone(package, manifest, registry, harness_version.as_deref());
                for diagnostic in &plan.diagnostics {
                    if diagnostic.is_error() || diagnostic.code == Code::HarnessVersion {
                        console.report_one(diagnostic.clone().with_severity(Severity::Warning));
                    }
                }
                let scope_data = scope_data_of(package, source);
                style_install::index_of(&plan, scope_data.into(), harness, registry, home)?
            }
        };
        tracing::debug!(harness = manifest.id, bytes = bytes.len(), "built an index in memory");
        Ok(Index::from_bytes(bytes)?)
    }
}

/// Reports the package's problems, and gives it if none is an error.
pub(super) fn open_package(
    source: &str,
    settings: &Settings,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Option<(Package, OpenedSource)>, Diagnostic> {
    let (source, files) = OpenedSource::named(source, None)?;
    let (package, diagnostics) = style_package::load(files, settings, &workspace.registry);
    console.report(diagnostics);
    let Some(package) = package else {
        return Ok(None);
    };
    package.header.check_setting_names(settings)?;
    Ok(Some((package, source)))
}

/// An error for each plugin that has to be built again.
pub(super) fn stale_plugins(package: &Package, source: &OpenedSource) -> Vec<Diagnostic> {
    let Some(dir) = source.dir() else { return Vec::new() };
    let mut errors = Vec::new();
    for binary in &package.binaries {
        let Err(stale) = check_fresh(&dir.join(&binary.name), &binary.bytes) else { continue };
        errors.push(match source.source {
            PackageSource::Git(_) => {
                let (file, name) = (&binary.name, &package.header.name);
                let message =
                    format!("{file} of `{name}` was built from other sources than its commit has");
                Diagnostic::error(Code::PluginStale, message)
                    .help("ask its author to run `style plugin build`, and to commit the result")
            }
            _ => stale,
        });
    }
    errors
}

pub(super) fn warn_of_stale_plugins(
    package: &Package,
    source: &OpenedSource,
    console: &mut Console,
) {
    let errors = stale_plugins(package, source).into_iter();
    console.report(errors.map(|stale| stale.with_severity(Severity::Warning)));
}

/// The ids of the harnesses that `--harness` names, or else of all that have a codec.
pub(super) fn named_or_all_harnesses(
    names: &[String],
    workspace: &Workspace,
) -> Result<BTreeSet<String>, Diagnostic> {
    let mut ids = workspace.harnesses(names)?;
    if ids.is_empty() {
        ids.extend(workspace.registry.ids().into_iter().map(String::from));
    }
    Ok(ids)
}

fn scope_data_of(package: &Package, source: &OpenedSource) -> ScopeData {
    let sources = [(package.header.name.clone(), source.package_dir())].into();
    ScopeData { sources, ..ScopeData::default() }
}

fn not_installed(message: &str) -> Diagnostic {
    Diagnostic::error(Code::NotInstalled, message)
        .help("name a package with --package, or `style install` one")
}
