//! The wiring of a harness whose codec has been removed. The lock remembers where it is, so that it
//! can still be taken out.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command_line::Wired;
use super::edit::Edits;
use super::{Change, Workspace, hook_file, other_files};
use crate::harness::{Catalog, Layout};
use crate::store::project::Listed;

impl Change {
    /// It stays for as long as a package, even a teammate's, is for that harness.
    pub(super) fn settle_orphans(
        &mut self,
        workspace: &Workspace,
        listed: &[Listed],
    ) -> Result<()> {
        let with_codec = workspace.registry.ids();
        let root = workspace.root().unwrap_or(Path::new(""));
        for id in self.before.harnesses().into_iter().filter(|id| !with_codec.contains(id)) {
            let (profiles, own) =
                (self.before.profiles.get(id), self.before.project_layouts.get(id));
            if self.after.harnesses().contains(id)
                || listed.iter().any(|one| one.harnesses.contains(id))
            {
                self.after.profiles.extend(profiles.map(|layouts| (id.into(), layouts.clone())));
                self.after.project_layouts.extend(own.map(|layout| (id.into(), layout.clone())));
                continue;
            }
            let is_ours = |wired: &Wired| wired.harness == id && wired.scope == workspace.scope();
            for layout in profiles.into_iter().flatten().chain(own) {
                let is_borrowed = workspace.project.is_some() && Some(layout) != own;
                unwire(layout, root, is_borrowed, &is_ours, &mut self.edits)?;
            }
        }
        Ok(())
    }
}

fn unwire(
    layout: &Layout,
    root: &Path,
    only_hooks: bool,
    is_ours: &dyn Fn(&Wired) -> bool,
    edits: &mut Edits,
) -> Result<()> {
    let layout = with_paths(layout.clone(), |path| root.join(path));
    for file in &layout.hook_files {
        edits.change(&file.path, true, |before, footprint| {
            hook_file::reconcile(before, file, &[], is_ours, footprint)
        })?;
        if !file.shared {
            other_files::git_exclude(edits, &file.path, false)?;
        }
    }
    if only_hooks {
        return Ok(());
    }
    for path in layout.instructions.iter().chain(layout.replacement.as_ref().map(|slot| &slot.path))
    {
        other_files::instructions(edits, path, &[], &|_| false)?;
    }
    layout
        .replacement
        .iter()
        .try_for_each(|slot| other_files::replacement_setting(edits, slot, false))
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
