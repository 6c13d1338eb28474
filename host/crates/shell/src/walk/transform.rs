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
    let may_cut_a_number = text.contains(|c: char| c.is_ascii_digit() || c == '?');
    let rewrite = |word: &Word| {
        let is_exact = word.is_literal()
            && !word.is_glob()
            && !(may_cut_a_number && NumberRange::is_in(word.text()));
        let is_short = word.text().len().max(text.len()) <= MAX_MATCHED_BYTES;
        let old = Some(word.text()).filter(|_| is_exact && is_short)?;
        rewritten(old, text, operation.is_glob()).map(Word::literal)
    };
    value.iter().map(rewrite).collect()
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
    let length = length.map_or(Ok(rest.len()), |it| it.trim().parse()).ok()?;
    Some(&rest[..length.min(rest.len())])
}

fn rewritten(old: &str, operation: &str, has_wildcards: bool) -> Option<String> {
    let (operator, rest) = operation.split_at_checked(1)?;
    let doubled = rest.strip_prefix(operator);
    let (is_doubled, pattern) = (doubled.is_some(), doubled.unwrap_or(rest));
    let cuts = || old.char_indices().map(|(at, _)| at).chain([old.len()]);
    let is_match = |text: &str| text == pattern || (has_wildcards && matches(pattern, text));
    let pick = |mut cuts: Vec<usize>, last: bool| {
        if last { cuts.pop() } else { cuts.first().copied() }
    };
    Some(match operator {
        _ if has_wildcards && pattern.contains(['[', '(']) => return None,
        ":" => String::from_iter(slice(&Vec::from_iter(old.chars()), rest, 0)?),
        "," if rest == "," => old.to_lowercase(),
        "^" if rest == "^" => old.to_uppercase(),
        "#" => {
            let ends = cuts().filter(|&at| is_match(&old[..at]));
            old[pick(ends.collect(), is_doubled).unwrap_or(0)..].into()
        }
        "%" => {
            let starts = cuts().filter(|&at| is_match(&old[at..]));
            old[..pick(starts.collect(), !is_doubled).unwrap_or(old.len())].into()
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

/// Whether all of `text` fits a pattern of `*` and `?`.
fn matches(pattern: &str, text: &str) -> bool {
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
