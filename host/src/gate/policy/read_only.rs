//! Outside a step, a call must be seen to change nothing.

use std::path::Path;

use super::{Call, Check, matches_any};
use crate::engine::Pattern;
use crate::process::find_program;
use crate::shell::{Command, Invocation, Word};
use crate::text::excerpt;

/// With these options a program that reads also writes a file, or runs another program.
const OPTIONS_WITH_EFFECTS: &[(&str, &str)] = &[
    ("awk", "-f|--file|-e|--source|-E|--exec|-i|--include|-l|--load|-o|-p|-d"),
    ("file", "-C|--compile"),
    ("find", "-delete|-fls|-fprint|-fprint0|-fprintf"),
    ("git", "--output|--ext-diff|--open-files-in-pager|--exec-path|--filters"),
    ("less", "-o|-O|--log-file|--LOG-FILE"),
    ("rg", "--pre|--hostname-bin"),
    ("sed", "-f|--file"),
    ("sort", "-o|--output|--compress-program"),
    ("time", "-o|--output"),
    ("tree", "-o|-R"),
];
/// These choose what a harmless command runs.
const STEERING_VARIABLES: &str = "PATH ENV BASH_ENV ZDOTDIR HOME XDG_CONFIG_HOME LD_PRELOAD \
    LD_AUDIT LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES PAGER LESSOPEN RIPGREP_CONFIG_PATH GIT_PAGER \
    GIT_DIR GIT_EXTERNAL_DIFF GIT_EXEC_PATH GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
    GIT_CONFIG_PARAMETERS GIT_TRACE";
/// Every file that these write is seen, so they will do for writing the plan.
const PLAN_WRITERS: &str = "apply_patch cat cp echo printf rm sed tee touch Set-Content Out-File";

impl Call<'_> {
    pub(super) fn only_reads(&self, may_write_plan: bool) -> Check {
        if let Some(file) = self.writes().find(|file| !(may_write_plan && self.is_the_plan(file))) {
            return Err(format!("it writes {}", excerpt(&self.name_of(file))));
        }
        if let Some(doubt) = &self.touches.uncertain {
            return Err(format!("it is not known to be read-only, as {}", doubt.why));
        }
        let writes_plan = self.writes().next().is_some();
        let is_unreadable = match () {
            () if self.is_in("shell") => self.analysis.is_none(),
            () => !writes_plan && (self.is_in("file.write") || self.is_in("file.edit")),
        };
        if is_unreadable {
            return Err("what it would do cannot be made out".into());
        }
        if self.is_in("mcp") && !self.config.allows_tool(&self.tool.name) {
            return Err(format!("{} is not under `allow_tools`", excerpt(&self.tool.name)));
        }
        for command in self.commands() {
            let is_listed = matches_any(&self.config.allow, command)?
                || command.program() == "cd"
                || (writes_plan && is_one_of(PLAN_WRITERS, command))
                || (may_write_plan && self.makes_plans_folder(command));
            if !is_listed || !self.is_what_it_seems(command) || has_unseen_effects(command) {
                let shown = excerpt(&command.render());
                return Err(format!("{shown} is not among this task's read-only commands"));
            }
        }
        Ok(())
    }

    fn makes_plans_folder(&self, command: &Command) -> bool {
        let is_folder = |word: &Word| {
            let path = crate::engine::fold(self.cwd, word.text());
            self.world.roots().in_project(&path) == Path::new(super::PLAN_FILE).parent()
        };
        call_of(command, "mkdir").is_some_and(|call| call.operands().iter().all(is_folder))
    }

    /// Whether it starts the program that its name is known for.
    fn is_what_it_seems(&self, command: &Command) -> bool {
        let path = Path::new(command.words().first().map_or("", Word::text));
        let is_installed = path.parent().is_none_or(|dir| {
            ["", "/bin", "/usr/bin"].iter().any(|usual| dir == Path::new(usual))
                || find_program(command.program()).is_some_and(|found| found == path)
        });
        let steers = |name| command.env(name).is_some_and(|it| !matches!(it.text(), "" | "cat"));
        // PATH needs no `export` to take effect.
        let mut words = self.script().split([' ', '\t', '\n', ';', '&', '|', '(', '{']);
        is_installed
            && !STEERING_VARIABLES.split_whitespace().any(steers)
            && !words.any(|word| word.starts_with("PATH="))
    }
}

