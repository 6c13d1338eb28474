//! The shape of the names that users give to packages, rules and plugins.

pub fn is_package_name(name: &str) -> bool {
    is_identifier(name, "-", 64, false)
}

/// Whether the text is 1 to `longest` characters: a letter or digit, then those or `punctuation`.
pub fn is_identifier(text: &str, punctuation: &str, longest: usize, allow_capitals: bool) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.len() <= longest
        && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
        && (allow_capitals || !text.contains(|c: char| c.is_ascii_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_starts_with_a_letter_or_digit() {
        for valid in ["a", "0-a", "a-b-"] {
            assert!(is_identifier(valid, "-", 4, false), "{valid}");
        }
        for invalid in ["", "-a", "a_b", "aB", "é", "abcde"] {
            assert!(!is_identifier(invalid, "-", 4, false), "{invalid}");
        }
        assert!(is_identifier("Ab", "", 4, true));
    }
}
