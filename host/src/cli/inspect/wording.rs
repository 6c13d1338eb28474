//! Pieces of output that `doctor`, `stats` and `log` share.

use std::time::SystemTime;

use style_install::Workspace;
use style_store::Scope;

use crate::cli::console::Console;

pub(super) fn mention_user_scope(command: &str, workspace: &Workspace, console: &Console) {
    if workspace.project.is_some() && workspace.home.lock_file(&Scope::User).exists() {
        console.say(format!("\nYour own rules apply here too: see `style {command} --user`."));
    }
}

pub(super) fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}
