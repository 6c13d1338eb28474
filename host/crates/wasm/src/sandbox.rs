//! The engine that all guests share, and the limits on each.

use std::sync::OnceLock;
use std::time::Duration;
use std::{fmt, io, mem, ptr};

use anyhow::{Result, anyhow};
use rustix::process::{Resource, getrlimit};
use wasmtime::component::{Component, Instance};
use wasmtime::{Config, Engine, ResourceLimiter, Trap, UpdateDeadline};

use super::imports::{Denial, Log};
use super::{Permissions, imports};

/// Room for the largest payload, which a codec holds a few times over.
const MAX_MEMORY_MIB: usize = 256;
/// Processor time for one call, so that a busy machine cannot make a sound guest fail. The largest
/// payload takes about a second.
const MAX_SECONDS: u64 = 5;
const MAX_MEMORIES: usize = 4;
const TICKS_PER_SECOND: u64 = 10;

static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();

pub(crate) type Store = wasmtime::Store<GuestState>;

/// What the host keeps for one instance.
pub(crate) struct GuestState {
    limits: Limits,
    /// The thread's processor time at the first tick of the current call.
    first_tick: Option<Duration>,
    pub permissions: Permissions,
    pub log: Log,
    pub wasi_handles: u32,
}

pub(crate) fn engine() -> Result<&'static Engine> {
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
    // Reserving 4 GiB for each memory spares its bounds checks, but not under `ulimit -v`.
    if getrlimit(Resource::As).current.is_some() {
        config.memory_reservation(0).memory_guard_size(1 << 16).parallel_compilation(false);
        config.memory_reservation_for_growth(16 << 20);
    }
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
pub(crate) fn instantiate(
    component: &Component,
    permissions: Permissions,
) -> Result<(Store, Instance)> {
    let cell = GuestState {
        limits: Limits { memory: 0 },
        first_tick: None,
        permissions,
        log: Log::default(),
        wasi_handles: 0,
    };
    let mut store = Store::new(component.engine(), cell);
    store.limiter(|cell| &mut cell.limits);
    // The ticks count every thread's time, so they only say when to look at this one's.
    store.epoch_deadline_callback(|mut store| {
        let now = thread_time();
        let spent = now.saturating_sub(*store.data_mut().first_tick.get_or_insert(now));
        match spent.as_secs() < MAX_SECONDS {
            true => Ok(UpdateDeadline::Continue(1)),
            false => Err(Stop(format!("it ran for more than {MAX_SECONDS} seconds")).into()),
        }
    });
    let linked = imports::linker(component).and_then(|linker| linker.instantiate_pre(component));
    let linked = linked.map_err(|error| anyhow!("it does not fit its world: {error:#}"))?;
    let instance = timed(&mut store, |store| linked.instantiate(store))
        .map_err(|error| what_stopped(&error).unwrap_or_else(|| anyhow!("{error:#}")))?;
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
pub(crate) fn call<T>(
    store: &mut Store,
    enter: impl FnOnce(&mut Store) -> wasmtime::Result<T>,
) -> Result<T> {
    timed(store, enter).map_err(|error| {
        let text = format!("{error:#}");
        what_stopped(&error).unwrap_or_else(|| match () {
            () if text.contains("too much data") => anyhow!("its answer is too large"),
            () if text.contains("failed to convert function") => {
                anyhow!("it does not fit its world: {text}")
            }
            () => anyhow!("its answer is malformed ({text})"),
        })
    })
}

fn timed<T>(store: &mut Store, enter: impl FnOnce(&mut Store) -> T) -> T {
    store.data_mut().first_tick = None;
    store.set_epoch_deadline(1);
    enter(store)
}

fn what_stopped(error: &wasmtime::Error) -> Option<anyhow::Error> {
    if let Some(denial) = error.downcast_ref::<Denial>() {
        return Some(denial.clone().into());
    }
    if let Some(Stop(why)) = error.downcast_ref() {
        return Some(anyhow!("{why}"));
    }
    error.downcast_ref::<Trap>().map(|trap| anyhow!("it crashed ({trap})"))
}

/// Why the host has ended a call.
#[derive(Debug)]
pub(crate) struct Stop(pub String);

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Stop {}

/// A component may have several memories, and the limit is on their sum.
struct Limits {
    memory: usize,
}

impl Limits {
    fn take(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(bytes);
        match self.memory <= MAX_MEMORY_MIB << 20 {
            true => Ok(true),
            false => {
                Err(Stop(format!("it wanted more than {MAX_MEMORY_MIB} MiB of memory")).into())
            }
        }
    }
}

impl ResourceLimiter for Limits {
    fn memory_growing(
        &mut self,
        now: usize,
        wanted: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.take(wanted - now)
    }

    fn table_growing(
        &mut self,
        now: usize,
        wanted: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.take((wanted - now).saturating_mul(size_of::<usize>()))
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
