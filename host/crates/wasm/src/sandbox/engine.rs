//! The engine that all guests of a process share.

use std::sync::OnceLock;
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use style_sys::timer;
use wasmtime::{Config, Engine};

use super::WasmtimeError;

/// How often a running guest is interrupted to look at its time.
const TICK: Duration = Duration::from_millis(100);

/// A static, because the timer's signal handler has to reach it.
static ENGINE: OnceLock<Result<Engine, WasmtimeError>> = OnceLock::new();

pub(crate) fn shared_engine() -> Result<&'static Engine, &'static WasmtimeError> {
    ENGINE.get_or_init(|| Ok(start()?)).as_ref()
}

#[expect(unsafe_code, reason = "the epoch is advanced from a signal handler")]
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
    // SAFETY: `advance_epoch` only loads and increments atomics.
    unsafe { timer::start_ticking(TICK, advance_epoch) }?;
    Engine::new(&config)
}

fn advance_epoch() {
    if let Some(Ok(engine)) = ENGINE.get() {
        engine.increment_epoch();
    }
}
