//! What a hook process writes, and how it ends.

use style_engine::harness::Reply;
use style_text::{head, printable};

pub const MAX_CAUSE_CHARS: usize = 300;

#[derive(Clone, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
}

impl Output {
    /// No reply at all. The shell line around a `--fail-closed` call turns its code into a refusal.
    pub fn failure(problem: &str, fails_closed: bool) -> Self {
        let mut output = Self { exit_code: fails_closed.into(), ..Self::default() };
        output.complain(head(problem, MAX_CAUSE_CHARS));
        output
    }

    pub fn complain(&mut self, problem: &str) {
        self.stderr.extend(format!("style hook: {}\n", printable(problem)).bytes());
    }
}

impl From<Reply> for Output {
    fn from(reply: Reply) -> Self {
        Self {
            stdout: reply.stdout.into(),
            stderr: reply.stderr.into(),
            exit_code: reply.exit_code,
        }
    }
}
