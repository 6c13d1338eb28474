//! Everything that one command will do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use style_engine::harness::Catalog;
use style_engine::plugin::Binary;
use style_package::plan::Plan;
use style_package::{Package, plan};
use style_store::project::ListedPackage;
use style_store::{
    Approvals, CheckoutRecord, Index, Installation, Lock, PackageContents, RepositoryIdentity,
    SharedUndoRecords, project,
};
use style_text::diagnostic::{Code, Diagnostic, deduplicate};
use style_wasm::LoadedCodec;

use super::edit::Edits;
use super::neighbours::Neighbours;
use super::wanted::Member;
use super::wiring::Wiring;
use super::{DesiredState, FileEdit, Workspace, committed, compile};

pub struct Change {
    pub before: Lock,
    pub after: Lock,
    /// Those that will be wired, by id.
    pub harnesses: BTreeMap<String, Prepared>,
    pub questions: Vec<String>,
    /// If one of these is an error, the change may not be applied.
    pub diagnostics: Vec<Diagnostic>,
    /// Those of `after`, loaded.
    pub packages: Vec<Package>,
    /// The directories that have been read, by package.
    pub contents: BTreeMap<String, PackageContents>,
    pub(super) edits: Edits,
    pub(super) vacated_dirs: Vec<PathBuf>,
    /// With `before` as its lock.
    pub(super) stored: Installation,
    /// What goes with `after`.
    pub(super) record: CheckoutRecord,
    pub(super) approvals: Approvals,
    pub(super) shared_before: SharedUndoRecords,
    pub(super) shared_after: SharedUndoRecords,
    pub(super) neighbours: Rc<Neighbours>,
    pub(super) is_removal: bool,
    pub(super) is_addition: bool,
}

/// What one harness gets.
pub struct Prepared {
    pub plan: Plan,
    pub(super) index: Vec<u8>,
    /// The shell commands that it is to run.
    pub commands: Vec<String>,
}

impl Change {
    pub fn new(workspace: &Workspace, wanted: DesiredState) -> Result<Self> {
        let record = record_after(&wanted, workspace);
        let DesiredState {
            before, stored, approvals, packages: members, listed, questions, ..
        } = wanted;
        let mut after = before.clone();
        after.packages.clear();
        let (mut packages, mut contents) = (Vec::new(), BTreeMap::new());
        for mut member in members {
            packages.push(package_of(&mut member, workspace)?);
            contents.extend(member.bundle.map(|bundle| (member.installed.name.clone(), bundle)));
            after.packages.push(member.installed);
        }
        after.harness_versions.clear();
        after.profiles.clear();
        after.project_layouts.clear();
        workspace.check_binding(&after.harnesses())?;
        let shared = SharedUndoRecords::read(&workspace.home)?;
        let mut known = shared.clone();
        known.merge(&before.undo_records, &before.created_dirs);
        let is_leaving =
            workspace.project.is_none() && wanted.is_removal && wanted.settled.is_none();
        let neighbours = Rc::new(Neighbours::of(workspace, is_leaving));
        let mut change = Self {
            edits: Edits { files: Vec::new(), footprints: known.undo_records.clone() },
            diagnostics: packages.iter().flat_map(plan::lint_rules).collect(),
            harnesses: BTreeMap::new(),
            packages,
            contents,
            vacated_dirs: Vec::new(),
            before,
            after,
            questions,
            stored,
            record,
            approvals,
            shared_before: shared,
            shared_after: known,
            neighbours: Rc::clone(&neighbours),
            is_removal: wanted.is_removal,
            is_addition: wanted.is_addition,
        };
        edit_project_file(workspace, &listed, change.after.packages.is_empty(), &mut change.edits)?;

        let pending = listed.iter().map(|listed| listed.name.clone());
        let pending: Vec<String> =
            pending.filter(|name| change.after.package(name).is_none()).collect();
        let names = |name: &str, id: &str| {
            workspace.registry.find(name).is_some_and(|manifest| manifest.id == id)
        };
        // About the files as they will be, so only worth telling if the change can be made.
        let mut notes = Vec::new();
        let mut plans = Vec::new();
        for id in change.harnesses_concerned(workspace) {
            let known = workspace.registry.get(&id)?;
            let plan = change.plan_for(known, workspace)?;
            let wiring = Wiring {
                workspace,
                known,
                plan: plan.as_ref(),
                pending: &pending,
                neighbours: &neighbours,
                renews_trust: wanted.renews_trust,
                fails_closed: change.after.fails_closed(&id),
                is_shared: listed
                    .iter()
                    .flat_map(|listed| &listed.harnesses)
                    .any(|name| names(name, &id)),
            };
            let commands = change.wire(&wiring, &mut notes)?;
            plans.extend(plan.map(|plan| (id, plan, commands)));
        }
        for (id, plan, commands) in plans {
            let Workspace { home, registry, .. } = workspace;
            let known = registry.get(&id)?;
            let basis = compile::Basis::of(&change.after, change.after.revision(), known, home);
            let index = compile::index_of(&plan, basis, known, registry, home)?;
            change.harnesses.insert(id, Prepared { plan, index, commands });
        }
        change.settle_orphans(workspace, &listed)?;

        if !change.diagnostics.iter().any(Diagnostic::is_error) {
            change.diagnostics.extend(notes);
        }
        deduplicate(&mut change.diagnostics);
        change.ask_about_losses(workspace);
        change.keep_footprints(workspace);
        Ok(change)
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
        let is_concerned = |id: &&str| {
            used.contains(id)
                || (self.is_removal
                    && self.after.packages.is_empty()
                    && workspace.registry.find(id).is_some())
        };
        with_codec.into_iter().filter(is_concerned).map(String::from).collect()
    }

