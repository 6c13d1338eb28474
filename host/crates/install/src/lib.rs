//! Puts packages in force, and takes them out again.
//!
//! - A [`Workspace`] is the home and the scope that a command works in.
//! - A command says which packages it wants there: a [`DesiredState`].
//! - From that comes a [`Change`]: every edit, computed before any is made. The preview shows it,
//!   and [`Change::apply`] writes it through a journal, so that a kill leaves nothing half done.
//! - [`ActiveRules`] are the rules that hold in a place now: those that the user has approved, and
//!   in a checkout those that are committed and run nothing.
//!
//! It must not know a harness's formats or paths, which the codecs give, nor how an event is
//! judged. It never prints, and never asks the user.

mod active_rules;
mod approved;
mod change;
mod committed;
pub mod component_source;
mod desired_state;
mod drift;
mod error;
mod fetch;
mod files;
mod index;
mod inheritance;
mod journal;
mod opened_source;
mod other_checkouts;
mod project;
#[cfg(test)]
mod test_support;
mod user_exceptions;
mod wired_command;
mod wiring;
mod workspace;

pub use active_rules::ActiveRules;
pub use change::{Change, PreparedHarness, RuleChanges, trust_problems};
pub use desired_state::{Choices, DesiredPackage, DesiredState};
pub use drift::{Drift, damaged_copies, drift};
pub use error::InstallError;
pub use files::edits::FileEdit;
pub use files::hook_file::wired_commands;
pub use index::{IndexBasis, detect_version, harness_config, index_of, scope_data_of};
pub use inheritance::installation_at;
pub use journal::{JournalError, Recovery, is_interrupted, recover};
pub use opened_source::OpenedSource;
pub use project::Project;
pub use wired_command::WiredCommand;
pub use workspace::{Workspace, plans, unapproved_overrides};
