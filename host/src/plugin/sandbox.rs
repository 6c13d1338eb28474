//! The engine that all guests share, and the limits on each.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use wasmtime::{Config, Engine, StoreLimits, StoreLimitsBuilder, Trap};

/// Room for the largest payload, which a codec holds a few times over.
const MAX_MEMORY_MIB: usize = 256;
/// For one call. It is wall time, so it must outlast a busy machine.
const MAX_SECONDS: u64 = 5;
const TICKS_PER_SECOND: u64 = 4;

pub type Store = wasmtime::Store<StoreLimits>;

pub fn engine() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();
    let engine = ENGINE.get_or_init(|| start().map_err(|error| format!("{error:#}")));
    engine
        .as_ref()
        .map_err(|why| anyhow!("cannot start the WebAssembly engine: {why}"))
}

fn start() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        // Each of these would be loaded, or set up, on every hook call.
        .generate_address_map(false)
        .native_unwind_info(false)
        .wasm_backtrace_max_frames(None);
    let engine = Engine::new(&config)?;
    let ticking = engine.clone();
    thread::Builder::new()
        .stack_size(64 * 1024)
        .spawn(move || {
            loop {
                thread::sleep(Duration::from_millis(1000 / TICKS_PER_SECOND));
                ticking.increment_epoch();
            }
        })?;
    Ok(engine)
}

pub fn new_store(engine: &Engine) -> Store {
    let limits = StoreLimitsBuilder::new()
        .memory_size(MAX_MEMORY_MIB << 20)
        .memories(1)
        .table_elements(100_000)
        .trap_on_grow_failure(true);
    let mut store = Store::new(engine, limits.build());
    store.limiter(|limits| limits);
    store
}

/// Enters the guest with a fresh time limit, and says in plain words what stopped it.
pub fn call<T>(
    store: &mut Store,
    enter: impl FnOnce(&mut Store) -> wasmtime::Result<T>,
) -> Result<T> {
    store.set_epoch_deadline(MAX_SECONDS * TICKS_PER_SECOND);
    enter(store).map_err(|error| match error.downcast_ref::<Trap>() {
        Some(Trap::Interrupt) => anyhow!("it ran for more than {MAX_SECONDS} seconds"),
        Some(trap) => anyhow!("it crashed ({trap})"),
        None if format!("{error:#}").contains("growing memory") => {
            anyhow!("it wanted more than {MAX_MEMORY_MIB} MiB of memory")
        }
        None => anyhow!("{error:#}"),
    })
}
