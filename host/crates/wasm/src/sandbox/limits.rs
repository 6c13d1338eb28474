//! How much memory and time a guest may use.

use std::time::Duration;

use style_sys::timer::thread_time;
use wasmtime::ResourceLimiter;

/// Processor time for one call, so that a busy machine cannot make a sound guest fail. The largest
/// payload takes about a second.
pub(crate) const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(5);
/// Room for the largest payload, which a codec holds a few times over.
const MAX_MEMORY_MIB: usize = 256;
const MAX_MEMORIES: usize = 4;

/// Which limit a guest has reached.
#[derive(Debug, thiserror::Error)]
pub enum LimitError {
    #[error("it ran for more than {} seconds", .0.as_secs_f64())]
    Time(Duration),
    #[error("it wanted more than {MAX_MEMORY_MIB} MiB of memory")]
    Memory,
}

impl LimitError {
    /// The whole message, which holds nothing of the guest's.
    pub fn summary(&self) -> String {
        self.to_string()
    }
}

pub(super) struct TimeLimit {
    limit: Duration,
    /// The thread's processor time at the first tick of the current call. Most calls see no tick,
    /// and so never read the clock.
    first_tick: Option<Duration>,
}

impl TimeLimit {
    pub(super) fn new(limit: Duration) -> Self {
        Self { limit, first_tick: None }
    }

    pub(super) fn restart(&mut self) {
        self.first_tick = None;
    }

    /// For each tick. Ticks count every thread's time, so they only say when to look at this one's.
    pub(super) fn check(&mut self) -> Result<(), LimitError> {
        let now = thread_time();
        let first_tick = *self.first_tick.get_or_insert(now);
        if now.saturating_sub(first_tick) >= self.limit {
            return Err(LimitError::Time(self.limit));
        }
        Ok(())
    }
}

/// A component may have several memories and tables, and the limit is on their sum.
#[derive(Default)]
pub(super) struct MemoryLimit {
    used_bytes: usize,
}

impl MemoryLimit {
    fn grow_by(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.used_bytes = self.used_bytes.saturating_add(bytes);
        if self.used_bytes > MAX_MEMORY_MIB << 20 {
            return Err(LimitError::Memory.into());
        }
        Ok(true)
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow_by(desired - current)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.grow_by((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
