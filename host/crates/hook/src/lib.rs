//! `style hook`: answers one call of a harness. Whatever happens, it gives a valid reply or none,
//! and never fails silently.
//!
//! [`answer`] is the whole call, from top to bottom. Each of its steps has a module.
//!
//! It must not know any harness's payloads or replies, which are the codec's, nor how a rule
//! matches, which is the engine's.

mod call;
mod crash;
mod error;
mod evaluate;
mod failure_reply;
mod foreign;
mod gate;
mod load;
mod log;
mod native_hook;
mod notices;
mod output;
mod payload;
mod probe;
mod request;
mod rules;
mod select;

use std::io::Read;
use std::mem::ManuallyDrop;

use call::Call;
use crash::CrashReply;
use error::{HookError, catch_panic};
use evaluate::Judgement;
use log::CallLog;
pub use output::Output;
pub use payload::{PayloadError, read_payload};
pub use probe::Probe;
pub use request::Request;
use select::Selector;
use style_store::HookScope;
use style_wasm::DecodeFailure;

pub fn answer(request: &Request, stdin: impl Read) -> Output {
    // Read the payload.
    let (payload, payload_error) = match read_payload(stdin) {
        Ok(payload) => (payload, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    let probe = Probe::requested_for(&payload);
    // The process ends with the answer, which frees all of this faster than dropping would.
    let call = &*ManuallyDrop::new(Call::new(request, &payload, probe.is_none()));
    // `style doctor` and the `--fail-closed` entry only ask whether the steps below would work.
    if probe.is_some() || request.is_fail_closed_entry {
        return probe::answer(call, probe.as_ref(), payload_error);
    }
    // For an abort, which `catch_panic` cannot catch.
    let crash_reply = CrashReply::prepare(call);
    let mut log = CallLog::open(call);

    let answered = catch_panic(|| {
        call.check(payload_error)?;
        // A package's own hook gets the payload as it is, and no rule runs.
        if let (Some(name), HookScope::One(scope)) = (&request.native_hook, &request.scope) {
            return native_hook::run(call, scope, name, &mut log);
        }

        // Load the harness's codec.
        let codec = call.loader.codec()?;

        // Decode the payload into an event.
        let decoded = codec.decode(&payload, request.event.as_deref(), None)?;
        tracing::debug!(kind = %decoded.event.kind, "decoded the event");

        // Select the rules of the place where the session works.
        let mut selector = Selector::new(call);
        let selections = selector.for_session(&decoded.event);

        // Evaluate them. State changes and checks run from here on, so nothing is tried twice.
        let mut judgement = Judgement::new(call, codec, decoded);
        for selection in selections {
            judgement.evaluate(selection, &mut log)?;
        }
        // That has shown which files the call touches. Other checkouts may hold some of them.
        for selection in selector.for_touched_files(judgement.take_progress()) {
            judgement.evaluate(selection, &mut log)?;
        }

        // Rewrite, approve or redact the call, unless it is refused.
        judgement.amend(&mut selector, &mut log)?;

        // Encode the verdict as the harness's reply.
        judgement.encode(&mut log)
    });
    let output = match answered {
        Ok(output) => output,
        // Another harness has run this one's hook, so start again with its codec.
        Err(HookError::Decode(DecodeFailure::Foreign(sender))) => {
            foreign::answer(call, &sender, &mut log)
        }
        Err(error) => failure_reply::for_error(call, &error, &mut log),
    };

    // Log the call. The answer stands, whatever becomes of the record of it.
    crash_reply.replace(call, &output);
    _ = catch_panic(|| {
        log.write(call, &output);
        Ok(())
    });
    tracing::debug!(exit_code = output.exit_code, reply_bytes = output.stdout.len(), "answered");
    output.with_refusal_exit_code(request)
}
