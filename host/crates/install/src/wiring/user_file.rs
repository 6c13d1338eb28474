//! What a project puts in the user's own hook file.
//!
//! A harness loads no project hooks in some subfolders and worktrees, nor while they are stashed.
//! One entry for each event, the "entry for projects", closes that gap for all approved projects of
//! a home.

use std::fs;
use std::path::Path;

use rustix::fs::Access;
use style_engine::harness::{HookEntry, HookFile, Layout};
use style_store::{HookScope, UndoRecord};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};

use super::Wiring;
use super::launcher::Launcher;
use crate::error::InstallError;
use crate::files::edits::Edits;
use crate::files::hook_file::{self, IsOurs};
use crate::wired_command::WiredCommand;

impl Wiring<'_> {
    /// Brings one profile up to date, and returns the commands that this checkout counts on there.
    ///
    /// It `takes_fail_closed` if the project has no file of its own for that entry.
    pub(crate) fn edit_user_file(
        &self,
        profile: &Layout,
        may_add_entry_for_projects: bool,
        takes_fail_closed: bool,
        edits: &mut Edits,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>, InstallError> {
        let Some(file) = profile.hook_files.first() else {
            return Ok(Vec::new());
        };
        let wants_entry_for_projects = may_add_entry_for_projects && self.plan.is_some();
        let is_ours = |wired: &WiredCommand| {
            self.is_ours_in_user_file(wired, profile, wants_entry_for_projects)
        };
        let text = fs::read_to_string(&file.path).ok();
        let found = hook_file::our_commands(text.as_deref(), &is_ours);
        let launcher = Launcher::for_home(&self.workspace.home)?
            .preferring_wired(&found, self.must_keep_trust());
        let mut hooks = Vec::new();
        if wants_entry_for_projects {
            hooks = self.rule_hooks(&launcher, &HookScope::Projects, &found)?;
        }
        if takes_fail_closed {
            hooks.extend(self.fail_closed_hook(&launcher, file, Some(&found))?);
        }
        let (commands, entries): (Vec<String>, Vec<HookEntry>) = hooks.into_iter().unzip();
        if entries.is_empty() && found.is_empty() {
            return Ok(commands);
        }
        // The project's own hooks are worth having even where these cannot be.
        let is_essential = takes_fail_closed && self.fails_closed;
        if !is_essential && let Some(why) = obstacle(file, text.as_deref(), &entries, &is_ours) {
            warnings.push(self.gap_warning(&file.path, why));
            return Ok(Vec::new());
        }
        hook_file::edit(edits, file, &entries, &is_ours)?;
        self.finish_hook_files(profile, edits)?;
        Ok(commands)
    }

    fn gap_warning(&self, file: &Path, why: &str) -> Diagnostic {
        let (title, file) = (&self.harness.manifest.title, file.display());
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
    is_ours: IsOurs,
) -> Option<&'static str> {
    if text.is_none() && file.path.exists() {
        return Some("it cannot be read as UTF-8 text");
    }
    let Ok(after) = hook_file::reconcile(text, file, entries, is_ours, &mut UndoRecord::default())
    else {
        return Some("its harness cannot read it");
    };
    if after.as_deref() != text && is_read_only(&real_path(&file.path)) {
        return Some("it is read-only");
    }
    None
}

fn is_read_only(file: &Path) -> bool {
    if let Ok(metadata) = fs::metadata(file)
        && metadata.permissions().readonly()
    {
        return true;
    }
    let Some(dir) = file.ancestors().skip(1).find(|dir| dir.exists()) else { return false };
    rustix::fs::access(dir, Access::WRITE_OK).is_err()
}
