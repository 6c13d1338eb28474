//! Runs rules on events that no harness is waiting for: test cases, files, and past sessions.
//!
//! It returns what it found, and knows nothing of terminals.

pub mod replay;
pub mod rule_test;
pub mod scan;
