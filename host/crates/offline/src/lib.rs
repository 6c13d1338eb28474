//! Runs rules on events that no harness is waiting for.
//!
//! - [`rule_test`] plays the test cases beside a package's rules.
//! - [`scan`] runs file rules over existing files.
//! - [`replay`] runs rules over past sessions.
//!
//! It returns what it found, and knows nothing of terminals or command lines. It never changes the
//! state of a live session.

pub mod replay;
pub mod rule_test;
pub mod scan;
mod text;
mod workers;
