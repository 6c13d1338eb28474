//! From a package's files to its entry in the lock.

use std::collections::BTreeSet;

use style_engine::harness::Catalog;
use style_package::{Files, Package};
use style_store::project::ListedPackage;
use style_store::{InstalledPackage, OverrideFile, PackageContents};
use style_text::diagnostic::{Code, Diagnostic};

use super::{Choices, DesiredState, Member};
use crate::{OpenedSource, Workspace};

/// A package that is valid, with what the user chose for it.
pub(super) struct Candidate {
    pub package: Package,
    pub choices: Choices,
    /// With none, it comes from its approved copy.
    pub origin: Option<OpenedSource>,
}

impl DesiredState {
    /// `name` is what the files call the package.
    pub(super) fn load(
        &mut self,
        workspace: &Workspace,
        name: &str,
        files: Files,
        choices: &Choices,
        tuning: &OverrideFile,
    ) -> Option<Package> {
        let (package, diagnostics) = style_package::load_overridden(
            files,
            &choices.settings,
            &tuning.of(name),
            &workspace.registry,
        );
        self.diagnostics.extend(diagnostics.into_iter().map(|one| tuning.annotate(name, one)));
        package.filter(|package| self.passes(tuning.unknown_rules(package)))
    }

    pub(super) fn passes(&mut self, errors: Vec<Diagnostic>) -> bool {
        let passes = errors.is_empty();
        self.diagnostics.extend(errors);
        passes
    }

    /// Adds the package, or takes it in place of the one that has its name. `None` if it is refused.
    pub(super) fn take(
        &mut self,
        workspace: &Workspace,
        Candidate { package, choices, origin }: Candidate,
        tuning: &OverrideFile,
    ) -> Option<()> {
        let header = &package.header;
        self.passes(header.missing_settings()).then_some(())?;
        let bundle = self.bundle_of(&package, origin.as_ref(), choices.is_pinned).ok()?;
        let earlier = self.before.package(&header.name);
        let (source, inventory) = match origin {
            Some(origin) => (origin.source, bundle.as_ref().map(PackageContents::inventory)),
            None => earlier.map(|earlier| (earlier.source.clone(), earlier.inventory.clone()))?,
        };
        // The project's file may spell a harness as `--harness` would.
        let id_of = |name: &String| {
            workspace.registry.find(name).map_or(name, |manifest| &manifest.id).clone()
        };
        let harnesses: BTreeSet<String> = choices.harnesses.iter().map(id_of).collect();
        let mut settings = choices.settings;
        settings.retain(|name, _| header.settings.iter().any(|setting| setting.name == *name));
        let was = |has: &dyn Fn(&InstalledPackage) -> bool| earlier.is_some_and(has);
        let installed = InstalledPackage {
            name: header.name.clone(),
            version: header.version.clone(),
            follows_source: !choices.is_pinned
                && was(&|one| one.follows_source && one.source == source),
            source,
            settings,
            approved: package.commands(&harnesses),
            harnesses,
            allow_replace: choices.allow_replace || was(&|one| one.allow_replace),
            snapshot: package.snapshot.clone(),
            is_pinned: choices.is_pinned,
            fails_closed: choices.fails_closed.unwrap_or(was(&|one| one.fails_closed)),
            overrides: tuning.of(&header.name),
            inventory,
        };
        let name = installed.name.clone();
        self.settle(&name);
        put(&mut self.listed, ListedPackage::of(&installed), |listed| listed.name == name);
        let member = Member { installed, package: Some(package), bundle };
        put(&mut self.packages, Some(member), |member| member.installed.name == name);
        Some(())
    }

    /// An error has been reported.
    fn bundle_of(
        &mut self,
        package: &Package,
        origin: Option<&OpenedSource>,
        is_pinned: bool,
    ) -> Result<Option<PackageContents>, ()> {
        let Some((origin, dir)) = origin.and_then(|origin| Some((origin, origin.dir()?))) else {
            return Ok(None);
        };
        let bundle = PackageContents::read(&dir, origin.extent(package, is_pinned))
            .map_err(|problem| self.diagnostics.push(problem))?;
        for link in &bundle.left_out {
            let (name, link) = (&package.header.name, link.display());
            let message = format!("`{link}` leads to no file in `{name}`, so it is not copied");
            self.diagnostics.push(Diagnostic::warning(Code::Symlink, message));
        }
        Ok(Some(bundle))
    }
}

/// Replaces the item that `is_it` finds, in its place, or appends.
fn put<T>(items: &mut Vec<T>, item: Option<T>, is_it: impl Fn(&T) -> bool) {
    let range = items.iter().position(is_it).map_or(items.len()..items.len(), |at| at..at + 1);
    items.splice(range, item);
}
