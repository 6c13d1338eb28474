//! Records file accesses, and remembers what the script wrote in case it reads or runs it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Walker;
use crate::exposure::{Exposure, Fate, Origins, Portion};
use crate::files::{
    Access, Copying, Destination, FileAccess, FileEffect, Input, Wipe, effects_of_pipe,
    file_effects,
};
use crate::limits::Work;
use crate::listing::Listing;
use crate::path::{Base, FilePath};
use crate::syntax::Language;
use crate::word::{Payload, Word, program};
use crate::{Incomplete, patch};

/// The texts written to each file since it was last overwritten.
pub(super) type WrittenFiles = BTreeMap<(Base, String), Vec<Arc<Word>>>;

impl Walker {
    /// Returns the files that the command reads.
    pub(super) fn touch_files(&mut self, words: &[Word], stdin: &Word) -> Origins {
        let mut effects = file_effects(words);
        if let ("xargs", Some(Listing::Found(find))) = (program(words), Listing::of(stdin)) {
            effects.extend(effects_of_pipe(find, words, file_effects));
        }
        let directory = Arc::clone(&self.scope.directory);
        let mut read = Origins::default();
        for effect in effects {
            if let FileEffect::Each(paths, Access::Read { .. }) = &effect {
                read.add(&self.origins_of_files(paths, stdin));
            }
            self.apply_effect(effect, stdin);
        }
        self.scope.directory = directory;
        read
    }

    fn wipe(&mut self, folder: &Word) {
        let Some(path) = self.locate(folder) else { return };
        let is_here = matches!(folder.text(), "." | "./");
        let previous = self.scope.previous_directory.as_ref();
        let if_cd_fails =
            previous.filter(|_| is_here && self.scope.is_cd_unchecked && !self.mode.is_remote);
        self.analysis
            .wipes
            .push(Wipe { path, if_cd_fails: if_cd_fails.map(|path| path.to_file_path()) });
    }

    fn apply_effect(&mut self, effect: FileEffect, stdin: &Word) {
        match effect {
            FileEffect::Each(paths, access) => self.access_each(&paths, &access),
            FileEffect::Write { paths, append, from } => {
                let text = Arc::new(self.input(from, stdin));
                for path in &paths {
                    if let Some(path) = self.locate(path) {
                        self.write(path, append, &text);
                    }
                }
            }
            FileEffect::Copy(copying) => self.copy_files(&copying, stdin),
            FileEffect::Wipe(folders) => folders.iter().for_each(|folder| self.wipe(folder)),
            FileEffect::NewCheckout(folder) => {
                let folder = self.locate(&folder);
                self.analysis.new_folders.extend(folder);
            }
            FileEffect::Patch(from) => {
                let patch = patch::parse(self.input(from, stdin).text());
                if patch.unreadable {
                    self.report(Incomplete::UnreadablePatch);
                }
                self.access_directory(Access::Patch(patch));
            }
            FileEffect::Diff(from, format) => {
                let text = self.input(from, stdin);
                if let Some(Payload::Source(source)) = text.payload.as_deref() {
                    self.access_directory(Access::Diff { source: source.clone(), format });
                } else if !text.text().is_empty() {
                    self.access_directory(Access::Patch(format.parse(text.text())));
                }
            }
            FileEffect::Enter(directory) => {
                self.scope.directory = Arc::new(self.absolute(&directory))
            }
        }
    }

    fn copy_files(&mut self, copying: &Copying, stdin: &Word) {
        let &Copying { recursive, destination, moves, .. } = copying;
        for source in &copying.sources {
            let to = self.copy(&copying.to);
            let Some(path) = self.locate(&to) else { return };
            let written = self.written_text(source);
            let Some(source) = self.locate(source) else {
                let text = Arc::new(self.contents(source, stdin));
                self.write(path, false, &text);
                continue;
            };
            if let Some(text) = written
                && destination != Destination::Inside
            {
                self.write_copy(path.clone(), &Arc::new(text));
            }
            let fate = Fate::Copied { to: path.clone(), destination, portion: Portion::All };
            self.analysis.exposures.push(Exposure { path: source.clone(), fate });
            let kind = Access::Copy { source, recursive, destination, moves };
            self.access(path, kind);
        }
    }

    /// Records a patch, whose own paths start from the current directory.
    fn access_directory(&mut self, kind: Access) {
        if self.mode.is_remote {
            return;
        }
        let path = self.copy(&Arc::clone(&self.scope.directory)).to_file_path();
        self.access(path, kind);
    }

