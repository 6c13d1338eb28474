//! From a package's files to its entry in the lock.

use std::collections::BTreeSet;

use style_engine::harness::Catalog;
use style_package::{Files, Package};
use style_store::project::ListedPackage;
use style_store::{InstalledPackage, OverrideFile, PackageContents};
use style_text::diagnostic::{Code, Diagnostic};

use super::{Choices, DesiredPackage, DesiredState};
use crate::opened_source::OpenedSource;
use crate::workspace::Workspace;

/// A package that is valid, with what the user chose for it.
pub(super) struct Candidate {
    pub package: Package,
    pub choices: Choices,
    /// With none, it comes from its approved copy.
    pub opened: Option<OpenedSource>,
}

impl DesiredState {
    /// `name` is what the files call the package. `None` if an error has been reported.
    pub(super) fn load(
        &mut self,
        workspace: &Workspace,
        name: &str,
        files: Files,
        choices: &Choices,
        overrides: &OverrideFile,
    ) -> Option<Package> {
        let (package, diagnostics) = style_package::load_overridden(
            files,
            &choices.settings,
            &overrides.of(name),
            &workspace.registry,
        );
        for diagnostic in diagnostics {
            self.diagnostics.push(overrides.annotate(name, diagnostic));
        }
        let package = package?;
        if self.report(overrides.unknown_rules(&package)) {
            return None;
        }
        Some(package)
    }

    /// Returns whether there were any errors.
    pub(super) fn report(&mut self, errors: Vec<Diagnostic>) -> bool {
        let has_errors = !errors.is_empty();
        self.diagnostics.extend(errors);
        has_errors
    }

    /// Adds the package, or takes it in place of the one that has its name. False if it is refused.
    pub(super) fn accept(
        &mut self,
        workspace: &Workspace,
        candidate: Candidate,
        overrides: &OverrideFile,
    ) -> bool {
        if self.report(candidate.package.header.missing_settings()) {
            return false;
        }
        let contents = match self.read_contents(&candidate) {
            Ok(contents) => contents,
            Err(problem) => {
                self.diagnostics.push(problem);
                return false;
            }
        };
        let Some(installed) =
            self.lock_entry(&candidate, contents.as_ref(), overrides, &workspace.registry)
        else {
            return false;
        };
        tracing::debug!(package = installed.name, is_pinned = installed.is_pinned, "accepted");
        let Candidate { package, opened, .. } = candidate;
        self.put(DesiredPackage { installed, package: Some(package), contents, opened });
        true
    }

    /// `None` for a built-in pack, or an approved copy.
    fn read_contents(
        &mut self,
        Candidate { package, choices, opened }: &Candidate,
    ) -> Result<Option<PackageContents>, Diagnostic> {
        let Some(opened) = opened else { return Ok(None) };
        let Some(dir) = opened.dir() else { return Ok(None) };
        let contents =
            PackageContents::read(&dir, opened.file_selection(package, choices.is_pinned))?;
        for link in &contents.left_out {
            let (name, link) = (&package.header.name, link.display());
            let message = format!("`{link}` leads to no file in `{name}`, so it is not copied");
            self.diagnostics.push(Diagnostic::warning(Code::Symlink, message));
        }
        Ok(Some(contents))
    }

    /// `None` if the package has neither a source nor an earlier entry.
    fn lock_entry(
        &self,
        Candidate { package, choices, opened }: &Candidate,
        contents: Option<&PackageContents>,
        overrides: &OverrideFile,
        catalog: &dyn Catalog,
    ) -> Option<InstalledPackage> {
        let header = &package.header;
        let earlier = self.before.package(&header.name);
        let (source, inventory) = match opened {
            Some(opened) => (opened.source.clone(), contents.map(PackageContents::inventory)),
            None => (earlier?.source.clone(), earlier?.inventory.clone()),
        };
        let harnesses = harness_ids(&choices.harnesses, catalog);
        let mut settings = choices.settings.clone();
        settings.retain(|name, _| header.settings.iter().any(|setting| setting.name == *name));
        let mut installed = InstalledPackage {
            name: header.name.clone(),
            version: header.version.clone(),
            source,
            settings,
            approved: package.commands(&harnesses),
            harnesses,
            allow_replace: choices.allow_replace,
            follows_source: false,
            snapshot: package.snapshot.clone(),
            is_pinned: choices.is_pinned,
            fails_closed: choices.fails_closed.unwrap_or(false),
            overrides: overrides.of(&header.name),
            inventory,
        };
        if let Some(earlier) = earlier {
            installed.allow_replace |= earlier.allow_replace;
            installed.follows_source =
                earlier.follows_source && earlier.source == installed.source && !choices.is_pinned;
            installed.fails_closed = choices.fails_closed.unwrap_or(earlier.fails_closed);
        }
        Some(installed)
    }

    /// A package keeps its position, in the lock and in the project's file.
    fn put(&mut self, desired: DesiredPackage) {
        let name = &desired.installed.name;
        self.mark_reviewed(name);
        let position = self.listed.iter().position(|listed| listed.name == *name);
        match (position, ListedPackage::of(&desired.installed)) {
            (Some(position), Some(listed)) => self.listed[position] = listed,
            (Some(position), None) => {
                self.listed.remove(position);
            }
            (None, listed) => self.listed.extend(listed),
        }
        match self.packages.iter().position(|other| other.installed.name == *name) {
            Some(position) => self.packages[position] = desired,
            None => self.packages.push(desired),
        }
    }
}

/// The project's file may spell a harness as `--harness` would.
fn harness_ids(names: &BTreeSet<String>, catalog: &dyn Catalog) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    for name in names {
        ids.insert(match catalog.find(name) {
            Some(manifest) => manifest.id.clone(),
            None => name.clone(),
        });
    }
    ids
}
