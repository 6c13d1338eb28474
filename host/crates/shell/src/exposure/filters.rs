//! How much of a file of settings a program prints: all, the lines of some keys, or no value.

use super::{Portion, masks};
use crate::options::Invocation;
use crate::word::{Word, is_listed, program};

/// They print a count, a digest or nothing of what they read.
const SILENT: &str = "cksum clip cmp md5 md5sum pbcopy sha1sum sha256sum sha512sum shasum sponge wc
    wl-copy xclip xsel";
const MAX_KEYS: usize = 64;

/// What a program prints of its input.
pub(crate) enum Printed {
    Nothing,
    /// Of `NAME=value` lines, no value. Of other text, anything.
    Names,
    Part(Portion),
}

const ALL: Printed = Printed::Part(Portion::All);

pub(crate) fn printed_by(words: &[Word]) -> Printed {
    let call = Invocation::parse(words);
    match program(words) {
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => grep(&call),
        "sed" | "gsed" => sed(&call),
        "awk" | "gawk" | "mawk" => awk(&call),
        "jq" | "yq" => query(&call),
        "cut" if is_first_field(&call) => Printed::Names,
        "cut" | "head" if let Some(width) = width(&call) => Printed::Part(Portion::Start(width)),
        "diff" if call.has_flag("-q|--brief") => Printed::Nothing,
        "dd" if call.operands().iter().any(|word| word.text().starts_with("of=")) => {
            Printed::Nothing
        }
        "perl" if call.values("-e|-E").any(|code| masks::hides_values(code.text())) => {
            Printed::Names
        }
        name if is_listed(SILENT, name) || call.has_flag("--password-stdin|--with-token") => {
            Printed::Nothing
        }
        _ => ALL,
    }
}

fn is_first_field(call: &Invocation) -> bool {
    call.value("-d|--delimiter").is_some_and(|delimiter| delimiter.text() == "=")
        && call.value("-f|--fields").is_some_and(|fields| fields.text() == "1")
        && !call.has_flag("--complement")
}

/// Of `head -c 20` or `cut -c1-20`. To `cut`, a number alone is one character.
fn width(call: &Invocation) -> Option<usize> {
    let range = call.value("-c|--bytes|--characters")?.text();
    if call.has_flag("--complement") {
        None
    } else {
        range.strip_prefix("1-").unwrap_or(range).parse().ok()
    }
}

/// The patterns or scripts: those of `-e`, or else the first operand.
fn expressions<'a>(call: &'a Invocation, flags: &'a str) -> Vec<&'a str> {
    let mut expressions = Vec::from_iter(call.values(flags).map(Word::text));
    if expressions.is_empty() && !call.has_flag("-f|--file") {
        expressions.extend(call.operands().first().map(Word::text));
    }
    expressions
}

fn grep(call: &Invocation) -> Printed {
    if call.has_flag("-q|--quiet|--silent|-c|--count|-l|--files-with-matches|--files-without-match")
    {
        return Printed::Nothing;
    }
    if call.has_flag(
        "-v|--invert-match|-A|-B|-C|-z|--context|--after-context|--before-context|--passthru",
    ) {
        return ALL;
    }
    let patterns = expressions(call, "-e|--regexp");
    let only_matches = call.has_flag("-o|--only-matching");
    if !patterns.is_empty() && patterns.iter().all(|pattern| shows_no_value(pattern, only_matches))
    {
        return Printed::Names;
    }
    Printed::Part(keys_of(&patterns))
}

fn shows_no_value(pattern: &str, only_matches: bool) -> bool {
    let has_alternatives = pattern.split('(').next().unwrap_or(pattern).contains(['|', '\n'])
        || pattern.rsplit(')').next().unwrap_or(pattern).contains(['|', '\n']);
    // Empty values, and the headings of an INI file.
    let selects_no_value = pattern.ends_with("=$") || pattern.starts_with(r"^\[");
    (selects_no_value && !has_alternatives) || (only_matches && masks::matches_only_names(pattern))
}

