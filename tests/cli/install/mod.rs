//! The commands that put packages in force, and what they do to the harnesses' files.

mod approval;
mod ci;
mod conventions;
mod fail_closed;
mod faults;
mod git;
mod homes;
mod hook_files;
mod instructions;
mod lifecycle;
mod orphans;
mod overrides;
mod pending;
mod pinned;
mod project_file;
mod scope;
mod scripts;
mod signals;
pub(crate) mod site;
pub(crate) mod team;
mod upgrades;
mod users_files;
mod walkthrough;
mod wiring;
