//! Parameters, substitutions, arithmetic and array values.

use std::mem;

use super::parser::{Opening, Parser};
use super::tree::{Expansion, List, Part, RawWord};
use crate::Incomplete;
use crate::word::name_length;

impl<'a> Parser<'a> {
    /// Reads whatever starts with the `$` that comes next.
    pub(super) fn dollar(&mut self, word: &mut RawWord, quoted: bool) {
        let start = self.position;
        self.take_char();
        let kind = match self.peek() {
            Some(b'(') => match self.arithmetic() {
                Some(expression) => Expansion::Computed(expression),
                None => Expansion::Command(self.substitution()),
            },
            Some(b'{') => {
                self.take_char();
                self.nested(|parser| parser.braced_parameter(quoted))
            }
            Some(b'[') => {
                self.take_char();
                Expansion::Computed(self.expression(b'[', b']'))
            }
            Some(b'=') if name_length(&self.rest()[1..]) > 0 && !quoted => {
                self.take_char();
                let name = self.parameter_name(1).into();
                Expansion::Parameter { name, subscript: None, fallback: None, assigns: false }
            }
            _ => match self.parameter_name(1) {
                "" => return self.push_text(word, "$", quoted),
                name => Expansion::Parameter {
                    name: name.into(),
                    subscript: None,
                    fallback: None,
                    assigns: false,
                },
            },
        };
        self.push_expansion(word, kind, start, quoted);
    }

    pub(super) fn push_expansion(
        &mut self,
        word: &mut RawWord,
        kind: Expansion,
        start: usize,
        quoted: bool,
    ) {
        let source = self.span_from(start);
        let part = Part::Expansion { kind, source, quoted };
        self.push_part(word, part);
    }

    fn parameter_name(&mut self, max_digits: usize) -> &'a str {
        let rest = self.rest();
        let digits = rest.bytes().take(max_digits).take_while(u8::is_ascii_digit);
        let special = rest.starts_with(['@', '*', '#', '?', '-', '$', '!']);
        self.take(name_length(rest).max(digits.count()).max(special.into()))
    }

    /// The rest of a `${..}`.
    fn braced_parameter(&mut self, quoted: bool) -> Expansion {
        // Bash 5.3 runs `${ list; }` and `${| list; }`.
        if self.eat("|") || matches!(self.peek(), Some(b' ' | b'\t' | b'\n')) {
            let list = self.list();
            self.eat("}");
            return Expansion::Command(list);
        }
        // zsh splits `${=name}` and expands `${~name}`, as bash does with any name.
        _ = self.eat("=") || self.eat("~");
        let name = self.parameter_name(usize::MAX).to_owned();
        let subscript = if self.eat("[") { Some(self.expression(b'[', b']')) } else { None };
        let is_plain = self.at("}");
        let is_substring = self.eat(":");
        let assigns = self.eat("=");
        let has_fallback = assigns || self.eat("-");
        let is_alternate = !has_fallback && subscript.is_none() && self.eat("+");
        let weak_quotes =
            has_fallback || is_substring || is_alternate || self.at("+") || self.at("?");
        let mut operand = RawWord::default();
        self.parameter_operand(&mut operand, quoted && weak_quotes);
        self.close(Opening::Parameter);
        if is_plain || has_fallback {
            let fallback = if has_fallback { Some(operand) } else { None };
            return Expansion::Parameter { name, subscript, fallback, assigns };
        }
        if is_alternate {
            return Expansion::Alternate(operand);
        }
        if is_substring {
            operand.parts.insert(0, Part::Bare(":".into()));
        }
        Expansion::Transformed { name, subscript, operation: operand }
    }

    /// Reads `((..))`, unless the parentheses turn out to be two separate pairs.
    pub(super) fn arithmetic(&mut self) -> Option<RawWord> {
        if !self.rest().starts_with("((") || !self.after_brackets(1, b'(', b')')?.starts_with(')') {
            return None;
        }
        self.take(2);
        let expression = self.expression(b'(', b')');
        self.close(Opening::Parenthesis);
        Some(expression)
    }

    fn expression(&mut self, open: u8, close: u8) -> RawWord {
        let mut word = RawWord::default();
        self.count_token();
        self.nested(|parser| parser.bracketed(&mut word, open, close));
        word
    }

    /// A newline in here does not start the heredocs of the line outside.
    fn substitution(&mut self) -> List {
        self.eat("(");
        let outer_heredocs = mem::take(&mut self.heredocs);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let list = self.parenthesized();
        self.in_substitution = was_inside;
        let unread = mem::replace(&mut self.heredocs, outer_heredocs);
        self.heredocs.extend(unread);
        list
    }

    pub(super) fn process_substitution(&mut self, word: &mut RawWord) {
        let start = self.position;
        self.take_char();
        let list = self.substitution();
        self.push_expansion(word, Expansion::Process(list), start, true);
    }

    /// `=(..)`, whose `=` has been read.
    pub(super) fn zsh_file_substitution(&mut self, word: &mut RawWord) {
        let start = self.position - 1;
        let list = self.substitution();
        self.push_expansion(word, Expansion::Process(list), start, true);
    }

    pub(super) fn backticks(&mut self, word: &mut RawWord, in_double_quotes: bool) {
        let start = self.position;
        self.take_char();
        let mut script = String::new();
        let mut characters = self.take_until_unescaped(b'`').chars().peekable();
        while let Some(character) = characters.next() {
            let escaped = characters.next_if(|&next| {
                character == '\\' && ("$`\\".contains(next) || (in_double_quotes && next == '"'))
            });
            script.push(escaped.unwrap_or(character));
        }
        if self.take_char().is_empty() {
            self.report(Incomplete::Unclosed("backtick"));
        }
        self.push_expansion(word, Expansion::Backticks(script), start, in_double_quotes);
    }

    pub(super) fn take_until_unescaped(&mut self, end: u8) -> &'a str {
        let mut escaped = false;
        let length = self.rest().bytes().position(|byte| {
            let found = !escaped && byte == end;
            escaped = !escaped && byte == b'\\';
            found
        });
        self.take(length.unwrap_or(self.rest().len()))
    }

    pub(super) fn array(&mut self, word: &mut RawWord) {
        let start = self.position;
        let mut elements = Vec::new();
        self.eat("(");
        self.skip_blank_lines();
        while self.at_word() {
            elements.push(self.word());
            self.skip_blank_lines();
        }
        self.close(Opening::Parenthesis);
        self.push_expansion(word, Expansion::Array(elements), start, true);
    }
}
