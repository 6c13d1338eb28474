//! The simple commands of a plain script: their words, their variables, and what they start.

use super::{MAX_COMMANDS, NotPlain, PlainCommand, Reader, is_output, refuse_if};
use crate::launch::{Launch, Launched, launches};
use crate::limits::MAX_DEPTH;
use crate::syntax::Language;
use crate::syntax::tree::{Expansion, Part, RawWord};
use crate::word::{Word, is_listed, name_length, program};

/// These change what later commands mean, or run text that we would have to guess.
const CHANGES_THE_SHELL: &str = "alias autoload builtin chdir declare emulate enable eval exec fc getopts hash let \
    local mapfile popd pushd read readarray readonly setopt shopt trap typeset unalias unset zmodload";
/// Their operands become the arguments of another command.
const BUILDS_COMMANDS: &str = "fd fdfind find gfind parallel xargs";
/// Lower-case variables that mean something to zsh or to common programs.
const SPECIAL_VARIABLES: &str =
    "argv cdpath fignore fpath histchars mailpath manpath module_path path prompt psvar watch";

impl Reader {
    pub(super) fn simple_command(
        &mut self,
        assignments: &[RawWord],
        raw: &[RawWord],
    ) -> Result<(), NotPlain> {
        let mut variables = self.environment.clone();
        for assignment in assignments {
            variables.push(self.assigned_name(assignment)?);
        }
        match raw {
            [] => variables.iter().for_each(|name| self.set_variable(name)),
            [first, rest @ ..] if first.as_bare() == Some("export") && !rest.is_empty() => {
                for assignment in rest {
                    variables.push(self.assigned_name(assignment)?);
                }
                self.found.variables.extend(variables);
            }
            _ => {
                let words = self.words(raw)?;
                if !self.functions.iter().any(|name| raw[0].as_bare() == Some(name)) {
                    return self.command(words, variables);
                }
                self.found.variables.extend(variables);
            }
        }
        Ok(())
    }

    /// A short name in lower case is the script's own.
    pub(super) fn set_variable(&mut self, name: &str) {
        let is_own = !name.contains(|c: char| c.is_ascii_uppercase())
            && !is_listed(SPECIAL_VARIABLES, name)
            && !name.contains("proxy")
            && !name.contains("config");
        if !is_own {
            self.found.variables.push(name.into());
        }
    }

    pub(super) fn note_values(&mut self, name: &str, values: &[Word]) {
        if !values.iter().flat_map(Word::unknown_parts).all(is_output) {
            self.found.inheriting.push(name.into());
        }
    }

    fn assigned_name(&mut self, assignment: &RawWord) -> Result<String, NotPlain> {
        let word = self.word(assignment)?;
        let (name, rest) = word.text().split_at(name_length(word.text()));
        self.note_values(name, std::slice::from_ref(&word));
        refuse_if(
            !assignment.is_assignment || !rest.starts_with('='),
            "an assignment that is not `NAME=value`",
        )?;
        Ok(name.into())
    }

    pub(super) fn words(&mut self, raw: &[RawWord]) -> Result<Vec<Word>, NotPlain> {
        raw.iter().map(|word| self.word(word)).collect()
    }

    fn word(&mut self, raw: &RawWord) -> Result<Word, NotPlain> {
        for part in &raw.parts {
            // zsh runs code in `*(e:…:)`, and does arithmetic in `$name[…]`.
            let is_active = matches!(part, Part::Bare(text) if text.contains('('));
            refuse_if(is_active, "a pattern with parentheses")?;
        }
        for (expansion, source) in raw.expansions() {
            match expansion {
                Expansion::Command(list) | Expansion::Process(list)
                    if source.starts_with("$(") || source.starts_with("<(") =>
                {
                    self.in_subshell(|reader| reader.list(list))?;
                }
                Expansion::Backticks(script) => self.inner_script(script)?,
                Expansion::Parameter { name, subscript: None, fallback: None, .. }
                    if source.trim_matches(['$', '{', '}']) == name
                        && !raw.unexpanded().contains(&format!("{source}[")) => {}
                _ => {
                    return Err(NotPlain::Has("an expansion other than `$name`, `$(…)` or `<(…)`"));
                }
            }
        }
        Ok(raw.as_written())
    }

