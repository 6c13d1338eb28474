//! The time. On this target `SystemTime::now` and `Instant::now` panic.

use std::time::Duration;

use crate::bindings::wasi::wasi::clocks::wall_clock;

/// The time since the start of 1970, in UTC.
pub fn unix_time() -> Duration {
    let wall_clock::Datetime { seconds, nanoseconds } = wall_clock::now();
    Duration::new(seconds, nanoseconds)
}
