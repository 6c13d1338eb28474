//! The extra entry of `--fail-closed`, which refuses tool calls while the hook cannot answer.
//!
//! It must never reach a teammate, whom it would lock out. So it goes in a file that is not
//! committed; if a harness has none in a project, in the user's own, where it looks for the project.

use anyhow::Result;
use style_engine::Kind;
use style_engine::harness::{HookEntry, HookFile, Layout};
use style_store::{HookScope, Scope, project};
use style_text::single_quoted;

use super::command_line::{Call, WiredCommand, search_upwards};
use super::launcher::Launcher;
use super::wiring::Wiring;

impl Wiring<'_> {
    /// Which of this scope's own files takes the entry.
    pub(super) fn fail_closed_file<'a>(&self, layout: &'a Layout) -> Option<&'a HookFile> {
        layout.hook_files.iter().find(|file| self.workspace.project.is_none() || !file.shared)
    }

    /// With its command; nothing unless it is wanted. `borrowed` is what a project has in the user's
    /// file, if the entry is for that.
    pub(super) fn fail_closed_entry(
        &self,
        launcher: &Launcher,
        file: &HookFile,
        borrowed: Option<&[WiredCommand]>,
    ) -> Result<Option<(String, HookEntry)>> {
        let manifest = &self.known.manifest;
        let event = manifest.event_of(Kind::ToolPre).filter(|event| event.capabilities.deny);
        let Some(event) = event.filter(|_| self.fails_closed && self.plan.is_some()) else {
            return Ok(None);
        };
        let repair = format!(
            "style cannot check this call, and was installed with --fail-closed. Ask the user to \
             repair it: run `style doctor` and `style sync`, reinstalling style first if it is \
             missing; or remove this hook from {}.",
            file.path.file_name().unwrap_or_default().display()
        );
        let scope = HookScope::One(self.workspace.scope());
        let call = Call { launcher, harness: &manifest.id, scope: &scope, event: &event.name };
        let mut command = format!(
            "{} --fail-closed || {{ echo {} >&2; exit 2; }}",
            call.words(None),
            single_quoted(&repair)
        );
        if let (Some(found), HookScope::One(Scope::Project(id))) = (borrowed, &scope) {
            let trusted = format!("{}{command}", project_test_with_variables(id));
            let is_trusted = self.keeps_trust() && found.iter().any(|one| one.command == trusted);
            command = if is_trusted { trusted } else { format!("{}{command}", project_test(id)) };
        }
        self.spell(&event.name, None, command).map(Some)
    }
}

/// Ends the shell unless it is in a checkout of the project. It needs neither style nor `PATH`.
fn project_test(id: &str) -> String {
    let test = format!("command -p grep -qs 'id.*{id}' {}", project::FILE);
    format!("({}) || exit 0; ", search_upwards(&test, 1))
}

/// The form that stored wiring may have.
fn project_test_with_variables(id: &str) -> String {
    format!(
        "dir=$PWD; until command -p grep -qs 'id.*{id}' \"$dir/{}\"; \
         do [ -n \"$dir\" ] || exit 0; dir=${{dir%/*}}; done; ",
        project::FILE
    )
}
