//! Redirections: where a statement's input comes from, and where its output goes.

use std::sync::Arc;

use tree::{Expansion, Part, RedirectTarget};

use super::Walker;
use crate::files::Access;
use crate::limits::Work;
use crate::path::FilePath;
use crate::syntax;
use crate::syntax::tree;
use crate::word::Word;

const STDIN: u32 = 0;
const STDOUT: u32 = 1;

#[derive(Default)]
pub(super) struct Streams<'a> {
    /// What replaces standard input.
    pub input: Option<Word>,
    sinks: Vec<Sink<'a>>,
    /// The index of the sink that takes standard output.
    output: Option<usize>,
}

/// Somewhere to write to, which is settled once the text is known.
enum Sink<'a> {
    /// One of these, depending on a variable.
    Files {
        paths: Vec<FilePath>,
        append: bool,
    },
    Process(&'a tree::List),
    Elsewhere,
}

impl Streams<'_> {
    pub(super) fn diverts_output(&self) -> bool {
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
                RedirectTarget::Heredoc(heredoc) => (Some(self.heredoc(heredoc, stdin)), None),
                RedirectTarget::HereString(word) => {
                    (Some(self.input_text(word, "\n", stdin)), None)
                }
                RedirectTarget::Read(word) => {
                    let read = Access::Read { recursive: false, searches: false };
                    (Some(self.source_file(word, read, stdin)), None)
                }
                RedirectTarget::ReadWrite(word) => {
                    let edit = Access::Edit { script: None };
                    (Some(self.source_file(word, edit, stdin)), None)
                }
                RedirectTarget::Write(word) => (None, self.sink(word, false, stdin)),
                RedirectTarget::Append(word) => (None, self.sink(word, true, stdin)),
                RedirectTarget::Duplicate(word) => {
                    (None, self.duplicate(word, redirect.descriptor, stdin))
                }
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
                Sink::Files { paths, append } => {
                    let text = Arc::new(text);
                    for path in paths {
                        self.write(path, append, &text);
                    }
                }
                Sink::Process(list) => {
                    let status = self.statuses.last;
                    output.push_word(&self.in_subshell(|walker| walker.list(list, &text)));
                    self.statuses.last = status;
                }
                Sink::Elsewhere => self.show(&text.origins),
            }
        }
        output
    }

    fn source_file(&mut self, word: &tree::RawWord, access: Access, stdin: &Word) -> Word {
        let paths = self.expand_to_paths(word, stdin);
        self.access_each(&paths, &access);
        self.has_guessed |= paths.len() > 1;
        let mut text = self.contents(&paths[0], stdin);
        text.origins.add(&self.origins_of_files(&paths[1..], stdin));
        text
    }

    /// The text of a heredoc or here-string. If it may be one of several, they come in a row.
    fn input_text(&mut self, word: &tree::RawWord, ending: &str, stdin: &Word) -> Word {
        let mut texts = self.expand_to_texts(word, stdin).into_iter();
        let mut all = texts.next().unwrap_or_default();
        all.push_str(ending);
        for text in texts {
            all.push_gap("");
            all.push_word(&text);
            all.push_str(ending);
        }
        all
    }

    /// Nothing if the target is standard output itself.
    fn sink<'a>(
        &mut self,
        word: &'a tree::RawWord,
        append: bool,
        stdin: &Word,
    ) -> Option<Sink<'a>> {
        if let [Part::Expansion { kind, .. }] = word.parts.as_slice()
            && let Expansion::Process(list) = kind
        {
            return Some(Sink::Process(list));
        }
        let paths = self.expand_to_paths(word, stdin);
        if paths.iter().all(|path| matches!(path.text(), "/dev/stdout" | "/dev/fd/1")) {
            return None;
        }
        if paths.iter().any(|path| matches!(path.text(), "/dev/stderr" | "/dev/tty")) {
            return Some(Sink::Elsewhere);
        }
        Some(self.file_sink(&paths, append))
    }

    fn file_sink<'a>(&mut self, paths: &[Word], append: bool) -> Sink<'a> {
        let paths = paths.iter().filter_map(|path| self.locate(path)).collect();
        Sink::Files { paths, append }
    }

    /// `>&word` is a file when the word is not a descriptor.
    fn duplicate<'a>(&mut self, word: &tree::RawWord, from: u32, stdin: &Word) -> Option<Sink<'a>> {
        let targets = self.expand_to_paths(word, stdin);
        let target = &targets[0];
        let is_descriptor = target.text().chars().all(|c| c.is_ascii_digit() || c == '-');
        if from != STDOUT || target.text() == "1" || target.is_opaque() {
            None
        } else if is_descriptor {
            Some(Sink::Elsewhere)
        } else {
            Some(self.file_sink(&targets, false))
        }
    }

    fn heredoc(&mut self, heredoc: &tree::Heredoc, stdin: &Word) -> Word {
        let body = heredoc.body.get().map(String::as_str).unwrap_or("");
        if self.mode.repeated && !self.afford(Work::Values, body.len()) {
            return Word::unknown();
        }
        let has_expansions = memchr::memchr3(b'$', b'`', b'\\', body.as_bytes()).is_some();
        if !(heredoc.expands && has_expansions && self.may_read_script(body)) {
            return Word::literal(body);
        }
        let (word, problem) = syntax::parse_heredoc(body, &mut self.budget.tokens);
        self.report(problem);
        self.input_text(&word, "", stdin)
    }
}
