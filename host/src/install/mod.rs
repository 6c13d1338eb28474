//! Puts packages in force, and takes them out again.
//!
//! A command says which packages it wants ([`Wanted`]). From that comes a [`Change`]: every edit,
//! computed before any is made. The preview and the application share it.

mod apply;
mod change;
mod command_line;
mod compile;
mod edit;
mod hook_file;
mod json_text;
mod other_files;
mod wanted;
mod wiring;
mod workspace;

pub use change::Change;
pub use command_line::Wired;
pub use compile::{detect_version, index_from_lock, index_of, plans};
pub use edit::FileEdit;
pub use hook_file::wired_commands;
pub use wanted::{LinkOptions, Wanted};
pub use workspace::{Project, Workspace};
