//! Says how our hooks in one file differ from those that it should have.

use std::path::{Path, PathBuf};

use style_install::WiredCommand;
use style_store::HookScope;
use style_sys::disk::real_path;
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::list;

pub(super) const SYNC: &str = "run `style sync`";

pub(super) struct ComparedHookFile {
    pub path: PathBuf,
    pub found: Vec<WiredCommand>,
    pub wanted: Vec<WiredCommand>,
    /// Whether `style sync` would change it.
    pub differs: bool,
    /// Whether it lies in a checkout that has never been synced, and may only lack a commit.
    pub is_in_new_checkout: bool,
    pub is_shared: bool,
}

impl ComparedHookFile {
    /// The difference that matters most.
    pub(super) fn finding(&self) -> Option<Diagnostic> {
        if !self.differs {
            return None;
        }
        if let Some(finding) = self.missing_hooks() {
            return Some(finding.help(SYNC));
        }
        for wanted in &self.wanted {
            if let Some(found) = self.counterpart(wanted)
                && found.program != wanted.program
            {
                return self.other_program(found, wanted);
            }
        }
        let path = self.path.display();
        if self.found.len() > self.wanted.len() {
            let message = format!("{path} has hooks of style's that no approved package asks for");
            return Some(Diagnostic::warning(Code::WiringSurplus, message).help(SYNC));
        }
        let message = format!("style's hooks in {path} have been altered");
        Some(Diagnostic::error(Code::WiringAltered, message).help(SYNC))
    }

    fn missing_hooks(&self) -> Option<Diagnostic> {
        let missing: Vec<_> =
            self.wanted.iter().filter(|wanted| self.counterpart(wanted).is_none()).collect();
        if missing.is_empty() {
            return None;
        }
        let path = self.path.display();
        Some(if missing.iter().all(|wanted| wanted.scope == HookScope::Projects) {
            let message = format!(
                "{path} lacks style's entries for projects, so a session in a subfolder or a worktree may run unguarded"
            );
            Diagnostic::warning(Code::HooksPartial, message)
        } else if self.found.is_empty() && self.is_in_new_checkout && !self.is_shared {
            let message = format!(
                "this checkout has no hooks in {path} yet, so a start in a subfolder may load none"
            );
            Diagnostic::warning(Code::HooksPartial, message)
        } else if self.found.is_empty() {
            Diagnostic::error(Code::WiringMissing, format!("{path} has none of style's hooks"))
        } else {
            let hooks = list(missing.into_iter().map(describe));
            Diagnostic::error(Code::WiringMissing, format!("{path} lacks style's hook for {hooks}"))
        })
    }

    fn other_program(&self, found: &WiredCommand, wanted: &WiredCommand) -> Option<Diagnostic> {
        let (path, program, link) = (self.path.display(), &found.program, &wanted.program);
        if !found.is_plain && real_path(Path::new(program)) == real_path(Path::new(link)) {
            let message = format!(
                "{path} runs `{program}`, which an upgrade may delete, and not its link `{link}`"
            );
            return Some(Diagnostic::warning(Code::OtherBinary, message).help(SYNC));
        }
        // A program that is gone is the binary check's finding.
        if !can_start(program) {
            return None;
        }
        let message =
            format!("{path} runs `{program}`, not this binary, so its hooks were not tried");
        let fix = "run doctor from that binary, or `style sync` to wire this one";
        Some(Diagnostic::warning(Code::OtherBinary, message).help(fix))
    }

    /// The command in the file that has the same job.
    fn counterpart(&self, wanted: &WiredCommand) -> Option<&WiredCommand> {
        self.found.iter().find(|found| {
            (&found.scope, &found.event, &found.native_hook, found.fails_closed)
                == (&wanted.scope, &wanted.event, &wanted.native_hook, wanted.fails_closed)
        })
    }
}

pub(super) fn can_start(program: &str) -> bool {
    if program.contains('/') {
        rustix::fs::access(program, rustix::fs::Access::EXEC_OK).is_ok()
    } else {
        find_program(program).is_some()
    }
}

fn describe(wired: &WiredCommand) -> String {
    match &wired.native_hook {
        Some(name) => format!("{} ({name})", wired.event),
        None if wired.fails_closed => format!("{} (--fail-closed)", wired.event),
        None => wired.event.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is what follows `--event` on a line.
    fn commands(endings: &[&str]) -> Vec<WiredCommand> {
        let lines = endings
            .iter()
            .map(|ending| format!("style hook --harness toy --scope user --event {ending}"));
        lines.map(|line| WiredCommand::parse(&line).unwrap()).collect()
    }

    #[test]
    fn the_finding_names_the_difference_that_matters_most() {
        for (found, message) in [
            (&[][..], "f has none of style's hooks"),
            (&["A", "C", "D"], "f lacks style's hook for B (--fail-closed)"),
            (&["A --native p/a", "B --fail-closed"], "f lacks style's hook for A"),
            (
                &["A", "B --fail-closed", "C"],
                "f has hooks of style's that no approved package asks for",
            ),
            (&["A || true", "B --fail-closed"], "style's hooks in f have been altered"),
        ] {
            let file = ComparedHookFile {
                path: "f".into(),
                found: commands(found),
                wanted: commands(&["A", "B --fail-closed"]),
                differs: true,
                is_in_new_checkout: false,
                is_shared: false,
            };
            assert_eq!(file.finding().unwrap().message, message);
        }
    }
}
