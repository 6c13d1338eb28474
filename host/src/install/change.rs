//! Everything that one command will do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::edit::Edits;
use super::neighbours::Neighbours;
use super::wanted::Member;
use super::wiring::Wiring;
use super::{FileEdit, Wanted, Workspace, committed, compile, orphans};
use crate::diagnostic::{Diagnostic, deduplicate};
use crate::disk::real_path;
use crate::harness::{Catalog, Layout};
use crate::package::{Binary, Package};
use crate::plan::{self, Plan};
use crate::plugin::Known;
use crate::process::find_program;
use crate::store::project::{self, Listed};
use crate::store::{Approvals, Bundle, Identity, Installation, Lock, Record, SharedFootprints};
use crate::text::list;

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
    pub bundles: BTreeMap<String, Bundle>,
    pub(super) edits: Edits,
    pub(super) vacated_dirs: Vec<PathBuf>,
    /// With `before` as its lock.
    pub(super) stored: Installation,
    /// What goes with `after`.
    pub(super) record: Record,
    pub(super) approvals: Approvals,
    /// As they are, and as they will be.
    pub(super) shared: [SharedFootprints; 2],
    pub(super) neighbours: Rc<Neighbours>,
    is_removal: bool,
    is_addition: bool,
}

/// What one harness gets.
pub struct Prepared {
    pub plan: Plan,
    pub(super) index: Vec<u8>,
    /// The shell commands that it is to run.
    pub commands: Vec<String>,
}

