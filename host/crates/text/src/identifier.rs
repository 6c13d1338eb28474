//! The shape of the names that users give to packages, rules and plugins.

pub fn is_package_name(name: &str) -> bool {
    is_identifier(name, "-", 64, false)
}

/// Whether the text is 1 to `longest` characters: a letter or digit, then those or `punctuation`.
pub fn is_identifier(text: &str, punctuation: &str, longest: usize, allow_capitals: bool) -> bool {
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() && (allow_capitals || !c.is_ascii_uppercase());
    text.starts_with(is_plain)
        && text.len() <= longest
        && text.chars().all(|c| is_plain(c) || punctuation.contains(c))
}
