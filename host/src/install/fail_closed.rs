//! The extra entry of `--fail-closed`, which refuses tool calls while the hook cannot answer.
//!
//! It must never reach a teammate, whom it would lock out. So it goes in a file that is not
//! committed; if a harness has none in a project, in the user's own, where it looks for the project.

use std::path::Path;

use anyhow::Result;

use super::command_line::{Launcher, Wired};
use super::edit::Edits;
use super::hook_file;
use super::wiring::Wiring;
use crate::engine::Kind;
use crate::harness::{HookEntry, HookFile, Layout};
use crate::store::{Scope, project};
use crate::text::single_quoted;

impl Wiring<'_> {
    /// Which of this scope's own files takes the entry.
    pub(super) fn fail_closed_file<'a>(&self, layout: &'a Layout) -> Option<&'a HookFile> {
        layout.hook_files.iter().find(|file| self.workspace.project.is_none() || !file.shared)
    }

    /// With its command; nothing unless it is wanted.
    pub(super) fn fail_closed_entry(
        &self,
        launcher: &Launcher,
        file: &HookFile,
        is_borrowed: bool,
    ) -> Result<Option<(String, HookEntry)>> {
        let manifest = &self.known.manifest;
        let event = manifest.event_of(Kind::ToolPre).filter(|event| event.capabilities.deny);
        let Some(event) = event.filter(|_| self.fails_closed && self.plan.is_some()) else {
            return Ok(None);
        };
        let scope = self.workspace.scope();
        let only_in_project = match &scope {
            Scope::Project(id) if is_borrowed => project_test(id),
            _ => String::new(),
        };
        let repair = format!(
            "style cannot check this call, and was installed with --fail-closed. Ask the user to \
             repair it: run `style doctor` and `style sync`, reinstalling style first if it is \
             missing; or remove this hook from {}.",
            file.path.file_name().unwrap_or_default().display()
        );
        let command = format!(
            "{only_in_project}{} --fail-closed || {{ echo {} >&2; exit 2; }}",
            launcher.call(&manifest.id, &scope, &event.name, None),
            single_quoted(&repair)
        );
        self.spell(&event.name, None, command).map(Some)
    }

    /// Brings this project's entry in the user's own file up to date, and returns its command.
    pub(super) fn borrow_user_file(
        &self,
        user: &Layout,
        edits: &mut Edits,
    ) -> Result<Option<String>> {
        let Some(file) = user.hook_files.first() else {
            return Ok(None);
        };
        let scope = self.workspace.scope();
        let is_ours = |wired: &Wired| wired.fails_closed && wired.scope == scope;
        let launcher = Launcher::for_home(&self.workspace.home)?;
        let (command, entry) = self.fail_closed_entry(&launcher, file, true)?.unzip();
        let text = std::fs::read_to_string(&file.path).unwrap_or_default();
        if entry.is_some() || hook_file::wired_commands(&text).iter().any(is_ours) {
            edits.change(&file.path, true, |before, footprint| {
                hook_file::reconcile(before, file, entry.as_slice(), &is_ours, footprint)
            })?;
        }
        Ok(command)
    }
}

/// Ends the shell unless it is in a checkout of the project. It needs neither style nor `PATH`.
fn project_test(id: &str) -> String {
    let file = project::path_in(Path::new("$dir"));
    format!(
        "dir=$PWD; until command -p grep -qs 'id.*{id}' \"{}\"; \
         do [ -n \"$dir\" ] || exit 0; dir=${{dir%/*}}; done; ",
        file.display()
    )
}
