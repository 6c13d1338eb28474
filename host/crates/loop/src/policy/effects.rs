//! How a program that mostly reads can write or run something that the shell analysis does not show.

use style_engine::Pattern;
use style_shell::{Command, Invocation, Word};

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

/// Why this command may have such an effect, worded to follow it.
pub(super) fn unseen_effect(command: &Command) -> Option<&'static str> {
    let program = command.program();
    let call = call_of(command, program)?;
    if let Some((_, options)) = OPTIONS_WITH_EFFECTS.iter().find(|(name, _)| *name == program) {
        if call.has_flag(options) {
            return Some("has an option that writes a file or runs a program");
        }
        if may_get_unseen_options(command, &call) {
            return Some(
                "could take an unknown argument for an option; spell it out, or put `--` first",
            );
        }
    }
    let first = call.operands().first();
    let has_effect = match program {
        "awk" => first.is_some_and(|it| !it.is_literal() || !is_plain_awk(it.text())),
        "git" => {
            let mut settings = call.values("-c|--config-env").map(|it| it.text().to_lowercase());
            let is_cosmetic =
                |it: &str| it.starts_with("color.") || it.starts_with("core.quotepath=");
            !settings.all(|it| is_cosmetic(&it) || it == "core.pager=cat")
                || call_of(command, "git grep").is_some_and(|grep| grep.has_flag("-O"))
                || (call_of(command, "git config").is_some() && has_late_option(command))
        }
        "sed" => {
            let given = Vec::from_iter(call.values("-e|--expression"));
            let scripts = if given.is_empty() { Vec::from_iter(first) } else { given };
            let is_plain = |plain: Pattern| {
                scripts.iter().all(|it| it.is_literal() && plain.is_match(it.text()) == Ok(true))
            };
            scripts.is_empty() || !plain_sed().is_ok_and(is_plain)
        }
        "uniq" => call.operands().len() > 1,
        _ => false,
    };
    has_effect.then_some("may write a file or run a program")
}

fn may_get_unseen_options(command: &Command, call: &Invocation) -> bool {
    let (program, words) = (command.program(), command.words());
    // The actions of find come after its operands.
    let end = call.options_end().filter(|_| program != "find");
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

/// Before any `print`, `>` compares and `|` belongs to a regex or to `||`.
fn is_plain_awk(program: &str) -> bool {
    let printing = program.find("print").map_or("", |at| &program[at..]);
    !printing.contains(['>', '|'])
        && !["system", "getline", "@"].iter().any(|word| program.contains(word))
}

/// Matches a sed script that selects, prints and substitutes, and so has no `w` or `e`.
fn plain_sed() -> Result<Pattern, style_engine::PatternError> {
    // Brackets hide a delimiter, so only those whose end is beyond doubt are taken.
    let brackets = r"\[\^?(?:\[:\w+:\]|[^\]\[^])+\]";
    let regex = |end| format!(r"(?:[^{end}\\\[]|\\.|{brackets})*[{end}]");
    let substitution = |end| format!(r"s[{end}]{}(?:[^{end}\\]|\\.)*[{end}][gpiI\d]*", regex(end));
    let (address, substitutions) = (regex('/'), ['/', '|', '#', '@'].map(substitution).join("|"));
    Pattern::regex(&format!(r"^(?:[\s\d,;$!~+{{}}pdqnl=]|/{address}|{substitutions})*$"))
}
