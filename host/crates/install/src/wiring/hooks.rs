//! The entries that a hook file should have: for the rules, for native hooks, and for
//! `--fail-closed`.

use std::collections::BTreeSet;

use style_engine::harness::{HookEntry, HookFile, NativeEvent};
use style_engine::{Decision, Kind, Verdict};
use style_package::plan::Plan;
use style_store::{HookScope, Scope};
use style_wasm::{CodecError, HookSpec};

use super::Wiring;
use super::command_line::{HookCall, Notice, former_project_test, project_test};
use super::launcher::Launcher;
use crate::files::hook_file::command_in;
use crate::wired_command::WiredCommand;

/// A harness lets a call through when its hook times out, so we keep the time ourselves.
const TIMEOUT_SECONDS: u32 = 3600;
/// Part of the wired command, so it must never change.
const MISSING_BINARY: &str =
    "style is not installed or could not run, so its rules are not enforced.";
/// For a line that is committed, whose reader may never have heard of style.
const HOW_TO_GET: &str = "This project has rules for coding agents. They are not enforced, as style is \
    not installed or could not run. To get it, install the style-cli package that your team uses (a \
    wheel, an npm package or a .tar.gz), or build it with cargo install. Then run: style sync";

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
            let call = self.call(launcher, scope, event)?;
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
        let mut hooks = Vec::new();
        let mut seen = BTreeSet::new();
        for event in &self.harness.manifest.events {
            if event.kind == Kind::Other || !seen.insert(&event.name) {
                continue;
            }
            let mut lines = self.lines_for(event, &self.call(launcher, scope, &event.name)?)?;
            // A harness may have tied its trust to the line that it has, or a teammate's has.
            let wired =
                lines.iter().position(|line| found.iter().any(|wired| wired.command == *line));
            let chosen = wired.filter(|_| !self.renews_trust).unwrap_or(0);
            hooks.push(self.hook(&event.name, None, lines.swap_remove(chosen))?);
        }
        Ok(hooks)
    }

    /// Each line that will do for the event, the best first.
    fn lines_for(&self, event: &NativeEvent, call: &HookCall) -> Result<Vec<String>, CodecError> {
        let mut exit_codes = vec![self.exit_codes_at(event)?];
        if self.harness.manifest.hook_shell.is_some() && event.capabilities.deny {
            exit_codes.insert(0, &exit_codes[0] | &BTreeSet::from([2]));
        }
        let mut lines = Vec::new();
        for notice in self.notices_for(event, call)? {
            lines.extend(exit_codes.iter().map(|codes| call.line_for_rules(&notice, codes)));
        }
        Ok(lines)
    }

    /// The best first. Whoever has installed style is told often that it is gone, though not after
    /// each call as well. A teammate who has yet to get it is not told on calls at all.
    fn notices_for(&self, event: &NativeEvent, call: &HookCall) -> Result<Vec<Notice>, CodecError> {
        let is_told =
            matches!(event.kind, Kind::SessionStart | Kind::PromptSubmitted | Kind::ToolPre);
        if !is_told || !event.capabilities.notice {
            return Ok(vec![Notice::Never]);
        }
        let reply = |text| {
            let encoded = self.harness.codec.encode(&event.name, "", &Verdict::notice(text), None);
            encoded.map(|(reply, _)| reply.stdout)
        };
        let mut notices = vec![Notice::Always(reply(MISSING_BINARY)?)];
        if matches!(
            (call.launcher, call.scope),
            (Launcher::Plain, HookScope::One(Scope::Project(_)))
        ) {
            let for_teammates = match event.kind {
                Kind::ToolPre => Notice::IfInstalled(reply(MISSING_BINARY)?),
                _ => Notice::Always(reply(HOW_TO_GET)?),
            };
            notices.insert(0, for_teammates);
        }
        Ok(notices)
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
        let call = self.call(launcher, &scope, &event.name)?;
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

    /// Those, other than 0, with which the codec answers this event.
    fn exit_codes_at(&self, event: &NativeEvent) -> Result<BTreeSet<u8>, CodecError> {
        let (can, text) = (event.capabilities, Some("text".to_owned()));
        let deciding = |decision| Verdict { decision, reason: text.clone(), ..Verdict::PASS };
        let mut codes = BTreeSet::new();
        for (is_possible, verdict) in [
            (can.deny, deciding(Decision::Deny)),
            (can.ask, deciding(Decision::Ask)),
            (can.allow, deciding(Decision::Allow)),
            (can.context, Verdict { context: text.clone(), ..Verdict::PASS }),
            (can.notice, Verdict::notice("text")),
        ] {
            if is_possible {
                codes.insert(
                    self.harness.codec.encode(&event.name, "", &verdict, None)?.0.exit_code,
                );
            }
        }
        codes.remove(&0);
        Ok(codes)
    }

    /// It is marked as wrapped if it could not be told from a line of the user's otherwise.
    fn call<'a>(
        &'a self,
        launcher: &'a Launcher,
        scope: &'a HookScope,
        event: &'a str,
    ) -> Result<HookCall<'a>, CodecError> {
        let call =
            HookCall { launcher, harness: self.harness_id(), scope, event, is_wrapped: false };
        let entry =
            self.spell(event, None, &call.line_for_rules(&Notice::Never, &BTreeSet::new()))?;
        Ok(HookCall { is_wrapped: command_in(&entry.json).is_none(), ..call })
    }

    fn hook(
        &self,
        event: &str,
        matcher: Option<&str>,
        command: String,
    ) -> Result<Hook, CodecError> {
        let entry = self.spell(event, matcher, &command)?;
        if command_in(&entry.json).is_none() {
            return Err(CodecError::CommandHidden { id: self.harness_id().into() });
        }
        Ok((command, entry))
    }

    fn spell(
        &self,
        native: &str,
        matcher: Option<&str>,
        command: &str,
    ) -> Result<HookEntry, CodecError> {
        let spec = HookSpec { native, matcher, command, timeout_seconds: TIMEOUT_SECONDS };
        self.harness.codec.hook_entry(&spec)
    }
}
