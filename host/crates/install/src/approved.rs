//! Loads packages as the user approved them, whatever their sources say now, and plans them.

use style_engine::harness::{Catalog, Manifest};
use style_package::Package;
use style_package::plan::{self, Plan, Setup};
use style_store::{InstalledPackage, Lock};
use style_text::diagnostic::{Code, Diagnostic};

/// Loads the copy that the lock holds.
pub(crate) fn load(
    installed: &InstalledPackage,
    catalog: &dyn Catalog,
) -> Result<Package, Diagnostic> {
    let InstalledPackage { name, settings, overrides, .. } = installed;
    let (package, diagnostics) =
        style_package::load_overridden(installed.approved_files(), settings, overrides, catalog);
    if let Some(package) = package {
        return Ok(package);
    }
    tracing::debug!(package = name, "the approved copy is no longer valid");
    let first_error = diagnostics.into_iter().find(Diagnostic::is_error);
    let why = first_error.map(|error| error.message).unwrap_or_default();
    let message = format!("the approved copy of `{name}` is no longer valid ({why})");
    Err(Diagnostic::error(Code::CopyInvalid, message).help(format!(
        "run `style sync` to read its source again; else `style update {name}` or \
         `style uninstall {name}`, naming every such package at once"
    )))
}

pub(crate) fn load_all(lock: &Lock, catalog: &dyn Catalog) -> Result<Vec<Package>, Diagnostic> {
    lock.packages.iter().map(|installed| load(installed, catalog)).collect()
}

/// As [`load`], but with what can be saved of a copy that is no longer valid.
pub(crate) fn load_or_salvage(
    installed: &InstalledPackage,
    catalog: &dyn Catalog,
) -> Result<Package, Diagnostic> {
    let InstalledPackage { name, snapshot, settings, overrides, .. } = installed;
    match load(installed, catalog) {
        Ok(package) => Ok(package),
        Err(fault) => {
            style_package::salvage(name, snapshot, settings, overrides, catalog).ok_or(fault)
        }
    }
}

/// The plan for one harness. `packages` are those of the lock, loaded.
pub(crate) fn plan(
    lock: &Lock,
    packages: &[Package],
    manifest: &Manifest,
    catalog: &dyn Catalog,
) -> Plan {
    let mut for_harness = Vec::new();
    for (installed, package) in lock.packages.iter().zip(packages) {
        if installed.harnesses.contains(&manifest.id) {
            for_harness.push(package);
        }
    }
    let may_replace = lock.packages.iter().filter(|installed| installed.allow_replace);
    let setup = Setup {
        manifest,
        catalog,
        version: lock.harness_versions.get(&manifest.id).map(String::as_str),
        may_replace: &may_replace.map(|installed| installed.name.clone()).collect::<Vec<_>>(),
    };
    plan::plan(&for_harness, &setup)
}
