//! Redirections: where a statement's input comes from, and where its output goes.

use std::sync::Arc;

use super::Walker;
use crate::shell::files::{Access, FilePath};
use crate::shell::limits::Work;
use crate::shell::syntax::{self, tree};
use crate::shell::word::Word;
use tree::{Expansion, Part, Target};

const STDIN: u32 = 0;
const STDOUT: u32 = 1;

#[derive(Default)]
pub struct Streams<'a> {
    /// What replaces standard input.
    pub input: Option<Word>,
    sinks: Vec<Sink<'a>>,
    /// The index of the sink that takes standard output.
    output: Option<usize>,
}

/// Somewhere to write to, which is settled once the text is known.
enum Sink<'a> {
    File { path: FilePath, append: bool },
    Process(&'a tree::List),
    Elsewhere,
}

impl Streams<'_> {
    pub fn diverts_output(&self) -> bool {
        self.output.is_some()
    }
}

impl Walker {
    pub(super) fn open<'a>(
        &mut self,
        redirects: &'a [tree::Redirect],
        stdin: &Word,
    ) -> Streams<'a> {
        let mut streams = Streams::default();
        for redirect in redirects {
            let (input, sink) = match &redirect.target {
                Target::Heredoc(heredoc) => (Some(self.heredoc(heredoc, stdin)), None),
                Target::HereString(word) => {
                    let mut text = self.expand_to_text(word, stdin);
                    text.push_str("\n");
                    (Some(text), None)
                }
                Target::Read(word) => {
                    let read = Access::Read { recursive: false };
                    (Some(self.source_file(word, read, stdin)), None)
                }
                Target::ReadWrite(word) => {
                    let edit = Access::Edit { script: None };
                    (Some(self.source_file(word, edit, stdin)), None)
                }
                Target::Write(word) => (None, self.sink(word, false, stdin)),
                Target::Append(word) => (None, self.sink(word, true, stdin)),
                Target::Duplicate(word) => (None, self.duplicate(word, redirect.descriptor, stdin)),
            };
            if redirect.descriptor == STDIN && input.is_some() {
                streams.input = input;
            }
            if redirect.descriptor == STDOUT && sink.is_some() {
                streams.output = Some(streams.sinks.len());
            }
            streams.sinks.extend(sink);
        }
        streams
    }

    /// Sends `output` where the redirections say, and returns what is left for the caller.
    pub(super) fn deliver(&mut self, streams: Streams<'_>, mut output: Word) -> Word {
        for (index, sink) in streams.sinks.into_iter().enumerate() {
            let text = if streams.output == Some(index) {
                std::mem::take(&mut output)
            } else {
                Word::unknown()
            };
            match sink {
                Sink::File { path, append } => self.write(path, append, &Arc::new(text)),
                Sink::Process(list) => {
                    output.push_word(&self.in_subshell(|walker| walker.list(list, &text)));
                }
                Sink::Elsewhere => {}
            }
        }
        output
    }

    fn source_file(&mut self, word: &tree::Word, access: Access, stdin: &Word) -> Word {
        let path = self.expand_to_path(word, stdin);
        self.access(&path, access);
        self.contents(&path, stdin)
    }

    /// Nothing if the target is standard output itself.
    fn sink<'a>(&mut self, word: &'a tree::Word, append: bool, stdin: &Word) -> Option<Sink<'a>> {
        if let [Part::Expansion { kind, .. }] = word.parts.as_slice()
            && let Expansion::Process(list) = kind
        {
            return Some(Sink::Process(list));
        }
        let path = self.expand_to_path(word, stdin);
        let is_stdout = matches!(path.text(), "/dev/stdout" | "/dev/fd/1");
        (!is_stdout).then(|| self.file_sink(&path, append))
    }

    fn file_sink<'a>(&mut self, path: &Word, append: bool) -> Sink<'a> {
        let path = self.locate(path);
        path.map_or(Sink::Elsewhere, |path| Sink::File { path, append })
    }

    /// `>&word` is a file when the word is not a descriptor.
    fn duplicate<'a>(&mut self, word: &tree::Word, from: u32, stdin: &Word) -> Option<Sink<'a>> {
        let target = self.expand_to_path(word, stdin);
        let is_descriptor = target
            .text()
            .chars()
            .all(|c| c.is_ascii_digit() || c == '-');
        if from != STDOUT || target.text() == "1" || target.is_opaque() {
            None
        } else if is_descriptor {
            Some(Sink::Elsewhere)
        } else {
            Some(self.file_sink(&target, false))
        }
    }

    fn heredoc(&mut self, heredoc: &tree::Heredoc, stdin: &Word) -> Word {
        let body = heredoc.body.get().map_or("", String::as_str);
        if self.mode.repeated && !self.afford(Work::Values, body.len()) {
            return Word::unknown();
        }
        let has_expansions = memchr::memchr3(b'$', b'`', b'\\', body.as_bytes()).is_some();
        if !(heredoc.expands && has_expansions && self.may_read_script(body)) {
            return Word::literal(body);
        }
        let (word, problem) = syntax::parse_heredoc(body, &mut self.budget.tokens);
        self.report(problem);
        self.expand_to_text(&word, stdin)
    }
}
