//! Packages for this crate's tests.

use std::collections::{BTreeMap, BTreeSet};

use style_engine::harness::NoHarnesses;
use style_package::{Files, Overrides, Package, Settings};
use style_store::{InstalledPackage, PackageSource};

const HEADER: &str = "spec: style/v0.3\nname: demo\nversion: 1.0.0\ndescription: A test.\n";

/// The package `demo`, installed for two harnesses. `rules` are the items of a YAML flow list.
pub(crate) fn package_with(rules: &str) -> (InstalledPackage, Package) {
    let manifest = format!("{HEADER}rules: [{rules}]\n");
    let files = Files::in_memory(BTreeMap::from([(Files::MANIFEST.into(), manifest)]));
    let (package, diagnostics) = style_package::load(files, &Settings::new(), &NoHarnesses);
    let package = package.unwrap_or_else(|| panic!("{rules}: {diagnostics:#?}"));
    let installed = InstalledPackage {
        name: package.header.name.clone(),
        version: package.header.version.clone(),
        source: PackageSource::Path("/demo".into()),
        settings: Settings::new(),
        harnesses: BTreeSet::from(["first".into(), "second".into()]),
        allow_replace: false,
        follows_source: false,
        approved: BTreeSet::new(),
        snapshot: package.snapshot.clone(),
        is_pinned: false,
        fails_closed: false,
        overrides: Overrides::new(),
        inventory: None,
    };
    (installed, package)
}
