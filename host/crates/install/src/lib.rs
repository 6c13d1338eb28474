//! Puts packages in force, and takes them out again.
//!
//! A command says which packages it wants ([`DesiredState`]). From that comes a [`Change`]: every edit,
//! computed before any is made. The preview and the application share it.

mod apply;
mod approval;
mod change;
mod command_line;
mod committed;
mod compile;
mod drift;
mod edit;
mod fail_closed;
mod fetch;
mod footprints;
mod hook_file;
mod in_force;
mod journal;
mod json_text;
mod kin;
mod launcher;
mod neighbours;
mod origin;
mod orphans;
mod other_files;
mod profiles;
mod rule_changes;
mod sweep;
mod trust;
mod user_entry;
mod wanted;
mod wiring;
mod workspace;

pub use change::Change;
pub use command_line::WiredCommand;
pub use compile::{detect_version, harness_config, index_of, plans, scope_data_of};
pub use drift::{Drift, damaged_copies, drift, unapproved_overrides};
pub use edit::FileEdit;
pub use hook_file::wired_commands;
pub use in_force::ActiveRules;
pub use journal::{Recovery, is_interrupted, recover};
pub use kin::installation_at;
pub use origin::OpenedSource;
pub use rule_changes::RuleChanges;
pub use trust::obstacles;
pub use wanted::{Choices, DesiredState};
pub use workspace::{Project, Workspace};
