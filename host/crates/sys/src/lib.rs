//! The operating system: files, locks, child processes, git, signals and timers.
//!
//! It knows nothing of rules, harnesses or the layout of the home. No other crate installs a signal
//! handler or a timer.

pub mod check;
pub mod disk;
pub mod git;
pub mod lock;
pub mod mapping;
pub mod process;
pub mod signals;
pub mod timer;
pub mod user;
