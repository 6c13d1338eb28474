//! The types of the `codec` world, with constructors that fill in the extension lists.

use crate::bindings::cases::exports::style::plugin::cases;
use crate::bindings::codec::exports::style::plugin::{harness, wire};
use crate::bindings::transcripts::exports::style::plugin::transcripts;

pub use cases::{Case, Guest as Cases, Made};
pub use harness::{
    Access, DeclaredRun, Entry, Finding, Guest as Harness, Hook, HookFile, Layout, Manifest,
    NativeEvent, Question, ReadRequest, ReplacementSlot, Request, RunRequest, Setting, Site, Step,
};
pub use transcripts::{Batch, Chunk, Entry as Moment, Guest as Transcripts, Identity, Place};
pub use wire::{DecodeError, Decoded, Encoded, Guest as Wire, Verdict};

/// The host's answer to one [`Request`].
pub type Answer = Result<String, String>;

/// A list written as one string of words.
pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

macro_rules! with_extension {
    ($($record:ty),+) => {$(
        impl $record {
            /// Adds a named value to `extensions`.
            pub fn with_extension(mut self, name: &str, value: &str) -> Self {
                self.extensions.push((name.into(), value.into()));
                self
            }
        }
    )+};
}

with_extension!(Manifest, NativeEvent, Layout, HookFile, Setting);
with_extension!(crate::Event, crate::ToolCall, crate::FileOperation);

impl Manifest {
    /// A harness with these events and nothing more, whose replies carry 10,000 bytes of context.
    pub fn new(
        id: &str,
        title: &str,
        program: &str,
        events: Vec<NativeEvent>,
        access: Access,
    ) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            aliases: Vec::new(),
            program: program.into(),
            variables: Vec::new(),
            start_dir_variable: None,
            events,
            tool_categories: Vec::new(),
            tool_names: Vec::new(),
            input_keys: Vec::new(),
            efforts: Vec::new(),
            context_cap: 10_000,
            context_unit: "bytes".into(),
            has_instructions: false,
            has_replacement: false,
            remembers: false,
            transcript_lag_ms: 0,
            access,
            extensions: Vec::new(),
        }
    }
}

impl Access {
    /// `config` is the harness's own files and folders, as a list of words.
    pub fn new(config: &str) -> Self {
        Self { config: words(config), reads: Vec::new(), runs: Vec::new(), extensions: Vec::new() }
    }

    pub fn reading(mut self, file: &str) -> Self {
        self.reads.push(file.into());
        self
    }

    pub fn running(mut self, run: DeclaredRun) -> Self {
        self.runs.push(run);
        self
    }
}

impl DeclaredRun {
    /// `args` and `topics` are lists of words.
    pub fn new(args: &str, topics: &str, purpose: &str) -> Self {
        Self {
            args: words(args),
            topics: words(topics),
            takes_input: false,
            purpose: purpose.into(),
            extensions: Vec::new(),
        }
    }

    pub fn with_input(self) -> Self {
        Self { takes_input: true, ..self }
    }
}

impl Layout {
    pub fn new(user_dir: String, hook_files: Vec<HookFile>) -> Self {
        Self {
            user_dir,
            hook_files,
            instructions: None,
            replacement: None,
            other_config: Vec::new(),
            trust: Vec::new(),
            extensions: Vec::new(),
        }
    }
}

impl Setting {
    pub fn new(path: String, keys: Vec<String>, value: &crate::Value) -> Self {
        Self { path, keys, json: value.to_string(), extensions: Vec::new() }
    }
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
        Self { code: code.into(), message, fix: None, extensions: Vec::new() }
    }

    pub fn with_fix(self, fix: String) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

impl DecodeError {
    pub fn new(message: String, native: Option<&str>) -> Self {
        Self { message, native: native.map(String::from) }
    }
}

impl From<String> for Made {
    fn from(payload: String) -> Self {
        Self { payload, transcript: None, extensions: Vec::new() }
    }
}

impl Place {
    pub fn new(folder: String, prefix: &str, suffix: &str) -> Self {
        Self { folder, prefix: prefix.into(), suffix: suffix.into(), extensions: Vec::new() }
    }
}

impl Identity {
    /// `kinds` is a list of words.
    pub fn new(cwd: Option<String>, kinds: &str) -> Self {
        Self {
            cwd,
            cwd_sha256: None,
            harness_version: None,
            kinds: words(kinds),
            blind_spots: Vec::new(),
            extensions: Vec::new(),
        }
    }
}

impl Chunk {
    pub fn wants(&self, kind: &str) -> bool {
        self.wanted.iter().any(|wanted| wanted == kind)
    }
}

#[expect(clippy::derivable_impls, reason = "the type is generated")]
impl Default for Batch {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            carry: None,
            malformed: 0,
            unknown: 0,
            unseen_calls: 0,
            extensions: Vec::new(),
        }
    }
}

/// The call that is to run in place of the model's, for an event with the capability `rewrite`.
pub struct RewrittenCall<'a> {
    pub script: &'a str,
    /// The call's whole input with that script, as JSON text.
    pub input: &'a str,
}

/// What the model is to read in place of a tool's output, for the capability `redact`.
pub struct RedactedOutput<'a> {
    pub output: &'a str,
    /// The payload, with the same things hidden in each of its strings.
    pub payload: &'a str,
}

impl Verdict {
    /// Whether the decision is `deny` or `ask`, and not `pass` or `allow`.
    pub fn stops(&self) -> bool {
        matches!(self.decision.as_str(), "deny" | "ask")
    }

    pub fn rewritten(&self) -> Option<RewrittenCall<'_>> {
        Some(RewrittenCall { script: self.extension("script")?, input: self.extension("input")? })
    }

    pub fn redacted(&self) -> Option<RedactedOutput<'_>> {
        Some(RedactedOutput {
            output: self.extension("output")?,
            payload: self.extension("payload")?,
        })
    }

    fn extension(&self, name: &str) -> Option<&str> {
        self.extensions.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}
