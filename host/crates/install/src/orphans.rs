//! The wiring of a harness whose codec has been removed. The lock remembers where it is, so that it
//! can still be taken out.

use std::path::{Path, PathBuf};

use anyhow::Result;
use style_engine::harness::{Catalog, Layout};
use style_store::project::ListedPackage;
use style_store::{Home, HookScope, Scope};

use super::command_line::WiredCommand;
use super::edit::Edits;
use super::neighbours::Neighbours;
use super::{Change, Workspace, hook_file, other_files};

/// A harness that has no codec, in one scope.
struct Orphan<'a> {
    id: &'a str,
    scope: Scope,
    /// The packages that are still for it, even if only a teammate has them.
    packages: Vec<&'a str>,
    fails_closed: bool,
    home: &'a Home,
    neighbours: &'a Neighbours,
}

impl Change {
    /// Takes out what no package needs any longer. Nothing can be added without the codec.
    pub(super) fn settle_orphans(
        &mut self,
        workspace: &Workspace,
        listed: &[ListedPackage],
    ) -> Result<()> {
        let Self { before, after, edits, neighbours, .. } = self;
        let with_codec = workspace.registry.ids();
        for id in before.harnesses().into_iter().filter(|id| !with_codec.contains(id)) {
            let installed = after.packages.iter().map(|one| (&*one.name, &one.harnesses));
            let all = installed.chain(listed.iter().map(|one| (&*one.name, &one.harnesses)));
            let orphan = Orphan {
                id,
                scope: workspace.scope(),
                packages: all.filter(|(_, ids)| ids.contains(id)).map(|(name, _)| name).collect(),
                fails_closed: after.fails_closed(id),
                home: &workspace.home,
                neighbours,
            };
            let (profiles, own) = (before.profiles.get(id), before.project_layouts.get(id));
            // Another home may have taken a profile over.
            let is_ours = |layout: &&Layout| workspace.other_home(layout).is_none();
            for layout in profiles.into_iter().flatten().filter(is_ours) {
                orphan.prune_hooks(layout, edits)?;
                // A project only borrows the user's hook file.
                if workspace.project.is_none() {
                    orphan.prune_instructions(layout, edits)?;
                }
            }
            if let Some((layout, root)) = own.zip(workspace.root()) {
                let layout = with_paths(layout.clone(), |path| root.join(path));
                orphan.prune_hooks(&layout, edits)?;
                orphan.prune_instructions(&layout, edits)?;
            }
            if !orphan.packages.is_empty() {
                after.profiles.extend(profiles.map(|layouts| (id.into(), layouts.clone())));
                after.project_layouts.extend(own.map(|layout| (id.into(), layout.clone())));
            }
        }
        Ok(())
    }
}

impl Orphan<'_> {
    /// `name` is `package/id`.
    fn keeps(&self, name: &str) -> bool {
        name.split_once('/').is_some_and(|(package, _)| self.packages.contains(&package))
    }

    fn is_surplus(&self, wired: &WiredCommand, layout: &Layout) -> bool {
        let is_needed = match &wired.native_hook {
            Some(name) => self.keeps(name),
            None if wired.fails_closed => self.fails_closed,
            None => !self.packages.is_empty(),
        };
        let is_own = match &wired.scope {
            HookScope::One(scope) => *scope == self.scope,
            HookScope::Projects => {
                wired.is_of(self.home) && !self.neighbours.use_profile(self.id, layout)
            }
        };
        wired.harness == self.id && is_own && !is_needed
    }

    fn prune_hooks(&self, layout: &Layout, edits: &mut Edits) -> Result<()> {
        let is_surplus = |wired: &WiredCommand| self.is_surplus(wired, layout);
        for file in &layout.hook_files {
            edits.change(&file.path, true, |before, footprint| {
                hook_file::reconcile(before, file, &[], &is_surplus, footprint)
            })?;
            if !file.shared && self.packages.is_empty() {
                other_files::git_exclude(edits, &file.path, false)?;
            }
        }
        Ok(())
    }

    fn prune_instructions(&self, layout: &Layout, edits: &mut Edits) -> Result<()> {
        let slot = layout.replacement.as_ref();
        for path in layout.instructions.iter().chain(slot.map(|slot| &slot.path)) {
            other_files::instructions(edits, path, &[], &|name| self.keeps(name))?;
        }
        match slot.filter(|slot| !edits.will_exist(&slot.path)) {
            Some(slot) => other_files::replacement_setting(edits, slot, false),
            None => Ok(()),
        }
    }
}

/// A project's layout as it holds in any checkout.
pub(super) fn relative_to(root: &Path, layout: Layout) -> Layout {
    with_paths(layout, |path| path.strip_prefix(root).unwrap_or(path).into())
}

fn with_paths(mut layout: Layout, change: impl Fn(&Path) -> PathBuf) -> Layout {
    let hook_files = layout.hook_files.iter_mut().map(|file| &mut file.path);
    let slot = layout.replacement.iter_mut().flat_map(|slot| [&mut slot.path, &mut slot.config]);
    let others = layout.instructions.iter_mut().chain(&mut layout.other_config);
    for path in hook_files.chain(slot).chain(others) {
        *path = change(path);
    }
    layout
}
