//! Tells a generated secret from a placeholder that someone typed.

use std::ops::Range;

use crate::{MatchError, Pattern};

const PLACEHOLDER_WORDS: [&str; 10] = [
    "changeme",
    "dummy",
    "example",
    "fake",
    "insert",
    "placeholder",
    "redacted",
    "replace",
    "sample",
    "your",
];
/// A generated text hardly ever repeats a character, or counts up, this long.
const PATTERN_LENGTH: usize = 6;
const MIN_CLASS_CHANGES: usize = 4;
const MIN_DISTINCT: usize = 9;
const MIN_RUN: usize = 16;
/// A word has this many lower-case letters in a row.
const WORD_LENGTH: usize = 7;

/// The matches of the pattern that look random.
pub(crate) fn secret_matches(
    pattern: &Pattern,
    text: &str,
) -> Result<Vec<Range<usize>>, MatchError> {
    let mut matches = pattern.all_matches(text)?;
    matches.retain(|found| text.get(found.clone()).is_some_and(looks_random));
    Ok(matches)
}

/// The text without its long runs of letters and digits that look generated.
pub fn without_secrets(text: &str) -> String {
    let pieces = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).map(|piece| {
        let run = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        if run.len() >= MIN_RUN && looks_random(run) {
            piece.replacen(run, "***", 1)
        } else {
            piece.into()
        }
    });
    pieces.collect()
}

pub(crate) fn looks_random(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let bytes = text.as_bytes();
    !PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word))
        && !lower.as_bytes().windows(PATTERN_LENGTH).any(is_regular)
        && (bytes.windows(2).filter(|pair| changes_class(pair[0], pair[1])).count()
            >= MIN_CLASS_CHANGES
            || bytes.split(|byte| !byte.is_ascii_alphanumeric()).any(is_varied))
}

fn is_regular(bytes: &[u8]) -> bool {
    let steps = Vec::from_iter(bytes.windows(2).map(|pair| pair[1].wrapping_sub(pair[0])));
    bytes[0].is_ascii_alphanumeric() && steps[0] <= 1 && steps.iter().all(|step| *step == steps[0])
}

/// A capital before small letters is how words are written, and so does not count.
fn changes_class(first: u8, second: u8) -> bool {
    (first.is_ascii_lowercase() && second.is_ascii_uppercase())
        || (first.is_ascii_alphanumeric()
            && second.is_ascii_alphanumeric()
            && first.is_ascii_digit() != second.is_ascii_digit())
}

fn is_varied(run: &[u8]) -> bool {
    let mut distinct = run.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    run.len() >= MIN_RUN
        && distinct.len() >= MIN_DISTINCT
        && !run.windows(WORD_LENGTH).any(|letters| letters.iter().all(u8::is_ascii_lowercase))
}

#[cfg(test)]
mod tests {
    use super::looks_random;

    #[test]
    fn what_someone_typed_is_not_random() {
        for text in ["Zr7XbN1cVe8KmY3d", "3f9a1c07be52d846", "QZTWNRBHJDMKPLVC", "Xk9#mP2$vL8q"] {
            assert!(looks_random(text), "{text}");
        }
        for text in [
            "",
            "xxxxxxxxxxxxxxxxxxxxxxxx",
            "IOSFODNN7EXAMPLE",
            "a1B2c3-your-key-here",
            "aB3dE5abcdefgh1234567890",
            "MySecretPassword1",
            "supersecretpassword",
        ] {
            assert!(!looks_random(text), "{text}");
        }
    }
}
