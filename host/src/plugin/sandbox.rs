//! The engine that all guests share, and the limits on each.

use std::sync::OnceLock;
use std::time::Duration;
use std::{io, mem, ptr};

use anyhow::{Result, anyhow};
use wasmtime::component::{Component, Instance};
use wasmtime::{Config, Engine, StoreLimits, StoreLimitsBuilder, Trap, UpdateDeadline};

use super::Allowance;
use super::imports::{self, Denial, Log};

/// Room for the largest payload, which a codec holds a few times over.
const MAX_MEMORY_MIB: usize = 256;
/// Processor time for one call, so that a busy machine cannot make a sound guest fail. The largest
/// payload takes about a second.
const MAX_SECONDS: u64 = 5;
const TICKS_PER_SECOND: u64 = 10;

static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();

pub type Store = wasmtime::Store<Cell>;

/// What the host keeps for one instance.
pub struct Cell {
    limits: StoreLimits,
    /// The thread's processor time at the first tick of the current call.
    first_tick: Option<Duration>,
    pub allowance: Allowance,
    pub log: Log,
    pub wasi_handles: u32,
}

pub fn engine() -> Result<&'static Engine> {
    let engine = ENGINE.get_or_init(|| start().map_err(|error| format!("{error:#}")));
    engine.as_ref().map_err(|why| anyhow!("cannot start the WebAssembly engine: {why}"))
}

fn start() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        // Each of these would be loaded, or set up, on every hook call.
        .generate_address_map(false)
        .native_unwind_info(false)
        .wasm_backtrace_max_frames(None);
    start_ticking()?;
    Engine::new(&config)
}

/// Advances the epoch from a timer signal. A thread would do, at a tenth of a hook call's time.
#[expect(unsafe_code, reason = "the standard library has no interval timer")]
fn start_ticking() -> io::Result<()> {
    extern "C" fn tick(_signal: libc::c_int) {
        if let Some(Ok(engine)) = ENGINE.get() {
            engine.increment_epoch();
        }
    }
    let period = libc::timeval { tv_sec: 0, tv_usec: (1_000_000 / TICKS_PER_SECOND) as _ };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the handler only loads and increments atomics, which is safe in a signal handler.
    // All zeroes is a valid `sigaction` and `sigset_t`, and every pointer outlives its call.
    let is_running = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = tick as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART | libc::SA_ONSTACK;
        // Whoever started us may have had the signal blocked.
        let mut signal: libc::sigset_t = mem::zeroed();
        libc::sigaddset(&mut signal, libc::SIGVTALRM) == 0
            && libc::sigaction(libc::SIGVTALRM, &action, ptr::null_mut()) == 0
            && libc::sigprocmask(libc::SIG_UNBLOCK, &signal, ptr::null_mut()) == 0
            && libc::setitimer(libc::ITIMER_VIRTUAL, &timer, ptr::null_mut()) == 0
    };
    is_running.then_some(()).ok_or_else(io::Error::last_os_error)
}

/// A fresh instance, which can reach nothing but what it is allowed.
pub fn instantiate(component: &Component, allowance: Allowance) -> Result<(Store, Instance)> {
    let limits = StoreLimitsBuilder::new()
        .memory_size(MAX_MEMORY_MIB << 20)
        .memories(1)
        .tables(32)
        .table_elements(100_000)
        .trap_on_grow_failure(true)
        .build();
    let cell = Cell { limits, first_tick: None, allowance, log: Log::default(), wasi_handles: 0 };
    let mut store = Store::new(component.engine(), cell);
    store.limiter(|cell| &mut cell.limits);
    // The ticks count every thread's time, so they only say when to look at this one's.
    store.epoch_deadline_callback(|mut store| {
        let now = thread_time();
        let spent = now.saturating_sub(*store.data_mut().first_tick.get_or_insert(now));
        match spent.as_secs() < MAX_SECONDS {
            true => Ok(UpdateDeadline::Continue(1)),
            false => Err(Trap::Interrupt.into()),
        }
    });
    let instance =
        call(&mut store, |store| imports::linker(component)?.instantiate(store, component))?;
    Ok((store, instance))
}

#[expect(unsafe_code, reason = "the standard library has no processor-time clock")]
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec` that outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Enters the guest with a fresh time limit, and says in plain words what stopped it.
pub fn call<T>(
    store: &mut Store,
    enter: impl FnOnce(&mut Store) -> wasmtime::Result<T>,
) -> Result<T> {
    store.data_mut().first_tick = None;
    store.set_epoch_deadline(1);
    enter(store).map_err(|error| {
        if let Some(denial) = error.downcast_ref::<Denial>() {
            return denial.clone().into();
        }
        let text = format!("{error:#}");
        match error.downcast_ref::<Trap>() {
            Some(Trap::Interrupt) => anyhow!("it ran for more than {MAX_SECONDS} seconds"),
            Some(trap) => anyhow!("it crashed ({trap})"),
            None if text.contains("growing memory") => {
                anyhow!("it wanted more than {MAX_MEMORY_MIB} MiB of memory")
            }
            None if text.contains("too much data") => anyhow!("its answer is too large"),
            None => anyhow!(text),
        }
    })
}