pub(super) fn is_one_of(programs: &str, command: &Command) -> bool {
    programs.split_whitespace().any(|program| program == command.program())
}

pub(super) fn call_of(command: &Command, words: &str) -> Option<Invocation> {
    command.invocation(&Vec::from_iter(words.split(' ').map(String::from)), &[])
}

/// Whether a program that mostly reads may, with these arguments, write or run something that the
/// shell analysis does not show.
pub(super) fn has_unseen_effects(command: &Command) -> bool {
    let program = command.program();
    let Some(call) = call_of(command, program) else { return false };
    let options = OPTIONS_WITH_EFFECTS.iter().find(|(name, _)| *name == program);
    let may_be_an_option =
        |word: &Word| is_unknown(word) && word.text().starts_with(['$', '`', '-']);
    if let Some((_, options)) = options
        && (call.has_flag(options)
            || command.words().iter().any(may_be_an_option)
            // Names of files, fed to a search, are too common to refuse.
            || (call.has_hidden_operands() && program != "rg"))
    {
        return true;
    }
    let first = call.operands().first();
    match program {
        "awk" => first
            .is_some_and(|it| it.text().contains(['>', '|', '@']) || it.text().contains("system")),
        "git" => {
            let mut settings = call.values("-c|--config-env").map(|it| it.text().to_lowercase());
            let is_cosmetic =
                |it: &str| it.starts_with("color.") || it.starts_with("core.quotepath=");
            !settings.all(|it| is_cosmetic(&it) || it == "core.pager=cat")
                || call_of(command, "git grep").is_some_and(|grep| grep.has_flag("-O"))
        }
        "sed" => {
            let given = Vec::from_iter(call.values("-e|--expression"));
            let scripts = if given.is_empty() { Vec::from_iter(first) } else { given };
            let is_plain = |plain: Pattern| {
                scripts.iter().all(|it| it.is_literal() && plain.is_match(it.text()) == Ok(true))
            };
            !plain_sed().is_ok_and(is_plain)
        }
        "uniq" => call.operands().len() > 1,
        _ => false,
    }
}

/// Matches a sed script that selects, prints and substitutes, and so has no `w` or `e`.
fn plain_sed() -> Result<Pattern, String> {
    // Brackets could hide a delimiter from this pattern, so only simple ones are taken.
    let brackets = r"\[\^?(?:\[:\w+:\]|[^/|\]\[^])+\]";
    let regex = |end| format!(r"(?:[^{end}\\\[]|\\.|{brackets})*[{end}]");
    let substitution = |end| format!(r"s[{end}]{}(?:[^{end}\\]|\\.)*[{end}][gpiI\d]*", regex(end));
    let (address, slashed, piped) = (regex('/'), substitution('/'), substitution('|'));
    Pattern::regex(&format!(r"^(?:[\s\d,;$!~+{{}}pdqnl=]|/{address}|{slashed}|{piped})*$"))
}

/// Whether the word holds an expansion of which we know nothing, unlike `~` or `$PWD`.
pub(super) fn is_unknown(word: &Word) -> bool {
    let known = ["~", "$HOME", "${HOME}", "$PWD", "${PWD}"];
    let rest = known.iter().find_map(|start| word.text().strip_prefix(start));
    let is_path =
        |rest: &str| (rest.is_empty() || rest.starts_with('/')) && !rest.contains(['$', '`']);
    !word.is_literal() && !rest.is_some_and(is_path)
}
