//! What a project puts in the user's own hook file.
//!
//! A harness loads no project hooks in some subfolders and worktrees, nor while they are stashed. One
//! entry for each event closes that gap for all approved projects of a home.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rustix::fs::Access;
use style_engine::harness::{HookEntry, HookFile, Layout};
use style_store::HookScope;
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};

use super::edit::Edits;
use super::launcher::Launcher;
use super::wiring::{Wiring, found_in};
use super::{WiredCommand, hook_file};

impl Wiring<'_> {
    /// Brings one profile up to date, and returns the commands that this checkout counts on there.
    pub(super) fn edit_user_file(
        &self,
        profile: &Layout,
        closes_gaps: bool,
        borrows_fail_closed: bool,
        edits: &mut Edits,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>> {
        let Some(file) = profile.hook_files.first() else {
            return Ok(Vec::new());
        };
        let (id, scope) = (&self.known.manifest.id, self.workspace.scope());
        let closes_gaps = closes_gaps && self.plan.is_some();
        let others_fail_closed =
            self.neighbours.of_project(&scope).any(|one| one.lock.fails_closed(id));
        let is_ours = |wired: &WiredCommand| match &wired.scope {
            HookScope::Projects if closes_gaps => self.is_for_projects(wired),
            HookScope::Projects => self.is_unused_entry_for_projects(wired, profile),
            HookScope::One(own) => {
                wired.fails_closed && *own == scope && (self.fails_closed || !others_fail_closed)
            }
        };
        let text = fs::read_to_string(&file.path).ok();
        let found = found_in(text.as_deref(), &is_ours);
        let launcher =
            Launcher::for_home(&self.workspace.home)?.or_as_in(&found, self.keeps_trust());
        let mut hooks = Vec::new();
        if closes_gaps {
            hooks = self.rule_hooks(&launcher, &HookScope::Projects, &found)?;
        }
        let is_essential = borrows_fail_closed && self.fails_closed;
        if borrows_fail_closed {
            hooks.extend(self.fail_closed_entry(&launcher, file, Some(&found))?);
        }
        let (commands, entries): (Vec<String>, Vec<HookEntry>) = hooks.into_iter().unzip();
        if entries.is_empty() && found.is_empty() {
            return Ok(commands);
        }
        // The project's own hooks are worth having even where these cannot be.
        if !is_essential && let Some(why) = obstacle(file, text.as_deref(), &entries, &is_ours) {
            notes.push(self.gap_warning(&file.path, &why));
            return Ok(Vec::new());
        }
        edits.change(&file.path, true, |before, footprint| {
            hook_file::reconcile(before, file, &entries, &is_ours, footprint)
        })?;
        Ok(commands)
    }

    fn is_for_projects(&self, wired: &WiredCommand) -> bool {
        wired.is_for_projects_of(&self.workspace.home) && wired.harness == self.known.manifest.id
    }

    pub(super) fn is_unused_entry_for_projects(
        &self,
        wired: &WiredCommand,
        profile: &Layout,
    ) -> bool {
        self.is_for_projects(wired)
            && !self.neighbours.use_profile(&self.known.manifest.id, profile)
    }

    fn gap_warning(&self, file: &Path, why: &str) -> Diagnostic {
        let (title, file) = (&self.known.manifest.title, file.display());
        let message = format!(
            "{file} was left alone ({why}), so {title} may run unguarded in a subfolder or a worktree"
        );
        Diagnostic::warning(Code::HooksPartial, message).help("mend that, and run `style sync`")
    }
}

/// Why the file cannot be brought up to date, if it needs to be.
fn obstacle(
    file: &HookFile,
    text: Option<&str>,
    entries: &[HookEntry],
    is_ours: &dyn Fn(&WiredCommand) -> bool,
) -> Option<String> {
    if text.is_none() && file.path.exists() {
        return Some("it cannot be read as UTF-8 text".into());
    }
    match hook_file::reconcile(text, file, entries, is_ours, &mut Default::default()) {
        Err(_) => Some("its harness cannot read it".into()),
        Ok(after) if after.as_deref() == text => None,
        Ok(_) => is_read_only(&real_path(&file.path)).then(|| "it is read-only".into()),
    }
}

fn is_read_only(file: &Path) -> bool {
    let dir = file.ancestors().skip(1).find(|dir| dir.exists());
    fs::metadata(file).is_ok_and(|about| about.permissions().readonly())
        || dir.is_some_and(|dir| rustix::fs::access(dir, Access::WRITE_OK).is_err())
}
