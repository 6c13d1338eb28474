//! The hot path: a harness's payload in, its reply out.

use std::path::Path;

use anyhow::{Result, ensure};
use style_engine::harness::Reply;
use style_engine::{Decision, Event, Verdict};

use super::{Codec, access, stdout};
use crate::bindings::wire;
use crate::convert;

const WIRE: &str = "style:plugin/wire@1.0.0";
const MAX_MEMORY_BYTES: usize = 64 * 1024;

pub struct Decoded {
    pub event: Event,
    pub reply_hint: String,
}

pub struct DecodeFailure {
    pub message: String,
    pub native: Option<String>,
    /// The codec trapped or reached a limit, as against saying what is wrong.
    pub is_crash: bool,
}

impl Codec {
    pub fn decode(
        &self,
        payload: &[u8],
        native: Option<&str>,
        memory: Option<&str>,
    ) -> Result<Decoded, DecodeFailure> {
        let answer: Result<Result<wire::Decoded, wire::DecodeError>> =
            self.call(WIRE, "decode", (payload, native, memory), payload.len());
        match answer {
            Ok(Ok(mut decoded)) => {
                decoded
                    .event
                    .transcript_path
                    .take_if(|path| !access::is_named_in(payload, Path::new(path)));
                Ok(Decoded {
                    event: convert::event::from_guest(decoded.event),
                    reply_hint: decoded.reply_hint,
                })
            }
            Ok(Err(error)) => Err(DecodeFailure {
                message: format!("the payload cannot be read: {}", error.message),
                native: error.native,
                is_crash: false,
            }),
            Err(error) => {
                Err(DecodeFailure { message: format!("{error:#}"), native: None, is_crash: true })
            }
        }
    }

    /// The reply, and what the codec wants remembered from now on.
    pub fn encode(
        &self,
        native: &str,
        hint: &str,
        verdict: &Verdict,
        memory: Option<&str>,
    ) -> Result<(Reply, Option<String>)> {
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
    pub fn encode_ahead(&self, native: &str, verdict: &Verdict) -> Result<Reply> {
        let extensions = vec![("exit-code".into(), "kept".into())];
        Ok(self.encode_with(native, "", verdict, None, extensions)?.0)
    }

    fn encode_with(
        &self,
        native: &str,
        hint: &str,
        verdict: &Verdict,
        memory: Option<&str>,
        extensions: Vec<(String, String)>,
    ) -> Result<(Reply, Option<String>)> {
        let texts = [&verdict.reason, &verdict.context, &verdict.notice];
        let given = texts.into_iter().flatten().map(String::len).sum();
        let verdict = wire::Verdict {
            decision: verdict.decision.to_string(),
            reason: verdict.reason.clone(),
            context: verdict.context.clone(),
            notice: verdict.notice.clone(),
            extensions,
        };
        let wire::Encoded { reply, memory } =
            self.call(WIRE, "encode", (native, hint, verdict, memory), given)?;
        let size = memory.as_ref().map_or(0, String::len);
        ensure!(
            size <= MAX_MEMORY_BYTES,
            "the {} codec wants to remember more than 64 KiB",
            self.id
        );
        let reply =
            Reply { stdout: reply.stdout, stderr: reply.stderr, exit_code: reply.exit_code };
        Ok((reply, memory))
    }
}
