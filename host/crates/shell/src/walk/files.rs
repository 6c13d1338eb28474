//! Records file accesses, and remembers what the script wrote in case it reads or runs it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Walker;
use crate::files::routes::{Input, Route, routes};
use crate::files::{Access, Base, Destination, FileAccess, FilePath};
use crate::limits::Work;
use crate::syntax::Language;
use crate::word::{Payload, Word};
use crate::{Incomplete, patch};

/// The texts written to each file since it was last overwritten.
pub(super) type Written = BTreeMap<(Base, String), Vec<Arc<Word>>>;

impl Walker {
    pub(super) fn touch_files(&mut self, words: &[Word], stdin: &Word) {
        let directory = Rc::clone(&self.scope.directory);
        for route in routes(words) {
            self.follow(route, stdin);
        }
        self.scope.directory = directory;
    }

    fn follow(&mut self, route: Route, stdin: &Word) {
        match route {
            Route::Each(paths, access) => {
                for path in &paths {
                    self.access(path, access.clone());
                }
            }
            Route::Write { paths, append, from } => {
                let text = Arc::new(self.input(from, stdin));
                for path in &paths {
                    if let Some(path) = self.locate(path) {
                        self.write(path, append, &text);
                    }
                }
            }
            Route::Copy { sources, to, recursive, destination, moves } => {
                for source in &sources {
                    let to = self.copy(&to);
                    let Some(path) = self.locate(&to) else { return };
                    let known =
                        self.written_text(source).filter(|_| destination != Destination::Inside);
                    if let Some(source) = self.locate(source) {
                        if let Some(text) = known {
                            self.pass_on(path.clone(), &Arc::new(text));
                        }
                        let kind = Access::Copy { source, recursive, destination, moves };
                        self.analysis.files.push(FileAccess { path, kind });
                    } else {
                        let text = Arc::new(self.contents(source, stdin));
                        self.write(path, false, &text);
                    }
                }
            }
            Route::Patch(from) => {
                let patch = patch::parse(self.input(from, stdin).text());
                self.report(patch.unreadable.then_some(Incomplete::UnreadablePatch));
                let path = FilePath::new(&self.copy(&Rc::clone(&self.scope.directory)));
                let kind = Access::Patch(patch);
                self.analysis.files.push(FileAccess { path, kind });
            }
            Route::Diff(from, format) => {
                let text = self.input(from, stdin);
                let kind = match text.payload.as_deref() {
                    Some(Payload::Source(source)) => {
                        Access::Diff { source: source.clone(), format }
                    }
                    _ if text.text().is_empty() => return,
                    _ => Access::Patch(format.parse(text.text())),
                };
                let path = FilePath::new(&self.copy(&Rc::clone(&self.scope.directory)));
                self.analysis.files.push(FileAccess { path, kind });
            }
            Route::Enter(directory) => self.scope.directory = Rc::new(self.absolute(&directory)),
        }
    }

    /// Notes that a copy holds the text which the script wrote to its source. A name without an
    /// extension may be a directory, and so is not reported as written.
    fn pass_on(&mut self, path: FilePath, text: &Arc<Word>) {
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
        self.report(path.has_forgotten_part().then_some(Incomplete::TooLarge));
        let is_windows_stream = self.mode.language != Language::Bash
            && ["nul", "$null"].contains(&path.text().to_ascii_lowercase().as_str());
        if path.text().is_empty()
            || path.payload.is_some()
            || path.has_rearranged_part()
            || is_windows_stream
        {
            return None;
        }
        Some(FilePath::new(&self.absolute(path))).filter(|path| !path.is_stream())
    }

    pub(super) fn access(&mut self, path: &Word, kind: Access) {
        if let Some(path) = self.locate(path) {
            self.analysis.files.push(FileAccess { path, kind });
        }
    }

    pub(super) fn write(&mut self, path: FilePath, append: bool, text: &Arc<Word>) {
        let texts = self.written.entry(path.identity()).or_default();
        if !append {
            texts.clear();
        } else if texts.is_empty() {
            texts.push(Arc::new(Word::unknown()));
        }
        texts.push(Arc::clone(text));

        let is_known = text.is_literal() || !text.text().is_empty();
        let text = is_known.then(|| Arc::clone(text));
        let kind = if append { Access::Append { text } } else { Access::Overwrite { text } };
        self.analysis.files.push(FileAccess { path, kind });
    }

    /// What is known of the text that reading `path` gives.
    pub(super) fn contents(&mut self, path: &Word, stdin: &Word) -> Word {
        match (path.payload.as_deref(), path.text()) {
            (Some(Payload::Stream(output)), _) => self.copy(output),
            (_, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") => self.copy(stdin),
            (_, "/dev/null") => Word::default(),
            _ => self.written_text(path).unwrap_or_else(|| {
                let mut text = Word::unknown();
                text.payload = self.locate(path).map(|file| Arc::new(Payload::Source(file)));
                text
            }),
        }
    }

    pub(super) fn written_text(&mut self, path: &Word) -> Option<Word> {
        if self.written.is_empty() || !self.afford(Work::Values, 1) {
            return None;
        }
        let identity = self.locate(path)?.identity();
        let texts = self.written.get(&identity)?.clone();
        let affordable = self.afford(Work::Values, texts.iter().map(|it| it.size()).sum());
        affordable.then(|| Word::join(texts.iter().map(Arc::as_ref), ""))
    }
}
