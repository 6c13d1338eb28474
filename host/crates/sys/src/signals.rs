//! What happens on the signals that would end this process.
#![expect(unsafe_code, reason = "the standard library cannot handle signals")]

use std::ptr;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering};

use libc::c_int;

/// # Safety
///
/// The handler must be async-signal-safe.
unsafe fn set_handler(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: the caller vouches for the handler.
    unsafe { libc::signal(signal, handler as libc::sighandler_t) };
}

/// Under `ulimit -f`, a write must fail, not kill us before we have answered or cleaned up.
pub fn survive_size_limits() {
    // Unlike ignoring the signal, a handler is not inherited by the commands that we start.
    extern "C" fn do_nothing(_signal: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { set_handler(libc::SIGXFSZ, do_nothing) };
}

struct AbortReply {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    exit_code: u8,
}

static ABORT_REPLY: AtomicPtr<AbortReply> = AtomicPtr::new(ptr::null_mut());

/// If the process aborts, as it does when memory or stack runs out, it writes these bytes and exits
/// with this code instead. A later call replaces them.
pub fn reply_on_abort(stdout: Vec<u8>, stderr: Vec<u8>, exit_code: u8) {
    let reply = Box::new(AbortReply { stdout, stderr, exit_code });
    ABORT_REPLY.store(Box::into_raw(reply), Ordering::SeqCst);
    // SAFETY: the handler calls only `write` and `_exit`, which are async-signal-safe.
    unsafe { set_handler(libc::SIGABRT, write_reply_and_exit) };
}

extern "C" fn write_reply_and_exit(_signal: c_int) {
    // SAFETY: the pointer was set before this handler was, and what it points to is leaked.
    unsafe {
        let AbortReply { stdout, stderr, exit_code } = &*ABORT_REPLY.load(Ordering::SeqCst);
        libc::write(libc::STDERR_FILENO, stderr.as_ptr().cast(), stderr.len());
        libc::write(libc::STDOUT_FILENO, stdout.as_ptr().cast(), stdout.len());
        libc::_exit((*exit_code).into());
    }
}

/// While it lives, a signal that ends us ends the child's process group too. Nobody else would:
/// the group is not ours, and only we keep its time.
pub(crate) struct ChildGroupGuard;

static CHILD_GROUP: AtomicI32 = AtomicI32::new(NO_GROUP);
const NO_GROUP: i32 = 0;
/// The group while the child is being started. A signal that comes then is deferred.
const STARTING: i32 = -1;
static DEFERRED_SIGNAL: AtomicI32 = AtomicI32::new(0);

impl ChildGroupGuard {
    pub(crate) fn before_spawn() -> Self {
        CHILD_GROUP.store(STARTING, Ordering::SeqCst);
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            // SAFETY: the handler uses only atomics and async-signal-safe calls.
            unsafe { set_handler(signal, end_child_group_and_self) };
        }
        Self
    }

    pub(crate) fn set_group(&self, group: i32) {
        CHILD_GROUP.store(group, Ordering::SeqCst);
        let deferred = DEFERRED_SIGNAL.swap(0, Ordering::SeqCst);
        if deferred != 0 {
            end_child_group_and_self(deferred);
        }
    }
}

impl Drop for ChildGroupGuard {
    fn drop(&mut self) {
        self.set_group(NO_GROUP);
    }
}

extern "C" fn end_child_group_and_self(signal: c_int) {
    let group = CHILD_GROUP.load(Ordering::SeqCst);
    if group == STARTING {
        DEFERRED_SIGNAL.store(signal, Ordering::SeqCst);
        return;
    }
    // SAFETY: these three calls are async-signal-safe, and take no pointers.
    unsafe {
        if group != NO_GROUP {
            libc::kill(-group, libc::SIGKILL);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
