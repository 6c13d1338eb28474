//! Which of a harness's files a change goes to: the project's, and those of each user profile.

use anyhow::Result;
use style_engine::harness::Layout;
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};

use super::wiring::Wiring;
use super::{Change, orphans};

impl Change {
    /// Edits the harness's files in every profile that this scope is wired into.
    pub(super) fn wire(
        &mut self,
        wiring: &Wiring,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>> {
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
                    Code::HomeReplaced,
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
}
