//! A reply for when the process aborts, as it does when memory or stack runs out. Unlike a panic
//! that cannot be caught, and a harness lets the event of a dead hook through without a word.

use rustix::process::{Resource, getrlimit};

use crate::call::Call;
use crate::error::HookError;
use crate::log::CallLog;
use crate::{Output, failure_reply};

/// Below this, an event needs little memory, and wording a reply for nothing would show in its time.
const LARGE_PAYLOAD_BYTES: usize = 64 << 10;

pub(crate) struct CrashReply {
    is_needed: bool,
}

impl CrashReply {
    /// Words the reply ahead of time, if memory could run out during this call.
    pub(crate) fn prepare(call: &Call) -> Self {
        let is_needed = call.payload.len() >= LARGE_PAYLOAD_BYTES
            || is_limited(Resource::As)
            || is_limited(Resource::Data);
        let crash_reply = Self { is_needed };
        if is_needed {
            let unused_log = &mut CallLog::default();
            let output = failure_reply::for_error(call, &HookError::OutOfMemory, unused_log);
            crash_reply.replace(call, &output);
        }
        crash_reply
    }

    pub(crate) fn replace(&self, call: &Call, output: &Output) {
        if self.is_needed {
            let Output { stdout, stderr, exit_code, .. } =
                output.clone().with_refusal_exit_code(call.request);
            style_sys::signals::reply_on_abort(stdout, stderr, exit_code);
        }
    }
}

fn is_limited(resource: Resource) -> bool {
    getrlimit(resource).current.is_some()
}
