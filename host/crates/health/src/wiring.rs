//! Compares what a harness's files hold with what `style sync` would write there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use style_engine::harness::Layout;
use style_install::{ActiveRules, Change, FileEdit, WiredCommand, Workspace, wired_commands};
use style_store::{HookScope, Installation, Scope};
use style_sys::disk::real_path;
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list};
use style_wasm::LoadedCodec;

use super::Check;

const SYNC: &str = "run `style sync`";

/// One harness's files in one scope.
pub(crate) struct Wiring {
    hook_files: Vec<HookFile>,
    /// The files of standing instructions that are not as they should be.
    stale: Vec<PathBuf>,
}

struct HookFile {
    path: PathBuf,
    found: Vec<WiredCommand>,
    wanted: Vec<WiredCommand>,
    /// Whether `style sync` would change it.
    differs: bool,
    /// Whether it lies in a checkout that has never been synced, and may only lack a commit.
    is_awaited: bool,
    is_shared: bool,
}

impl Wiring {
    pub(crate) fn read(
        workspace: &Workspace,
        in_force: &ActiveRules,
        known: &LoadedCodec,
        change: &Change,
    ) -> Result<Self> {
        let (id, Installation { lock, record, .. }) = (&known.manifest.id, &in_force.installation);
        let mut layouts = vec![known.codec.locate(&workspace.site(known))?];
        layouts.extend(lock.profiles.get(id).into_iter().flatten().cloned());
        let edit_of = |path: &Path| change.edits().iter().find(|edit| edit.path == path);
        let ours = |text: Option<&str>| {
            let mut all = wired_commands(text.unwrap_or_default());
            all.retain(|wired| match &wired.scope {
                _ if wired.harness != *id => false,
                HookScope::One(scope) => *scope == workspace.scope(),
                HookScope::Projects => workspace.project.is_some() && wired.is_of(&workspace.home),
            });
            all
        };
        // A project has entries in the user's own file too.
        let user = known.codec.locate(&workspace.home.site(&known.manifest.settings, None))?;
        let files = layouts.iter().chain([&user]).flat_map(|layout| &layout.hook_files);
        let files: BTreeMap<&Path, bool> = files.map(|file| (&*file.path, file.shared)).collect();
        let is_in_new_checkout = |path: &Path| {
            !record.is_synced && workspace.root().is_some_and(|root| path.starts_with(root))
        };
        let hook_files = files.into_iter().map(|(path, is_shared)| {
            let found = ours(fs::read_to_string(path).ok().as_deref());
            let wanted = edit_of(path).map(|FileEdit { after, .. }| ours(after.as_deref()));
            HookFile {
                path: path.into(),
                differs: wanted.is_some(),
                is_awaited: is_in_new_checkout(path),
                is_shared,
                wanted: wanted.unwrap_or(found.clone()),
                found,
            }
        });
        let own = if workspace.project.is_some() { &layouts[..1] } else { &layouts };
        // A commit brings its own instructions, and the hook says what that file lacks.
        let as_approved = own.iter().filter(|_| in_force.current() == *lock);
        let stale: BTreeSet<_> = as_approved.flat_map(instruction_files).collect();
        Ok(Self {
            hook_files: hook_files.filter(|file| !file.wanted.is_empty()).collect(),
            stale: stale.into_iter().filter(|path| edit_of(path).is_some()).collect(),
        })
    }

    /// The finding for a scope with no package, whose hooks may outlive its lock.
    pub(crate) fn without_rules(workspace: &Workspace) -> Diagnostic {
        let Workspace { home, registry, .. } = workspace;
        let is_ours = |wired: &WiredCommand| match &wired.scope {
            HookScope::One(scope) => {
                (*scope == Scope::User) == workspace.project.is_none() && wired.is_of(home)
            }
            HookScope::Projects => false,
        };
        let layouts =
            registry.all().filter_map(|known| known.codec.locate(&workspace.site(known)).ok());
        let wired = layouts.flat_map(|layout| layout.hook_files).find(|file| {
            wired_commands(&fs::read_to_string(&file.path).unwrap_or_default()).iter().any(is_ours)
        });
        match wired {
            Some(file) => Diagnostic::error(
                Code::WiringOrphaned,
                format!("{} calls style, but no rules are installed for it", file.path.display()),
            )
            .help(
                "install your packages again, or take the hooks out with `style uninstall --all`",
            ),
            None => {
                Diagnostic::warning(Code::NothingInstalled, "no package is installed in this scope")
                    .help("try `style install builtin:git-safety`")
            }
        }
    }

    fn found(&self) -> impl Iterator<Item = &WiredCommand> {
        self.hook_files.iter().flat_map(|file| &file.found)
    }

    pub(crate) fn commands(&self) -> Vec<String> {
        let commands: BTreeSet<_> = self.found().map(|wired| wired.command.clone()).collect();
        commands.into_iter().collect()
    }

    fn has_entry_for_projects(&self) -> bool {
        self.found().any(|wired| wired.scope == HookScope::Projects)
    }

    /// Whether something is lost where the harness loads no project hooks.
    pub(crate) fn has_gaps(&self) -> bool {
        !self.has_entry_for_projects() || self.found().any(|wired| wired.native_hook.is_some())
    }

    /// The wired commands that we would write ourselves. Any other could be a stranger's, from a
    /// pull, and is never run.
    pub(crate) fn vouched(&self, own: &[String]) -> impl Iterator<Item = &WiredCommand> {
        self.found().filter(move |wired| wired.runs_rules() && own.contains(&wired.command))
    }

