//! The edits that make one harness call us, or stop calling us.

mod command_line;
mod hooks;
mod launcher;
mod ownership;
mod user_file;

use std::collections::BTreeMap;
use std::path::Path;

use launcher::Launcher;
use style_engine::harness::{HookFile, Layout};
use style_package::plan::{Plan, Standing};
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::LoadedCodec;

use crate::approved;
use crate::error::InstallError;
use crate::files::edits::Edits;
use crate::files::{hook_file, instructions, shim, single_lines};
use crate::other_checkouts::OtherCheckouts;
use crate::wired_command::WiredCommand;
use crate::workspace::Workspace;

/// What one harness is to be wired for.
pub(crate) struct Wiring<'a> {
    pub workspace: &'a Workspace,
    pub harness: &'a LoadedCodec,
    /// With none, our entries are taken out.
    pub plan: Option<&'a Plan>,
    /// The project's packages that this user has not approved. What the shared files hold of them
    /// is their teammates', and stays.
    pub unapproved_packages: &'a [String],
    /// Whether the project's rule hooks serve a teammate, even with nothing in them for this user.
    pub serves_teammates: bool,
    pub fails_closed: bool,
    pub other_checkouts: &'a OtherCheckouts,
    /// Whether the user has asked for trust, so that an entry may change without losing it.
    pub renews_trust: bool,
}

/// Our commands in the files of a layout that have been read so far. A harness runs a command that
/// is in several files only once, but only if it is the same in each.
#[derive(Default)]
struct FoundCommands {
    commands: Vec<WiredCommand>,
    /// Whether the command that teammates get is the plain one.
    shared_is_plain: bool,
}

