//! Commands whose effect on the shell, or whose output, can be told from their words.

use std::rc::Rc;

use super::Walker;
use super::fields::is_blank;
use super::scope::assigned_name;
use crate::shell::command::program;
use crate::shell::limits::{MAX_DEPTH, Work};
use crate::shell::options::Invocation;
use crate::shell::output;
use crate::shell::word::{Word, total_size};

/// How many lines of known input are tried as the result of a `read`.
const MAX_READ_LINES: usize = 4;

impl Walker {
    /// Returns the output, or nothing if `words` is no such command.
    pub(super) fn builtin(&mut self, words: &[Word], stdin: &Word) -> Option<Word> {
        let arguments = words.get(1..)?;
        let operands = without_double_dash(arguments);
        match program(words) {
            "echo" | "Write-Output" => return Some(output::echo(arguments)),
            "printf" => return Some(self.printf(operands)),
            "cat" => return Some(self.cat(&Invocation::parse(words), stdin)),
            "tee" => return Some(self.copy(stdin)),
            "pwd" => return Some(self.copy(&Rc::clone(&self.scope.directory)).with_newline()),
            "which" | "type" | "command" => return located_program(words),
            "eval" => return Some(self.nested_script(&Word::join(operands, " "), stdin)),
            "Invoke-Expression" => {
                let script = Invocation::parse(words).operands().last().cloned();
                let script = script.as_ref().unwrap_or(stdin);
                return Some(self.nested_script(script, &Word::unknown()));
            }
            "source" | "." => return Some(self.source(operands, stdin)),
            "trap" => self.trap(&Invocation::parse(words)),
            "export" | "declare" | "typeset" | "local" | "readonly" => self.declare(words),
            "unset" if !self.mode.conditional => {
                operands.iter().for_each(|name| self.unset(name.text()));
            }
            "read" => self.read(&Invocation::parse(words), stdin),
            "set" => self.set(arguments),
            "shift" => self.shift(arguments),
            "cd" | "pushd" | "popd" | "Set-Location" => self.navigate(words),
            "true" | "false" | ":" | "test" | "[" => {}
            _ => return None,
        }
        Some(Word::default())
    }

    fn printf(&mut self, arguments: &[Word]) -> Word {
        let (variable, arguments) = match arguments {
            [flag, name, rest @ ..] if flag.text() == "-v" => (Some(name), rest),
            all => (None, all),
        };
        let Some((format, arguments)) = without_double_dash(arguments).split_first() else {
            return Word::default();
        };
        let printed = output::printf(format, arguments, || {
            self.afford(Work::Values, format.size())
        });
        let Some(name) = variable else { return printed };
        self.set_variable(name.text(), [printed].into(), !self.mode.conditional);
        Word::default()
    }

    fn cat(&mut self, call: &Invocation, stdin: &Word) -> Word {
        if call.operands().is_empty() {
            return self.copy(stdin);
        }
        let mut output = Word::default();
        for path in call.operands() {
            output.push_word(&self.contents(path, stdin));
        }
        output
    }

    fn source(&mut self, operands: &[Word], stdin: &Word) -> Word {
        let Some((path, arguments)) = operands.split_first() else {
            return Word::default();
        };
        let script = self.contents(path, stdin);
        let outer = self.scope.positional.clone();
        if !arguments.is_empty() {
            self.scope.positional = Some(arguments.into());
        }
        let output = self.nested_script(&script, &Word::unknown());
        self.scope.positional = outer;
        output
    }

    fn trap(&mut self, call: &Invocation) {
        if let [action, _signal, ..] = call.operands()
            && action.text() != "-"
            && !call.has_flag("-l|-p")
        {
            self.in_subshell(|walker| walker.nested_script(action, &Word::unknown()));
        }
    }

    fn declare(&mut self, words: &[Word]) {
        let call = Invocation::parse(words);
        let is_export = program(words) == "export";
        for word in call.operands() {
            self.assign(word, !self.mode.conditional);
            if program(words) == "local" {
                self.functions.locals.push(assigned_name(word).into());
            }
            if is_export || call.has_flag("-x") {
                self.export(assigned_name(word), !(is_export && call.has_flag("-n")));
            }
        }
    }

    pub(super) fn unset(&mut self, name: &str) {
        if self.may_change_variable(name) {
            self.scope.variables.unset(name);
        }
    }

    fn read(&mut self, call: &Invocation, stdin: &Word) {
        let names = call.operands();
        for name in names {
            self.set_variable(name.text(), [Word::unknown()].into(), true);
        }
        let input = self.copy(stdin);
        let lines = input.split(|c| c == '\n').take(MAX_READ_LINES);
        for line in lines.filter(|line| !line.text().is_empty()) {
            let mut start = 0;
            for (index, name) in names.iter().enumerate() {
                let rest = line.text()[start..].trim_start_matches(is_blank);
                start = line.text().len() - rest.len();
                let blank = rest.find(is_blank).filter(|_| index + 1 < names.len());
                let end = start + blank.unwrap_or(rest.len());
                self.set_variable(name.text(), [line.slice(start..end)].into(), false);
                start = end;
            }
        }
    }

    fn set(&mut self, arguments: &[Word]) {
        let is_option = |word: &Word| word.text().starts_with(['-', '+']);
        if let Some(index) = arguments.iter().position(|word| word.text() == "--") {
            self.scope.positional = Some(arguments[index + 1..].into());
        } else if arguments.first().is_some_and(|first| !is_option(first)) {
            self.scope.positional = Some(arguments.into());
        }
    }

    fn shift(&mut self, arguments: &[Word]) {
        let count = arguments.first().map_or(Ok(1), |it| it.text().parse());
        let positional = self.scope.positional.take();
        if let (Some(words), Ok(count)) = (positional, count)
            && self.afford(Work::Values, total_size(&words))
        {
            self.scope.positional = Some(words.get(count..).unwrap_or(&words).into());
        }
    }

    fn navigate(&mut self, words: &[Word]) {
        let call = Invocation::parse(words);
        let current = Rc::clone(&self.scope.directory);
        let pushed = Rc::make_mut(&mut self.scope.pushed_directories);
        let target = match (program(words), call.operands().first()) {
            ("cd", None) => Some(Rc::new(Word::unresolved("~"))),
            ("popd", _) | (_, None) => pushed.pop(),
            (_, Some(path)) if path.text() == "-" => self.scope.previous_directory.clone(),
            (_, Some(path)) => Some(Rc::new(path.clone())),
        };
        if program(words) == "pushd" && pushed.len() < MAX_DEPTH {
            pushed.push(current);
        }
        let target = target.map_or_else(|| Word::unresolved("$OLDPWD"), |path| self.copy(&path));
        self.change_directory(&target);
    }
}

/// What `which rm` prints names the same program as `rm` does.
fn located_program(words: &[Word]) -> Option<Word> {
    let call = Invocation::parse(words);
    let prints_path = program(words) == "which" || call.has_flag("-v|-P");
    match call.operands() {
        [name] if prints_path => Some(Word::join([&Word::unknown(), name], "").with_newline()),
        _ => None,
    }
}

fn without_double_dash(arguments: &[Word]) -> &[Word] {
    match arguments {
        [first, rest @ ..] if first.text() == "--" => rest,
        all => all,
    }
}