    /// Whether the programs that the hooks start are there.
    pub(crate) fn binary(&self) -> Check {
        let programs: BTreeSet<&str> = self.found().map(|wired| wired.program.as_str()).collect();
        let findings = programs.iter().filter_map(|program| {
            let (place, fix) = match program.contains('/') {
                _ if can_start(program) => return None,
                true => ("no longer there", SYNC),
                false if self.will_keep(program) => {
                    ("not on PATH", "put this binary on PATH as `style`")
                }
                false => ("not on PATH", SYNC),
            };
            let message = format!("the hooks run the binary `{program}`, which is {place}");
            Some(Diagnostic::error(Code::BinaryMissing, message).help(fix))
        });
        let detail = if programs.is_empty() { "none is wired".into() } else { list(&programs) };
        Check::new("binary", detail, findings)
    }

    fn will_keep(&self, program: &str) -> bool {
        self.hook_files.iter().flat_map(|file| &file.wanted).any(|wired| wired.program == program)
    }

    /// Whether every file has every entry, as we wrote it.
    pub(crate) fn entries(&self) -> Check {
        let stale = self.stale.iter().map(|path| {
            let message =
                format!("{} does not give the approved standing instructions", path.display());
            Diagnostic::error(Code::WiringAltered, message).help(SYNC)
        });
        let is_covered = |file: &&HookFile| {
            file.is_awaited
                && file.found.is_empty()
                && !self.has_gaps()
                && file.wanted.iter().all(WiredCommand::runs_rules)
        };
        let files = self.hook_files.iter().filter(|file| !is_covered(file));
        let findings = files.filter_map(HookFile::finding).chain(stale);
        let hooks = counted(self.commands().len(), "hook");
        Check::new(
            "wiring",
            format!("{hooks} in {}", counted(self.hook_files.len(), "file")),
            findings,
        )
    }
}

fn instruction_files(layout: &Layout) -> impl Iterator<Item = PathBuf> {
    let replacement = layout.replacement.iter().flat_map(|slot| [&slot.path, &slot.config]);
    layout.instructions.iter().chain(replacement).cloned()
}

impl HookFile {
    fn finding(&self) -> Option<Diagnostic> {
        if !self.differs {
            return None;
        }
        let path = self.path.display();
        let counterpart = |wanted: &WiredCommand| {
            self.found.iter().find(|found| {
                (&found.scope, &found.event, &found.native_hook, found.fails_closed)
                    == (&wanted.scope, &wanted.event, &wanted.native_hook, wanted.fails_closed)
            })
        };
        let missing: Vec<_> = self.wanted.iter().filter(|one| counterpart(one).is_none()).collect();
        let pairs = || self.wanted.iter().filter_map(|wanted| Some((counterpart(wanted)?, wanted)));
        let elsewhere = pairs().find(|(found, wanted)| found.program != wanted.program);
        let lacks_only_gaps =
            !missing.is_empty() && missing.iter().all(|one| one.scope == HookScope::Projects);
        let finding = if lacks_only_gaps {
            let message = format!(
                "{path} lacks style's entries for projects, so a session in a subfolder or a worktree may run unguarded"
            );
            Diagnostic::warning(Code::HooksPartial, message)
        } else if self.found.is_empty() && self.is_awaited && !self.is_shared {
            let message = format!(
                "this checkout has no hooks in {path} yet, so a start in a subfolder may load none"
            );
            Diagnostic::warning(Code::HooksPartial, message)
        } else if self.found.is_empty() {
            Diagnostic::error(Code::WiringMissing, format!("{path} has none of style's hooks"))
        } else if !missing.is_empty() {
            let hooks = list(missing.into_iter().map(describe));
            Diagnostic::error(Code::WiringMissing, format!("{path} lacks style's hook for {hooks}"))
        } else if let Some((found, wanted)) = elsewhere.filter(|(found, wanted)| {
            !found.is_plain
                && real_path(Path::new(&found.program)) == real_path(Path::new(&wanted.program))
        }) {
            let (found, link) = (&found.program, &wanted.program);
            let message = format!(
                "{path} runs `{found}`, which an upgrade may delete, and not its link `{link}`"
            );
            Diagnostic::warning(Code::OtherBinary, message)
        } else if let Some((found, _)) = elsewhere {
            // One that is gone is the binary check's finding.
            can_start(&found.program).then_some(())?;
            let message = format!(
                "{path} runs `{}`, not this binary, so its hooks were not tried",
                found.program
            );
            return Some(
                Diagnostic::warning(Code::OtherBinary, message)
                    .help("run doctor from that binary, or `style sync` to wire this one"),
            );
        } else if self.found.len() > self.wanted.len() {
            Diagnostic::warning(
                Code::WiringSurplus,
                format!("{path} has hooks of style's that no approved package asks for"),
            )
        } else {
            Diagnostic::error(
                Code::WiringAltered,
                format!("style's hooks in {path} have been altered"),
            )
        };
        Some(finding.help(SYNC))
    }
}

fn can_start(program: &str) -> bool {
    match program.contains('/') {
        true => rustix::fs::access(program, rustix::fs::Access::EXEC_OK).is_ok(),
        false => find_program(program).is_some(),
    }
}

fn describe(wired: &WiredCommand) -> String {
    match &wired.native_hook {
        Some(name) => format!("{} ({name})", wired.event),
        None if wired.fails_closed => format!("{} (--fail-closed)", wired.event),
        None => wired.event.clone(),
    }
}
