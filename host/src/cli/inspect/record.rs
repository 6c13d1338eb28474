//! `style record`.

use std::path::{Path, PathBuf};

use serde_json::json;
use style_install::Workspace;
use style_store::recording::Recording;
use style_text::{printable, shell_word};

use crate::cli::console::{CommandResult, Console, Ending};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: RecordCommand,
}

#[derive(clap::Subcommand)]
enum RecordCommand {
    /// Append every payload and reply to FILE, prompts and file text included
    Start { file: PathBuf },
    /// End the recording
    Stop,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    match &args.action {
        RecordCommand::Start { file } => start(file, workspace, console),
        RecordCommand::Stop => stop(workspace, console),
    }
}

fn start(file: &Path, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let earlier = Recording::current(&workspace.home).map(file_name);
    let file = file_name(Recording::start(&workspace.home, &workspace.scope(), file)?);
    tracing::debug!(file, "started a recording");
    if let Some(earlier) = earlier
        && earlier != file
    {
        console.say(printable(&format!("Stopped recording to {earlier}.")));
    }
    let whose = if workspace.project.is_some() { "this project's" } else { "all" };
    console.say(printable(&format!("Recording {whose} hook calls to {file}.")));
    console.say("It will hold prompts, commands and file text. End it with `style record stop`.");
    console.result = json!({"recording": true, "file": file});
    Ok(Ending::Done)
}

fn stop(workspace: &Workspace, console: &mut Console) -> CommandResult {
    let file = Recording::stop(&workspace.home)?.map(file_name);
    tracing::debug!(file, "stopped any recording");
    match &file {
        Some(file) => console.say(printable(&format!(
            "Stopped. Run the rules over it with `style replay {}`.",
            shell_word(file)
        ))),
        None => console.say("Nothing is being recorded."),
    }
    console.result = json!({"recording": false, "file": file});
    Ok(Ending::Done)
}

fn file_name(recording: Recording) -> String {
    recording.file.to_string_lossy().into_owned()
}
