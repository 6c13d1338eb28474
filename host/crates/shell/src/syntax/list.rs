//! Lists, pipelines and simple commands, and recovery between them.

use std::rc::Rc;

use super::parser::{Opening, Parser, is_metacharacter};
use super::tree::{Follows, List, Pipeline, RawWord, Statement, StatementKind};
use crate::Incomplete;

impl Parser<'_> {
    pub(super) fn script(&mut self) -> List {
        let mut script = List::new();
        loop {
            script.append(&mut self.list());
            if self.eat(")") {
                self.report(Incomplete::InvalidSyntax);
                if let Some(Opening::Parenthesis) = self.abandoned.last() {
                    self.abandoned.pop();
                }
            } else if self.peek().is_some() {
                self.skip_stray_token();
            } else if !self.resume() {
                return script;
            }
            script.extend(self.finish_abandoned_word());
        }
    }

    /// Reads the rest of the quotes and `${..}` that the depth limit left open around this point.
    fn finish_abandoned_word(&mut self) -> Option<Pipeline> {
        let mut word = RawWord::default();
        while self.peek().is_some()
            && let Some(opening) = self.abandoned.pop_if(|open| *open != Opening::Parenthesis)
        {
            if opening == Opening::DoubleQuote {
                self.double_quoted(&mut word);
            } else {
                self.parameter_operand(&mut word, false);
                self.close(opening);
            }
        }
        if word.parts.is_empty() {
            return None;
        }
        Some(Statement::from(StatementKind::Expression(vec![word])).into())
    }

    /// The commands after a `(`, and its `)`.
    pub(super) fn parenthesized(&mut self) -> List {
        let mut list = self.list();
        while self.at_byte(|byte| byte != b')') {
            self.skip_stray_token();
            list.append(&mut self.list());
        }
        self.close(Opening::Parenthesis);
        list
    }

    fn skip_stray_token(&mut self) {
        self.report(Incomplete::InvalidSyntax);
        self.take_char();
        self.take_until(|byte| !byte.is_ascii_lowercase());
    }

    /// Reads commands up to a token that cannot start one.
    pub(super) fn list(&mut self) -> List {
        let mut list = List::new();
        loop {
            self.skip_blank_lines();
            if self.at_list_end() {
                return list;
            }
            let (start, first) = (self.position, list.len());
            self.and_or(&mut list);
            if self.position == start {
                self.report(Incomplete::InvalidSyntax);
                self.take_char();
            } else if self.eat("&|") || self.eat("&") {
                self.eat_disown();
                put_in_background(&mut list[first..]);
            } else if !self.at_list_end() && !self.eat(";") && !self.at("\n") {
                self.report(Incomplete::InvalidSyntax);
            }
        }
    }

    /// The `!` of zsh's `&!`, where bash could not take it for a negation.
    fn eat_disown(&mut self) {
        if self.rest().strip_prefix('!').is_some_and(|rest| {
            rest.trim_start_matches(' ').bytes().next().is_none_or(|byte| byte == b'\n')
        }) {
            self.take_char();
        }
    }

    fn at_list_end(&mut self) -> bool {
        match self.peek() {
            None | Some(b')') => true,
            Some(b';') => self.at(";;") || self.at(";&"),
            Some(b'}') => self.at_keyword("}"),
            Some(b't') => self.at_keyword("then"),
            Some(b'f') => self.at_keyword("fi"),
            Some(b'd') => self.at_keyword("do") || self.at_keyword("done"),
            Some(b'e') => {
                self.at_keyword("else")
                    || self.at_keyword("elif")
                    || self.at_keyword("esac")
                    || (self.open_foreach_loops > 0 && self.at_keyword("end"))
            }
            Some(_) => false,
        }
    }

    pub(super) fn and_or(&mut self, list: &mut List) {
        let mut follows = Follows::Nothing;
        loop {
            list.push(self.pipeline(follows));
            follows = if self.eat("&&") {
                Follows::And
            } else if self.eat("||") {
                Follows::Or
            } else {
                return;
            };
            self.skip_blank_lines();
        }
    }

    fn pipeline(&mut self, follows: Follows) -> Pipeline {
        let (mut stages, mut is_negated) = (Vec::with_capacity(1), false);
        loop {
            loop {
                if self.eat_keyword("!") {
                    is_negated = !is_negated;
                } else if !self.eat_time_keyword() {
                    break;
                }
                self.skip_blanks();
            }
            stages.push(self.statement());
            if self.at("||") || !(self.eat("|&") || self.eat("|")) {
                return Pipeline { stages, follows, background: false, is_negated };
            }
            self.skip_blank_lines();
        }
    }

    /// Before a simple command, `time` is left in place to be reported as a wrapper.
    fn eat_time_keyword(&mut self) -> bool {
        let start = self.position;
        if !self.eat_keyword("time") {
            return false;
        }
        self.skip_blanks();
        while self.eat_keyword("-p") || self.eat_keyword("--") {
            self.skip_blanks();
        }
        let is_keyword = self.at_compound()
            || self.at_assignment()
            || self.at_keyword("!")
            || self.at_keyword("time");
        if !is_keyword {
            self.position = start;
        }
        is_keyword
    }

    pub(super) fn statement(&mut self) -> Statement {
        self.count_token();
        let start = self.position;
        let mut statement = self.nested(|parser| match parser.compound() {
            Some(kind) => parser.with_redirects(kind),
            None => parser.simple_command(),
        });
        statement.size = self.position - start;
        statement
    }

    fn with_redirects(&mut self, kind: StatementKind) -> Statement {
        let mut statement = Statement::from(kind);
        self.skip_blanks();
        while let Some(redirect) = self.redirect() {
            statement.redirects.push(redirect);
            self.skip_blanks();
        }
        statement
    }

    fn simple_command(&mut self) -> Statement {
        let (mut assignments, mut redirects) = (Vec::new(), Vec::new());
        let mut words: Vec<RawWord> = Vec::new();
        let start = self.position;
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if words.is_empty() && self.at_assignment() {
                assignments.push(self.assignment());
            } else if words.first().is_some_and(takes_assignments) && self.at_assignment() {
                words.push(self.assignment());
            } else if !words.is_empty() && self.at_last_brace() {
                break;
            } else if self.at_word() {
                words.push(self.word());
            } else if let [name] = words.as_slice()
                && self.eat_empty_parentheses()
            {
                return self.function_body(name.unexpanded()).into();
            } else {
                break;
            }
        }
        if self.position == start {
            self.report(Incomplete::InvalidSyntax);
        }
        Statement { redirects, ..StatementKind::Simple { assignments, words }.into() }
    }

    /// zsh ends `{ a }` at the brace, where bash would find the group unclosed.
    fn at_last_brace(&mut self) -> bool {
        self.open_groups > 0
            && self.at_keyword("}")
            && self.rest().matches('}').take(self.open_groups + 1).count() == self.open_groups
    }

    pub(super) fn at_word(&mut self) -> bool {
        self.at_byte(|byte| !is_metacharacter(byte)) || self.at("<(") || self.at(">(")
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        let start = self.position;
        if self.eat("(") {
            self.skip_blanks();
            if self.eat(")") {
                return true;
            }
        }
        self.position = start;
        false
    }

    pub(super) fn function_body(&mut self, name: String) -> StatementKind {
        self.skip_blank_lines();
        let body = Rc::new(self.statement());
        StatementKind::Function { name, body }
    }
}

fn put_in_background(pipelines: &mut [Pipeline]) {
    for pipeline in pipelines {
        pipeline.background = true;
    }
}

fn takes_assignments(program: &RawWord) -> bool {
    matches!(
        program.as_bare(),
        Some("export" | "declare" | "typeset" | "local" | "readonly" | "let" | "eval")
    )
}
