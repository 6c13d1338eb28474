//! How a program that mostly reads can write or run something that the shell analysis does not show.

use style_engine::{Pattern, PatternError};
use style_shell::{Command, Invocation, Word};

use super::refusal::CommandFault;
use super::{call_of, is_unknown};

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
/// Substitutions whose output cannot start with a dash.
const NEVER_OPTIONS: [&str; 2] = ["$(git merge-base ", "$(git describe"];

/// Why this command may have such an effect.
pub(super) fn unseen_effect(command: &Command) -> Option<CommandFault> {
    let program = command.program();
    let call = call_of(command, program)?;
    if let Some((_, options)) = OPTIONS_WITH_EFFECTS.iter().find(|(name, _)| *name == program) {
        if call.has_flag(options) {
            return Some(CommandFault::OptionWithEffect);
        }
        if may_get_unseen_options(command, &call) {
            return Some(CommandFault::UnknownOption);
        }
    }
    let has_effect = match program {
        "awk" => awk_has_effect(&call),
        "git" => git_has_effect(command, &call),
        "sed" => sed_has_effect(&call),
        "uniq" => call.operands().len() > 1,
        _ => false,
    };
    if has_effect { Some(CommandFault::MayHaveEffect) } else { None }
}

fn git_has_effect(command: &Command, call: &Invocation) -> bool {
    !call.values("-c|--config-env").all(is_cosmetic_git_setting)
        || call_of(command, "git grep").is_some_and(|grep| grep.has_flag("-O"))
        || (call_of(command, "git config").is_some() && has_late_option(command))
}

fn is_cosmetic_git_setting(setting: &Word) -> bool {
    let setting = setting.text().to_lowercase();
    setting.starts_with("color.")
        || setting.starts_with("core.quotepath=")
        || setting == "core.pager=cat"
}

fn sed_has_effect(call: &Invocation) -> bool {
    let mut scripts = Vec::from_iter(call.values("-e|--expression"));
    if scripts.is_empty() {
        scripts.extend(call.operands().first());
    }
    if scripts.is_empty() {
        return true;
    }
    let Ok(plain) = plain_sed() else { return true };
    !scripts.iter().all(|script| script.is_literal() && plain.is_match(script.text()) == Ok(true))
}

fn may_get_unseen_options(command: &Command, call: &Invocation) -> bool {
    let (program, words) = (command.program(), command.words());
    // The actions of find come after its operands.
    let end = if program == "find" { None } else { call.options_end() };
    // Names of files, fed to a search, are too common to refuse.
    (call.has_hidden_operands() && end.is_none() && program != "rg")
        || words.iter().take(end.unwrap_or(words.len())).any(may_be_an_option)
}

fn may_be_an_option(word: &Word) -> bool {
    let text = word.text();
    let rest = NEVER_OPTIONS.iter().find_map(|start| text.strip_prefix(start));
    is_unknown(word)
        && text.starts_with(['$', '`', '-'])
        && rest.is_none_or(|rest| rest.contains(['$', '`', ';', '&', '|', '\n']))
}

/// In `git config a.b c --get`, that is a value and no option, so the command sets `a.b`.
fn has_late_option(command: &Command) -> bool {
    let words = command.words().iter().map(Word::text).skip_while(|word| *word != "config");
    words.skip(1).skip_while(|word| word.starts_with('-')).any(|word| word.starts_with('-'))
}

fn awk_has_effect(call: &Invocation) -> bool {
    let Some(program) = call.operands().first() else { return false };
    let text = program.text();
    // Before any `print`, `>` compares and `|` belongs to a regex or to `||`.
    let (_, after_print) = text.split_once("print").unwrap_or_default();
    !program.is_literal()
        || after_print.contains(['>', '|'])
        || ["system", "getline", "@"].iter().any(|word| text.contains(word))
}

/// Matches a sed script that selects, prints and substitutes, and so has no `w` or `e`.
fn plain_sed() -> Result<Pattern, PatternError> {
    let address = sed_regex_up_to('/');
    let substitutions = ['/', '|', '#', '@'].map(sed_substitution).join("|");
    Pattern::regex(&format!(r"^(?:[\s\d,;$!~+{{}}pdqnl=]|/{address}|{substitutions})*$"))
}

fn sed_substitution(end: char) -> String {
    format!(r"s[{end}]{}(?:[^{end}\\]|\\.)*[{end}][gpiI\d]*", sed_regex_up_to(end))
}

fn sed_regex_up_to(end: char) -> String {
    // Brackets hide a delimiter, so only those whose end is beyond doubt are taken.
    let brackets = r"\[\^?(?:\[:\w+:\]|[^\]\[^])+\]";
    format!(r"(?:[^{end}\\\[]|\\.|{brackets})*[{end}]")
}

#[cfg(test)]
mod tests {
    use super::CommandFault::{MayHaveEffect, OptionWithEffect, UnknownOption};
    use super::*;

    #[test]
    fn a_reading_program_may_still_write_or_run() {
        for (script, expected) in [
            ("sed -n '1,5p;s/a/b/g' f", None),
            ("sed 's/a/b/w out' f", Some(MayHaveEffect)),
            ("sed -f script f", Some(OptionWithEffect)),
            ("awk '$1 > 2 {print $1}' f", None),
            ("awk '{print > \"out\"}' f", Some(MayHaveEffect)),
            ("git -c color.ui=never log", None),
            ("git -c core.pager=less log", Some(MayHaveEffect)),
            ("git config a.b c --get", Some(MayHaveEffect)),
            ("sort $X", Some(UnknownOption)),
            ("sort -- $X", None),
            ("uniq in out", Some(MayHaveEffect)),
        ] {
            let analysis = style_shell::analyze(script);
            assert_eq!(unseen_effect(&analysis.commands[0]), expected, "{script}");
        }
    }
}
