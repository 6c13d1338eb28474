//! Waits for a file lock, but never for ever: a stopped process can hold one without end.

use std::fs::{File, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// Takes the exclusive lock, which lasts until the file is closed. It tries at least once, and
/// fails with [`TryLockError::WouldBlock`] when the time is up.
pub fn lock_within(file: &File, timeout: Duration) -> Result<(), TryLockError> {
    retry(file, File::try_lock, timeout)
}

/// As [`lock_within`], for a lock that readers share.
pub fn lock_shared_within(file: &File, timeout: Duration) -> Result<(), TryLockError> {
    retry(file, File::try_lock_shared, timeout)
}

fn retry(
    file: &File,
    try_lock: fn(&File) -> Result<(), TryLockError>,
    timeout: Duration,
) -> Result<(), TryLockError> {
    let started = Instant::now();
    loop {
        match try_lock(file) {
            Err(TryLockError::WouldBlock) => {}
            outcome => return outcome,
        }
        let waited = started.elapsed();
        if waited >= timeout {
            tracing::debug!(?waited, "gave up waiting for a lock");
            return Err(TryLockError::WouldBlock);
        }
        thread::sleep((waited / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened_twice() -> [File; 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        [file.reopen().unwrap(), file.reopen().unwrap()]
    }

    #[test]
    fn a_held_lock_is_given_up_on() {
        let [holder, waiter] = opened_twice();
        lock_within(&holder, Duration::ZERO).unwrap();
        let briefly = Duration::from_millis(2);
        assert!(matches!(lock_within(&waiter, briefly), Err(TryLockError::WouldBlock)));
        assert!(matches!(lock_shared_within(&waiter, briefly), Err(TryLockError::WouldBlock)));
    }

    #[test]
    fn a_lock_is_taken_once_it_is_released() {
        let [holder, waiter] = opened_twice();
        holder.lock().unwrap();
        let waiting = thread::spawn(move || lock_within(&waiter, Duration::from_secs(600)));
        holder.unlock().unwrap();
        assert!(waiting.join().unwrap().is_ok());
    }

    #[test]
    fn readers_share_a_lock() {
        let files = opened_twice();
        for file in &files {
            assert!(lock_shared_within(file, Duration::ZERO).is_ok());
        }
    }
}
