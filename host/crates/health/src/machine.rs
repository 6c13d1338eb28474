//! What about this machine spoils a hook call: the shell that runs it, and the home's file system.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use style_engine::Kind;
use style_engine::harness::Manifest;
use style_install::WiredCommand;
use style_store::{Home, state_dir};
use style_sys::process::{self, Job};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{excerpt, printable};
use style_wasm::hook_shell;

const SHELL_TIMEOUT: Duration = Duration::from_secs(10);

/// Whatever a start-up file prints lands in front of our reply.
pub(crate) fn printing_shell(manifest: &Manifest, commands: &[String]) -> Option<Diagnostic> {
    let shell = hook_shell::of(manifest)?;
    let line = first_line_at_start(&shell)?;
    let cause = format!(
        "{} runs hooks in {}, which prints {} as it starts",
        manifest.title,
        shell.display(),
        printable(&excerpt(&line))
    );
    let silence = "have its start-up files print only in an interactive shell";
    if loses_refusals(manifest, commands) {
        let message = format!("{cause}, so it ignores every refusal");
        let fix = format!("{silence}, or run `style sync --trust` for hooks whose refusals hold");
        return Some(Diagnostic::error(Code::ShellPrints, message).help(fix));
    }
    let message = format!("{cause}, so guidance and notices are lost");
    Some(Diagnostic::warning(Code::ShellPrints, message).help(silence))
}

fn first_line_at_start(shell: &Path) -> Option<String> {
    let mut command = Command::new(shell);
    command.args(["-c", "true"]);
    let job = Job { stdin: &[], timeout: SHELL_TIMEOUT, merge_output: false, until: None };
    let printed = process::run(command, &job).ok()?.stdout;
    String::from_utf8_lossy(&printed).lines().find(|line| !line.trim().is_empty()).map(String::from)
}

/// Whether the hook before a tool call can refuse only by what it prints.
fn loses_refusals(manifest: &Manifest, commands: &[String]) -> bool {
    let Some(before_tool) = manifest.event_of(Kind::ToolPre) else { return false };
    let mut wired = commands.iter().filter_map(|command| WiredCommand::parse(command));
    wired.any(|wired| {
        wired.event == before_tool.name && wired.runs_rules() && !wired.keeps_exit_code
    })
}

pub(crate) fn state_problems(home: &Home) -> Vec<Diagnostic> {
    let dir = home.state_dir();
    let losses = "so guidance may repeat, calls may be slow, and the log has gaps";
    if let Some(path) = state_dir::unwritable_path(&dir) {
        let message = format!("{} cannot be written, {losses}", path.display());
        let fix = "make it writable, or remove it";
        return vec![Diagnostic::error(Code::StateUnwritable, message).help(fix)];
    }
    let mut problems = Vec::new();
    if let Err(error) = state_dir::try_writing(&dir) {
        let message = format!("{} cannot be written ({error}), {losses}", dir.display());
        let fix = "make room on its disk";
        problems.push(Diagnostic::error(Code::StateUnwritable, message).help(fix));
    }
    if is_mounted_noexec(&home.root) {
        let message = format!(
            "{} is on a file system that is mounted noexec, so every call copies its codec, and a package's stored scripts cannot be started by their own name",
            home.root.display()
        );
        let fix = "set STYLE_HOME to a folder elsewhere";
        problems.push(Diagnostic::warning(Code::HomeNoexec, message).help(fix));
    }
    problems
}

#[cfg(not(target_vendor = "apple"))]
fn is_mounted_noexec(path: &Path) -> bool {
    let noexec = rustix::fs::StatVfsMountFlags::NOEXEC;
    rustix::fs::statvfs(path).is_ok_and(|file_system| file_system.f_flag.contains(noexec))
}

#[cfg(target_vendor = "apple")]
fn is_mounted_noexec(path: &Path) -> bool {
    const MNT_NOEXEC: u32 = 4;
    rustix::fs::statfs(path).is_ok_and(|file_system| file_system.f_flags & MNT_NOEXEC != 0)
}
