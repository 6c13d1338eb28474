//! Whether the rules are really in force, and what they have done: the work of `style doctor`,
//! `style stats` and `style mute`.
//!
//! [`examine`] follows the road from a harness to the approved rules, and returns a [`Check`] for
//! each thing that it has looked at.
//!
//! It must not edit a harness's files or the installed packages, run anything that a project has
//! supplied, or print.

mod check;
mod doctor;
mod elapsed;
mod error;
mod failures;
mod harness;
mod live;
mod machine;
mod muting;
mod packages;
mod probe;
mod refused_calls;
mod sessions;
mod stats;
mod wiring;

pub use check::Check;
pub use doctor::{after_change, examine, reset_state};
pub use elapsed::ago;
pub use error::HealthError;
pub use live::LiveCheck;
pub use muting::{mute, unmute};
pub use refused_calls::{allow_once, check_self_protection, last_refusal, last_session};
pub use stats::{Stats, Tally};
