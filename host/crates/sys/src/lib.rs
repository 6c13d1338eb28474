//! The operating system: files, locks, child processes, git, signals and timers.
//!
//! It knows nothing of rules, harnesses or the layout of the home.

pub mod disk;
pub mod git;
pub mod process;
