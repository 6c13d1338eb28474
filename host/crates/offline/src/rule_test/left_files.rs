//! What a call that is only played would leave in the files that it writes.

use std::path::PathBuf;

use style_engine::{Access, EventContext};

use super::repository::MemoryRepository;

pub(super) struct LeftFile {
    pub path: PathBuf,
    /// `None` if it is gone.
    pub text: Option<String>,
    pub is_as_committed: bool,
}

pub(super) fn files_left_by(cx: &EventContext, repository: &MemoryRepository) -> Vec<LeftFile> {
    let disk = cx.world.disk();
    let mut left = Vec::new();
    for file in cx.touched_files().files.iter().filter(|file| file.is_written()) {
        let on_disk = disk.read(&file.path);
        let committed = repository.committed_text(&file.path, on_disk.clone());
        let text = match file.content_text(disk) {
            Some(text) => Some(text.to_owned()),
            None if file.access == [Access::Delete] => None,
            None if restores_files(cx) => committed.clone(),
            // Whatever a program writes, it is not what was there.
            None => Some(on_disk.clone().unwrap_or_default() + "\n"),
        };
        let is_as_committed = text == committed && text != on_disk;
        left.push(LeftFile { path: file.path.clone(), text, is_as_committed });
    }
    left
}

fn restores_files(cx: &EventContext) -> bool {
    let Some(script) = cx.script() else { return false };
    script.analysis.commands.iter().any(|command| {
        let mut subcommands = ["restore", "checkout"].into_iter();
        subcommands.any(|name| command.invocation(&["git".into(), name.into()], &[]).is_some())
    })
}
