//! Everything that one command will do, and doing it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};

use super::edit::Edits;
use super::{FileEdit, Wanted, Workspace, compile, wiring};
use crate::diagnostic::Diagnostic;
use crate::disk;
use crate::plan::Plan;
use crate::plugin::Question;
use crate::store::project::{self, Listed, ProjectFile};
use crate::store::{self, Installed, Lock, Scope};

pub struct Change {
    pub before: Lock,
    pub after: Lock,
    /// By harness id.
    pub harnesses: BTreeMap<String, Wiring>,
    pub questions: Vec<String>,
    /// If one of these is an error, the change may not be applied.
    pub diagnostics: Vec<Diagnostic>,
    edits: Edits,
}

pub struct Wiring {
    pub plan: Plan,
    index: Vec<u8>,
    commands: Vec<String>,
}

impl Change {
    pub fn new(workspace: &Workspace, wanted: Wanted) -> Result<Self> {
        let Wanted {
            before,
            packages,
            listed,
            questions,
            ..
        } = wanted;
        let (installed, packages): (Vec<_>, Vec<_>) = packages.into_iter().unzip();
        let mut after = before.clone();
        after.packages = installed;
        after.harness_versions.clear();
        workspace
            .root()
            .into_iter()
            .for_each(|root| after.adopt_root(root));
        workspace.check_binding(&after.harnesses())?;

        let mut edits = Edits {
            files: Vec::new(),
            footprints: after.footprints.clone(),
        };
        let (mut diagnostics, mut notes) = (Vec::new(), Vec::new());
        let mut harnesses = BTreeMap::new();
        let registry = &workspace.registry;
        let wanted_ids: Vec<String> = after.harnesses().into_iter().map(String::from).collect();
        for id in &wanted_ids {
            let known = registry.get(id)?;
            let version = compile::detect_version(known, &workspace.site(known), packages.iter())?;
            after
                .harness_versions
                .extend(version.clone().map(|version| (id.clone(), version)));
            let plan = compile::plan_of(&after, &packages, &known.manifest, registry);
            diagnostics.extend(plan.diagnostics.iter().cloned());
            if plan.skips_harness {
                continue;
            }
            if let Some(conflict) = workspace.other_home(known)? {
                notes.push(Diagnostic::warning(
                    "home-replaced",
                    format!("{conflict}, whose rules will no longer apply"),
                ));
            }
            let commands = wiring::wire(workspace, known, Some(&plan), &mut edits, &mut notes)?;
            let index = compile::index_of(
                &plan,
                version,
                compile::surroundings_of(&after),
                known,
                registry,
                &workspace.home,
            )?;
            harnesses.insert(
                id.clone(),
                Wiring {
                    plan,
                    index,
                    commands,
                },
            );
        }
        // A teammate's package may need a harness that this user's do not.
        let is_listed = |id: &str| listed.iter().any(|listed| listed.harnesses.contains(id));
        let was_listed = workspace
            .project
            .iter()
            .flat_map(|project| &project.file.packages)
            .flat_map(|listed| &listed.harnesses);
        let mut leaving = before.harnesses();
        leaving.extend(was_listed.map(String::as_str));
        for id in leaving
            .into_iter()
            .filter(|id| !harnesses.contains_key(*id) && !is_listed(id))
        {
            wiring::wire(workspace, registry.get(id)?, None, &mut edits, &mut notes)?;
        }
        edit_project_file(workspace, listed, after.packages.is_empty(), &mut edits)?;

        diagnostics.extend(packages.iter().flat_map(crate::plan::lint_rules));
        // These are about the files as they will be.
        if !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(notes);
        }
        crate::diagnostic::deduplicate(&mut diagnostics);
        after.footprints = edits.footprints.clone();
        after.created_dirs.extend(edits.new_dirs());
        if after.packages.is_empty() {
            after.roots.clear();
        }
        Ok(Self {
            before,
            after,
            harnesses,
            questions,
            diagnostics,
            edits,
        })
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
        let all = self.after.packages.iter().flat_map(|package| {
            package
                .approved
                .iter()
                .map(move |command| (package, command))
        });
        all.filter(|(package, command)| is_new(package, command))
            .map(|(_, command)| command)
            .collect()
    }

    /// Whether there is more to it than edits to ordinary rules.
    pub fn needs_approval(&self) -> bool {
        let choices = |lock: &Lock| -> Vec<_> {
            let each = lock.packages.iter().cloned();
            each.map(|one| {
                (
                    one.name,
                    one.source,
                    one.settings,
                    one.harnesses,
                    one.allow_replace,
                )
            })
            .collect()
        };
        !self.questions.is_empty()
            || !self.new_commands().is_empty()
            || self.edits.files.iter().any(|edit| edit.needs_approval)
            || choices(&self.before) != choices(&self.after)
    }

    /// False, with nothing done, if a file has changed since the change was computed.
    pub fn apply(&self, workspace: &Workspace) -> Result<bool> {
        let (home, scope) = (&workspace.home, workspace.scope());
        if self.is_empty() && self.after.packages.is_empty() {
            return Ok(true);
        }
        let cannot_write = || format!("cannot write to the STYLE home {}", home.root.display());
        let _exclusive = home.exclusive().with_context(cannot_write)?;
        if workspace.lock()? != self.before
            || !self.edits.are_current()
            || workspace.is_outdated()?
        {
            return Ok(false);
        }
        // Until every edit is made, the lock must know how to undo both the old and the new ones.
        let mut during = if self.after.packages.is_empty() {
            self.before.clone()
        } else {
            self.after.clone()
        };
        for (path, footprint) in &self.before.footprints {
            during
                .footprints
                .entry(path.clone())
                .or_insert_with(|| footprint.clone());
        }
        // Rules are in place before a harness is told to call, and go only once it has stopped.
        let lock_file = home.lock_file(&scope);
        let prepared = during
            .write(&lock_file)
            .and_then(|()| self.write_indexes(workspace, &scope));
        if let Err(error) = prepared
            .with_context(cannot_write)
            .and_then(|()| self.edits.apply())
        {
            self.restore_lock(workspace, &scope).ok();
            return Err(error);
        }
        self.finish(workspace, &scope).with_context(cannot_write)?;
        Ok(true)
    }

    fn write_indexes(&self, workspace: &Workspace, scope: &Scope) -> Result<()> {
        for (id, wiring) in &self.harnesses {
            // The state directory is only a cache: a hook can do without it, slowly.
            workspace
                .registry
                .precompile(workspace.registry.get(id)?)
                .ok();
            disk::store(&workspace.home.index_file(scope, id), &wiring.index)?;
        }
        Ok(())
    }

    /// Hooks make their indexes again from the lock.
    fn restore_lock(&self, workspace: &Workspace, scope: &Scope) -> Result<()> {
        remove_empty_dirs(
            self.after
                .created_dirs
                .difference(&self.before.created_dirs),
        );
        if self.before.packages.is_empty() {
            return Ok(fs::remove_dir_all(workspace.home.scope_dir(scope))?);
        }
        for id in self.harnesses.keys() {
            fs::remove_file(workspace.home.index_file(scope, id)).ok();
        }
        self.before.write(&workspace.home.lock_file(scope))
    }

    fn finish(&self, workspace: &Workspace, scope: &Scope) -> Result<()> {
        let home = &workspace.home;
        let mut after = self.after.clone();
        if self.edits.files.iter().any(|edit| edit.after.is_none()) {
            remove_empty_dirs(after.created_dirs.iter());
        }
        after.created_dirs.retain(|dir| dir.exists());
        store::expire_state(&home.state_dir());
        if after.packages.is_empty() {
            return Ok(fs::remove_dir_all(home.scope_dir(scope))?);
        }
        for id in self.before.harnesses().difference(&after.harnesses()) {
            fs::remove_file(home.index_file(scope, id)).ok();
        }
        after.write(&home.lock_file(scope))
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

/// Deepest first; one that the user has put something in stays.
fn remove_empty_dirs<'a>(dirs: impl Iterator<Item = &'a std::path::PathBuf>) {
    for dir in dirs.collect::<Vec<_>>().into_iter().rev() {
        fs::remove_dir(dir).ok();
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
    edits.change(
        &project::path_in(&project.root),
        true,
        |before, footprint| {
            footprint.created |= before.is_none();
            if is_unused && listed.is_empty() && footprint.created {
                return Ok(None);
            }
            let unchanged = before.filter(|_| listed == project.file.packages);
            let mut file: ProjectFile = project.file.clone();
            file.packages = listed;
            Ok(Some(unchanged.map_or_else(|| file.to_yaml(), String::from)))
        },
    )
}
