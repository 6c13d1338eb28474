//! Commands whose effect on the shell, or whose output, can be told from their words.

use std::sync::Arc;

use super::Walker;
use super::fields::is_blank;
use super::functions::{Trap, variable_for};
use super::scope::{START, assigned_name};
use crate::exposure::{Origins, Portion};
use crate::limits::{MAX_DEPTH, MAX_VALUES, Work};
use crate::listing::Listing;
use crate::options::Invocation;
use crate::output;
use crate::variables::{POSITIONAL, Value, unknown};
use crate::word::{TOP, Word, program};

impl Walker {
    /// Returns the output, or nothing if `words` is no such command.
    pub(super) fn builtin(&mut self, words: &[Word], stdin: &Word) -> Option<Word> {
        let arguments = words.get(1..)?;
        let operands = without_double_dash(arguments);
        match program(words) {
            "echo" | "Write-Output" => return Some(output::echo(arguments)),
            "print" => return Some(output::echo(Invocation::parse(words).operands())),
            "printf" => return Some(self.printf(operands)),
            "mktemp" => return self.temporary_file(&Invocation::parse(words)),
            "mkdir" => self.remember_last_operand(operands),
            "pwd" => return Some(self.copy(&Arc::clone(&self.scope.directory)).with_newline()),
            "which" | "type" | "command" => return located_program(words),
            "eval" => return Some(self.evaluated_script(&Word::join(operands, " "), stdin)),
            "Invoke-Expression" => {
                let script = Invocation::parse(words).operands().last().cloned();
                let script = script.as_ref().unwrap_or(stdin);
                return Some(self.nested_script(script, &Word::unknown()));
            }
            "source" | "." => return Some(self.source(operands, stdin)),
            "trap" => self.trap(&Invocation::parse(words)),
            "export" | "declare" | "typeset" | "local" | "readonly" => {
                self.declare(words);
                let prints = arguments.iter().any(|word| matches!(word.text(), "-f" | "-p"));
                if arguments.iter().all(|word| word.text() == "-p") {
                    return Some(Word::from_files(self.scope.loaded.clone()));
                }
                return Some(if prints { Word::unknown() } else { Word::default() });
            }
            "unset" => self.unset_all(operands),
            "mapfile" | "readarray" => self.read_lines(&Invocation::parse(words), stdin),
            "getopts" | "let" => self.mark_all_uncertain(operands.iter().map(assigned_name)),
            "break" | "continue" | "return" => self.jump(),
            "read" => self.read(&Invocation::parse(words), stdin),
            "set" | "env" | "printenv" if arguments.is_empty() => {
                return Some(Word::from_files(self.scope.loaded.clone()));
            }
            "printenv" => {
                let names = operands.iter().map(|name| format!("{}=", name.text())).collect();
                return Some(Word::from_files(self.scope.loaded.through(&Portion::Keys(names))));
            }
            "set" => self.set(arguments),
            "setopt" | "unsetopt" if arguments.iter().any(names_pipefail) => {
                self.scope.options.has_pipefail = program(words) == "setopt";
            }
            "shift" => self.shift(arguments),
            "cd" | "pushd" | "popd" | "Set-Location" => self.navigate(words),
            "true" | "false" | ":" | "test" | "[" => {}
            _ => return None,
        }
        Some(Word::default())
    }

    /// The output of a program, if that follows from its words and its input.
    pub(super) fn known_output(&mut self, words: &[Word], stdin: &Word) -> Option<Word> {
        match program(words) {
            "cat" => Some(self.cat(&Invocation::parse(words), stdin)),
            "tee" => Some(self.copy(stdin)),
            "git" if words[1..].iter().map(Word::text).eq(["rev-parse", "--show-toplevel"]) => {
                // Elsewhere, the directory itself is the best guess.
                let directory = Word::clone(&self.scope.directory);
                let is_inside =
                    directory.leading_gap() == Some(START) && !directory.text().contains("..");
                Some(if is_inside { Word::unresolved(TOP) } else { directory }.with_newline())
            }
            "sort" | "uniq" | "head" | "tail" | "tac" | "grep" | "base64"
                if !stdin.text().is_empty() =>
            {
                let input = self.copy(stdin);
                output::filtered(words, input, self.mode.piped)
            }
            _ => None,
        }
    }

