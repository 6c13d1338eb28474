//! The statements of PowerShell, read into the same tree as bash.
//!
//! Expressions are not evaluated. They are only searched for the commands inside their
//! parentheses, subexpressions and script blocks.

use super::parser::{Opening, Parser};
use super::tree::{
    Expansion, List, Part, Pipeline, RawWord, Redirect, RedirectTarget, Statement, StatementKind,
};
use crate::Incomplete;
use crate::word::name_length;

const KEYWORDS: &str = "if elseif else for while do until switch try catch finally trap function \
    filter param begin process end class enum";

fn ends_word(byte: u8) -> bool {
    b" \t\n;|&(){}<>".contains(&byte)
}

impl Parser<'_> {
    pub(super) fn powershell_script(&mut self) -> List {
        let mut script = self.powershell_list();
        while self.peek().is_some() || self.resume() {
            if self.eat(")") || self.eat("}") {
                self.report(Incomplete::InvalidSyntax);
            }
            script.append(&mut self.powershell_list());
        }
        script
    }

    fn powershell_list(&mut self) -> List {
        let mut list = List::new();
        loop {
            self.skip_powershell_blanks();
            match self.peek() {
                None | Some(b')' | b'}') => return list,
                Some(b'\n' | b';' | b'|' | b'<') => {
                    self.take_char();
                }
                _ if self.eat("&&") => {}
                _ => list.push(self.powershell_pipeline()),
            }
        }
    }

    fn powershell_pipeline(&mut self) -> Pipeline {
        let mut pipeline = Pipeline::from(self.powershell_statement());
        while !self.at("||") && self.eat("|") {
            self.skip_blank_lines();
            pipeline.stages.push(self.powershell_statement());
        }
        pipeline
    }

    fn skip_powershell_blanks(&mut self) {
        self.skip_blanks();
        while self.eat("<#") {
            self.take_through("#>", "comment");
            self.skip_blanks();
        }
    }

    fn take_through(&mut self, end: &str, construct: &'static str) -> &str {
        let Some(length) = self.rest().find(end) else {
            self.report(Incomplete::Unclosed(construct));
            return self.take(self.rest().len());
        };
        let text = self.take(length);
        self.take(end.len());
        text
    }

    fn powershell_statement(&mut self) -> Statement {
        self.count_token();
        self.nested(|parser| match parser.powershell_assignment() {
            Some(kind) => kind.into(),
            None => parser.powershell_command(),
        })
    }

    /// `$name = ..` becomes an assignment, and `$env:NAME = ..` an export.
    fn powershell_assignment(&mut self) -> Option<StatementKind> {
        let rest = self.rest().strip_prefix('$')?;
        let after =
            rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_:.".contains(c));
        let target = &rest[..rest.len() - after.len()];
        let value = after.trim_start_matches([' ', '+']).strip_prefix('=')?;
        self.take(self.rest().len() - value.len());
        self.skip_blank_lines();

        let (scope, name) = target.split_once(':').unwrap_or(("", target));
        let mut word = RawWord {
            parts: vec![Part::Quoted(format!("{name}="))],
            is_assignment: true,
            ..RawWord::default()
        };
        let start = self.position;
        let value = Expansion::Command(vec![self.powershell_pipeline()]);
        self.push_expansion(&mut word, value, start, true);
        Some(if scope.eq_ignore_ascii_case("env") {
            StatementKind::Export(word)
        } else {
            StatementKind::Simple { assignments: vec![word], words: Vec::new() }
        })
    }

    fn powershell_command(&mut self) -> Statement {
        if self.eat_keyword("return") {
            self.skip_blanks();
        }
        let is_call = self.eat("&") || self.eat(". ");
        self.skip_blanks();
        let starts_value = self.at_byte(|byte| b"$'\"@([-0123456789".contains(&byte));
        let is_block = self.at("{");
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.skip_powershell_blanks();
            if let Some(redirect) = self.windows_redirect(Self::powershell_word) {
                redirects.push(redirect);
            } else if self.at_byte(|byte| !ends_word(byte) || b"({".contains(&byte)) {
                words.push(self.powershell_word());
            } else {
                break;
            }
        }
        let first = words.first().and_then(RawWord::as_bare).unwrap_or("");
        let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(first));
        let kind = if is_block || is_keyword || first.eq_ignore_ascii_case("foreach") {
            StatementKind::Expression(words)
        } else if starts_value && !is_call {
            StatementKind::Value(words)
        } else {
            let assignments = Vec::new();
            StatementKind::Simple { assignments, words }
        };
        Statement { redirects, ..kind.into() }
    }

    /// `>`, `>>` and `2>&1`, which PowerShell and cmd write alike.
    pub(super) fn windows_redirect(&mut self, word: fn(&mut Self) -> RawWord) -> Option<Redirect> {
        let descriptor = match self.rest().as_bytes() {
            [b'>', ..] | [b'*', b'>', ..] => 1,
            [digit @ b'1'..=b'6', b'>', ..] => u32::from(digit - b'0'),
            _ => return None,
        };
        self.take_until(|byte| byte == b'>');
        self.take_char();
        let target = if self.eat(">") {
            RedirectTarget::Append
        } else if self.eat("&") {
            RedirectTarget::Duplicate
        } else {
            RedirectTarget::Write
        };
        self.skip_blanks();
        let target = target(word(self));
        Some(Redirect { descriptor, target })
    }

    fn powershell_word(&mut self) -> RawWord {
        let mut word = RawWord::default();
        self.count_token();
        if self.at("(") || self.at("{") {
            self.powershell_group(&mut word, self.position);
            return word;
        }
        while let Some(byte) = self.peek().filter(|&byte| !ends_word(byte)) {
            match byte {
                b'@' if self.eat("@'\n") => {
                    let text = self.take_through("\n'@", "here-string").to_owned();
                    self.push_text(&mut word, &text, true);
                }
                b'@' if self.eat("@\"\n") => self.expandable_string(&mut word, "\n\"@"),
                b'"' if self.eat("\"") => self.expandable_string(&mut word, "\""),
                b'\'' if self.eat("'") => {
                    let mut text = self.take_through("'", "single quote").to_owned();
                    // A doubled quote stands for one.
                    if self.at("'") {
                        text.push('\'');
                    }
                    self.push_text(&mut word, &text, true);
                }
                _ => self.powershell_part(&mut word, false),
            }
        }
        word
    }

    fn expandable_string(&mut self, word: &mut RawWord, end: &str) {
        self.push_text(word, "", true);
        while self.peek().is_some() {
            if end == "\"" && self.eat("\"\"") {
                self.push_text(word, end, true);
            } else if self.eat(end) {
                return;
            } else {
                self.powershell_part(word, true);
            }
        }
        self.report(Incomplete::Unclosed("double quote"));
    }

    /// Reads one escape, variable, subexpression or plain character.
    fn powershell_part(&mut self, word: &mut RawWord, quoted: bool) {
        let start = self.position;
        match self.take_char() {
            "`" => {
                let escaped = match self.take_char() {
                    "n" if quoted => "\n",
                    "t" if quoted => "\t",
                    "r" if quoted => "\r",
                    other => other,
                };
                self.push_text(word, escaped, true);
            }
            "$" if self.at("(") => self.powershell_group(word, start),
            "$" if self.at("{") || name_length(self.rest()) > 0 => {
                let name = if self.eat("{") {
                    self.take_through("}", "`${`").to_owned()
                } else {
                    self.eat("env:");
                    self.take(name_length(self.rest())).to_owned()
                };
                let parameter =
                    Expansion::Parameter { name, subscript: None, fallback: None, assigns: false };
                self.push_expansion(word, parameter, start, true);
            }
            // Left bare, these would be taken for bash's brace expansion.
            mark @ ("{" | "}") => self.push_text(word, mark, true),
            text => self.push_text(word, text, quoted),
        }
    }

    /// `(..)` stands for its output. The commands of a `{..}` may run, but it has no value.
    fn powershell_group(&mut self, word: &mut RawWord, start: usize) {
        let is_block = self.take_char() == "{";
        let list = self.powershell_list();
        let kind = if is_block {
            if !self.eat("}") {
                self.report(Incomplete::Unclosed("`{`"));
            }
            Expansion::Block(list)
        } else {
            self.close(Opening::Parenthesis);
            Expansion::Command(list)
        };
        self.push_expansion(word, kind, start, true);
    }
}
