//! What a hook process writes, and how it ends.

use style_engine::harness::Reply;
use style_text::{head, printable};

use crate::Request;

/// How much of a failure's cause is told or logged.
pub(crate) const MAX_CAUSE_CHARS: usize = 300;
/// The exit code that harnesses take for a refusal.
const REFUSAL: u8 = 2;

#[derive(Clone, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
    /// Whether it refuses a tool call, whatever words the harness has for that.
    pub(crate) refuses_call: bool,
}

impl Output {
    /// No reply at all. The shell line around a `--fail-closed` call turns its code into a refusal.
    pub fn failure(problem: &str, fails_closed: bool) -> Self {
        let mut output = Self { exit_code: fails_closed.into(), ..Self::default() };
        output.add_to_stderr(head(problem, MAX_CAUSE_CHARS));
        output
    }

    pub(crate) fn add_to_stderr(&mut self, problem: &str) {
        self.stderr.extend(format!("style hook: {}\n", printable(problem)).bytes());
    }

    /// If so, stderr holds the reason for the model, and nothing else belongs there.
    pub(crate) fn refuses_by_exit_code(&self) -> bool {
        self.exit_code != 0
    }

    pub(crate) fn with_refusal_exit_code(mut self, request: &Request) -> Self {
        if let (1.., Some(code)) = (self.exit_code, request.refusal_code) {
            self.exit_code = code.wrapping_add(self.exit_code).wrapping_sub(REFUSAL);
        }
        self
    }
}

impl From<Reply> for Output {
    fn from(Reply { stdout, stderr, exit_code }: Reply) -> Self {
        Self { stdout: stdout.into(), stderr: stderr.into(), exit_code, refuses_call: false }
    }
}