    /// The template stands for the name, with a number to keep several apart.
    fn temporary_file(&mut self, call: &Invocation) -> Option<Word> {
        let mut path = match call.operands().first() {
            _ if call.values("-p|--tmpdir").next().is_some() => return None,
            Some(template) if !call.has_flag("-t|--tmpdir") => template.clone(),
            _ => Word::literal("/tmp/tmp.XXXXXXXXXX"),
        };
        let earlier = self.analysis.temporary_paths.len();
        if earlier > 0 {
            let at = path.text().rfind('X').map_or(path.text().len(), |last| last + 1);
            let number = Word::literal((earlier + 1).to_string());
            path = Word::join([&path.slice(0..at), &number, &path.tail(at)], "");
        }
        if let Some(suffix) = call.value("--suffix") {
            path.push_word(suffix);
        }
        let made = self.locate(&path);
        if call.has_flag("-d|--directory") {
            self.analysis.new_folders.extend(made.clone());
        }
        self.analysis.temporary_paths.extend(made);
        Some(path.with_newline())
    }

    /// `mkdir DIR && cd $_` is the one common use of `$_`.
    fn remember_last_operand(&mut self, operands: &[Word]) {
        let last = operands.last().map(|word| [word.clone()].into());
        self.set_variable("_", last.into_iter().chain([unknown()]));
    }

    fn printf(&mut self, arguments: &[Word]) -> Word {
        let (variable, arguments) = match arguments {
            [flag, name, rest @ ..] if flag.text() == "-v" => (Some(name), rest),
            all => (None, all),
        };
        let Some((format, arguments)) = without_double_dash(arguments).split_first() else {
            return Word::default();
        };
        let printed =
            output::printf(format, arguments, || self.afford(Work::Values, format.size()));
        let Some(name) = variable else { return printed };
        self.set_variable(name.text(), [[printed].into()]);
        Word::default()
    }