    fn inner_script(&mut self, script: &str) -> Result<(), NotPlain> {
        let outer = (std::mem::take(&mut self.functions), std::mem::take(&mut self.assigned));
        self.deeper(|reader| reader.script(script))?;
        (self.functions, self.assigned) = outer;
        Ok(())
    }

    fn deeper(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), NotPlain>,
    ) -> Result<(), NotPlain> {
        refuse_if(self.depth >= MAX_DEPTH / 8, "too many wrappers")?;
        self.depth += 1;
        self.in_subshell(read)?;
        self.depth -= 1;
        Ok(())
    }

    fn command(&mut self, words: Vec<Word>, variables: Vec<String>) -> Result<(), NotPlain> {
        let name = program(&words);
        refuse_if(self.found.commands.len() >= MAX_COMMANDS, "too many commands")?;
        refuse_if(is_listed(CHANGES_THE_SHELL, name), "a command that changes the shell")?;
        // It names a variable, whose subscript is evaluated.
        let takes_a_name = is_listed("[ printf print test", name)
            && words.iter().any(|word| word.text().starts_with("-v"));
        refuse_if(takes_a_name, "`-v` with a variable's name")?;
        let routes = self.place.now.clone();
        self.found.commands.push(PlainCommand {
            words: words.clone(),
            variables: variables.clone(),
            routes,
            assigned: self.assigned.clone(),
        });
        if words[0].text() == "cd" {
            return self.change_directory(&words[1..]);
        }
        let started = launches(&words, &Word::unknown());
        refuse_if(
            !started.is_empty() && is_listed(BUILDS_COMMANDS, name),
            "a command that is built from input",
        )?;
        for launch in started.iter().filter(|launch| !launch.is_restated) {
            let outer = std::mem::replace(&mut self.environment, variables.clone());
            self.launch(name, launch)?;
            self.environment = outer;
        }
        Ok(())
    }

    fn change_directory(&mut self, operands: &[Word]) -> Result<(), NotPlain> {
        refuse_if(self.may_repeat, "a `cd` in a loop or near a function")?;
        match operands {
            [directory]
                if directory.unknown_parts().next().is_none()
                    && !directory.is_glob()
                    && !directory.text().starts_with(['-', '+', '<']) =>
            {
                self.place.enter(directory)
            }
            _ => Err(NotPlain::Has("a `cd` to an unknown directory")),
        }
    }

    fn launch(&mut self, wrapper: &str, launch: &Launch) -> Result<(), NotPlain> {
        let is_here =
            !launch.is_remote && launch.directory.is_none() && launch.language == Language::Bash;
        refuse_if(!is_here || launch.may_be_text, "a command that runs somewhere else")?;
        let names = launch.assignments.iter().filter_map(|word| word.text().split('=').next());
        self.environment.extend(names.map(String::from));
        match &launch.what {
            Launched::Command | Launched::CommandInShell if launch.words.is_empty() => Ok(()),
            Launched::Command | Launched::CommandInShell => {
                refuse_if(program(&launch.words) == "cd", "a `cd` inside a wrapper")?;
                self.deeper(|reader| {
                    reader.command(launch.words.clone(), reader.environment.clone())
                })
            }
            Launched::Script(script) if script.is_literal() && !script.is_glob() => {
                let is_posix = wrapper != "fish"
                    && !script.text().contains("$'")
                    && !script.text().contains("&>");
                refuse_if(
                    !is_posix && !is_listed("bash zsh", wrapper),
                    "syntax that the shells read differently",
                )?;
                self.inner_script(script.text())
            }
            // The file is a program like any other, and the rule on its shell has to cover it.
            Launched::ScriptFile(path)
                if path.is_literal() && !path.text().starts_with("/dev/") =>
            {
                Ok(())
            }
            Launched::Script(_) | Launched::ScriptFile(_) | Launched::ScriptOnStdin => {
                Err(NotPlain::Has("a shell whose script is not known"))
            }
        }
    }
}
