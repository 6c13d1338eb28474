//! What about this machine spoils a hook call: the shell that runs it, and the home's file system.

use std::process::Command;
use std::time::Duration;

use rustix::fs::StatVfsMountFlags;
use style_engine::Kind;
use style_engine::harness::Manifest;
use style_install::WiredCommand;
use style_store::{Home, state_dir};
use style_sys::process;
use style_sys::process::Job;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{excerpt, printable};
use style_wasm::hook_shell;

const PATIENCE: Duration = Duration::from_secs(10);

/// Whatever a start-up file prints lands in front of our reply.
pub(crate) fn printing_shell(manifest: &Manifest, commands: &[String]) -> Option<Diagnostic> {
    let shell = hook_shell::of(manifest)?;
    let mut command = Command::new(&shell);
    command.args(["-c", "true"]);
    let job = Job { stdin: &[], timeout: PATIENCE, merge_output: false, until: None };
    let printed = process::run(command, &job).ok()?.stdout;
    let printed = String::from_utf8_lossy(&printed);
    let line = printed.lines().find(|line| !line.trim().is_empty())?;
    let cause = format!(
        "{} runs hooks in {}, which prints {} as it starts",
        manifest.title,
        shell.display(),
        printable(&excerpt(line))
    );
    let silence = "have its start-up files print only in an interactive shell";
    let before_call = manifest.event_of(Kind::ToolPre).map(|event| &event.name);
    let mut wired = commands.iter().filter_map(|command| WiredCommand::parse(command));
    let loses_refusals =
        wired.any(|one| Some(&one.event) == before_call && one.runs_rules() && !one.may_exit_2);
    Some(if loses_refusals {
        Diagnostic::error(Code::ShellPrints, format!("{cause}, so it ignores every refusal"))
            .help(format!("{silence}, or run `style sync --trust` for hooks whose refusals hold"))
    } else {
        Diagnostic::warning(Code::ShellPrints, format!("{cause}, so guidance and notices are lost"))
            .help(silence)
    })
}

pub(crate) fn state_problems(home: &Home) -> Vec<Diagnostic> {
    let dir = home.state_dir();
    let losses = "so guidance may repeat, calls may be slow, and the log has gaps";
    if let Some(path) = state_dir::unwritable_path(&dir) {
        let message = format!("{} cannot be written, {losses}", path.display());
        return vec![
            Diagnostic::error(Code::StateUnwritable, message)
                .help("make it writable, or remove it"),
        ];
    }
    let mut problems = Vec::new();
    if let Err(error) = state_dir::try_writing(&dir) {
        let message = format!("{} cannot be written ({error}), {losses}", dir.display());
        problems
            .push(Diagnostic::error(Code::StateUnwritable, message).help("make room on its disk"));
    }
    if rustix::fs::statvfs(&home.root)
        .is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::NOEXEC))
    {
        let message = format!(
            "{} is on a file system that is mounted noexec, so every call copies its codec, and a package's stored scripts cannot be started by their own name",
            home.root.display()
        );
        problems.push(
            Diagnostic::warning(Code::HomeNoexec, message)
                .help("set STYLE_HOME to a folder elsewhere"),
        );
    }
    problems
}