    fn cat(&mut self, call: &Invocation, stdin: &Word) -> Word {
        match call.operands() {
            [] => return self.copy(stdin),
            [only] => return self.contents(only, stdin),
            _ => {}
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
        let outer = self.scope.variables.clone();
        if arguments.is_empty() {
            let script = self.contents(path, stdin);
            return self
                .with_jump_target(|walker| walker.evaluated_script(&script, &Word::unknown()));
        }
        self.set_variable(POSITIONAL, [arguments.into()]);
        let output = self.source(&operands[..1], stdin);
        self.scope.variables.restore(POSITIONAL, &outer);
        output
    }

    fn trap(&mut self, call: &Invocation) {
        if let [action, _signal, ..] = call.operands()
            && action.text() != "-"
            && !call.has_flag("-l|-p")
        {
            let variables = self.scope.variables.clone();
            self.functions.traps.push(Trap { script: action.clone(), variables });
        }
    }

    fn declare(&mut self, words: &[Word]) {
        let call = Invocation::parse(words);
        let is_export = program(words) == "export";
        let exports = is_export || call.has_flag("-x");
        if call.has_flag("-f") {
            // A printed definition can be handed to another shell.
            self.functions.has_unseen_calls |= exports || self.mode.piped || self.depth > 1;
            if exports {
                for name in call.operands() {
                    self.export(&variable_for(name.text()), true);
                }
            }
            return;
        }
        // These make a variable hold something other than what is assigned to it.
        self.has_guessed |= !is_export && call.has_flag("-n|-i|-l|-u");
        let is_local =
            matches!(program(words), "local" | "declare" | "typeset") && !call.has_flag("-g|-p");
        for word in call.operands() {
            if is_local {
                self.mark_uncertain(assigned_name(word));
                self.functions.locals.push(assigned_name(word).into());
            }
            if assigned_name(word).is_empty() {
                self.load(&word.origins);
            }
            self.assign(word);
            if exports {
                self.export(assigned_name(word), !(is_export && call.has_flag("-n")));
            }
        }
    }

    /// Each name may be that of a variable or of a function.
    fn unset_all(&mut self, names: &[Word]) {
        for name in names {
            self.unset(assigned_name(name));
            self.unset(&variable_for(name.text()));
        }
    }

    pub(super) fn unset(&mut self, name: &str) {
        if self.may_change_variable(name) {
            self.scope.variables.unset(name);
        }
    }

    /// Which line comes next is not tracked, so each name may get its field of any line.
    fn read(&mut self, call: &Invocation, stdin: &Word) {
        let input = self.copy(stdin);
        let lines = input.split(|c| c == '\n').filter(|line| !line.text().is_empty());
        let mut lines = Vec::from_iter(lines.take(MAX_VALUES + 1));
        if let Some(array) = call.value("-a") {
            return self.read_fields(array.text(), &lines);
        }
        let reply = [Word::literal("REPLY")];
        let names = if call.operands().is_empty() { &reply } else { call.operands() };
        for (index, name) in names.iter().enumerate() {
            if !self.afford(Work::Values, input.size()) {
                return;
            }
            let is_last = index + 1 == names.len();
            let fields = lines.iter_mut().map(|line| [take_field(line, is_last)].into());
            let origins = if is_last { stdin.origins.clone() } else { Origins::default() };
            let found = Listing::of(stdin).map(Listing::names).unwrap_or_default();
            let values = fields.chain(found.into_iter().map(|path| [path].into()));
            self.set_variable(name.text(), values.chain([[Word::from_files(origins)].into()]));
        }
    }

    /// `read -a`: the array may get the fields of any line.
    fn read_fields(&mut self, name: &str, lines: &[Word]) {
        let mut values: Vec<Value> = Vec::new();
        for line in lines {
            if self.afford(Work::Values, line.text().len() * size_of::<Word>()) {
                values
                    .push(line.split(is_blank).filter(|field| !field.text().is_empty()).collect());
            }
        }
        values.push(unknown());
        self.set_variable(name, values);
    }

    fn read_lines(&mut self, call: &Invocation, stdin: &Word) {
        let name = call.operands().first().map(Word::text).unwrap_or("MAPFILE");
        let count = stdin.text().matches('\n').count();
        let mut values = vec![unknown()];
        if self.afford(Work::Values, stdin.size() + count * size_of::<Word>()) {
            values.insert(0, stdin.split(|c| c == '\n').take(count.max(1)).collect());
        }
        self.set_variable(name, values);
    }

    fn set(&mut self, arguments: &[Word]) {
        self.scope.options.set(arguments);
        self.functions.has_unseen_calls |= arguments.iter().any(exports_all);
        if let Some(option) =
            arguments.iter().rfind(|word| is_set_option(word) && word.text().contains('x'))
        {
            self.scope.prints_commands = option.text().starts_with('-');
        }
        if let Some(index) = arguments.iter().position(|word| word.text() == "--") {
            self.set_variable(POSITIONAL, [arguments[index + 1..].into()]);
        } else if arguments.first().is_some_and(|first| !is_set_option(first)) {
            self.set_variable(POSITIONAL, [arguments.into()]);
        }
    }

    fn shift(&mut self, arguments: &[Word]) {
        let count = match arguments.first() {
            Some(count) => count.text().parse().ok(),
            None => Some(1),
        };
        let values = self.values(POSITIONAL);
        self.set_variable(POSITIONAL, values.iter().map(|words| shifted(words, count)));
    }

    fn navigate(&mut self, words: &[Word]) {
        let call = Invocation::parse(words);
        let current = Arc::clone(&self.scope.directory);
        let pushed = Arc::make_mut(&mut self.scope.pushed_directories);
        let target = match (program(words), call.operands().first()) {
            ("cd", None) => Some(Arc::new(Word::unresolved("~"))),
            ("popd", _) | (_, None) => pushed.pop(),
            (_, Some(path)) if path.text() == "-" => self.scope.previous_directory.clone(),
            (_, Some(path)) => Some(Arc::new(path.clone())),
        };
        if program(words) == "pushd" && pushed.len() < MAX_DEPTH {
            pushed.push(current);
        }
        let target = match target {
            Some(path) => self.copy(&path),
            None => Word::unresolved("$OLDPWD"),
        };
        self.change_directory(&target);
        self.scope.is_cd_unchecked = true;
    }
}

fn names_pipefail(word: &Word) -> bool {
    word.text().replace('_', "").eq_ignore_ascii_case("pipefail")
}

fn is_set_option(word: &Word) -> bool {
    word.text().starts_with(['-', '+'])
}

/// `set -a` exports what is defined after it.
fn exports_all(word: &Word) -> bool {
    word.text() == "allexport" || (is_set_option(word) && word.text().contains('a'))
}

/// The positional parameters after `shift`, whose count may be unknown.
fn shifted(words: &[Word], count: Option<usize>) -> Value {
    match count {
        // An unresolved word may have stood for several.
        Some(count) if count >= words.len() && !words.iter().all(Word::is_literal) => unknown(),
        Some(count) => words.get(count..).unwrap_or(words).into(),
        None => unknown(),
    }
}

/// Takes the first field off `line`, or all that is left of it.
fn take_field(line: &mut Word, is_last: bool) -> Word {
    let rest = line.text().trim_start_matches(is_blank);
    let start = line.text().len() - rest.len();
    let end = match rest.find(is_blank) {
        Some(blank) if !is_last => start + blank,
        _ => line.text().len(),
    };
    let field = line.slice(start..end);
    *line = line.tail(end);
    field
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
