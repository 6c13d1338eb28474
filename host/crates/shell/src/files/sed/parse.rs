//! Reads the commands of a sed script that add or remove text.

pub(super) struct Instruction {
    pub address: Address,
    pub action: Action,
}

pub(super) enum Address {
    Every,
    Line(usize),
    Last,
    Matching(String),
}

pub(super) enum Action {
    Substitute {
        pattern: String,
        /// The stretches between each `&`.
        replacement: Vec<String>,
        global: bool,
    },
    Append(String),
    Insert(String),
    Change(String),
    Delete,
}

/// The instructions, and whether they express the whole script.
pub(super) fn script(text: &str) -> (Vec<Instruction>, bool) {
    let mut reader = ScriptReader { rest: text, understood: true };
    let mut instructions = Vec::new();
    loop {
        reader.take_while(|c| c.is_whitespace() || c == ';');
        if reader.rest.is_empty() {
            return (instructions, reader.understood);
        }
        instructions.extend(reader.instruction());
    }
}

/// The pattern and the replacement, as written, of each `s` command that every line meets before
/// anything can print it.
pub(crate) fn leading_substitutions(text: &str) -> Vec<(&str, &str)> {
    let mut reader = ScriptReader { rest: text, understood: true };
    let mut found = Vec::new();
    loop {
        reader.take_while(|c| c.is_whitespace() || c == ';');
        let is_for_every_line = matches!(reader.address(), Address::Every);
        reader.take_while(|c| c == ' ' || c == '!');
        let delimiter = match reader.next() {
            Some('d') => continue,
            Some('s') => reader.next().unwrap_or('/'),
            _ => return found,
        };
        let substitution = (reader.delimited(delimiter), reader.delimited(delimiter));
        let flags = reader.take_while(|c| c != ';' && c != '\n');
        if is_for_every_line && !flags.contains(|c: char| c.is_ascii_digit()) {
            found.push(substitution);
        }
        if flags.contains(['p', 'w', 'e']) {
            return found;
        }
    }
}

struct ScriptReader<'a> {
    rest: &'a str,
    understood: bool,
}

impl<'a> ScriptReader<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, accept: fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !accept(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn instruction(&mut self) -> Option<Instruction> {
        let address = self.address();
        self.take_while(|c| c == ' ');
        let action = match self.next() {
            Some('s') => self.substitution(),
            Some('a') => Some(Action::Append(self.text())),
            Some('i') => Some(Action::Insert(self.text())),
            Some('c') => Some(Action::Change(self.text())),
            Some('d') => Some(Action::Delete),
            // Ranges, negation and blocks: what follows is read as an instruction of its own.
            Some(',' | '~' | '+' | '!' | '{' | '}' | 'I') | None => None,
            Some(_) => {
                self.take_while(|c| c != ';' && c != '\n');
                None
            }
        };
        self.understood &= action.is_some();
        action.map(|action| Instruction { address, action })
    }

    fn address(&mut self) -> Address {
        if self.eat("$") {
            Address::Last
        } else if self.rest.starts_with('/') || self.eat("\\") {
            let delimiter = self.next().unwrap_or('/');
            Address::Matching(self.delimited(delimiter).into())
        } else {
            let digits = self.take_while(|c| c.is_ascii_digit());
            match digits.parse() {
                Ok(number) => Address::Line(number),
                Err(_) => Address::Every,
            }
        }
    }

    /// The text up to an unescaped `delimiter`, with its escapes.
    fn delimited(&mut self, delimiter: char) -> &'a str {
        let start = self.rest;
        while let Some(character) = self.next() {
            if character == delimiter {
                return &start[..start.len() - self.rest.len() - delimiter.len_utf8()];
            } else if character == '\\' {
                self.next();
            }
        }
        self.understood = false;
        start
    }

    fn substitution(&mut self) -> Option<Action> {
        let delimiter = self.next()?;
        let pattern = self.delimited(delimiter).into();
        let mut characters = self.delimited(delimiter).chars();
        let mut replacement = vec![String::new()];
        while let Some(character) = characters.next() {
            match (character, characters.clone().next()) {
                ('&', _) => replacement.push(String::new()),
                ('\\', Some(escaped)) => {
                    characters.next();
                    replacement.last_mut()?.extend(self.escaped(escaped));
                }
                _ => replacement.last_mut()?.push(character),
            }
        }
        let flags = self.take_while(|c| !matches!(c, ';' | '\n' | '}')).trim();
        self.understood &= matches!(flags, "" | "g");
        Some(Action::Substitute { pattern, replacement, global: flags == "g" })
    }

    /// The argument of `a`, `i` or `c`.
    fn text(&mut self) -> String {
        self.take_while(|c| c == ' ' || c == '\t');
        if self.eat("\\") {
            self.eat("\n");
        }
        let mut text = String::new();
        while let Some(character) = self.next().filter(|&c| c != '\n') {
            match character {
                '\\' => text.extend(self.next().and_then(|next| self.escaped(next))),
                _ => text.push(character),
            }
        }
        text
    }

    fn escaped(&mut self, character: char) -> Option<char> {
        match character {
            'n' => Some('\n'),
            't' => Some('\t'),
            _ if character.is_ascii_alphanumeric() => {
                self.understood = false;
                None
            }
            _ => Some(character),
        }
    }
}
