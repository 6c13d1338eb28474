//! Everything that one command will do. [`Change::new`] computes it, and writes nothing.

mod apply;
mod approval;
mod missing_codecs;
mod profiles;
mod prune_home;
mod rule_changes;
mod trust;
mod undo_records;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use rule_changes::RuleChanges;
use style_engine::harness::{Catalog, Layout};
use style_engine::plugin::Binary;
use style_package::plan::Plan;
use style_package::{Package, plan};
use style_store::project::ListedPackage;
use style_store::{
    Approvals, CheckoutRecord, Index, Installation, Lock, PackageContents, RepositoryIdentity,
    SharedUndoRecords, project,
};
use style_text::diagnostic::{Code, Diagnostic, deduplicate};
use style_wasm::{CodecError, LoadedCodec};
pub use trust::trust_problems;

use crate::desired_state::{DesiredPackage, DesiredState, PackagesToSync};
use crate::error::InstallError;
use crate::files::edits::{Edits, FileEdit};
use crate::index::{IndexBasis, detect_version, index_of};
use crate::opened_source::OpenedSource;
use crate::other_checkouts::OtherCheckouts;
use crate::user_exceptions::Exceptions;
use crate::wiring::Wiring;
use crate::workspace::Workspace;
use crate::{approved, committed};

/// Everything that one command will do, for the preview and the application to share.
pub struct Change {
    pub before: Lock,
    pub after: Lock,
    /// Those that will be wired, by id.
    pub harnesses: BTreeMap<String, PreparedHarness>,
    /// Why the user must agree, apart from what the edits themselves show.
    pub questions: Vec<String>,
    /// If one of these is an error, the change may not be applied.
    pub diagnostics: Vec<Diagnostic>,
    /// Those of `after`, loaded.
    pub packages: Vec<Package>,
    /// The directories that have been read, by package.
    pub contents: BTreeMap<String, PackageContents>,
    /// The sources that have been opened, by package.
    pub sources: BTreeMap<String, OpenedSource>,
    edits: Edits,
    /// The directories that we made, and that the edits leave empty.
    emptied_dirs: Vec<PathBuf>,
    /// With `before` as its lock.
    stored: Installation,
    /// What goes with `after`.
    record: CheckoutRecord,
    approvals: Approvals,
    exceptions: Exceptions,
    shared_undo_before: SharedUndoRecords,
    shared_undo_after: SharedUndoRecords,
    other_checkouts: Rc<OtherCheckouts>,
    is_removal: bool,
    is_addition: bool,
}

/// What one harness gets.
pub struct PreparedHarness {
    pub plan: Plan,
    index: Vec<u8>,
    /// The shell commands that it is to run.
    pub commands: Vec<String>,
}

impl Change {
    /// Computes what it takes to get from what is installed to what is desired.
    pub fn new(workspace: &Workspace, mut desired: DesiredState) -> Result<Self, InstallError> {
        let (listed, renews_trust) = (std::mem::take(&mut desired.listed), desired.renews_trust);
        let mut change = Self::without_edits(workspace, desired)?;
        change.edit_project_file(workspace, &listed)?;
        let warnings = change.wire_harnesses(workspace, &listed, renews_trust)?;
        change.build_indexes(workspace)?;
        change.unwire_harnesses_without_codec(workspace, &listed)?;
        // These are about the files as they will be, so only worth telling if the change is made.
        if !change.diagnostics.iter().any(Diagnostic::is_error) {
            change.diagnostics.extend(warnings);
        }
        deduplicate(&mut change.diagnostics);
        change.ask_about_losses(workspace);
        change.divide_undo_records(workspace);
        tracing::debug!(
            packages = change.after.packages.len(),
            harnesses = change.harnesses.len(),
            edits = change.edits.files.len(),
            "computed a change"
        );
        Ok(change)
    }

