//! Processor time: a clock for it, and a timer that ticks as it is spent.

use std::sync::OnceLock;
use std::time::Duration;
use std::{io, mem, ptr};

use rustix::time::{ClockId, clock_gettime};

static ON_TICK: OnceLock<fn()> = OnceLock::new();

/// The processor time that this thread has used.
pub fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Calls `on_tick` each time the process, in all its threads, has used `period` of processor time.
/// A thread could do that too, but starting one costs a tenth of a hook call.
///
/// A process has one such timer, so a second call fails.
///
/// # Safety
///
/// `on_tick` runs in a signal handler, and must be async-signal-safe.
#[expect(unsafe_code, reason = "the standard library has no interval timer")]
pub unsafe fn start_ticking(period: Duration, on_tick: fn()) -> io::Result<()> {
    if ON_TICK.set(on_tick).is_err() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let period =
        libc::timeval { tv_sec: period.as_secs() as _, tv_usec: period.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the handler loads an atomic and calls what our caller has vouched for. All zeroes is
    // a valid `sigaction` and `sigset_t`, and every pointer outlives its call.
    let is_running = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = tick as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART | libc::SA_ONSTACK;
        // Whoever started us may have had the signal blocked.
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigaddset(&mut signals, libc::SIGVTALRM) == 0
            && libc::sigaction(libc::SIGVTALRM, &action, ptr::null_mut()) == 0
            && libc::sigprocmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut()) == 0
            && libc::setitimer(libc::ITIMER_VIRTUAL, &timer, ptr::null_mut()) == 0
    };
    if is_running { Ok(()) } else { Err(io::Error::last_os_error()) }
}

extern "C" fn tick(_signal: libc::c_int) {
    if let Some(on_tick) = ON_TICK.get() {
        on_tick();
    }
}
