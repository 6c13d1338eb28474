//! Everything that one command will do.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::edit::Edits;
use super::wiring::Wiring;
use super::{FileEdit, Wanted, Workspace, compile};
use crate::diagnostic::{Diagnostic, deduplicate};
use crate::harness::{Catalog, Layout};
use crate::package::Package;
use crate::plan::{self, Plan};
use crate::plugin::{Known, Question};
use crate::store::project::{self, Listed, ProjectFile};
use crate::store::{Installed, Lock};

pub struct Change {
    pub before: Lock,
    pub after: Lock,
    /// Those that will be wired, by id.
    pub harnesses: BTreeMap<String, Prepared>,
    pub questions: Vec<String>,
    /// If one of these is an error, the change may not be applied.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) edits: Edits,
    is_removal: bool,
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
        let Wanted { before, packages, listed, questions, is_removal, .. } = wanted;
        let (installed, packages): (Vec<_>, Vec<_>) = packages.into_iter().unzip();
        let mut after = before.clone();
        after.packages = installed;
        after.harness_versions.clear();
        after.profiles.clear();
        if let Some(root) = workspace.root() {
            after.adopt_root(root);
        }
        workspace.check_binding(&after.harnesses())?;
        let mut change = Self {
            edits: Edits { files: Vec::new(), footprints: after.footprints.clone() },
            diagnostics: packages.iter().flat_map(plan::lint_rules).collect(),
            harnesses: BTreeMap::new(),
            before,
            after,
            questions,
            is_removal,
        };

        let pending = listed.iter().map(|listed| listed.name.clone());
        let pending: Vec<String> =
            pending.filter(|name| change.after.package(name).is_none()).collect();
        let names = |name: &str, id: &str| {
            workspace.registry.find(name).is_some_and(|manifest| manifest.id == id)
        };
        // About the files as they will be, so only worth telling if the change can be made.
        let mut notes = Vec::new();
        for id in change.harnesses_concerned(workspace) {
            let known = workspace.registry.get(&id)?;
            let plan = change.plan_for(known, &packages, workspace)?;
            let wiring = Wiring {
                workspace,
                known,
                plan: plan.as_ref(),
                pending: &pending,
                is_shared: listed
                    .iter()
                    .flat_map(|listed| &listed.harnesses)
                    .any(|name| names(name, &id)),
            };
            let commands = change.wire(&wiring, &mut notes)?;
            if let Some(plan) = plan {
                let version = change.after.harness_versions.get(&id).cloned();
                let surroundings = compile::surroundings_of(&change.after);
                let index = compile::index_of(
                    &plan,
                    version,
                    surroundings,
                    known,
                    &workspace.registry,
                    &workspace.home,
                )?;
                change.harnesses.insert(id, Prepared { plan, index, commands });
            }
        }
        edit_project_file(workspace, listed, change.after.packages.is_empty(), &mut change.edits)?;

        if !change.diagnostics.iter().any(Diagnostic::is_error) {
            change.diagnostics.extend(notes);
        }
        deduplicate(&mut change.diagnostics);
        change.after.footprints = change.edits.footprints.clone();
        change.after.created_dirs.extend(change.edits.new_dirs());
        Ok(change)
    }

    /// Those that have or had a package. When the last one goes, any could hold stray entries.
    fn harnesses_concerned(&mut self, workspace: &Workspace) -> BTreeSet<String> {
        let with_codec = workspace.registry.ids();
        for id in self.after.harnesses().into_iter().filter(|id| !with_codec.contains(id)) {
            let message = format!("there is no codec for `{id}` here, so it gets no rules");
            self.diagnostics.push(Diagnostic::warning("unknown-harness", message));
        }
        let was_listed = workspace
            .project
            .iter()
            .flat_map(|project| &project.file.packages)
            .flat_map(|listed| &listed.harnesses);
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
    fn plan_for(
        &mut self,
        known: &Known,
        packages: &[Package],
        workspace: &Workspace,
    ) -> Result<Option<Plan>> {
        let id = &known.manifest.id;
        if !self.after.harnesses().contains(id.as_str()) {
            return Ok(None);
        }
        let version = compile::detect_version(known, &workspace.site(known), packages.iter())?;
        self.after.harness_versions.extend(version.map(|version| (id.clone(), version)));
        let plan = compile::plan_of(&self.after, packages, &known.manifest, &workspace.registry);
        self.diagnostics.extend(plan.diagnostics.iter().cloned());
        Ok(Some(plan).filter(|plan| !plan.skips_harness))
    }

    /// Edits the harness's files in every profile that this scope is wired into.
    fn wire(&mut self, wiring: &Wiring, notes: &mut Vec<Diagnostic>) -> Result<Vec<String>> {
        let Wiring { workspace, known, plan, .. } = *wiring;
        let current = known.codec.locate(&workspace.site(known))?;
        if workspace.project.is_some() {
            return wiring.edit(&current, &mut self.edits, notes);
        }
        let id = &known.manifest.id;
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

    pub fn edits(&self) -> &[FileEdit] {
        &self.edits.files
    }

    pub fn is_empty(&self) -> bool {
        self.edits.files.is_empty() && self.before.packages == self.after.packages
    }

    /// What would run that this user has not yet allowed.
    pub fn new_commands(&self) -> Vec<&String> {
        let is_new = |package: &Installed, command: &String| {
            self.before
                .package(&package.name)
                .is_none_or(|earlier| !earlier.approved.contains(command))
        };
        let all = self
            .after
            .packages
            .iter()
            .flat_map(|package| package.approved.iter().map(move |command| (package, command)));
        all.filter(|(package, command)| is_new(package, command))
            .map(|(_, command)| command)
            .collect()
    }

    /// Whether there is more to it than edits to ordinary rules.
    pub fn needs_approval(&self) -> bool {
        let choices = |lock: &Lock| -> Vec<_> {
            let each = lock.packages.iter().cloned();
            each.map(|one| (one.name, one.source, one.settings, one.harnesses, one.allow_replace))
                .collect()
        };
        !self.questions.is_empty()
            || !self.new_commands().is_empty()
            || self.edits.files.iter().any(|edit| edit.needs_approval)
            || choices(&self.before) != choices(&self.after)
    }

    /// Asks each harness whether it will really run our hooks, first recording trust if asked to.
    pub fn health(&self, workspace: &Workspace, grant_trust: bool) -> Result<Vec<Diagnostic>> {
        let mut problems = Vec::new();
        for (id, wiring) in &self.harnesses {
            let known = workspace.registry.get(id)?;
            let findings = known.codec.inquire(&Question {
                topic: if grant_trust { "trust" } else { "health" },
                site: &workspace.site(known),
                commands: &wiring.commands,
                transcript_path: None,
                program: Some(&known.manifest.program),
            })?;
            problems.extend(
                findings
                    .into_iter()
                    .map(|finding| Diagnostic::warning(&finding.code, finding.message)),
            );
        }
        Ok(problems)
    }
}

fn edit_project_file(
    workspace: &Workspace,
    listed: Vec<Listed>,
    is_unused: bool,
    edits: &mut Edits,
) -> Result<()> {
    let Some(project) = &workspace.project else {
        return Ok(());
    };
    edits.change(&project::path_in(&project.root), true, |before, footprint| {
        footprint.created |= before.is_none();
        if is_unused && listed.is_empty() && footprint.created {
            return Ok(None);
        }
        let unchanged = before.filter(|_| listed == project.file.packages);
        let mut file: ProjectFile = project.file.clone();
        file.packages = listed;
        Ok(Some(unchanged.map_or_else(|| file.to_yaml(), String::from)))
    })
}
