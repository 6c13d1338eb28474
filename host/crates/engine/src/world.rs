//! What the engine asks of the program around it. The commands that run rules differ only in how
//! they answer.

use std::error::Error;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use style_shell::Command;
use style_text::{Diagnose, error_chain};

use crate::git::GitQuery;
use crate::{
    Check, Disk, Effort, Event, Exception, Predicate, Roots, ScriptPaths, Session, TouchedFile,
};

/// The defaults describe a world that has only files: no harness, model, plugins or memory.
pub trait World {
    fn roots(&self) -> &Roots;

    fn disk(&self) -> &dyn Disk;

    /// For files whose text must stay out of a recording.
    fn unrecorded_disk(&self) -> &dyn Disk {
        self.disk()
    }

    /// Outside git, every list is empty.
    fn git(&self, _dir: &Path, _query: GitQuery) -> Result<Vec<String>, WorldError> {
        Ok(Vec::new())
    }

    /// False where files are looked at by themselves.
    fn is_in_session(&self) -> bool {
        true
    }

    /// Of the event's shell call, if it has ended and the harness shows how.
    fn exit_code(&self) -> Option<i32> {
        None
    }

    /// A variable of the environment that we share with the agent's shell.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// The first words of each command that some package declares to run another.
    fn wrappers(&self) -> &[Vec<String>] {
        &[]
    }

    fn harness_name(&self) -> &str {
        ""
    }

    fn harness_version(&self) -> Option<String> {
        None
    }

    fn model(&self) -> Result<Option<String>, WorldError> {
        Ok(None)
    }

    fn provider(&self) -> Result<Option<String>, WorldError> {
        Ok(None)
    }

    fn effort(&self) -> Result<Option<Effort>, WorldError> {
        Ok(None)
    }

    fn check(&self, _run: &CheckRun) -> CheckResult {
        CheckResult::Skipped
    }

    /// An error names the plugin.
    fn predicate(&self, _run: &PredicateRun) -> Result<PredicateResult, WorldError> {
        Ok(PredicateResult { holds: None, message: None })
    }

    /// What the model has written since this was last asked. An event asks at most once.
    fn new_assistant_text(&self) -> Result<AssistantText, WorldError> {
        Ok(AssistantText::default())
    }

    /// Identifies the model's reply that holds this call, where the harness shows it.
    fn reply_id(&self) -> Option<String> {
        None
    }

    /// Whether the context was compacted since this was last asked, with no event to say so.
    fn was_compacted(&self) -> bool {
        false
    }

    /// Whether the user has muted `package/rule`. A mute for one time holds only if the rule
    /// `would_fire`, and is then used up.
    fn is_muted(&self, _rule: &str, _would_fire: bool) -> bool {
        false
    }

    /// Whether the user has let this very call through, whatever refuses it.
    fn is_let_through(&self) -> bool {
        false
    }

    /// Those that the session's project makes to `package/rule`, a rule of the user's.
    fn exceptions(&self, _rule: &str) -> Vec<Exception> {
        Vec::new()
    }

    /// Lets `update` see and change the session's state, with no other hook in between. After an
    /// error the change was not kept, whether or not `update` ran.
    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), WorldError> {
        update(&mut Session::default());
        Ok(())
    }
}

/// An error of the program around the engine. It displays that error with all of its causes, and
/// so has no source of its own.
#[derive(Debug, Clone)]
pub struct WorldError {
    error: Arc<dyn Error + Send + Sync>,
    summary: String,
}

impl WorldError {
    /// Its summary is the outermost message, since a cause may quote anything.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        let error = error.into();
        Self { summary: error.to_string(), error: error.into() }
    }

    pub fn with_summary(self, summary: String) -> Self {
        Self { summary, ..self }
    }

    /// The cause, without any text from the event or a plugin. It is fit for the log.
    pub fn summary(&self) -> &str {
        &self.summary
    }
}

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&error_chain(&*self.error))
    }
}

impl Error for WorldError {}

impl Diagnose for WorldError {}

pub struct CheckRun<'a> {
    pub check: &'a Check,
    pub package: &'a str,
    pub file: Option<&'a Path>,
}

pub enum CheckResult {
    Finished {
        succeeded: bool,
        output: String,
    },
    /// It could not run, or ran out of time.
    Broken(String),
    /// This command does not run checks.
    Skipped,
}

pub struct PredicateRun<'a> {
    pub predicate: &'a Predicate,
    pub package: &'a str,
    pub file: Option<&'a TouchedFile>,
    pub commands: &'a [Command],
    /// Where their paths lead, in a shell call.
    pub paths: Option<&'a ScriptPaths<'a>>,
}

/// A predicate's answer.
pub struct PredicateResult {
    /// `None` when it lacks what it takes to tell.
    pub holds: Option<bool>,
    pub message: Option<String>,
}

/// Each is `None` where neither the payload nor the transcript shows it.
#[derive(Debug, Clone, Default)]
pub struct AssistantText {
    pub text: Option<String>,
    pub thinking: Option<String>,
}

impl AssistantText {
    /// What the payload itself holds.
    pub fn of(event: &Event) -> Self {
        Self {
            text: event.assistant_text.clone().filter(|text| !text.is_empty()),
            thinking: event.assistant_thinking.clone().filter(|text| !text.is_empty()),
        }
    }

    /// Adds what the model wrote next, as a new paragraph.
    pub fn extend(&mut self, next: Self) {
        add_paragraph(&mut self.text, next.text);
        add_paragraph(&mut self.thinking, next.thinking);
    }
}

fn add_paragraph(text: &mut Option<String>, paragraph: Option<String>) {
    match (text.as_mut(), paragraph) {
        (Some(text), Some(paragraph)) => text.extend(["\n\n", &paragraph]),
        (Some(_), None) => {}
        (None, paragraph) => *text = paragraph,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, thiserror::Error)]
    #[error("cannot save")]
    struct CannotSave(#[source] std::io::Error);

    #[test]
    fn a_world_error_tells_each_cause_once() {
        let error = WorldError::new(CannotSave(std::io::Error::other("the disk is full")));
        assert_eq!(error.to_string(), "cannot save: the disk is full");
        assert_eq!(error_chain(&error), error.to_string());
        assert_eq!(error.summary(), "cannot save");
    }
}
