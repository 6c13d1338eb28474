//! Which of a harness's files a change goes to: the project's, and those of each user profile.
//!
//! A profile is a harness's user directory. A user may have several, and choose one by a variable.

use style_engine::harness::Layout;
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};

use super::Change;
use crate::error::InstallError;
use crate::wiring::Wiring;

impl Change {
    /// Edits the harness's files in every profile that this scope is wired into. Returns the
    /// commands that the harness will have.
    pub(super) fn wire(
        &mut self,
        wiring: &Wiring,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>, InstallError> {
        let layout = wiring.workspace.layout(wiring.harness)?;
        let Some(root) = wiring.workspace.root() else {
            return self.wire_user_scope(wiring, &layout, warnings);
        };
        if wiring.plan.is_some() {
            // Relative, so that it holds in any checkout.
            let relative = layout.map_paths(|path| path.strip_prefix(root).unwrap_or(path).into());
            self.after.project_layouts.insert(wiring.harness.manifest.id.clone(), relative);
        }
        let mut commands = wiring.edit(&layout, &mut self.edits, warnings)?;
        let user_file_takes_fail_closed = wiring.fail_closed_file(&layout).is_none();
        commands.extend(self.wire_user_files(wiring, user_file_takes_fail_closed, warnings)?);
        Ok(commands)
    }

    fn wire_user_scope(
        &mut self,
        wiring: &Wiring,
        current: &Layout,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>, InstallError> {
        let id = &wiring.harness.manifest.id;
        let adds_rules = !self.is_removal && wiring.plan.is_some();
        // Removing a package wires no new profile.
        let skips_current =
            self.is_removal && wiring.plan.is_some() && !self.was_wired(id, current);
        let mut profiles = Vec::new();
        for layout in self.profiles_with(id, current) {
            if layout == *current && skips_current {
                continue;
            }
            if let Some(conflict) = wiring.workspace.conflict_with_other_home(&layout) {
                // Only linking into a profile takes it over from another home.
                if layout != *current || !adds_rules {
                    continue;
                }
                let message = format!("{conflict}, whose rules will no longer apply");
                warnings.push(Diagnostic::warning(Code::HomeReplaced, message));
            }
            profiles.push(layout);
        }
        let mut commands = Vec::new();
        for layout in &profiles {
            commands = wiring.edit(layout, &mut self.edits, warnings)?;
        }
        if wiring.plan.is_some() {
            self.after.profiles.insert(id.clone(), profiles);
        }
        Ok(commands)
    }

    /// What a project has in the user's hook file, in the current profile and any that had it before.
    fn wire_user_files(
        &mut self,
        wiring: &Wiring,
        takes_fail_closed: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>, InstallError> {
        let manifest = &wiring.harness.manifest;
        let current = wiring.workspace.user_layout(wiring.harness)?;
        // A project may be wired for a harness that only teammates use.
        let is_used = self.is_addition
            || current.user_dir.is_dir()
            || find_program(&manifest.program).is_some();
        // Removing a package wires no new profile.
        let may_wire_current =
            self.was_wired(&manifest.id, &current) || (is_used && !self.is_removal);
        let (mut current_commands, mut wired_profiles) = (Vec::new(), Vec::new());
        for layout in self.profiles_with(&manifest.id, &current) {
            let is_current = layout == current;
            let commands = wiring.edit_user_file(
                &layout,
                !is_current || may_wire_current,
                takes_fail_closed,
                &mut self.edits,
                warnings,
            )?;
            if !commands.is_empty() {
                wired_profiles.push(layout);
            }
            if is_current {
                current_commands = commands;
            }
        }
        if !wired_profiles.is_empty() {
            self.after.profiles.insert(manifest.id.clone(), wired_profiles);
        }
        Ok(current_commands)
    }

    /// The current profile, and those that were wired before and are still there.
    fn profiles_with(&self, harness: &str, current: &Layout) -> Vec<Layout> {
        let mut profiles = self.before.profiles.get(harness).cloned().unwrap_or_default();
        profiles.retain(|layout| layout.user_dir != current.user_dir && layout.user_dir.is_dir());
        profiles.push(current.clone());
        profiles.sort_by(|first, second| first.user_dir.cmp(&second.user_dir));
        profiles
    }

    fn was_wired(&self, harness: &str, profile: &Layout) -> bool {
        let mut earlier = self.before.profiles.get(harness).into_iter().flatten();
        earlier.any(|layout| layout.user_dir == profile.user_dir)
    }
}
