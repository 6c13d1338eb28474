//! The parser's state, and reading at the level of characters and tokens.

use std::rc::Rc;

use super::Language;
use super::tree::{Heredoc, Span};
use crate::Incomplete;
use crate::limits::{MAX_DEPTH, MAX_REPLAYED_BYTES};

pub(super) struct Parser<'a> {
    source: &'a Rc<str>,
    /// The source, cut off at `position` while the parser is halted.
    text: &'a str,
    pub position: usize,
    /// The character that joins its line to the next.
    continuation: u8,
    depth: usize,
    halted: bool,
    tokens: &'a mut usize,
    /// How many more bytes may be scanned for a closing bracket before they are parsed.
    lookahead: usize,
    /// Heredocs whose bodies start after the next newline.
    pub heredocs: Vec<Rc<Heredoc>>,
    pub in_substitution: bool,
    /// See [`RawWord::nested_in`](super::tree::RawWord::nested_in).
    pub nested_in: Option<u64>,
    /// How many `{` are open.
    pub open_groups: usize,
    pub open_foreach_loops: usize,
    /// What was open at the depth limit and is still to be closed, outermost first.
    pub abandoned: Vec<Opening>,
    /// The same for the current halt, innermost first.
    unwound: Vec<Opening>,
    pub problem: Option<Incomplete>,
}

/// The constructs that decide how the text after them is quoted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    Parenthesis,
    DoubleQuote,
    Parameter,
}

pub(super) fn is_metacharacter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: &'a Rc<str>, language: Language, tokens: &'a mut usize) -> Self {
        Self {
            source,
            text: source,
            position: 0,
            continuation: match language {
                Language::Bash => b'\\',
                Language::PowerShell => b'`',
                Language::Cmd => b'^',
            },
            depth: 0,
            halted: false,
            tokens,
            lookahead: source.len()
                + (source.len() + 256).min(MAX_REPLAYED_BYTES / 4) * (MAX_DEPTH / 4),
            heredocs: Vec::new(),
            in_substitution: false,
            nested_in: Some(0),
            open_groups: 0,
            open_foreach_loops: 0,
            abandoned: Vec::new(),
            unwound: Vec::new(),
            problem: None,
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub(super) fn span_from(&self, start: usize) -> Span {
        Span { source: Rc::clone(self.source), range: start..self.position }
    }

    /// The next byte, after any line continuations.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.position = self.after_continuations(self.position);
        self.text.as_bytes().get(self.position).copied()
    }

    /// Consumes one character, as it stands.
    pub(super) fn take_char(&mut self) -> &'a str {
        match self.rest().chars().next() {
            Some(next) => self.take(next.len_utf8()),
            None => "",
        }
    }

    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.position += length;
        taken
    }

    /// Consumes up to the first byte that `stop` accepts, which must not split a character.
    pub(super) fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.bytes().position(stop).unwrap_or(rest.len()))
    }

    /// Whether there is a next byte, and `accept` takes it.
    pub(super) fn at_byte(&mut self, accept: impl FnOnce(u8) -> bool) -> bool {
        self.peek().is_some_and(accept)
    }

    pub(super) fn at(&mut self, token: &str) -> bool {
        self.end_of(token).is_some()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let end = self.end_of(token);
        self.position = end.unwrap_or(self.position);
        end.is_some()
    }

    pub(super) fn at_keyword(&mut self, keyword: &str) -> bool {
        let Some(end) = self.end_of(keyword) else { return false };
        let next = self.text.as_bytes().get(self.after_continuations(end));
        next.is_none_or(|&byte| is_metacharacter(byte))
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(keyword)
    }

    /// Where `token` ends, if it comes next. A line continuation may fall anywhere in it.
    fn end_of(&mut self, token: &str) -> Option<usize> {
        if self.peek() != token.bytes().next() {
            return None;
        }
        let mut position = self.position;
        for expected in token.bytes() {
            position = self.after_continuations(position);
            if self.text.as_bytes().get(position) != Some(&expected) {
                return None;
            }
            position += 1;
        }
        Some(position)
    }

    fn after_continuations(&self, mut position: usize) -> usize {
        while let [escape, b'\n', ..] = self.text.as_bytes()[position..]
            && escape == self.continuation
        {
            position += 2;
        }
        position
    }

    /// Skips spaces and a comment, but not the end of the line.
    pub(super) fn skip_blanks(&mut self) {
        while let Some(b' ' | b'\t') = self.peek() {
            self.position += 1;
        }
        if self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    pub(super) fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredoc_bodies();
            self.skip_blanks();
        }
    }

    /// The text after the bracket that closes the one at `offset` from here. Looking ahead,
    /// rather than trying one parse and then another, keeps nested brackets linear.
    pub(super) fn after_brackets(&mut self, offset: usize, open: u8, close: u8) -> Option<&'a str> {
        let text = self.rest().get(offset..)?;
        let (mut depth, mut quote, mut escaped) = (0_usize, None, false);
        for (index, byte) in text.bytes().enumerate() {
            if self.lookahead == 0 {
                self.report(Incomplete::TooLarge);
                break;
            }
            self.lookahead -= 1;
            match byte {
                _ if escaped => escaped = false,
                b'\\' if quote != Some(b'\'') => escaped = true,
                b'\'' if quote == Some(b'$') => quote = None,
                b'\'' | b'"' | b'`' if quote == Some(byte) => quote = None,
                _ if quote.is_some() => {}
                b'\'' if text.as_bytes()[..index].ends_with(b"$") => quote = Some(b'$'),
                b'\'' | b'"' | b'`' => quote = Some(byte),
                _ if byte == open => depth += 1,
                _ if byte == close && depth <= 1 => return Some(&text[index + 1..]),
                _ if byte == close => depth -= 1,
                _ => {}
            }
        }
        None
    }

    pub(super) fn report(&mut self, problem: Incomplete) {
        problem.add_to(&mut self.problem);
    }

    /// Consumes the end of a construct, or notes that it is missing.
    pub(super) fn close(&mut self, opening: Opening) {
        let (token, name) = match opening {
            Opening::Parenthesis => (")", "parenthesis"),
            Opening::DoubleQuote => ("\"", "double quote"),
            Opening::Parameter => ("}", "`${`"),
        };
        if self.halted {
            self.unwound.push(opening);
        } else if !self.eat(token) {
            self.report(Incomplete::Unclosed(name));
        }
    }

    /// Runs `parse` one level down. Every cycle in the grammar passes through here.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.halt(Incomplete::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn count_token(&mut self) {
        match self.tokens.checked_sub(1) {
            Some(left) => *self.tokens = left,
            None => self.halt(Incomplete::TooLarge),
        }
    }

    fn halt(&mut self, reason: Incomplete) {
        self.report(reason);
        self.halted = true;
        self.text = &self.text[..self.position];
    }

    /// Goes on after a halt, if there was one and tokens are left.
    pub(super) fn resume(&mut self) -> bool {
        let resumable = self.halted && *self.tokens > 0;
        if resumable {
            self.halted = false;
            self.text = self.source;
            self.abandoned.extend(self.unwound.drain(..).rev());
        }
        resumable
    }
}
