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
            // zsh runs a function without a name at once.
            b'(' if self.at("() {") => {
                self.eat("() ");
                self.eat_keyword("{");
                let body = self.braced("`{`");
                self.words_on_line();
                StatementKind::Group(body)
            }
            b'(' => match self.arithmetic() {
                Some(expression) => StatementKind::Expression(vec![expression]),
                None => {
                    self.eat("(");
                    StatementKind::Subshell(self.parenthesized())
                }
            },
            b'{' if self.eat_keyword("{") => self.group(),
            b'[' if self.eat_keyword("[[") => self.test(),
            b'i' if self.eat_keyword("if") => self.if_clause(),
            b'w' | b'u' if self.eat_keyword("while") || self.eat_keyword("until") => {
                StatementKind::While { condition: self.list(), body: self.loop_body() }
            }
            b'f' | b's' if self.eat_keyword("for") || self.eat_keyword("select") => self.for_loop(),
            b'f' if self.eat_keyword("foreach") => self.foreach(),
            b'r' if self.at_repeat() => self.repeat(),
            b'f' if self.eat_keyword("function") => self.function(),
            b'c' if self.eat_keyword("case") => self.case(),
            b'c' if self.eat_keyword("coproc") => self.coprocess(),
            _ => return None,
        })
    }

    fn braced(&mut self, construct: &'static str) -> List {
        self.open_groups += 1;
        let list = self.list_until("}", construct);
        self.open_groups -= 1;
        list
    }

    fn group(&mut self) -> StatementKind {
        let mut list = self.braced("`{`");
        self.skip_blanks();
        if self.eat("always {") {
            list.append(&mut self.braced("`{`"));
        }
        StatementKind::Group(list)
    }

    /// In bash, `repeat` may be a function's name.
    fn at_repeat(&mut self) -> bool {
        let count = self.rest().strip_prefix("repeat ");
        count.is_some_and(|count| count.starts_with(|c: char| c.is_ascii_digit() || c == '$'))
    }

    fn repeat(&mut self) -> StatementKind {
        self.eat("repeat ");
        let count = Statement::from(StatementKind::Expression(vec![self.word()]));
        StatementKind::While { condition: vec![count.into()], body: self.short_body() }
    }

    /// In zsh, the body of `for` and `repeat` may be one command, with no `do`.
    fn short_body(&mut self) -> List {
        self.skip_blanks();
        self.eat(";");
        self.skip_blank_lines();
        if self.peek().is_none() || self.at_keyword("do") || self.at_keyword("{") {
            return self.loop_body();
        }
        let mut body = List::new();
        self.and_or(&mut body);
        body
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
            return self.braced("loop");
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
        let words = if self.eat_keyword("in") {
            Some(self.words_on_line())
        } else {
            self.parenthesized_words()
        };
        let body = self.short_body();
        StatementKind::For { name, words, body }
    }

    /// zsh's `foreach name (words) list end`.
    fn foreach(&mut self) -> StatementKind {
        self.skip_blanks();
        let name = self.word().unexpanded();
        self.skip_blanks();
        let words = self.parenthesized_words();
        self.open_foreach_loops += 1;
        let body = self.list_until("end", "loop");
        self.open_foreach_loops -= 1;
        StatementKind::For { name, words, body }
    }

    fn parenthesized_words(&mut self) -> Option<Vec<RawWord>> {
        if !self.eat("(") {
            return None;
        }
        let words = self.words_on_line();
        if !self.eat(")") {
            self.report(Incomplete::Unclosed("parenthesis"));
        }
        Some(words)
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
