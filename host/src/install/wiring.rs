//! The edits that make one harness call us, or stop calling us.

use std::collections::BTreeSet;

use anyhow::Result;

use super::command_line::{Launcher, Wired};
use super::edit::Edits;
use super::{Workspace, hook_file, other_files};
use crate::diagnostic::Diagnostic;
use crate::engine::{Kind, Verdict};
use crate::harness::{HookEntry, HookFile, Layout};
use crate::plan::Plan;
use crate::plugin::{Hook, Known};
use crate::store::Scope;

/// A harness lets a call through when its hook times out, so we keep the time ourselves.
const TIMEOUT_SECONDS: u32 = 3600;
/// Part of the wired command, so it must never change.
const MISSING_BINARY: &str =
    "style is not installed or could not run, so its rules are not enforced.";

/// The edits for one harness.
pub struct Wiring<'a> {
    pub workspace: &'a Workspace,
    pub known: &'a Known,
    /// With none, our entries are taken out.
    pub plan: Option<&'a Plan>,
    /// The project's packages that this user has not approved. What the shared files hold of them
    /// is their teammates', and stays.
    pub pending: &'a [String],
    /// Whether the project's rule hooks serve a teammate, even with nothing in them for this user.
    pub is_shared: bool,
    pub fails_closed: bool,
}

impl Wiring<'_> {
    /// Returns the commands that the harness will have.
    pub fn edit(
        &self,
        layout: &Layout,
        edits: &mut Edits,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>> {
        let Self { workspace, plan, .. } = *self;
        let is_ours = |wired: &Wired| self.is_ours(wired);
        let mut commands = Vec::new();
        let mut was_plain = false;
        for file in &layout.hook_files {
            edits.change(&file.path, true, |before, footprint| {
                let mut entries = Vec::new();
                if let Some(plan) = plan {
                    was_plain |= hook_file::wired_commands(before.unwrap_or_default())
                        .iter()
                        .any(|wired| file.shared && is_ours(wired) && wired.is_plain);
                    let launcher = launcher_for(workspace, file, was_plain, notes)?;
                    let mut hooks = self.hooks(plan, &launcher)?;
                    if self.fail_closed_file(layout) == Some(file) {
                        hooks.extend(self.fail_closed_entry(&launcher, file, false)?);
                    }
                    for (command, entry) in hooks {
                        commands.push(command);
                        entries.push(entry);
                    }
                }
                hook_file::reconcile(before, file, &entries, &is_ours, footprint)
            })?;
            if !file.shared && (plan.is_some() || !self.is_shared) {
                other_files::git_exclude(edits, &file.path, plan.is_some())?;
            }
        }
        let is_pending = |name: &str| self.is_pending(name);
        if let Some(path) = &layout.instructions {
            other_files::instructions(
                edits,
                path,
                plan.map_or(&[], |plan| &plan.instructions),
                &is_pending,
            )?;
        }
        if let Some(slot) = &layout.replacement {
            let rules = plan.map_or(&[][..], |plan| &plan.replacement);
            other_files::instructions(edits, &slot.path, rules, &is_pending)?;
            // A pending package's text may keep the file, but never switches it on.
            if !rules.is_empty() || !edits.will_exist(&slot.path) {
                other_files::replacement_setting(edits, slot, !rules.is_empty())?;
            }
        }
        Ok(commands)
    }

    /// One hook for every event that a rule could sit on, whether or not one does, then the native
    /// hooks.
    fn hooks(&self, plan: &Plan, launcher: &Launcher) -> Result<Vec<(String, HookEntry)>> {
        let (Known { manifest, codec, .. }, scope) = (self.known, self.workspace.scope());
        let mut hooks = Vec::new();
        let mut seen = BTreeSet::new();
        let with_rules = manifest.events.iter().filter(|event| event.kind != Kind::Other);
        for event in with_rules.filter(|event| seen.insert(&event.name)) {
            // Often enough to be seen, without repeating it after every call as well.
            let tells = event.capabilities.notice
                && matches!(event.kind, Kind::SessionStart | Kind::PromptSubmitted | Kind::ToolPre);
            let notice = tells
                .then(|| codec.encode(&event.name, "", &Verdict::notice(MISSING_BINARY), None))
                .transpose()?;
            let notice = notice.as_ref().map(|(reply, _)| reply.stdout.as_str());
            let command = launcher.command(&manifest.id, &scope, &event.name, None, notice);
            hooks.push(self.spell(&event.name, None, command)?);
        }
        for hook in &plan.native_hooks {
            let event = &hook.mapping.event;
            let command = launcher.command(&manifest.id, &scope, event, Some(&hook.name()), None);
            hooks.push(self.spell(event, hook.mapping.matcher.as_deref(), command)?);
        }
        Ok(hooks)
    }

    pub(super) fn spell(
        &self,
        native: &str,
        matcher: Option<&str>,
        command: String,
    ) -> Result<(String, HookEntry)> {
        let hook = Hook { native, matcher, command: &command, timeout_seconds: TIMEOUT_SECONDS };
        let entry = self.known.codec.spell(&hook)?;
        Ok((command, entry))
    }

    /// `name` is `package/id`.
    fn is_pending(&self, name: &str) -> bool {
        name.split_once('/')
            .is_some_and(|(package, _)| self.pending.iter().any(|pending| pending == package))
    }

    fn is_ours(&self, wired: &Wired) -> bool {
        // A project's files hold one project, even if its id has changed.
        let in_scope = (wired.scope == Scope::User) == self.workspace.project.is_none();
        let is_teammates = match &wired.native_hook {
            Some(name) => self.is_pending(name),
            None => self.is_shared && self.plan.is_none() && !wired.fails_closed,
        };
        in_scope && wired.harness == self.known.manifest.id && !is_teammates
    }
}

fn launcher_for(
    workspace: &Workspace,
    file: &HookFile,
    was_plain: bool,
    notes: &mut Vec<Diagnostic>,
) -> Result<Launcher> {
    let launcher = Launcher::for_home(&workspace.home)?;
    // If the shared plain command works through another copy of style, a different one would run too.
    if was_plain && !file.shared && Launcher::plain_reaches(&workspace.home) {
        return Ok(Launcher::Plain);
    }
    if matches!(launcher, Launcher::Plain) || !file.shared || workspace.project.is_none() {
        return Ok(launcher);
    }
    let path = file.path.display();
    let remedy = "put this binary on PATH as `style`, use the default home, and run `style sync`";
    if was_plain {
        let message = format!(
            "{path} keeps its plain `style` command, which here does not reach this binary and home"
        );
        notes.push(Diagnostic::warning("plain-command-kept", message).help(remedy));
        return Ok(Launcher::Plain);
    }
    let message = format!("{path} holds paths of this machine, so do not commit it");
    notes.push(
        Diagnostic::warning("absolute-command", message).help(format!("to share it, {remedy}")),
    );
    Ok(launcher)
}
