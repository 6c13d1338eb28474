//! Programs that run a command on operands which they find or read.

use super::Launch;
use crate::escapes;
use crate::escapes::Dialect;
use crate::limits::MAX_FILLED_BYTES;
use crate::options::Invocation;
use crate::word::{Word, total_size};

pub(super) fn xargs(words: &[Word], stdin: &Word) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let command = call.operands();
    let placeholder = match call.value("-I|-i|-J|--replace") {
        Some(word) => Some(word.text()).filter(|text| !text.is_empty()),
        None => call.has_flag("-i|--replace").then_some("{}"),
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
        Some(delimiter) => {
            let delimiter = escapes::decode(delimiter.text(), Dialect::C);
            items(
                &stdin.replace(delimiter.get(..1).unwrap_or("\0"), &Word::literal("\0")),
                true,
                false,
            )
        }
        None => items(stdin, call.has_flag("-0|--null"), placeholder.is_some()),
    };
    let at_once = call.value("-n|--max-args").and_then(|it| it.text().parse().ok());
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
        Some(mark) => (1, command.iter().map(|it| it.text().matches(mark).count()).sum()),
        None => (at_once.max(1), 1),
    };
    let batches = items.chunks(at_once);
    let own = batches.len().saturating_mul(total_size(command));
    if own.saturating_add(total_size(items).saturating_mul(uses)) > MAX_FILLED_BYTES {
        return vec![beyond_limit(command)];
    }
    let launch = |batch: &[Word]| match placeholder {
        Some(mark) => Launch::command(&filled(command, mark, &batch[0])),
        None => Launch::command(&[command, batch].concat()),
    };
    batches.map(launch).collect()
}

fn beyond_limit(command: &[Word]) -> Launch {
    with_hidden_operands(&[command, &[Word::forgotten()]].concat(), None)
}

/// The arguments that `xargs` makes of its input.
fn items(stdin: &Word, null_separated: bool, whole_lines: bool) -> Vec<Word> {
    let mut items: Vec<Word> = if null_separated {
        stdin.split(|c| c == '\0').collect()
    } else {
        let mut quote = None;
        let separated = stdin.map_known(|text, separated| {
            for c in text.chars() {
                let separates = c == '\n' || (c.is_whitespace() && !whole_lines);
                match c {
                    _ if quote == Some(c) => quote = None,
                    '\'' | '"' if quote.is_none() => quote = Some(c),
                    _ if separates && quote.is_none() => separated.push_str("\0"),
                    _ => separated.push_str(c.encode_utf8(&mut [0; 4])),
                }
            }
        });
        separated.split(|c| c == '\0').collect()
    };
    items.retain(|item| !item.text().is_empty());
    items
}

pub(super) fn find(words: &[Word]) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let actions = call.given("-exec|-execdir|-ok|-okdir|-x|-X|--exec-batch|--exec");
    let commands = actions.map(|action| &words[action.words.start + 1..action.words.end]);
    commands.map(|command| with_hidden_operands(command, Some("{}"))).collect()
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
    let quoted = Vec::from_iter(items.iter().map(|it| Word::literal(it.quoted())));
    let lines = on_items(command, has_placeholder.then_some("{}"), &quoted, 1);
    let script = |line: Launch| Launch {
        hidden_operands: line.hidden_operands,
        ..Launch::script(Word::join(&line.words, " "))
    };
    let unfilled = with_hidden_operands(command, None);
    [unfilled].into_iter().chain(lines).map(script).collect()
}

fn with_hidden_operands(command: &[Word], placeholder: Option<&str>) -> Launch {
    let words = match placeholder {
        Some(placeholder) => filled(command, placeholder, &Word::unresolved(placeholder)),
        None => command.to_vec(),
    };
    Launch { words, hidden_operands: true, ..Launch::default() }
}

fn filled(command: &[Word], placeholder: &str, item: &Word) -> Vec<Word> {
    let fill = |word: &Word| word.replace(placeholder, item);
    command.iter().map(fill).collect()
}
