//! The `${name..}` forms that cut or rewrite a value: `:n:m`, `#`, `%`, `/`, `,,`, `^^` and `?`.

use crate::NumberRange;
use crate::variables::Value;
use crate::word::Word;

/// Matching a pattern takes cubic time, so longer texts are left unresolved.
const MAX_MATCHED_BYTES: usize = 128;

/// What `operation`, the text after the name, makes of `value`. In a list, offsets count elements,
/// and `first_index` is the number of the first.
pub(super) fn apply(value: &Value, operation: &Word, first_index: Option<usize>) -> Option<Value> {
    let text = operation.text();
    if text.starts_with('?') || text.starts_with(":?") {
        return Some(Value::clone(value));
    }
    if !operation.is_literal() {
        return None;
    }
    if let (Some(range), Some(first)) = (text.strip_prefix(':'), first_index) {
        return Some(slice(value, range, first)?.into());
    }
    value.iter().map(|word| rewritten_word(word, operation)).collect()
}

fn rewritten_word(word: &Word, operation: &Word) -> Option<Word> {
    let (old, text) = (word.text(), operation.text());
    if !word.is_literal() || word.is_glob() || old.len().max(text.len()) > MAX_MATCHED_BYTES {
        return None;
    }
    let may_cut_a_number = text.contains(|c: char| c.is_ascii_digit() || c == '?');
    if may_cut_a_number && NumberRange::is_in(old) {
        return None;
    }
    rewritten(old, text, operation.is_glob()).map(Word::literal)
}

/// What the limits count for [`apply`].
pub(super) fn cost(value: &Value, operation: &Word) -> usize {
    let pattern = operation.text().len().min(MAX_MATCHED_BYTES);
    let lengths = value.iter().map(|word| word.text().len());
    let costs = lengths.map(|length| length + length.min(MAX_MATCHED_BYTES).pow(2) * pattern / 8);
    costs.sum::<usize>() + value.len() * size_of::<Word>()
}

fn slice<'a, T>(items: &'a [T], range: &str, first_index: usize) -> Option<&'a [T]> {
    let (offset, length) = range.split_once(':').unzip();
    let offset: isize = offset.unwrap_or(range).trim().parse().ok()?;
    let start = match usize::try_from(offset) {
        Ok(offset) => offset.checked_sub(first_index)?,
        Err(_) => items.len().checked_add_signed(offset)?,
    };
    let rest = items.get(start..).unwrap_or(&[]);
    let length = match length {
        Some(length) => length.trim().parse().ok()?,
        None => rest.len(),
    };
    Some(&rest[..length.min(rest.len())])
}

fn rewritten(old: &str, operation: &str, has_wildcards: bool) -> Option<String> {
    let (operator, rest) = operation.split_at_checked(1)?;
    let doubled = rest.strip_prefix(operator);
    let (is_doubled, pattern) = (doubled.is_some(), doubled.unwrap_or(rest));
    let cuts = old.char_indices().map(|(at, _)| at).chain([old.len()]);
    Some(match operator {
        _ if has_wildcards && pattern.contains(['[', '(']) => return None,
        ":" => String::from_iter(slice(&Vec::from_iter(old.chars()), rest, 0)?),
        "," if rest == "," => old.to_lowercase(),
        "^" if rest == "^" => old.to_uppercase(),
        "#" => {
            let mut ends = cuts.filter(|&at| matches(pattern, &old[..at], has_wildcards));
            let end = if is_doubled { ends.next_back() } else { ends.next() };
            old[end.unwrap_or(0)..].into()
        }
        "%" => {
            let mut starts = cuts.filter(|&at| matches(pattern, &old[at..], has_wildcards));
            let start = if is_doubled { starts.next() } else { starts.next_back() };
            old[..start.unwrap_or(old.len())].into()
        }
        "/" if !has_wildcards && !pattern.starts_with(['#', '%', '/']) => {
            // An escaped slash cannot be told from the separator any more.
            let (from, to) = pattern.split_once('/').unwrap_or((pattern, ""));
            if from.is_empty() || to.contains(['/', '&']) {
                return None;
            }
            old.replacen(from, to, if is_doubled { usize::MAX } else { 1 })
        }
        _ => return None,
    })
}

fn matches(pattern: &str, text: &str, has_wildcards: bool) -> bool {
    text == pattern || (has_wildcards && matches_wildcards(pattern, text))
}

/// Whether all of `text` fits a pattern of `*` and `?`.
fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut retry = None;
    loop {
        match pattern.next() {
            Some('*') => retry = Some((pattern.clone(), text.clone())),
            expected => match (expected, text.next()) {
                (None, None) => return true,
                (Some(wanted), Some(found)) if wanted == '?' || wanted == found => {}
                _ => {
                    let Some((after_star, skipped)) = &mut retry else {
                        return false;
                    };
                    if skipped.next().is_none() {
                        return false;
                    }
                    (pattern, text) = (after_star.clone(), skipped.clone());
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::rewritten;

    #[test]
    fn a_value_is_cut_as_bash_cuts_it() {
        for (operation, has_wildcards, expected) in [
            ("#*/", true, Some("b/c.tar.gz")),
            ("##*/", true, Some("c.tar.gz")),
            ("%.*", true, Some("a/b/c.tar")),
            ("%%.*", true, Some("a/b/c")),
            ("%.??", true, Some("a/b/c.tar")),
            ("#*/", false, Some("a/b/c.tar.gz")),
            (":2:3", false, Some("b/c")),
            ("//./_", false, Some("a/b/c_tar_gz")),
            ("#[ab]", true, None),
        ] {
            let result = rewritten("a/b/c.tar.gz", operation, has_wildcards);
            assert_eq!(result.as_deref(), expected, "{operation}");
        }
    }
}
