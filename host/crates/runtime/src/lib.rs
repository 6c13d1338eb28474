//! Connects the rule engine to what lies outside it: files, session state, transcripts, checks,
//! plugins and the codec.
//!
//! A [`Runtime`] is one harness's rules in one scope. It evaluates an event in one of two worlds:
//!
//! - [`LiveWorld`], for the hook: state is kept and checks run.
//! - That of a [`DryRun`], for `explain`, `test`, `replay` and probes: nothing is written.
//!
//! [`FilesOnlyWorld`] runs no rules. It only lets the engine find the files that a call touches.
//!
//! It must not know how rules are installed or found, nor any harness.

mod checkouts;
pub mod checks;
mod dry_run;
mod effort;
mod event_services;
mod files_only_world;
mod live_world;
mod location;
pub mod plugins;
mod real_disk;
mod real_git;
pub mod roots;
mod runtime;
mod transcript;
mod waivers;

pub use checkouts::SingleCheckout;
pub use dry_run::{Answer, Checks, Detail, DryRun, DryRunError, Facts, Inputs, ProjectRoot};
pub use files_only_world::FilesOnlyWorld;
pub use live_world::LiveWorld;
pub use location::RuleLocation;
pub use real_disk::RealDisk;
pub use runtime::{Runtime, describe_state_failure};

pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;
pub use waivers::Waivers;
