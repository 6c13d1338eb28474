//! Has a codec make up the payload that its harness would send.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Codec;
use crate::bindings::cases;

const CASES: &str = "style:plugin/cases@1.0.0";

/// A made-up call or prompt; `wit/codec.wit` documents the fields.
#[derive(Debug, Clone, Default)]
pub struct Case {
    pub kind: &'static str,
    pub native: Option<String>,
    pub cwd: String,
    pub subject: String,
    pub text: Option<String>,
    pub old: Option<String>,
    pub output: Option<String>,
    pub failed: bool,
    /// Where a transcript is written, if the case needs one.
    pub transcript: Option<PathBuf>,
}

/// A codec's reason why its harness would send no payload for a case.
#[derive(Debug)]
pub struct NoSuchPayload(pub String);

impl fmt::Display for NoSuchPayload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoSuchPayload {}

impl Codec {
    pub fn has_cases(&self) -> bool {
        self.exports(CASES)
    }

    pub fn make_payload(&self, case: Case) -> Result<String> {
        let texts = [&case.text, &case.old, &case.output].into_iter().flatten();
        let given = texts.chain([&case.subject]).map(String::len).sum();
        let transcript = case.transcript;
        let case = cases::Case {
            kind: case.kind.into(),
            native: case.native,
            cwd: case.cwd,
            subject: case.subject,
            text: case.text,
            old: case.old,
            output: case.output,
            failed: case.failed,
            transcript_path: transcript.as_ref().map(|path| path.to_string_lossy().into()),
            extensions: Vec::new(),
        };
        let made: Result<cases::Made, String> = self.call(CASES, "make-payload", (case,), given)?;
        let made = made.map_err(NoSuchPayload)?;
        if let Some((path, text)) = transcript.zip(made.transcript) {
            std::fs::write(&path, text)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(made.payload)
    }
}
