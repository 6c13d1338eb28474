//! The files that the package's `allow.read` names, by their paths from the project's root.
//! Asking for any other path stops the plugin.

pub use crate::bindings::style::plugin::files::{list_names, read};

/// The file as text, without a byte order mark; `None` if there is no such file.
pub fn read_text(path: &str) -> Option<String> {
    let bytes = read(path)?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}
