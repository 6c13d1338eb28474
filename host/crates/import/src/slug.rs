//! Makes ids and package names out of any text.

use style_text::head;

/// The name's letters, digits and `also`, in lower case, with one hyphen for whatever else.
pub fn slug(name: &str, also: &str) -> Option<String> {
    let name = head(name, 60).to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && !also.contains(c));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let slug = joined.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    (!slug.is_empty()).then(|| slug.into())
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn a_slug_keeps_only_what_an_id_may_hold() {
        for (name, also, expected) in [
            ("No  sudo!", "", Some("no-sudo")),
            ("a_b", "", Some("a-b")),
            ("_a_b", "_", Some("a_b")),
            ("語", "_", None),
        ] {
            assert_eq!(slug(name, also).as_deref(), expected, "{name}");
        }
    }
}
