//! The command lines of cmd.exe, read into the same tree as bash. Variables stay as written.

use super::parser::Parser;
use super::tree::{List, RawWord, Statement, StatementKind};

fn ends_word(byte: u8) -> bool {
    b" \t\n&|()<>".contains(&byte)
}

impl Parser<'_> {
    pub(super) fn cmd_script(&mut self) -> List {
        let mut script = List::new();
        while let Some(byte) = self.peek() {
            if byte == b'@' || (ends_word(byte) && byte != b'>') {
                self.take_char();
            } else if self.rest().get(..4).is_some_and(|start| start.eq_ignore_ascii_case("rem ")) {
                self.take_until(|byte| byte == b'\n');
            } else {
                script.push(self.cmd_command().into());
            }
        }
        script
    }

    fn cmd_command(&mut self) -> Statement {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.take_until(|byte| byte != b' ' && byte != b'\t');
            if let Some(redirect) = self.windows_redirect(Self::cmd_word) {
                redirects.push(redirect);
            } else if self.at_byte(|byte| !ends_word(byte)) {
                words.push(self.cmd_word());
            } else {
                break;
            }
        }
        let assignments = Vec::new();
        Statement { redirects, ..StatementKind::Simple { assignments, words }.into() }
    }

    fn cmd_word(&mut self) -> RawWord {
        let mut word = RawWord::default();
        self.count_token();
        while self.at_byte(|byte| !ends_word(byte)) {
            let text = match self.take_char() {
                "^" => self.take_char(),
                "\"" => {
                    let text = self.take_until(|byte| byte == b'"' || byte == b'\n');
                    self.eat("\"");
                    text
                }
                plain => plain,
            };
            self.push_text(&mut word, text, !matches!(text, "*" | "?"));
        }
        word
    }
}
