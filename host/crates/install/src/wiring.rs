//! The edits that make one harness call us, or stop calling us.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use style_engine::harness::{HookEntry, HookFile, Layout};
use style_engine::{Kind, Verdict};
use style_package::plan::{Plan, Standing};
use style_store::{HookScope, Scope};
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{HookSpec, LoadedCodec};

use super::command_line::{Call, WiredCommand};
use super::edit::Edits;
use super::launcher::Launcher;
use super::neighbours::Neighbours;
use super::{Workspace, compile, hook_file, other_files};

/// A harness lets a call through when its hook times out, so we keep the time ourselves.
const TIMEOUT_SECONDS: u32 = 3600;
/// Part of the wired command, so it must never change.
const MISSING_BINARY: &str =
    "style is not installed or could not run, so its rules are not enforced.";

/// The edits for one harness.
pub(crate) struct Wiring<'a> {
    pub workspace: &'a Workspace,
    pub known: &'a LoadedCodec,
    /// With none, our entries are taken out.
    pub plan: Option<&'a Plan>,
    /// The project's packages that this user has not approved. What the shared files hold of them
    /// is their teammates', and stays.
    pub pending: &'a [String],
    /// Whether the project's rule hooks serve a teammate, even with nothing in them for this user.
    pub is_shared: bool,
    pub fails_closed: bool,
    pub neighbours: &'a Neighbours,
    /// Whether the user has asked for trust, so that an entry may change without losing it.
    pub renews_trust: bool,
}

