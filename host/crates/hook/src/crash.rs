//! A reply for when the process aborts, as it does when memory or stack runs out. Unlike a panic
//! that cannot be caught, and a harness lets the event of a dead hook through without a word.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use rustix::process::{Resource, getrlimit};

use super::Output;

/// Below this, an event needs little memory, and wording a reply for nothing would show in its time.
const LARGE_PAYLOAD_BYTES: usize = 64 << 10;

static LAST_WORDS: AtomicPtr<Output> = AtomicPtr::new(ptr::null_mut());

pub(crate) fn is_conceivable(payload: &[u8]) -> bool {
    let is_capped = |resource| getrlimit(resource).current.is_some();
    payload.len() >= LARGE_PAYLOAD_BYTES || is_capped(Resource::As) || is_capped(Resource::Data)
}

#[expect(unsafe_code, reason = "the standard library cannot handle signals")]
pub(crate) fn answer_with(output: Output) {
    extern "C" fn speak(_: libc::c_int) {
        // SAFETY: the pointer was set before this handler was, and what it points to is leaked.
        // `write` and `_exit` are async-signal-safe.
        unsafe {
            let Output { stdout, stderr, exit_code } = &*LAST_WORDS.load(Ordering::SeqCst);
            libc::write(libc::STDERR_FILENO, stderr.as_ptr().cast(), stderr.len());
            libc::write(libc::STDOUT_FILENO, stdout.as_ptr().cast(), stdout.len());
            libc::_exit((*exit_code).into());
        }
    }
    LAST_WORDS.store(Box::into_raw(Box::new(output)), Ordering::SeqCst);
    // SAFETY: the handler does only async-signal-safe work.
    unsafe { libc::signal(libc::SIGABRT, speak as extern "C" fn(_) as libc::sighandler_t) };
}
