//! The shell in which a harness would run our hooks.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use style_engine::harness::Manifest;
use style_sys::process::find_program;

/// `None` if that shell reads no start-up file, or is not installed. It is started with `-c`.
pub fn of(manifest: &Manifest) -> Option<PathBuf> {
    let name = manifest.hook_shell.as_deref()?;
    if name != "user" {
        return find_program(name).filter(|_| ["bash", "zsh"].contains(&name));
    }
    // A hook is a POSIX command, so bash stands in for a shell such as fish.
    match login_shell() {
        Some(shell) if ["sh", "bash", "zsh"].iter().any(|name| shell.ends_with(name)) => {
            Some(shell)
        }
        _ => find_program("bash"),
    }
}

#[expect(unsafe_code, reason = "only libc reads the user database")]
fn login_shell() -> Option<PathBuf> {
    // SAFETY: the entry and its strings are valid until the next such call, which is made only
    // here, and they are copied first.
    let shell = unsafe {
        let entry = libc::getpwuid(libc::getuid()).as_ref()?;
        CStr::from_ptr(entry.pw_shell.as_ref()?)
    };
    Some(OsStr::from_bytes(shell.to_bytes()).into())
}
