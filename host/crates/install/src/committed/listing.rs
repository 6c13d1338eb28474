//! What a project's file lists, together with the packages that lie in the project.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use style_engine::harness::Catalog;
use style_package::{Files, Overrides, Snapshot, Tree};
use style_store::project::{ListedPackage, ProjectFile};
use style_store::{InstalledPackage, PackageSource, Scope, project};
use style_sys::disk;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    /// Empty for the working files, or if there is no such commit.
    pub commit: String,
    /// `None` if there is no valid project file with this project's id.
    pub packages: Option<Vec<RequestedPackage>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RequestedPackage {
    pub listed: ListedPackage,
    pub overrides: Overrides,
    /// Only a valid package that lies in the project has one.
    pub snapshot: Option<Snapshot>,
}

impl Listing {
    pub(crate) fn of_working_files(root: &Path, scope: &Scope, catalog: &dyn Catalog) -> Self {
        let tree = Rc::new(WorkingFiles(root.into()));
        Self { commit: String::new(), packages: requested_in(tree, scope, catalog) }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&RequestedPackage> {
        self.packages.iter().flatten().find(|requested| requested.listed.name == name)
    }
}

impl RequestedPackage {
    /// Whether `package` is what is asked for. Only `update` changes a built-in or git package.
    pub(crate) fn is_met_by(&self, package: &InstalledPackage, catalog: &dyn Catalog) -> bool {
        let Self { listed, overrides, snapshot } = self;
        listed.name == package.name
            && listed.source == package.source
            && listed.settings == package.settings
            && self.harness_ids(catalog) == package.harnesses
            && *overrides == package.overrides
            && (!self.is_in_project() || snapshot.as_ref() == Some(&package.snapshot))
    }

    pub(crate) fn is_in_project(&self) -> bool {
        matches!(self.listed.source, PackageSource::InProject(_))
    }

    /// The project's file may spell a harness as `--harness` would.
    pub(crate) fn harness_ids(&self, catalog: &dyn Catalog) -> BTreeSet<String> {
        let known_ids = catalog.ids();
        let mut ids = BTreeSet::new();
        for name in &self.listed.harnesses {
            // Finding a name loads codecs, which a hook call need not do for an id.
            if !known_ids.contains(&name.as_str())
                && let Some(manifest) = catalog.find(name)
            {
                ids.insert(manifest.id.clone());
            } else {
                ids.insert(name.clone());
            }
        }
        ids
    }
}

/// `None` if the tree has no valid project file for this scope.
pub(super) fn requested_in(
    tree: Rc<dyn Tree>,
    scope: &Scope,
    catalog: &dyn Catalog,
) -> Option<Vec<RequestedPackage>> {
    let file = ProjectFile::parse(&tree.read(Path::new(project::FILE)).ok()?)?;
    if Scope::Project(file.id) != *scope {
        return None;
    }
    let mut packages = Vec::new();
    for listed in file.packages {
        let overrides = file.overrides.of(&listed.name);
        let mut snapshot = None;
        if let PackageSource::InProject(path) = &listed.source {
            let files = Files::in_tree(Rc::clone(&tree), path);
            let (package, _) =
                style_package::load_overridden(files, &listed.settings, &overrides, catalog);
            snapshot = package.map(|package| package.snapshot);
        }
        packages.push(RequestedPackage { listed, overrides, snapshot });
    }
    Some(packages)
}

/// The project's files on disk, below this root.
struct WorkingFiles(PathBuf);

impl Tree for WorkingFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = disk::open_regular(&self.0.join(path))?;
        file.take(Files::MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let top = self.0.join(dir);
        let mut files = Vec::new();
        for entry in ignore::WalkBuilder::new(&top).standard_filters(false).build().flatten() {
            if entry.file_type().is_some_and(|kind| kind.is_file())
                && let Ok(inside) = entry.path().strip_prefix(&top)
            {
                files.extend(inside.to_str().map(String::from));
            }
        }
        files
    }
}