    /// Loads the packages, and reads what the home knows.
    fn without_edits(workspace: &Workspace, desired: DesiredState) -> Result<Self, InstallError> {
        let record = record_after(&desired, workspace);
        let mut after = desired.before.clone();
        after.packages.clear();
        after.harness_versions.clear();
        after.profiles.clear();
        after.project_layouts.clear();
        let (mut packages, mut contents) = (Vec::new(), BTreeMap::new());
        let mut sources = BTreeMap::new();
        for mut wanted in desired.packages {
            packages.push(take_package(&mut wanted, &workspace.registry)?);
            if let Some(read) = wanted.contents {
                contents.insert(wanted.installed.name.clone(), read);
            }
            sources.extend(wanted.opened.map(|opened| (wanted.installed.name.clone(), opened)));
            after.packages.push(wanted.installed);
        }
        workspace.check_binding(&after.harnesses())?;

        let shared_undo_before = SharedUndoRecords::read(&workspace.home)?;
        let mut all_undo = shared_undo_before.clone();
        all_undo.merge(&desired.before.undo_records, &desired.before.created_dirs);
        let is_leaving = workspace.project.is_none()
            && desired.is_removal
            && matches!(desired.reviewed, PackagesToSync::All);
        let other_checkouts = OtherCheckouts::of(&workspace.home, &workspace.place(), is_leaving);
        let mut diagnostics = Vec::new();
        for package in &packages {
            diagnostics.extend(plan::lint_rules(package));
            diagnostics.extend(plan::never_firing(package, &workspace.registry));
        }
        Ok(Self {
            before: desired.before,
            after,
            harnesses: BTreeMap::new(),
            questions: desired.questions,
            diagnostics,
            packages,
            contents,
            sources,
            edits: Edits { files: Vec::new(), undo_records: all_undo.undo_records.clone() },
            emptied_dirs: Vec::new(),
            stored: desired.stored,
            record,
            approvals: desired.approvals,
            exceptions: desired.exceptions,
            shared_undo_before,
            shared_undo_after: all_undo,
            other_checkouts: Rc::new(other_checkouts),
            is_removal: desired.is_removal,
            is_addition: desired.is_addition,
        })
    }

    fn edit_project_file(
        &mut self,
        workspace: &Workspace,
        listed: &[ListedPackage],
    ) -> Result<(), InstallError> {
        let Some(project) = &workspace.project else { return Ok(()) };
        let Some(mut file) = self.edits.open(&project::path_in(&project.root))? else {
            return Ok(());
        };
        file.undo.created |= file.text.is_none();
        let text = project.file.text_with_packages(listed, file.text.as_deref())?;
        // A file that the user has written anything in stays.
        let is_needless = self.after.packages.is_empty()
            && file.undo.created
            && text.replace("\r\n", "\n") == project.file.initial_text();
        self.edits.close(file, if is_needless { None } else { Some(text) });
        Ok(())
    }

    /// Plans each harness's rules, and edits its files. Returns warnings about those files.
    fn wire_harnesses(
        &mut self,
        workspace: &Workspace,
        listed: &[ListedPackage],
        renews_trust: bool,
    ) -> Result<Vec<Diagnostic>, InstallError> {
        let mut unapproved: Vec<String> = listed.iter().map(|listed| listed.name.clone()).collect();
        unapproved.retain(|name| self.after.package(name).is_none());
        let other_checkouts = Rc::clone(&self.other_checkouts);
        let mut warnings = Vec::new();
        for id in self.harnesses_concerned(workspace) {
            let harness = workspace.registry.get(&id)?;
            let plan = self.plan_for(harness, workspace)?;
            tracing::debug!(harness = id, gets_rules = plan.is_some(), "wiring");
            let wiring = Wiring {
                workspace,
                harness,
                plan: plan.as_ref(),
                unapproved_packages: &unapproved,
                serves_teammates: lists_harness(listed, &id, &workspace.registry),
                fails_closed: self.after.fails_closed(&id),
                other_checkouts: &other_checkouts,
                renews_trust,
            };
            let commands = self.wire(&wiring, &mut warnings)?;
            if let Some(plan) = plan {
                self.harnesses.insert(id, PreparedHarness { plan, index: Vec::new(), commands });
            }
        }
        Ok(warnings)
    }

    /// Not before every harness is planned: the lock's revision covers all their versions.
    fn build_indexes(&mut self, workspace: &Workspace) -> Result<(), InstallError> {
        let Workspace { home, registry, .. } = workspace;
        for (id, prepared) in &mut self.harnesses {
            let harness = registry.get(id)?;
            let basis = IndexBasis::of(&self.after, self.after.revision(), harness, home);
            prepared.index = index_of(&prepared.plan, basis, harness, registry, home)?;
        }
        Ok(())
    }

    /// Those that have or had a package. When the last one goes, any could hold stray entries.
    fn harnesses_concerned(&mut self, workspace: &Workspace) -> BTreeSet<String> {
        let with_codec = workspace.registry.ids();
        for id in self.after.harnesses().into_iter().filter(|id| !with_codec.contains(id)) {
            let message = format!("there is no codec for `{id}` here, so it gets no rules");
            self.diagnostics.push(Diagnostic::warning(Code::UnknownHarness, message));
        }
        let was_listed = workspace.listed().iter().flat_map(|listed| &listed.harnesses);
        let mut used: BTreeSet<&str> = was_listed.map(String::as_str).collect();
        used.extend(self.before.harnesses().union(&self.after.harnesses()));
        let removes_last = self.is_removal && self.after.packages.is_empty();
        let mut concerned = BTreeSet::new();
        for id in with_codec {
            if used.contains(id) || (removes_last && has_files(id, workspace)) {
                concerned.insert(id.into());
            }
        }
        concerned
    }

