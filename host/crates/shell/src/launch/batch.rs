//! Programs that run a command on operands which they find or read.

use super::{Launch, is_shell, quoted};
use crate::escapes;
use crate::escapes::EscapeDialect;
use crate::files::found_names;
use crate::limits::{MAX_FILLED_BYTES, MAX_VALUES};
use crate::listing::Listing;
use crate::options::Invocation;
use crate::word::{Word, program, total_size};

pub(super) fn xargs(words: &[Word], stdin: &Word) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let command = call.operands();
    let placeholder = match call.value("-I|-i|-J|--replace") {
        Some(word) => Some(word.text()).filter(|text| !text.is_empty()),
        None if call.has_flag("-i|--replace") => Some("{}"),
        None => None,
    };
    let mut launches = vec![with_hidden_operands(command, placeholder)];
    if command.is_empty() {
        return launches;
    }
    if stdin.size() > MAX_FILLED_BYTES {
        launches.push(beyond_limit(command));
        return launches;
    }
    let items = match call.value("-d|--delimiter") {
        _ if let Some(Listing::Found(find)) = Listing::of(stdin) => {
            names_for_a_shell(find, command)
        }
        _ if let Some(listing) = Listing::of(stdin) => listing.names(),
        Some(delimiter) => {
            let delimiter = escapes::decode(delimiter.text(), EscapeDialect::C);
            let stdin = stdin.replace(delimiter.get(..1).unwrap_or("\0"), &Word::literal("\0"));
            items_between_nulls(&stdin)
        }
        None if call.has_flag("-0|--null") => items_between_nulls(stdin),
        None => items_between_nulls(&with_null_separators(stdin, placeholder.is_some())),
    };
    let at_once = call.value("-n|--max-args").and_then(|count| count.text().parse().ok());
    launches.extend(on_items(command, placeholder, &items, at_once.unwrap_or(usize::MAX)));
    launches
}

/// The commands for known items: one for each if there is a placeholder, else `at_once` to a command.
fn on_items(
    command: &[Word],
    placeholder: Option<&str>,
    items: &[Word],
    at_once: usize,
) -> Vec<Launch> {
    let (at_once, uses) = match placeholder {
        Some(mark) => (1, command.iter().map(|word| word.text().matches(mark).count()).sum()),
        None => (at_once.max(1), 1),
    };
    let batches = items.chunks(at_once);
    let commands_size = batches.len().saturating_mul(total_size(command));
    if commands_size.saturating_add(total_size(items).saturating_mul(uses)) > MAX_FILLED_BYTES {
        return vec![beyond_limit(command)];
    }
    let commands = batches.map(|batch| match placeholder {
        Some(mark) => filled(command, mark, &batch[0]),
        None => [command, batch].concat(),
    });
    commands.map(|words| Launch::command(&words)).collect()
}

fn beyond_limit(command: &[Word]) -> Launch {
    with_hidden_operands(&[command, &[Word::forgotten()]].concat(), None)
}

fn items_between_nulls(input: &Word) -> Vec<Word> {
    input.split(|c| c == '\0').filter(|item| !item.text().is_empty()).collect()
}

/// Undoes the quoting of `xargs`, and puts a NUL wherever it would end an item.
fn with_null_separators(input: &Word, whole_lines: bool) -> Word {
    let mut quote = None;
    input.map_known(|text, separated| {
        for c in text.chars() {
            let separates = c == '\n' || (c.is_whitespace() && !whole_lines);
            match c {
                _ if quote == Some(c) => quote = None,
                '\'' | '"' if quote.is_none() => quote = Some(c),
                _ if separates && quote.is_none() => separated.push_str("\0"),
                _ => separated.push_str(c.encode_utf8(&mut [0; 4])),
            }
        }
    })
}

pub(super) fn find(words: &[Word]) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let actions = call.given("-exec|-execdir|-ok|-okdir|-x|-X|--exec-batch|--exec");
    let commands = actions.map(|action| &words[action.words.start + 1..action.words.end]);
    let mut launches = Vec::new();
    for (index, command) in commands.enumerate() {
        launches.push(with_hidden_operands(command, Some("{}")));
        if index < MAX_VALUES {
            launches.extend(on_items(command, Some("{}"), &names_for_a_shell(words, command), 1));
        }
    }
    launches
}

/// What a plain command does to found files is judged by the whole expression. A script has to
/// make do with their names.
fn names_for_a_shell(find: &[Word], command: &[Word]) -> Vec<Word> {
    if is_shell(program(command)) { found_names(find) } else { Vec::new() }
}

/// GNU parallel hands its command to a shell; without one, each argument is a script.
pub(super) fn parallel(words: &[Word]) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let mut groups = call.operands().split(|word| word.text().starts_with(":::"));
    let command = groups.next().unwrap_or(&[]);
    let items = Vec::from_iter(groups.flatten().cloned());
    if command.is_empty() {
        return items.into_iter().map(Launch::script).collect();
    }
    let has_placeholder = command.iter().any(|word| word.text().contains("{}"));
    let placeholder = if has_placeholder { Some("{}") } else { None };
    let items = Vec::from_iter(items.iter().map(quoted));
    let mut commands = vec![with_hidden_operands(command, None)];
    commands.extend(on_items(command, placeholder, &items, 1));
    commands.iter().map(as_script).collect()
}

fn as_script(command: &Launch) -> Launch {
    Launch {
        hidden_operands: command.hidden_operands,
        ..Launch::script(Word::join(&command.words, " "))
    }
}

fn with_hidden_operands(command: &[Word], placeholder: Option<&str>) -> Launch {
    let words = match placeholder {
        Some(placeholder) => filled(command, placeholder, &Word::unresolved(placeholder)),
        None => command.to_vec(),
    };
    Launch { words, hidden_operands: true, ..Launch::default() }
}

fn filled(command: &[Word], placeholder: &str, item: &Word) -> Vec<Word> {
    command.iter().map(|word| word.replace(placeholder, item)).collect()
}
