//! What the engine asks of its surroundings. The commands that run rules differ only in how they
//! answer.

use std::path::Path;

use style_shell::Command;

use super::{Check, Disk, Effort, Event, Predicate, Roots, Session, Touch};

pub trait World {
    fn harness_name(&self) -> &str;

    fn harness_version(&self) -> Option<String>;

    fn model(&self) -> Result<Option<String>, String>;

    fn provider(&self) -> Result<Option<String>, String>;

    fn effort(&self) -> Result<Option<Effort>, String>;

    fn roots(&self) -> &Roots;

    /// A variable of the environment that we share with the agent's shell.
    fn variable(&self, name: &str) -> Option<String>;

    fn disk(&self) -> &dyn Disk;

    fn check(&self, run: &CheckRun) -> CheckResult;

    /// An error names the plugin.
    fn predicate(&self, run: &PredicateRun) -> Result<PredicateResult, String>;

    /// What the model has written since this was last asked. An event asks at most once.
    fn new_words(&self) -> Result<AssistantText, String>;

    /// A name for the model's reply that holds this call, where the harness shows it.
    fn reply(&self) -> Option<String> {
        None
    }

    /// Whether the context was compacted since this was last asked, with no event to say so.
    fn was_compacted(&self) -> bool {
        false
    }

    /// Whether the user has muted `package/rule`. A mute for one time holds only if the rule
    /// `would_speak`, and is then used up.
    fn is_muted(&self, rule: &str, would_speak: bool) -> bool;

    /// Lets `update` see and change the session's state, with no other hook in between. After an
    /// error the change was not kept, whether or not `update` ran.
    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), String>;
}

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
    pub file: Option<&'a Touch>,
    pub commands: &'a [Command],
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
    /// Those in the payload.
    pub fn of(event: &Event) -> Self {
        let written = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        Self { text: written(&event.assistant_text), thinking: written(&event.assistant_thinking) }
    }

    /// Adds what the model wrote next, as a new paragraph.
    pub fn extend(&mut self, next: Self) {
        for (own, next) in [(&mut self.text, next.text), (&mut self.thinking, next.thinking)] {
            match (own.as_mut(), next) {
                (Some(own), Some(next)) => own.extend(["\n\n", &next]),
                (None, next) => *own = next,
                (_, None) => {}
            }
        }
    }
}
