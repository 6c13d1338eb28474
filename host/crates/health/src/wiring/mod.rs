//! Compares what a harness's files hold with what `style sync` would write there.

mod hook_file;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use hook_file::{ComparedHookFile, SYNC, can_start};
use style_engine::harness::Layout;
use style_install::{ActiveRules, Change, FileEdit, WiredCommand, Workspace, wired_commands};
use style_store::{HookScope, Installation};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list};
use style_wasm::{CodecError, LoadedCodec};

use crate::check::Check;

/// One harness's files in one scope.
pub(crate) struct FoundWiring {
    /// Those that should have hooks of ours.
    hook_files: Vec<ComparedHookFile>,
    /// The files of standing instructions that are not as they should be.
    stale_instructions: BTreeSet<PathBuf>,
    /// The shims that are missing, or not the codec's.
    stale_shims: BTreeSet<PathBuf>,
}

impl FoundWiring {
    /// `repair` is the change that would bring every file in line with the approved packages.
    pub(crate) fn read(
        workspace: &Workspace,
        active: &ActiveRules,
        harness: &LoadedCodec,
        repair: &Change,
    ) -> Result<Self, CodecError> {
        let (id, Installation { lock, record, .. }) = (&harness.manifest.id, &active.installation);
        let mut layouts = vec![workspace.layout(harness)?];
        layouts.extend(lock.profiles.get(id).into_iter().flatten().cloned());
        // A project has entries in the user's own file too.
        let user_layout = workspace.user_layout(harness)?;
        let files = layouts.iter().chain([&user_layout]).flat_map(|layout| &layout.hook_files);
        let files: BTreeMap<&Path, bool> = files.map(|file| (&*file.path, file.shared)).collect();

        let mut hook_files = Vec::new();
        for (path, is_shared) in files {
            let found = our_commands(fs::read_to_string(path).ok().as_deref(), id, workspace);
            let edit = edit_of(path, repair);
            let wanted = match edit {
                Some(edit) => our_commands(edit.after.as_deref(), id, workspace),
                None => found.clone(),
            };
            if wanted.is_empty() {
                continue;
            }
            let is_in_checkout = workspace.root().is_some_and(|root| path.starts_with(root));
            hook_files.push(ComparedHookFile {
                path: path.into(),
                found,
                wanted,
                differs: edit.is_some(),
                is_in_new_checkout: is_in_checkout && !record.is_synced,
                is_shared,
            });
        }

        let mut stale_instructions = BTreeSet::new();
        // A commit brings its own instructions, and the hook says what that file lacks.
        if active.current() == *lock {
            let of_scope = if workspace.project.is_some() { &layouts[..1] } else { &layouts };
            stale_instructions.extend(of_scope.iter().flat_map(instruction_files));
            stale_instructions.retain(|path| edit_of(path, repair).is_some());
        }
        let shims = layouts.iter().chain([&user_layout]).filter_map(|layout| layout.shim.clone());
        let stale_shims = shims.filter(|path| edit_of(path, repair).is_some()).collect();
        Ok(Self { hook_files, stale_instructions, stale_shims })
    }

    fn found(&self) -> impl Iterator<Item = &WiredCommand> {
        self.hook_files.iter().flat_map(|file| &file.found)
    }

    /// Each of our commands that is wired now, once.
    pub(crate) fn commands(&self) -> Vec<String> {
        let commands: BTreeSet<_> = self.found().map(|wired| wired.command.clone()).collect();
        commands.into_iter().collect()
    }

    /// Whether something is lost where the harness loads no project hooks.
    pub(crate) fn has_gaps(&self) -> bool {
        let has_entry_for_projects = self.found().any(|wired| wired.scope == HookScope::Projects);
        !has_entry_for_projects || self.found().any(|wired| wired.native_hook.is_some())
    }

    /// The wired commands that we would write ourselves. Any other could be a stranger's, from a
    /// pull, and is never run.
    pub(crate) fn safe_to_run(&self, ours: &[String]) -> Vec<&WiredCommand> {
        self.found().filter(|wired| wired.runs_rules() && ours.contains(&wired.command)).collect()
    }

    /// Whether the programs that the hooks start are there.
    pub(crate) fn check_binary(&self) -> Check {
        let programs: BTreeSet<&str> = self.found().map(|wired| wired.program.as_str()).collect();
        let mut findings = Vec::new();
        for program in programs.iter().filter(|program| !can_start(program)) {
            let (state, fix) = if program.contains('/') {
                ("no longer there", SYNC)
            } else if self.sync_would_keep(program) {
                ("not on PATH", "put this binary on PATH as `style`")
            } else {
                ("not on PATH", SYNC)
            };
            let message = format!("the hooks run the binary `{program}`, which is {state}");
            findings.push(Diagnostic::error(Code::BinaryMissing, message).help(fix));
        }
        let detail = if programs.is_empty() { "none is wired" } else { &list(&programs) };
        Check::new("binary", detail, findings)
    }

    fn sync_would_keep(&self, program: &str) -> bool {
        self.hook_files.iter().flat_map(|file| &file.wanted).any(|wired| wired.program == program)
    }

    /// Whether every file has every entry, as we wrote it.
    pub(crate) fn check_entries(&self) -> Check {
        let mut findings = Vec::new();
        for file in &self.hook_files {
            if !self.entry_for_projects_stands_in_for(file) {
                findings.extend(file.finding());
            }
        }
        for path in &self.stale_instructions {
            let message =
                format!("{} does not give the approved standing instructions", path.display());
            findings.push(Diagnostic::error(Code::WiringAltered, message).help(SYNC));
        }
        // Where a hook file has nothing of ours, that is the finding.
        let wired = self.hook_files.iter().filter(|file| !file.found.is_empty());
        let folders = Vec::from_iter(wired.map(|file| file.path.parent()));
        for path in
            self.stale_shims.iter().filter(|path| path.exists() || folders.contains(&path.parent()))
        {
            let state =
                if path.exists() { "is not what this version writes" } else { "is missing" };
            let message = format!("{}, which starts the hooks, {state}", path.display());
            findings.push(Diagnostic::error(Code::WiringAltered, message).help(SYNC));
        }
        let hooks = counted(self.commands().len(), "hook");
        let files = counted(self.hook_files.len(), "file");
        Check::new("wiring", &format!("{hooks} in {files}"), findings)
    }

    fn entry_for_projects_stands_in_for(&self, file: &ComparedHookFile) -> bool {
        file.is_in_new_checkout
            && file.found.is_empty()
            && !self.has_gaps()
            && file.wanted.iter().all(WiredCommand::runs_rules)
    }
}

/// The commands in a hook file that serve this harness in this scope.
fn our_commands(text: Option<&str>, harness_id: &str, workspace: &Workspace) -> Vec<WiredCommand> {
    let mut commands = wired_commands(text.unwrap_or_default());
    commands.retain(|wired| wired.harness == harness_id);
    commands.retain(|wired| match &wired.scope {
        HookScope::One(scope) => *scope == workspace.scope(),
        HookScope::Projects => workspace.project.is_some() && wired.is_of(&workspace.home),
    });
    commands
}

fn edit_of<'a>(path: &Path, change: &'a Change) -> Option<&'a FileEdit> {
    change.edits().iter().find(|edit| edit.path == path)
}

fn instruction_files(layout: &Layout) -> impl Iterator<Item = PathBuf> {
    let replacement = layout.replacement.iter().flat_map(|slot| [&slot.path, &slot.config]);
    layout.instructions.iter().chain(replacement).cloned()
}
