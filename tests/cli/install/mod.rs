//! `link`, `sync`, `list` and `uninstall`, and what they do to the harnesses' files.

mod approval;
mod conventions;
mod homes;
mod hook_files;
mod instructions;
mod lifecycle;
mod pending;
mod scope;
mod signals;
pub mod site;
mod team;
mod walkthrough;
mod wiring;