    /// `None` if no package is for this harness, or for its version.
    fn plan_for(&mut self, known: &LoadedCodec, workspace: &Workspace) -> Result<Option<Plan>> {
        let id = &known.manifest.id;
        if !self.after.harnesses().contains(id.as_str()) {
            return Ok(None);
        }
        let version = compile::detect_version(known, &workspace.site(known), self.packages.iter())?;
        self.after.harness_versions.extend(version.map(|version| (id.clone(), version)));
        let plan =
            compile::plan_of(&self.after, &self.packages, &known.manifest, &workspace.registry);
        self.diagnostics.extend(plan.diagnostics.iter().cloned());
        Ok(Some(plan).filter(|plan| !plan.skips_harness))
    }

    /// The other checkouts of the project, whose rules stay as they are.
    pub fn other_checkouts(&self) -> Vec<&Path> {
        self.neighbours.of_project(&self.stored.place.scope).map(Installation::root).collect()
    }

    pub fn edits(&self) -> &[FileEdit] {
        &self.edits.files
    }

    /// Whether an index is missing, damaged or from another version.
    pub fn rebuilds_index(&self, workspace: &Workspace) -> bool {
        let Ok(in_force) = workspace.active_rules() else { return true };
        self.harnesses.keys().filter_map(|id| workspace.registry.get(id).ok()).any(|known| {
            let path = workspace.place().index_file(&workspace.home, &known.manifest.id);
            !Index::verify(&path, workspace.home.build, known.source.key(), &in_force.revision())
                .is_ok_and(|is_current| is_current)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.edits.files.is_empty()
            && self.before.packages == self.after.packages
            && self.stored.record.held == self.record.held
    }
}

fn record_after(wanted: &DesiredState, workspace: &Workspace) -> CheckoutRecord {
    let mut record = wanted.stored.record.clone();
    let Some(root) = workspace.root() else { return record };
    if wanted.settled.as_ref().is_none_or(|names| !names.is_empty()) {
        let commit = committed::head_commit(root);
        match &wanted.settled {
            Some(names) => names.iter().for_each(|name| record.mark_synced(Some(name), &commit)),
            None => record.mark_synced(None, &commit),
        }
    }
    record.identity = RepositoryIdentity::of(root);
    record.is_synced |= !wanted.packages.is_empty();
    record.is_approved |= record.is_synced;
    record
}

/// A package that comes from its approved copy gets its plugins back from a bundle that has them.
fn package_of(member: &mut Member, workspace: &Workspace) -> Result<Package> {
    let approved = || compile::approved(&member.installed, &workspace.registry);
    let mut package = member.package.take().map_or_else(approved, Ok)?;
    if let Some(bundle) = member.bundle.as_ref().filter(|_| package.binaries.is_empty()) {
        let binary = |path: &String| {
            Some(Binary::new(path, bundle.files.get(Path::new(path))?.bytes.clone()))
        };
        package.binaries = package.snapshot.digests().keys().filter_map(binary).collect();
    }
    Ok(package)
}

fn edit_project_file(
    workspace: &Workspace,
    listed: &[ListedPackage],
    is_unused: bool,
    edits: &mut Edits,
) -> Result<()> {
    let Some(project) = &workspace.project else {
        return Ok(());
    };
    edits.change(&project::path_in(&project.root), true, |before, footprint| {
        footprint.created |= before.is_none();
        let text = project.file.text_with_packages(listed, before)?;
        // One that the user has written anything in stays.
        let is_bare = text.replace("\r\n", "\n") == project.file.initial_text();
        Ok(Some(text).filter(|_| !(is_unused && is_bare && footprint.created)))
    })
}
