//! Finishes or drops the change of a command that was killed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use style_store::{Home, ReadError};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::error_chain;

use super::step::Step;
use super::{DRAFTING, FORMAT, Journal, RENAMING};

/// What became of a change that was cut off.
#[derive(Default)]
pub struct Recovery {
    pub diagnostics: Vec<Diagnostic>,
    /// The packages that it has removed.
    pub removed_packages: Vec<String>,
    /// Whether its journal is still there, so that no other change can be made.
    pub is_stuck: bool,
}

#[derive(Debug, thiserror::Error)]
enum ResumeError {
    #[error("{} has been edited since", .0.display())]
    Edited(PathBuf),
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// Whether the home has a journal: of a change that is being made, or of one that was cut off.
pub fn is_interrupted(home: &Home) -> bool {
    has_journal(&home.root)
}

/// Finishes or drops the change of a command that was killed. One that is still running holds the
/// lock, and is waited for.
pub fn recover(home: &Home) -> Recovery {
    if !is_interrupted(home) {
        return Recovery::default();
    }
    let _exclusive = home.exclusive();
    recover_under_lock(&home.root)
}

pub(super) fn recover_under_lock(home_root: &Path) -> Recovery {
    let mut recovery = Recovery::default();
    if home_root.join(DRAFTING).exists() {
        drop_drafts(home_root);
        recovery.diagnostics.push(cut_off("and had changed nothing"));
    } else if home_root.join(RENAMING).exists() {
        match finish(home_root) {
            Ok(removed_packages) => {
                recovery.removed_packages = removed_packages;
                recovery.diagnostics.push(cut_off("and has now been finished"));
            }
            Err(warning) => recovery.diagnostics.push(warning),
        }
    }
    recovery.is_stuck = has_journal(home_root);
    tracing::debug!(is_stuck = recovery.is_stuck, "recovered from a change that was cut off");
    recovery
}

fn has_journal(home_root: &Path) -> bool {
    [DRAFTING, RENAMING].iter().any(|name| home_root.join(name).exists())
}

fn drop_drafts(home_root: &Path) {
    let path = home_root.join(DRAFTING);
    if let Ok(journal) = read(&path) {
        journal.close(home_root, &journal.new_dirs);
    } else {
        // A journal that is not whole was being written, and then there is no draft yet.
        fs::remove_file(path).ok();
    }
}

/// Returns the packages that the change has removed.
fn finish(home_root: &Path) -> Result<Vec<String>, Diagnostic> {
    let path = home_root.join(RENAMING);
    let journal = read(&path).map_err(|error| {
        cut_off(&format!("and its journal cannot be read: {}", error_chain(&error)))
            .help(format!("remove {}, and run `style sync`", path.display()))
    })?;
    let resumed = take_remaining_steps(&journal.steps);
    journal.close(home_root, &journal.cleanup.emptied_dirs);
    match resumed {
        Ok(()) => Ok(journal.cleanup.removed_packages),
        Err(error) => Err(cut_off(&format!("and cannot be finished: {}", error_chain(&error)))
            .help("run that command again, or `style sync`")),
    }
}

/// Stops at the first file that someone has changed meanwhile.
fn take_remaining_steps(steps: &[Step]) -> Result<(), ResumeError> {
    let remaining = match steps.iter().rposition(Step::is_done) {
        Some(last_done) => &steps[last_done + 1..],
        None => steps,
    };
    for step in remaining {
        if !step.may_resume() {
            return Err(ResumeError::Edited(step.path.clone()));
        }
        step.perform().map_err(|source| ResumeError::Write { path: step.path.clone(), source })?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Journal, ReadError> {
    style_store::from_json(&fs::read(path)?, FORMAT)
}

fn cut_off(outcome: &str) -> Diagnostic {
    Diagnostic::warning(
        Code::ChangeInterrupted,
        format!("an earlier change was cut off, {outcome}"),
    )
}