impl Wiring<'_> {
    /// Edits the files of this scope. Returns the commands that the harness will have there.
    pub(crate) fn edit(
        &self,
        layout: &Layout,
        edits: &mut Edits,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>, InstallError> {
        let mut commands = Vec::new();
        let mut found = FoundCommands::default();
        for file in &layout.hook_files {
            commands.extend(self.edit_hook_file(file, layout, &mut found, edits, warnings)?);
            self.edit_git_exclude(file, edits)?;
        }
        self.finish_hook_files(layout, edits)?;
        self.edit_instructions(layout, edits)?;
        Ok(commands)
    }

    fn finish_hook_files(&self, layout: &Layout, edits: &mut Edits) -> Result<(), InstallError> {
        // There is no telling what else a stranger's codec has put in an entry.
        for file in layout.hook_files.iter().filter(|_| self.harness.source.is_added()) {
            edits.require_showing(&file.path);
        }
        shim::edit(edits, layout, self.harness.manifest.shim.as_deref())
    }

    fn harness_id(&self) -> &str {
        &self.harness.manifest.id
    }

    fn edit_hook_file(
        &self,
        file: &HookFile,
        layout: &Layout,
        found: &mut FoundCommands,
        edits: &mut Edits,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<String>, InstallError> {
        let Some(mut open) = edits.open(&file.path)? else {
            return Ok(Vec::new());
        };
        let before = open.text.as_deref();
        let is_ours = |wired: &WiredCommand| self.is_ours(wired, &file.path, layout);
        let mut hooks = Vec::new();
        if let Some(plan) = self.plan {
            found.commands.extend(hook_file::our_commands(before, &is_ours));
            found.shared_is_plain |=
                file.shared && found.commands.iter().any(|wired| wired.is_plain);
            let launcher = self
                .launcher_for(file, found.shared_is_plain, warnings)?
                .preferring_wired(&found.commands, self.must_keep_trust());
            hooks = self.hooks_of(plan, &launcher, &found.commands)?;
            if self.fail_closed_file(layout) == Some(file) {
                hooks.extend(self.fail_closed_hook(&launcher, file, None)?);
            }
        }
        let (commands, entries): (Vec<_>, Vec<_>) = hooks.into_iter().unzip();
        let after = hook_file::reconcile(before, file, &entries, &is_ours, &mut open.undo)?;
        edits.close(open, after);
        Ok(commands)
    }

    /// Which of this scope's own files takes the entry of `--fail-closed`.
    ///
    /// The entry must never reach a teammate, whom it would lock out. So it goes in a file that is
    /// not committed; if a harness has none in a project, in the user's own file.
    pub(crate) fn fail_closed_file<'a>(&self, layout: &'a Layout) -> Option<&'a HookFile> {
        layout.hook_files.iter().find(|file| self.workspace.project.is_none() || !file.shared)
    }

    fn launcher_for(
        &self,
        file: &HookFile,
        shared_is_plain: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Launcher, InstallError> {
        let Workspace { home, project, .. } = self.workspace;
        let launcher = Launcher::for_home(home)?;
        // If the shared command works through another copy of style, a different one would run too.
        if shared_is_plain && !file.shared && Launcher::plain_reaches(home) {
            return Ok(Launcher::Plain);
        }
        if matches!(launcher, Launcher::Plain) || !file.shared || project.is_none() {
            return Ok(launcher);
        }
        let path = file.path.display();
        let fix = "put this binary on PATH as `style`, use the default home, and run `style sync`";
        if shared_is_plain {
            let message = format!(
                "{path} keeps its plain `style` command, which here does not reach this binary and home"
            );
            warnings.push(Diagnostic::warning(Code::PlainCommandKept, message).help(fix));
            return Ok(Launcher::Plain);
        }
        let message = "the project's hook files hold paths of this machine, so do not commit them";
        let warning = Diagnostic::warning(Code::AbsoluteCommand, message);
        warnings.push(warning.help(format!("to share them, {fix}")));
        Ok(launcher)
    }

    /// Keeps a hook file that is not to be shared out of git, for as long as anyone needs it.
    fn edit_git_exclude(&self, file: &HookFile, edits: &mut Edits) -> Result<(), InstallError> {
        if file.shared {
            return Ok(());
        }
        if self.plan.is_some() {
            return single_lines::set_git_exclude(edits, &file.path, true);
        }
        if self.serves_teammates
            || self.other_checkouts.need_git_exclude(self.harness_id(), &file.path)
        {
            return Ok(());
        }
        single_lines::set_git_exclude(edits, &file.path, false)
    }

    fn edit_instructions(&self, layout: &Layout, edits: &mut Edits) -> Result<(), InstallError> {
        if let Some(path) = &layout.instructions {
            let rules = self.standing_rules_in(path, |plan| &plan.instructions);
            instructions::edit(edits, path, &rules, self.unapproved_packages)?;
        }
        let Some(slot) = &layout.replacement else { return Ok(()) };
        let rules = self.standing_rules_in(&slot.path, |plan| &plan.replacement);
        instructions::edit(edits, &slot.path, &rules, self.unapproved_packages)?;
        // An unapproved package's text may keep the file, but never switches it on.
        if !rules.is_empty() {
            single_lines::add_replacement_setting(edits, slot)?;
        } else if !edits.will_exist(&slot.path) {
            single_lines::remove_replacement_setting(edits, slot)?;
        }
        Ok(())
    }

    /// With those of every checkout that shares the file through a link, in the same order for all.
    fn standing_rules_in(&self, file: &Path, part: fn(&Plan) -> &Vec<Standing>) -> Vec<Standing> {
        let (manifest, registry) = (&self.harness.manifest, &self.workspace.registry);
        let mut other_plans = Vec::new();
        for other in self.other_checkouts.sharing(&manifest.id, file) {
            if let Ok(packages) = approved::load_all(&other.lock, registry) {
                let plan = approved::plan(&other.lock, &packages, manifest, registry);
                other_plans.push((other.root(), plan));
            }
        }
        let mut plans_by_root = BTreeMap::from([(self.workspace.root(), self.plan)]);
        for (root, plan) in &other_plans {
            plans_by_root.insert(Some(root), Some(plan));
        }
        let mut rules = Vec::new();
        for rule in plans_by_root.into_values().flatten().flat_map(part) {
            if !rules.contains(rule) {
                rules.push(Standing { name: rule.name.clone(), text: rule.text.clone() });
            }
        }
        rules
    }
}