impl Wiring<'_> {
    /// Returns the commands that the harness will have.
    pub(crate) fn edit(
        &self,
        layout: &Layout,
        edits: &mut Edits,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>> {
        let Self { workspace, plan, .. } = *self;
        let id = &self.known.manifest.id;
        let mut commands = Vec::new();
        // Of all its files: a command is run once only if it is the same in each.
        let mut found = Vec::new();
        let mut was_plain = false;
        for file in &layout.hook_files {
            let is_ours = |wired: &WiredCommand| self.is_ours(wired, &file.path, layout);
            edits.change(&file.path, true, |before, footprint| {
                let mut entries = Vec::new();
                if let Some(plan) = plan {
                    found.extend(found_in(before, &is_ours));
                    was_plain |= file.shared && found.iter().any(|wired| wired.is_plain);
                    let launcher = launcher_for(workspace, file, was_plain, notes)?
                        .or_as_in(&found, self.keeps_trust());
                    let mut hooks = self.hooks(plan, &launcher, &found)?;
                    if self.fail_closed_file(layout) == Some(file) {
                        hooks.extend(self.fail_closed_entry(&launcher, file, None)?);
                    }
                    for (command, entry) in hooks {
                        commands.push(command);
                        entries.push(entry);
                    }
                }
                hook_file::reconcile(before, file, &entries, &is_ours, footprint)
            })?;
            let is_needed = self.is_shared || self.neighbours.exclude(id, &file.path);
            if !file.shared && (plan.is_some() || !is_needed) {
                other_files::git_exclude(edits, &file.path, plan.is_some())?;
            }
        }
        let is_pending = |name: &str| self.is_pending(name);
        if let Some(path) = &layout.instructions {
            let rules = self.standing_in(path, |plan| &plan.instructions);
            other_files::instructions(edits, path, &rules, &is_pending)?;
        }
        if let Some(slot) = &layout.replacement {
            let rules = self.standing_in(&slot.path, |plan| &plan.replacement);
            other_files::instructions(edits, &slot.path, &rules, &is_pending)?;
            // A pending package's text may keep the file, but never switches it on.
            if !rules.is_empty() || !edits.will_exist(&slot.path) {
                other_files::replacement_setting(edits, slot, !rules.is_empty())?;
            }
        }
        Ok(commands)
    }

    /// With those of every checkout that shares the file through a link, in the same order for all.
    fn standing_in(&self, file: &Path, part: fn(&Plan) -> &Vec<Standing>) -> Vec<Standing> {
        let (manifest, registry) = (&self.known.manifest, &self.workspace.registry);
        let copy = |plan: &Plan| {
            Vec::from_iter(
                part(plan)
                    .iter()
                    .map(|one| Standing { name: one.name.clone(), text: one.text.clone() }),
            )
        };
        let mut by_root =
            BTreeMap::from([(self.workspace.root(), self.plan.map(copy).unwrap_or_default())]);
        for other in self.neighbours.sharing(&manifest.id, file) {
            let packages = other.lock.packages.iter().map(|one| compile::approved(one, registry));
            if let Ok(packages) = packages.collect::<Result<Vec<_>, _>>() {
                let plan = compile::plan_of(&other.lock, &packages, manifest, registry);
                by_root.insert(Some(other.root()), copy(&plan));
            }
        }
        let mut all = Vec::new();
        for rule in by_root.into_values().flatten() {
            if !all.contains(&rule) {
                all.push(rule);
            }
        }
        all
    }

    /// The rules' hooks, then the native hooks.
    fn hooks(
        &self,
        plan: &Plan,
        launcher: &Launcher,
        found: &[WiredCommand],
    ) -> Result<Vec<(String, HookEntry)>> {
        let (harness, scope) = (&self.known.manifest.id, &HookScope::One(self.workspace.scope()));
        let mut hooks = self.rule_hooks(launcher, scope, found)?;
        for hook in &plan.native_hooks {
            let event = &hook.mapping.event;
            let command = Call { launcher, harness, scope, event }.for_native_hook(&hook.name());
            hooks.push(self.spell(event, hook.mapping.matcher.as_deref(), command)?);
        }
        Ok(hooks)
    }

    /// One hook for every event that a rule could sit on, whether or not one does.
    pub(super) fn rule_hooks(
        &self,
        launcher: &Launcher,
        scope: &HookScope,
        found: &[WiredCommand],
    ) -> Result<Vec<(String, HookEntry)>> {
        let LoadedCodec { manifest, codec, .. } = self.known;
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
            let call = Call { launcher, harness: &manifest.id, scope, event: &event.name };
            let mut command = call.for_rules(notice, false);
            // A harness may have tied its trust to the line that it has, or a teammate's has.
            let stays = !self.renews_trust && found.iter().any(|wired| wired.command == command);
            if manifest.hook_shell.is_some() && event.capabilities.deny && !stays {
                command = call.for_rules(notice, true);
            }
            hooks.push(self.spell(&event.name, None, command)?);
        }
        Ok(hooks)
    }

    /// Whether a change to an entry would make the harness skip it.
    pub(super) fn keeps_trust(&self) -> bool {
        let runs = self.known.codec.access().into_iter().flat_map(|access| &access.runs);
        !self.renews_trust && runs.into_iter().any(|run| run.is_for("trust"))
    }

    pub(super) fn spell(
        &self,
        native: &str,
        matcher: Option<&str>,
        command: String,
    ) -> Result<(String, HookEntry)> {
        let hook =
            HookSpec { native, matcher, command: &command, timeout_seconds: TIMEOUT_SECONDS };
        let entry = self.known.codec.hook_entry(&hook)?;
        Ok((command, entry))
    }

    /// `name` is `package/id`.
    fn is_pending(&self, name: &str) -> bool {
        name.split_once('/')
            .is_some_and(|(package, _)| self.pending.iter().any(|pending| pending == package))
    }

    fn is_ours(&self, wired: &WiredCommand, file: &Path, layout: &Layout) -> bool {
        if wired.harness != self.known.manifest.id {
            return false;
        }
        match (&wired.scope, self.workspace.root()) {
            (HookScope::One(Scope::User), None) => true,
            (HookScope::Projects, None) => self.is_unused_entry_for_projects(wired, layout),
            (HookScope::One(scope @ Scope::Project(_)), Some(root)) => {
                !self.is_teammates(wired) && !self.is_neighbours(wired, scope, file, root)
            }
            _ => false,
        }
    }

    fn is_teammates(&self, wired: &WiredCommand) -> bool {
        match &wired.native_hook {
            Some(name) => self.is_pending(name),
            None => self.is_shared && self.plan.is_none() && !wired.fails_closed,
        }
    }

    /// A project's files hold one project, even if its id has changed, unless a link shares them.
    fn is_neighbours(&self, wired: &WiredCommand, scope: &Scope, file: &Path, root: &Path) -> bool {
        let sharing = self.neighbours.sharing(&self.known.manifest.id, file);
        let is_shared = sharing.iter().any(|other| other.place.scope == *scope);
        if *scope != self.workspace.scope() {
            let is_former = self.neighbours.replaced.iter().any(|one| one.place.scope == *scope);
            return is_shared || !(is_former || real_path(file).starts_with(root));
        }
        let is_wanted = self.plan.is_some_and(|plan| match &wired.native_hook {
            Some(name) => plan.native_hooks.iter().any(|hook| hook.name() == *name),
            None => self.fails_closed || !wired.fails_closed,
        });
        is_shared && !is_wanted
    }
}

pub(super) fn found_in(
    text: Option<&str>,
    is_ours: &dyn Fn(&WiredCommand) -> bool,
) -> Vec<WiredCommand> {
    hook_file::wired_commands(text.unwrap_or_default()).into_iter().filter(is_ours).collect()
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
        notes.push(Diagnostic::warning(Code::PlainCommandKept, message).help(remedy));
        return Ok(Launcher::Plain);
    }
    let message = format!("{path} holds paths of this machine, so do not commit it");
    notes.push(
        Diagnostic::warning(Code::AbsoluteCommand, message).help(format!("to share it, {remedy}")),
    );
    Ok(launcher)
}
