//! The types of the `codec` world, with constructors that fill in the extension lists.

use crate::bindings::exports::style::plugin::{cases, harness, wire};

pub use cases::{Case, Guest as Cases};
pub use harness::{
    Entry, Finding, Guest as Harness, Hook, HookFile, Layout, Manifest, NativeEvent, Question,
    ReadRequest, ReplacementSlot, Request, RunRequest, Site, Step,
};
pub use wire::{DecodeError, Decoded, Encoded, Guest as Wire, Verdict};

/// The host's answer to one [`Request`].
pub type Answer = Result<String, String>;

/// A list written as one string of words.
pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

impl NativeEvent {
    /// `capabilities` and `facts` are lists of words.
    pub fn new(name: &str, kind: &str, capabilities: &str, facts: &str) -> Self {
        Self {
            name: name.into(),
            kind: kind.into(),
            capabilities: words(capabilities),
            facts: words(facts),
            takes_matcher: false,
            extensions: Vec::new(),
        }
    }

    pub fn with_matcher(self) -> Self {
        Self { takes_matcher: true, ..self }
    }
}

impl Site {
    /// The variable's value, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.variables.iter().find(|(key, _)| key == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }
}

impl HookFile {
    /// A shared file of strict JSON.
    pub fn new(path: String) -> Self {
        Self {
            path,
            shared: true,
            tolerates: Vec::new(),
            only_keys: None,
            placeholder: None,
            extensions: Vec::new(),
        }
    }
}

impl Step {
    /// The answer to a question that has one value, or none.
    pub fn value(value: Option<&str>) -> Self {
        let finding = value.map(|value| Finding::new("value", value.into()));
        Self::Done(finding.into_iter().collect())
    }

    pub fn read(path: &str, offset: i64, max_bytes: u32) -> Self {
        Self::Need(Request::Read(ReadRequest { path: path.into(), offset, max_bytes }))
    }

    /// Runs the harness with these words as arguments.
    pub fn run(args: &str, stdin: String, until: Option<&str>) -> Self {
        Self::Need(Request::Run(RunRequest {
            args: words(args),
            stdin,
            until: until.map(String::from),
        }))
    }
}

impl Finding {
    pub fn new(code: &str, message: String) -> Self {
        Self { code: code.into(), message }
    }
}

impl DecodeError {
    pub fn new(message: String, native: Option<&str>) -> Self {
        Self { message, native: native.map(String::from) }
    }
}
