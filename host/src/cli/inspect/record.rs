//! `style record`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use style_install::Workspace;
use style_store::recording::Recording;
use style_text::{printable, shell_word};

use crate::cli::console::{Console, Ending};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Append every payload and reply to FILE, prompts and file text included
    Start { file: PathBuf },
    /// End the recording
    Stop,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let home = &workspace.home;
    let name = |recording: &Recording| recording.file.to_string_lossy().into_owned();
    let (is_on, file) = match &args.action {
        Action::Start { file } => {
            let earlier = Recording::current(home).as_ref().map(name);
            let file = name(&Recording::start(home, &workspace.scope(), file)?);
            if let Some(earlier) = earlier.filter(|earlier| *earlier != file) {
                console.say(printable(&format!("Stopped recording to {earlier}.")));
            }
            let whose = if workspace.project.is_some() { "this project's" } else { "all" };
            console.say(printable(&format!("Recording {whose} hook calls to {file}.")));
            console.say(
                "It will hold prompts, commands and file text. End it with `style record stop`.",
            );
            (true, Some(file))
        }
        Action::Stop => {
            let file = Recording::stop(home)?.as_ref().map(name);
            console.say(file.as_ref().map_or("Nothing is being recorded.".into(), |file| {
                printable(&format!(
                    "Stopped. Run the rules over it with `style replay {}`.",
                    shell_word(file)
                ))
            }));
            (false, file)
        }
    };
    console.result = json!({"recording": is_on, "file": file});
    Ok(Ending::Done)
}
