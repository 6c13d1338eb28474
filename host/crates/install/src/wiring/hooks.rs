//! The entries that a hook file should have: for the rules, for native hooks, and for
//! `--fail-closed`.

use std::collections::BTreeSet;

use style_engine::harness::{HookEntry, HookFile};
use style_engine::{Kind, Verdict};
use style_package::plan::Plan;
use style_store::{HookScope, Scope};
use style_wasm::{CodecError, HookSpec, LoadedCodec};

use super::Wiring;
use super::command_line::{HookCall, former_project_test, project_test};
use super::launcher::Launcher;
use crate::wired_command::WiredCommand;

/// A harness lets a call through when its hook times out, so we keep the time ourselves.
const TIMEOUT_SECONDS: u32 = 3600;
/// Part of the wired command, so it must never change.
const MISSING_BINARY: &str =
    "style is not installed or could not run, so its rules are not enforced.";

/// A shell command, and the entry that has the harness run it.
pub(super) type Hook = (String, HookEntry);

impl Wiring<'_> {
    /// The rules' hooks, then the native hooks.
    pub(super) fn hooks_of(
        &self,
        plan: &Plan,
        launcher: &Launcher,
        found: &[WiredCommand],
    ) -> Result<Vec<Hook>, CodecError> {
        let scope = &HookScope::One(self.workspace.scope());
        let mut hooks = self.rule_hooks(launcher, scope, found)?;
        for native in &plan.native_hooks {
            let event = &native.mapping.event;
            let call = HookCall { launcher, harness: self.harness_id(), scope, event };
            let command = call.line_for_native_hook(&native.name());
            hooks.push(self.hook(event, native.mapping.matcher.as_deref(), command)?);
        }
        Ok(hooks)
    }

    /// One hook for every event that a rule could apply to, whether or not one does.
    pub(super) fn rule_hooks(
        &self,
        launcher: &Launcher,
        scope: &HookScope,
        found: &[WiredCommand],
    ) -> Result<Vec<Hook>, CodecError> {
        let LoadedCodec { manifest, codec, .. } = self.harness;
        let mut hooks = Vec::new();
        let mut seen = BTreeSet::new();
        for event in &manifest.events {
            if event.kind == Kind::Other || !seen.insert(&event.name) {
                continue;
            }
            // Often enough to be seen, without repeating it after every call as well.
            let mut notice = None;
            if event.capabilities.notice
                && matches!(event.kind, Kind::SessionStart | Kind::PromptSubmitted | Kind::ToolPre)
            {
                let verdict = Verdict::notice(MISSING_BINARY);
                let (reply, _) = codec.encode(&event.name, "", &verdict, None)?;
                notice = Some(reply.stdout);
            }
            let call = HookCall { launcher, harness: &manifest.id, scope, event: &event.name };
            let mut command = call.line_for_rules(notice.as_deref(), false);
            // A harness may have tied its trust to the line that it has, or a teammate's has.
            let stays = !self.renews_trust && found.iter().any(|wired| wired.command == command);
            if manifest.hook_shell.is_some() && event.capabilities.deny && !stays {
                command = call.line_for_rules(notice.as_deref(), true);
            }
            hooks.push(self.hook(&event.name, None, command)?);
        }
        Ok(hooks)
    }

    /// The extra entry that refuses tool calls while the hook cannot answer, if it is wanted.
    ///
    /// For a project's entry in the user's own file, `found_in_user_file` is what the project has
    /// there now. Such an entry first looks whether it runs in the project.
    pub(super) fn fail_closed_hook(
        &self,
        launcher: &Launcher,
        file: &HookFile,
        found_in_user_file: Option<&[WiredCommand]>,
    ) -> Result<Option<Hook>, CodecError> {
        let manifest = &self.harness.manifest;
        let Some(event) = manifest.event_of(Kind::ToolPre) else { return Ok(None) };
        if !self.fails_closed || self.plan.is_none() || !event.capabilities.deny {
            return Ok(None);
        }
        let scope = HookScope::One(self.workspace.scope());
        let call = HookCall { launcher, harness: &manifest.id, scope: &scope, event: &event.name };
        let mut command = call.line_for_fail_closed(&file.path);
        if let (Some(found), HookScope::One(Scope::Project(id))) = (found_in_user_file, &scope) {
            let former = former_project_test(id) + &command;
            let is_trusted =
                self.must_keep_trust() && found.iter().any(|wired| wired.command == former);
            command = if is_trusted { former } else { project_test(id) + &command };
        }
        self.hook(&event.name, None, command).map(Some)
    }

    /// Whether a change to an entry would make the harness skip it.
    pub(super) fn must_keep_trust(&self) -> bool {
        let Ok(access) = self.harness.codec.access() else { return false };
        !self.renews_trust && access.runs.iter().any(|run| run.is_for("trust"))
    }

    fn hook(
        &self,
        event: &str,
        matcher: Option<&str>,
        command: String,
    ) -> Result<Hook, CodecError> {
        let spec = HookSpec {
            native: event,
            matcher,
            command: &command,
            timeout_seconds: TIMEOUT_SECONDS,
        };
        let entry = self.harness.codec.hook_entry(&spec)?;
        Ok((command, entry))
    }
}