fn sed(call: &Invocation) -> Printed {
    let scripts = expressions(call, "-e|--expression");
    let whole = scripts.join("\n");
    if masks::hides_values(&whole) {
        return Printed::Names;
    }
    if masks::hides_url_passwords(&whole) {
        return Printed::Part(Portion::MaskedUrls);
    }
    let masked = Vec::from_iter(masks::masked_keys(&whole).flatten());
    if !masked.is_empty() {
        if call.has_flag("-n|--quiet") && !whole.contains([';', '\n']) {
            return Printed::Names;
        }
        return Printed::Part(Portion::MaskedKeys(masked.into()));
    }
    let selected = scripts.iter().map(|script| {
        let rest = script.strip_prefix("s/").or(script.strip_prefix('/'))?;
        let is_one_command = !script.contains([';', '!', ',', '\n']);
        is_one_command.then_some(rest.split_once('/')?.0)
    });
    match selected.collect::<Option<Vec<_>>>() {
        Some(patterns) if call.has_flag("-n|--quiet") => Printed::Part(keys_of(&patterns)),
        _ => ALL,
    }
}

fn awk(call: &Invocation) -> Printed {
    let [program] = expressions(call, "-e|--source")[..] else { return ALL };
    let splits_at_equals = call.value("-F|--field-separator").is_some_and(|at| at.text() == "=")
        || program.replace(' ', "").contains("FS=\"=\"");
    if masks::awk_prints_no_value(program, false) {
        return Printed::Nothing;
    }
    if masks::awk_prints_no_value(program, splits_at_equals) {
        return Printed::Names;
    }
    let Some((pattern, action)) = awk_rule(program.trim(), splits_at_equals) else { return ALL };
    let action = action.trim();
    let is_only_rule = action.is_empty() || (action.starts_with('{') && closes_at_the_end(action));
    if is_only_rule { Printed::Part(keys_of(&[&pattern])) } else { ALL }
}

/// The regex and the action of `/REGEX/ ACTION`, or of `$1 == "NAME" ACTION`.
fn awk_rule(program: &str, splits_at_equals: bool) -> Option<(String, &str)> {
    if let Some(rest) = program.strip_prefix('/') {
        return rest.split_once('/').map(|(regex, action)| (regex.into(), action));
    }
    let compared = program.strip_prefix("$1")?.trim_start().strip_prefix("==")?;
    let (name, action) = compared.trim_start().strip_prefix('"')?.split_once('"')?;
    splits_at_equals.then(|| (format!("^{name}="), action))
}

fn closes_at_the_end(block: &str) -> bool {
    let mut depth = 0;
    let end = block.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    });
    end == Some(block.len() - 1)
}

/// A jq or yq filter, by its last stage.
fn query(call: &Invocation) -> Printed {
    let mut operands = call.operands().iter().map(Word::text);
    let filter = operands.find(|word| !matches!(*word, "e" | "eval")).unwrap_or(".");
    let last = filter.rsplit('|').next().unwrap_or(filter).trim();
    let function = last.split(['(', '[']).next().unwrap_or(last);
    if is_listed("empty has keys keys_unsorted length paths type", function) {
        return Printed::Nothing;
    }
    let paths = last.trim_matches(['{', '}', '[', ']']).split(',');
    let keys = paths.map(|path| {
        let key = path.rsplit(['.', ':']).next()?.trim().trim_matches('"');
        is_name(key).then(|| key.to_owned())
    });
    Printed::Part(keys.collect::<Option<_>>().map_or(Portion::All, Portion::Keys))
}

fn keys_of(patterns: &[&str]) -> Portion {
    let each: Option<Vec<_>> = patterns.iter().map(|pattern| keys_in(pattern)).collect();
    match each.map(|keys| keys.concat()) {
        Some(keys) if (1..=MAX_KEYS).contains(&keys.len()) => Portion::Keys(keys.into()),
        _ => Portion::All,
    }
}

/// The names in a pattern such as `^PORT=`, `HOST|PORT` or `^DB_(HOST|PORT)=`.
fn keys_in(pattern: &str) -> Option<Vec<String>> {
    let pattern = pattern.replace("(export )?", "").replace('\\', "");
    let alternatives = match pattern.split_once('(') {
        Some((start, rest)) => {
            let (choices, end) = rest.split_once(')')?;
            choices
                .split('|')
                .take(MAX_KEYS + 1)
                .map(|choice| [start, choice, end].concat())
                .collect()
        }
        None => Vec::from_iter(pattern.split('|').map(String::from)),
    };
    alternatives.iter().map(|alternative| key_in(alternative)).collect()
}

fn key_in(pattern: &str) -> Option<String> {
    let unanchored = pattern.trim_start_matches('^');
    let (name, is_whole) = match unanchored.split_once('=') {
        Some((name, value)) if !value.contains('|') => (name, true),
        _ => (unanchored, false),
    };
    is_name(name).then(|| if is_whole { format!("{name}=") } else { name.into() })
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}