    /// Notes that a copy holds the text which the script wrote to its source. A name without an
    /// extension may be a directory, and so is not reported as written.
    fn write_copy(&mut self, path: FilePath, text: &Arc<Word>) {
        let name = path.text.rsplit('/').next().unwrap_or("");
        if name.trim_start_matches('.').contains('.') {
            self.write(path, false, text);
        } else {
            self.written.insert(path.identity(), vec![Arc::clone(text)]);
        }
    }

    fn input(&mut self, input: Input, stdin: &Word) -> Word {
        match input {
            Input::Stdin => self.copy(stdin),
            Input::File(path) => self.contents(&path, stdin),
            Input::Text(text) => text,
        }
    }

    /// Where `path` leads, unless it is no file.
    pub(super) fn locate(&mut self, path: &Word) -> Option<FilePath> {
        // A subcommand such as `rm` is more often about some other thing with a name.
        let is_mere_name = self.mode.is_guess && !path.text().contains(['.', '/', '*', '~']);
        if is_mere_name {
            return None;
        }
        if self.mode.is_remote {
            return self.mounted(path);
        }
        if path.has_forgotten_part() {
            self.report(Incomplete::TooLarge);
        }
        let is_windows_stream = self.mode.language != Language::Bash
            && ["nul", "$null"].contains(&path.text().to_ascii_lowercase().as_str());
        if path.text().is_empty()
            || path.payload.is_some()
            || path.has_rearranged_part()
            || is_windows_stream
        {
            return None;
        }
        Some(self.absolute(path).to_file_path()).filter(|path| !path.is_stream())
    }

    /// The file of ours that a container's path stands for, if it stands for one.
    fn mounted(&mut self, path: &Word) -> Option<FilePath> {
        if self.scope.mounts.is_empty() || path.text().is_empty() {
            return None;
        }
        let path = self.absolute(path);
        let holding = self.scope.mounts.iter().filter(|mount| {
            let rest = path.text().strip_prefix(&mount.inside);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
        let mount = holding.max_by_key(|mount| mount.inside.len())?;
        Some(Word::join([&mount.ours, &path.tail(mount.inside.len())], "").to_file_path())
    }

    fn access(&mut self, path: FilePath, kind: Access) {
        self.analysis.files.push(FileAccess { path, kind, step: self.analysis.commands.len() });
    }

    pub(super) fn access_each(&mut self, paths: &[Word], kind: &Access) {
        for path in paths {
            if let Some(path) = self.locate(path) {
                self.access(path, kind.clone());
            }
        }
    }

    pub(super) fn write(&mut self, path: FilePath, append: bool, text: &Arc<Word>) {
        self.note_copy(&text.origins, &path);
        let texts = self.written.entry(path.identity()).or_default();
        if !append {
            texts.clear();
        } else if texts.is_empty() {
            texts.push(Arc::new(Word::unknown()));
        }
        texts.push(Arc::clone(text));

        let is_known = text.is_literal() || !text.text().is_empty();
        let text = if is_known { Some(Arc::clone(text)) } else { None };
        let kind = if append { Access::Append { text } } else { Access::Overwrite { text } };
        self.access(path, kind);
    }

    /// What is known of the text that reading `path` gives.
    pub(super) fn contents(&mut self, path: &Word, stdin: &Word) -> Word {
        match (path.payload.as_deref(), path.text()) {
            (Some(Payload::Stream(output)), _) => self.copy(output),
            (_, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") => self.copy(stdin),
            (_, "/dev/null") => Word::default(),
            _ => {
                let file = self.locate(path);
                let mut text = self.written_text(path).unwrap_or_else(|| {
                    let mut text = Word::unknown();
                    text.payload = file.clone().map(|file| Arc::new(Payload::Source(file)));
                    text
                });
                text.origins = file.map(Origins::file).unwrap_or_default();
                text
            }
        }
    }

    pub(super) fn written_text(&mut self, path: &Word) -> Option<Word> {
        if self.written.is_empty() || !self.afford(Work::Values, 1) {
            return None;
        }
        let identity = self.locate(path)?.identity();
        let texts = self.written.get(&identity)?.clone();
        if !self.afford(Work::Values, texts.iter().map(|text| text.size()).sum()) {
            return None;
        }
        Some(Word::join(texts.iter().map(Arc::as_ref), ""))
    }
}
