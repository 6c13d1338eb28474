//! How much of a file of settings a program prints: all, the lines of some keys, or no value.

use super::{Portion, masks};
use crate::options::Invocation;
use crate::word::{Word, is_listed, program};

/// They print a count, a digest or nothing of what they read.
const SILENT: &str = "cksum clip cmp md5 md5sum pbcopy sha1sum sha256sum sha512sum shasum sponge wc
    wl-copy xclip xsel";
const MAX_KEYS: usize = 64;

/// `None` if it prints no value at all.
pub(crate) fn printed_portion(words: &[Word]) -> Option<Portion> {
    let call = Invocation::parse(words);
    match program(words) {
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => grep(&call),
        "sed" | "gsed" => sed(&call),
        "awk" | "gawk" | "mawk" => awk(&call),
        "jq" | "yq" => query(&call),
        "cut" if is_first_field(&call) => None,
        "cut" | "head" if let Some(width) = width(&call) => Some(Portion::Start(width)),
        "diff" if call.has_flag("-q|--brief") => None,
        "dd" if call.operands().iter().any(|operand| operand.text().starts_with("of=")) => None,
        "perl" if call.values("-e|-E").any(|code| masks::hides_values(code.text())) => None,
        "env" | "export" | "printenv" | "set" => Some(Portion::All),
        name if is_listed(SILENT, name) || call.has_flag("--password-stdin|--with-token") => None,
        _ => Some(Portion::All),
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

fn grep(call: &Invocation) -> Option<Portion> {
    if call.has_flag("-q|--quiet|--silent|-c|--count|-l|--files-with-matches|--files-without-match")
    {
        return None;
    }
    if call.has_flag(
        "-v|--invert-match|-A|-B|-C|-z|--context|--after-context|--before-context|--passthru",
    ) {
        return Some(Portion::All);
    }
    let patterns = expressions(call, "-e|--regexp");
    let only_matches = call.has_flag("-o|--only-matching");
    let shows_no_value = !patterns.is_empty()
        && patterns.iter().all(|pattern| {
            // Empty values, and the headings of an INI file.
            pattern.ends_with("=$")
                || pattern.starts_with(r"^\[") && !pattern.contains('|')
                || (only_matches && masks::matches_only_names(pattern))
        });
    if shows_no_value { None } else { Some(keys_of(&patterns)) }
}

fn sed(call: &Invocation) -> Option<Portion> {
    let scripts = expressions(call, "-e|--expression");
    if scripts.iter().any(|script| masks::hides_values(script)) {
        return None;
    }
    if scripts.iter().any(|script| masks::hides_url_passwords(script)) {
        return Some(Portion::MaskedUrls);
    }
    let masked =
        Vec::from_iter(scripts.iter().flat_map(|script| masks::masked_keys(script)).flatten());
    if !masked.is_empty() {
        let is_only_masked = call.has_flag("-n|--quiet")
            && scripts.iter().all(|script| script.starts_with('s') && !script.contains(';'));
        return if is_only_masked { None } else { Some(Portion::MaskedKeys(masked.into())) };
    }
    let selected = scripts.iter().map(|script| {
        let rest = script.strip_prefix("s/").or(script.strip_prefix('/'))?;
        let is_one_command = !script.contains([';', '!', ',', '\n']);
        is_one_command.then_some(rest.split_once('/')?.0)
    });
    match selected.collect::<Option<Vec<_>>>() {
        Some(patterns) if call.has_flag("-n|--quiet") => Some(keys_of(&patterns)),
        _ => Some(Portion::All),
    }
}

fn awk(call: &Invocation) -> Option<Portion> {
    let [program] = expressions(call, "-e|--source")[..] else { return Some(Portion::All) };
    let splits_at_equals = call.value("-F|--field-separator").is_some_and(|at| at.text() == "=")
        || program.replace(' ', "").contains("FS=\"=\"");
    if masks::awk_prints_no_value(program, splits_at_equals) {
        return None;
    }
    let Some((pattern, action)) = awk_rule(program.trim(), splits_at_equals) else {
        return Some(Portion::All);
    };
    let action = action.trim();
    let is_only_rule = action.is_empty() || (action.starts_with('{') && closes_at_the_end(action));
    Some(if is_only_rule { keys_of(&[&pattern]) } else { Portion::All })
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
fn query(call: &Invocation) -> Option<Portion> {
    let mut operands = call.operands().iter().map(Word::text);
    let filter = operands.find(|word| !matches!(*word, "e" | "eval")).unwrap_or(".");
    let last = filter.rsplit('|').next().unwrap_or(filter).trim();
    let function = last.split(['(', '[']).next().unwrap_or(last);
    if is_listed("empty has keys keys_unsorted length paths type", function) {
        return None;
    }
    let paths = last.trim_matches(['{', '}', '[', ']']).split(',');
    let keys = paths.map(|path| {
        let key = path.rsplit(['.', ':']).next()?.trim().trim_matches('"');
        is_name(key).then(|| key.to_owned())
    });
    Some(keys.collect::<Option<_>>().map_or(Portion::All, Portion::Keys))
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
