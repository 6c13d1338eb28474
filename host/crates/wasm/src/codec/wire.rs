//! The hot path: a harness's payload in, its reply out.

use std::path::Path;

use style_engine::harness::Reply;
use style_engine::{Decision, Event, RedactedOutput, RewrittenCall, Verdict};
use style_text::Diagnose;

use super::{Codec, CodecError, access, stdout};
use crate::bindings::wire;
use crate::convert;

const WIRE: &str = "style:plugin/wire@1.0.0";
const MAX_MEMORY_BYTES: usize = 64 * 1024;

pub struct Decoded {
    pub event: Event,
    pub reply_hint: String,
}

/// A harness that runs the hooks in another's files.
#[derive(Debug)]
pub struct Sender {
    /// The id that its codec has, or would have.
    pub id: String,
    pub title: String,
    /// What the codec that recognised it calls the event.
    pub native: String,
    pub session_id: Option<String>,
}

/// Why a payload made no event.
#[derive(Debug, thiserror::Error)]
pub enum DecodeFailure {
    /// The codec says what is wrong, in a message that may quote the payload.
    #[error("the payload cannot be read: {message}")]
    Rejected { message: String, native: Option<String> },
    #[error("the payload is from another harness, {} (`{}`)", .0.title, .0.id)]
    Foreign(Box<Sender>),
    /// The codec trapped or reached a limit.
    #[error(transparent)]
    Crashed(#[from] CodecError),
}

impl Diagnose for DecodeFailure {}

impl DecodeFailure {
    /// The harness's name for the event, if the payload showed that much.
    pub fn native(&self) -> Option<&str> {
        match self {
            Self::Rejected { native, .. } => native.as_deref(),
            Self::Foreign(sender) => Some(&sender.native),
            Self::Crashed(_) => None,
        }
    }

    /// The cause, without any text from the payload or the codec.
    pub fn summary(&self) -> String {
        match self {
            Self::Rejected { .. } => "the payload cannot be read".into(),
            Self::Foreign(_) => "the payload is from another harness".into(),
            Self::Crashed(error) => error.summary(),
        }
    }
}

impl Codec {
    pub fn decode(
        &self,
        payload: &[u8],
        native: Option<&str>,
        memory: Option<&str>,
    ) -> Result<Decoded, DecodeFailure> {
        let answer: Result<wire::Decoded, wire::DecodeError> =
            self.call(WIRE, "decode", (payload, native, memory), payload.len())?;
        let wire::Decoded { mut event, reply_hint } = answer.map_err(|error| {
            DecodeFailure::Rejected { message: error.message, native: error.native }
        })?;
        if let Some(id) = convert::extension(&event.extensions, "harness") {
            let title = convert::extension(&event.extensions, "harness-title").unwrap_or(id).into();
            let (id, native, session_id) = (id.into(), event.native, event.session_id);
            return Err(DecodeFailure::Foreign(Box::new(Sender { id, title, native, session_id })));
        }
        event.transcript_path.take_if(|path| !access::is_named_in(payload, Path::new(path)));
        Ok(Decoded { event: convert::event::from_guest(event), reply_hint })
    }

    /// The reply, and what the codec wants remembered from now on.
    pub fn encode(
        &self,
        native: &str,
        hint: &str,
        verdict: &Verdict,
        memory: Option<&str>,
    ) -> Result<(Reply, Option<String>), CodecError> {
        let mut extensions = Vec::new();
        if self.keeps_exit_code {
            extensions.push(("exit-code".into(), "kept".into()));
            if verdict.decision == Decision::Deny && stdout::is_untouched() {
                extensions.push(("stdout".into(), "untouched".into()));
            }
        }
        self.encode_with(native, hint, verdict, memory, extensions)
    }

    /// A reply that a later hook call will give, on a line that hands its exit code on.
    pub fn encode_ahead(&self, native: &str, verdict: &Verdict) -> Result<Reply, CodecError> {
        let extensions = vec![("exit-code".into(), "kept".into())];
        Ok(self.encode_with(native, "", verdict, None, extensions)?.0)
    }

    fn encode_with(
        &self,
        native: &str,
        hint: &str,
        verdict: &Verdict,
        memory: Option<&str>,
        mut extensions: Vec<(String, String)>,
    ) -> Result<(Reply, Option<String>), CodecError> {
        let texts = [&verdict.reason, &verdict.context, &verdict.notice];
        if let Some(RewrittenCall { script, input }) = verdict.rewritten.clone() {
            extensions.extend([("script".into(), script), ("input".into(), input)]);
        }
        if let Some(RedactedOutput { output, payload }) = verdict.redacted.clone() {
            extensions.extend([("output".into(), output), ("payload".into(), payload)]);
        }
        let values = extensions.iter().map(|(_, value)| value);
        let given_bytes = texts.into_iter().flatten().chain(values).map(String::len).sum();
        let verdict = wire::Verdict {
            decision: verdict.decision.to_string(),
            reason: verdict.reason.clone(),
            context: verdict.context.clone(),
            notice: verdict.notice.clone(),
            extensions,
        };
        let wire::Encoded { reply, memory } =
            self.call(WIRE, "encode", (native, hint, verdict, memory), given_bytes)?;
        if let Some(memory) = &memory
            && memory.len() > MAX_MEMORY_BYTES
        {
            return Err(CodecError::MemoryTooLarge { id: self.id.clone() });
        }
        Ok((convert::reply(reply), memory))
    }
}
