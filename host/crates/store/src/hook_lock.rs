//! File locks for a hook call. A stopped process could hold a lock for ever, and a hook that times
//! out enforces nothing. So all the waits of one process share one allowance.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use style_sys::lock::{lock_shared_within, lock_within};

const MAX_TOTAL_WAIT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("another process holds its lock")]
    Held,
    #[error(transparent)]
    Io(io::Error),
}

pub(crate) fn exclusive(file: &File) -> Result<(), LockError> {
    within_allowance(file, lock_within)
}

pub(crate) fn shared(file: &File) -> Result<(), LockError> {
    within_allowance(file, lock_shared_within)
}

fn within_allowance(
    file: &File,
    lock: fn(&File, Duration) -> Result<(), TryLockError>,
) -> Result<(), LockError> {
    static WAITED_MICROS: AtomicU64 = AtomicU64::new(0);
    let waited = Duration::from_micros(WAITED_MICROS.load(Ordering::Relaxed));
    let start = Instant::now();
    let locked = lock(file, MAX_TOTAL_WAIT.saturating_sub(waited));
    WAITED_MICROS.fetch_add(start.elapsed().as_micros() as u64, Ordering::Relaxed);
    locked.map_err(|error| match error {
        TryLockError::WouldBlock => LockError::Held,
        TryLockError::Error(error) => LockError::Io(error),
    })
}
