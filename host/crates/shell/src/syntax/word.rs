//! Words and their quoting.

use super::parser::{Opening, Parser, is_metacharacter};
use super::tree::{Part, RawWord};
use crate::escapes::EscapeDialect;
use crate::word::name_length;
use crate::{Incomplete, escapes};

fn is_quoting(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

impl Parser<'_> {
    pub(super) fn word(&mut self) -> RawWord {
        let (mut word, start) = (RawWord::default(), self.position);
        self.count_token();
        self.continue_word(&mut word);
        self.placed(word, start)
    }

    fn placed(&self, word: RawWord, start: usize) -> RawWord {
        RawWord { range: start..self.position, nested_in: self.nested_in, ..word }
    }

    fn continue_word(&mut self, word: &mut RawWord) {
        // The open parentheses of patterns such as `@(a|b)`.
        let mut groups = 0_usize;
        while let Some(byte) = self.peek() {
            match byte {
                b'<' | b'>' if self.at_word() => {
                    self.process_substitution(word);
                    continue;
                }
                b'(' if groups == 0 && self.glob_qualifiers(word) => break,
                b'(' if groups == 0 && word.as_bare() == Some("=") => {
                    word.parts.clear();
                    self.zsh_file_substitution(word);
                    continue;
                }
                b'(' if groups > 0 || self.at_pattern_group(word) => groups += 1,
                b')' if groups > 0 => groups -= 1,
                _ if groups == 0 && is_metacharacter(byte) => break,
                _ => {}
            }
            self.unquoted_part(word, is_metacharacter);
        }
        if groups > 0 {
            self.report(Incomplete::Unclosed("parenthesis"));
        }
    }

    /// Reads the `(N)` of zsh's `*.log(N)`. Qualifiers that select by age, size or order stay in
    /// the word, which then matches no file: we cannot tell which they would.
    fn glob_qualifiers(&mut self, word: &mut RawWord) -> bool {
        let is_glob = matches!(word.parts.last(), Some(Part::Bare(text)) if text.contains('*'));
        let inside = &self.rest()[1..];
        let length = inside
            .bytes()
            .take_while(|byte| b"./@^-+,[]DLMNOahkmnow0123456789".contains(byte))
            .count();
        let Some(after) = inside[length..].strip_prefix(')') else { return false };
        if !is_glob || length == 0 || !after.bytes().next().is_none_or(is_metacharacter) {
            return false;
        }
        let qualifiers = self.take(length + 2);
        if !qualifiers.chars().all(|c| "(./DN)".contains(c)) {
            self.push_text(word, qualifiers, true);
        }
        true
    }

    /// A group that is never closed is left to be a syntax error, so that it swallows nothing.
    fn at_pattern_group(&mut self, word: &RawWord) -> bool {
        let operators = ['?', '*', '+', '@', '!'];
        matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with(operators))
            && self.after_brackets(0, b'(', b')').is_some()
    }

    pub(super) fn at_assignment(&mut self) -> bool {
        self.peek();
        let length = name_length(self.rest());
        if length == 0 {
            return false;
        }
        let mut after = &self.rest()[length..];
        if after.starts_with('[') {
            after = self.after_brackets(length, b'[', b']').unwrap_or("");
        }
        after.starts_with('=') || after.starts_with("+=")
    }

    pub(super) fn assignment(&mut self) -> RawWord {
        let mut word = RawWord { is_assignment: true, ..RawWord::default() };
        let start = self.position;
        let name = self.take(name_length(self.rest()));
        self.push_text(&mut word, name, false);
        if self.eat("[") {
            self.push_text(&mut word, "[", true);
            self.bracketed(&mut word, b'[', b']');
            self.push_text(&mut word, "]", true);
        }
        let operator = if self.eat("+") { "+=" } else { "=" };
        self.eat("=");
        self.push_text(&mut word, operator, false);
        if self.at("(") {
            self.array(&mut word);
        }
        self.continue_word(&mut word);
        self.placed(word, start)
    }

    /// Reads one quotation, one expansion, or bare text up to a byte that `stop` accepts.
    fn unquoted_part(&mut self, word: &mut RawWord, stop: fn(u8) -> bool) {
        match self.peek() {
            Some(b'\\') => {
                let backslash = self.take_char();
                let escaped = self.take_char();
                let text = if escaped.is_empty() { backslash } else { escaped };
                self.push_text(word, text, true);
            }
            Some(b'\'') => {
                self.take_char();
                let text = self.take_until(|byte| byte == b'\'');
                self.close_single_quote();
                self.push_text(word, text, true);
            }
            Some(b'$') if self.eat("$'") => self.c_string(word),
            Some(b'"' | b'$') if self.eat("\"") || self.eat("$\"") => self.double_quoted(word),
            Some(b'$') => self.dollar(word, false),
            Some(b'`') => self.backticks(word, false),
            _ => self.plain_text(word, false, stop),
        }
    }

    /// The same where single quotes are plain text, and a backslash only escapes `escapable`.
    fn quoted_part(&mut self, word: &mut RawWord, escapable: &str, stop: fn(u8) -> bool) {
        match self.peek() {
            Some(b'\\') => {
                let backslash = self.take_char();
                let escaped = self.take_char();
                if escaped.is_empty() || !escapable.contains(escaped) {
                    self.push_text(word, backslash, true);
                }
                self.push_text(word, escaped, true);
            }
            Some(b'$') => self.dollar(word, true),
            Some(b'`') => self.backticks(word, escapable.contains('"')),
            _ => self.plain_text(word, true, stop),
        }
    }

    /// Takes the next character, whatever it is. Unless `stop` accepts it, plain ones follow.
    fn plain_text(&mut self, word: &mut RawWord, quoted: bool, stop: fn(u8) -> bool) {
        let rest = self.rest();
        let first = self.take_char();
        let mut length = first.len();
        if !first.bytes().any(stop) {
            length += self.take_until(|byte| is_quoting(byte) || stop(byte)).len();
        }
        self.push_text(word, &rest[..length], quoted);
    }

    pub(super) fn push_text(&mut self, word: &mut RawWord, text: &str, quoted: bool) {
        match (word.parts.last_mut(), quoted) {
            (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => {
                last.push_str(text);
            }
            (_, true) => self.push_part(word, Part::Quoted(text.into())),
            (_, false) => self.push_part(word, Part::Bare(text.into())),
        }
    }

    pub(super) fn push_part(&mut self, word: &mut RawWord, part: Part) {
        if word.parts.is_empty() {
            word.parts.reserve_exact(1);
        } else {
            self.count_token();
        }
        word.parts.push(part);
    }

    fn close_single_quote(&mut self) {
        if self.take_char().is_empty() {
            self.report(Incomplete::Unclosed("single quote"));
        }
    }

    /// The rest of a `$'..'`.
    fn c_string(&mut self, word: &mut RawWord) {
        let text = escapes::decode(self.take_until_unescaped(b'\''), EscapeDialect::C);
        self.close_single_quote();
        self.push_text(word, text.split('\0').next().unwrap_or(""), true);
    }

    /// The rest of a `".."`.
    pub(super) fn double_quoted(&mut self, word: &mut RawWord) {
        if self.at("\"") {
            self.push_text(word, "", true);
        }
        while self.at_byte(|byte| byte != b'"') {
            self.quoted_part(word, "$`\\\"", |_| false);
        }
        self.close(Opening::DoubleQuote);
    }

    pub(super) fn heredoc_text(&mut self) -> RawWord {
        let mut word = RawWord::default();
        while self.peek().is_some() || self.resume() {
            self.quoted_part(&mut word, "$`\\", |_| false);
        }
        word
    }

    /// Reads up to the `}` of a `${..}`. With `weak_quotes`, as in `"${x:-'..'}"`, single quotes
    /// hide a `}` but not a substitution.
    pub(super) fn parameter_operand(&mut self, word: &mut RawWord, weak_quotes: bool) {
        let mut in_quotes = false;
        while let Some(byte) = self.peek() {
            match byte {
                b'}' if !in_quotes => break,
                b'<' | b'>' if !weak_quotes && self.at_word() => self.process_substitution(word),
                _ if !weak_quotes || (byte == b'"' && !in_quotes) => {
                    self.unquoted_part(word, |byte| matches!(byte, b'}' | b'<' | b'>'));
                }
                _ => {
                    in_quotes ^= byte == b'\'';
                    self.quoted_part(word, "$`\\\"}", |byte| byte == b'}');
                }
            }
        }
    }

    /// Reads arithmetic or a subscript, and the bracket that closes it.
    pub(super) fn bracketed(&mut self, word: &mut RawWord, open: u8, close: u8) {
        let mut depth = 0_usize;
        while let Some(byte) = self.peek() {
            if byte == close && depth == 0 {
                self.take_char();
                return;
            }
            depth = depth + usize::from(byte == open) - usize::from(byte == close);
            if self.eat("\"") {
                self.double_quoted(word);
            } else {
                self.quoted_part(word, "$`\\", |byte| b"()[]".contains(&byte));
            }
        }
        self.report(Incomplete::Unclosed("bracket"));
    }
}
