//! What `echo`, `printf` and a few filters print.

use std::sync::Arc;

use style_text::single_quoted;

use super::escapes::EscapeDialect;
use super::options::Invocation;
use super::word::{Payload, Word, program};
use super::{base64, escapes};

pub(super) fn echo(arguments: &[Word]) -> Word {
    let option_count = arguments.iter().take_while(|word| is_echo_option(word.text())).count();
    let (options, operands) = arguments.split_at(option_count);
    let (mut unescapes, mut ends_line) = (false, true);
    for letter in options.iter().flat_map(|option| option.text().chars()) {
        match letter {
            'e' => unescapes = true,
            'E' => unescapes = false,
            'n' => ends_line = false,
            _ => {}
        }
    }
    let mut output = Word::join(operands, " ");
    if unescapes {
        output = unescape(&output, EscapeDialect::Echo);
    }
    if ends_line {
        output.push_str("\n");
    }
    if !unescapes && output.text().contains('\\') {
        output.payload = Some(Arc::new(Payload::Unescaped(unescape(&output, EscapeDialect::Echo))));
    }
    output
}

fn is_echo_option(text: &str) -> bool {
    let Some(letters) = text.strip_prefix('-') else { return false };
    !letters.is_empty() && letters.chars().all(|c| "neE".contains(c))
}

/// The format is reused while arguments remain, as long as `may_repeat` allows.
/// Widths and precisions are ignored.
pub(super) fn printf(
    format: &Word,
    arguments: &[Word],
    mut may_repeat: impl FnMut() -> bool,
) -> Word {
    let mut output = Word::default();
    let mut arguments = arguments.iter();
    loop {
        let before = arguments.len();
        output.push_word(&format.map_known(|text, output| {
            print_once(text, &mut arguments, output);
        }));
        if arguments.len() == 0 || arguments.len() == before {
            return output;
        }
        if !may_repeat() {
            output.push_gap("");
            return output;
        }
    }
}

fn print_once(mut format: &str, arguments: &mut std::slice::Iter<'_, Word>, output: &mut Word) {
    while let Some((plain, directive)) = format.split_once('%') {
        output.push_str(&escapes::decode(plain, EscapeDialect::C));
        let conversion =
            directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c));
        let modifiers = &directive[..directive.len() - conversion.len()];
        let mut rest = conversion.chars();
        match rest.next() {
            Some('%') | None => output.push_str("%"),
            Some(letter) => match (letter, arguments.nth(modifiers.matches('*').count())) {
                (_, None) => {}
                ('b', Some(argument)) => output.push_word(&unescape(argument, EscapeDialect::Echo)),
                ('q', Some(argument)) => output.push_str(&single_quoted(argument.text())),
                (_, Some(argument)) => output.push_word(argument),
            },
        }
        format = rest.as_str();
    }
    output.push_str(&escapes::decode(format, EscapeDialect::C));
}

fn unescape(word: &Word, dialect: EscapeDialect) -> Word {
    word.map_known(|text, decoded| decoded.push_str(&escapes::decode(text, dialect)))
}

/// What a filter makes of known input. Which lines `grep` and its kin keep is not worked out, so
/// the next command in a pipe is given them all.
pub(super) fn filtered(words: &[Word], mut input: Word, is_piped: bool) -> Option<Word> {
    let call = Invocation::parse(words);
    if call.operands().len() > usize::from(program(words) == "grep") {
        return None;
    }
    if program(words) == "base64" {
        if !call.has_flag("-d|-D|--decode") || !input.is_literal() {
            return None;
        }
        return String::from_utf8(base64::decode(input.text())?).ok().map(Word::literal);
    }
    if !is_piped || call.has_flag("-c|-l|-o|-q") {
        return None;
    }
    input.push_gap("");
    Some(input)
}
