//! Compound commands.

use super::parser::Parser;
use super::tree::{Arm, List, RawWord, Statement, StatementKind};
use crate::Incomplete;
use crate::word::name_length;

impl Parser<'_> {
    pub(super) fn at_compound(&mut self) -> bool {
        let mut keywords = "{ [[ if while until for select case function coproc".split(' ');
        self.at("(") || keywords.any(|keyword| self.at_keyword(keyword))
    }

    pub(super) fn compound(&mut self) -> Option<StatementKind> {
        Some(match self.peek()? {
            b'(' => match self.arithmetic() {
                Some(expression) => StatementKind::Expression(vec![expression]),
                None => {
                    self.eat("(");
                    StatementKind::Subshell(self.parenthesized())
                }
            },
            b'{' if self.eat_keyword("{") => StatementKind::Group(self.list_until("}", "`{`")),
            b'[' if self.eat_keyword("[[") => self.test(),
            b'i' if self.eat_keyword("if") => self.if_clause(),
            b'w' | b'u' if self.eat_keyword("while") || self.eat_keyword("until") => {
                StatementKind::While { condition: self.list(), body: self.loop_body() }
            }
            b'f' | b's' if self.eat_keyword("for") || self.eat_keyword("select") => self.for_loop(),
            b'f' if self.eat_keyword("function") => self.function(),
            b'c' if self.eat_keyword("case") => self.case(),
            b'c' if self.eat_keyword("coproc") => self.coprocess(),
            _ => return None,
        })
    }

    fn list_until(&mut self, keyword: &str, construct: &'static str) -> List {
        let list = self.list();
        self.expect_keyword(keyword, construct);
        list
    }

    fn expect_keyword(&mut self, keyword: &str, construct: &'static str) {
        if !self.eat_keyword(keyword) {
            self.report(Incomplete::Unclosed(construct));
        }
    }

    fn if_clause(&mut self) -> StatementKind {
        let mut lists = Vec::new();
        loop {
            lists.push(self.list_until("then", "`if`"));
            lists.push(self.list());
            if !self.eat_keyword("elif") {
                break;
            }
            self.count_token();
        }
        if self.eat_keyword("else") {
            lists.push(self.list());
        }
        self.expect_keyword("fi", "`if`");
        StatementKind::If(lists)
    }

    fn loop_body(&mut self) -> List {
        self.skip_blanks();
        self.eat(";");
        self.skip_blank_lines();
        if self.eat_keyword("{") {
            return self.list_until("}", "loop");
        }
        self.expect_keyword("do", "loop");
        self.list_until("done", "loop")
    }

    fn for_loop(&mut self) -> StatementKind {
        self.skip_blanks();
        if let Some(header) = self.arithmetic() {
            let header = Statement::from(StatementKind::Expression(vec![header]));
            return StatementKind::While { condition: vec![header.into()], body: self.loop_body() };
        }
        let name = self.word().unexpanded();
        self.skip_blank_lines();
        let words = if self.eat_keyword("in") { Some(self.words_on_line()) } else { None };
        let body = self.loop_body();
        StatementKind::For { name, words, body }
    }

    fn words_on_line(&mut self) -> Vec<RawWord> {
        let mut words = Vec::new();
        self.skip_blanks();
        while self.at_word() {
            words.push(self.word());
            self.skip_blanks();
        }
        words
    }

    fn case(&mut self) -> StatementKind {
        self.skip_blanks();
        let mut words = vec![self.word()];
        let mut arms = Vec::new();
        self.skip_blank_lines();
        self.expect_keyword("in", "`case`");
        loop {
            self.skip_blank_lines();
            if self.at_keyword("esac") || !self.patterns(&mut words) {
                break;
            }
            let body = self.list();
            let falls_through = self.eat(";;&") || self.eat(";&");
            arms.push(Arm { body, falls_through });
            if !(falls_through || self.eat(";;")) {
                break;
            }
        }
        self.expect_keyword("esac", "`case`");
        StatementKind::Case { words, arms }
    }

    /// Reads `a | b)`, and says whether the `)` was there.
    fn patterns(&mut self, words: &mut Vec<RawWord>) -> bool {
        self.eat("(");
        loop {
            self.skip_blanks();
            words.push(self.word());
            self.skip_blanks();
            if !self.eat("|") {
                return self.eat(")");
            }
        }
    }

    /// Inside `[[ ]]`, operators only separate words.
    fn test(&mut self) -> StatementKind {
        let mut words = Vec::new();
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\n') if depth == 0 => self.skip_blank_lines(),
                _ if depth == 0 && self.at_keyword("]]") => break,
                _ if self.at_word() => words.push(self.word()),
                None => break,
                Some(b';' | b')') if depth == 0 => break,
                Some(operator) => {
                    depth = depth + usize::from(operator == b'(') - usize::from(operator == b')');
                    self.take_char();
                }
            }
        }
        self.expect_keyword("]]", "`[[`");
        StatementKind::Expression(words)
    }

    fn function(&mut self) -> StatementKind {
        self.skip_blanks();
        let name = self.word().unexpanded();
        self.skip_blanks();
        self.eat_empty_parentheses();
        self.function_body(name)
    }

    /// The word after `coproc` is a name only if a compound command follows it.
    fn coprocess(&mut self) -> StatementKind {
        self.skip_blanks();
        let start = self.position;
        if !self.at_compound() {
            self.take(name_length(self.rest()));
            let name_end = self.position;
            self.skip_blanks();
            if !(self.at("(") || (self.position > name_end && self.at_compound())) {
                self.position = start;
            }
        }
        StatementKind::Subshell(vec![self.statement().into()])
    }
}
