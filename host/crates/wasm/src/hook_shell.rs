//! The shell in which a harness would run our hooks.

use std::path::PathBuf;

use style_engine::harness::Manifest;
use style_sys::process::find_program;
use style_sys::user::login_shell;

/// `None` if that shell reads no start-up file, or is not installed. It is started with `-c`.
pub fn of(manifest: &Manifest) -> Option<PathBuf> {
    match manifest.hook_shell.as_deref()? {
        "user" => posix_login_shell(),
        name @ ("bash" | "zsh") => find_program(name),
        _ => None,
    }
}

/// A hook is a POSIX command, so bash stands in for a shell such as fish.
fn posix_login_shell() -> Option<PathBuf> {
    if let Some(shell) = login_shell()
        && ["sh", "bash", "zsh"].iter().any(|name| shell.ends_with(name))
    {
        return Some(shell);
    }
    find_program("bash")
}