impl Change {
    pub fn new(workspace: &Workspace, wanted: Wanted) -> Result<Self> {
        let record = record_after(&wanted, workspace);
        let Wanted { before, stored, approvals, members, listed, questions, .. } = wanted;
        let mut after = before.clone();
        after.packages.clear();
        let (mut packages, mut bundles) = (Vec::new(), BTreeMap::new());
        for mut member in members {
            packages.push(package_of(&mut member, workspace)?);
            bundles.extend(member.bundle.map(|bundle| (member.installed.name.clone(), bundle)));
            after.packages.push(member.installed);
        }
        after.harness_versions.clear();
        after.profiles.clear();
        after.project_layouts.clear();
        workspace.check_binding(&after.harnesses())?;
        let shared = SharedFootprints::read(&workspace.home)?;
        let mut known = shared.clone();
        known.absorb(&before.footprints, &before.created_dirs);
        let neighbours = Rc::new(Neighbours::of(workspace));
        let mut change = Self {
            edits: Edits { files: Vec::new(), footprints: known.footprints.clone() },
            diagnostics: packages.iter().flat_map(plan::lint_rules).collect(),
            harnesses: BTreeMap::new(),
            packages,
            bundles,
            vacated_dirs: Vec::new(),
            before,
            after,
            questions,
            stored,
            record,
            approvals,
            shared: [shared, known],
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

    /// Refusals that end although no edit to a linked package explains it.
    fn ask_about_losses(&mut self, workspace: &Workspace) {
        let mut released = self.released_refusals(&workspace.registry);
        released.retain(|name| {
            let package = name.split_once('/').and_then(|(package, _)| self.after.package(package));
            package.is_none_or(|package| !package.follows_source)
        });
        if !released.is_empty() {
            self.questions
                .push(format!("These will no longer refuse as they did: {}.", list(released)));
        }
        for former in &self.neighbours.replaced {
            let names = list(former.lock.packages.iter().map(|package| &package.name));
            self.questions.push(format!(
                "The project's id has changed. What it had under the old one goes: {names}."
            ));
        }
    }

    /// A checkout's lock has those of its own files, which move with it.
    fn keep_footprints(&mut self, workspace: &Workspace) {
        // Another project may have made a folder through a link of its own.
        let edited = self.edits.files.iter().flat_map(|edit| edit.path.ancestors());
        let spelled = |dir: &PathBuf| {
            edited.clone().find(|own| real_path(own) == real_path(dir)).unwrap_or(dir).into()
        };
        let mut dirs: BTreeSet<PathBuf> = self.shared[1].created_dirs.iter().map(spelled).collect();
        self.vacated_dirs = self.edits.vacated(&dirs);
        dirs.retain(|dir| dir.exists() && !self.vacated_dirs.contains(dir));
        dirs.extend(self.edits.new_dirs());
        let root = workspace.root().filter(|_| !self.after.packages.is_empty());
        let is_own = |path: &Path| root.is_some_and(|root| path.starts_with(root));
        let footprints = self.edits.footprints.clone().into_iter();
        let (own, mut shared): (BTreeMap<_, _>, BTreeMap<_, _>) =
            footprints.partition(|(path, _)| is_own(path));
        let is_written = |path: &Path| {
            self.edits.files.iter().any(|edit| real_path(&edit.path) == real_path(path))
        };
        shared.retain(|path, _| path.exists() || is_written(path));
        let (own_dirs, shared_dirs) = dirs.into_iter().partition(|dir| is_own(dir));
        (self.after.footprints, self.after.created_dirs) = (own, own_dirs);
        self.shared[1] = SharedFootprints::new(shared, shared_dirs);
    }

    /// Those that have or had a package. When the last one goes, any could hold stray entries.
    fn harnesses_concerned(&mut self, workspace: &Workspace) -> BTreeSet<String> {
        let with_codec = workspace.registry.ids();
        for id in self.after.harnesses().into_iter().filter(|id| !with_codec.contains(id)) {
            let message = format!("there is no codec for `{id}` here, so it gets no rules");
            self.diagnostics.push(Diagnostic::warning("unknown-harness", message));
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
    fn plan_for(&mut self, known: &Known, workspace: &Workspace) -> Result<Option<Plan>> {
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

    /// Edits the harness's files in every profile that this scope is wired into.
    fn wire(&mut self, wiring: &Wiring, notes: &mut Vec<Diagnostic>) -> Result<Vec<String>> {
        let Wiring { workspace, known, plan, .. } = *wiring;
        let current = known.codec.locate(&workspace.site(known))?;
        let id = &known.manifest.id;
        if let Some(root) = workspace.root() {
            let layout = plan.map(|_| (id.clone(), orphans::relative_to(root, current.clone())));
            self.after.project_layouts.extend(layout);
            let mut commands = wiring.edit(&current, &mut self.edits, notes)?;
            let borrows = wiring.fail_closed_file(&current).is_none();
            commands.extend(self.wire_user_files(wiring, borrows, notes)?);
            return Ok(commands);
        }
        let earlier = self.before.profiles.get(id).into_iter().flatten();
        // Removing a package wires no new profile.
        let is_current_wanted = !self.is_removal
            || plan.is_none()
            || earlier.clone().any(|layout| layout.user_dir == current.user_dir);
        let others = earlier
            .filter(|layout| layout.user_dir != current.user_dir && layout.user_dir.is_dir());
        let mut profiles: Vec<Layout> =
            others.cloned().chain(is_current_wanted.then(|| current.clone())).collect();
        profiles.sort_by(|a, b| a.user_dir.cmp(&b.user_dir));
        // Only linking into a profile takes it over from another home.
        profiles.retain(|layout| match workspace.other_home(layout) {
            Some(conflict) if !self.is_removal && plan.is_some() && *layout == current => {
                notes.push(Diagnostic::warning(
                    "home-replaced",
                    format!("{conflict}, whose rules will no longer apply"),
                ));
                true
            }
            conflict => conflict.is_none(),
        });
        let mut commands = Vec::new();
        for layout in &profiles {
            commands = wiring.edit(layout, &mut self.edits, notes)?;
        }
        self.after.profiles.extend(plan.map(|_| (id.clone(), profiles)));
        Ok(commands)
    }

    /// What a project has in the user's hook file, in the current profile and any that had it before.
    fn wire_user_files(
        &mut self,
        wiring: &Wiring,
        borrows_fail_closed: bool,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>> {
        let manifest = &wiring.known.manifest;
        let mut profiles = self.before.profiles.get(&manifest.id).cloned().unwrap_or_default();
        let current = wiring.workspace.user_layout(wiring.known)?;
        // A project may be wired for a harness that only teammates use.
        let is_used = self.is_addition
            || current.user_dir.is_dir()
            || find_program(&manifest.program).is_some();
        let was_wired = profiles.iter().any(|layout| layout.user_dir == current.user_dir);
        profiles.retain(|layout| layout.user_dir != current.user_dir && layout.user_dir.is_dir());
        profiles.push(current.clone());
        profiles.sort_by(|a, b| a.user_dir.cmp(&b.user_dir));
        let (mut commands, mut wired) = (Vec::new(), Vec::new());
        for layout in profiles {
            // Removing a package wires no new profile.
            let closes_gaps = layout != current || was_wired || (is_used && !self.is_removal);
            let own = wiring.edit_user_file(
                &layout,
                closes_gaps,
                borrows_fail_closed,
                &mut self.edits,
                notes,
            )?;
            wired.extend((!own.is_empty()).then(|| layout.clone()));
            if layout == current {
                commands = own;
            }
        }
        self.after.profiles.extend((!wired.is_empty()).then(|| (manifest.id.clone(), wired)));
        Ok(commands)
    }

    /// The other checkouts of the project, whose rules stay as they are.
    pub fn other_checkouts(&self) -> Vec<&Path> {
        self.neighbours.of_project(&self.stored.place.scope).map(Installation::root).collect()
    }

    pub fn edits(&self) -> &[FileEdit] {
        &self.edits.files
    }

    /// Whether an index is missing, damaged or from another version.
    pub fn renews_index(&self, workspace: &Workspace) -> bool {
        self.harnesses.iter().any(|(id, prepared)| {
            let stored = std::fs::read(workspace.place().index_file(&workspace.home, id));
            !stored.is_ok_and(|bytes| bytes == prepared.index)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.edits.files.is_empty()
            && self.before.packages == self.after.packages
            && self.stored.record.held == self.record.held
    }
}

fn record_after(wanted: &Wanted, workspace: &Workspace) -> Record {
    let mut record = wanted.stored.record.clone();
    let Some(root) = workspace.root() else { return record };
    if wanted.settled.as_ref().is_none_or(|names| !names.is_empty()) {
        let commit = committed::head_commit(root);
        match &wanted.settled {
            Some(names) => names.iter().for_each(|name| record.settle(Some(name), &commit)),
            None => record.settle(None, &commit),
        }
    }
    record.identity = Identity::of(root);
    record.is_synced |= !wanted.members.is_empty();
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
    listed: &[Listed],
    is_unused: bool,
    edits: &mut Edits,
) -> Result<()> {
    let Some(project) = &workspace.project else {
        return Ok(());
    };
    edits.change(&project::path_in(&project.root), true, |before, footprint| {
        footprint.created |= before.is_none();
        let text = project.file.listing(listed, before)?;
        // One that the user has written anything in stays.
        let is_bare = text.replace("\r\n", "\n") == project.file.bare_text();
        Ok(Some(text).filter(|_| !(is_unused && is_bare && footprint.created)))
    })
}
