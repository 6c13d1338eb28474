//! The wiring of a harness whose codec has been removed. The lock remembers where it is, so that it
//! can still be taken out.

use style_engine::harness::{Catalog, Layout};
use style_store::project::ListedPackage;
use style_store::{HookScope, Lock};

use super::Change;
use crate::error::InstallError;
use crate::files::edits::Edits;
use crate::files::{hook_file, instructions, shim, single_lines};
use crate::other_checkouts::OtherCheckouts;
use crate::wired_command::WiredCommand;
use crate::workspace::Workspace;

/// A harness that has no codec, in one scope.
struct HarnessWithoutCodec<'a> {
    id: &'a str,
    /// The packages that are still for it, even if only a teammate has them.
    packages: Vec<String>,
    fails_closed: bool,
    workspace: &'a Workspace,
    other_checkouts: &'a OtherCheckouts,
}

impl Change {
    /// Takes out what no package needs any longer. Nothing can be added without the codec.
    pub(super) fn unwire_harnesses_without_codec(
        &mut self,
        workspace: &Workspace,
        listed: &[ListedPackage],
    ) -> Result<(), InstallError> {
        let Self { before, after, edits, other_checkouts, .. } = self;
        let with_codec = workspace.registry.ids();
        for id in before.harnesses().into_iter().filter(|id| !with_codec.contains(id)) {
            tracing::debug!(harness = id, "it has no codec, so its wiring can only be taken out");
            let harness = HarnessWithoutCodec {
                id,
                packages: packages_for(id, after, listed),
                fails_closed: after.fails_closed(id),
                workspace,
                other_checkouts,
            };
            harness.remove_surplus(before, edits)?;
            if harness.packages.is_empty() {
                continue;
            }
            if let Some(profiles) = before.profiles.get(id) {
                after.profiles.insert(id.into(), profiles.clone());
            }
            if let Some(layout) = before.project_layouts.get(id) {
                after.project_layouts.insert(id.into(), layout.clone());
            }
        }
        Ok(())
    }
}

fn packages_for(harness: &str, lock: &Lock, listed: &[ListedPackage]) -> Vec<String> {
    let installed = lock.packages.iter().map(|package| (&package.name, &package.harnesses));
    let all = installed.chain(listed.iter().map(|package| (&package.name, &package.harnesses)));
    all.filter(|(_, ids)| ids.contains(harness)).map(|(name, _)| name.clone()).collect()
}

impl HarnessWithoutCodec<'_> {
    /// From the files that `lock` remembers.
    fn remove_surplus(&self, lock: &Lock, edits: &mut Edits) -> Result<(), InstallError> {
        for profile in lock.profiles.get(self.id).into_iter().flatten() {
            // Another home may have taken a profile over.
            if self.workspace.conflict_with_other_home(profile).is_some() {
                continue;
            }
            self.remove_surplus_hooks(profile, edits)?;
            // A project only borrows the user's hook file.
            if self.workspace.project.is_none() {
                self.remove_surplus_instructions(profile, edits)?;
            }
        }
        if let Some(relative) = lock.project_layouts.get(self.id)
            && let Some(root) = self.workspace.root()
        {
            let layout = relative.map_paths(|path| root.join(path));
            self.remove_surplus_hooks(&layout, edits)?;
            self.remove_surplus_instructions(&layout, edits)?;
        }
        Ok(())
    }

    fn remove_surplus_hooks(&self, layout: &Layout, edits: &mut Edits) -> Result<(), InstallError> {
        for file in &layout.hook_files {
            hook_file::edit(edits, file, &[], &|wired| self.is_surplus(wired, layout))?;
            if !file.shared && self.packages.is_empty() {
                single_lines::set_git_exclude(edits, &file.path, false)?;
            }
        }
        shim::edit(edits, layout, None)
    }

    fn is_surplus(&self, wired: &WiredCommand, layout: &Layout) -> bool {
        let is_needed = match &wired.native_hook {
            Some(name) => instructions::is_of_any(name, &self.packages),
            None if wired.fails_closed => self.fails_closed,
            None => !self.packages.is_empty(),
        };
        let is_ours = match &wired.scope {
            HookScope::One(scope) => *scope == self.workspace.scope(),
            HookScope::Projects => {
                wired.is_of(&self.workspace.home)
                    && !self.other_checkouts.use_profile(self.id, layout)
            }
        };
        wired.harness == self.id && is_ours && !is_needed
    }

    fn remove_surplus_instructions(
        &self,
        layout: &Layout,
        edits: &mut Edits,
    ) -> Result<(), InstallError> {
        if let Some(path) = &layout.instructions {
            instructions::edit(edits, path, &[], &self.packages)?;
        }
        if let Some(slot) = &layout.replacement {
            instructions::edit(edits, &slot.path, &[], &self.packages)?;
            if !edits.will_exist(&slot.path) {
                single_lines::remove_replacement_setting(edits, slot)?;
            }
        }
        Ok(())
    }
}
