//! Has a codec make up the payload that its harness would send.

use std::io;
use std::path::PathBuf;

use style_text::Diagnose;

use super::{Codec, CodecError};
use crate::bindings::{WitResult, cases};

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
    /// Of a shell call that has ended.
    pub exit_code: Option<u8>,
    /// How many prompts of the user's have come before.
    pub earlier_prompts: usize,
    /// Where a transcript is written, if the case needs one.
    pub transcript: Option<PathBuf>,
}

/// Why no payload was made for a case.
#[derive(Debug, thiserror::Error)]
pub enum MakePayloadError {
    /// The codec's reason why its harness would send none.
    #[error("{0}")]
    NoSuchPayload(String),
    #[error(transparent)]
    Codec(#[from] CodecError),
    #[error("cannot write {}", path.display())]
    WriteTranscript { path: PathBuf, source: io::Error },
}

impl Diagnose for MakePayloadError {}

impl MakePayloadError {
    /// The cause, without any text from the case or the codec.
    pub fn summary(&self) -> String {
        match self {
            Self::NoSuchPayload(_) => "the harness would send no such payload".into(),
            Self::Codec(error) => error.summary(),
            Self::WriteTranscript { source, .. } => {
                format!("cannot write the transcript ({})", source.kind())
            }
        }
    }
}

impl Codec {
    pub fn has_cases(&self) -> bool {
        self.exports(CASES)
    }

    pub fn make_payload(&self, case: Case) -> Result<String, MakePayloadError> {
        let texts = [&case.text, &case.old, &case.output].into_iter().flatten();
        let given_bytes = texts.chain([&case.subject]).map(String::len).sum();
        let transcript = case.transcript;
        let mut extensions = vec![("turn".into(), (case.earlier_prompts + 1).to_string())];
        extensions.extend(case.exit_code.map(|code| ("exit-code".into(), code.to_string())));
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
            extensions,
        };
        let made: WitResult<cases::Made> =
            self.call(CASES, "make-payload", (case,), given_bytes)?;
        let made = made.map_err(MakePayloadError::NoSuchPayload)?;
        if let Some((path, text)) = transcript.zip(made.transcript) {
            std::fs::write(&path, text)
                .map_err(|source| MakePayloadError::WriteTranscript { path, source })?;
        }
        Ok(made.payload)
    }
}
