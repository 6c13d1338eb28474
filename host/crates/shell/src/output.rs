//! What `echo`, `printf` and a few filters print.

use style_text::single_quoted;

use super::command::program;
use super::escapes;
use super::escapes::Dialect;
use super::options::Invocation;
use super::word::Word;

pub(super) fn echo(arguments: &[Word]) -> Word {
    let is_option = |word: &&Word| {
        let letters = word.text().strip_prefix('-');
        letters.is_some_and(|it| !it.is_empty() && it.chars().all(|c| "neE".contains(c)))
    };
    let (options, operands) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let letters = || options.iter().flat_map(|option| option.text().chars());
    let mut output = Word::join(operands, " ");
    if letters().rfind(|letter| matches!(letter, 'e' | 'E')) == Some('e') {
        output = unescape(&output, Dialect::Echo);
    }
    if !letters().any(|letter| letter == 'n') {
        output.push_str("\n");
    }
    output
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
        output.push_str(&escapes::decode(plain, Dialect::C));
        let is_modifier = |c: char| c.is_ascii_digit() || "-+ #.*".contains(c);
        let conversion = directive.trim_start_matches(is_modifier);
        let modifiers = &directive[..directive.len() - conversion.len()];
        let mut rest = conversion.chars();
        match rest.next() {
            Some('%') | None => output.push_str("%"),
            Some(letter) => match (letter, arguments.nth(modifiers.matches('*').count())) {
                (_, None) => {}
                ('b', Some(argument)) => output.push_word(&unescape(argument, Dialect::Echo)),
                ('q', Some(argument)) => output.push_str(&single_quoted(argument.text())),
                (_, Some(argument)) => output.push_word(argument),
            },
        }
        format = rest.as_str();
    }
    output.push_str(&escapes::decode(format, Dialect::C));
}

fn unescape(word: &Word, dialect: Dialect) -> Word {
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
        let decodes = call.has_flag("-d|-D|--decode") && input.is_literal();
        let bytes = decodes.then(|| decode_base64(input.text()))??;
        return String::from_utf8(bytes).ok().map(Word::literal);
    }
    input.push_gap("");
    (is_piped && !call.has_flag("-c|-l|-o|-q")).then_some(input)
}

pub(super) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0_usize, 0);
    for digit in text.chars().filter(|&c| c != '=' && c != '\n') {
        bits = (bits << 6) | DIGITS.find(digit)?;
        count += 6;
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count).to_le_bytes()[0]);
        }
    }
    Some(bytes)
}
