//! Redirections and heredocs.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::parser::Parser;
use super::tree::{Heredoc, Part, RawWord, Redirect, RedirectTarget};
use crate::Incomplete;
use crate::word::name_length;

/// Stands for the descriptor that bash picks in `{name}>file`.
const NAMED_DESCRIPTOR: u32 = 10;

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Option<Redirect> {
        let start = self.position;
        let explicit = self.descriptor();
        let default = u32::from(self.peek() != Some(b'<'));
        let Some(target) = self.redirect_target(explicit.is_some()) else {
            self.position = start;
            return None;
        };
        let descriptor = explicit.unwrap_or(default);
        Some(Redirect { descriptor, target })
    }

    fn descriptor(&mut self) -> Option<u32> {
        let rest = self.rest();
        if let Some(name) = rest.strip_prefix('{') {
            let length = name_length(name);
            if length == 0 || !name[length..].starts_with('}') {
                return None;
            }
            self.take(length + 2);
            return Some(NAMED_DESCRIPTOR);
        }
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let number = rest[..digits].parse().ok()?;
        self.take(digits);
        Some(number)
    }

    fn redirect_target(&mut self, has_descriptor: bool) -> Option<RedirectTarget> {
        let target: fn(RawWord) -> RedirectTarget = match self.peek()? {
            b'<' | b'>' if self.at_word() => return None,
            b'<' if self.eat("<<<") => RedirectTarget::HereString,
            b'<' if self.eat("<<") => return Some(self.heredoc()),
            b'<' if self.eat("<&") => RedirectTarget::Duplicate,
            b'<' if self.eat("<>") => RedirectTarget::ReadWrite,
            b'<' if self.eat("<") => RedirectTarget::Read,
            // In zsh, `!` does what `|` does.
            b'>' if self.eat(">>! ") || self.eat(">>|") || self.eat(">>") => RedirectTarget::Append,
            b'>' if self.eat(">&! ") || self.eat(">&") => RedirectTarget::Duplicate,
            b'>' if self.eat(">|") || self.eat(">!") || self.eat(">") => RedirectTarget::Write,
            b'&' if !has_descriptor && self.eat("&>>") => RedirectTarget::Append,
            b'&' if !has_descriptor && (self.eat("&>! ") || self.eat("&>|") || self.eat("&>")) => {
                RedirectTarget::Write
            }
            _ => return None,
        };
        Some(target(self.required_word()))
    }

    fn required_word(&mut self) -> RawWord {
        self.skip_blanks();
        if !self.at_word() {
            self.report(Incomplete::InvalidSyntax);
        }
        self.word()
    }

    fn heredoc(&mut self) -> RedirectTarget {
        let strips_tabs = self.eat("-");
        let word = self.required_word();
        let heredoc = Rc::new(Heredoc {
            delimiter: word.unexpanded(),
            strips_tabs,
            expands: !word.parts.iter().any(|part| matches!(part, Part::Quoted(_))),
            body: OnceCell::new(),
        });
        if !word.parts.is_empty() {
            self.heredocs.push(Rc::clone(&heredoc));
        }
        RedirectTarget::Heredoc(heredoc)
    }

    pub(super) fn read_heredoc_bodies(&mut self) {
        for heredoc in mem::take(&mut self.heredocs) {
            heredoc.body.get_or_init(|| self.heredoc_body(&heredoc));
        }
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc) -> String {
        let mut body = String::new();
        while !self.rest().is_empty() {
            if heredoc.strips_tabs {
                self.take_until(|byte| byte != b'\t');
            }
            if self.eat_delimiter_before_parenthesis(&heredoc.delimiter) {
                return body;
            }
            let line_start = body.len();
            self.heredoc_line(heredoc.expands, &mut body);
            if body[line_start..] == heredoc.delimiter {
                body.truncate(line_start);
                return body;
            }
            body.push('\n');
        }
        self.report(Incomplete::Unclosed("heredoc"));
        body
    }

    /// Inside `$( )`, bash also ends a heredoc at a line such as `EOF)`.
    fn eat_delimiter_before_parenthesis(&mut self, delimiter: &str) -> bool {
        if self.in_substitution
            && let Some(line) = self.rest().lines().next()
            && let Some(after) = line.strip_prefix(delimiter)
            && after.contains(')')
        {
            self.take(delimiter.len());
            return true;
        }
        false
    }

    fn heredoc_line(&mut self, joins_lines: bool, body: &mut String) {
        loop {
            let rest = self.rest();
            let line = self.take(memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()));
            self.take_char();
            let backslashes = line.bytes().rev().take_while(|&byte| byte == b'\\').count();
            if !joins_lines || backslashes % 2 == 0 {
                return body.push_str(line);
            }
            body.push_str(&line[..line.len() - 1]);
        }
    }
}