    /// `None` if no package is for this harness, or for its version.
    fn plan_for(
        &mut self,
        harness: &LoadedCodec,
        workspace: &Workspace,
    ) -> Result<Option<Plan>, CodecError> {
        let manifest = &harness.manifest;
        if !self.after.harnesses().contains(manifest.id.as_str()) {
            return Ok(None);
        }
        let site = workspace.site(harness);
        if let Some(version) = detect_version(harness, &site, self.packages.iter())? {
            self.after.harness_versions.insert(manifest.id.clone(), version);
        }
        let plan = approved::plan(&self.after, &self.packages, manifest, &workspace.registry);
        self.diagnostics.extend(plan.diagnostics.iter().cloned());
        if !self.before.harnesses().contains(manifest.id.as_str()) {
            self.diagnostics.extend(plan::caveat(manifest));
        }
        Ok(if plan.skips_harness { None } else { Some(plan) })
    }

    /// The other checkouts of the project, whose rules stay as they are.
    pub fn other_checkouts(&self) -> Vec<&Path> {
        self.other_checkouts.of_project(&self.stored.place.scope).map(Installation::root).collect()
    }

    /// The edits to the user's files. Those to the home are not among them.
    pub fn edits(&self) -> &[FileEdit] {
        &self.edits.files
    }

    /// Whether an index is missing, damaged or from another version.
    pub fn rebuilds_index(&self, workspace: &Workspace) -> bool {
        let Ok(active) = workspace.active_rules() else { return true };
        let Workspace { home, registry, .. } = workspace;
        for harness in self.harnesses.keys().filter_map(|id| registry.get(id).ok()) {
            let path = workspace.place().index_file(home, &harness.manifest.id);
            let is_current =
                Index::verify(&path, home.build, harness.source.key(), &active.revision());
            if !is_current.unwrap_or(false) {
                return true;
            }
        }
        false
    }

    /// Whether the rules and the user's files stay as they are.
    pub fn is_empty(&self) -> bool {
        self.edits.files.is_empty()
            && self.exceptions.is_empty()
            && self.before.packages == self.after.packages
            && self.stored.record.held == self.record.held
    }
}

fn record_after(desired: &DesiredState, workspace: &Workspace) -> CheckoutRecord {
    let mut record = desired.stored.record.clone();
    let Some(root) = workspace.root() else { return record };
    match &desired.reviewed {
        PackagesToSync::All => record.mark_synced(None, &committed::head_commit(root)),
        PackagesToSync::Only(names) if names.is_empty() => {}
        PackagesToSync::Only(names) => {
            let commit = committed::head_commit(root);
            for name in names {
                record.mark_synced(Some(name), &commit);
            }
        }
    }
    record.identity = RepositoryIdentity::of(root);
    record.is_synced |= !desired.packages.is_empty();
    record.is_approved |= record.is_synced;
    record
}

/// A package that comes from its approved copy gets its plugins back from contents that have them.
fn take_package(
    desired: &mut DesiredPackage,
    catalog: &dyn Catalog,
) -> Result<Package, Diagnostic> {
    let mut package = match desired.package.take() {
        Some(package) => package,
        None => approved::load(&desired.installed, catalog)?,
    };
    if package.binaries.is_empty()
        && let Some(contents) = &desired.contents
    {
        for path in package.snapshot.digests().keys() {
            if let Some(file) = contents.files.get(Path::new(path)) {
                package.binaries.push(Binary::new(path, file.bytes.clone()));
            }
        }
    }
    Ok(package)
}

fn has_files(harness: &str, workspace: &Workspace) -> bool {
    let Some(manifest) = workspace.registry.find(harness) else { return false };
    let layouts = workspace.layouts_of(manifest);
    layouts.iter().flatten().flat_map(Layout::files).any(|file| file.exists())
}

/// Whether the project's file has a package for this harness, under any of its names.
fn lists_harness(listed: &[ListedPackage], id: &str, catalog: &dyn Catalog) -> bool {
    let names = listed.iter().flat_map(|listed| &listed.harnesses);
    names.filter_map(|name| catalog.find(name)).any(|manifest| manifest.id == id)
}
