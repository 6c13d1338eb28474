//! A reply for when the process aborts, as it does when memory or stack runs out. Unlike a panic
//! that cannot be caught, and a harness lets the event of a dead hook through without a word.

use rustix::process::{Resource, getrlimit};

use super::Output;

/// Below this, an event needs little memory, and wording a reply for nothing would show in its time.
const LARGE_PAYLOAD_BYTES: usize = 64 << 10;

pub(crate) fn is_conceivable(payload: &[u8]) -> bool {
    let is_capped = |resource| getrlimit(resource).current.is_some();
    payload.len() >= LARGE_PAYLOAD_BYTES || is_capped(Resource::As) || is_capped(Resource::Data)
}

pub(crate) fn answer_with(output: Output) {
    style_sys::signals::reply_on_abort(output.stdout, output.stderr, output.exit_code);
}
