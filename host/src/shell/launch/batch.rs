//! Programs that run a command on operands which they find or read.

use super::Launch;
use crate::shell::options::Invocation;
use crate::shell::word::{Word, total_size};

/// Known input is only put into an `xargs` command while both are this small. The command is
/// reported with hidden operands either way.
const MAX_FILLED_BYTES: usize = 2048;

pub fn xargs(words: &[Word], stdin: &Word) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let command = call.operands();
    let placeholder = match call.value("-I|-i|-J|--replace") {
        Some(word) => Some(word.text()).filter(|text| !text.is_empty()),
        None => call.has_flag("-i|--replace").then_some("{}"),
    };
    let mut launches = vec![with_hidden_operands(command, placeholder)];
    let is_small = stdin.size().max(total_size(command)) <= MAX_FILLED_BYTES;
    if !is_small || command.is_empty() || call.has_flag("-a|--arg-file|-d|--delimiter") {
        return launches;
    }
    let items = items(stdin, call.has_flag("-0|--null"), placeholder.is_some());
    match placeholder {
        Some(placeholder) => launches.extend(
            (items.iter()).map(|item| Launch::command(&filled(command, placeholder, item))),
        ),
        None if items.is_empty() => {}
        None => launches.push(Launch::command(&[command, &items].concat())),
    }
    launches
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

pub fn find(words: &[Word]) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let actions = call.given("-exec|-execdir|-ok|-okdir|-x|-X|--exec-batch|--exec");
    let commands = actions.map(|action| &words[action.words.start + 1..action.words.end]);
    commands
        .map(|command| with_hidden_operands(command, Some("{}")))
        .collect()
}

/// GNU parallel hands its command to a shell; without one, each argument is a script.
pub fn parallel(words: &[Word]) -> Vec<Launch> {
    let call = Invocation::parse(words);
    let mut groups = call.operands().split(|word| word.text().starts_with(":::"));
    let scripts = match groups.next() {
        Some([]) | None => groups.flatten().cloned().collect(),
        Some(command) => vec![Word::join(command, " ")],
    };
    let launch = |script| Launch {
        hidden_operands: true,
        ..Launch::script(script)
    };
    scripts.into_iter().map(launch).collect()
}

fn with_hidden_operands(command: &[Word], placeholder: Option<&str>) -> Launch {
    let words = match placeholder {
        Some(placeholder) => filled(command, placeholder, &Word::unresolved(placeholder)),
        None => command.to_vec(),
    };
    Launch {
        words,
        hidden_operands: true,
        ..Launch::default()
    }
}

fn filled(command: &[Word], placeholder: &str, item: &Word) -> Vec<Word> {
    let fill = |word: &Word| word.replace(placeholder, item);
    command.iter().map(fill).collect()
}
